// --lattice, --periodic and --sink, and sizes and places that may have three dimensions.
#pragma once

#include "apps/common/command_line.hpp"
#include "apps/common/json_report.hpp"
#include "scree/geometry/lattice.hpp"

namespace scree::apps {

class LatticeFlags {
 public:
  void declare(CommandLine& line);

  // Reads N, WxH or WxHxD, takes `ring` cells off both ends of each side, and gives the grid that holds them.
  Extent take_size(const std::string& text, const std::string& flag, Index ring = 0);
  // For a solid whose size comes from a file.
  void take_layers(Index layers);

  const Connectivity& connectivity() const { return joined_; }
  bool has_sinks() const { return !sinks_.empty(); }
  // Each is a row and a column of the grid.
  std::vector<std::array<Index, 2>> sinks(Extent cells) const;
  // ROW,COLUMN, or in a solid LAYER,ROW,COLUMN. Throws InputError if it is off the grid.
  std::array<Index, 2> place(const std::string& text, const std::string& flag, Extent cells) const;

  // As flags, with a space before each. Empty for the open square grid.
  std::string text() const;
  // Sets `width`, `height`, `layers`, `lattice`, `periodic` and `sinks`.
  void add_to(Json& json, Extent cells, Index layers) const;

 private:
  std::string periodic_axes() const;

  Connectivity joined_;
  std::vector<std::string> sinks_;
};

// A row of the grid and a column, as `place` reads them.
std::vector<Index> coordinates_of(std::array<Index, 2> place, const LatticeGraph& graph);

}  // namespace scree::apps
