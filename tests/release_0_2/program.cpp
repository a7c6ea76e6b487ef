// A program written against release 0.2.0. It must compile and print printed.txt in every later release, on
// any number of ranks, so never edit either file.
#include <codelets/avalanche/draws.hpp>
#include <codelets/avalanche/pile.hpp>
#include <codelets/avalanche/toppler.hpp>
#include <codelets/avalanche/workspace.hpp>
#include <codelets/cuda_kernels.hpp>
#include <codelets/instruction_set.hpp>
#include <codelets/percolation/chance.hpp>
#include <codelets/percolation/launch.hpp>
#include <codelets/percolation/ring.hpp>
#include <codelets/percolation/tile.hpp>
#include <codelets/programs.hpp>
#include <codelets/relay.hpp>
#include <codelets/sandpile/bits.hpp>
#include <codelets/sandpile/burn.hpp>
#include <codelets/sandpile/framed.hpp>
#include <codelets/sandpile/launch.hpp>
#include <codelets/sandpile/masked_multigrid.hpp>
#include <codelets/sandpile/multigrid.hpp>
#include <codelets/sandpile/scan.hpp>
#include <codelets/sandpile/sinks.hpp>
#include <codelets/sandpile/sweep.hpp>
#include <codelets/sandpile/tile.hpp>
#include <codelets/wave/flush_to_zero.hpp>
#include <codelets/wave/launch.hpp>
#include <codelets/wave/plain.hpp>
#include <codelets/wave/point.hpp>
#include <codelets/wave/tile.hpp>
#include <scree/avalanche/chains.hpp>
#include <scree/avalanche/drive.hpp>
#include <scree/avalanche/experiment.hpp>
#include <scree/avalanche/largest.hpp>
#include <scree/avalanche/statistics.hpp>
#include <scree/avalanche/tables.hpp>
#include <scree/avalanche/tally.hpp>
#include <scree/device/cuda.hpp>
#include <scree/device/opencl.hpp>
#include <scree/device/queue.hpp>
#include <scree/engine/balance.hpp>
#include <scree/engine/border.hpp>
#include <scree/engine/engine.hpp>
#include <scree/engine/fit.hpp>
#include <scree/engine/keeper.hpp>
#include <scree/engine/loops.hpp>
#include <scree/engine/rounds.hpp>
#include <scree/engine/rule.hpp>
#include <scree/engine/spread.hpp>
#include <scree/engine/stretch.hpp>
#include <scree/engine/tile_data.hpp>
#include <scree/engine/tile_store.hpp>
#include <scree/engine/tile_task.hpp>
#include <scree/engine/watch.hpp>
#include <scree/geometry/error.hpp>
#include <scree/geometry/grid.hpp>
#include <scree/geometry/ownership.hpp>
#include <scree/geometry/rect.hpp>
#include <scree/geometry/rows.hpp>
#include <scree/geometry/tiling.hpp>
#include <scree/geometry/view.hpp>
#include <scree/io/array_reader.hpp>
#include <scree/io/array_writer.hpp>
#include <scree/io/checkpoint.hpp>
#include <scree/io/input_file.hpp>
#include <scree/io/mask.hpp>
#include <scree/io/npy.hpp>
#include <scree/io/output_file.hpp>
#include <scree/io/paje.hpp>
#include <scree/io/palette.hpp>
#include <scree/io/picture.hpp>
#include <scree/io/png_array.hpp>
#include <scree/io/png_read.hpp>
#include <scree/io/png_rows.hpp>
#include <scree/io/spool.hpp>
#include <scree/io/text_array.hpp>
#include <scree/io/text_fields.hpp>
#include <scree/io/text_lines.hpp>
#include <scree/io/text_notes.hpp>
#include <scree/io/text_number.hpp>
#include <scree/io/text_table.hpp>
#include <scree/io/timing_csv.hpp>
#include <scree/io/trace_log.hpp>
#include <scree/io/trace_sort.hpp>
#include <scree/io/trace_spool.hpp>
#include <scree/io/wav.hpp>
#include <scree/percolation/critical.hpp>
#include <scree/percolation/journal.hpp>
#include <scree/percolation/lattice.hpp>
#include <scree/percolation/model.hpp>
#include <scree/percolation/observe.hpp>
#include <scree/percolation/picture.hpp>
#include <scree/percolation/plan.hpp>
#include <scree/percolation/simulation.hpp>
#include <scree/percolation/tangent.hpp>
#include <scree/runtime/accelerators.hpp>
#include <scree/runtime/bands.hpp>
#include <scree/runtime/core_share.hpp>
#include <scree/runtime/devices.hpp>
#include <scree/runtime/environment.hpp>
#include <scree/runtime/machine.hpp>
#include <scree/runtime/network.hpp>
#include <scree/runtime/ranks.hpp>
#include <scree/runtime/session.hpp>
#include <scree/runtime/startup.hpp>
#include <scree/runtime/stopwatch.hpp>
#include <scree/runtime/tasks.hpp>
#include <scree/runtime/team.hpp>
#include <scree/runtime/trace.hpp>
#include <scree/runtime/witness.hpp>
#include <scree/sandpile/domain.hpp>
#include <scree/sandpile/group.hpp>
#include <scree/sandpile/head_start/apply_guess.hpp>
#include <scree/sandpile/head_start/finish.hpp>
#include <scree/sandpile/head_start/fold.hpp>
#include <scree/sandpile/head_start/forecast.hpp>
#include <scree/sandpile/head_start/ladder.hpp>
#include <scree/sandpile/head_start/levels.hpp>
#include <scree/sandpile/head_start/masked_poisson.hpp>
#include <scree/sandpile/head_start/payoff.hpp>
#include <scree/sandpile/head_start/poisson.hpp>
#include <scree/sandpile/head_start/potential.hpp>
#include <scree/sandpile/head_start/proof.hpp>
#include <scree/sandpile/head_start/recurrent.hpp>
#include <scree/sandpile/head_start/resample.hpp>
#include <scree/sandpile/head_start/shore.hpp>
#include <scree/sandpile/heights.hpp>
#include <scree/sandpile/mirror.hpp>
#include <scree/sandpile/odometer.hpp>
#include <scree/sandpile/picture.hpp>
#include <scree/sandpile/plan.hpp>
#include <scree/sandpile/rule.hpp>
#include <scree/sandpile/settings.hpp>
#include <scree/sandpile/stabilise.hpp>
#include <scree/sandpile/starts.hpp>
#include <scree/sandpile/topple.hpp>
#include <scree/sandpile/toppling.hpp>
#include <scree/sandpile/variants.hpp>
#include <scree/sandpile/verify.hpp>
#include <scree/stencil.hpp>
#include <scree/stencil/cells.hpp>
#include <scree/stencil/cuda_kernel.hpp>
#include <scree/stencil/field.hpp>
#include <scree/stencil/form.hpp>
#include <scree/stencil/form_of.hpp>
#include <scree/stencil/launch.hpp>
#include <scree/stencil/opencl_kernel.hpp>
#include <scree/stencil/padding.hpp>
#include <scree/stencil/parameters.hpp>
#include <scree/stencil/pass.hpp>
#include <scree/stencil/plan.hpp>
#include <scree/stencil/rows.hpp>
#include <scree/stencil/rule.hpp>
#include <scree/stencil/run.hpp>
#include <scree/wave/medium.hpp>
#include <scree/wave/modes.hpp>
#include <scree/wave/picture.hpp>
#include <scree/wave/plain.hpp>
#include <scree/wave/plan.hpp>
#include <scree/wave/probes.hpp>
#include <scree/wave/recording.hpp>
#include <scree/wave/rule.hpp>
#include <scree/wave/sheet.hpp>
#include <scree/wave/solve.hpp>
#include <scree/wave/sound.hpp>
#include <scree/wave/spectrum.hpp>
#include <scree/wave/starts.hpp>

