#include <boost/test/unit_test.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "tests/soak/trials.hpp"
#include "tests/support/graph_domain.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/targets.hpp"

namespace scree::test {
namespace {

using sandpile::Domain;
using sandpile::HeadStart;

void run_trials(const runtime::SessionOptions& options, bool (*run)(Trial&), Index first, Index count) {
  runtime::Session session(options);
  const Scratch folder;
  for (Index seed = first; seed < first + count; ++seed) {
    Random random(seed);
    Trial trial{session, random, folder / "trial.ckpt"};
    const bool right = run(trial);
    BOOST_TEST(right, "seed " << seed << ": " << trial.description);
  }
}

GraphPile cube_or_square(LatticeKind lattice, Index side, Connectivity::Axes periodic = {}) {
  const Index layers = lattice == LatticeKind::cubic ? side : 1;
  return {{lattice, periodic, layers}, {side, side * layers}};
}

sandpile::Options options_on(const GraphPile& graph, HeadStart head_start = HeadStart::where_it_pays) {
  sandpile::Options options;
  options.head_start = head_start;
  options.domain = domain_of(graph);
  return options;
}

constexpr std::array kOtherLattices{LatticeKind::triangular, LatticeKind::honeycomb, LatticeKind::moore,
                                    LatticeKind::cubic};

}  // namespace

BOOST_AUTO_TEST_SUITE(lattices)

BOOST_AUTO_TEST_CASE(sweeps_match_a_general_graph_on_every_target) {
  Index first = 0;
  on_every_target([&] { run_trials({.workers = 2}, lattice_trial, std::exchange(first, first + 40), 40); });
}

BOOST_AUTO_TEST_CASE(the_head_start_and_the_group_match_it_too) {
  run_trials({.workers = 2}, lattice_head_start_trial, 0, 50);
}

BOOST_AUTO_TEST_CASE(tori_percolate_as_they_do_a_site_at_a_time) {
  Index first = 0;
  on_every_target([&] { run_trials({.workers = 2}, torus_trial, std::exchange(first, first + 12), 12); });
}

BOOST_AUTO_TEST_CASE(identities_have_the_published_grains) {
  runtime::Session session;
  const auto check = [&](LatticeKind lattice, bool wraps, const std::map<Index, std::uint64_t>& grains) {
    for (const auto& [side, expected] : grains) {
      const GraphPile graph = cube_or_square(lattice, side, {.x = wraps});
      for (const HeadStart head_start : {HeadStart::never, HeadStart::always})
        BOOST_TEST(sandpile::identity(session, graph.extent, options_on(graph, head_start)).grains ==
                   expected);
    }
  };
  check(LatticeKind::triangular, false, {{2, 14}, {3, 22}, {7, 132}, {8, 194}, {32, 3290}});
  check(LatticeKind::moore, false, {{2, 20}, {3, 32}, {7, 220}, {8, 304}, {32, 4692}});
  check(LatticeKind::honeycomb, false, {{2, 6}, {3, 14}, {7, 76}, {8, 94}, {32, 1628}});
  check(LatticeKind::cubic, false, {{2, 24}, {3, 54}, {4, 288}, {7, 1062}, {8, 1968}});  // OEIS A351379
  check(LatticeKind::square, true, {{3, 24}, {4, 48}, {5, 70}, {7, 140}, {8, 192}});
}

// OEIS A249872.
BOOST_AUTO_TEST_CASE(a_torus_with_one_sink_takes_the_published_topplings) {
  runtime::Session session;
  Index side = 1;
  for (const Index expected : {7, 28, 133, 316, 913, 1360}) {
    const Extent cells{++side, side};
    const Domain domain = Domain().joined({.periodic = {true, true}}).with_sinks(cells, {{side - 1, 0}});
    const auto done = sandpile::stabilise(session, sandpile::filled_start(cells, 4),
                                          {.keep_odometer = true, .domain = domain});
    BOOST_TEST(static_cast<Index>(sandpile::total_topplings(done.odometer.view())) == expected);
  }
}

// These are wide enough for the square lattice's own kernel, for aligned rows, and for several levels.
BOOST_AUTO_TEST_CASE(large_grids_get_a_head_start_and_the_same_result, *boost::unit_test::label("long")) {
  runtime::Session session;
  Random random(1);
  const auto check = [&](const Connectivity& joined, Extent cells, Index sinks, bool is_noise,
                         std::optional<Index> tile) {
    BOOST_TEST_INFO_SCOPE(description_of(joined.lattice).name << " " << size_in_words(cells, joined));
    std::vector<bool> marks(cells.cells());
    for (; sinks > 0; --sinks) marks[random.between(0, cells.cells() - 1)] = true;
    const GraphPile graph(joined, cells, marks);
    Cells start(cells.cells(), 2 * graph.degree - 1);
    for (auto& height : start) height -= is_noise ? random.between(0, 3) : 0;

    GraphPile pile = graph.with(start);
    constexpr Index kSweeps = 40;
    for (Index sweep = 0; sweep < kSweeps; ++sweep) pile.sweep_synchronously();
    sandpile::Options options = options_on(graph);
    options.settings = {.tile_width = tile, .tile_height = tile, .iteration_limit = kSweeps};
    BOOST_TEST((cells_of(sandpile::stabilise(session, heights_of(start, cells), options).heights.view()) ==
                pile.heights));

    options.settings.iteration_limit.reset();
    options.keep_odometer = options.keep_start = true;
    const auto done = sandpile::stabilise(session, heights_of(start, cells), options);
    BOOST_TEST(done.guessed);
    BOOST_CHECK_NO_THROW(sandpile::verify(done.start.view(), done.heights.view(), done.odometer.view(), true,
                                          {}, options.domain));
    options.head_start = HeadStart::never;
    BOOST_TEST(done.iterations <
               sandpile::stabilise(session, heights_of(start, cells), options).iterations / 3);
  };
  check({.periodic = {.x = true}}, {130, 300}, 0, false, {});
  check({.periodic = {.y = true}}, {301, 131}, 2, true, {});
  check({.periodic = {true, true}}, {200, 202}, 3, true, 70);
  check({LatticeKind::triangular, {.x = true}}, {530, 270}, 1, true, {});
  check({LatticeKind::honeycomb}, {290, 271}, 0, false, 140);
  check({LatticeKind::moore, {.y = true}}, {280, 6}, 0, true, {});
  check({LatticeKind::cubic, {true, true}, 260}, {12, Index{11} * 260}, 0, true, 64);
}

BOOST_AUTO_TEST_CASE(a_pile_with_no_bounds_is_the_one_on_a_large_grid) {
  runtime::Session session;
  for (const LatticeKind lattice : kOtherLattices) {
    for (const std::uint64_t grains : {0, 7, 130, 900}) {
      BOOST_TEST_INFO_SCOPE(description_of(lattice).name << " " << grains);
      constexpr std::uint64_t kBackground = 1;
      const Index side = lattice == LatticeKind::cubic ? 17 : 81;
      const GraphPile graph = cube_or_square(lattice, side);
      Cells start(graph.extent.cells(), kBackground);
      start[start.size() / 2] += grains;
      const Cells expected = graph.stabilised(start);

      const auto done =
          sandpile::pile_on_plane(session, grains, kBackground, {.domain = Domain().joined({lattice})});
      Cells placed(start.size(), kBackground);
      const Cells cropped = cells_of(done.heights.view());
      const auto [width, height] = done.place.extent();
      BOOST_TEST_REQUIRE(std::ssize(cropped) == width * height * done.layers);
      for (Index at = 0; at < std::ssize(cropped); ++at) {
        const Index layer = at / (width * height) - done.layers / 2;
        placed[std::ssize(placed) / 2 + (layer * side + done.place.top + at / width % height) * side +
               done.place.left + at % width] = cropped[at];
      }
      BOOST_TEST((placed == expected));
      BOOST_TEST(done.grains == std::reduce(cropped.begin(), cropped.end()));
      BOOST_TEST((lattice != LatticeKind::honeycomb || (done.place.left + done.place.top) % 2 == 0));
    }
  }
}

BOOST_AUTO_TEST_CASE(verifying_catches_one_toppling_too_many) {
  for (const LatticeKind lattice : kOtherLattices) {
    GraphPile pile = cube_or_square(lattice, 4, {.x = true});
    pile = pile.with(Cells(pile.extent.cells(), pile.degree - 1));
    Cells start = pile.heights;
    const auto verify = [&] {
      sandpile::verify(View(start.data(), pile.extent), View(pile.heights.data(), pile.extent),
                       View(pile.odometer.data(), pile.extent), true, {}, domain_of(pile));
    };
    BOOST_CHECK_NO_THROW(verify());
    for (Index cell = 0; cell < pile.extent.cells(); ++cell) pile.topple(cell, 1);
    BOOST_CHECK_THROW(verify(), std::runtime_error);
  }
}

// OEIS A007341 and A256046.
BOOST_AUTO_TEST_CASE(orders_on_the_square_are_the_published_ones) {
  runtime::Session session;
  Index side = 0;
  for (const std::string expected : {"4", "192", "100352", "557568000", "32565539635200"}) {
    ++side;
    BOOST_TEST(sandpile::group_order(session, {side, side}) == expected);
  }
  side = 0;
  for (const std::string expected : {"2", "1", "8", "3", "52", "29", "272"}) {
    ++side;
    BOOST_TEST(sandpile::order_of(session, sandpile::filled_start({side, side}, 2).view()) == expected);
  }
  // The determinant is the product of the eigenvalues.
  double digits = 0;
  for (int j = 1; j <= 32; ++j) {
    for (int k = 1; k <= 32; ++k)
      digits += std::log10(4 - 2 * std::cos(M_PI * j / 33) - 2 * std::cos(M_PI * k / 33));
  }
  const std::string large = sandpile::group_order(session, {32, 32});
  BOOST_TEST(std::abs(std::log10(std::stod(large.substr(0, 15))) + static_cast<double>(large.size() - 15) -
                      digits) < 1e-9);
  BOOST_CHECK_THROW(sandpile::check_has_order({65, 64}), InputError);
}

BOOST_AUTO_TEST_CASE(orders_on_any_graph_are_those_found_by_counting) {
  runtime::Session session;
  Random random(2);
  for (int checked = 0; checked < 25;) {
    const GraphPile graph = random_graph(random, 3, true);
    const auto configurations =
        static_cast<Index>(std::min(1e6, std::pow(graph.degree, graph.extent.cells())));
    if (configurations > 5000) continue;
    ++checked;
    Cells cells(graph.extent.cells());
    Index recurrent = 0;
    for (Index number = 0; number < configurations; ++number) {
      std::uint64_t rest = number;
      for (auto& height : cells) height = std::exchange(rest, rest / graph.degree) % graph.degree;
      recurrent += graph.is_recurrent(cells) ? 1 : 0;
    }
    BOOST_TEST(sandpile::group_order(session, graph.extent, domain_of(graph)) == std::to_string(recurrent));

    for (auto& height : cells) height = random.between(0, random.one_in(4) ? Index{1} << 55 : 9);
    const Cells element = graph.stabilised(cells);
    const Cells identity = graph.identity();
    Index order = 1;
    for (Cells sum = graph.added(identity, element); sum != identity; sum = graph.added(sum, element))
      ++order;
    BOOST_TEST(sandpile::order_of(session, View(cells.data(), graph.extent), domain_of(graph)) ==
               std::to_string(order));
  }
}

// Two cells must touch in the picture if they are neighbours, and only then.
BOOST_AUTO_TEST_CASE(pictures_show_the_true_geometry) {
  constexpr Index kScale = 40;
  for (const LatticeKind lattice : {LatticeKind::triangular, LatticeKind::honeycomb}) {
    const GraphPile graph({lattice}, {5, 4});
    const auto numbered = [](Index row, std::span<io::Pixel> pixels) {
      for (Index column = 0; column < 5; ++column)
        pixels[column + 1] = {static_cast<std::uint8_t>(5 * (row - 1) + column), 0, 0, 255};
    };
    const io::Picture picture = sandpile::in_true_geometry({{7, 6}, numbered}, graph.connectivity, kScale);
    std::map<std::pair<Index, Index>, Index> borders;
    std::vector<double> areas(graph.extent.cells());
    std::vector<io::Pixel> above(picture.extent.width);
    for (Index row = 0; row < picture.extent.height; ++row) {
      std::vector<io::Pixel> pixels(picture.extent.width);
      picture.paint_row(row, pixels);
      for (Index i = 0; i < picture.extent.width; ++i) {
        if (pixels[i].alpha == 0) continue;
        ++areas[pixels[i].red];
        for (const io::Pixel other : {above[i], i > 0 ? pixels[i - 1] : io::Pixel{}}) {
          if (other.alpha != 0 && other != pixels[i]) ++borders[std::minmax<Index>(other.red, pixels[i].red)];
        }
      }
      above = pixels;
    }
    for (Index cell = 0; cell < graph.extent.cells(); ++cell) {
      BOOST_TEST(
          areas[cell] / (kScale * kScale) == std::sqrt(3) / (lattice == LatticeKind::triangular ? 2 : 4),
          boost::test_tools::tolerance(0.04));
      for (Index other = cell + 1; other < graph.extent.cells(); ++other)
        BOOST_TEST((borders[{cell, other}] > kScale / 4) ==
                   (std::ranges::count(graph.neighbours(cell), other) > 0));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
