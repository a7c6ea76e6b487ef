#include "apps/common/lattice_flags.hpp"

#include <fmt/ranges.h>

#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"

namespace scree::apps {
namespace {

std::vector<Index> parse_coordinates(const std::string& text, const std::string& flag) {
  std::vector<Index> numbers;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t end = std::min(text.find(',', first), text.size());
    numbers.push_back(parse_count(text.substr(first, end - first), "Each part of " + flag));
    first = end + 1;
  }
  return numbers;
}

}  // namespace

void LatticeFlags::declare(CommandLine& line) {
  line.add({"--lattice", "NAME", fmt::format("{} (default: square)", fmt::join(lattice_names(), ", "))},
           [this](const std::string& name) { joined_.lattice = lattice_named(name); });
  line.add({"--periodic", "AXES", "Join opposite sides: x (left to right), y or xy; in a solid also z"},
           [this](const std::string& axes) {
             const auto has = [&](char axis) { return axes.find(axis) != std::string::npos; };
             if (axes.empty() || axes.find_first_not_of("xyz") != std::string::npos)
               throw InputError(
                   fmt::format("--periodic takes x, y or xy, and in a solid also z; not '{}'.", axes));
             auto& [x, y, z] = joined_.periodic;
             joined_.periodic = {x || has('x'), y || has('y'), z || has('z')};
           });
  line.add({"--sink", "ROW,COLUMN", "Make this cell a sink; in a solid, LAYER,ROW,COLUMN; may be repeated"},
           [this](const std::string& text) { sinks_.push_back(text); });
}

Extent LatticeFlags::take_size(const std::string& text, const std::string& flag, Index ring) {
  constexpr Index kMostRows = Index{1} << 30;
  const Index least = 1 + 2 * ring;
  const auto crosses =
      std::ranges::count_if(text, [](char letter) { return letter == 'x' || letter == 'X'; });
  const std::size_t last = crosses == 2 ? text.find_last_of("xX") : std::string::npos;
  const Extent layer = Rect::of(parse_extent(text.substr(0, last), flag, least)).grown(-ring).extent();
  if (crosses != 2 && !joined_.is_solid()) return layer;
  if (crosses == 1)
    throw InputError(fmt::format("On the cubic lattice, {} takes N or WxHxD; not '{}'.", flag, text));
  const Index layers =
      crosses == 2 ? parse_count(text.substr(last + 1), flag, least) - 2 * ring : layer.width;
  if (layer.height > kMostRows / layers)
    throw InputError("A solid can have at most 2^30 rows in all its layers.");
  take_layers(layers);
  return {layer.width, layer.height * layers};
}

void LatticeFlags::take_layers(Index layers) {
  if (joined_.lattice != LatticeKind::square && !joined_.is_solid()) {
    throw InputError(fmt::format("The {} lattice is flat; only the cubic one has three dimensions.",
                                 description_of(joined_.lattice).name));
  }
  joined_.lattice = LatticeKind::cubic;
  joined_.layers = layers;
}

std::array<Index, 2> LatticeFlags::place(const std::string& text, const std::string& flag,
                                         Extent cells) const {
  const LatticeGraph graph(joined_, cells);
  const std::vector<Index> last = coordinates_of({cells.height - 1, cells.width - 1}, graph);
  if (std::ranges::count(text, ',') + 1 != std::ssize(last)) {
    throw InputError(fmt::format(
        "{} takes {}; not '{}'.", flag,
        graph.is_solid() ? "LAYER,ROW,COLUMN in a solid, such as 5,50,50" : "ROW,COLUMN, such as 50,50",
        text));
  }
  const std::vector<Index> given = parse_coordinates(text, flag);
  if (!std::ranges::equal(given, last, std::less_equal())) {
    throw InputError(fmt::format("{} {} is off the grid, whose last cell is {}.", flag, fmt::join(given, ","),
                                 fmt::join(last, ",")));
  }
  return {graph.is_solid() ? given[0] * graph.y.length + given[1] : given[0], given.back()};
}

std::vector<std::array<Index, 2>> LatticeFlags::sinks(Extent cells) const {
  std::vector<std::array<Index, 2>> places;
  places.reserve(sinks_.size());
  for (const std::string& text : sinks_) places.push_back(place(text, "--sink", cells));
  return places;
}

std::string LatticeFlags::periodic_axes() const {
  const auto [x, y, z] = joined_.periodic;
  return std::string(x ? "x" : "") + (y ? "y" : "") + (z ? "z" : "");
}

std::string LatticeFlags::text() const {
  std::string flags;
  if (joined_.lattice != LatticeKind::square)
    flags += fmt::format(" --lattice {}", description_of(joined_.lattice).name);
  if (joined_.periodic.any()) flags += " --periodic " + periodic_axes();
  for (const std::string& sink : sinks_)
    flags += fmt::format(" --sink {}", fmt::join(parse_coordinates(sink, "--sink"), ","));
  return flags;
}

void LatticeFlags::add_to(Json& json, Extent cells, Index layers) const {
  json["width"] = cells.width;
  json["height"] = cells.height / layers;
  json["layers"] = joined_.is_solid() ? Json(layers) : Json();
  json["lattice"] = description_of(joined_.lattice).name;
  json["periodic"] = joined_.periodic.any() ? Json(periodic_axes()) : Json();
  json["sinks"] = Json::array();
  for (const std::string& sink : sinks_) json["sinks"].push_back(parse_coordinates(sink, "--sink"));
}

std::vector<Index> coordinates_of(std::array<Index, 2> place, const LatticeGraph& graph) {
  const auto [row, column] = place;
  if (!graph.is_solid()) return {row, column};
  return {row / graph.y.length, row % graph.y.length, column};
}

}  // namespace scree::apps
