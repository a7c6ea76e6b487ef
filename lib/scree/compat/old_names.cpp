#include "scree/compat/old_names.hpp"

#include "codelets/percolation/chance.hpp"
#include "codelets/wave/tile.hpp"
#include "scree/avalanche.hpp"
#include "scree/engine/simulation.hpp"
#include "scree/percolation/model.hpp"
#include "scree/runtime/slices.hpp"

namespace scree {

static_assert(percolation::kEpochRows == percolation::kStreamRows &&
              wave::kBandRows == wave::kWavefrontBlockRows);

namespace runtime {

void for_each_band(Session& session, const std::string& name, Extent extent,
                   const std::function<void(Rect)>& body) {
  for_each_slice(session, name, session.ranks().own_rows(extent), body);
}

void for_each_band_of(Session& session, const std::string& name, Rect rows,
                      const std::function<void(Rect)>& body) {
  for_each_slice(session, name, rows, body);
}

void for_each_row_in_stages(Session& session, const std::string& name, Extent extent,
                            std::span<const Stage> stages) {
  run_stages(session, name, Rect::of(extent), stages);
}

void for_each_row_in_stages_of(Session& session, const std::string& name, Rect all,
                               std::span<const Stage> stages) {
  run_stages(session, name, all, stages);
}

}  // namespace runtime

namespace engine {
namespace {

class RuleAsKernel : public Kernel, OverflowForm, StreamingForm, ResidentForm, DeviceForm {
 public:
  explicit RuleAsKernel(Rule& rule) : rule_(rule) {}

  Forms forms() override {
    if (rule_.exchange() == Exchange::overflow) return {.overflow = this};
    Forms forms{.resident = this, .divisible = rule_.divisible()};
    if (rule_.streams()) forms.streaming = this;
    if (rule_.device_program() != nullptr) forms.device = this;
    return forms;
  }

  std::string name() const override { return rule_.name(); }
  Index workspace_bytes(Extent padded, Index cell_bytes) const override {
    return rule_.workspace_bytes(padded, cell_bytes);
  }
  Rect active_region(RawView cells) const override { return rule_.unrest(cells); }
  TileResult advance(const TileStep& step, RawView cells, std::byte* workspace) override {
    return renamed(rule_.advance(step, cells, workspace));
  }
  void reached(Index steps) override { rule_.reached(steps); }
  void absorb(const TileStep& step, RawView cells, Patch overflow) override {
    rule_.absorb(step, cells, overflow);
  }
  TileResult advance_streaming(const TileStep& step, RawView body, std::span<const Patch> halo,
                               std::byte* workspace) override {
    return renamed(rule_.advance_streaming(step, body, halo, workspace));
  }
  Index resident_bytes(Extent padded) const override { return rule_.resident_bytes(padded); }
  std::optional<TileResult> advance_resident(const TileStep& step, std::byte* state, RawView body,
                                             std::span<const Patch> halo,
                                             std::span<const Patch> edges) override {
    const std::optional<TileReport> report = rule_.advance_resident(step, state, body, halo, edges);
    return report ? std::optional(renamed(*report)) : std::nullopt;
  }
  void write_back(const TileStep& step, std::byte* state, RawView body) override {
    rule_.write_back(step, state, body);
  }
  const device::Program& program() const override { return *rule_.device_program(); }
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override {
    return rule_.device_workspace_bytes(padded, cell_bytes);
  }
  DeviceLaunch enqueue(const TileStep& step, Index cell_bytes, device::Queue& queue) override {
    const DeviceWork work = rule_.enqueue(step, cell_bytes, queue);
    return {work.result, [read = work.read_report] {
              const auto [unrest, last_change] = read ? read() : DeviceReport{};
              return DeviceResult{unrest, last_change};
            }};
  }

 private:
  static TileResult renamed(TileReport report) { return {report.restless, report.last_change}; }

  Rule& rule_;
};

DistributedView in_bands(const runtime::Ranks& ranks, RawView grid, std::optional<Bands> bands = {}) {
  return {grid, ranks, bands.value_or(ranks.bands(grid.extent())).blocks(), grid.bounds()};
}

Plan with_boundaries(Plan plan) {
  if (plan.periodic.columns || plan.periodic.rows) plan.boundaries = boundaries_of(plan.periodic);
  return plan;
}

Outcome simulate(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan,
                 const std::optional<Loop>& loop, const Controls& controls) {
  RuleAsKernel kernel(rule);
  Simulation simulation(session, in_bands(session.ranks(), grid, plan.bands), kernel, with_boundaries(plan),
                        loop);
  const Outcome outcome = simulation.advance(plan.step_limit.value_or(INT64_MAX), controls);
  simulation.synchronise();
  return outcome;
}

}  // namespace

Outcome run(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Observer& observer,
            const PauseTest& wants_pause) {
  return simulate(session, grid, rule, plan, {}, {observer, wants_pause});
}

Outcome run_loops(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Loop& loop,
                  const Observer& observer, const PauseTest& wants_pause) {
  return simulate(session, grid, rule, plan, loop, {observer, wants_pause});
}

double overhead_bytes(const Rule& rule, Extent grid, Index cell_bytes, const Plan& plan,
                      const runtime::Session& session) {
  RuleAsKernel kernel(const_cast<Rule&>(rule));
  return simulation_bytes(session, grid, cell_bytes, kernel, with_boundaries(plan));
}

void stream_to_first(const runtime::Ranks& ranks, RawView grid, const std::function<void(const Rows&)>& read,
                     std::optional<Bands> bands) {
  (bands ? in_bands(ranks, grid, bands) : DistributedView(grid, ranks)).stream_to_first(read);
}

void fetch(const runtime::Ranks& ranks, RawView from, RawView to, const std::function<Rect(Index)>& wanted) {
  in_bands(ranks, from).copy_to(to.placed_at(wanted(ranks.rank()), from.extent()), wanted);
}

void fetch_margin(const runtime::Ranks& ranks, RawView grid, Index rows) {
  in_bands(ranks, grid).copy_to(grid, [&](Index rank) {
    return rows_near(ranks.bands(grid.extent()), rank, rows);
  });
}

Registration Hooks::keep(const std::string& name, RawGrid& grid) const {
  return attach_fields([name, &grid, checkpointer = keeper](Archive& archive) {
    if (!checkpointer->holds(name))
      return archive.field(name, DistributedView(grid.view(), checkpointer->ranks()));
    DistributedGrid saved;
    archive.resizable_field(name, saved);
    grid = std::move(saved);
  });
}

Registration Hooks::keep(const std::string& name, DistributedGrid& grid) const {
  return attach_fields([name, &grid, checkpointer = keeper](Archive& archive) {
    grid.distribute(checkpointer->ranks());
    archive.resizable_field(name, grid);
  });
}

Registration Hooks::keep(const std::string& name, RawView grid, Bands bands) const {
  return attach_fields([=, checkpointer = keeper](Archive& archive) {
    archive.field(name, in_bands(checkpointer->ranks(), grid, bands));
  });
}

void Hooks::pause(const Scene& scene) const {
  show(scene);
  if (keeper != nullptr) keeper->save_if_older_than(HUGE_VAL);
}

}  // namespace engine

avalanche::Result avalanche::drive(runtime::Session& session, const Experiment& experiment) {
  return run(session, experiment);
}

avalanche::Result avalanche::drive(runtime::Session& session, const Experiment& experiment,
                                   const Options& options) {
  return run(session, experiment, options);
}

percolation::Dice percolation::dice_of(const Model& model) { return thresholds_of(model); }

}  // namespace scree
