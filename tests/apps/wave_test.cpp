#include <png.h>

#include <map>
#include <numbers>
#include <numeric>

#include "tests/support/command.hpp"
#include "tests/support/npy.hpp"
#include "tests/support/png.hpp"

namespace scree::test {
namespace {

using boost::test_tools::tolerance;
using std::numbers::pi;

struct Note {
  double hertz, radians, amplitude, theory;
};

struct Drum : Shell {
  std::vector<double> heights(const std::string& name) const { return doubles_in(read_file(folder / name)); }

  // The strongest peak of each mode that is named.
  std::map<std::pair<int, int>, Note> notes(const std::string& flags) const {
    json("wave2d --spectrum notes.csv " + flags);
    const auto table = read_table(folder / "notes.csv");
    std::map<std::pair<int, int>, Note> found;
    for (const auto& row : std::span(table).subspan(1)) {
      if (row[3].empty()) continue;
      const Note note{std::stod(row[0]), std::stod(row[1]), std::stod(row[2]), std::stod(row[6])};
      Note& best = found[{std::stoi(row[3]), std::stoi(row[4])}];
      if (note.amplitude > best.amplitude) best = note;
    }
    return found;
  }

  // Straight from the bytes of a canonical 44-byte header.
  std::vector<std::int16_t> sound(const std::string& name, int channels, int rate) const {
    const std::string file = read_file(folder / name);
    BOOST_TEST_REQUIRE(file.substr(8, 8) == "WAVEfmt ");
    BOOST_TEST(file.substr(20, 8) ==
               bytes_of<std::int16_t>({1, static_cast<std::int16_t>(channels)}) + bytes_of<int>({rate}));
    BOOST_TEST_REQUIRE(file.substr(36, 8) == "data" + bytes_of<int>({static_cast<int>(file.size()) - 44}));
    std::vector<std::int16_t> samples((file.size() - 44) / 2);
    std::memcpy(samples.data(), &file[44], 2 * samples.size());
    return samples;
  }

