#include "scree/runtime/tasks.hpp"

#include <atomic>
#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"

namespace scree::test {

using runtime::Session;

BOOST_AUTO_TEST_SUITE(tasks)

BOOST_AUTO_TEST_CASE(bad_options_are_refused) {
  BOOST_CHECK_THROW(Session({.workers = 0, .scheduler = {}}), InputError);
  BOOST_CHECK_THROW(Session({.workers = 1, .scheduler = "fastest"}), InputError);
  const Session session;
  BOOST_CHECK_THROW(Session{}, std::logic_error);
}

BOOST_AUTO_TEST_CASE(tasks_on_one_handle_run_in_order) {
  Session session({.workers = 2, .scheduler = "lws"});
  std::uint64_t digits = 0;
  runtime::TaskGroup group(session);
  {
    const runtime::Handle handle(View(&digits, Extent{1, 1}));
    for (std::uint64_t digit = 1; digit <= 9; ++digit) {
      const auto append = [digit](std::span<const RawView> views, Index) {
        std::uint64_t& number = views[0].as<std::uint64_t>()(0, 0);
        number = 10 * number + digit;
      };
      group.submit(session.codelet("test"), {{{&handle, runtime::Mode::read_write}}, {}, append, {}});
    }
    group.wait();
  }
  BOOST_TEST(digits == 123456789U);
  BOOST_TEST(session.tasks_run().cpu == 9);
}

BOOST_AUTO_TEST_CASE(bands_cover_the_rows_and_pass_exceptions_on) {
  Session session({.workers = 2, .scheduler = {}});
  const Extent extent{1000, 1001};
  BOOST_CHECK_THROW(runtime::for_each_band(session, "test", extent, [](Rect) { throw std::range_error(""); }),
                    std::range_error);
  std::vector<std::atomic<int>> visits(extent.height);
  runtime::for_each_band(session, "test", extent, [&](Rect band) {
    for (Index row = band.top; row < band.bottom; ++row) ++visits[row];
  });
  BOOST_TEST(std::count(visits.begin(), visits.end(), 1) == extent.height);
  BOOST_TEST(session.tasks_run().cpu > 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