// The standard library.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <iostream>
#include <numeric>

namespace {

using namespace scree;

struct Program {
  template <class... Values>
  void say(const char* what, const Values&... values) const {
    if (!ranks.is_first()) return;
    std::cout << what;
    ((std::cout << ' ' << values), ...) << '\n';
  }

  static std::uint64_t hashed(std::uint64_t hash, RawView cells) {
    for (Index row = 0; row < cells.height(); ++row) {
      for (const std::byte byte : std::span(cells.row(row), cells.row_bytes()))
        hash = hash * 1099511628211U + std::to_integer<std::uint64_t>(byte);
    }
    return hash;
  }

  std::uint64_t hash_of(RawView grid) const {
    std::uint64_t hash = 0;
    engine::stream_to_first(ranks, grid, [&](const Rows& rows) {
      for (Index row = 0; row < rows.extent.height; ++row) hash = hashed(hash, rows.row(row));
    });
    return hash;
  }

  // Weighs each height by its place, through this rank's own rows.
  std::uint64_t weight_of(RawView heights) const {
    const Rect own = ranks.own_rows(heights.extent());
    std::uint64_t sum = 0;
    for (Index row = own.top; row < own.bottom; ++row) {
      for (Index column = 0; column < heights.width(); ++column)
        sum += sandpile::height_at(heights, row, column) * (1 + 31 * row + column * column);
    }
    return ranks.sum(sum);
  }

