#include "apps/common/easypap_flags.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <array>

#include "scree/geometry/error.hpp"

namespace scree::apps {
namespace {

constexpr std::array kIdleSwitches{"-ft,--first-touch", "-nvs,--no-vsync", "-si,--show-iterations",
                                   "-sr,--soft-rendering"};

struct Refused {
  const char* names;
  const char* advice;
};

constexpr std::array kRefused{
    Refused{"-a,--arg", "--help lists this app's starts"},
    Refused{"-c,--counters", "run the app under perf stat"},
    Refused{"-cf,--config", "--help lists the flags that set up a run"},
    Refused{"-du,--dump", "use --output FILE.png"},
    Refused{"--gdb,--lldb", "run the app under gdb --args, or lldb --"},
    Refused{"-i,--iterations", "use --height for percolation, or --drops for avalanches"},
    Refused{"-l,--load-image", "use --input or --mask, in the apps that have them"},
    Refused{"-lgv,-lov,--list-gpu-variants,--list-ocl-variants",
            "there is one, which -g selects; --list-devices shows the devices"},
    Refused{"-lk,--list-kernels", "each is an app, and ./run --help lists them"},
    Refused{"-lv,-ld,--list-variants,--list-draw", "--help lists the variants and the starts"},
    Refused{"-mpi,--mpirun", "start the app with mpirun, or give this flag to ./run"},
    Refused{"-pc,--perf-counters", "run the app under perf stat"},
    Refused{"-s,--size", "use --width for percolation, or --cells for avalanches"},
    Refused{"-sh,--show-hash", "only the sandpiles have it; -of records a digest of any app's result"},
    Refused{"-ti,--trace-iter", "use -t --trace-rounds FIRST:LAST, where a round is --depth iterations"},
    Refused{"-tn,-tni,--thumbnails,--thumbs,--thumbnails-iter", "use --frames DIR, with -r for the interval"},
    Refused{"-v,--variant", "this app has only the task graph; --sched and --devices vary it"},
    Refused{"-wt,--with-tile", "this app has one tile kernel; leave it out"}};

}  // namespace

void declare_easypap_flags(CommandLine& line, const std::string& app) {
  for (const char* names : kIdleSwitches) line.add_switch({names, "", ""}, [] {});
  line.add({"-d,--debug-flags", "FLAGS", ""}, [](const std::string& /*flags*/) {});
  line.add({"-k,--kernel", "NAME", ""}, [app](const std::string& kernel) {
    if (strcasecmp(kernel.c_str(), app.c_str()) != 0)
      throw InputError(fmt::format("-k {} is not this app; use ./run -k {}.", kernel, kernel));
  });
  for (const auto& [names, advice] : kRefused) line.refuse(names, advice);
}

}  // namespace scree::apps
