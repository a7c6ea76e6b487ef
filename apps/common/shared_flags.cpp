#include "apps/common/shared_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"

namespace scree::apps {

void SharedFlags::declare(CommandLine& line, const std::vector<std::string>& formats) {
  session.ranks = runtime::Ranks::launched();
  line.add({"--output", "FILE",
            fmt::format("Write the result as {}; may be repeated", fmt::join(formats, " or "))},
           [this, formats](const std::string& path) {
             check_output(path, formats);
             outputs.emplace_back(path);
           });
  line.add({"--json", "", "Print one JSON object on standard output"}, json);
  line.add({"--workers", "N", "CPU workers (default: STARPU_NCPU, or one a core)"}, session.workers, 1);
  line.add({"--sched", "NAME", "StarPU scheduler (default: STARPU_SCHED; or lws, or dmda with accelerators)"},
           session.scheduler);
  line.add({"--devices", "LIST", "Exactly these of cpu,opencl,cuda (default: the CPUs and every GPU)"},
           [this](const std::string& list) { session.devices = runtime::devices_named(list); });
  line.add({"-o,-g,--ocl,--gpu", "", "Use the accelerators alone"}, session.accelerators_only);
  line.add({"-ts,--tile-size", "N", "Tile width and height (default: from the caches)"}, size_, 1);
  line.add({"-tw,--tile-width", "N", "Tile width"}, width_, 1);
  line.add({"-th,--tile-height", "N", "Tile height"}, height_, 1);
  line.add({"--depth", "K", "Steps a task"}, depth, 1);
  line.add({"-n,--no-display", "", "Show no window (the default)"}, no_display_);
}

void warn_of_worker_cap(const std::string& program, const runtime::Session& session) {
  if (const auto notice = session.worker_cap_notice(); notice && session.ranks().is_first())
    fmt::print(stderr, "{}: {}\n", program, *notice);
}

void check_output(const std::filesystem::path& path, const std::vector<std::string>& formats) {
  if (std::find(formats.begin(), formats.end(), io::extension_of(path)) == formats.end()) {
    throw InputError(fmt::format("Can't tell the format of '{}': its name must end in {}.", path.string(),
                                 fmt::join(formats, " or ")));
  }
  runtime::Ranks::launched().on_first([&] { const io::OutputFile trial(path); });
}

}  // namespace scree::apps
