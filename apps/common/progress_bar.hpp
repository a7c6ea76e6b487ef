// One line of progress on standard error: only on a terminal, and only once a run has lasted a second.
#pragma once

#include <optional>
#include <string>

#include "scree/runtime/stopwatch.hpp"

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
  runtime::Stopwatch stopwatch_;
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace scree::apps
