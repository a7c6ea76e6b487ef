#include "scree/sandpile/lattice/proof.hpp"

#include "scree/sandpile/lattice/cascade.hpp"

namespace scree::sandpile::lattice {
namespace {

// A cell holds how many more of its neighbours must burn before it does.
struct Burning {
  static constexpr std::int8_t kBurnt = 64;

  static bool is_due(std::int8_t cell) { return cell <= 0; }
  static std::int8_t fire(std::int8_t& cell) {
    cell = kBurnt;
    return -1;
  }
};

}  // namespace

bool burns(runtime::Session& session, const Domain& domain, RawView heights,
           View<const std::uint64_t> odometer) {
  const runtime::Ranks& ranks = session.ranks();
  const Extent cells = heights.extent();
  const LatticeGraph graph = domain.graph(cells);
  const Field<float> unburnt = make_field<float>(session, cells);
  std::optional<engine::FetchedRows> counts;
  if (!odometer.bounds().empty()) counts.emplace(engine::DistributedView(odometer, ranks), unburnt);
  for_each_row<float>(session, "lattice_unburnt", unburnt, [&](Index row, auto /*room*/) {
    float* marks = unburnt.view().row(row);
    const std::uint64_t* toppled = counts ? counts->row_of<std::uint64_t>(row) : nullptr;
    domain.sinks({0, row, cells.width, row + 1}).for_each_live_run(0, [&](Index left, Index right) {
      for (Index i = left; i < right; ++i) marks[i] = toppled == nullptr || toppled[i] != 0 ? 1 : 0;
    });
  });

  const Field<std::int8_t> fuel = make_field<std::int8_t>(session, cells);
  const std::vector<Bond> bonds = bonds_of(graph);
  const NeighbourSums<float> neighbours(graph, bonds, unburnt, fuel);
  const engine::FetchedRows sand({heights, ranks}, fuel);
  for_each_row<float>(session, "lattice_fuel", fuel, [&](Index row, std::span<float> waiting) {
    neighbours.of_row(row, waiting);
    visit_unsigned(sand.row(row), [&, marks = neighbours.own(row), out = fuel.view().row(row)](auto typed) {
      for (Index i = 0; i < cells.width; ++i) {
        const auto height = static_cast<int>(std::min<std::uint64_t>(typed.row(0)[i], kMostNeighbours));
        out[i] =
            static_cast<std::int8_t>(marks[i] == 0 ? Burning::kBurnt : static_cast<int>(waiting[i]) - height);
      }
    });
  });
  Cascade(graph, fuel, Burning()).run(session, "lattice_burn");

  return ranks.all(fuel.block().empty() ||
                   std::all_of(&fuel.view()(fuel.block().top, 0), fuel.view().row(fuel.block().bottom),
                               [](std::int8_t cell) { return cell > kMostNeighbours; }));
}

}  // namespace scree::sandpile::lattice