  const runtime::Ranks ranks = runtime::Ranks::launched();
  runtime::Session session{
      {.workers = 1, .scheduler = "lws", .devices = runtime::Devices{.cpu = true}, .ranks = ranks}};
};

struct Drift {
  using Cell = double;
  static constexpr int kRadius = 1;
  double rate;
  Cell operator()(auto at) const {
    return at(0, 0) + rate * (at(-1, 0) + 2 * at(1, 1) + at(0, -1) - 4 * at(0, 0));
  }
};

struct Erode {
  using Cell = std::uint8_t;
  static constexpr int kRadius = 2;
  Cell operator()(auto at) const { return std::min(at(0, 0), at(-1, 2)); }
};

struct TaskCounter : runtime::Witness {
  void task_ran(const runtime::TaskRecord& task) noexcept override { tasks += task.tile.empty() ? 0 : 1; }
  void transferred(const runtime::TransferRecord& /*transfer*/) noexcept override {}
  std::atomic<Index> tasks = 0;
};

void use_stencils(Program& p) {
  const auto ramp = [](Index row, Index column) { return static_cast<double>((row * 7 + column * 3) % 16); };
  stencil::Field<double> plate({90, 70}, ramp);
  plate.set(3, 4, 100);
  TaskCounter counter;
  p.session.add_witness(counter);
  const std::vector<runtime::Witness*>& witnesses = p.session.witnesses();
  p.say("witnesses", witnesses.size());
  runtime::Trace trace(p.session);
  const stencil::Outcome outcome = stencil::run(
      p.session, plate, Drift{.rate = 0.125},
      {.steps = 12, .periodic = {.columns = true}, .outside = 20, .tile = Extent{30, 35}, .depth = 4});
  trace.write("heat.paje");
  p.session.remove_witness(counter);
  p.say("drift", outcome.steps, outcome.at_rest, plate.get(4, 4), plate.reduce(0.0),
        p.ranks.sum(counter.tasks.load()));

  plate.write_npy("plate.npy");
  const auto bytes = stencil::Field<std::uint8_t>::read_npy(
      "plate.npy", [](double x) { return static_cast<std::uint8_t>(x); });
  std::uint64_t hash = 0;
  bytes.read_rows([&](Index row, std::span<const std::uint8_t> cells) {
    hash = 31 * hash + row + std::accumulate(cells.begin(), cells.end(), 0);
  });
  p.say("bytes", hash, bytes.extent().width,
        bytes.reduce(0, [](int a, int b) { return (3 * a + b) % 1009; }));

  stencil::Field<std::uint8_t> alone({40, 9}, 5, runtime::Ranks());
  stencil::Field<std::uint8_t> shared({40, 9}, 5);
  const auto [steps, at_rest] = stencil::run(p.session, shared, Erode());
  p.say("erode", steps, at_rest, shared.reduce(0), alone.reduce(0));

  stencil::Options<double> options;
  options.steps = 5;
  engine::Checkpoints checkpoints{.problem = "drift", .save_to = "drift.ckpt", .interval_seconds = 60};
  engine::Keeper saver(checkpoints, plate.ranks());
  options.keeper = &saver;
  stencil::run(p.session, plate, Drift{.rate = 0.25}, options);
  checkpoints.resume_from = "drift.ckpt";
  engine::Keeper loader(checkpoints, plate.ranks());
  stencil::Field<double> blank({90, 70});
  const Index in_all =
      stencil::run(p.session, blank, Drift{.rate = 0.25}, {.steps = 9, .keeper = &loader}).steps;
  p.say("resumed", in_all, blank.reduce(0.0));
  try {
    blank.get(70, 0);
  } catch (const InputError& error) {
    p.say("refused:", error.what());
  }
}

// Stops the run once it has been shown so many scenes.
struct Stopper : engine::Spectator {
  Stopper(engine::Keeper& stopped, Index scenes) : keeper(stopped), left(scenes) {}
  void show(const engine::Scene& scene) override {
    scene.draw([&](const io::Picture& picture) { hash = io::hash_of(picture); });
    step = scene.step;
    if (--left == 0) keeper.ask_to_stop(SIGTERM);
  }
  Index next_stop(Index from) const override { return from + 10; }
  bool wants_pause() const override { return false; }
  engine::Keeper& keeper;
  Index left;
  Index step = 0;
  std::string hash;
};

void use_sandpile(Program& p) {
  sandpile::Options options{.settings = {.order = sandpile::Order::synchronous,
                                         .kernel = sandpile::kernel_named("bits"),
                                         .tile_width = 20,
                                         .tile_height = 16,
                                         .depth = 3},
                            .keep_start = true,
                            .keep_odometer = true};
  // Made without the ranks, and filled whole on each.
  sandpile::Heights start = sandpile::make_heights({50, 41}, 900);
  for (Index row = 0; row < 41; ++row) sandpile::set_height(start.view(), row, row, 20 * row);
  const sandpile::Stabilised done = sandpile::stabilise(p.session, std::move(start), options);
  const Grid<std::uint64_t>& odometer = done.odometer;
  sandpile::verify(done.start.view(), done.heights.view(), odometer.view(), done.stable, p.ranks);
  p.say("toppled", done.iterations, done.grains, p.weight_of(done.heights.view()), p.hash_of(odometer.view()),
        done.plan.tile.width, done.plan.depth, done.plan.lazy, done.guessed,
        static_cast<std::uint64_t>(sandpile::total_topplings(odometer.view(), p.ranks)));

  sandpile::Options guessing{.head_start = sandpile::HeadStart::always};
  Index levels = 0;
  guessing.observer = [&](const sandpile::Status& status) {
    levels = status.levels + 0 * status.toppling.steps;
  };
  const RawGrid identity = sandpile::identity(p.session, {200, 150}, guessing).heights;
  const auto twice = sandpile::add(p.session, identity.view(), identity.view());
  p.say("identity", levels, p.weight_of(identity.view()), p.weight_of(twice.heights.view()),
        sandpile::take_census(p.session, identity.view()).grains);

  sandpile::Options round;
  round.domain = sandpile::Domain::disc({60, 60});
  const auto minus = sandpile::inverse(
      p.session, sandpile::with_pile(sandpile::filled_start({60, 60}, 1, p.ranks), 500, p.ranks), round);
  const auto same =
      sandpile::recurrent_equivalent(p.session, sandpile::named_start("DIM", {60, 60}, p.ranks), round);
  const sandpile::Heights heap = sandpile::heaped(p.session, minus.heights.view(), same.heights.view());
  p.say("disc", p.weight_of(heap.view()),
        sandpile::is_recurrent(p.session, minus.heights.view(), round.domain));

  engine::Keeper keeper({.problem = "my pile", .save_to = "pile.ckpt"}, p.ranks);
  Stopper stopper(keeper, 4);
  sandpile::Options watched{.settings = {.order = sandpile::Order::synchronous},
                            .watch = {.keeper = &keeper}};
  watched.watch.spectators.push_back(&stopper);
  Index own = 7;
  try {
    const engine::Kept kept = watched.watch.keep("own number", own);
    sandpile::pile_on_plane(p.session, 3000, 0, watched);
  } catch (const engine::Stopped& stop) {
    p.say("stopped", stop.signal, stopper.step, stopper.hash);
  }
  engine::Keeper loader({.problem = "my pile", .resume_from = "pile.ckpt"}, p.ranks);
  const engine::Watch watch{&loader};
  own = 0;
  const bool held = watch.holds("own number");
  const engine::Kept kept = watch.keep("own number", own);
  const auto pile =
      sandpile::pile_on_plane(p.session, 3000, 0, {.settings = watched.settings, .watch = {&loader}});
  p.say("pile", held, own, pile.iterations, pile.place.left, p.weight_of(pile.heights.view()));

  engine::stream_to_first(p.ranks, pile.heights.view(), [&](const Rows& rows) {
    io::write_array("pile.csv", rows, {.format = io::output_format("pile.csv")});
  });
  sandpile::draw_on_first(p.ranks, pile.heights.view(), [](const io::Picture& picture) {
    io::write_png("pile.png", io::enlarged(picture, 2));
  });
  const sandpile::Heights read = sandpile::read_start("pile.csv", p.ranks);
  const sandpile::Domain shape = sandpile::Domain::read("pile.csv");
  const sandpile::Heights whole = sandpile::read_start("pile.png");
  p.say("files", p.weight_of(read.view()), io::open_array("pile.csv")->extent().width, shape.contains(0, 0),
        io::hash_of(io::reduced(sandpile::picture_of(whole.view()), 16)),
        int{io::Palette::named("easypap").colour(1, 3).green}, io::Spool().path().empty());
}

void use_wave(Program& p) {
  wave::Sheet sheet({48, 40}, p.ranks);
  sheet.cut_round();
  wave::strike(sheet, sheet.moving_point_near(0.4, 0.6), 9);
  double heard = 0;
  Index snapshots = 0;
  const wave::Options options{.medium = {.c = 0.25},
                              .steps = 50,
                              .solver = wave::Solver::tuned,
                              .settings = {.tile_width = 20, .tile_height = 11, .depth = 4},
                              .probes = {{20, 24}},
                              .listener =
                                  [&](Index first, View<const double> samples) {
                                    for (Index row = 0; row < samples.height(); ++row)
                                      heard += samples(row, 0) * static_cast<double>(first + row);
                                  },
                              .snapshot_interval = 15,
                              .snapshot = [&](Index step) { snapshots += step; }};
  const wave::Solved solved = wave::solve(p.session, sheet, options);
  const Rect own = sheet.own_rows();
  const double point = p.ranks.sum(own.contains(20, 0) ? sheet.points()(20, 30).now : 0);
  p.say("wave", solved.plan.depth, solved.updates, heard, snapshots, point,
        wave::energy(sheet, options.medium), wave::amplitude(sheet), p.hash_of(sheet.points()));
}

void use_percolation(Program& p) {
  const percolation::Model model{.kind = percolation::kind_named("bond"), .p = 0.66, .seed = 5};
  const percolation::Dice dice = percolation::dice_of(model);
  for (const Index replicas : {1, 9}) {
    percolation::Lattice lattice(700, replicas, percolation::Start::full, p.ranks);
    percolation::advance_to(
        p.session, lattice, model, 150, {.tile_width = 200}, [](Index /*row*/) {}, [] { return false; });
    Index wet = 0;
    for (Index site = 0; site < 700; ++site) {
      if (lattice.own_words().contains(0, site / percolation::kWordBits))
        wet += lattice.wet(0, site) ? site : 0;
    }
    const percolation::History history =
        percolation::follow(p.session, lattice, model, std::vector<Index>{200, 300});
    p.say("percolation", dice.seed, lattice.row, p.ranks.sum(wet), history.observations.front().density.value,
          percolation::observe(lattice).density.value, lattice.bands().grid.width);
  }
}

void use_avalanches(Program& p) {
  Index logged = 0;
  const avalanche::Result result =
      avalanche::drive(p.session, {.cells = {12, 9}, .drops = 3000, .chains = 5, .seed = 2},
                       {.log = [&](std::span<const avalanche::Drop> drops) { logged += std::ssize(drops); }});
  p.say("avalanches", logged, result.statistics.total.topplings, result.largest.number,
        Program::hashed(0, result.largest_odometer.view()));
}

// Each cell takes the value of its left neighbour, in each of the ways that a rule may be called.
class Shift : public engine::Rule {
 public:
  enum class Way { padded, streaming, resident };
  explicit Shift(Way way) : way_(way) {}
  std::string name() const override { return "shift"; }
  engine::Exchange exchange() const override { return engine::Exchange::ghost; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }
  Rect unrest(RawView cells) const override { return all_zero(cells) ? Rect{} : cells.bounds(); }
  bool divisible() const override { return false; }
  void reached(Index steps) override { last_reached = steps; }
  const device::Program* device_program() const override { return nullptr; }
  Index device_workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }
  engine::DeviceWork enqueue(const engine::TileStep& /*step*/, Index /*cell_bytes*/,
                             device::Queue& /*queue*/) override {
    return {.result = 0, .read_report = [] { return engine::DeviceReport{.unrest = {}, .last_change = 0}; }};
  }

