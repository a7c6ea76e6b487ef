#include "tests/support/answers.hpp"

#include <boost/test/unit_test.hpp>

#include "scree/sandpile/picture.hpp"
#include "scree/sandpile/stabilise.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/verify.hpp"

namespace scree::test {
namespace {

using sandpile::HeadStart;
using sandpile::Kernel;
using sandpile::Order;

// Returns the iterations.
Index check_answer(runtime::Session& session, const Answer& answer, const sandpile::Settings& settings,
                   HeadStart head_start = HeadStart::never) {
  const auto result =
      sandpile::stabilise(session, sandpile::named_start(answer.start, answer.cells()),
                          {.settings = settings, .head_start = head_start, .keep_odometer = true});
  BOOST_TEST_CONTEXT(answer.start << " " << answer.size) {
    BOOST_TEST(result.stable);
    BOOST_TEST((sandpile::total_topplings(result.odometer.view()) == answer.topplings));
    BOOST_TEST(result.grains == answer.grains);
    BOOST_TEST(io::hash_of(sandpile::picture_of(result.heights.view())) == answer.hash);
  }
  return result.iterations;
}

void check_every_way(runtime::Session& session, const Answer& answer) {
  check_answer(session, answer, {});
  check_answer(session, answer, {}, HeadStart::always);
  if (answer.synchronous_iterations == 0) return;
  BOOST_TEST(check_answer(session, answer, {.order = Order::synchronous}) == answer.synchronous_iterations);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(known_answers, runtime::Session)

BOOST_AUTO_TEST_CASE(up_to_size_256) {
  for (const Answer& answer : kAnswers) {
    if (answer.size <= 256) check_every_way(*this, answer);
  }
}

BOOST_AUTO_TEST_CASE(larger, *boost::unit_test::label("long")) {
  for (const Answer& answer : kAnswers) {
    if (answer.size > 256) check_every_way(*this, answer);
  }
}

// At size 512 the plain loop alone would take as long as all other tests.
BOOST_AUTO_TEST_CASE(row_by_row_with_the_count_up_to_size_256) {
  for (const Answer& answer : kAnswers) {
    if (answer.size > 256) continue;
    const sandpile::Settings one_tile{.kernel = Kernel::plain, .tile_width = 256, .tile_height = 256};
    BOOST_TEST(check_answer(*this, answer, one_tile) == answer.row_by_row_iterations);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
