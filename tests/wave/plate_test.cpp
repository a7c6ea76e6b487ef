#include <boost/test/unit_test.hpp>
#include <numbers>

#include "scree/wave.hpp"
#include "scree/wave/plate_modes.hpp"
#include "tests/support/plate_notes.hpp"
#include "tests/support/wave_media.hpp"

namespace scree::test {
namespace {

using boost::test_tools::tolerance;
using std::numbers::pi;
using wave::Edges;
using wave::Sheet;

const wave::Medium kPlate{.c = 1.0 / 16, .is_plate = true};

// Of a square with a side of 1, as the grid gives it.
double omega_near(double omega, Edges edges, Index size) {
  const double scale = std::sqrt(kPlate.c) / static_cast<double>(size * size);
  return wave::nearest_mode(Sheet({size, size}, edges), kPlate, omega * scale).frequency / scale;
}

void shake(Sheet& sheet, Random& random) {
  sheet.for_each_point(sheet.points().bounds(), [&](wave::Place place) {
    if (sheet.moves(place))
      sheet.points()(place.row, place.column) = {random.real(-1, 1), random.real(-1, 1)};
  });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(plate)

BOOST_AUTO_TEST_CASE(the_kernel_agrees_with_the_scheme_of_ghost_points) {
  runtime::Session session;
  Random random(21);
  for (int trial = 0; trial < 80; ++trial) {
    const SheetKind kind = random_kind(random);
    Sheet tuned = kind.sheet({random.between(2, 30), random.between(2, 30)});
    shake(tuned, random);
    Sheet plain = tuned.gathered();
    wave::solve(session, tuned, {.medium = kind.medium, .steps = 50});
    wave::solve(session, plain, {.medium = kind.medium, .steps = 50, .solver = wave::Solver::plain});
    tuned.for_each_point(tuned.points().bounds(), [&](wave::Place at) {
      BOOST_TEST_REQUIRE(
          std::abs(tuned.points()(at.row, at.column).now - plain.points()(at.row, at.column).now) < 1e-10,
          "trial " << trial << " at " << at.row << "," << at.column);
    });
  }
}

BOOST_AUTO_TEST_CASE(energy_is_conserved_up_to_the_longest_step_and_viscosity_only_takes_it) {
  runtime::Session session;
  Random random(22);
  for (int trial = 0; trial < 40; ++trial) {
    SheetKind kind = random_kind(random);
    kind.medium.damping = 0;
    Sheet sheet = kind.sheet({random.between(5, 24), random.between(5, 24)});
    shake(sheet, random);
    wave::remove_drift(sheet);
    const double at_first = wave::energy(sheet, kind.medium);
    wave::solve(session, sheet, {.medium = kind.medium, .steps = 5000});
    if (kind.medium.viscosity == 0) {
      BOOST_TEST(wave::energy(sheet, kind.medium) == at_first, tolerance(1e-10));
    } else {
      BOOST_TEST(wave::energy(sheet, kind.medium) < at_first);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_first_notes_converge_on_the_known_ones_with_the_square_of_the_spacing) {
  for (const auto& [edges, name, omegas] : kPlateNotes) {
    for (const double omega : omegas) {
      BOOST_TEST_CONTEXT(name << " " << omega) {
        const double fine = omega_near(omega * 0.998, edges, 96) / omega - 1;
        const double coarse = omega_near(omega * (1 + 4 * fine), edges, 48) / omega - 1;
        BOOST_TEST(std::abs(fine) < 0.005);
        BOOST_TEST(coarse / fine == 4, tolerance(0.08));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(theory_has_the_known_notes) {
  for (const auto& [edges, name, omegas] : std::span(kPlateNotes).first(2)) {
    std::vector<double> found;
    for (const wave::PlateMode& mode : wave::plate_modes({50, 50}, edges, 0.3))
      found.push_back(std::pow(50 * mode.wave_number, 2));
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end(), [](double a, double b) { return b - a < 1e-3; }),
                found.end());
    for (std::size_t i = 0; i < omegas.size(); ++i) BOOST_TEST(found.at(i) == omegas[i], tolerance(4e-5));
  }
  // With no Poisson effect, a free strip bends as a beam does, whose lowest note has 4.730041 radians in its
  // length.
  const auto strip = wave::plate_modes({90, 20}, Edges::free, 0);
  const wave::PlateMode lowest = std::ranges::min(strip, {}, &wave::PlateMode::wave_number);
  BOOST_TEST((lowest.m == 0 && lowest.n == 2));
  BOOST_TEST(90 * lowest.wave_number == 4.730041, tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_mode_keeps_its_shape_and_dies_in_the_time_asked_for) {
  runtime::Session session;
  for (const auto& [medium, edges] : {std::pair{wave::Medium{}, Edges::supported},
                                      {{.c = 0.03, .is_plate = true}, Edges::free},
                                      {{.c = 0.03, .is_plate = true}, Edges::clamped}}) {
    wave::Figure figure = wave::nearest_mode(Sheet({20, 17}, edges), medium, 0.1);
    const double hertz = figure.frequency * 44100 / (2 * pi);
    const wave::Medium lossy =
        wave::with_decay({medium, {}}, {.seconds = 4, .high_seconds = 0.5, .high_hertz = hertz}).medium;
    const double at_first = wave::energy(figure.mode, lossy);
    const Sheet start = figure.mode.gathered();
    wave::solve(session, figure.mode, {.medium = lossy, .steps = 22050});
    BOOST_TEST(wave::energy(figure.mode, lossy) == at_first * 1e-6, tolerance(0.01));
    const double scale = figure.mode.points()(5, 6).now / start.points()(5, 6).now;
    BOOST_TEST(figure.mode.points()(11, 3).now == scale * start.points()(11, 3).now, tolerance(1e-6));
  }
}

BOOST_AUTO_TEST_CASE(a_free_plate_neither_drifts_nor_shows_a_drift) {
  runtime::Session session;
  Sheet sheet({30, 22}, Edges::free);
  wave::strike(sheet, {0, 27}, 12);
  wave::solve(session, sheet,
              {.medium = {.c = 0.04, .damping = 1e-3, .viscosity = 0.1, .is_plate = true}, .steps = 40000});
  sheet.for_each_point(sheet.points().bounds(), [&](wave::Place place) {
    wave::Point& point = sheet.points()(place.row, place.column);
    BOOST_TEST_REQUIRE(std::abs(point.now) < 1e-12);
    point.now += 3 + 0.1 * static_cast<double>(place.row) - 0.2 * static_cast<double>(place.column);
  });
  BOOST_TEST(wave::amplitude(sheet) < 1e-12);
  std::vector<io::Pixel> row(31);
  wave::picture_of(sheet, 1e-6).paint_row(4, row);
  BOOST_TEST(std::ranges::count(row, io::Pixel{255, 255, 255, 255}) == 31);
}

BOOST_AUTO_TEST_CASE(a_sheet_must_suit_its_medium) {
  runtime::Session session;
  Sheet free({8, 8}, Edges::free);
  BOOST_CHECK_THROW(free.cut_round(), InputError);
  BOOST_CHECK_THROW(wave::solve(session, free, {.steps = 1}), InputError);
  BOOST_CHECK_THROW(wave::solve(session, free, {.medium = {.is_plate = true}, .steps = 1}), InputError);
  Sheet round({8, 8});
  round.cut_round();
  BOOST_CHECK_THROW(wave::solve(session, round, {.medium = kPlate, .steps = 1}), InputError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
