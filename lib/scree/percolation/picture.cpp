#include "scree/percolation/picture.hpp"

#include <bit>
#include <memory>

namespace scree::percolation {
namespace {

// Of this rank's sites.
Index wet_between(const Lattice& lattice, Index first, Index end) {
  first = std::max(first, lattice.own_words().left * kWordBits);
  end = std::min(end, lattice.own_words().right * kWordBits);
  Index wet = 0;
  for (Index site = first; site < end;) {
    const Index count = std::min(end - site, kWordBits - site % kWordBits);
    wet += std::popcount<Word>(lattice.sites(0, site / kWordBits) >> site % kWordBits << (kWordBits - count));
    site += count;
  }
  return wet;
}

}  // namespace

void paint_first_replica(const Lattice& lattice, std::span<io::Pixel> pixels) {
  const auto first_site = [&](Index column) { return column * lattice.ring().width() / std::ssize(pixels); };
  std::vector<Index> wet(pixels.size());
  for (Index column = 0; column < std::ssize(pixels) && lattice.own_words().top == 0; ++column)
    wet[column] = wet_between(lattice, first_site(column), first_site(column + 1));
  lattice.ranks().reduce(std::span(wet), runtime::Reduction::sum);
  for (Index column = 0; column < std::ssize(pixels); ++column) {
    const auto grey = static_cast<std::uint8_t>(
        255 - divide_up(255 * wet[column], first_site(column + 1) - first_site(column)));
    pixels[column] = {grey, grey, grey, 255};
  }
}

io::Picture space_time_picture(runtime::Session& session, const Model& model, Index width, Index height,
                               Start start, const Progress& progress) {
  check_height(height);
  const Extent extent{std::min(width, kLargestPicture), std::min(height, kLargestPicture) + 1};
  return {extent, [=, &session, lattice = std::make_shared<Lattice>(width, 1, start, session.ranks())](
                      Index row, std::span<io::Pixel> pixels) {
            advance_to(session, *lattice, model, row == 0 ? 0 : row * height / (extent.height - 1));
            if (progress) progress(lattice->row);
            paint_first_replica(*lattice, pixels);
          }};
}

}  // namespace scree::percolation
