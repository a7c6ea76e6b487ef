// What surrounds every app's computation: its session, its clock, and the hooks that the shared flags ask
// for.
#pragma once

#include "apps/common/frames.hpp"
#include "apps/common/shared_flags.hpp"
#include "apps/common/signals.hpp"
#include "apps/common/window.hpp"
#include "scree/runtime/trace.hpp"

namespace scree::apps {

// For the timing CSV.
struct RunSummary {
  std::string kernel;
  std::string size;  // N, WxH or unbounded
  std::string start = {};
  std::string variant = "starpu";
  std::string tiling = {};
  Extent tile = {};
  Index depth = 0;
  Index iterations = 0;
  std::optional<Index> threads = {};  // of an OpenMP variant
  std::optional<double> updates = {};
  std::optional<double> cycles_per_point = {};
  std::string result = {};  // a digest: see digest.hpp
};

// In place of a digest, where a simulator has skipped the kernels.
inline constexpr const char* kNoResult = "skipped";

// N, if it is a square, or WxH.
std::string size_text(Extent extent);

// Every rank makes the same calls.
class AppRun {
 public:
  // `problem` is for checkpoints: it describes all that decides the result. Starts the clock. With
  // `times_only`, a simulator need not compute the result: see runtime::Session::skips_kernels.
  AppRun(const std::string& program, const SharedFlags& flags, const std::function<std::string()>& problem,
         bool times_only = false);

  runtime::Session& session() { return session_; }
  const engine::Hooks& hooks() const { return hooks_; }
  double stop_clock() { return seconds_ = stopwatch_.seconds(); }

  // Once the results are out. Writes the trace and the timing row, and waits for a window to be closed.
  // `summary` is called only if it is needed.
  void finish(const std::function<RunSummary()>& summary);

 private:
  void append_timing_row(const RunSummary& summary) const;

  const SharedFlags& flags_;
  std::optional<engine::Checkpointer> checkpointer_;
  std::optional<SaveOnSignal> save_on_signal_;
  runtime::Session session_;
  std::optional<runtime::Trace> trace_;
  std::optional<Frames> frames_;
  std::optional<Window> window_;
  engine::Hooks hooks_;
  runtime::Stopwatch stopwatch_;
  double seconds_ = 0;
};

}  // namespace scree::apps
