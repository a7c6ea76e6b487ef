#include "scree/percolation/picture.hpp"

#include <bit>
#include <memory>

namespace scree::percolation {
namespace {

constexpr Index kMostWordSteps = Index{1} << 20;  // about a millisecond

// Of the sites in `block`.
Index wet_between(const Lattice& lattice, Rect block, Index first, Index end) {
  first = std::max(first, block.left * kWordBits);
  end = std::min(end, block.right * kWordBits);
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
  lattice.grid().for_each_block({0, 0, lattice.ring().words(), 1}, [&](Rect block) {
    for (Index column = 0; column < std::ssize(pixels); ++column)
      wet[column] = wet_between(lattice, block, first_site(column), first_site(column + 1));
  });
  lattice.ranks().reduce(std::span(wet), runtime::Reduction::sum);
  for (Index column = 0; column < std::ssize(pixels); ++column) {
    const auto grey = static_cast<std::uint8_t>(
        255 - divide_up(255 * wet[column], first_site(column + 1) - first_site(column)));
    pixels[column] = {grey, grey, grey, 255};
  }
}

io::Picture picture_of_first_torus(const Lattice& lattice, Index longest_side) {
  const Extent sites{lattice.ring().width(), lattice.words().height()};
  const auto first =
      std::make_shared<engine::DistributedGridOf<Word>>(Extent{lattice.ring().words(), sites.height});
  first->copy_from(lattice.grid());
  const auto paint = [first](Index line, std::span<io::Pixel> pixels) {
    for (Index site = 0; site < std::ssize(pixels); ++site) {
      const std::uint8_t grey =
          (first->view()(line, site / kWordBits) >> site % kWordBits & 1) != 0 ? 0 : 255;
      pixels[site] = {grey, grey, grey, 255};
    }
  };
  return io::reduced({sites, paint}, longest_side);
}

io::Picture space_time_picture(runtime::Session& session, const Model& model, Index width, Index height,
                               Start start, const Progress& progress) {
  check_height(height);
  const Extent extent{std::min(width, kLargestPicture), std::min(height, kLargestPicture) + 1};
  // A few rows take far less than the ranks and the devices need to meet, so each rank steps a narrow ring
  // itself.
  const bool is_small = Ring(width).words() <= kMostWordSteps / divide_up(height + 1, extent.height);
  const auto lattice =
      std::make_shared<Lattice>(width, 1, start, is_small ? runtime::Ranks() : session.ranks());
  const auto workspace = std::make_shared<Buffer>(is_small ? workspace_bytes(lattice->words().extent()) : 0);
  return {extent, [=, &session, thresholds = thresholds_of(model)](Index row, std::span<io::Pixel> pixels) {
            const Index target = row == 0 ? 0 : row * height / (extent.height - 1);
            const View<Word> words = lattice->words();
            if (!is_small) advance_to(session, *lattice, model, target);
            if (lattice->row < target)
              advance_tile({thresholds, lattice->ring(), words, words.width(), 0, 0, lattice->row,
                            target - lattice->row, workspace->data()});
            lattice->row = target;
            if (progress) progress(lattice->row);
            paint_first_replica(*lattice, pixels);
          }};
}

}  // namespace scree::percolation
