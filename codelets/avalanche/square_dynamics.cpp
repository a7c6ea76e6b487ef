#include "codelets/avalanche/dynamics.hpp"
#include "scree/geometry/grid.hpp"

namespace scree::avalanche {
namespace {

class SquareDynamics : public Dynamics {
 public:
  explicit SquareDynamics(Layout layout)
      : memory_(Workspace::bytes(layout)), workspace_(layout, memory_.data()) {}

  Index start(Stream stream, std::byte* pile) override {
    const Buffer scratch(4 * scratch_words(workspace_.layout.cells));
    draw_recurrent(stream, workspace_.layout, reinterpret_cast<Block*>(pile),
                   reinterpret_cast<std::uint32_t*>(scratch.data()), check_in);
    return 0;
  }

  Avalanche drop(std::byte* pile, Site site, Stream /*stream*/, Index /*grain*/) override {
    return drop_grain(reinterpret_cast<Block*>(pile), site, workspace_);
  }

  void record(std::byte* pile, Site site, View<std::uint16_t> odometer) override {
    replay_drop(reinterpret_cast<Block*>(pile), site, workspace_, odometer);
  }

  HeightCounts count_heights(const std::byte* pile) const override {
    const auto [zeros, ones, twos, threes] =
        avalanche::count_heights(reinterpret_cast<const Block*>(pile), workspace_);
    return {zeros, ones, twos, threes};
  }

  int height(const std::byte* pile, Site site) const override {
    return reinterpret_cast<const Block*>(pile)[workspace_.layout.block_of(site)].height(site);
  }

 private:
  Buffer memory_;
  Workspace workspace_;
};

}  // namespace

// The interval is odd because the smallest grids cycle with even periods.
Footprint square_footprint(Extent cells) {
  const Layout layout{cells};
  return {layout.blocks() * Index{sizeof(Block)}, Workspace::bytes(layout) + 4 * scratch_words(cells),
          8 * layout.rows() * layout.columns() - 1};
}

std::unique_ptr<Dynamics> square_dynamics(Extent cells) {
  return std::make_unique<SquareDynamics>(Layout{cells});
}

}  // namespace scree::avalanche
