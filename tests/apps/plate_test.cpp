#include <fmt/format.h>

#include <numeric>

#include "tests/support/command.hpp"
#include "tests/support/npy.hpp"
#include "tests/support/plate_notes.hpp"
#include "tests/support/png.hpp"

namespace scree::test {
namespace {

using boost::test_tools::tolerance;
using std::numbers::pi;

constexpr double kSteelKappa = 1.5275;
constexpr double kHertzPerOmega = kSteelKappa / (2 * pi * 0.3 * 0.3);

struct Corner {
  double x, y;
};

bool is_inside(const std::vector<Corner>& polygon, double x, double y) {
  bool inside = false;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Corner a = polygon[i];
    const Corner b = polygon[(i + 1) % polygon.size()];
    if ((a.y > y) != (b.y > y) && x < a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y)) inside = !inside;
  }
  return inside;
}

struct Metal : Shell {
  struct Peak {
    double hertz, theory;
  };

  std::vector<Peak> peaks(const std::string& flags) const {
    json("wave2d --plate --spectrum notes.csv " + flags);
    const auto table = read_table(folder / "notes.csv");
    std::vector<Peak> found;
    for (const auto& row : std::span(table).subspan(1))
      found.push_back({std::stod(row[0]), row[5].empty() ? 0 : std::stod(row[5])});
    return found;
  }

  // In a square of `size` intervals, `unit` of which make a length of 1. The polygon's own sides are clamped.
  void write_mask(const std::string& name, const std::vector<Corner>& polygon, int size, double unit) const {
    std::string mask;
    for (int row = 0; row <= size; ++row) {
      for (int column = 0; column <= size; ++column) {
        const auto holds = [&](double x, double y) {
          return is_inside(polygon, (column + x) / unit, (row + y) / unit);
        };
        mask += holds(0.2, 0.1) && holds(-0.1, 0.2) && holds(-0.2, -0.1) && holds(0.1, -0.2) ? '\1' : '\0';
      }
    }
    write_file(folder / name, npy("|u1", fmt::format("({0}, {0})", size + 1), mask));
  }

