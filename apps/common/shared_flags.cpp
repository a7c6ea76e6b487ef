#include "apps/common/shared_flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "apps/common/frames.hpp"
#include "apps/common/launch.hpp"
#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"
#include "scree/io/timing_csv.hpp"

namespace scree::apps {

void SharedFlags::declare(CommandLine& line, const std::vector<std::string>& formats) {
  session.ranks = app_ranks();
  line.add({"--output", "FILE",
            fmt::format("Write the result{}{}; may be repeated", formats.empty() ? "" : " as ",
                        fmt::join(formats, " or "))},
           [this, formats](const std::string& path) {
             if (!formats.empty()) check_output(path, formats);
             outputs.emplace_back(path);
           });
  line.add({"--json", "", "Print one JSON object on standard output"}, json);
  line.add({"--workers", "N", "CPU workers (default: STARPU_NCPU, or one a core)", Shared::nothing},
           session.workers, 1);
  line.add({"--sched", "NAME", "StarPU scheduler (default: STARPU_SCHED; or lws, or dmda with accelerators)",
            Shared::nothing},
           session.scheduler);
  line.add({"--devices", "LIST", "Exactly these of cpu,opencl,cuda (default: the CPUs and every GPU)",
            Shared::nothing},
           [this](const std::string& list) { session.devices = runtime::devices_named(list); });
  line.add({"-o,-g,--ocl,--gpu", "", "Use the accelerators alone", Shared::nothing},
           session.accelerators_only);
  line.add({"-ts,--tile-size", "N", "Tile width and height (default: from the caches)"}, size_, 1);
  line.add({"-tw,--tile-width", "N", "Tile width"}, width_, 1);
  line.add({"-th,--tile-height", "N", "Tile height"}, height_, 1);
  line.add({"-nt,--nb-tiles", "N", "N by N tiles"}, tiles_across_, 1);
  line.add({"--depth", "K", "Steps a task"}, depth, 1);
  declare_checkpoints(line);
  declare_observers(line);
  line.then([this] { add_files(); });
}

void SharedFlags::divide_into_tiles(const std::function<std::optional<Extent>()>& size) {
  if (!tiles_across_) return;
  const std::optional<Extent> grid = size();
  refuse_if(!grid, "-nt divides a grid of a given size; use -ts for this one.");
  const Extent tile{(grid->width - 1) / *tiles_across_ + 1, (grid->height - 1) / *tiles_across_ + 1};
  refuse_if(
      tile_width().value_or(tile.width) != tile.width || tile_height().value_or(tile.height) != tile.height,
      "-nt and the tiles' size disagree; use one.");
  width_ = tile.width;
  height_ = tile.height;
}

void SharedFlags::add_files() {
  for (const auto& path : outputs) files.add("--output", Role::result, path);
  if (checkpoints.save_to) files.add("--checkpoint", Role::checkpoint, *checkpoints.save_to);
  if (checkpoints.resume_from) files.add("--resume", Role::resumed, *checkpoints.resume_from);
  if (trace_file) files.add("--trace-file", Role::record, *trace_file);
  if (timing_file) files.add("-of", Role::record, *timing_file);
  if (frames) Frames::add_files(*frames, files);
}

void SharedFlags::declare_checkpoints(CommandLine& line) {
  line.add({"--checkpoint", "FILE", "Save the run there: now and then, on SIGINT or SIGTERM, and at its end"},
           [this](const std::string& path) { checkpoints.save_to = path; });
  line.add({"--checkpoint-every", "SECONDS", "How often (default 600)"}, checkpoint_seconds_);
  line.add(
      {"--resume", "FILE", "Go on from a checkpoint; give the problem's flags again", Shared::checkpoint},
      [this](const std::string& path) { checkpoints.resume_from = path; });
  line.then([this] {
    refuse_if(checkpoints.save_to == "-", "A checkpoint must be a file.");
    refuse_if(checkpoint_seconds_ && !checkpoints.save_to, "--checkpoint-every needs a --checkpoint.");
    refuse_if(checkpoint_seconds_.value_or(1) <= 0, "--checkpoint-every must be above 0.");
    checkpoints.interval_seconds = checkpoint_seconds_.value_or(checkpoints.interval_seconds);
  });
}

void SharedFlags::declare_observers(CommandLine& line) {
  line.add({"-t,--trace", "", "Write a Paje trace, as trace.paje"}, trace_);
  line.add({"--trace-file", "FILE", "Write it there"}, trace_file);
  line.add({"--trace-rounds", "FIRST:LAST", "Trace only these rounds"}, [this](const std::string& text) {
    const auto colon = text.find(':');
    refuse_if(colon == std::string::npos, "--trace-rounds takes FIRST:LAST, such as 10:19.");
    const Index first = parse_count(text.substr(0, colon), "--trace-rounds");
    trace_rounds = {first, parse_count(text.substr(colon + 1), "The last of --trace-rounds", first)};
  });
  line.add({"-of,--output-file", "FILE", "Add this run to a timing CSV"}, timing_file);
  line.add({"-lb,--label", "TEXT", "Its label there", Shared::nothing}, label);
  line.add({"--view", "", "Show a window: space pauses, s steps, up and down set the pace, q quits"}, view);
  line.add({"-m,--monitoring", "", "Show the tiles by worker, and the loads, in the window or the frames"},
           monitoring);
  line.add({"-n,--no-display", "", "Show no window (the default)"}, no_display_);
  line.add({line.has("-p") ? "--pause" : "-p,--pause", "", "Start the window paused"}, starts_paused);
  line.add({"-q,--quit", "", "Close the window when the run ends"}, closes_when_done);
  line.add({"--frames", "DIR", "Write the pictures there, as frame-NNNNNN.png"}, frames);
  line.add(
      {"-r,--refresh-rate,--frame-every", "K", "Steps from one picture to the next (default: by the size)"},
      frame_interval, 1);
  line.then([this] { settle_observers(); });
}

void SharedFlags::settle_observers() {
  if (trace_ && !trace_file) trace_file = "trace.paje";
  refuse_if(trace_rounds && !trace_file, "--trace-rounds needs -t or --trace-file.");
  view = (view || (monitoring && !frames)) && !no_display_;
  refuse_if(trace_file == "-" || timing_file == "-", "A trace and a timing CSV must be files.");
  session.ranks.on_first([this] {
    if (trace_file) const io::OutputFile trial(*trace_file);
    if (timing_file) io::check_timing_file(*timing_file);
  });
}

void keep_to_cpu(SharedFlags& flags) {
  const runtime::Devices asked = flags.session.devices.value_or(runtime::Devices{});
  refuse_if(flags.session.accelerators_only || asked.opencl || asked.cuda,
            "Only the variant starpu runs on accelerators.");
  flags.session.devices = {.cpu = true};
}

void check_output(const std::filesystem::path& path, const std::vector<std::string>& formats) {
  if (std::find(formats.begin(), formats.end(), io::extension_of(path)) == formats.end()) {
    throw InputError(fmt::format("Can't tell the format of '{}': its name must end in {}.", path.string(),
                                 fmt::join(formats, " or ")));
  }
  app_ranks().on_first([&] { const io::OutputFile trial(path); });
}

}  // namespace scree::apps