  engine::TileReport advance(const engine::TileStep& step, RawView cells, std::byte* /*workspace*/) override {
    for (Index done = 0; done < step.steps; ++done) {
      for (Index row = 0; row < cells.height(); ++row) {
        std::shift_right(cells.row(row), cells.row(row) + cells.width(), 1);
        *cells.row(row) = {};
      }
    }
    return {.restless = !all_zero(cells.window(step.owned)), .last_change = step.steps};
  }

  bool streams() const override { return way_ == Way::streaming; }
  engine::TileReport advance_streaming(const engine::TileStep& step, RawView body,
                                       std::span<const engine::Patch> halo, std::byte* workspace) override {
    const RawGrid padded(step.padded.extent(), 1);
    copy_cells(body, padded.view().window(step.owned));
    for (const auto& [where, cells] : halo) copy_cells(cells, padded.view().window(where));
    const engine::TileReport report = advance(step, padded.view(), workspace);
    copy_cells(padded.view().window(step.owned), body);
    return report;
  }

  Index resident_bytes(Extent padded) const override {
    return way_ == Way::resident ? 1 + padded.cells() : 0;
  }
  std::optional<engine::TileReport> advance_resident(const engine::TileStep& step, std::byte* state,
                                                     RawView body, std::span<const engine::Patch> halo,
                                                     std::span<const engine::Patch> edges) override {
    const RawView padded = padded_in(step, state);
    if (std::exchange(*state, std::byte{1}) == std::byte{}) copy_cells(body, padded.window(step.owned));
    for (const engine::Patch& patch : halo) copy_cells(patch.cells, padded.window(patch.where));
    const engine::TileReport report = advance(step, padded, nullptr);
    for (const engine::Patch& edge : edges) copy_cells(padded.window(edge.where), edge.cells);
    return report;
  }
  void write_back(const engine::TileStep& step, std::byte* state, RawView body) override {
    if (std::exchange(*state, {}) != std::byte{}) copy_cells(padded_in(step, state).window(step.owned), body);
  }

