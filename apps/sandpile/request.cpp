#include "apps/sandpile/request.hpp"

#include <fmt/ranges.h>

#include "apps/common/digest.hpp"
#include "apps/common/numbers.hpp"
#include "apps/sandpile/operands.hpp"
#include "apps/sandpile/report.hpp"
#include "scree/geometry/error.hpp"
#include "scree/io/array_writer.hpp"
#include "scree/io/output_file.hpp"
#include "scree/sandpile/group.hpp"
#include "scree/sandpile/order.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/variants.hpp"

namespace scree::apps {
namespace {

constexpr const char* kDefaultSize = "1024";
constexpr const char* kDefaultSolid = "128";

std::string examples(const std::string& name) {
  return fmt::format(
      "  {0} -s 2048 --output pile.png\n"
      "  {0} --identity --cells 500 --output identity.png\n"
      "  {0} --input a.npy --add b.npy --inverse --output c.npy\n"
      "  {0} --identity --lattice triangular --cells 200 --output hexagons.png\n"
      "  {0} --cells 64x64x64 --periodic xyz --sink 0,0,0 --fill 6 --output solid.npy\n"
      "  {0} --pile 2^17 --verify --odometer topplings.npy\n"
      "  {0} --cells 640x480 --fill 6 --output pile.npy --json\n"
      "  STARPU_SCHED=dmda {0} -s 512 -a spirals -ts 64 -sh\n",
      name);
}

std::optional<Extent> given_cells(const std::optional<std::string>& size,
                                  const std::optional<std::string>& cells, LatticeFlags& lattice) {
  if (size && cells) throw InputError("-s and --cells both give the size; use one.");
  if (cells) return lattice.take_size(*cells, "--cells");
  return size ? std::optional(lattice.take_size(*size, "-s", 1)) : std::nullopt;
}

// Refuses starts that exclude each other, and fills in the default start and size.
void settle_start(SandpileRequest& request) {
  std::vector<std::string> starts;
  if (request.start_name) starts.emplace_back("-a");
  if (request.fill) starts.emplace_back("--fill");
  if (request.input) starts.emplace_back("--input");
  if (request.identity) starts.emplace_back("--identity");
  if (request.identity && request.pile) starts.emplace_back("--pile");
  if (starts.size() > 1)
    throw InputError(fmt::format("{} and {} both give the start; use one.", starts[0], starts[1]));

  if (!request.cells) request.cells = size_from_files(request);
  refuse_if(request.origin_in_centre && !(request.input && request.cells) && request.added.empty(),
            "--origin is for a list on a grid of a given size.");
  if (starts.empty() && !request.pile && request.added.empty()) request.start_name = "4partout";
  const bool on_plane = request.pile && !request.start_name;
  if (!request.cells && !request.input && !on_plane)
    request.cells = request.lattice.take_size(
        request.lattice.connectivity().is_solid() ? kDefaultSolid : kDefaultSize, "-s", 1);
  refuse_if(request.needs_bounds() && !stated_cells(request),
            "The unbounded plane has no group, no sides and no domain; give a size with --cells.");
}

// None on the plane.
std::optional<Extent> size_with_ring(const SandpileRequest& request) {
  const std::optional<Extent> cells = stated_cells(request);
  return cells ? std::optional(Rect::of(*cells).grown(1).extent()) : std::nullopt;
}

void settle_domain(SandpileRequest& request) {
  refuse_if(request.disc && request.mask, "--disc and --mask both give the domain; use one.");
  const Connectivity& joined = request.lattice.connectivity();
  const std::string_view lattice = description_of(joined.lattice).name;
  if (request.shared.monitoring && (joined.is_solid() || joined.lattice == LatticeKind::triangular))
    throw InputError(
        fmt::format("-m can't show the tiles on the {} lattice; use --view, or a trace.", lattice));
  if (joined.is_solid()) {
    refuse_if(request.disc,
              "--disc is for flat lattices; give a solid its shape with a --mask of three dimensions.");
    refuse_if(request.start_name.value_or("4partout") != "4partout",
              "On the cubic lattice, the only named start is 4partout; use --fill, --pile or --input.");
  }
  const std::optional<Extent> cells = stated_cells(request);
  joined.check_fits(cells.value_or(Extent{}));
  request.options.domain = domain_of(request).joined(joined);
  sandpile::check_settings(request.options.settings, request.options.domain);
  if (!cells) return;
  if (request.lattice.has_sinks())
    request.options.domain = request.options.domain.with_sinks(*cells, request.lattice.sinks(*cells));
  if (request.wants_order || request.wants_group_order)
    sandpile::check_has_order(*cells, request.options.domain);
  if (request.tests_recurrence) sandpile::check_has_group(request.options.domain);
}

void declare_group(CommandLine& line, SandpileRequest& request) {
  const auto added = std::make_shared<std::vector<std::string>>();
  const auto format = std::make_shared<std::optional<std::string>>();
  line.add({"--add", "FILE", "Add this configuration to the start; may be repeated", Shared::file},
           [added](const std::string& name) { added->push_back(name); });
  line.add({"--add-format", "NAME", "As --input-format, for those files"}, *format);
  line.add({"--inverse", "", "The start's inverse in the sandpile group"}, request.inverse);
  line.add({"--recurrent", "", "The recurrent configuration that is equivalent to the start"},
           request.recurrent);
  line.add({"--is-recurrent", "", "Say whether the result is recurrent"}, request.tests_recurrence);
  line.add({"--order", "", "Give the start's order in the group; up to 4096 live cells"},
           request.wants_order);
  line.add({"--group-order", "", "Give the number of recurrent configurations, likewise"},
           request.wants_group_order);
  line.add({"--disc", "", "Only the cells in the largest circle are live; the rest are sink"}, request.disc);
  request.mask.declare(line, "Only the cells where this picture is bright, or this array is not 0");
  line.then([added, format, &request] {
    refuse_if(*format && added->empty(), "--add-format needs an --add.");
    refuse_if(request.inverse && request.recurrent,
              "An --inverse is recurrent already; leave out --recurrent.");
    const auto is_piped = [](const std::optional<Input>& file) {
      return file && file->name() == "-" ? 1 : 0;
    };
    refuse_if(std::count(added->begin(), added->end(), "-") + is_piped(request.input) +
                      is_piped(request.mask.file) >
                  1,
              "Only one of --input, --add and --mask can have standard input.");
    for (const std::string& name : *added)
      request.added.emplace_back("add", name, *format).palette = request.palette;
    if (request.input) request.input->palette = request.palette;
    for (Input* file : files_of(request)) file->takes_solids = true;
  });
}

void declare_files(CommandLine& line, SandpileRequest& request) {
  line.add({"--odometer", "FILE", "Write each cell's topplings, as --output; may be repeated"},
           [&](const std::string& path) { request.odometer_outputs.emplace_back(path); });
  line.add({"--output-format", "NAME",
            fmt::format("In place of the extension, or for -: {}", fmt::join(io::output_formats(), ", "))},
           request.output_format);
  line.add({"--palette", "NAME",
            fmt::format("Of the pictures, in and out: {}, or colours, as '#ffffff,#00a000'",
                        fmt::join(io::Palette::names(), ", "))},
           [&](const std::string& name) { request.palette = io::Palette::named(name); });
  line.add({"--scale", "N", "Pixels along a cell's side"}, request.scale, 1);
  line.add({"--preview", "PIXELS", "Reduce the pictures to this longest side"}, request.preview, 1);
}

void check_files(SandpileRequest& request) {
  refuse_if(request.scale && request.preview, "--scale and --preview both give the pictures' size; use one.");
  auto paths = request.shared.outputs;
  paths.insert(paths.end(), request.odometer_outputs.begin(), request.odometer_outputs.end());
  const auto to_standard_output = std::count(paths.begin(), paths.end(), "-");
  refuse_if(to_standard_output + (request.shared.json ? 1 : 0) > 1,
            "Only one of --output, --odometer and --json can have standard output.");
  request.prints_grid = to_standard_output > 0;
  request.shared.session.ranks.on_first([&] {
    for (const auto& path : paths) {
      const std::string format = io::output_format(path, request.output_format);
      refuse_if(format == "list" && request.lattice.connectivity().is_solid(),
                "A list has no layers; write a solid as .npy.");
      if (format == "png" && request.cells && request.scale)
        io::check_fits_png(Rect::of(*request.cells).grown(1).extent(), *request.scale);
      const io::OutputFile trial(path);
    }
  });
  if (request.dump) check_output("dump.png", {".png"});
}

void add_files(SandpileRequest& request) {
  FileRoles& files = request.shared.files;
  if (request.input) files.add("--input", Role::start, request.input->name());
  for (const Input& file : request.added) files.add("--add", Role::start, file.name());
  if (request.mask) files.add("--mask", Role::shape, request.mask.file->name());
  for (const auto& path : request.odometer_outputs) files.add("--odometer", Role::result, path);
  const std::string dump = dump_prefix(request);
  if (request.dump)
    files.add_series("-du", Role::result, dump + "0-iter-0.png", as_pattern(dump) + "*-iter-*.png");
}

}  // namespace

std::string program_name(sandpile::Order order) {
  return order == sandpile::Order::synchronous ? "ssandpile" : "asandpile";
}

std::string start_flags(const SandpileRequest& request, bool digests) {
  std::vector<std::string> flags;
  if (request.start_name) flags.push_back("-a " + *request.start_name);
  if (request.fill) flags.push_back(fmt::format("--fill {}", *request.fill));
  if (request.input)
    flags.push_back("--input " + (digests ? digest_of_file(request.input->path()) : request.input->name()));
  if (request.input && request.input->options().format)
    flags.push_back("--input-format " + *request.input->options().format);
  if ((request.input || !request.added.empty()) && !request.palette.own_colours().empty())
    flags.push_back("--palette " + request.palette.own_colours());
  if (request.origin_in_centre)
    flags.emplace_back(*request.origin_in_centre ? "--origin centre" : "--origin corner");
  if (request.identity) flags.emplace_back("--identity");
  if (request.pile) flags.push_back(fmt::format("--pile {}", *request.pile));
  for (const Input& file : request.added)
    flags.push_back("--add " + (digests ? digest_of_file(file.path()) : file.name()));
  if (!request.added.empty() && request.added.front().options().format)
    flags.push_back("--add-format " + *request.added.front().options().format);
  if (request.inverse) flags.emplace_back("--inverse");
  if (request.recurrent) flags.emplace_back("--recurrent");
  if (request.disc) flags.emplace_back("--disc");
  if (request.mask) flags.push_back(request.mask.text(digests));
  return fmt::format("{}{}", fmt::join(flags, " "), request.lattice.text());
}

std::string problem_of(const SandpileRequest& request) {
  return fmt::format("{} {}{}{}", program_name(request.options.settings.order),
                     request.cells ? fmt::format("--cells {} ", size_in_words(*request.cells,
                                                                              request.lattice.connectivity()))
                                   : "",
                     start_flags(request, true), request.options.keep_odometer ? " --odometer" : "");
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
  sandpile::Settings& settings = request.options.settings;
  std::optional<std::string> size;
  std::optional<std::string> cells;
  bool no_lazy = false;
  bool no_head_start = false;

  line.add({"-s,--size", "N|WxH|WxHxD", "Size with the ring of sink cells (default 1024)"}, size);
  line.add({"--cells", "N|WxH|WxHxD", "Size in live cells; with three sides, of the cubic lattice"}, cells);
  request.lattice.declare(line);
  line.add({"-a,--arg", "NAME", fmt::format("A named start: {}", fmt::join(sandpile::start_names(), ", "))},
           request.start_name);
  line.add({"--fill", "K", "K grains on every cell"}, request.fill, 0);
  line.add({"--pile", "N", "N more grains on the centre (2^20, 1e6); with no size, on the whole plane"},
           request.pile, 0);
  Input::declare(line, "input", "The start: .npy, a text matrix, a list of x y grains, or a picture",
                 request.input);
  line.add({"--origin", "PLACE",
            "With a size, a list's 0 0 is the corner, or the centre (default if any is negative)"},
           [&](const std::string& place) {
             refuse_if(place != "corner" && place != "centre" && place != "center",
                       "--origin takes corner or centre.");
             request.origin_in_centre = place != "corner";
           });
  line.add({"--identity", "", "The identity of the sandpile group"}, request.identity);
  declare_group(line, request);
  line.add({"-i,--iterations", "N", "Stop after N iterations"}, settings.iteration_limit, 0);
  line.add({"--no-head-start", "", "Topple from the start itself"}, no_head_start);
  declare_files(line, request);
  line.add({"--verify", "", "Check the result with plain code, and count the topplings"}, request.verify);
  line.add({"-du,--dump", "", "Write EasyPAP's dump-*.png in the current folder"}, request.dump);
  line.add({"-sh,--show-hash", "", "Show the SHA-256 of that picture's pixels"}, request.show_hash);
  line.add({"--hash-order", "ORDER",
            "Their bytes' order: rgba (the default), or abgr as in EasyPAP's 2024 course"},
           [&](const std::string& order) {
             refuse_if(order != "rgba" && order != "abgr", "--hash-order takes rgba or abgr.");
             request.hashes_abgr = order == "abgr";
           });
  request.shared.declare(line, {});
  line.add({"-v,--variant", "NAME",
            fmt::format("Driver: {} (default: starpu)", fmt::join(sandpile::variant_names(order), ", "))},
           [&](const std::string& name) { settings.variant = name; });
  line.add({"-wt,--with-tile", "NAME",
            fmt::format("Tile kernel: {} (default: bits)", fmt::join(sandpile::kernel_names(), ", "))},
           [&](const std::string& name) { settings.kernel = sandpile::kernel_named(name); });
  line.add({"--no-lazy", "", "Give every tile a task in every round"}, no_lazy);
  if (!line.parse(arguments)) return std::nullopt;

  request.cells = given_cells(size, cells, request.lattice);
  settle_layers(request);
  settle_start(request);
  check_files(request);
  request.shared.divide_into_tiles([&] { return size_with_ring(request); });

  settings.order = order;
  settings.tile_width = request.shared.tile_width();
  settings.tile_height = request.shared.tile_height();
  settings.depth = request.shared.depth;
  settings.lazy = !no_lazy;
  settings.threads = request.shared.session.workers;
  if (settings.variant != "starpu") {
    sandpile::plan_of_variant(settings, {1, 1});  // refuses a name before the start is made
    keep_to_cpu(request.shared);
  }
  if (no_head_start) request.options.head_start = sandpile::HeadStart::never;
  request.options.keep_start = request.verify;
  request.options.keep_odometer = request.verify || !request.odometer_outputs.empty();
  add_files(request);
  settle_domain(request);
  return request;
}

}  // namespace scree::apps