  // At a wave speed of 2 pi, a frequency is the root of its eigenvalue.
  double eigenvalue_near(double value, const std::string& mask, double metres) const {
    const auto report = json(fmt::format("wave2d --mask {} --metres {} --wave-speed {} --chladni {}", mask,
                                         metres, 2 * pi, std::sqrt(value)));
    return std::pow(report["mode_hz"].get<double>(), 2);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(plate_apps, Metal)

BOOST_AUTO_TEST_CASE(a_gong_has_many_notes_and_fades_as_asked) {
  const auto notes =
      peaks("--metres 0.3 --thickness 0.001 --material steel --duration 3 --decay 4 --wav gong.wav");
  BOOST_TEST(notes.front().hertz == 36.38, tolerance(0.002));
  BOOST_TEST(std::ranges::count_if(notes, [](Peak peak) { return peak.hertz > 1000 && peak.hertz < 8000; }) >
             100);

  const std::string file = read_file(folder / "gong.wav");
  std::vector<std::int16_t> samples((file.size() - 44) / 2);
  std::memcpy(samples.data(), &file[44], 2 * samples.size());
  BOOST_TEST_REQUIRE(samples.size() == 3U * 44100);
  const auto power = [&](int second) {
    const auto first = samples.begin() + std::ptrdiff_t{44100} * second;
    return std::inner_product(first, first + 44100, first, 0.0);
  };
  BOOST_TEST(10 * std::log10(power(0) / power(2)) == 30, tolerance(0.03));
  BOOST_TEST(std::abs(std::accumulate(samples.end() - 22050, samples.end(), 0.0)) / 22050 < 2);
}

BOOST_AUTO_TEST_CASE(the_spectrum_parts_the_first_notes_and_puts_theory_beside_them) {
  for (const auto& [edges, name, omegas] : kPlateNotes) {
    const auto notes = peaks(std::string("--edges ") + name);
    for (std::size_t i = 0; i < omegas.size(); ++i) {
      BOOST_TEST_CONTEXT(name << " " << omegas[i]) {
        BOOST_TEST(notes.at(i).hertz == omegas[i] * kHertzPerOmega, tolerance(0.012));
        BOOST_TEST(notes.at(i).theory ==
                       (edges == wave::Edges::supported ? notes[i].hertz : omegas[i] * kHertzPerOmega),
                   tolerance(1e-4));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_clamped_disc_has_its_bessel_notes) {
  const auto notes = peaks("--round --duration 0.5 -s 64");
  for (const double squared_root : {10.2158, 21.260, 34.877, 39.771}) {
    const double hertz = 4 * squared_root * kHertzPerOmega;
    const Peak nearest = std::ranges::min(notes, {}, [&](Peak peak) { return std::abs(peak.hertz - hertz); });
    BOOST_TEST(nearest.theory == hertz, tolerance(2e-4));
    BOOST_TEST(nearest.hertz == hertz, tolerance(0.01));
  }
}

BOOST_AUTO_TEST_CASE(materials_and_thickness_set_the_pitch) {
  const auto kappa = [&](const std::string& flags) {
    return json("wave2d --plate -i 0 " + flags)["kappa"].get<double>();
  };
  BOOST_TEST(kappa("") == kSteelKappa, tolerance(1e-4));
  BOOST_TEST(kappa("--thickness 0.003") == 3 * kSteelKappa, tolerance(1e-4));
  BOOST_TEST(kappa("--young 48e9 --density 1000 --poisson 0") == 2, tolerance(1e-12));
  BOOST_TEST(kappa("--material brass --young 200e9 --density 7850 --poisson 0.3") == kappa(""));
  BOOST_TEST(kappa("--material brass") < 0.75 * kappa("--material aluminium"));
}

BOOST_AUTO_TEST_CASE(a_mask_that_leaves_a_rectangle_is_that_clamped_rectangle) {
  write_mask("mask.npy", {{0, 0}, {17, 0}, {17, 12}, {0, 12}}, 20, 1);
  const std::string job =
      "wave2d --plate -c 0.05 --viscosity 0.1 --strike 5,7 --strike-width 6 -i 200 --probe 3,15 ";
  json(job + "--mask mask.npy --probe-output masked.csv");
  json(job + "-s 17x12 --edges clamped --probe-output small.csv");
  BOOST_TEST(read_file(folder / "masked.csv") == read_file(folder / "small.csv"));
}

BOOST_AUTO_TEST_CASE(sand_lies_on_the_nodal_lines) {
  const auto report = json("wave2d --plate --metres 0.3 --chladni 172 -s 96 --output sand.png");
  BOOST_TEST(report["mode_hz"].get<double>() == 63.686 * kHertzPerOmega, tolerance(0.002));

  // This mode is sin(3 pi x) sin(pi y).
  const double hertz =
      std::asin(std::sqrt(0.1 * (std::pow(std::sin(3 * pi / 180), 2) + std::pow(std::sin(pi / 80), 2)))) *
      44100 / pi;
  BOOST_TEST(
      json(fmt::format("wave2d -s 90x40 --chladni {} --output a.png --output a.npy", hertz + 3))["mode_hz"]
              .get<double>() == hertz,
      tolerance(1e-9));
  const auto heights = doubles_in(read_file(folder / "a.npy"));
  std::vector<io::Pixel> row(91);
  read_png(folder / "a.png").paint_row(20, row);
  for (int column = 0; column <= 90; ++column) {
    BOOST_TEST(std::abs(std::abs(heights[20 * 91 + column]) - std::abs(std::sin(3 * pi * column / 90))) <
               1e-8);
    BOOST_TEST((row[column].green > 200) == (column % 30 == 0), "column " << column);
  }
}

BOOST_AUTO_TEST_CASE(the_l_and_the_isospectral_drums_have_their_known_notes) {
  write_mask("l.npy", {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}, 128, 64);
  for (const double value : {9.6397238, 15.1972519})
    BOOST_TEST(eigenvalue_near(value, "l.npy", 2) == value, tolerance(1e-3));
  write_mask("one.npy", {{0, 0}, {0, 2}, {4, 6}, {4, 4}, {6, 4}, {4, 2}, {2, 2}, {2, 0}}, 144, 24);
  write_mask("two.npy", {{2, 0}, {0, 2}, {0, 4}, {4, 4}, {4, 6}, {6, 4}, {4, 2}, {2, 2}}, 144, 24);
  for (const double value : {2.5379440, 3.6555097, 5.1755594}) {
    const double one = eigenvalue_near(value, "one.npy", 6);
    BOOST_TEST(one == value, tolerance(3e-3));
    BOOST_TEST(eigenvalue_near(value, "two.npy", 6) == one, tolerance(1e-9));
  }
}

BOOST_AUTO_TEST_CASE(a_run_of_hours_says_so_at_its_start) {
  const Finished finished =
      run("wave2d --plate -s 1000 --duration 3 2>said & "
          "for i in $(seq 600); do [ -s said ] && break; sleep 0.1; done; kill $!; wait; cat said");
  BOOST_TEST(finished.out.find("hours") != std::string::npos, finished.out);
}

BOOST_AUTO_TEST_CASE(unstable_and_unphysical_settings_are_refused_with_the_limit) {
  for (const auto& [flags, naming] : std::vector<std::pair<std::string, std::string>>{
           {"--plate -c 0.063", "at most 0.0625"},
           {"--plate -c 0.06 --viscosity 0.5", "at most 0.03125"},
           {"-c 0.3 --viscosity 0.5", "at most 0.25"},
           {"--viscosity -1", "0 or more"},
           {"--plate --poisson 0.51", "at most 0.5"},
           {"--plate --poisson -1", "above -1"},
           {"--plate --thickness 1", "0.03 m"},
           {"--plate --thickness 0", "above 0"},
           {"--plate --young 200", "pascals"},
           {"--plate --density 7.85", "kg/m^3"},
           {"--plate --material wood", "brass"},
           {"--plate --edges glued", "supported"},
           {"--plate --round --edges free", "clamped"},
           {"--plate --metres 1e5", "limit"},
           {"--plate -s 100000", "limit"},
           {"--plate --metres 0.003 --thickness 0.0003 --wav a.wav", "--sample-rate"},
           {"--plate --wave-speed 3", "membrane"},
           {"--plate -c 0.01 --metres 1", "-c"},
           {"--thickness 0.001", "--plate"},
           {"--decay 1 --high-decay 2", "at most 1 s"},
           {"--high-decay 2 --high-frequency 30000", "22050"},
           {"--high-frequency 300", "--high-decay"},
           {"--decay 1e-9", "7 steps"},
           {"--plate --high-decay 100 --high-frequency 0.001", "longer"},
           {"--chladni 0", "above 0"},
           {"--chladni 1e6", "no note above"},
           {"--chladni 100 -i 5", "no steps"},
           {"--chladni 100 --wav a.wav", "one mode"},
           {"--plate --chladni 100 -s 513", "513 by 513"}}) {
    check_refused("wave2d --output y.png " + flags, naming);
  }
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
