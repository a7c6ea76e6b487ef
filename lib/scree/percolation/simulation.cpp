#include "scree/percolation/simulation.hpp"

#include <fmt/format.h>

#include <mutex>

#include "codelets/percolation/chance.hpp"
#include "codelets/percolation/launch.hpp"
#include "codelets/programs.hpp"
#include "scree/geometry/error.hpp"

namespace scree::percolation {
namespace {

class PercolationRule : public engine::Rule {
 public:
  PercolationRule(const Dice& dice, const Lattice& lattice) : dice_(dice), lattice_(lattice) {}

  std::string name() const override { return "percolation_" + name_of(dice_.kind); }
  engine::Exchange exchange() const override { return engine::Exchange::ghost; }
  Index workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return percolation::workspace_bytes(padded);
  }

  Rect unrest(RawView cells) const override {
    const View<Word> words = cells.as<Word>();
    for (Index line = 0; line < words.height(); ++line) {
      if (std::any_of(words.row(line), words.row(line) + words.width(), [](Word word) { return word != 0; }))
        return words.bounds();
    }
    return {};
  }

  engine::TileReport advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override {
    count(step, advance_tile(job_for(step, cells.as<Word>(), workspace)));
    return {.restless = !unrest(cells.window(step.owned)).empty(), .last_change = step.steps};
  }

  const device::Program* device_program() const override { return &percolation_program(); }
  Index device_workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return percolation::device_workspace_bytes(padded);
  }

  engine::DeviceWork enqueue(const engine::TileStep& step, Index /*cell_bytes*/,
                             device::Queue& queue) override {
    const DeviceRows rows(queue, job_for(step, {nullptr, step.padded.extent()}, nullptr));
    return {rows.result(), [this, step, rows] {
              count(step, step.steps * step.owned.height());
              return engine::DeviceReport{rows.any_wet() ? step.owned : Rect{}, step.steps};
            }};
  }

  double updates() const {
    return line_updates_ * static_cast<double>(lattice_.replicas()) /
           static_cast<double>(lattice_.words().height());
  }

 private:
  TileJob job_for(const engine::TileStep& step, View<Word> words, std::byte* workspace) const {
    return {dice_,
            lattice_.ring(),
            words,
            step.owned.width(),
            step.padded.left,
            step.padded.top,
            lattice_.row + step.steps_before,
            step.steps,
            workspace};
  }

  void count(const engine::TileStep& step, Index line_steps) {
    const Index sites =
        std::min(step.owned.width() * kWordBits, lattice_.ring().width() - step.padded.left * kWordBits);
    const std::lock_guard lock(mutex_);
    line_updates_ += static_cast<double>(line_steps) * static_cast<double>(sites);
  }

  const Dice dice_;
  const Lattice& lattice_;
  std::mutex mutex_;
  double line_updates_ = 0;
};

}  // namespace

void check_height(Index rows) {
  if (rows > kMostRows) throw InputError(fmt::format("The height can be at most 2^48, not {}.", rows));
}

double advance_to(runtime::Session& session, Lattice& lattice, const Model& model, Index row,
                  const Settings& settings, const Progress& progress, const engine::PauseTest& wants_pause) {
  check_height(row);
  if (row < lattice.row) throw InputError("A lattice can't go back to an earlier row.");
  if (lattice.ranks().count() != session.ranks().count())
    throw std::invalid_argument("The lattice must be made with the session's ranks.");
  session.ranks().check_same_problem(fmt::format("percolation {} wide with p {}, p2 {} and seed {}",
                                                 lattice.ring().width(), model.p, model.p2.value_or(0),
                                                 model.seed));
  PercolationRule rule(dice_of(model), lattice);
  const View<Word> words = lattice.words();
  engine::Plan plan = make_plan(lattice.ring(), words.height(), settings, session);
  plan.bands = lattice.bands();
  session.ranks().require_memory(engine::overhead_bytes(rule, words.extent(), sizeof(Word), plan, session),
                                 "This tiling");

  // A long run first gets to the end of its epoch, so that its tasks need not skip into their streams.
  const Index epoch_end = round_up(lattice.row, kEpochRows);
  for (const Index stop : {row - lattice.row > 4 * plan.depth ? std::min(epoch_end, row) : row, row}) {
    if (stop == lattice.row) continue;
    plan.step_limit = stop - lattice.row;
    const engine::Outcome outcome = engine::run(
        session, words, rule, plan,
        [&](const engine::Progress& done) {
          if (progress) progress(lattice.row + done.steps);
        },
        wants_pause);
    lattice.row = outcome.paused ? lattice.row + outcome.steps_taken : stop;
    if (outcome.paused) break;
  }
  return session.ranks().sum(rule.updates());
}

}  // namespace scree::percolation