  Index last_reached = 0;

 private:
  static RawView padded_in(const engine::TileStep& step, std::byte* state) {
    return {state + 1, step.padded.extent(), step.padded.width(), 1};
  }
  Way way_;
};

// A cell above 1 passes all but one grain to the cell below, through an overflow zone.
class Trickle : public engine::Rule {
 public:
  std::string name() const override { return "trickle"; }
  engine::Exchange exchange() const override { return engine::Exchange::overflow; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }
  Rect unrest(RawView cells) const override {
    return sandpile::find_tallest(cells) > 1 ? cells.bounds() : Rect{};
  }
  void absorb(const engine::TileStep& /*step*/, RawView cells, engine::Patch overflow) override {
    const auto to = cells.window(overflow.where).as<std::uint8_t>();
    for (Index row = 0; row < to.height(); ++row) {
      for (Index column = 0; column < to.width(); ++column)
        to(row, column) += overflow.cells.as<std::uint8_t>()(row, column);
    }
  }
  engine::TileReport advance(const engine::TileStep& step, RawView raw, std::byte* /*workspace*/) override {
    const auto cells = raw.as<std::uint8_t>();
    for (Index row = step.owned.top; row < step.owned.bottom; ++row) {
      for (Index column = step.owned.left; column < step.owned.right; ++column) {
        if (cells(row, column) <= 1) continue;
        if (row + 1 < cells.height()) cells(row + 1, column) += cells(row, column) - 1;
        cells(row, column) = 1;
      }
    }
    return {};
  }
};

