// The flags that every app takes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/common/command_line.hpp"
#include "scree/engine/keeper.hpp"
#include "scree/runtime/session.hpp"

namespace scree::apps {

struct SharedFlags {
  // `formats` are the extensions that --output takes. With none, the app checks the paths itself.
  void declare(CommandLine& line, const std::vector<std::string>& formats);

  std::optional<Index> tile_width() const { return width_ ? width_ : size_; }
  std::optional<Index> tile_height() const { return height_ ? height_ : size_; }

  std::vector<std::filesystem::path> outputs;
  bool json = false;
  runtime::SessionOptions session;
  std::optional<Index> depth;

  engine::Checkpoints checkpoints;  // with no problem yet
  std::optional<std::string> trace_file;
  std::optional<std::pair<Index, Index>> trace_rounds;
  std::optional<std::string> timing_file;
  std::optional<std::string> label;
  bool view = false;
  bool monitoring = false;
  std::optional<std::string> frames;
  std::optional<Index> frame_interval;

 private:
  void declare_checkpoints(CommandLine& line);
  void declare_observers(CommandLine& line);
  void settle_observers();

  std::optional<double> checkpoint_seconds_;
  bool trace_ = false;
  std::optional<Index> size_, width_, height_;
  bool no_display_ = false;
};

// For a variant that is not the task graph. Throws InputError if accelerators were asked for.
void keep_to_cpu(SharedFlags& flags);

// Says so on standard error if StarPU gave fewer workers than were wanted.
void warn_of_worker_cap(const std::string& program, const runtime::Session& session);

// Throws InputError unless the path ends in one of `formats` and can be written.
void check_output(const std::filesystem::path& path, const std::vector<std::string>& formats);

}  // namespace scree::apps
