// Seeded checks of the device kernels for any lattice and for tori, as in kernel_checks.hpp.
#pragma once

#include "codelets/lattice/launch.hpp"
#include "codelets/percolation/launch.hpp"
#include "codelets/percolation/torus.hpp"
#include "codelets/programs.hpp"
#include "tests/support/graph_pile.hpp"
#include "tests/support/percolation_reference.hpp"
#include "tests/support/read_back.hpp"

namespace scree::test {

// A tile of the grid, with ghosts that may go round.
inline Fault check_lattice(device::Queue& queue, Random& random) {
  using Cell = std::uint16_t;
  const GraphPile graph = random_graph(random, 40, false);
  const Extent cells = graph.extent;
  GraphPile::Counts start(cells.cells());
  for (auto& height : start) height = random.between(0, static_cast<Index>(2 * graph.degree - 1));
  if (random.one_in(3)) start[random.between(0, cells.cells() - 1)] = 5000;
  GraphPile pile = graph.with(start);

  const Index pitch = divide_up(cells.width, 64);
  std::vector<std::uint64_t> mask(pitch * cells.height);
  for (Index cell = 0; cell < cells.cells(); ++cell)
    mask[cell / cells.width * pitch + cell % cells.width / 64] |= std::uint64_t{graph.sinks[cell]}
                                                                  << cell % cells.width % 64;
  sandpile::LatticeJob job{{graph.connectivity, cells}, {}, {}, random.between(1, 5)};
  job.sinks = {mask.data(), pitch, Rect::of(cells)};
  const Index rows = job.sweeps * job.graph.row_reach();
  Rect owned = Rect::of(cells);
  job.padded = owned;
  if (cells.width > job.sweeps && random.one_in(2)) {
    owned.left = random.between(job.sweeps, cells.width - 1);
    job.padded.left = owned.left - job.sweeps;
    job.padded.right += job.graph.x.periodic ? job.sweeps : 0;
  }
  if (cells.height > rows && random.one_in(2)) {
    owned.bottom = random.between(1, cells.height - rows);
    job.padded.bottom = owned.bottom + rows;
    job.padded.top -= job.graph.wraps_rows() ? rows : 0;
  }
  job.owned = owned.relative_to(job.padded);
  const Extent padded = job.padded.extent();
  const auto cell_of = [&](Index at) {
    return (job.padded.top + at / padded.width + cells.height) % cells.height * cells.width +
           (job.padded.left + at % padded.width) % cells.width;
  };
  std::vector<Cell> tile(padded.cells());
  for (Index at = 0; at < padded.cells(); ++at) tile[at] = pile.heights[cell_of(at)];

  Index last_toppling = 0;
  for (Index sweep = 1; sweep <= job.sweeps; ++sweep) {
    for (Index cell = 0; cell < cells.cells(); ++cell) {
      if (pile.heights[cell] >= pile.degree && owned.contains(cell / cells.width, cell % cells.width))
        last_toppling = sweep;
    }
    pile.sweep_synchronously();
  }

  queue.prepare(lattice_program(), sandpile::lattice_device_bytes(padded, sizeof(Cell)));
  queue.send(std::as_bytes(std::span(tile)), 0);
  const sandpile::DeviceLatticeSweeps sweeps(queue, job, sizeof(Cell));
  const auto heights = read_back<Cell>(queue, sweeps.result(), padded.cells());
  Rect unstable;
  for (Index at = 0; at < padded.cells(); ++at) {
    const Rect place = Rect{0, 0, 1, 1}.placed_in({at % padded.width, at / padded.width});
    if (!job.owned.contains(place.top, place.left)) continue;
    if (heights[at] != pile.heights[cell_of(at)]) return "a height differs";
    if (heights[at] >= pile.degree) unstable = unstable.joined(place);
  }
  return sweeps.last_toppling() == last_toppling && sweeps.unstable() == unstable ? "" : "the report differs";
}

// Two tori, whole or from their last lines round to a halo.
inline Fault check_tori(device::Queue& queue, Random& random) {
  constexpr Index kTori = 2;
  const Extent torus{random.pick<Index>({17, 32, 64, 75}), random.between(1, 20)};
  const double p = random.pick<double>({0.375, 0.3446, 0.71});
  const percolation::Ring ring(torus.width);
  percolation::TorusJob job{
      .thresholds = {random.one_in(2) ? percolation::Kind::site : percolation::Kind::bond, {p, p}, 77},
      .ring = ring,
      .torus_lines = torus.height,
      .words = {},
      .owned = torus.height,
      .first_torus = random.between(0, 5),
      .row = (Index{32} << random.between(0, 35)) - random.between(0, 6),
      .steps = random.between(1, 9)};
  if (torus.height > job.steps && random.one_in(2)) job.first_line = random.between(1, torus.height - 1);
  job.owned -= job.first_line;
  const Extent extent{kTori * ring.words(), job.owned + (job.first_line > 0 ? job.steps : 0)};
  job.words = {nullptr, extent};

  std::vector<Word> start(extent.cells());
  std::vector<Word> expected(extent.cells());
  for (Index number = 0; number < kTori; ++number) {
    PlainTorus plain{torus, std::vector<bool>(torus.cells())};
    for (auto&& site : plain.wet) site = random.one_in(2);
    const auto pack = [&](std::vector<Word>& words) {
      for (Index at = 0; at < extent.height * torus.width; ++at) {
        const Index site = at % torus.width;
        words[at / torus.width * extent.width + number * ring.words() + site / 32] |=
            Word{plain.wet[(job.first_line * torus.width + at) % torus.cells()]} << site % 32;
      }
    };
    pack(start);
    for (Index row = job.row; row < job.row + job.steps; ++row)
      plain.step(job.thresholds.kind, p, job.thresholds.seed, job.first_torus + number, row);
    pack(expected);
  }
  expected.resize(job.owned * extent.width);

  queue.prepare(percolation_torus_program(), percolation::device_torus_bytes(extent));
  queue.send(std::as_bytes(std::span(start)), 0);
  const percolation::DeviceRows rows(queue, job);
  if (read_back<Word>(queue, rows.result(), std::ssize(expected)) != expected) return "a site differs";
  return rows.any_wet() == (std::ranges::max(expected) != 0) ? "" : "the report differs";
}

}  // namespace scree::test
