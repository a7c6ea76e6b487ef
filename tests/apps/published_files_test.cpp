// Starts and masks of the kinds that people publish.
#include <fmt/format.h>

#include "tests/support/command.hpp"

namespace scree::test {
namespace {

struct Published : Shell {
  Published() { run("cp '" SCREE_SOURCE_DIR "'/tests/data/files/* ."); }

  std::string grid(const std::string& flags) const { return run("asandpile --output - " + flags).out; }

  double lowest_note(const std::string& flags) const {
    json("wave2d --spectrum notes.csv " + flags);
    return std::stod(read_table(folder / "notes.csv").at(1).at(1));
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(published_file_apps, Published)

BOOST_AUTO_TEST_CASE(starts_read_right) {
  for (const std::string file :
       {"digits.txt", "size-line.csv", "brackets.txt", "pile.pgm", "- <pile.pgm", "- <brackets.txt"})
    BOOST_TEST(grid("--input " + file) == "1 1 2 1\n2 2 3 1\n", file);
  for (const std::string file : {"negative-y.tsv", "noted-list.csv"})
    BOOST_TEST(grid("--input " + file) == "0 1 0 0\n1 1 1 0\n0 1 0 1\n", file);
}

BOOST_AUTO_TEST_CASE(a_column_that_may_be_digits_gets_one_warning) {
  write_file(folder / "a.txt", "1201\n2010\n");
  const Finished column = run("asandpile --input a.txt --is-recurrent -i 0 --json");
  BOOST_TEST(nlohmann::json::parse(column.out)["grains"] == 3211);
  BOOST_TEST(std::count(column.err.begin(), column.err.end(), '\n') == 1);
  BOOST_TEST(column.err.find("--input-format digits") != std::string::npos);
  BOOST_TEST(json("asandpile --input a.txt --input-format digits")["grains"] == 7);
  BOOST_TEST(run("asandpile --mask a.txt").err.find("--mask-format digits") != std::string::npos);
  BOOST_TEST(json("asandpile --mask a.txt --mask-format digits --fill 1")["grains"] == 5);
}

BOOST_AUTO_TEST_CASE(a_palette_may_be_a_list_of_colours) {
  const std::string heights = "0 1 2 3\n3 2 1 0\n";
  BOOST_TEST(grid("--input own-colours.png --palette '#ffffff,#00a000,#820082,#e6e600'") == heights);
  check_refused("asandpile --input own-colours.png", "--palette");
  check_refused("asandpile --input own-colours.png --palette '#fff,#00a000'", "#820082");
  check_refused("asandpile --palette '#fff,#ffffff'", "twice");
  // These are EasyPAP's colours in another order, so the picture must say which.
  write_file(folder / "a.txt", heights);
  json("asandpile --input a.txt --palette '#f00,#000,#0f0,#00f' --output a.png --scale 2");
  BOOST_TEST(grid("--input a.png") == heights);
}

BOOST_AUTO_TEST_CASE(masks_read_right) {
  for (const std::string file : {"grey.png", "alpha.png", "gamma1.png"})
    BOOST_TEST(grid("--fill 1 --mask " + file) == "0 0 0 0 1 1\n", file);
  const std::string square = grid("--fill 1 --mask margin.png");
  BOOST_TEST(std::count(square.begin(), square.end(), '1') == 81);
  for (const std::string file : {"silhouette.png", "zero-one.png", "black-on-white.png --invert-mask",
                                 "margin.bmp", "margin.pgm", "margin.jpg", "margin.gif"})
    BOOST_TEST(json("asandpile --fill 1 --mask " + file)["grains"] == 81, file);
  BOOST_TEST(grid("--fill 1 --mask margin.bmp") == square);
  BOOST_TEST(json("asandpile --fill 1 --mask margin.png --invert-mask")["grains"] == 21 * 21 - 81);
  check_refused("asandpile --invert-mask", "--mask");
  for (const std::string file : {"margin.bmp", "margin.pgm", "margin.jpg", "margin.gif"})
    check_refused(fmt::format("head -c -12 {0} >cut-{0}; asandpile --mask cut-{0}", file), "cut-" + file);
}

BOOST_AUTO_TEST_CASE(a_masked_drum_sounds_its_fundamental, *boost::unit_test::tolerance(2e-5)) {
  BOOST_TEST(lowest_note("--mask margin.png -i 20000") == 0.140034);
  BOOST_TEST(lowest_note("--mask black-on-white.png --invert-mask -i 20000") == 0.140034);
  BOOST_TEST(lowest_note("--mask thin-arm.png -i 50000") == 0.056693);
}

BOOST_AUTO_TEST_CASE(a_moved_probe_is_kept_across_a_checkpoint) {
  const std::string drum = "wave2d --mask margin.png ";
  json(drum + "-i 40 --probe-output whole.csv");
  json(drum + "-i 15 --probe-output part.csv --checkpoint c");
  json(drum + "-i 40 --probe-output part.csv --resume c");
  BOOST_TEST(read_file(folder / "part.csv") == read_file(folder / "whole.csv"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
