#include <fmt/format.h>

#include <cmath>
#include "scree/geometry/error.hpp"
#include "scree/percolation/journal.hpp"
#include "tests/soak/support.hpp"
#include "tests/support/graph_domain.hpp"
#include "tests/support/percolation_reference.hpp"

namespace scree::test {
namespace {

std::string in_words(const GraphPile& pile) {
  const auto [x, y, z] = pile.connectivity.periodic;
  return fmt::format("{} {}, periodic {:d}{:d}{:d}, {} sinks", description_of(pile.connectivity.lattice).name,
                     size_in_words(pile.extent, pile.connectivity), x, y, z,
                     std::ranges::count(pile.sinks, true));
}

// Uniform or noisy, with a few piles, some at the limit of a cell size.
Cells some_sand(Random& random, const GraphPile& graph) {
  const auto degree = static_cast<Index>(graph.degree);
  const auto most = random.pick<Index>({0, degree - 1, degree, 2 * degree - 1, 2 * degree});
  const Index least = random.one_in(3) ? most : 0;
  Cells cells(graph.extent.cells());
  for (auto& cell : cells) cell = random.between(least, most);
  std::vector<Index> piles{degree, 2 * degree, 250, 255, 256, 1000};
  if (graph.extent.cells() <= 30) piles.insert(piles.end(), {65535, UINT32_MAX, Index{1} << 59});
  for (Index left = random.pick<Index>({0, 0, 1, 3}); left > 0; --left)
    cells[random.between(0, graph.extent.cells() - 1)] = random.pick(piles);
  return cells;
}

sandpile::Options some_options(Trial& trial, const GraphPile& graph, const engine::Hooks& hooks) {
  Random& random = trial.random;
  sandpile::Options options;
  options.watch = hooks;
  options.domain = domain_of(graph);
  sandpile::Settings& settings = options.settings;
  if (!random.one_in(4)) {
    settings.tile_width = some_side(random, graph.extent.width);
    settings.tile_height =
        some_side(random, graph.connectivity.is_solid() ? graph.connectivity.layers : graph.extent.height);
    settings.depth = random.between(1, 30);
  }
  settings.kernel = random.one_in(4) ? sandpile::Kernel::lanes : sandpile::Kernel::bits;
  settings.lazy = !random.one_in(5);
  trial.description += fmt::format("; -wt {} -tw {} -th {} --depth {} lazy {}", name_of(settings.kernel),
                                   settings.tile_width.value_or(0), settings.tile_height.value_or(0),
                                   settings.depth.value_or(0), settings.lazy);
  return options;
}

// By Tardos's theorem, a closed pile topples for ever once every cell has.
bool never_rests(GraphPile pile) {
  while (!pile.has_sink() && pile.sweep_in_place()) {
    if (std::ranges::min(pile.odometer) > 0) return true;
  }
  return false;
}

}  // namespace

bool lattice_trial(Trial& trial) {
  Random& random = trial.random;
  const GraphPile graph = random_graph(random, 24, false);
  GraphPile pile = graph.with(some_sand(random, graph));
  const Cells start = pile.heights;
  const auto limit = random.one_in(2) ? std::optional(random.between(0, 70)) : std::nullopt;
  trial.description = fmt::format("{}, -i {}", in_words(graph), limit.value_or(-1));
  const bool is_refused = !limit && never_rests(pile);
  Index iterations = 0;
  while (!is_refused && iterations != limit && (++iterations, pile.sweep_synchronously())) continue;
  const bool counts = graph.has_sink() || !limit;

  try {
    return with_interruptions(trial, [&](const engine::Hooks& hooks, Interruptions* /*interruptions*/) {
      sandpile::Options options = some_options(trial, graph, hooks);
      options.settings.order = sandpile::Order::synchronous;
      options.settings.iteration_limit = limit;
      options.keep_odometer = options.keep_start = counts;
      const auto done =
          sandpile::stabilise(trial.session, heights_of(start, graph.extent, trial.session.ranks()), options);
      if (counts)
        sandpile::verify(done.start.view(), done.heights.view(), done.odometer.view(), done.stable,
                         trial.session.ranks(), options.domain);
      return !is_refused && holds(done.heights, pile.heights) &&
             (!counts || holds(done.odometer, pile.odometer)) && done.iterations == iterations &&
             done.stable == (std::ranges::max(pile.heights) < graph.degree);
    });
  } catch (const InputError& error) {
    return is_refused && std::string(error.what()).find("never come to rest") != std::string::npos;
  }
}

bool lattice_head_start_trial(Trial& trial) {
  Random& random = trial.random;
  const GraphPile graph = random_graph(random, 30, true);
  GraphPile pile = graph.with(some_sand(random, graph));
  const Cells start = pile.heights;
  while (pile.sweep_in_place()) continue;
  const auto operation = static_cast<sandpile::Operation>(random.between(0, 2));
  const auto head_start = random.one_in(5) ? sandpile::HeadStart::never : sandpile::HeadStart::always;
  trial.description = fmt::format("{}, operation {}, head start {}", in_words(graph),
                                  static_cast<int>(operation), static_cast<int>(head_start));
  Cells identity = graph.identity();

  return with_interruptions(trial, [&](const engine::Hooks& hooks, Interruptions* interruptions) {
    sandpile::Options options = some_options(trial, graph, hooks);
    options.head_start = head_start;
    options.keep_odometer = operation == sandpile::Operation::stabilise;
    if (interruptions != nullptr)
      options.observer = [=](const sandpile::Status& status) {
        if (status.toppling.tiles == 0) interruptions->count();
      };
    const auto done = sandpile::run(
        trial.session, {heights_of(start, graph.extent, trial.session.ranks()), operation}, options);
    const sandpile::Heights whole(graph.extent, done.heights.cell_bytes());
    whole.copy_from(done.heights);
    const Cells result = cells_of(whole.view());
    if (sandpile::is_recurrent(trial.session, done.heights.view(), options.domain) !=
        graph.is_recurrent(result))
      return false;
    if (operation == sandpile::Operation::stabilise)
      return holds(done.odometer, pile.odometer) && result == pile.heights;
    if (operation == sandpile::Operation::inverse)
      return graph.is_recurrent(result) && graph.added(result, pile.heights) == identity;
    return result == graph.added(identity, pile.heights);
  });
}

bool torus_trial(Trial& trial) {
  using percolation::Start;
  Random& random = trial.random;
  const percolation::Model model{random.one_in(2) ? percolation::Kind::site : percolation::Kind::bond,
                                 random.pick<double>({0.375, 0.3446, random.real(0.25, 0.6), 1}),
                                 std::nullopt, static_cast<std::uint64_t>(random.between(0, INT64_MAX - 1))};
  const Extent torus = random.pick<Extent>({{random.between(1, 17), random.between(1, 5)},
                                            {32, random.between(1, 12)},
                                            {random.between(30, 130), random.between(1, 6)},
                                            {random.between(16, 40), random.between(20, 50)}});
  const Index replicas = random.between(1, torus.cells() < 100 ? 9 : 2);
  const Index height = random.between(1, 70);
  const Start start = random.pick<Start>({Start::full, Start::single});
  trial.description = fmt::format("percolation {}, {} of {}x{}, {} rows", name_of(model.kind), replicas,
                                  torus.width, torus.height, height);

  std::vector<PlainTorus> expected;
  Index wet = 0;
  for (Index replica = 0; replica < replicas; ++replica) {
    PlainTorus& plain =
        expected.emplace_back(PlainTorus{torus, std::vector(torus.cells(), start == Start::full)});
    plain.wet.back() = true;
    for (Index row = 0; row < height; ++row) plain.step(model.kind, model.p, model.seed, replica, row);
    wet += std::ranges::count(plain.wet, true);
  }

  return with_interruptions(trial, [&](const engine::Hooks& hooks, Interruptions* /*interruptions*/) {
    percolation::Lattice lattice(torus.width, torus.height, replicas, start, trial.session.ranks());
    const percolation::Settings settings{some_side(random, replicas * torus.width),
                                         some_side(random, torus.height), random.between(1, 80)};
    trial.description += fmt::format("; -tw {} -th {} --depth {}", settings.tile_width.value_or(0),
                                     settings.tile_height.value_or(0), *settings.depth);
    const auto history = percolation::Journal(hooks).follow(trial.session, lattice, model,
                                                            std::vector{height / 2, height}, settings, {});
    bool right = std::llround(history.observations.back().density.value *
                              static_cast<double>(replicas * torus.cells())) == wet;
    const percolation::Ring ring = lattice.ring();
    for (Index replica = 0; replica < replicas; ++replica) {
      for (Index at = 0; at < torus.cells(); ++at) {
        const Index line = at / torus.width;
        const Index site = at % torus.width;
        if (lattice.grid().find(line, replica / ring.replicas_in_line() * ring.words() + site / 32) !=
            nullptr)
          right = right && lattice.wet(replica, site, line) == expected[replica].wet[at];
      }
    }
    return right;
  });
}

}  // namespace scree::test
