// Traces, frames, the window and the timing CSV, as the apps give them.
#include <sstream>

#include "scree/geometry/rect.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/png.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

using boost::unit_test::precondition;

boost::test_tools::assertion_result has_trace_reader(boost::unit_test::test_unit_id /*test*/) {
  return unless(has_program("pj_dump"), "install the package pajeng");
}

boost::test_tools::assertion_result has_screen(boost::unit_test::test_unit_id /*test*/) {
#ifdef SCREE_SDL
  return unless(has_program("xvfb-run") && has_program("xdotool"),
                "install the packages xvfb, xauth and xdotool");
#else
  return unless(false, "this build has no window");
#endif
}

Index dumped_lines(const Shell& shell, const std::string& pattern) {
  BOOST_TEST_REQUIRE(shell.run("pj_dump --user-defined trace.paje > dump.txt").status == 0);
  return std::stoll(shell.run("grep -cE '" + pattern + "' dump.txt").out);
}

io::Pixel pixel_of(const std::filesystem::path& path, Index row, Index column) {
  const io::Picture picture = read_png(path);
  std::vector<io::Pixel> pixels(picture.extent.width);
  picture.paint_row(row, pixels);
  return pixels[column];
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(observer_apps, Shell)

BOOST_AUTO_TEST_CASE(a_trace_has_every_task, *precondition(has_trace_reader)) {
  const std::string job = "wave2d -s 99 -i 50 -ts 50 --depth 5 -t";
  BOOST_TEST(json(job)["tasks"]["cpu"] == 40);
  BOOST_TEST(dumped_lines(*this, "^State.*, wave,") == 40);
  json(job + " --trace-rounds 2:4 --workers 2 --sched peager");
  BOOST_TEST(dumped_lines(*this, "^State.*, wave_team,") == 12);
  json("ssandpile -s 66 -ts 32 -i 10 --depth 1 -v omp_tiled --workers 2 -t");
  BOOST_TEST(dumped_lines(*this, "^State.*openmp.*, ssandpile_bits,") == 40);
}

BOOST_AUTO_TEST_CASE(and_what_each_waited_for_and_worked_on) {
  // Fields count from 1: the kernel is the 5th, then the tile, the round, the id, and those that it came
  // after.
  // The work of each of the 40 tasks is 5 steps on a mean side of 52.5 cells, rounded.
  json("wave2d -s 99 -i 50 -ts 50 --depth 5 --workers 2 -t");
  BOOST_TEST(run("awk '$1 == 7 { round[$11] = $10; n = $12 == \"-\" ? 0 : split($12, after, \"+\");"
                 "for (i = 1; i <= n; ++i) right += round[after[i]] == $10 - 1; all += n; work += $17 }"
                 "END { print right, all, work }' trace.paje")
                 .out == "144 144 " + std::to_string(40 * 13781) + "\n");
  json("asandpile -s 1024 -t");
  BOOST_TEST(run("grep -c ssandpile trace.paje").out == "0\n");
  BOOST_TEST(run("awk '$1 == 7 && $8 == 0' trace.paje").out == "");
  BOOST_TEST(run("awk '$1 == 7 && $14 > 0 && $15 ~ /^512x512/' trace.paje").out != "");
}

BOOST_AUTO_TEST_CASE(and_every_transfer, *precondition(has_trace_reader) * precondition(has_mpi)) {
  const auto result = json(mpirun(3) + "ssandpile -s 100 -ts 33 -i 200 -t");
  BOOST_TEST(dumped_lines(*this, "^Link") == result["messages"]);
  BOOST_TEST(dumped_lines(*this, "^State.*, ssandpile_bits") == result["tasks"]["cpu"]);
}

BOOST_AUTO_TEST_CASE(frames_are_the_states_at_their_steps) {
  BOOST_TEST(json("ssandpile -s 32 -ts 9 --frames film --frame-every 100")["iterations"] == 242);
  BOOST_TEST(run("ls film").out ==
             "frame-000000.png\nframe-000001.png\nframe-000002.png\nframe-000003.png\n");
  BOOST_TEST(io::hash_of(read_png(folder / "film/frame-000002.png")) ==
             json("ssandpile -s 32 -i 200 -sh")["hash"]);
  BOOST_TEST(io::hash_of(read_png(folder / "film/frame-000003.png")) == kAnswers[0].hash);
  BOOST_TEST(run("wave2d -s 40 -i 30 --frames w -r 15 && wave2d -s 40 -i 15 --scale 1 --output y.png && cmp "
                 "y.png w/frame-000001.png")
                 .status == 0);
  BOOST_TEST(run("percolation --width 50 --height 9 --frames p >/dev/null && ls p | wc -l").out == "10\n");
}

BOOST_AUTO_TEST_CASE(the_overlay_darkens_sleeping_tiles) {
  json("ssandpile --cells 96 --fill 1 --pile 50 -ts 32 --depth 2 -i 2 -m --workers 1 --frames film -r 2");
  const auto frame = folder / "film/frame-000001.png";
  BOOST_TEST(pixel_of(frame, 10, 10).green < 100);
  BOOST_TEST(pixel_of(frame, 36, 36).green > 200);
  BOOST_TEST(pixel_of(frame, 36, 36).red > 50);
}

BOOST_AUTO_TEST_CASE(a_window_needs_a_display) {
  check_refused("unset DISPLAY WAYLAND_DISPLAY SDL_VIDEODRIVER; asandpile --view", "--frames");
  BOOST_TEST(run("unset DISPLAY; asandpile -s 32 -m -n").status == 0);
}

BOOST_AUTO_TEST_CASE(the_window_pauses_steps_and_quits, *precondition(has_screen)) {
  write_file(folder / "keys.sh", R"(
    ssandpile -s 300 --view -m -r 1 &
    title() { xdotool getwindowname "$window" | cut -d, -f1 | cut -d' ' -f3; }
    window=$(xdotool search --sync --name 'ssandpile: step')
    xdotool mousemove --window "$window" 50 50 key space
    xdotool search --sync --name paused >/dev/null
    first=$(title)
    xdotool key s
    xdotool search --sync --name "step $((first + 1)),.*paused" >/dev/null && echo stepped
    xdotool key q
    wait $!)");
  const Finished finished =
      run("timeout 60 xvfb-run -a -s '-screen 0 1280x1024x24 -nolisten tcp' sh keys.sh 2>&1");
  BOOST_TEST(finished.out == "stepped\nssandpile: Stopped.\n");
  BOOST_TEST(finished.status == 130);
}

BOOST_AUTO_TEST_CASE(timing_rows_agree_on_the_result) {
  BOOST_TEST(run("ssandpile -s 32 -of t.csv -lb '=1+1;x' && ssandpile -s 32 -v lazy -wt opt -ts 8 -of t.csv "
                 "&& ssandpile -s 32 -i 9 -of t.csv")
                 .status == 0);
  BOOST_TEST(run("grep -o 'result=[0-9a-f]*' t.csv | uniq -c | tr -dc '0-9 \\n' | cut -c7").out == "2\n1\n");
  // The apostrophe keeps a spreadsheet from evaluating the label as a formula.
  const std::string rows = read_file(folder / "t.csv");
  BOOST_TEST(rows.find(R"(;"'=1+1;x";)") != std::string::npos, rows);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
