// Place, time, chance, read-only fields, sources, probes, reductions and three dimensions, all at once.
#include <Random123/philox.h>

#include "tests/stencil/checks.hpp"
#include "tests/stencil/job_trials.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

template <class Rule>
void check_resumes(runtime::Session& session, std::uint64_t seed) {
  const Scratch folder;
  Random random(seed);
  PlainJob<Rule> plain = any_job<Rule>(random, 20);
  LibraryJob<Rule> first(plain, {});
  LibraryJob<Rule> second(plain, {});
  second.field.set_step(99);
  const auto run = [&](LibraryJob<Rule>& job, Index steps, const engine::Checkpoints& checkpoints) {
    engine::Checkpointer checkpointer(checkpoints);
    job.vary_tiles(random, plain.size);
    auto options = job.options;
    options.steps = steps;
    options.keeper = &checkpointer;
    return stencil::run(session, job.fields(), Rule(), options).steps;
  };
  run(first, 11, {.save_to = folder / "saved", .interval_seconds = 0});
  BOOST_TEST(run(second, 25, {.resume_from = folder / "saved"}) == plain.run(25));
  BOOST_TEST(second.difference_from(plain) == "", "seed " << seed);

  if (Rule::kVariesInTime) ++second.options.seed;
  if (!Rule::kVariesInTime && second.options.probes == nullptr && second.options.reduction == nullptr) return;
  second.options.probes = nullptr;
  second.options.reduction = nullptr;
  check_stencil_refuses("saved", [&] { run(second, 25, {.resume_from = folder / "saved"}); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(stencil_jobs)

BOOST_AUTO_TEST_CASE(the_reference_has_the_philox_of_random123) {
  Random random(1);
  const auto word = [&] { return static_cast<std::uint32_t>(random.between(0, UINT32_MAX)); };
  for (int trial = 0; trial < 20; ++trial) {
    const philox4x32_ctr_t counter{{word(), word(), word(), word()}};
    const philox4x32_key_t key{{word(), word()}};
    BOOST_TEST(
        std::ranges::equal(plain_philox(std::to_array(counter.v), std::uint64_t{key.v[0]} << 32 | key.v[1]),
                           philox4x32_R(10, counter, key).v));
  }
}

BOOST_FIXTURE_TEST_CASE(random_jobs_match_the_definition, TwoStencilWorkers) {
  BOOST_TEST(first_wrong_job<Weather>(session, 60) == "");
  BOOST_TEST(first_wrong_job<Plume>(session, 60) == "");
  BOOST_TEST(first_wrong_job<Seep>(session, 80) == "");
  BOOST_TEST(first_wrong_job<Embers>(session, 60) == "");
}

BOOST_AUTO_TEST_CASE(schedulers_and_teams_change_nothing) {
  for (const char* scheduler : {"dmda", "peager"}) {
    runtime::Session session(
        {.workers = 2, .scheduler = scheduler, .devices = runtime::Devices{.cpu = true}});
    BOOST_TEST(first_wrong_job<Weather>(session, 8, 2) == "", scheduler);
    BOOST_TEST(first_wrong_job<Plume>(session, 8, 2) == "", scheduler);
  }
}

BOOST_FIXTURE_TEST_CASE(every_instruction_set_gives_the_same_planes, TwoStencilWorkers) {
  using namespace stencil::detail;
  using Kind = Stencil<Weather, 2, Weather::ReadOnly>;
  for_each_instruction_set([&](auto loops) {
    Random random(3);
    PlainJob<Weather> plain(random, {1, 9, 175});
    LibraryJob<Weather> job(plain, {});
    job.options.steps = 5;
    const Weather rule;
    Form form = form_of<Kind>(rule, boundaries_in(job.options));
    use_loops<Kind>(form, loops);
    run(session, job.fields().list, form, request_of(job.options));
    plain.run(5);
    BOOST_TEST(job.difference_from(plain) == "");
  });
}

BOOST_FIXTURE_TEST_CASE(a_checkpoint_keeps_the_step_the_samples_and_the_reduction, TwoStencilWorkers) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    check_resumes<Weather>(session, seed);
    check_resumes<Seep>(session, seed);
  }
}

BOOST_AUTO_TEST_CASE(opencl_gives_the_same_bits, *boost::unit_test::precondition(has_opencl)) {
  runtime::Session session({.devices = kOpenCl});
  BOOST_TEST(first_wrong_job<Weather>(session, 12, 3) == "");
  BOOST_TEST(first_wrong_job<Plume>(session, 12, 3) == "");
  BOOST_TEST(first_wrong_job<Seep>(session, 12, 3) == "");
  BOOST_TEST(first_wrong_job<Embers>(session, 12, 3) == "");
  BOOST_TEST(session.tasks_run().cpu == 0);

  // Wider than a block's window, with more cells than one block reduces.
  Random random(4);
  PlainJob<Weather> flat(random, {1, 70, 300});
  PlainJob<Plume> solid(random, {20, 30, 64});
  flat.reduction = solid.reduction = {stencil::Reduction::sum, {}, 4};
  BOOST_TEST(first_difference(session, random, flat) == "");
  BOOST_TEST(first_difference(session, random, solid) == "");
}

BOOST_AUTO_TEST_CASE(read_only_cells_go_to_a_device_once, *boost::unit_test::precondition(has_opencl)) {
  runtime::Session session({.devices = kOpenCl});
  Random random(5);
  PlainJob<Plume> plain(random, {12, 10, 9});
  LibraryJob<Plume> job(plain, {});
  job.options.tile = {9, 5, 6};
  job.options.depth = 2;
  stencil::Simulation simulation(session, job.fields(), Plume(), job.options);
  simulation.advance(4);
  const Index before = session.bytes_moved();
  simulation.advance(7);
  BOOST_TEST((before > 0 && session.bytes_moved() == before));
  plain.run(11);
  BOOST_TEST(job.difference_from(plain) == "");
}

BOOST_AUTO_TEST_CASE(opencl_shares_a_job_with_the_cpu, *boost::unit_test::precondition(has_opencl)) {
  runtime::Session session({.workers = 1, .scheduler = "eager", .devices = kCpuAndOpenCl});
  BOOST_TEST(first_wrong_job<Weather>(session, 6, 5) == "");
  BOOST_TEST(first_wrong_job<Plume>(session, 6, 5) == "");
  BOOST_TEST((session.tasks_run().cpu > 0 && session.tasks_run().opencl > 0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
