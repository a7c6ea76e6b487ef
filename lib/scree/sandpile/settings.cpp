#include "scree/sandpile/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "scree/geometry/error.hpp"

namespace scree::sandpile {

// In the order of the enumeration.
std::vector<std::string> kernel_names() { return {"default", "opt", "avx", "bits"}; }

std::string name_of(Kernel kernel) { return kernel_names()[static_cast<std::size_t>(kernel)]; }

Kernel kernel_named(const std::string& name) {
  const auto names = kernel_names();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw InputError(
        fmt::format("There is no tile kernel '{}'; choose from {}.", name, fmt::join(names, ", ")));
  }
  return static_cast<Kernel>(found - names.begin());
}

}  // namespace scree::sandpile
