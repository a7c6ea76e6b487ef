// The default start and probe of a shaped membrane, against its fundamental from plain power iteration.
#include "scree/wave/defaults.hpp"

#include <boost/test/unit_test.hpp>

#include "scree/wave/starts.hpp"
#include "tests/support/random.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

wave::Sheet sheet_of_boxes(Extent intervals, const std::vector<Rect>& boxes) {
  const Scratch scratch;
  std::string text;
  for (Index row = 0; row <= intervals.height; ++row, text += '\n') {
    for (Index column = 0; column <= intervals.width; ++column)
      text += std::any_of(boxes.begin(), boxes.end(), [&](Rect box) { return box.contains(row, column); })
                  ? "1 "
                  : "0 ";
  }
  write_file(scratch / "mask.txt", text);
  wave::Sheet sheet(intervals);
  sheet.cut_to_mask(scratch / "mask.txt");
  return sheet;
}

// The amplitude at the probe of the start's part in the lowest mode.
double fundamental_heard(const wave::Sheet& sheet, wave::Place probe) {
  const auto [width, height] = sheet.points().extent();
  std::vector<Index> moving;
  for (Index i = 0; i < width * height; ++i) {
    if (sheet.moves({i / width, i % width})) moving.push_back(i);
  }
  std::vector<double> mode(width * height);
  for (const Index i : moving) mode[i] = 1;
  std::vector<double> next = mode;
  double norm = 0;
  for (int step = 0; step < 20000; ++step) {
    norm = 0;
    for (const Index i : moving)
      norm += std::pow(next[i] = mode[i] + mode[i - 1] + mode[i + 1] + mode[i - width] + mode[i + width], 2);
    for (const Index i : moving) mode[i] = std::max(1e-100, next[i] / std::sqrt(norm));
  }
  double overlap = 0;
  for (const Index i : moving) overlap += mode[i] * sheet.points()(i / width, i % width).now;
  return overlap * mode[probe.row * width + probe.column];
}

}  // namespace

BOOST_AUTO_TEST_SUITE(wave_defaults)

BOOST_AUTO_TEST_CASE(any_shape_sounds_its_fundamental) {
  Random random(3);
  for (int trial = 0; trial < 25; ++trial) {
    std::vector<Rect> boxes;
    for (Index count = random.between(1, 5); count > 0; --count)
      boxes.push_back(Rect::of({random.between(1, 20), random.between(1, 20)})
                          .placed_in({random.between(1, 36), random.between(1, 30)}));
    wave::Sheet sheet = sheet_of_boxes({44, 36}, boxes);
    const wave::Place probe = wave::start_by_default(sheet);
    BOOST_TEST(fundamental_heard(sheet, probe) > 1e-3, "trial " << trial);
  }
}

BOOST_AUTO_TEST_CASE(the_standard_block_stays_where_it_serves) {
  for (const Index side : {20, 63, 64}) {
    wave::Sheet chosen({side, side});
    wave::Sheet standard({side, side});
    chosen.cut_round();
    standard.cut_round();
    wave::raise_block(standard);
    BOOST_TEST(fundamental_heard(standard, wave::usual_probe(standard)) > 1e-3);
    BOOST_TEST(wave::start_by_default(chosen).row == wave::usual_probe(standard).row);
    BOOST_TEST(std::memcmp(chosen.points().row(0), standard.points().row(0),
                           chosen.points().extent().cells() * sizeof(wave::Point)) == 0);
  }
  wave::Sheet tall({20, 120});
  tall.cut_round();
  const wave::Place probe = wave::start_by_default(tall);
  BOOST_TEST(fundamental_heard(tall, probe) > 1e-3);
}

BOOST_AUTO_TEST_CASE(a_large_mask_is_heard_on_its_larger_piece) {
  const Rect larger{500, 300, 800, 600};
  wave::Sheet sheet = sheet_of_boxes({820, 620}, {{10, 10, 290, 290}, larger});
  const wave::Place probe = wave::start_by_default(sheet);
  BOOST_TEST(larger.contains(probe.row, probe.column));
  const wave::Place heard = wave::probe_within_earshot(sheet);
  BOOST_TEST(larger.contains(heard.row, heard.column));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
