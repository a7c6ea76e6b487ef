#include "scree/stencil/points.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"

namespace scree::stencil::detail {

const std::byte* Recording::sample(Index step, Index probe) const {
  if (!Rect::of({std::ssize(places), steps}).contains(step, probe)) {
    throw InputError(fmt::format("There is no sample {} of probe {}: {} probes have {} samples each.", step,
                                 probe, places.size(), steps));
  }
  return &samples[(step * std::ssize(places) + probe) * cell_bytes];
}

void Recording::write_npy(const std::filesystem::path& path,
                          const std::function<double(const std::byte*)>& number_of) const {
  io::write_npy(path, {std::ssize(places), steps}, [&](Index step, std::span<double> numbers) {
    for (Index probe = 0; probe < std::ssize(numbers); ++probe)
      numbers[probe] = number_of(sample(step, probe));
  });
}

}  // namespace scree::stencil::detail
