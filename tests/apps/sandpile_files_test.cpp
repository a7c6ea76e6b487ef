#include "tests/support/answers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/png.hpp"

namespace scree::test {

BOOST_FIXTURE_TEST_SUITE(sandpile_file_apps, Shell)

BOOST_AUTO_TEST_CASE(every_format_reads_back) {
  const std::string start = "asandpile --cells 23x17 -a alea ";
  const auto hash = json(
      start + "-sh --output a.npy --output a.CSV --output a.tsv --output a.txt --output a.xyz --output a.png")
      ["hash"];
  json(start + "--output big.png --scale 3 --palette grey");
  for (const char* file : {"a.npy", "a.CSV", "a.tsv", "a.txt", "a.xyz", "a.png", "big.png"})
    BOOST_TEST(json(std::string("asandpile -sh --input ") + file)["hash"] == hash, file);
  BOOST_TEST(json("cat a.npy | asandpile -sh --input -")["hash"] == hash);
  BOOST_TEST(json(start + "--output - 2>/dev/null | asandpile -sh --input -")["hash"] == hash);
}

BOOST_AUTO_TEST_CASE(a_list_lies_on_the_plane_unless_it_is_given_a_size) {
  write_file(folder / "pile.xyz", "x y grains\n-7 5 600\n-7 5 400\n");
  const auto pile = json("asandpile --pile 1000 -sh");
  const auto listed = json("asandpile --input pile.xyz -sh --verify");
  BOOST_TEST(listed["hash"] == pile["hash"]);
  BOOST_TEST(listed["left"] == pile["left"].get<int>() - 7);
  BOOST_TEST(listed["top"] == pile["top"].get<int>() + 5);

  write_file(folder / "one.xyz", "0 0 1000\n");
  BOOST_TEST(json("asandpile --input one.xyz --cells 9 --origin centre -sh")["hash"] ==
             json("asandpile --pile 1000 --cells 9 -sh")["hash"]);
  BOOST_TEST(run("asandpile --input one.xyz --cells 2x1 -i 0 --output - --output-format csv").out ==
             "1000,0\n");
  check_refused("asandpile --input pile.xyz --cells 9", "x from -7");
}

BOOST_AUTO_TEST_CASE(pictures_take_a_scale_or_a_preview) {
  json("asandpile --cells 98x48 --output a.png --scale 2");
  json("asandpile --cells 98x48 --output b.png --preview 10");
  BOOST_TEST((read_png(folder / "a.png").extent == Extent{200, 100}));
  BOOST_TEST((read_png(folder / "b.png").extent == Extent{10, 5}));
}

BOOST_AUTO_TEST_CASE(bad_files_get_one_sentence) {
  write_file(folder / "three.csv", "1,2,3\n4,5,6\n7,8,9\n");
  write_file(folder / "ragged.csv", "1,2,3,4\n4,5\n");
  check_refused("asandpile --input three.csv", "--input-format");
  BOOST_TEST(json("asandpile --input three.csv --input-format matrix -i 0")["grains"] == 45);
  check_refused("asandpile --input three.csv --input-format matrix -s 9", "own size");
  check_refused("asandpile --input ragged.csv", "line 2");
  check_refused("cat ragged.csv | asandpile --input -", "standard input");
  check_refused("asandpile --output - --json", "standard output");
  check_refused("asandpile --palette nope", "easypap");
}

BOOST_AUTO_TEST_CASE(the_wave_takes_the_same_files) {
  write_file(folder / "y.csv", "0,0,0,0\r\n0,0.5,-1e0,0\r\n0,0,0,0\r\n");
  write_file(folder / "y.xyz", "1 1 0.5\n2 1 -1\n");
  const auto energy = json("wave2d --input y.csv -i 0 -c 0.5")["energy"];
  // A quarter of the squared differences between neighbours.
  BOOST_TEST(energy == (3 * 0.25 + 3 * 1 + 2.25) / 4);
  BOOST_TEST(json("wave2d --input y.xyz -s 3x2 -i 0 -c 0.5")["energy"] == energy);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