  void write_mode(const std::string& name, int size, int m, int n) const {
    std::vector<double> values;
    for (int row = 0; row <= size; ++row) {
      for (int column = 0; column <= size; ++column)
        values.push_back(std::sin(m * pi * row / size) * std::sin(n * pi * column / size));
    }
    const std::string side = std::to_string(size + 1);
    write_file(folder / name, npy("<f8", "(" + side + ", " + side + ")", bytes_of(values)));
  }
};

double mode_frequency(double c, int m, int rows, int n, int columns) {
  return 2 * std::asin(std::sqrt(c * (std::pow(std::sin(m * pi / 2 / rows), 2) +
                                      std::pow(std::sin(n * pi / 2 / columns), 2))));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(wave_app, Drum)

BOOST_AUTO_TEST_CASE(runs_the_standard_problem_and_reports_it) {
  const auto report =
      json("wave2d -s 32 -i 100 --output y.npy --probe 3,20 --probe 0,0 --probe-output p.csv");
  BOOST_TEST(report["energy"].get<double>() == 2.1, tolerance(1e-12));
  BOOST_TEST(report["updates_per_second"].get<double>() > 0);
  BOOST_TEST(report["cycles_per_point"].get<double>() > 0);
  BOOST_TEST(report["tasks"]["cpu"].get<int>() > 0);
  BOOST_TEST(folder.names() == (std::set<std::string>{"p.csv", "y.npy"}));

  BOOST_TEST(read_file(folder / "y.npy").find("'<f8', 'fortran_order': False, 'shape': (33, 33)") !=
             std::string::npos);
  const auto y = heights("y.npy");
  BOOST_TEST(std::accumulate(y.begin(), y.end(), 0.0) == -47.6018033659, tolerance(1e-11));
  const auto table = read_table(folder / "p.csv");
  BOOST_TEST_REQUIRE(table.size() == 101U);
  BOOST_TEST(table[0] == (std::vector<std::string>{"step", "y_3_20", "y_0_0"}));
  BOOST_TEST((table[100][0] == "100" && std::stod(table[100][1]) == y[3 * 33 + 20] && table[100][2] == "0"));
}

BOOST_AUTO_TEST_CASE(a_mode_from_a_file_swings_as_the_formula_says) {
  write_mode("mode.npy", 24, 2, 3);
  json("wave2d --input mode.npy -c 0.3 -i 500 --output y.npy");
  const double omega = mode_frequency(0.3, 2, 24, 3, 24);
  const auto start = heights("mode.npy");
  const auto end = heights("y.npy");
  BOOST_TEST_REQUIRE(end.size() == start.size());
  for (std::size_t i = 0; i < end.size(); ++i) {
    BOOST_TEST_REQUIRE(std::abs(end[i] - start[i] * std::cos(500.5 * omega) / std::cos(omega / 2)) < 1e-11);
  }
  const auto heard = notes("--input mode.npy -c 0.3 -i 5000 --probe 6,4");
  BOOST_TEST(heard.size() == 1U);
  BOOST_TEST(heard.at({2, 3}).amplitude == 1 / std::cos(omega / 2), tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(a_rectangle_s_peaks_follow_the_mode_formula) {
  for (const double damping : {0.0, 0.02}) {
    const auto heard = notes("-s 37x26 --strike 5,6 -i 300000 --damping " + std::to_string(damping));
    for (const auto& [m, n] : {std::pair{1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 3}, {3, 1}}) {
      BOOST_TEST(heard.at({m, n}).radians == heard.at({m, n}).theory, tolerance(1e-4));
      BOOST_TEST(heard.at({m, n}).theory ==
                     std::acos(std::cos(mode_frequency(0.1, m, 26, n, 37)) * std::cosh(damping)),
                 tolerance(1e-8));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_disc_s_peaks_follow_the_bessel_zeros) {
  const auto heard = notes("-s 80 --round --strike 30,22 --metres 0.5 --wave-speed 120 --duration 0.5");
  const double fundamental = heard.at({0, 1}).hertz;
  BOOST_TEST(fundamental == 2.404826 * 120 / (2 * pi * 0.25), tolerance(0.003));
  BOOST_TEST(heard.at({1, 1}).hertz / fundamental == 1.593, tolerance(0.002));
  BOOST_TEST(heard.at({2, 1}).hertz / fundamental == 2.136, tolerance(0.002));
  BOOST_TEST(heard.at({0, 2}).hertz / fundamental == 2.295, tolerance(0.002));
}

BOOST_AUTO_TEST_CASE(the_sound_has_the_pitch_and_length_asked_for) {
  write_mode("mode.npy", 32, 1, 1);
  // The second needs several steps a sample.
  for (const int rate : {44100, 4000}) {
    const auto report =
        json("wave2d --input mode.npy --metres 0.5 --wave-speed 150 --duration 1 --wav a.wav --sample-rate " +
             std::to_string(rate));
    BOOST_TEST(report["c"].get<double>() <= 0.5);
    const auto samples = sound("a.wav", 1, rate);
    BOOST_TEST(std::ssize(samples) == rate);
    int crossings = 0;
    for (std::size_t i = 1; i < samples.size(); ++i)
      crossings += (samples[i] < 0) != (samples[i - 1] < 0) ? 1 : 0;
    BOOST_TEST(crossings / 2.0 == 150 / (std::sqrt(2) * 0.5), tolerance(0.01));
    const auto [lowest, highest] = std::minmax_element(samples.begin(), samples.end());
    BOOST_TEST(std::max<double>(-*lowest, *highest) == 0.89 * 32767, tolerance(0.001));
  }
  json("wave2d -s 16 -i 300 --probe 3,3 --probe 0,3 --wav two.wav");
  const auto stereo = sound("two.wav", 2, 44100);
  BOOST_TEST((stereo.size() == 600U && stereo[0] > 0 && stereo[1] == 0));
}

// A mask that leaves a smaller rectangle must act as that rectangle.
BOOST_AUTO_TEST_CASE(a_mask_comes_from_an_array_or_a_picture) {
  std::vector<std::uint8_t> mask(std::size_t{21} * 31);
  for (Index row = 0; row < 12; ++row) std::fill_n(&mask[row * 31], 17, 200);
  write_file(folder / "mask.npy", npy("|u1", "(21, 31)", bytes_of(mask)));
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = 31;
  image.height = 21;
  BOOST_TEST_REQUIRE(
      png_image_write_to_file(&image, (folder / "mask.PNG").c_str(), 0, mask.data(), 0, nullptr) != 0);

  const std::string strike = " --strike 5,7 --strike-width 6 -i 200 ";
  json("wave2d -s 17x12" + strike + "--output small.npy");
  const auto small = heights("small.npy");
  for (const char* flags : {"--mask mask.npy", "--mask mask.PNG", "--mask mask.npy -v seq"}) {
    json("wave2d" + strike + "--output masked.npy " + flags);
    const auto masked = heights("masked.npy");
    for (std::size_t i = 0; i < mask.size(); ++i) {
      BOOST_TEST_REQUIRE(std::abs(masked[i] - (mask[i] != 0 ? small[i / 31 * 18 + i % 31] : 0)) < 1e-12);
    }
  }
  check_refused("wave2d -s 30 --mask mask.PNG", "31 wide and 21 high");
  check_refused("wave2d --mask mask.npy --probe 15,5", "off the sheet");
  check_refused("wave2d --mask mask.npy --strike 15,5", "off the sheet");
  check_refused("head -c 60 mask.PNG > cut.png && wave2d --mask cut.png", "cut.png");
}

BOOST_AUTO_TEST_CASE(snapshots_are_numbered_and_coloured_by_sign) {
  write_mode("mode.npy", 8, 1, 2);
  json("wave2d --input mode.npy -i 25 --every 10 --output f.png --output f.npy");
  BOOST_TEST(folder.names().size() == 11U);
  json("wave2d --input mode.npy -i 20 --output at20.npy");
  BOOST_TEST(read_file(folder / "f-20.npy") == read_file(folder / "at20.npy"));
  BOOST_TEST(read_file(folder / "f-25.npy") == read_file(folder / "f.npy"));
  std::vector<io::Pixel> row(9);
  read_png(folder / "f-00.png").paint_row(4, row);
  BOOST_TEST(
      (row[2].red > 2 * row[2].blue && row[6].blue > 2 * row[6].red && row[4].red + row[4].blue == 510));
}

BOOST_AUTO_TEST_CASE(bad_input_gets_a_sentence_and_no_file) {
  write_file(folder / "nan.npy", npy("<f8", "(3, 3)", bytes_of<double>({0, 0, 0, 0, 0, NAN, 0, 0, 0})));
  write_file(folder / "huge.npy", npy("<f8", "(3, 3)", bytes_of<double>({0, 0, 0, 0, 1e300, 0, 0, 0, 0})));
  write_file(folder / "zeros.npy", npy("|u1", "(3, 3)", std::string(9, '\0')));
  for (const auto& [flags, naming] :
       std::vector<std::pair<std::string, std::string>>{{"-c 0.51", "at most 0.5"},
                                                        {"-c 0", "above 0"},
                                                        {"-c -0.1", "above 0"},
                                                        {"-c nan", "finite"},
                                                        {"--damping inf", "finite"},
                                                        {"--damping -1", "damping"},
                                                        {"--duration 0", "--duration"},
                                                        {"--duration 1e300", "too long"},
                                                        {"-s 1", "-s"},
                                                        {"-s 2^40", "memory"},
                                                        {"-s 8 --probe 9,1", "off the sheet"},
                                                        {"--probe -1,2", "--probe"},
                                                        {"--probe 3", "--probe"},
                                                        {"-s 8 --strike 4,9", "off the sheet"},
                                                        {"-s 8 --strike 0,4", "edge"},
                                                        {"--input nan.npy", "[1, 2] is NaN"},
                                                        {"--input huge.npy", "1e100"},
                                                        {"--input absent.npy", "absent.npy"},
                                                        {"-s 8 --input zeros.npy", "9 by 9"},
                                                        {"--mask zeros.npy", "No point"},
                                                        {"--mask nan.npy", "NaN"},
                                                        {"--metres 1", "--wave-speed"},
                                                        {"--metres 1e-9 --wave-speed 300", "units"},
                                                        {"-i 5 --duration 1", "use one"},
                                                        {"-i 2^40 --wav a.wav", "too long"},
                                                        {"-i 3 --spectrum s.csv", "16 steps"},
                                                        {"--wav missing/a.wav", "missing/a.wav"},
                                                        {"-v omp3", "variant"}}) {
    check_refused("wave2d --output y.npy --probe-output p.csv " + flags, naming);
  }
  BOOST_TEST(folder.names().size() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
