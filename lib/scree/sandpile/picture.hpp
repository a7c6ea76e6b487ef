// A sandpile as EasyPAP draws it.
#pragma once

#include "scree/geometry/rows.hpp"
#include "scree/io/palette.hpp"
#include "scree/sandpile/domain.hpp"

namespace scree::sandpile {

// 0 is black, 1 green, 2 blue, 3 red, 4 white, and more is magenta that darkens towards the tallest. A
// transparent ring stands for the sink. The picture reads `heights`, which must outlive it.
io::Picture picture_of(RawView heights);

// The same for an odometer, from dark blue for none to yellow for the most.
io::Picture picture_of_odometer(RawView odometer);

// The same from rows, whose largest value the caller has found. Cells outside the domain are transparent, and
// each stable height of its lattice has a colour of its own.
io::Picture picture_of(const Rows& heights, std::uint64_t tallest,
                       const io::Palette& palette = io::Palette::named("easypap"), const Domain& domain = {});
io::Picture picture_of_odometer(const Rows& odometer, std::uint64_t most, const Domain& domain = {});

// One of those pictures, with each cell in its true place and shape: a hexagon on the triangular lattice, and
// a triangle on the honeycomb, `scale` pixels across. A solid's layers lie side by side, in reading order.
// Others are only enlarged.
io::Picture in_true_geometry(io::Picture cells, const Connectivity& joined, std::optional<Index> scale = {});

// Every rank calls this, and the first is given the picture of the heights.
void draw_on_first(const runtime::Ranks& ranks, RawView heights,
                   const std::function<void(const io::Picture&)>& use, const Domain& domain = {});

}  // namespace scree::sandpile
