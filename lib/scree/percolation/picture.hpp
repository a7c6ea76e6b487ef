#pragma once

#include "scree/io/picture.hpp"
#include "scree/percolation/simulation.hpp"

namespace scree::percolation {

inline constexpr Index kLargestPicture = 4096;

// Its current row, in no more pixels than it has sites. Every rank must call this.
void paint_first_replica(const Lattice& lattice, std::span<io::Pixel> pixels);

// The same of a torus, with no side longer than that. Every rank must call this.
io::Picture picture_of_first_torus(const Lattice& lattice, Index longest_side = kLargestPicture);

// Replica 0 from row 0 to `height`, top down, wet sites black. Past 4096 columns, a pixel is the grey of
// several sites; past 4096 steps, rows are picked at even intervals. The replica is run anew as the rows are
// painted, so they must be asked for in order, on every rank, while the session lasts.
io::Picture space_time_picture(runtime::Session& session, const Model& model, Index width, Index height,
                               Start start, const Progress& progress = {});

}  // namespace scree::percolation
