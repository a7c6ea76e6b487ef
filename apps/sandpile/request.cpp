#include "apps/sandpile/request.hpp"

#include <fmt/format.h>

#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::apps {
namespace {

constexpr Index kDefaultSize = 1024;

std::string examples(const std::string& name) {
  return fmt::format(
      "  {0} -s 2048 --output pile.png\n"
      "  {0} --cells 640x480 --fill 6 --output pile.npy --json\n"
      "  STARPU_SCHED=dmda {0} -s 512 -a spirals -ts 64 -sh\n",
      name);
}

Extent choose_cells(const std::optional<std::string>& size, const std::optional<std::string>& cells) {
  if (size && cells) throw InputError("-s and --cells both give the size; use one.");
  if (cells) return parse_extent(*cells, "--cells", 1);
  const Extent with_ring = size ? parse_extent(*size, "-s", 3) : Extent{kDefaultSize, kDefaultSize};
  return {with_ring.width - 2, with_ring.height - 2};
}

}  // namespace

std::string program_name(sandpile::Order order) {
  return order == sandpile::Order::synchronous ? "ssandpile" : "asandpile";
}

std::optional<SandpileRequest> parse_request(sandpile::Order order,
                                             const std::vector<std::string>& arguments) {
  const bool synchronous = order == sandpile::Order::synchronous;
  CommandLine line(program_name(order),
                   synchronous
                       ? "Topples an Abelian sandpile, every cell at once, and counts the sweeps exactly."
                       : "Stabilises an Abelian sandpile, in whatever order is fastest.",
                   examples(program_name(order)));
  SandpileRequest request;
  sandpile::Settings& settings = request.settings;
  std::optional<std::string> size;
  std::optional<std::string> cells;
  bool no_lazy = false;
  bool no_head_start = false;

  line.add({"-s,--size", "N|WxH", "Size with the ring of sink cells (default 1024)"}, size);
  line.add({"--cells", "N|WxH", "Size in live cells"}, cells);
  line.add({"-a,--arg", "NAME", fmt::format("A named start: {}", fmt::join(sandpile::start_names(), ", "))},
           request.start_name);
  line.add({"--fill", "K", "K grains on every cell"}, request.fill, 0);
  line.add({"--pile", "N", "N more grains on the centre cell (1048576, 2^20, 1e6)"}, request.pile, 0);
  line.add({"-i,--iterations", "N", "Stop after N iterations"}, settings.iteration_limit, 0);
  line.add({"--no-head-start", "", "Topple from the start itself"}, no_head_start);
  line.add({"-du,--dump", "", "Write EasyPAP's dump-*.png in the current folder"}, request.dump);
  line.add({"-sh,--show-hash", "", "Show the SHA-256 of that picture's pixels"}, request.show_hash);
  request.shared.declare(line, {".png", ".npy"});
  line.add({"-v,--variant", "NAME", "Driver: starpu"}, [](const std::string& name) {
    if (name != "starpu")
      throw InputError(fmt::format("There is no variant '{}'; choose from starpu.", name));
  });
  line.add({"-wt,--with-tile", "NAME",
            fmt::format("Tile kernel: {} (default: bits)", fmt::join(sandpile::kernel_names(), ", "))},
           [&](const std::string& name) { settings.kernel = sandpile::kernel_named(name); });
  line.add({"--no-lazy", "", "Give every tile a task in every round"}, no_lazy);
  if (!line.parse(arguments)) return std::nullopt;

  if (request.start_name && request.fill) throw InputError("-a and --fill both give the start; use one.");
  if (request.pile && !size && !cells) throw InputError("--pile needs a size: give -s or --cells.");
  if (!request.start_name && !request.fill && !request.pile) request.start_name = "4partout";
  request.cells = choose_cells(size, cells);
  if (request.dump) check_output("dump.png", {".png"});

  settings.order = order;
  settings.tile_width = request.shared.tile_width();
  settings.tile_height = request.shared.tile_height();
  settings.depth = request.shared.depth;
  settings.lazy = !no_lazy;
  return request;
}

}  // namespace scree::apps
