// One line of progress on standard error: only on a terminal, and only once a run has lasted a second.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace scree::apps {

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();  // wipes the line

  // With no fraction, a marker moves to and fro.
  void show(std::optional<double> fraction, const std::string& text);

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace scree::apps
