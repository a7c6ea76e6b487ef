#include "apps/common/app_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cmath>

#include "apps/common/launch.hpp"
#include "scree/io/timing_csv.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/simulator.hpp"

namespace scree::apps {
namespace {

const SharedFlags& with_distinct_files(const SharedFlags& flags) {
  flags.session.ranks.on_first([&] { flags.files.check(); });
  return flags;
}

void warn_of_limits(const runtime::Session& session) {
  for (const std::string& notice : session.notices()) warn(notice);
}

std::optional<engine::Checkpointer> checkpointer_for(const SharedFlags& flags,
                                                     const std::function<std::string()>& problem) {
  if (!flags.checkpoints.save_to && !flags.checkpoints.resume_from) return std::nullopt;
  engine::Checkpoints checkpoints = flags.checkpoints;
  checkpoints.problem = problem();
  return std::make_optional<engine::Checkpointer>(checkpoints, flags.session.ranks);
}

runtime::SessionOptions session_options(const SharedFlags& flags, bool times_only) {
  runtime::SessionOptions options = flags.session;
  options.times_only = times_only && !flags.needs_cells();
  return options;
}

// What the app chose by itself.
const char* automatic_settings(const SharedFlags& flags) {
  if (flags.tile_width() || flags.tile_height()) return flags.depth ? "none" : "depth";
  return flags.depth ? "tile" : "tile+depth";
}

}  // namespace

std::string size_text(Extent extent) {
  return extent.width == extent.height ? std::to_string(extent.width)
                                       : fmt::format("{}x{}", extent.width, extent.height);
}

AppRun::AppRun(const std::string& program, const SharedFlags& flags,
               const std::function<std::string()>& problem, bool times_only)
    : flags_(with_distinct_files(flags)),
      checkpointer_(checkpointer_for(flags, problem)),
      session_(session_options(flags, times_only)) {
  if (checkpointer_) hooks_.add(*checkpointer_);
  if (flags.checkpoints.save_to) save_on_signal_.emplace(*checkpointer_);
  warn_of_limits(session_);
  if (flags.view) hooks_.add(window_.emplace(program, session_, flags, hooks_.checkpointer()));
  if (flags.frames) hooks_.add(frames_.emplace(session_, flags));
  if (flags.trace_file) trace_.emplace(session_, flags.trace_rounds);
  stopwatch_ = {};
}

void AppRun::finish(const std::function<RunSummary()>& summary) {
  warn_of_limits(session_);
  if (trace_) trace_->write(*flags_.trace_file);
  if (flags_.timing_file) append_timing_row(summary());
  std::fflush(stdout);
  if (window_ && !flags_.closes_when_done) window_->wait_until_closed();
}

void AppRun::append_timing_row(const RunSummary& summary) const {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::string devices = runtime::names_of(session_.devices());
  std::replace(devices.begin(), devices.end(), ',', '+');
  std::string config = fmt::format("ranks={},depth={},devices={},auto={},result={}", session_.ranks().count(),
                                   summary.depth, devices, automatic_settings(flags_), summary.result);
  if (runtime::is_simulated()) config += ",simulated=1";
  if (!summary.threads) config += ",policy=" + session_.policy();
  if (summary.updates) config += fmt::format(",updates={}", *summary.updates);
  if (summary.cycles_per_point) config += fmt::format(",cycles_per_point={:.4g}", *summary.cycles_per_point);
  const io::TimingRow row{.machine = runtime::is_simulated()
                                         ? "simulated " + runtime::read_variable("SCREE_MACHINE").value_or("")
                                         : host.data(),
                          .size = summary.size,
                          .tilew = summary.tile.width,
                          .tileh = summary.tile.height,
                          .threads = summary.threads.value_or(session_.cpu_workers()),
                          .kernel = summary.kernel,
                          .variant = summary.variant,
                          .tiling = summary.tiling,
                          .iterations = summary.iterations,
                          .schedule = summary.threads ? runtime::read_variable("OMP_SCHEDULE").value_or("")
                                                      : session_.scheduler(),
                          .places = runtime::read_variable("OMP_PLACES").value_or(""),
                          .label = flags_.label.value_or(""),
                          .arg = summary.start,
                          .config = config,
                          .time = std::max<Index>(1, std::llround(1e6 * seconds_))};
  session_.ranks().on_first([&] { io::append_timing(*flags_.timing_file, row); });
}

}  // namespace scree::apps
