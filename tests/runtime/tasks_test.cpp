#include "scree/runtime/tasks.hpp"

#include <atomic>
#include <boost/test/unit_test.hpp>
#include <latch>
#include <thread>

#include "scree/geometry/error.hpp"
#include "scree/runtime/slices.hpp"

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

// StarPU would time the second session's task from the start of the first's last one, and abort.
BOOST_AUTO_TEST_CASE(a_new_footprint_may_come_while_a_calibrated_task_runs) {
  const auto submit = [](Session& session, runtime::TaskGroup& group, Index footprint,
                         const std::function<void()>& body) {
    runtime::Task task{{}, {footprint}, [body](std::span<const RawView>, Index) { body(); }, {}};
    group.submit(session.codelet("test_calibration"), std::move(task));
  };
  {
    Session session({.workers = 1, .scheduler = "dmda"});
    runtime::TaskGroup group(session);
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    for (int i = 0; i < 20; ++i) submit(session, group, 1, [] {});
    group.wait();
  }
  Session session({.workers = 1, .scheduler = "dmda"});
  std::latch started(1);
  std::latch submitted(1);
  runtime::TaskGroup group(session);
  submit(session, group, 1, [&] {
    started.count_down();
    submitted.wait();
  });
  started.wait();
  submit(session, group, 2, [] {});
  submitted.count_down();
  group.wait();
  BOOST_TEST(session.tasks_run().cpu == 2);
}

BOOST_AUTO_TEST_CASE(slices_cover_the_rows_and_pass_exceptions_on) {
  Session session({.workers = 2, .scheduler = {}});
  const Extent extent{1000, 1001};
  BOOST_CHECK_THROW(
      runtime::for_each_slice(session, "test", Rect::of(extent), [](Rect) { throw std::range_error(""); }),
      std::range_error);
  std::vector<std::atomic<int>> visits(extent.height);
  runtime::for_each_slice(session, "test", Rect::of(extent), [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row) ++visits[row];
  });
  BOOST_TEST(std::count(visits.begin(), visits.end(), 1) == extent.height);
  BOOST_TEST(session.tasks_run().cpu > 1);
}

BOOST_AUTO_TEST_CASE(a_stage_sees_the_earlier_ones_near_it_and_not_the_later) {
  Session session({.workers = 2, .scheduler = {}});
  for (const Index rows : {1, 7, 161, 163, 1000}) {
    std::vector<std::atomic<Index>> stages_done(rows);
    std::atomic<int> faults = 0;
    std::vector<runtime::Stage> stages(5);
    for (Index stage = 0; stage < 5; ++stage) {
      stages[stage] = [&, stage](Index row) {
        const Index end = std::min(rows, row + runtime::kStageReach + 1);
        for (Index near = std::max<Index>(0, row - runtime::kStageReach); near < end; ++near) {
          const Index done = stages_done[near];
          if (done < stage || done > stage + 1) ++faults;
        }
        ++stages_done[row];
      };
    }
    runtime::run_stages(session, "test", Rect::of({100000, rows}), stages);
    BOOST_TEST(faults == 0);
    BOOST_TEST(std::count(stages_done.begin(), stages_done.end(), 5) == rows);
  }
}

BOOST_AUTO_TEST_CASE(an_interruption_cancels_the_tasks_to_come_and_leaves_the_session_usable) {
  Session session({.workers = 1, .scheduler = {}});
  std::atomic<bool> flag = false;
  std::atomic<int> slices = 0;
  const auto pass = [&] {
    runtime::for_each_slice(session, "test", Rect::of({100000, 100}), [&](Rect /*slice*/) {
      ++slices;
      flag = true;
    });
  };
  session.interrupt_on(&flag);
  BOOST_CHECK_THROW(pass(), runtime::Interrupted);
  BOOST_TEST(slices == 1);
  session.interrupt_on(nullptr);
  pass();
  BOOST_TEST(slices > 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
