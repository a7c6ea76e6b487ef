// The files and the domain that a sandpile run starts from.
#pragma once

#include "apps/sandpile/request.hpp"

namespace scree::apps {

// The size that a file beside --input gives the grid, if it needs one.
std::optional<Extent> size_from_files(const SandpileRequest& request);

// By the flags, or else by --input. None on the plane.
std::optional<Extent> stated_cells(const SandpileRequest& request);

// Of --disc or --mask, once the size is settled.
sandpile::Domain domain_of(const SandpileRequest& request);

// Where the grid lies in the coordinates of --input.
Rect grid_of_input(const SandpileRequest& request, const io::ArrayReader& file);

// Heaps the files of --add on the start.
sandpile::Heights with_added(runtime::Session& session, sandpile::Heights start,
                             const SandpileRequest& request);

}  // namespace scree::apps
