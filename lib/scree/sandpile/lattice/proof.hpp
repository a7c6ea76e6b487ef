// Burning on any lattice. head_start/proof.hpp says what it proves.
#pragma once

#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile::lattice {

// A cell burns once its height and its burnt neighbours make up the degree. The sink is burnt from the
// outset, and so are the cells whose odometer is 0, if there is one. Returns whether all burn.
//
// With no sink, that says whether topplings go on for ever: each cell can then topple once more, which leaves
// the heights as they were.
bool burns(runtime::Session& session, const Domain& domain, RawView heights,
           View<const std::uint64_t> odometer = {});

}  // namespace scree::sandpile::lattice
