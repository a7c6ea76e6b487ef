#include "scree/geometry/lattice.hpp"

#include <fmt/ranges.h>

#include "scree/geometry/error.hpp"

namespace scree {

std::vector<std::string> lattice_names() {
  std::vector<std::string> names;
  names.reserve(kLattices.size());
  for (const LatticeDescription& lattice : kLattices) names.emplace_back(lattice.name);
  return names;
}

LatticeKind lattice_named(const std::string& name) {
  const auto* found = std::ranges::find(kLattices, name, &LatticeDescription::name);
  if (found == kLattices.end()) {
    throw InputError(
        fmt::format("There is no lattice '{}'; choose from {}.", name, fmt::join(lattice_names(), ", ")));
  }
  return static_cast<LatticeKind>(found - kLattices.begin());
}

std::string size_in_words(Extent cells, const Connectivity& joined) {
  return joined.is_solid() ? fmt::format("{}x{}x{}", cells.width,
                                         cells.height / std::max<Index>(joined.layers, 1), joined.layers)
                           : fmt::format("{}x{}", cells.width, cells.height);
}

void Connectivity::check_fits(Extent cells) const {
  const LatticeDescription& description = description_of(lattice);
  if (!is_solid() && (layers != 1 || periodic.z))
    throw InputError(fmt::format("The {} lattice is flat: it has no layers, and no z.", description.name));
  if (layers < 1 || cells.height % layers != 0)
    throw InputError(fmt::format("{} rows don't make {} equal layers.", cells.height, layers));
  if (description.alternates() &&
      ((periodic.x && cells.width % 2 == 1) || (periodic.y && cells.height % 2 == 1))) {
    throw InputError(fmt::format("A periodic side of the {} lattice must have an even length; not {}x{}.",
                                 description.name, cells.width, cells.height));
  }
}

}  // namespace scree
