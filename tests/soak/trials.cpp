#include "tests/soak/trials.hpp"

#include <fmt/format.h>

#include "scree/engine/simulation.hpp"
#include "scree/percolation/journal.hpp"
#include "scree/sandpile/group.hpp"
#include "scree/sandpile/stabilise.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/variants.hpp"
#include "scree/wave/solve.hpp"
#include "scree/wave/starts.hpp"
#include "tests/soak/support.hpp"
#include "tests/stencil/job_trials.hpp"
#include "tests/stencil/trials.hpp"
#include "tests/support/percolation_reference.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/symmetries.hpp"
#include "tests/support/wave_media.hpp"
#include "tests/support/wave_reference.hpp"

namespace scree::test {
namespace {

ReferencePile some_pile(Random& random) {
  const Extent extent = random.pick<Extent>({{random.between(1, 5), random.between(1, 5)},
                                             {random.between(1, 40), random.between(1, 40)},
                                             {random.between(20, 60), random.between(20, 60)},
                                             {random.between(100, 300), random.between(1, 9)},
                                             {random.between(1, 9), random.between(100, 300)}});
  const auto most = random.pick<Index>({0, 0, 3, 4, 7});
  Cells cells(extent.cells());
  for (auto& cell : cells) cell = random.between(0, most);
  for (Index piles = random.between(0, 3); piles > 0; --piles)
    cells[random.between(0, extent.cells() - 1)] = random.pick<Index>({4, 8, 127, 255, 256, 1000});
  return {extent, cells};
}

sandpile::Settings some_settings(Trial& trial, sandpile::Order order, Extent extent) {
  using sandpile::Kernel;
  Random& random = trial.random;
  sandpile::Settings settings{.order = order,
                              .kernel = random.pick<Kernel>({Kernel::plain, Kernel::autovectorised,
                                                             Kernel::lanes, Kernel::bits, Kernel::bits}),
                              .tile_width = some_side(random, extent.width),
                              .tile_height = some_side(random, extent.height),
                              .depth = random.between(2, 30),
                              .lazy = !random.one_in(5)};
  trial.description += fmt::format("; -wt {} -tw {} -th {} --depth {} lazy {}", name_of(settings.kernel),
                                   settings.tile_width.value_or(0), settings.tile_height.value_or(0),
                                   *settings.depth, settings.lazy);
  return settings;
}

// Other ranks' blocks hold rubbish, if this rank has memory for them at all.
sandpile::Heights own_part(const ReferencePile& pile, const runtime::Ranks& ranks) {
  const sandpile::Heights whole = pile.as_heights();
  sandpile::Heights heights(pile.extent, whole.cell_bytes(), {ranks});
  const RawView stored = heights.view().window(heights.stored());
  for (Index row = 0; row < stored.height(); ++row) std::memset(stored.row(row), 0x55, stored.row_bytes());
  heights.for_each_block(
      [&](Rect block) { copy_cells(whole.view().window(block), heights.view().window(block)); });
  return heights;
}

class FailingKernel : public engine::Kernel {
 public:
  FailingKernel(Index row, Index step) : row_(row), step_(step) {}

  std::string name() const override { return "test_failing"; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }
  Rect active_region(RawView cells) const override { return cells.bounds(); }
  engine::TileResult advance(const engine::TileStep& step, RawView /*cells*/,
                             std::byte* /*workspace*/) override {
    if (step.steps_before == step_ && step.owned.placed_in(step.padded).contains(row_, 0))
      throw std::range_error("A tile broke.");
    return {.active = true, .last_change = step.steps};
  }