void use_engine(Program& p) {
  for (const auto way : {Shift::Way::padded, Shift::Way::streaming, Shift::Way::resident}) {
    const Grid<std::uint8_t> grid({30, 20});
    for (Index row = 0; row < 20; ++row) grid.view()(row, row) = 1 + row;
    Shift rule(way);
    const engine::Plan plan{.tile = {10, 6},
                            .depth = 3,
                            .halo = {3, 0, 0, 0},
                            .step_limit = 17,
                            .lazy = false,
                            .periodic = {.columns = true},
                            .bands = Bands{{30, 20}, p.ranks.count()}};
    const engine::Observer observer = [](const engine::Progress& /*progress*/) {};
    const engine::PauseTest never = [] { return false; };
    const auto [steps, paused, taken] = engine::run(p.session, grid.view(), rule, plan, observer, never);
    p.say("shift", steps, paused, taken, p.ranks.maximum(rule.last_reached), p.hash_of(grid.view()),
          engine::overhead_bytes(rule, grid.extent(), 1, plan, p.session) > 0);
  }
  const Grid<std::uint8_t> sand({12, 40});
  sand.view()(2, 5) = 33;
  Trickle trickle;
  engine::run(p.session, sand.view(), trickle, {.tile = {4, 7}, .step_limit = {}});
  p.say("trickle", p.weight_of(sand.view()));

  std::vector<std::uint8_t> token{static_cast<std::uint8_t>(p.ranks.rank()), 0};
  const Index count = p.ranks.count();
  const std::vector<runtime::Parcel> sent{{(p.ranks.rank() + 1) % count, View(token.data(), Extent{1, 1})}};
  const std::vector<runtime::Parcel> received{
      {(p.ranks.rank() + count - 1) % count, View(&token[1], Extent{1, 1})}};
  p.ranks.exchange(sent, received);
  p.say("parcels", p.ranks.all((token[1] + 1) % count == token[0]));
}

}  // namespace

int main() try {
  std::cout.precision(12);
  Program program;
  for (const auto use : {use_stencils, use_sandpile, use_wave, use_percolation, use_avalanches, use_engine})
    use(program);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
