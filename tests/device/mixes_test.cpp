// Every way of running a tile gives the bits that one CPU core gives.
#include <thread>

#include "codelets/programs.hpp"
#include "scree/percolation/simulation.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/team.hpp"
#include "scree/sandpile/stabilise.hpp"
#include "scree/wave/solve.hpp"
#include "scree/wave/starts.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/random.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/wave_media.hpp"

namespace scree::test {
namespace {

using runtime::Session;
using Words = std::vector<std::uint64_t>;

void append(Words& words, RawView cells) {
  for (Index row = 0; row < cells.height(); ++row) {
    const std::size_t end = words.size();
    words.resize(end + divide_up(cells.row_bytes(), sizeof(std::uint64_t)));
    std::memcpy(&words[end], cells.row(row), cells.row_bytes());
  }
}

Words sandpile_job(Session& session, Random& random) {
  const Extent extent{random.between(2, 60), random.between(2, 40)};
  Cells start(extent.cells());
  for (auto& cell : start) cell = random.between(0, 5);
  start[random.between(0, extent.cells() - 1)] = random.pick<Index>({4, 100, 300});
  sandpile::Options options{
      .settings = {.order = random.pick<sandpile::Order>(
                       {sandpile::Order::synchronous, sandpile::Order::asynchronous}),
                   .tile_width = random.between(extent.width / 2 + 1, 60),
                   .tile_height = random.between(extent.height / 2 + 1, 40),
                   .depth = random.between(4, 40)},
      .head_start = random.one_in(3) ? sandpile::HeadStart::always : sandpile::HeadStart::never,
      .keep_odometer = true};
  if (random.one_in(3)) options.settings.iteration_limit = random.between(0, 90);
  const auto result = sandpile::stabilise(session, ReferencePile(extent, start).as_heights(), options);
  Words words = cells_of(result.heights.view());
  append(words, result.odometer.view());
  if (!result.guessed) words.push_back(result.iterations);
  return words;
}

Words wave_job(Session& session, Random& random) {
  const SheetKind kind = random_kind(random);
  wave::Sheet sheet = kind.sheet({random.between(20, 120), random.between(20, 70)});
  wave::strike(sheet, sheet.moving_point_near(0.4, 0.6), 9);
  Words words;
  wave::solve(session, sheet,
              {.medium = kind.medium,
               .steps = random.between(1, 80),
               .settings = {random.between(20, 130), random.between(20, 80), random.between(1, 20)},
               .probes = {sheet.moving_point_near(0.5, 0.5), sheet.moving_point_near(0.1, 0.9)},
               .listener = [&](Index, View<const double> samples) {
                 append(words, View(const_cast<double*>(samples.row(0)), samples.extent()));
               }});
  append(words, sheet.points());
  return words;
}

Words percolation_job(Session& session, Random& random) {
  const auto [width, replicas] =
      random.pick<Extent>({{random.between(1, 70), 40}, {random.between(2000, 20000), 2}});
  percolation::Lattice lattice(
      width, replicas,
      random.pick<percolation::Start>({percolation::Start::full, percolation::Start::single}));
  const percolation::Model model{
      random.pick<percolation::Kind>({percolation::Kind::site, percolation::Kind::bond}),
      random.real(0.72, 0.9)};
  const percolation::Settings settings{random.between(width / 4 + 1, width + 100),
                                       random.between(replicas / 3 + 1, replicas), random.between(20, 300)};
  for (const Index row : {random.between(0, 99), random.between(100, 400)})
    percolation::advance_to(session, lattice, model, row, settings);
  Words words;
  append(words, lattice.words());
  return words;
}

void check_against_one_core(const runtime::SessionOptions& options, int trials,
                            const std::function<bool(runtime::TaskCounts)>& is_shared_as_meant) {
  for (const auto job : {sandpile_job, wave_job, percolation_job}) {
    const auto run = [&](Session& session) {
      Random random(41);
      std::vector<Words> results(trials);
      for (Words& result : results) result = job(session, random);
      return results;
    };
    std::vector<Words> expected;
    {
      Session session({.workers = 1, .devices = runtime::Devices{.cpu = true}});
      expected = run(session);
    }
    Session session(options);
    // On a busy machine one worker may be through a short job before another wakes.
    for (int tries = 0; tries < 20 && !is_shared_as_meant(session.tasks_run()); ++tries)
      BOOST_TEST((run(session) == expected));
    BOOST_TEST(is_shared_as_meant(session.tasks_run()));
  }
}

boost::test_tools::assertion_result has_oclgrind(boost::unit_test::test_unit_id test) {
  if (!has_opencl(test)) return has_opencl(test);
  return unless(Shell().run("command -v oclgrind").status == 0, "install the package oclgrind");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(teams)

BOOST_AUTO_TEST_CASE(share_a_task_and_give_the_same_bits,
                     *boost::unit_test::precondition(has_cores_for_a_team)) {
  check_against_one_core({.workers = 2, .scheduler = "peager"}, 20,
                         [](runtime::TaskCounts tasks) { return tasks.by_teams > 0; });
  check_against_one_core({.workers = 2, .scheduler = "pheft"}, 6,
                         [](runtime::TaskCounts tasks) { return tasks.cpu > 0; });
}

BOOST_AUTO_TEST_CASE(have_a_thread_each_and_pass_exceptions_on) {
  std::vector<std::thread::id> threads(2);
  const auto note = [&](Index member) { threads[member] = std::this_thread::get_id(); };
  BOOST_CHECK_THROW(runtime::fork_join(2, note, [](Index) { throw std::range_error(""); }), std::range_error);
#ifdef _OPENMP
  BOOST_TEST((threads[0] != threads[1]));
#endif
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(opencl, *boost::unit_test::precondition(has_opencl))

BOOST_AUTO_TEST_CASE(alone_gives_the_same_bits) {
  // With tasks in flight, as on a GPU.
  runtime::ScopedEnvironment environment;
  environment.set("STARPU_OPENCL_PIPELINE", "2");
  check_against_one_core({.devices = kOpenCl}, 12,
                         [](runtime::TaskCounts tasks) { return tasks.opencl > 0 && tasks.cpu == 0; });
}

// Left to their models, the schedulers might give the slower kind nothing.
BOOST_AUTO_TEST_CASE(so_does_any_mix_with_the_cpu) {
  check_against_one_core({.workers = 1, .scheduler = "eager", .devices = kCpuAndOpenCl}, 10,
                         [](runtime::TaskCounts tasks) { return tasks.opencl > 0 && tasks.cpu > 0; });
  for (const char* scheduler : {"dmda", "heft"}) {
    check_against_one_core({.workers = 1, .scheduler = scheduler, .devices = kCpuAndOpenCl}, 3,
                           [](runtime::TaskCounts tasks) { return tasks.opencl + tasks.cpu > 0; });
  }
}

BOOST_FIXTURE_TEST_CASE(tiles_stay_on_their_device, Shell) {
  const auto bytes_moved = [&](const std::string& steps) {
    return json("wave2d -o -s 255 -ts 128 --depth 4 -i " + steps)["bytes_moved"].get<Index>();
  };
  // There and back, with the edges: two sides of four tiles, once there and two sets back.
  constexpr Index kSheet = Index{256} * 256 * 16;
  constexpr Index kEdges = Index{2} * 4 * 128 * 4 * 16;
  const Index moved = bytes_moved("8");
  BOOST_TEST((moved >= 2 * kSheet && moved <= 2 * kSheet + 3 * kEdges), moved);
  BOOST_TEST(bytes_moved("200") == moved);
}

BOOST_FIXTURE_TEST_CASE(a_frame_or_a_checkpoint_only_copies_them_out, Shell) {
  const auto bytes_moved = [&](const std::string& flags) {
    return json("wave2d -o -s 255 -ts 128 --depth 4 -i 40 " + flags)["bytes_moved"].get<Index>();
  };
  constexpr Index kSheet = Index{256} * 256 * 16;
  const Index unwatched = bytes_moved("");
  // Steps 10, 20 and 30. The start is at home, and the end comes home anyway.
  BOOST_TEST(bytes_moved("--frames pictures -r 10") == unwatched + 3 * kSheet);
  // One after each of the ten rounds, at the most.
  const Index saved = bytes_moved("--checkpoint saved --checkpoint-every 1e-9") - unwatched;
  BOOST_TEST((saved >= kSheet && saved <= 9 * kSheet && saved % kSheet == 0), saved);
}

BOOST_FIXTURE_TEST_CASE(the_apps_take_the_device_flags, Shell) {
  const auto cpu = json("ssandpile --devices cpu -s 32 -sh");
  for (const std::string flags : {"-o", "-g", "--ocl", "--gpu", "--devices opencl"}) {
    const auto report = json("ssandpile -s 32 -sh " + flags);
    BOOST_TEST((report["hash"] == cpu["hash"] && report["iterations"] == 242 && report["tasks"]["cpu"] == 0 &&
                report["scheduler"] == "dmda"),
               flags);
  }
  BOOST_TEST(json("asandpile -o -s 40 -wt opt -ts 30 --verify")["tasks"]["opencl"] > 0);
  BOOST_TEST(json("percolation --devices cpu,opencl --height 9")["devices"] == "cpu,opencl");
  BOOST_TEST(run("wave2d --list-devices").out.find("\nopencl ") != std::string::npos);
}

BOOST_FIXTURE_TEST_CASE(what_a_device_cannot_do_gets_a_sentence, Shell) {
  check_refused("OCL_ICD_VENDORS=/nonexistent wave2d --devices opencl", "no OpenCL device");
  check_refused("CUDA_VISIBLE_DEVICES=-1 wave2d --devices cpu,cuda", "CUDA");
  check_refused("STARPU_NOPENCL=0 wave2d --devices cpu,opencl", "STARPU_NOPENCL");
  check_refused("wave2d --devices cpu,tpu", "'tpu'");
  check_refused("wave2d --devices opencl --workers 2", "cpu is not among");
  check_refused("wave2d --devices cpu -o", "not both");
  check_refused("STARPU_LIMIT_OPENCL_MEM=8 wave2d --devices opencl -s 1000 -ts 1001", "use smaller tiles");

  Session session({.devices = kOpenCl});
  const auto check_unfit = [&](const device::Program& program, Index bytes, const std::string& naming) {
    BOOST_CHECK_EXCEPTION(session.prepare(program, bytes, 0), InputError, [&](const InputError& error) {
      return std::string(error.what()).find(naming) != std::string::npos;
    });
  };
  check_unfit({"broken", "__kernel void broken() { nonsense; }"}, 1, "nonsense");
  check_unfit({"wide", "", "cl_no_such_numbers"}, 1, "has no cl_no_such_numbers");
  check_unfit(wave_program(), Index{1} << 50, "smaller tiles");
}

// Oclgrind exits with 0 whatever it finds.
BOOST_FIXTURE_TEST_CASE(oclgrind_finds_no_race_or_overrun, Shell,
                        *boost::unit_test::precondition(has_oclgrind)) {
  for (const std::string job :
       {"ssandpile --cells 200x4 -tw 198 -i 3 --depth 2 --odometer n.npy",
        "asandpile --cells 5x5 --pile 90 -i 2",
        "wave2d -s 60x9 -tw 55 --depth 2 -i 3 --probe 3,3 --probe 4,57",
        "wave2d --plate -s 20x4 -tw 15 --depth 2 -i 2 --probe 0,20",
        "asandpile --lattice honeycomb --periodic xy --cells 70x6 -th 2 --sink 1,1 -i 3",
        "asandpile --cells 5x3x4 --periodic y --pile 90 -th 2 -i 2",
        "percolation --model bond --width 40x5 --replicas 2 -th 3 --height 3",
        "percolation --model bond --width 8300 --height 3",
        "percolation --width 70 -tw 64 --replicas 3 --height 3"}) {
    const auto report =
        json("STARPU_HOSTNAME=oclgrind oclgrind --data-races --log grind.log " + job + " --devices opencl");
    BOOST_TEST(report["tasks"]["opencl"] > 0);
    BOOST_TEST((folder.names().contains("grind.log") && read_file(folder / "grind.log").empty()),
               job << ": " << read_file(folder / "grind.log").substr(0, 900));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
