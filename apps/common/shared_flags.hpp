// The flags that every app takes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/common/command_line.hpp"
#include "apps/common/file_roles.hpp"
#include "scree/engine/checkpointer.hpp"
#include "scree/runtime/session.hpp"

namespace scree::apps {

struct SharedFlags {
  // `formats` are the extensions that --output takes. With none, the app checks the paths itself.
  void declare(CommandLine& line, const std::vector<std::string>& formats);

  std::optional<Index> tile_width() const { return width_ ? width_ : size_; }
  std::optional<Index> tile_height() const { return height_ ? height_ : size_; }

  // Whether a file, a picture or a checkpoint is wanted.
  bool needs_cells() const {
    return !outputs.empty() || view || frames || checkpoints.save_to || checkpoints.resume_from;
  }
  // Turns -nt into the sides of tiles, for a grid of this size. Throws InputError if it has none.
  void divide_into_tiles(const std::function<std::optional<Extent>()>& size);

  FileRoles files;  // the app adds its own
  std::vector<std::filesystem::path> outputs;
  bool json = false;
  runtime::SessionOptions session;
  std::optional<Index> depth;

  engine::Checkpoints checkpoints;  // the app fills in `problem`
  std::optional<std::string> trace_file;
  std::optional<std::pair<Index, Index>> trace_rounds;
  std::optional<std::string> timing_file;
  std::optional<std::string> label;
  bool view = false;
  bool monitoring = false;
  bool starts_paused = false;
  bool closes_when_done = false;
  std::optional<std::string> frames;
  std::optional<Index> frame_interval;

 private:
  void declare_checkpoints(CommandLine& line);
  void declare_observers(CommandLine& line);
  void settle_observers();
  void add_files();

  std::optional<double> checkpoint_seconds_;
  bool trace_ = false;
  std::optional<Index> size_, width_, height_, tiles_across_;
  bool no_display_ = false;
};

// For a variant that is not the task graph. Throws InputError if accelerators were asked for.
void keep_to_cpu(SharedFlags& flags);

// Throws InputError unless the path ends in one of `formats` and can be written.
void check_output(const std::filesystem::path& path, const std::vector<std::string>& formats);

}  // namespace scree::apps
