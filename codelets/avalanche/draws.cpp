#include "codelets/avalanche/draws.hpp"

#include "codelets/avalanche/random.hpp"

namespace scree::avalanche {
namespace {

Index scaled_below(std::uint64_t word, Index limit) {
  return static_cast<Index>(static_cast<__uint128_t>(word) * static_cast<std::uint64_t>(limit) >> 64);
}

class Directions {
 public:
  explicit Directions(Stream stream) : stream_(stream) {}

  std::uint32_t next() {
    if (drawn_ % 64 == 0) words_ = random_words(stream_, Use::walk, drawn_ / 64);
    const std::uint64_t index = drawn_++ % 64;
    return words_[index / 32] >> index % 32 * 2 & 3;
  }

 private:
  Stream stream_;
  std::array<std::uint64_t, 2> words_{};
  std::uint64_t drawn_ = 0;
};

using Steps = std::array<Index, 4>;

// The spanning tree is stored as one word a cell: 4 times the cell's depth, plus the direction of its parent.
// The ring of sink cells round the grid is the root.
constexpr std::uint32_t kOutsideTree = UINT32_MAX - 3;
static_assert(4 * Layout::kMostCells < kOutsideTree);

// Wilson's algorithm for a uniform spanning tree.
void grow_tree(Stream stream, const Steps& steps, std::span<std::uint32_t> nodes,
               const std::function<void()>& check_in) {
  Directions directions(stream);
  for (Index first = 0; first < std::ssize(nodes); ++first) {
    if (first % 1024 == 0) check_in();
    // A cell remembers only how the walk last left it, which erases the loops.
    Index joint = first;
    while (nodes[joint] >= kOutsideTree) {
      const std::uint32_t direction = directions.next();
      nodes[joint] = kOutsideTree + direction;
      joint += steps[direction];
    }
    std::uint32_t depth = nodes[joint] / 4;
    for (Index at = first; at != joint; at += steps[nodes[at] % 4]) ++depth;
    for (Index at = first; at != joint; at += steps[nodes[at] % 4]) nodes[at] = 4 * depth-- + nodes[at] % 4;
  }
}

// Turns the tree into heights by the burning bijection of Majumdar and Dhar. In the burning test, a cell must
// burn at the step equal to its depth. That allows as many heights as it has neighbours that burn one step
// earlier, and the position of its parent among those neighbours picks the height.
int height_in_tree(const std::uint32_t* node, const Steps& steps) {
  const std::uint32_t depth = *node / 4;
  int height = 0;
  for (std::uint32_t side = 0; side < 4; ++side)
    height += node[steps[side]] / 4 >= depth - (side < *node % 4 ? 1 : 0) ? 1 : 0;
  return height;
}

}  // namespace

Site draw_site(Stream stream, Index grain, Extent cells) noexcept {
  const auto words = random_words(stream, Use::site, grain);
  return {scaled_below(words[0], cells.height), scaled_below(words[1], cells.width)};
}

void draw_recurrent(Stream stream, Layout layout, Block* pile, std::uint32_t* scratch) noexcept {
  draw_recurrent(stream, layout, pile, scratch, [] {});
}

void draw_recurrent(Stream stream, Layout layout, Block* pile, std::uint32_t* scratch,
                    const std::function<void()>& check_in) {
  const Extent cells = layout.cells;
  const Index pitch = cells.width + 2;
  const Steps steps{-pitch, -1, 1, pitch};
  const std::span nodes(scratch, scratch_words(cells));
  const View inside(scratch + pitch + 1, cells, pitch);
  std::fill(nodes.begin(), nodes.end(), 0);
  for (Index row = 0; row < cells.height; ++row) std::fill_n(inside.row(row), cells.width, kOutsideTree);
  grow_tree(stream, steps, nodes, check_in);

  for (Site site; site.row < cells.height; ++site.row) {
    check_in();
    for (site.column = 0; site.column < cells.width; ++site.column)
      pile[layout.block_of(site)].set_height(site, height_in_tree(&inside(site.row, site.column), steps));
  }
}

}  // namespace scree::avalanche
