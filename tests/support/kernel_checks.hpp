// Seeded checks of each device kernel against its reference, on any queue. They need no library.
#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "codelets/percolation/launch.hpp"
#include "codelets/programs.hpp"
#include "codelets/sandpile/launch.hpp"
#include "codelets/wave/launch.hpp"
#include "tests/support/lattice_kernel_checks.hpp"
#include "tests/support/percolation_reference.hpp"
#include "tests/support/random.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/wave_reference.hpp"

namespace scree::test {

// Tiny, or more than a block of this size along one axis.
inline Extent extent_round(Random& random, Index block) {
  const Index few = random.between(3, 12);
  const Index many = random.between(block - 2, 2 * block + 20);
  return random.pick<Extent>(
      {{few, random.between(3, 40)}, {few, many}, {many, few}, {block + few, block + few}});
}

inline Rect part_of(Random& random, Extent extent) {
  if (random.one_in(2)) return Rect::of(extent);
  return {random.between(0, extent.width / 3), random.between(0, 1) * (extent.height / 3),
          extent.width - random.between(0, extent.width / 3),
          extent.height - random.between(0, extent.height / 3)};
}

template <class Cell>
Fault check_sandpile_of(device::Queue& queue, Random& random) {
  // Only so large a tile has a block that lies wholly within it.
  const Extent extent = random.one_in(4) ? Extent{random.between(416, 450), random.between(416, 450)}
                                         : extent_round(random, 192);
  const bool chessboard = random.one_in(2);
  const auto most = random.pick<Index>({3, 4, 7, 7});
  const bool one_colour = random.one_in(2);
  Cells start(extent.cells());
  for (Index i = 0; i < extent.cells(); ++i)
    start[i] = random.between(0, one_colour && (i / extent.width + i % extent.width) % 2 == 1 ? 3 : most);
  if (random.one_in(3)) start[random.between(0, extent.cells() - 1)] = Cell{1} << (8 * sizeof(Cell) - 2);
  const sandpile::TileJob job{
      .order = chessboard ? sandpile::Order::asynchronous : sandpile::Order::synchronous,
      .sweeps = random.between(1, 80),
      .padded = Rect::of(extent),
      .owned = part_of(random, extent)};

  ReferencePile pile(extent, start);
  Index last_toppling = 0;
  for (Index sweep = 1; sweep <= job.sweeps; ++sweep) {
    const Cells before = pile.odometer;
    chessboard ? pile.sweep_chessboard() : pile.sweep_synchronously();
    for (Index i = 0; i < extent.cells(); ++i) {
      if (pile.odometer[i] != before[i] && job.owned.contains(i / extent.width, i % extent.width))
        last_toppling = sweep;
    }
  }

  const std::vector<Cell> cells(start.begin(), start.end());
  queue.prepare(sandpile_program(), sandpile::device_workspace_bytes(extent, sizeof(Cell)));
  queue.send(std::as_bytes(std::span(cells)), 0);
  const sandpile::DeviceSweeps sweeps(queue, job, sizeof(Cell), job.owned.top == 0);
  const auto heights = read_back<Cell>(queue, sweeps.result(), extent.cells());
  Rect unstable;
  for (Index i = 0; i < extent.cells(); ++i) {
    const Index row = i / extent.width;
    const Index column = i % extent.width;
    if (!job.owned.contains(row, column)) continue;
    if (heights[i] != pile.heights[i]) return "a height differs";
    if (row == 0 && sweeps.top_row_topplings()[column] != pile.odometer[i])
      return "the top row's topplings differ";
    if (heights[i] > 3) unstable = unstable.joined({column, row, column + 1, row + 1});
  }
  return sweeps.last_toppling() == last_toppling && sweeps.unstable() == unstable ? "" : "the report differs";
}

// Sinks, and relays in the last column and row, on the chessboard.
inline Fault check_sandpile_ends(device::Queue& queue, Random& random) {
  const Extent extent = extent_round(random, 192);
  const auto [width, height] = extent;
  const Index shift = random.between(0, 70);
  const Index pitch = divide_up(shift + width, 64);
  std::vector<std::uint64_t> mask(pitch * height);
  for (auto& word : mask) word = random.one_in(2) ? std::uint64_t{5} << random.between(0, 63) : 0;
  const sandpile::TileJob job{.order = sandpile::Order::asynchronous,
                              .sweeps = random.between(1, 40),
                              .padded = Rect::of(extent),
                              .owned = Rect::of(extent),
                              .sinks = {mask.data(), pitch, {shift, 0, shift + width, height}},
                              .relays = {random.one_in(2), random.one_in(2)}};
  const auto is_relay = [&](Index row, Index column) {
    return (job.relays.last_row && row == extent.height - 1) ||
           (job.relays.last_column && column == extent.width - 1);
  };
  std::vector<std::uint16_t> cells(extent.cells());
  for (Index i = 0; i < extent.cells(); ++i) {
    if (!is_relay(i / width, i % width))
      cells[i] = random.between(0, (i / width + i % width) % 2 == 0 ? 7 : 3);
  }
  if (random.one_in(2)) cells[0] = 9000;
  queue.prepare(sandpile_program(), sandpile::device_workspace_bytes(extent, 2));
  queue.send(std::as_bytes(std::span(cells)), 0);
  const auto heights =
      read_back<std::uint16_t>(queue, sandpile::DeviceSweeps(queue, job, 2, false).result(), extent.cells());

  ReferencePile pile(extent, Cells(cells.begin(), cells.end()));
  for (Index half = 0; half < 2 * job.sweeps; ++half) {
    Cells falling(extent.cells());
    for (Index i = 0; i < extent.cells(); ++i) {
      if ((i / width + i % width + half) % 2 == 0 && !job.sinks.at(i / width, i % width))
        pile.topple(i, falling[i] = pile.heights[i] / 4);
    }
    for (Index i = 0; i < extent.cells(); ++i) {
      if (is_relay(i / width, i % width))
        pile.heights[i] = 4 * falling[job.relays.last_row && i / width == height - 1 ? i - width : i - 1];
    }
  }
  for (Index i = 0; i < extent.cells(); ++i) {
    const bool is_sink = job.sinks.at(i / width, i % width);
    if (is_sink                          ? heights[i] > 3
        : is_relay(i / width, i % width) ? heights[i] / 4 != pile.heights[i] / 4
                                         : heights[i] != pile.heights[i])
      return "a height differs, with sinks and relays";
  }
  return "";
}

// A transpose that is also flipped.
inline Fault check_sandpile_image(device::Queue& queue, Random& random) {
  const Extent extent{random.between(1, 40), random.between(1, 40)};
  const auto [width, height] = extent;
  std::vector<std::uint16_t> cells(extent.cells());
  for (auto& cell : cells) cell = random.between(0, 60000);
  queue.prepare(sandpile_program(), 4 * extent.cells());
  queue.send(std::as_bytes(std::span(cells)), 0);
  sandpile::enqueue_copy(queue, {nullptr, 2 * (width - 1), extent, width, 2}, -1, width,
                         {nullptr, 2 * extent.cells(), {height, width}, height, 2});
  const auto image = read_back<std::uint16_t>(queue, 2 * extent.cells(), extent.cells());
  for (Index i = 0; i < extent.cells(); ++i) {
    if (image[i] != cells[i % height * width + width - 1 - i / height]) return "an image differs";
  }
  return "";
}

inline Fault check_sandpile(device::Queue& queue, Random& random) {
  return random.pick<Fault (*)(device::Queue&, Random&)>(
      {check_sandpile_of<std::uint8_t>, check_sandpile_of<std::uint16_t>, check_sandpile_of<std::uint32_t>,
       check_sandpile_of<std::uint64_t>, check_sandpile_ends, check_sandpile_ends, check_sandpile_image})(
      queue, random);
}

inline Fault check_wave_on(Extent extent, const wave::Weights& weights, device::Queue& queue,
                           Random& random) {
  const Rect owned = part_of(random, extent);
  const Index steps = random.between(1, 30);
  const bool is_free = weights.edges == wave::Edges::free;
  const bool has_clamps = !weights.is_plate || weights.edges == wave::Edges::clamped;
  // Lone heights among zeros fade as they spread, into the subnormals if they start low enough.
  const auto scale = random.pick<double>({1, 1e-200, 1e-303, 4 * DBL_MIN});
  const auto odds = random.pick<Index>({1, 1, 100, 2000});
  const auto height = [&] {
    return random.one_in(odds) ? random.pick<double>({-1, 1}) * random.real(0.25, 1) * scale : 0;
  };
  Points points(extent.cells());
  for (Index i = 0; i < extent.cells(); ++i) {
    if (Rect::of(extent).grown(is_free ? 0 : -1).contains(i / extent.width, i % extent.width))
      points[i] = has_clamps && random.one_in(30) ? Point::clamp() : Point{height(), height()};
  }
  std::vector<double> samples(2 * steps);
  const std::vector<wave::Tap> taps{{owned.top, owned.left, &samples[0], 2},
                                    {(owned.top + owned.bottom) / 2, owned.right - 1, &samples[1], 2}};

  queue.prepare(wave::program_for(weights), wave::device_workspace_bytes(extent, steps, 2));
  queue.send(std::as_bytes(std::span(points)), 0);
  const wave::DeviceSteps run(queue, weights, extent, owned, steps, taps);
  const auto result = read_back<Point>(queue, run.result(), extent.cells());
  run.deliver_samples();
  for (Index step = 0; step < steps; ++step) {
    step_by_the_book(points, extent.width, weights);
    for (const wave::Tap& tap : taps) {
      if (tap.samples[2 * step] != points[tap.row * extent.width + tap.column].now) return "a probe differs";
    }
  }
  for (Index i = 0; i < extent.cells(); ++i) {
    if (owned.contains(i / extent.width, i % extent.width) && !same_bits({result[i]}, {points[i]}))
      return "a point differs";
  }
  return "";
}

inline wave::Weights one_stage(Random& random) {
  return {1.2, random.pick<double>({1, 0.97}), random.pick<double>({0.19, 0.19, 1e-30})};
}

inline Extent wave_extent(Random& random) {
  const Extent extent = extent_round(random, 232);
  return {extent.width, std::min(extent.height, random.between(20, 40))};
}

inline Fault check_wave(device::Queue& queue, Random& random) {
  const Extent extent = wave_extent(random);
  return check_wave_on(extent, one_stage(random), queue, random);
}

inline Fault check_wave_stages(device::Queue& queue, Random& random) {
  using enum wave::Edges;
  const Extent extent = wave_extent(random);
  const wave::Weights weights =
      random.one_in(5) ? wave::Weights{1.97, 0.97, 0.19, 0.2}
                       : wave::Weights{2,
                                       1,
                                       -0.04,
                                       random.pick<double>({0, 0.2}),
                                       true,
                                       0.3,
                                       random.pick<wave::Edges>({free, free, clamped, supported})};
  return check_wave_on(extent, weights, queue, random);
}

// Its blocks are tall enough to pass in and out of faint heights. Only a GPU has the time for it.
inline Fault check_long_wave(device::Queue& queue, Random& random) {
  const Extent extent{random.between(5, 20), random.between(20000, 30000)};
  return check_wave_on(extent, one_stage(random), queue, random);
}

inline Fault check_percolation(device::Queue& queue, Random& random) {
  using percolation::Kind;
  const Extent lattice = random.pick<Extent>({{random.between(1, 40), random.between(1, 5)},
                                              {random.between(3200, 3300), 3},
                                              {random.between(8200, 9600), 1}});
  const Index width = lattice.width;
  const Index lines = lattice.height;
  const percolation::Ring ring(width);
  const percolation::Thresholds thresholds{
      random.pick<Kind>({Kind::site, Kind::bond, Kind::domany_kinzel}),
      {random.pick<double>({1, 0.875, random.real(0.7, 0.9), random.real(0.7, 0.9)}),
       random.pick<double>({0.003, random.real(0.7, 1)})},
      ~std::uint64_t{0} - random.between(0, 99)};
  percolation::TileJob job{.thresholds = thresholds,
                           .ring = ring,
                           .words = {},
                           .owned = ring.words(),
                           .first_line = random.between(0, 9),
                           .row = (Index{128} << random.between(0, 35)) - random.between(0, 6),
                           .steps = random.between(1, 40)};
  // Or the ring's end, with a halo that wraps.
  if (ring.words() > 8 && random.one_in(2)) job.first_word = random.between(4, 40);
  job.owned -= job.first_word;
  const Extent extent{job.owned + (job.first_word > 0 ? percolation::halo_words(ring, job.steps) : 0), lines};
  job.words = {nullptr, extent};

  std::vector<Word> start(extent.cells());
  std::vector<Word> expected(extent.cells());
  for (Index replica = 0; replica < lines * ring.replicas_in_line(); ++replica) {
    const Index line = replica / ring.replicas_in_line();
    std::vector<bool> wet(width);
    for (Index site = 0; site < width; ++site) wet[site] = random.one_in(2);
    const auto pack = [&](std::vector<Word>& words) {
      for (Index bit = 0; bit < 32 * extent.width; ++bit) {
        const Index site = (32 * job.first_word + bit) % (32 * ring.words());
        if (site < width && wet[site])
          words[line * extent.width + bit / 32] |= Word{1} << (bit % 32 + ring.first_bit(replica));
      }
    };
    pack(start);
    for (Index row = job.row; row < job.row + job.steps; ++row) {
      step_site_by_site(wet, thresholds.kind, ring.first_bit(replica), [&](Word plane, Word word) {
        return Recipe{thresholds.chances[plane]}.word(
            {thresholds.seed, static_cast<Word>(job.first_line + line), word, row, plane});
      });
    }
    pack(expected);
  }

  queue.prepare(percolation_program(), percolation::device_workspace_bytes(extent));
  queue.send(std::as_bytes(std::span(start)), 0);
  const percolation::DeviceRows rows(queue, job);
  const auto result = read_back<Word>(queue, rows.result(), extent.cells());
  bool any_wet = false;
  for (Index i = 0; i < extent.cells(); ++i) {
    if (i % extent.width >= job.owned) continue;
    if (result[i] != expected[i]) return "a site differs";
    any_wet |= expected[i] != 0;
  }
  return rows.any_wet() == any_wet ? "" : "the report differs";
}

struct KernelCheck {
  const char* model;
  Fault (*check)(device::Queue&, Random&);

  Fault run(device::Queue& queue, int trials) const {
    for (int trial = 0; trial < trials; ++trial) {
      Random random(trial);
      if (const Fault fault = check(queue, random); !fault.empty())
        return std::string(model) + ", trial " + std::to_string(trial) + ": " + fault;
    }
    return "";
  }
};

inline constexpr std::array kKernelChecks{KernelCheck{"sandpile", check_sandpile},
                                          KernelCheck{"wave", check_wave},
                                          KernelCheck{"plate and viscous wave", check_wave_stages},
                                          KernelCheck{"percolation", check_percolation},
                                          KernelCheck{"sandpile on any lattice", check_lattice},
                                          KernelCheck{"percolation on tori", check_tori}};

}  // namespace scree::test
