// How to topple. None of this changes a stable result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codelets/sandpile/tile.hpp"

namespace scree::sandpile {

// What is left unset is chosen from the machine and the start.
struct Settings {
  Order order = Order::asynchronous;
  Kernel kernel = Kernel::bits;
  std::optional<Index> tile_width = {};
  std::optional<Index> tile_height = {};
  std::optional<Index> depth = {};  // sweeps a task
  std::optional<Index> iteration_limit = {};
  bool lazy = true;
  std::string variant = "starpu";     // or one of the loops in variants.hpp
  std::optional<Index> threads = {};  // for those
};

// default, opt, avx and bits.
std::vector<std::string> kernel_names();
std::string name_of(Kernel kernel);
// Throws InputError for an unknown name.
Kernel kernel_named(const std::string& name);

}  // namespace scree::sandpile
