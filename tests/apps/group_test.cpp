#include "tests/support/command.hpp"
#include "tests/support/png.hpp"
#include "tests/support/random.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

// A slit and a few holes, so that it has no symmetry.
std::string slit_mask(Index width, Index height) {
  Random random(7);
  std::string text;
  for (Index row = 0; row < height; ++row) {
    for (Index column = 0; column < width; ++column)
      text += (row == height / 5 && column < width / 2) || random.one_in(30000) ? "0 " : "1 ";
    text += "\n";
  }
  return text;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(group_apps, Shell)

BOOST_AUTO_TEST_CASE(adds_inverts_and_tests_files) {
  write_file(folder / "a.txt", "1 0 0 0\n0 0 7 0\n0 2 0 0\n0 0 0 3\n");
  write_file(folder / "e.txt", "2 3 3 2\n3 2 2 3\n3 2 2 3\n2 3 3 2\n");
  const auto identity = json("asandpile --input e.txt -sh --is-recurrent");
  BOOST_TEST(identity["recurrent"] == true);
  BOOST_TEST(run("asandpile --input a.txt --is-recurrent").out == "Recurrent: no\n");
  json("ssandpile --input a.txt --inverse --verify --output minus.npy");
  BOOST_TEST(json("asandpile --add a.txt --add minus.npy -sh")["hash"] == identity["hash"]);
  const auto equivalent = json("asandpile --input a.txt --recurrent -sh")["hash"];
  BOOST_TEST(json("asandpile --identity --add a.txt -sh")["hash"] == equivalent);
  BOOST_TEST(json("asandpile --input minus.npy --inverse -sh")["hash"] == equivalent);
  BOOST_TEST(json("ssandpile --fill 1 --add a.txt -i 0")["grains"] == 16 + 13);
}

BOOST_AUTO_TEST_CASE(a_mask_gives_the_size_and_swallows_what_is_outside) {
  write_file(folder / "mask.txt", "0 0 0 0 0\n0 1 1 1 0\n0 1 1 1 0\n0 1 1 1 0\n");
  BOOST_TEST(run("asandpile --mask mask.txt --identity --output -").out ==
             "0 0 0 0 0\n0 2 1 2 0\n0 1 0 1 0\n0 2 1 2 0\n");
  BOOST_TEST(json("ssandpile --mask mask.txt --fill 5 -i 0 --output m.png")["grains"] == 45);
  const io::Picture picture = read_png(folder / "m.png");
  std::vector<io::Pixel> pixels(picture.extent.width);
  picture.paint_row(2, pixels);
  BOOST_TEST(std::count(pixels.begin(), pixels.end(), io::Pixel{}) == 4);
  json("asandpile --cells 9 --disc --identity --output disc.png --output disc.npy");
  BOOST_TEST(json("asandpile --input disc.png --disc --add disc.npy -sh")["hash"] ==
             json("asandpile --cells 9 --disc --identity -sh")["hash"]);
}

BOOST_AUTO_TEST_CASE(refuses_what_means_nothing) {
  write_file(folder / "a.txt", "1 0 0 0\n0 0 7 0\n");
  write_file(folder / "none.txt", "0 0\n0 0\n");
  check_refused("asandpile --pile 100 --inverse", "unbounded plane");
  check_refused("asandpile --pile 100 --disc", "unbounded plane");
  check_refused("asandpile --cells 8 --inverse -i 3", "iteration limit");
  check_refused("asandpile --cells 8 --inverse --recurrent", "--recurrent");
  check_refused("asandpile --cells 8 --add a.txt", "4x2");
  check_refused("asandpile --cells 8 --mask a.txt", "4x2");
  check_refused("asandpile --mask none.txt", "no live cell");
  check_refused("asandpile --mask a.txt --disc", "use one");
  json("asandpile --cells 8 --disc --checkpoint run.ckpt");
  check_refused("asandpile --cells 8 --resume run.ckpt", "--disc");
}

// Each is killed after its first checkpoint, unless it has ended by then.
BOOST_AUTO_TEST_CASE(every_stage_resumes) {
  for (const std::string command : {"asandpile --cells 500 --disc --fill 1 --inverse -sh",
                                    "asandpile --cells 300 --disc --fill 5 --inverse --verify -sh"}) {
    const auto whole = json(command);
    run("rm -f run.ckpt; " + command + " --checkpoint run.ckpt --checkpoint-every 0.02 & " +
        "while kill -0 $! && [ ! -f run.ckpt ]; do sleep 0.005; done; kill -KILL $!; wait $!");
    BOOST_TEST(json(command + " --resume run.ckpt")["hash"] == whole["hash"]);
  }
}

BOOST_AUTO_TEST_CASE(ranks_change_nothing, *boost::unit_test::precondition(has_mpi)) {
  write_file(folder / "mask.txt", slit_mask(330, 301));
  for (const std::string flags :
       {"--mask mask.txt --add mask.txt --inverse --is-recurrent", "--cells 400 --disc --verify"}) {
    const std::string command = "asandpile -sh --workers 1 " + flags;
    const auto alone = json(command);
    const auto shared = json(mpirun(3) + command);
    BOOST_TEST(shared["head_start"] == true);
    BOOST_TEST(shared["hash"] == alone["hash"]);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
