// The configurations that a run can start from.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scree/io/array_reader.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

// EasyPAP's starts: 4partout, DIM, alea, big and spirals.
std::vector<std::string> start_names();

// Throws InputError for an unknown name.
Heights named_start(const std::string& name, Extent cells, const runtime::Ranks& ranks = {});

Heights filled_start(Extent cells, std::uint64_t grains, const runtime::Ranks& ranks = {});

// The same, with the work shared among the session's workers.
Heights filled_start(runtime::Session& session, Extent cells, std::uint64_t grains);

// From a file of whole numbers, in any format that io::open_array reads. These throw InputError.
Heights read_start(const std::filesystem::path& path, const runtime::Ranks& ranks = {});

// `grid` is in the file's coordinates, and must hold all its cells.
Heights read_start(io::ArrayReader& reader, Rect grid, const runtime::Ranks& ranks = {});

// Adds grains to the centre cell (row height / 2, column width / 2), in wider cells if need be.
Heights with_pile(Heights heights, std::uint64_t grains, const runtime::Ranks& ranks = {});
// In a solid, that cell of layer `layers` / 2.
Heights with_pile(Heights heights, std::uint64_t grains, const runtime::Ranks& ranks, Index layers);

}  // namespace scree::sandpile
