// The gallery's programs, against exact values and plain loops.
#include <cmath>
#include <numbers>

#include "tests/stencil/programs.hpp"
#include "tests/support/npy.hpp"

namespace scree::test {
namespace {

double number_after(const std::string& word, const std::string& printed) {
  return std::stod(printed.substr(printed.find(word) + word.size()));
}

double largest_difference(const std::vector<double>& one, const std::vector<double>& other) {
  BOOST_REQUIRE(one.size() == other.size());
  double largest = 0;
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (!(std::abs(one[i] - other[i]) <= largest)) largest = std::abs(one[i] - other[i]);
  }
  return largest;
}

// In doubles, within a frame of zeros.
std::vector<double> plain_acoustic_traces() {
  constexpr Index kPitch = 488;
  constexpr std::array kWeights{-205.0 / 144, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
  const auto index_of = [](Index row, Index column) { return (row + 4) * kPitch + column + 4; };
  std::vector<double> now(kPitch * 368);
  std::vector<double> past(now.size());
  std::vector<double> traces;
  for (Index step = 0; step < 1120; ++step, now.swap(past)) {
    for (Index row = 0; row < 360; ++row) {
      for (Index column = 0; column < 480; ++column) {
        const Index i = index_of(row, column);
        const double speed = row < 130 + column / 10 ? 0.3 : row < 240 ? 0.4 : 0.5;
        const Index depth = std::max<Index>(0, 40 - std::min({row, column, 359 - row, 479 - column}));
        double curvature = 0;
        for (Index k = 0; k <= 4; ++k)
          curvature += kWeights[k] * (now[i - k] + now[i + k] + now[i - k * kPitch] + now[i + k * kPitch]);
        past[i] = now[i] + (1 - static_cast<double>(depth * depth) / 16000) * (now[i] - past[i]) +
                  speed * speed * curvature;
      }
    }
    const double phase = std::pow(std::numbers::pi * static_cast<double>(step - 60) / 45, 2);
    past[index_of(60, 240)] += (1 - 2 * phase) * std::exp(-phase);
    for (Index column = 40; column < 440; column += 2) traces.push_back(past[index_of(50, column)]);
  }
  return traces;
}

std::vector<double> plain_gray_scott() {
  constexpr Index kSide = 192;
  std::vector<double> u(kSide * kSide, 1);
  std::vector<double> v(u.size());
  for (Index row = 80; row < 96; ++row) {
    std::fill_n(&u[row * kSide + 144 - row / 2], 24, 0.5);
    std::fill_n(&v[row * kSide + 144 - row / 2], 24, 0.25);
  }
  std::vector<double> next_u = u;
  std::vector<double> next_v = v;
  for (int step = 0; step < 10000; ++step, u.swap(next_u), v.swap(next_v)) {
    for (Index row = 0; row < kSide; ++row) {
      const Index up = (row == 0 ? kSide - 1 : -1) * kSide;
      const Index down = (row == kSide - 1 ? 1 - kSide : 1) * kSide;
      for (Index column = 0, i = row * kSide; column < kSide; ++column, ++i) {
        const Index left = column == 0 ? kSide - 1 : -1;
        const Index right = column == kSide - 1 ? 1 - kSide : 1;
        const double reacted = u[i] * v[i] * v[i];
        next_u[i] = u[i] + 0.16 * (u[i + up] + u[i + down] + u[i + left] + u[i + right] - 4 * u[i]) -
                    reacted + 0.035 * (1 - u[i]);
        next_v[i] = v[i] + 0.08 * (v[i + up] + v[i + down] + v[i + left] + v[i + right] - 4 * v[i]) +
                    reacted - (0.035 + 0.06) * v[i];
      }
    }
  }
  return v;
}

// One axis of the solid as a cosine series: each mode's curvature, and its part of the hot cells [first, end)
// at the probe.
std::vector<std::pair<double, double>> cosine_modes(Index length, Index first, Index end, Index probe) {
  std::vector<std::pair<double, double>> modes;
  for (Index mode = 0; mode < length; ++mode) {
    const double unit = std::numbers::pi * static_cast<double>(mode) / static_cast<double>(length);
    const auto cosine = [unit](Index cell) { return std::cos(unit * (static_cast<double>(cell) + 0.5)); };
    double sum = 0;
    for (Index cell = first; cell < end; ++cell) sum += cosine(cell);
    modes.emplace_back(2 * std::cos(unit) - 2,
                       (mode == 0 ? 1 : 2) * sum * cosine(probe) / static_cast<double>(length));
  }
  return modes;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(stencil_example_apps, BuiltPrograms)

BOOST_AUTO_TEST_CASE(the_acoustic_traces_match_a_plain_loop) {
  BOOST_TEST(output_of("examples/acoustic") == "1120 samples from each of 200 receivers\n");
  const std::vector<double> wanted = plain_acoustic_traces();
  BOOST_TEST(largest_difference(doubles_in(read_file(folder / "acoustic_traces.npy")), wanted) <
             1e-3 * std::ranges::max(wanted));
}

BOOST_AUTO_TEST_CASE(jacobi_finds_the_centre_of_poissons_solution) {
  // The grid's own error is about 0.06 h^2.
  BOOST_TEST(std::abs(number_after("centre", output_of("examples/jacobi")) - 0.0736714) < 1.2e-6);
}

BOOST_AUTO_TEST_CASE(ising_has_onsagers_magnetisation) {
  // Four standard errors.
  BOOST_TEST(std::abs(number_after("magnetisation", output_of("examples/ising")) - 0.91132) < 1.4e-3);
}

BOOST_AUTO_TEST_CASE(gray_scott_has_the_bits_of_a_plain_loop) {
  output_of("examples/gray_scott");
  BOOST_TEST(largest_difference(doubles_in(read_file(folder / "gray_scott.npy")), plain_gray_scott()) == 0);
}

BOOST_AUTO_TEST_CASE(solid_heat_matches_its_cosine_series_and_keeps_its_sum) {
  double middle = 20;
  const auto rows = cosine_modes(64, 8, 32, 20);
  const auto columns = cosine_modes(96, 20, 70, 45);
  for (const auto& layer : cosine_modes(48, 0, 12, 6)) {
    for (const auto& row : rows) {
      for (const auto& column : columns)
        middle += 80 * layer.second * row.second * column.second *
                  std::pow(1 + (layer.first + row.first + column.first) / 8, 400);
    }
  }
  const double mean = 20 + 80.0 * 12 * 24 * 50 / (96 * 64 * 48);
  BOOST_TEST(output_of("examples/heat_3d") ==
             "middle " + std::to_string(middle) + ", mean " + std::to_string(mean) + "\n");
}

BOOST_AUTO_TEST_CASE(three_ranks_write_the_same_files, *boost::unit_test::precondition(has_mpi)) {
  for (const auto& [example, file] :
       {std::pair("acoustic", "acoustic_traces.npy"), std::pair("heat_3d", "heat_3d.vti")}) {
    const std::string printed = output_of(std::string("examples/") + example);
    const std::string written = read_file(folder / file);
    std::filesystem::remove(folder / file);
    BOOST_TEST(output_of(std::string("examples/") + example, "", 3) == printed);
    BOOST_TEST((read_file(folder / file) == written), file);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
