#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numbers>

#include "scree/stencil/plan.hpp"
#include "tests/stencil/checks.hpp"
#include "tests/stencil/trials.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/npy.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

using stencil::Field;

struct CopyFromLeft {
  using Cell = double;
  static constexpr int kRadius = 1;
  Cell operator()(auto at) const { return at(0, -1); }
};

struct MisdeclaredForOpenCl : Chase {
  static constexpr const char* kOpenCl =
      "typedef int Cell; Cell next(Rule rule, Neighbourhood at) { return at(0, 0); }";
};

struct Repack : Flood {
  Cell operator()(auto at) const { return at(0, 1); }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(stencils)

BOOST_FIXTURE_TEST_CASE(random_jobs_match_the_definition, TwoStencilWorkers) {
  BOOST_TEST(first_wrong_stencil<Drift>(session, 60) == "");
  BOOST_TEST(first_wrong_stencil<Flood>(session, 100) == "");
  BOOST_TEST(first_wrong_stencil<Sparks>(session, 100) == "");
  BOOST_TEST(first_wrong_stencil<Countdown>(session, 20) == "");
}

BOOST_FIXTURE_TEST_CASE(a_wide_field_that_varies_everywhere_matches_it_too, TwoStencilWorkers) {
  Random random(5);
  PlainStencil<Drift> plain(random, {4500, 70}, {.columns = true});
  auto field = field_of(plain);
  stencil::run(session, field, Drift(), {.steps = 20, .boundaries = plain.sides});
  plain.run(20);
  BOOST_TEST(holds_cells(field, plain.cells));
}

BOOST_AUTO_TEST_CASE(tiles_may_sleep_where_any_member_is_uniform_in_part) {
  using namespace stencil::detail;
  const auto varies = [](const auto& cell_at) {
    CellForm form;
    describe_cell<Flood::Cell, false, AnyProcessor>(form);
    Field<Flood::Cell> field({100, 60}, cell_at);
    return varies_everywhere(form, stencil::fields(field).list.written.front()->grid());
  };
  const auto cell = [](Index leaps, Index level) {
    return Flood::Cell{static_cast<std::uint8_t>(leaps), static_cast<std::int32_t>(level)};
  };
  BOOST_TEST(varies([&](Index row, Index column) { return cell(row, column); }));
  BOOST_TEST(!varies([&](Index /*row*/, Index column) { return cell(3, column); }));
  BOOST_TEST(!varies([&](Index row, Index column) { return cell(row, std::min<Index>(column, 80)); }));
}

BOOST_AUTO_TEST_CASE(schedulers_and_teams_change_nothing) {
  for (const char* scheduler : {"dmda", "peager"}) {
    runtime::Session session(
        {.workers = 2, .scheduler = scheduler, .devices = runtime::Devices{.cpu = true}});
    BOOST_TEST(first_wrong_stencil<Flood>(session, 10, 2) == "", scheduler);
  }
}

BOOST_FIXTURE_TEST_CASE(every_instruction_set_gives_the_same_bits, TwoStencilWorkers) {
  using namespace stencil::detail;
  for_each_instruction_set([&](auto loops) {
    Random random(3);
    PlainStencil<Drift> plain(random, {75, 9}, {});
    auto field = field_of(plain);
    const Drift rule;
    Form form =
        form_of<Stencil<Drift, 2>>(rule, boundaries_in(stencil::Options<double>{.boundaries = plain.sides}));
    use_loops<Stencil<Drift, 2>>(form, loops);
    run(session, stencil::fields(field).list, form, {.steps = 5});
    plain.run(5);
    BOOST_TEST(holds_cells(field, plain.cells));
  });
}

BOOST_FIXTURE_TEST_CASE(cells_are_compared_by_their_bits, TwoStencilWorkers) {
  for (const double newcomer : {-0.0, std::nan("")}) {
    Field<double> field({37, 3});
    const auto outcome =
        stencil::run(session, field, CopyFromLeft(), {.outside = newcomer, .tile = {{5, 2}}});
    BOOST_TEST((outcome.steps == 37 && outcome.at_rest));
    BOOST_TEST(std::bit_cast<std::uint64_t>(field.get(2, 36)) == std::bit_cast<std::uint64_t>(newcomer));
  }
}

BOOST_FIXTURE_TEST_CASE(padding_is_no_change_and_ends_as_zeros, TwoStencilWorkers) {
  const auto bits = stencil::detail::value_bits<Flood::Cell>();
  BOOST_TEST(std::count(bits.begin(), bits.end(), std::byte{}) == 3);

  Field<Flood::Cell> field({20, 1});
  std::byte* bytes = stencil::detail::FieldAccess::cells_of(field).grid().view().row(0);
  for (Index cell = 0; cell < 20; ++cell) bytes[8 * cell + 2] = static_cast<std::byte>(cell + 1);
  BOOST_TEST(stencil::run(session, field, Repack(), {.steps = 3}).steps == 0);
  BOOST_TEST(all_zero(stencil::detail::FieldAccess::cells_of(field).grid().view()));
}

BOOST_FIXTURE_TEST_CASE(between_mirrors_a_cosine_decays_at_its_exact_rate, TwoStencilWorkers) {
  const auto cosine = [](Index /*row*/, Index column) {
    return std::cos(std::numbers::pi * (static_cast<double>(column) + 0.5) / 64);
  };
  Field<double> field({64, 40}, cosine);
  const auto mirrors = stencil::Boundaries<double>::all(stencil::Boundary<double>::mirror());
  stencil::run(session, stencil::Problem{field, Diffuse()},
               {.steps = 300, .tile = {{20, 16}}, .boundaries = mirrors});
  const double left = std::pow(1 - 4 * 0.2 * std::pow(std::sin(std::numbers::pi / 128), 2), 300);
  for (const Index column : {0, 25, 63})
    BOOST_TEST(std::abs(field.get(39, column) - left * cosine(0, column)) < 1e-12);
}

BOOST_FIXTURE_TEST_CASE(a_field_may_be_a_window_of_the_callers_memory, TwoStencilWorkers) {
  std::vector<double> memory{9, 1, 2, 3, 9, 4, 5, 6, 9};
  auto field = Field<double>::wrap({&memory[1], {3, 2}, 4});
  stencil::Simulation simulation(session, field, CopyFromLeft(), {.outside = 7});
  simulation.advance(1);
  simulation.release();
  BOOST_TEST(memory == (std::vector<double>{9, 7, 1, 2, 9, 7, 4, 5, 9}));
  memory[5] = 8;
  simulation.advance(1);
  simulation.synchronise();
  BOOST_TEST(memory == (std::vector<double>{9, 7, 7, 1, 9, 7, 8, 4, 9}));
  check_stencil_refuses("overlap", [&] { return Field<double>::wrap({memory.data(), {3, 2}, 2}); });
}

BOOST_FIXTURE_TEST_CASE(two_simulations_may_take_turns_on_a_field, TwoStencilWorkers) {
  const auto ramp = [](Index row, Index column) { return static_cast<double>(row * column % 7); };
  Field<double> shared({30, 30}, ramp);
  Field<double> expected({30, 30}, ramp);
  stencil::Simulation diffusion(session, shared, Diffuse(), {.tile = {{8, 8}}});
  stencil::Simulation drift(session, shared, CopyFromLeft(), {.tile = {{9, 9}}});
  for (int turn = 0; turn < 3; ++turn) {
    diffusion.advance(2);
    drift.advance(1);
    stencil::run(session, expected, Diffuse(), {.steps = 2});
    stencil::run(session, expected, CopyFromLeft(), {.steps = 1});
  }
  const auto weigh = [](double sum, double cell) { return 0.99 * sum + cell; };
  BOOST_TEST(shared.reduce(0.0, weigh) == expected.reduce(0.0, weigh));
}

BOOST_FIXTURE_TEST_CASE(a_simulation_resumes_from_its_checkpoint, TwoStencilWorkers) {
  const Scratch folder;
  Random random(6);
  PlainStencil<Drift> plain(random, {40, 30}, {});
  auto field = field_of(plain);
  engine::Checkpointer saver({.save_to = folder / "saved"});
  stencil::Simulation first(session, field, Drift(), {.keeper = &saver, .boundaries = plain.sides});
  first.advance(5);
  first.save();
  first.advance(100);

  engine::Checkpointer loader({.resume_from = folder / "saved"});
  stencil::Simulation second(session, field, Drift(), {.keeper = &loader, .boundaries = plain.sides});
  second.advance(3);
  BOOST_TEST(second.steps() == plain.run(8));
  BOOST_TEST(holds_cells(field, plain.cells));
}

BOOST_FIXTURE_TEST_CASE(a_checkpoint_of_version_1_resumes, TwoStencilWorkers) {
  Field<double> field({9, 2});
  engine::Checkpointer loader(
      {.problem = "copy from left", .resume_from = SCREE_SOURCE_DIR "/tests/data/stencil.v1.ckpt"});
  stencil::run(session, field, CopyFromLeft(), {.steps = 5, .outside = 1, .keeper = &loader});
  BOOST_TEST((field.step() == 5 && field.reduce(0.0) == 2 * (1 + 1 + 7 + 7 + 7)));
}

BOOST_FIXTURE_TEST_CASE(quiet_tiles_sleep, TwoStencilWorkers) {
  Field<std::uint8_t> field({200, 200});
  field.set(0, 199, 90);
  BOOST_TEST(stencil::run(session, field, Sparks(), {.tile = {{20, 20}}, .depth = 1}).steps == 90);
  // All 100 tiles once; then the spark's one or two, with their neighbours.
  BOOST_TEST(session.tasks_run().cpu <= 100 + 90 * 14);
}

BOOST_FIXTURE_TEST_CASE(a_checkpoint_resumes_with_other_tiles, TwoStencilWorkers) {
  const Scratch folder;
  Random random(4);
  PlainStencil<Flood> plain(random, {70, 60}, {.columns = true});
  stencil::Options<Flood::Cell> options{.periodic = plain.periodic, .outside = plain.outside};
  const auto run_with = [&](Field<Flood::Cell>& field, const engine::Checkpoints& checkpoints) {
    engine::Checkpointer checkpointer(checkpoints);
    auto kept = options;
    kept.keeper = &checkpointer;
    return stencil::run(session, field, Flood(), kept);
  };

  auto first = field_of(plain);
  options.steps = 7;
  options.depth = 2;
  BOOST_TEST(run_with(first, {.save_to = folder / "saved", .interval_seconds = 0}).steps == 7);

  Field<Flood::Cell> second(plain.extent);
  options.steps = 6;
  check_stencil_refuses("past the last step", [&] { run_with(second, {.resume_from = folder / "saved"}); });
  options.steps = {};
  options.tile = {16, 9};
  BOOST_TEST(run_with(second, {.resume_from = folder / "saved"}).steps == plain.run(INT64_MAX));
  BOOST_TEST(holds_cells(second, plain.cells));
}

BOOST_FIXTURE_TEST_CASE(a_trace_names_the_rule, TwoStencilWorkers) {
  const Scratch folder;
  runtime::Trace trace(session);
  Field<double> field({8, 8}, 1.0);
  stencil::run(session, field, Drift(), {.steps = 3});
  trace.write(folder / "trace");
  BOOST_TEST(read_file(folder / "trace").find("Drift") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(fields_go_to_npy_and_back) {
  const Scratch folder;
  const Field<int> field({3, 2}, [](Index row, Index column) { return static_cast<int>(10 * row - column); });
  BOOST_TEST(field.reduce(0, [](int digits, int cell) { return 100 * digits + std::abs(cell); }) ==
             102100908);
  field.write_npy(folder / "field.npy");
  const std::vector<double> numbers{0, -1, -2, 10, 9, 8};
  BOOST_TEST(doubles_in(read_file(folder / "field.npy")) == numbers);
  const auto again = Field<double>::read_npy(folder / "field.npy");
  BOOST_TEST((again.extent() == field.extent() && holds_cells(again, numbers)));
}

BOOST_FIXTURE_TEST_CASE(bad_input_is_refused, TwoStencilWorkers) {
  check_stencil_refuses("sides", [] { return Field<int>({0, 4}); });
  check_stencil_refuses("The field", [] { return Field<int>({1 << 30, 1 << 30}); });
  Field<Chase::Cell> field({9, 9});
  check_stencil_refuses("no cell", [&] { field.get(9, 0); });
  check_stencil_refuses("no cell", [&] { field.set(0, -1, 0); });
  check_stencil_refuses("Steps", [&] { stencil::run(session, field, Chase(), {.steps = -1}); });
  check_stencil_refuses("depth", [&] { stencil::run(session, field, Chase(), {.depth = 0}); });
  check_stencil_refuses("tile", [&] { stencil::run(session, field, Chase(), {.tile = {{4, 0}}}); });
  const stencil::Boundaries<Chase::Cell> one_sided{.left = stencil::Boundary<Chase::Cell>::periodic()};
  check_stencil_refuses("opposite",
                        [&] { stencil::run(session, field, Chase(), {.boundaries = one_sided}); });
  check_stencil_refuses("not both", [&] {
    stencil::run(session, field, Chase(), {.periodic = {.rows = true}, .boundaries = one_sided});
  });
  field.set(4, 4, 2);
  check_stencil_refuses("radius", [&] { stencil::run(session, field, Chase()); });
}

BOOST_AUTO_TEST_CASE(opencl_gives_the_same_bits, *boost::unit_test::precondition(has_opencl)) {
  runtime::Session session({.devices = kOpenCl});
  BOOST_TEST(first_wrong_stencil<Drift>(session, 10) == "");
  BOOST_TEST(first_wrong_stencil<Flood>(session, 20) == "");
  BOOST_TEST(session.tasks_run().opencl > 0);

  Field<Chase::Cell> chased({9, 9}, 2);
  check_stencil_refuses("radius", [&] { stencil::run(session, chased, Chase()); });
  check_stencil_refuses("Cell_has_another_size",
                        [&] { stencil::run(session, chased, MisdeclaredForOpenCl()); });
  Field<Sparks::Cell> sparks({9, 9});
  check_stencil_refuses("no OpenCL form", [&] { stencil::run(session, sparks, Sparks()); });
}

BOOST_AUTO_TEST_CASE(tiles_stay_on_a_device_from_call_to_call, *boost::unit_test::precondition(has_opencl)) {
  runtime::Session session({.devices = kOpenCl});
  Random random(7);
  PlainStencil<Drift> plain(random, {128, 64}, {});
  auto field = field_of(plain);
  stencil::Simulation simulation(session, field, Drift(),
                                 {.tile = {{64, 64}}, .depth = 2, .boundaries = plain.sides});
  simulation.advance(4);
  const auto bytes_moved_by = [&](const auto& action) {
    const Index before = session.bytes_moved();
    action();
    return session.bytes_moved() - before;
  };
  BOOST_TEST(bytes_moved_by([&] { simulation.advance(3); }) == 0);
  plain.run(7);
  BOOST_TEST(bytes_moved_by([&] { BOOST_TEST(field.get(9, 70) == plain.at(9, 70)); }) == 8);
  BOOST_TEST(bytes_moved_by([&] { BOOST_TEST(holds_cells(field, plain.cells)); }) == 128 * 64 * 8);
  BOOST_TEST(bytes_moved_by([&] { simulation.advance(3); }) == 0);
}

BOOST_AUTO_TEST_CASE(opencl_shares_a_job_with_the_cpu, *boost::unit_test::precondition(has_opencl)) {
  runtime::Session session({.workers = 1, .scheduler = "eager", .devices = kCpuAndOpenCl});
  BOOST_TEST(first_wrong_stencil<Sparks>(session, 3) == "");
  BOOST_TEST(session.tasks_run().opencl == 0);
  BOOST_TEST(first_wrong_stencil<Flood>(session, 10, 5) == "");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
