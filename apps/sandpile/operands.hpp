// The files and the domain that a sandpile run starts from.
#pragma once

#include "apps/sandpile/request.hpp"

namespace scree::apps {

// Those of --input, --add and --mask.
std::vector<Input*> files_of(SandpileRequest& request);

// An array of three dimensions makes the grid a solid of its size. Throws InputError if the files and the
// flags disagree on that.
void settle_layers(SandpileRequest& request);

// The size that a file beside --input gives the grid, if it needs one.
std::optional<Extent> size_from_files(const SandpileRequest& request);

// By the flags, or else by --input. None on the plane.
std::optional<Extent> stated_cells(const SandpileRequest& request);

// Of --disc or --mask, once the size is settled.
sandpile::Domain domain_of(const SandpileRequest& request);

// The same for the result, which in unbounded space has its own number of layers.
sandpile::Domain domain_of(const SandpileRequest& request, const sandpile::Stabilised& result);

// Where the grid lies in the coordinates of --input.
Rect grid_of_input(const SandpileRequest& request, const io::ArrayReader& file);

// Heaps the files of --add on the start.
sandpile::Heights with_added(runtime::Session& session, sandpile::Heights start,
                             const SandpileRequest& request);

}  // namespace scree::apps
