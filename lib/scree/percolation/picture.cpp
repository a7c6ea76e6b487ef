#include "scree/percolation/picture.hpp"

#include <bit>
#include <memory>

namespace scree::percolation {
namespace {

Index wet_between(const Lattice& lattice, Index first, Index end) {
  Index wet = 0;
  for (Index site = first; site < end;) {
    const Index count = std::min(end - site, kWordBits - site % kWordBits);
    wet += std::popcount<Word>(lattice.sites(0, site / kWordBits) >> site % kWordBits << (kWordBits - count));
    site += count;
  }
  return wet;
}

}  // namespace

io::Picture space_time_picture(runtime::Session& session, const Model& model, Index width, Index height,
                               Start start, const Progress& progress) {
  check_height(height);
  const Extent extent{std::min(width, kLargestPicture), std::min(height, kLargestPicture) + 1};
  return {extent, [=, &session, lattice = std::make_shared<Lattice>(width, 1, start)](
                      Index row, std::span<io::Pixel> pixels) {
            advance_to(session, *lattice, model, row == 0 ? 0 : row * height / (extent.height - 1));
            if (progress) progress(lattice->row);
            for (Index column = 0; column < extent.width; ++column) {
              const Index first = column * width / extent.width;
              const Index end = (column + 1) * width / extent.width;
              const auto grey = static_cast<std::uint8_t>(
                  255 - divide_up(255 * wet_between(*lattice, first, end), end - first));
              pixels[column] = {grey, grey, grey, 255};
            }
          }};
}

}  // namespace scree::percolation
