#include "scree/sandpile/lattice/multigrid.hpp"

#include <cmath>
#include <cstdlib>

namespace scree::sandpile::lattice {
namespace {

// Two Jacobi sweeps with these make Chebyshev's polynomial for the errors that a coarser level can't see.
constexpr std::array kDampings{0.56F, 1.39F};
// The most that a coarse cell leaks, in the total weight of its bonds. A sink leaks that weight once.
constexpr float kMostLeak = 4;

// A step along a periodic axis of one cell leads nowhere.
std::vector<Bond> without_loops(const LatticeGraph& graph, std::vector<Bond> bonds) {
  const auto is_point = [](LatticeAxis axis) { return axis.periodic && axis.length == 1; };
  for (auto& [offset, weights] : bonds) {
    if (is_point(graph.x)) offset.right = 0;
    if (is_point(graph.y)) offset.down = 0;
    if (is_point(graph.z)) offset.deeper = 0;
  }
  std::erase_if(bonds, [](const Bond& bond) { return bond.offset == NeighbourOffset{}; });
  return bonds;
}

// From afar, a bond that every other cell has conducts a third as well as one that all have.
std::vector<Bond> coarser_bonds(std::vector<Bond> bonds, const LatticeGraph& fine,
                                const LatticeGraph& coarse) {
  const double x = spacing_ratio(fine.x, coarse.x);
  const double y = spacing_ratio(fine.y, coarse.y);
  const double z = spacing_ratio(fine.z, coarse.z);
  for (auto& [offset, weights] : bonds) {
    const auto [down, right, deeper] = offset;
    const double stretch = std::max({std::abs(right) * x, std::abs(down) * y, std::abs(deeper) * z});
    const double weight = weights[0] == weights[1] ? weights[0] : (weights[0] + weights[1]) / 3;
    weights.fill(weight * x * y * z / (stretch * stretch));
  }
  return bonds;
}

}  // namespace

Multigrid::Multigrid(runtime::Session& session, const Domain& domain, Extent cells) : session_(session) {
  const LatticeGraph graph = domain.graph(cells);
  const Level& finest = levels_.emplace_back(make_level(graph, bonds_of(graph)));
  for_each_row<float>(session, "lattice_gain", finest.gain, [&](Index row, auto /*room*/) {
    domain.sinks({0, row, cells.width, row + 1}).for_each_live_run(0, [&](Index left, Index right) {
      std::fill_n(&finest.gain.view()(row, left), right - left, 1 / finest.total_weight);
    });
  });
  while (levels_.back().graph.cells().cells() > 1) add_coarser_level();
}

Multigrid::Level Multigrid::make_level(const LatticeGraph& graph, std::vector<Bond> bonds) const {
  const auto field = [&] { return make_field<float>(session_, graph.cells()); };
  Level level{graph, without_loops(graph, std::move(bonds)), 0, field(), field(), field(), field()};
  for (const Bond& bond : level.bonds) level.total_weight += static_cast<float>(bond.weights[0]);
  return level;
}

void Multigrid::add_coarser_level() {
  Level& fine = levels_.back();
  LatticeGraph graph = fine.graph;
  for (LatticeAxis* axis : {&graph.x, &graph.y, &graph.z})
    axis->length = std::max<Index>(1, axis->length / 2);
  const std::vector<Bond> bonds = coarser_bonds(fine.bonds, fine.graph, graph);
  Level coarse = make_level(graph, bonds);
  fine.down.emplace(Transfer::Kind::restrict, fine.graph, graph);
  fine.up.emplace(Transfer::Kind::interpolate, fine.graph, graph);

  for_each_row<float>(session_, "lattice_leaks", fine.spare, [&](Index row, auto room) {
    const float* gain = fine.gain.view().row(row);
    const float total = fine.total_weight;
    const float no_leak = 1 / total;
    std::transform(gain, gain + room.size(), fine.spare.view().row(row), [=](float own) {
      return own == no_leak ? 0 : own == 0 ? total : std::max(0.0F, 1 / own - total);
    });
  });
  // The sand must also get to a leak through the cells round it, so a large one counts for less.
  float most = 0;
  for (const Bond& bond : bonds) most += kMostLeak * static_cast<float>(bond.weights[0]);
  fine.down->run<float>(session_, fine.spare, false, coarse.gain,
                        [&](Index row, std::span<const float> leaks) {
                          std::ranges::transform(leaks, coarse.gain.view().row(row), [&](float leak) {
                            return 1 / (coarse.total_weight + leak / (1 + leak / most));
                          });
                        });
  levels_.push_back(std::move(coarse));
}

template <class Use>
void Multigrid::sweep_into_spare(Level& level, const char* name, const Use& use) const {
  const NeighbourSums<float> neighbours(level.graph, level.bonds, level.u, level.u);
  for_each_row<float>(session_, name, level.u, [&](Index row, std::span<float> sums) {
    neighbours.of_row(row, sums);
    const float* u = level.u.view().row(row);
    const float* gain = level.gain.view().row(row);
    const float* load = level.load.view().row(row);
    float* spare = level.spare.view().row(row);
    const Use own = use;  // stores of floats could otherwise change what it holds
    for (std::size_t i = 0; i < sums.size(); ++i)
      spare[i] = own(u[i], gain[i] * (load[i] + sums[i]) - u[i], gain[i]);
  });
}

void Multigrid::relax(Level& level, float damping) const {
  sweep_into_spare(level, "lattice_relax",
                   [damping](float u, float step, float /*gain*/) { return u + damping * step; });
  std::swap(level.u, level.spare);
}

void Multigrid::run(std::size_t index) {
  Level& level = levels_[index];
  const bool is_last = index + 1 == levels_.size();
  for_each_row<float>(session_, "lattice_first_relax", level.u, [&](Index row, auto room) {
    const float* load = level.load.view().row(row);
    std::transform(load, load + room.size(), level.gain.view().row(row), level.u.view().row(row),
                   [pace = is_last ? 1 : kDampings[0]](float own, float gain) { return pace * gain * own; });
  });
  if (is_last) return;
  relax(level, kDampings[1]);

  Level& coarse = levels_[index + 1];
  sweep_into_spare(level, "lattice_residual", [](float /*u*/, float step, float gain) {
    return step / (gain + std::numeric_limits<float>::min());
  });
  level.down->run<float>(
      session_, level.spare, false, coarse.load,
      [&](Index row, std::span<const float> sums) { std::ranges::copy(sums, coarse.load.view().row(row)); });
  run(index + 1);
  level.up->run<float>(session_, coarse.u, false, level.u, [&](Index row, std::span<const float> more) {
    const float* gain = level.gain.view().row(row);
    float* u = level.u.view().row(row);
    for (std::size_t i = 0; i < more.size(); ++i) {
      const float added = more[i];
      u[i] += gain[i] != 0 ? added : 0;
    }
  });
  relax(level, kDampings[1]);
  relax(level, kDampings[0]);
}

}  // namespace scree::sandpile::lattice
