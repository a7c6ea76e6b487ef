// No output goes missing without a word, and no file serves two purposes.
#include "tests/support/command.hpp"

namespace scree::test {

BOOST_FIXTURE_TEST_SUITE(nothing_lost_apps, Shell)

BOOST_AUTO_TEST_CASE(a_failed_standard_output_is_status_1) {
  for (const std::string job :
       {"asandpile -s 32 --json", "ssandpile -s 32 -sh", "asandpile -s 32 --output -", "wave2d -s 8",
        "percolation --width 64 --sweep 0:1:300", "avalanches --cells 8 --json", "wave2d --help"}) {
    for (const char* redirection : {" >/dev/full", " >&-"}) {
      const Finished finished = run(job + redirection);
      BOOST_TEST(finished.status == 1, job << redirection);
      BOOST_TEST(finished.err.find("standard output") != std::string::npos, finished.err);
    }
  }
  BOOST_TEST(run("(asandpile -s 1000 -i 0 --output - 2>/dev/null; echo $? >status) | true; cat status").out ==
             "1\n");
}

BOOST_AUTO_TEST_CASE(a_closed_stream_does_not_lead_into_a_file) {
  const std::string job = "wave2d -s 8 -i 3 --workers 9999 --probe-output ";
  run(job + "open.csv; " + job + "out.csv >&-; " + job + "all.csv <&- >&- 2>&-");
  BOOST_TEST(read_table(folder / "open.csv").size() == 4U);
  BOOST_TEST(read_file(folder / "out.csv") == read_file(folder / "open.csv"));
  BOOST_TEST(read_file(folder / "all.csv") == read_file(folder / "open.csv"));
}

BOOST_AUTO_TEST_CASE(two_roles_for_one_file_are_refused) {
  json("asandpile --cells 9 --output in.npy --output m.png --checkpoint run.csv");
  run("mkdir d; ln -s . here; ln -s in.npy soft.npy; ln in.npy hard.npy; ln -s z.csv dangling; cp m.png "
      "d/frame-000000.png");
  const std::string listing = "ls -R; cat in.npy m.png run.csv";
  const std::string before = run(listing).out;
  for (const char* job : {"asandpile --output z.npy --odometer z.npy",
                          "asandpile --output z.npy --odometer d/../here/z.npy",
                          "asandpile --output z.csv --trace-file $PWD/z.csv",
                          "asandpile --output z.csv -of dangling",
                          "asandpile --input in.npy --checkpoint in.npy",
                          "asandpile --input soft.npy --trace-file in.npy",
                          "asandpile --add hard.npy --checkpoint in.npy",
                          "asandpile --input - --checkpoint in.npy <in.npy",
                          "asandpile --mask m.png --output m.png",
                          "asandpile --cells 9 --resume run.csv --output run.csv",
                          "asandpile -t --checkpoint trace.paje",
                          "asandpile -s 32 -du --output dump-asandPile-starpu-dim-32-iter-122.png",
                          "asandpile --input d/frame-000000.png --frames d/",
                          "wave2d --spectrum z.csv --probe-output ./z.csv",
                          "wave2d --wav z.wav --checkpoint z.wav",
                          "wave2d -i 20 --every 10 --output z.png --output z-10.png",
                          "wave2d -i 100000 --every 50000 --output d/frame.png --frames d",
                          "wave2d --frames e --checkpoint e",
                          "wave2d --probe-output run.csv >>run.csv",
                          "percolation --output z.csv -of z.csv",
                          "avalanches --log z.csv --output z.csv"}) {
    check_refused(job, "the same file");
  }
  BOOST_TEST(run(listing).out == before);
}

BOOST_AUTO_TEST_CASE(a_result_may_replace_its_input_and_a_checkpoint_the_last) {
  write_file(folder / "a.txt", "0 5 0 1\n2 0 7 0\n");
  json("asandpile --input a.txt --output ./a.txt --output a.txt");
  BOOST_TEST(read_file(folder / "a.txt") == "1 1 2 1\n2 2 3 1\n");
  BOOST_TEST(json("asandpile --input a.txt --add a.txt --mask a.txt -i 0")["grains"] == 26);
  json("ssandpile -s 32 -i 100 --checkpoint c");
  BOOST_TEST(json("ssandpile -s 32 --checkpoint c --resume c")["iterations"] == 242);
  json("wave2d -s 8 -i 20 --every 10 --output z.png --output z-100.png");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