 private:
  Index row_;
  Index step_;
};

}  // namespace

bool failure_trial(Trial& trial) {
  trial.description = "a failing task in an endless run";
  const engine::DistributedGridOf<std::uint8_t> grid({20, 40}, {trial.session.ranks()});
  FailingKernel kernel(trial.random.between(0, 39), trial.random.between(0, 20));
  try {
    engine::Simulation(trial.session, grid, kernel, {.tile = {10, trial.random.between(3, 40)}})
        .advance(INT64_MAX);
  } catch (const std::runtime_error& error) {
    return std::string_view(error.what()).ends_with("A tile broke.");
  }
  return false;
}

bool sandpile_trial(Trial& trial) {
  Random& random = trial.random;
  const runtime::Ranks& ranks = trial.session.ranks();
  const ReferencePile start = some_pile(random);
  const auto order =
      random.pick<sandpile::Order>({sandpile::Order::synchronous, sandpile::Order::asynchronous});
  const bool synchronous = order == sandpile::Order::synchronous;
  const Index limit = synchronous && random.one_in(3) ? random.between(0, 200) : INT64_MAX;
  const auto head_start = random.one_in(2) ? sandpile::HeadStart::always : sandpile::HeadStart::never;
  const bool has_loops = !ranks.several() && !trial.session.has_accelerators() && random.one_in(3);
  const std::string variant = has_loops ? random.pick<std::string>({"seq", "lazy"}) : "starpu";
  trial.description =
      fmt::format("{}sandpile {}x{} -v {} -i {}, head start {}", synchronous ? 's' : 'a', start.extent.width,
                  start.extent.height, variant, limit, head_start == sandpile::HeadStart::always);

  ReferencePile expected = start;
  Index sweeps = 0;
  for (; synchronous && sweeps < limit && !expected.stable(); ++sweeps) expected.sweep_synchronously();
  if (!synchronous) expected.stabilise();

  return with_interruptions(trial, [&](const engine::Hooks& hooks, Interruptions* interruptions) {
    sandpile::Options options{some_settings(trial, order, start.extent), head_start, false, true};
    options.settings.variant = variant;
    if (limit < INT64_MAX) options.settings.iteration_limit = limit;
    options.watch = hooks;
    options.observer = [interruptions](const sandpile::Status& status) {
      if (interruptions != nullptr && status.toppling.tiles == 0) interruptions->count();
    };
    const sandpile::Stabilised result = sandpile::stabilise(trial.session, own_part(start, ranks), options);
    return holds(result.heights, expected.heights) && holds(result.odometer, expected.odometer) &&
           (!synchronous || result.iterations == std::min(sweeps + 1, limit));
  });
}

// Large enough for several levels, for shared multigrid passes and for folding. The reference is plain
// toppling, which the other trials check.
bool head_start_trial(Trial& trial) {
  Random& random = trial.random;
  runtime::Session& session = trial.session;
  const auto symmetry = random.pick(kSymmetries);
  const Index side = random.between(130, 460);
  const Extent extent = needs_square(symmetry)
                            ? Extent{side, side}
                            : random.pick<Extent>({{side, random.between(130, 460)},
                                                   {random.between(770, 800), random.between(60, 99)},
                                                   {random.between(60, 99), random.between(770, 800)}});
  const bool round = session.cpu_workers() > 0 && random.one_in(3);
  const bool inverts = random.one_in(3);
  const Index noise = random.pick<Index>({0, 3});
  ReferencePile start(extent, Cells(extent.cells(), random.pick<Index>({4, 4, 0})));
  for (auto& cell : start.heights) cell += random.between(0, noise);
  start.heights[extent.height / 2 * extent.width + extent.width / 2] += random.pick<Index>({0, 35000});
  make_symmetric(start.heights, extent, symmetry);
  trial.description = fmt::format("head start on {}x{}, disc {}, inverse {}, noise {}, symmetry '{}'",
                                  extent.width, extent.height, round, inverts, noise, symmetry);

  const auto solve = [&](sandpile::HeadStart head_start, const engine::Hooks& hooks,
                         Interruptions* interruptions) {
    sandpile::Options options{.head_start = head_start, .watch = hooks};
    if (round) options.domain = sandpile::Domain::disc(extent);
    options.observer = [interruptions](const sandpile::Status& status) {
      if (interruptions != nullptr && status.toppling.tiles == 0) interruptions->count();
    };
    return (inverts ? sandpile::inverse : sandpile::stabilise)(session, own_part(start, session.ranks()),
                                                               options);
  };
  const sandpile::Stabilised plain = solve(sandpile::HeadStart::never, {}, nullptr);
  return with_interruptions(trial, [&](const engine::Hooks& hooks, Interruptions* interruptions) {
    const sandpile::Stabilised result = solve(sandpile::HeadStart::always, hooks, interruptions);
    return result.guessed && holds(result.heights, plain.heights.view());
  });
}

bool stencil_trial(Trial& trial) {
  const std::uint64_t seed = trial.random.between(0, 1000000);
  const auto first_wrong = trial.random.pick<std::string (*)(runtime::Session&, Index, std::uint64_t)>(
      {first_wrong_stencil<Flood>, first_wrong_stencil<Drift>, first_wrong_job<Weather>,
       first_wrong_job<Plume>, first_wrong_job<Seep>, first_wrong_job<Embers>});
  trial.description = first_wrong(trial.session, 2, seed);
  return trial.description.empty();
}

bool wave_trial(Trial& trial) {
  Random& random = trial.random;
  const Extent intervals{random.between(2, 90), random.between(2, 90)};
  SheetKind kind = random_kind(random);
  kind.round = kind.round && std::min(intervals.width, intervals.height) > 4;
  const Index steps = random.between(0, 80);
  trial.description = fmt::format("wave {}x{} -i {}, round {}, plate {}, edges {}, viscosity {}",
                                  intervals.width, intervals.height, steps, kind.round, kind.medium.is_plate,
                                  static_cast<int>(kind.edges), kind.medium.viscosity);
  const auto struck = [&](const runtime::Ranks& ranks) {
    wave::Sheet sheet = kind.sheet(intervals, ranks);
    wave::strike(sheet, sheet.moving_point_near(0.4, 0.6), 9);
    return sheet;
  };

  const wave::Sheet whole = struck({});
  const Index width = whole.points().width();
  const wave::Place probe = whole.moving_point_near(random.real(0, 1), random.real(0, 1));
  Points expected(whole.points().row(0), whole.points().row(whole.points().height()));
  std::vector<double> expected_samples;
  for (Index step = 0; step < steps; ++step) {
    step_by_the_book(expected, width, kind.weights());
    expected_samples.push_back(expected[probe.row * width + probe.column].now);
  }

  std::vector<double> samples;
  return with_interruptions(trial, [&](const engine::Hooks& hooks, Interruptions* /*interruptions*/) {
    wave::Sheet sheet = struck(trial.session.ranks());
    const wave::Settings settings{some_side(random, intervals.width), some_side(random, intervals.height),
                                  random.between(1, 20)};
    trial.description += fmt::format("; -tw {} -th {} --depth {}", settings.tile_width.value_or(0),
                                     settings.tile_height.value_or(0), *settings.depth);
    const auto listen = [&](Index /*first_step*/, View<const double> heard) {
      for (Index row = 0; row < heard.height(); ++row) samples.push_back(heard(row, 0));
    };
    wave::solve(trial.session, sheet,
                {.medium = kind.medium,
                 .steps = steps,
                 .settings = settings,
                 .probes = {probe},
                 .listener = listen,
                 .watch = hooks});
    bool right = samples == expected_samples;
    sheet.for_each_point(sheet.points().bounds(), [&](wave::Place place) {
      right = right && same_bits({sheet.points()(place.row, place.column)},
                                 {expected[place.row * width + place.column]});
    });
    return right;
  });
}

bool percolation_trial(Trial& trial) {
  using percolation::Kind;
  using percolation::Start;
  Random& random = trial.random;
  percolation::Model model{random.pick<Kind>({Kind::site, Kind::bond, Kind::domany_kinzel}),
                           random.real(0.6, 0.95),
                           {},
                           static_cast<std::uint64_t>(random.between(0, 999))};
  if (model.kind == Kind::domany_kinzel) model.p2 = random.real(0.5, 1);
  const Extent size = random.pick<Extent>({{random.between(1, 16), random.between(1, 70)},
                                           {random.between(17, 200), random.between(1, 9)},
                                           {random.between(200, 2000), random.between(1, 3)}});
  const Index height = random.between(1, 300);
  const Start start = random.pick<Start>({Start::full, Start::single});
  const std::vector<Index> rows{random.between(0, height), height};
  trial.description =
      fmt::format("percolation {}, {} of {}x{}", name_of(model.kind), size.height, size.width, height);

  std::vector<std::vector<bool>> expected;
  Index wet = 0;
  for (Index replica = 0; replica < size.height; ++replica) {
    expected.push_back(site_by_site(model, size.width, replica, start, height));
    wet += std::count(expected.back().begin(), expected.back().end(), true);
  }

  return with_interruptions(trial, [&](const engine::Hooks& hooks, Interruptions* /*interruptions*/) {
    percolation::Lattice lattice(size.width, size.height, start, trial.session.ranks());
    const percolation::Settings settings{some_side(random, size.width), some_side(random, size.height),
                                         random.between(8, 150)};
    trial.description += fmt::format("; -tw {} -th {} --depth {}", settings.tile_width.value_or(0),
                                     settings.tile_height.value_or(0), *settings.depth);
    const auto history =
        percolation::Journal(hooks).follow(trial.session, lattice, model, rows, settings, {});
    bool right =
        std::llround(history.observations.back().density.value * static_cast<double>(size.cells())) == wet;
    for (Index replica = 0; replica < size.height; ++replica) {
      for (Index site = 0; site < size.width; ++site) {
        if (lattice.grid().find(replica / lattice.ring().replicas_in_line(), site / percolation::kWordBits) !=
            nullptr)
          right = right && lattice.wet(replica, site) == expected[replica][site];
      }
    }
    return right;
  });
}

}  // namespace scree::test
