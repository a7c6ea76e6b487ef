// What the flags of asandpile and ssandpile ask for.
#pragma once

#include "apps/common/input.hpp"
#include "apps/common/lattice_flags.hpp"
#include "apps/common/shared_flags.hpp"
#include "scree/io/palette.hpp"
#include "scree/sandpile/stabilise.hpp"

namespace scree::apps {

struct SandpileRequest {
  SharedFlags shared;
  sandpile::Options options;
  std::optional<Extent> cells;  // none for a file's own size, or the unbounded plane
  std::optional<std::string> start_name;
  std::optional<Index> fill;
  std::optional<Index> pile;
  std::optional<Input> input;
  std::optional<bool> origin_in_centre;  // of a list on a grid of a given size
  bool identity = false;
  std::vector<std::filesystem::path> odometer_outputs;
  std::optional<std::string> output_format;
  io::Palette palette = io::Palette::named("easypap");
  std::optional<Index> scale;
  std::optional<Index> preview;
  bool prints_grid = false;  // on standard output
  bool verify = false;
  bool dump = false;
  bool show_hash = false;
  bool hashes_abgr = false;
  std::vector<Input> added;
  bool inverse = false;
  bool recurrent = false;  // the recurrent equivalent
  bool tests_recurrence = false;
  bool disc = false;
  MaskFlags mask;
  LatticeFlags lattice;
  bool wants_order = false;
  bool wants_group_order = false;

  // Unless the start is one of the other named ones.
  std::optional<Index> uniform_height() const {
    if (!start_name) return fill.value_or(0);
    return start_name == "4partout" ? std::optional<Index>(4) : std::nullopt;
  }
  // Such a job is sure to get a head start, if the grid is large and the options allow one.
  bool is_busy_everywhere() const {
    return (!input && uniform_height() >= lattice.connectivity().degree()) || identity || inverse ||
           recurrent;
  }
  // The unbounded plane has no sink, and so no group.
  bool needs_bounds() const {
    return !added.empty() || inverse || recurrent || tests_recurrence || disc || mask.file || wants_order ||
           wants_group_order || lattice.has_sinks() || lattice.connectivity().periodic.any();
  }
};

std::string program_name(sandpile::Order order);

// The flags that give the start, with files by their names or by their digests.
std::string start_flags(const SandpileRequest& request, bool digests);
// All that decides what a checkpoint holds.
std::string problem_of(const SandpileRequest& request);

// Empty if the flags asked only for the help or the version. Throws InputError.
std::optional<SandpileRequest> parse_request(sandpile::Order order,
                                             const std::vector<std::string>& arguments);

}  // namespace scree::apps
