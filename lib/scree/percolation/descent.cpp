#include "scree/percolation/descent.hpp"

#include <fmt/format.h>

#include <mutex>

#include "codelets/percolation/chance.hpp"
#include "codelets/percolation/launch.hpp"
#include "codelets/programs.hpp"
#include "scree/geometry/error.hpp"

namespace scree::percolation {

class PercolationKernel : public engine::Kernel, engine::DeviceForm {
 public:
  PercolationKernel(const Thresholds& thresholds, const Lattice& lattice)
      : thresholds_(thresholds), lattice_(lattice) {}

  std::string name() const override { return "percolation_" + name_of(thresholds_.kind); }
  engine::Forms forms() override { return {.device = this}; }
  Index workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return percolation::workspace_bytes(padded);
  }

  Rect active_region(RawView cells) const override {
    const View<Word> words = cells.as<Word>();
    for (Index line = 0; line < words.height(); ++line) {
      if (std::any_of(words.row(line), words.row(line) + words.width(), [](Word word) { return word != 0; }))
        return words.bounds();
    }
    return {};
  }

  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override {
    count(step, advance_tile(job_for(step, cells.as<Word>(), workspace)));
    return {.active = !active_region(cells.window(step.owned)).empty(), .last_change = step.steps};
  }

  const device::Program& program() const override { return percolation_program(); }
  Index device_workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return percolation::device_workspace_bytes(padded);
  }

  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index /*cell_bytes*/,
                               device::Queue& queue) override {
    const DeviceRows rows(queue, job_for(step, {nullptr, step.padded.extent()}, nullptr));
    return {rows.result(), [this, step, rows] {
              count(step, step.steps * step.owned.height());
              return engine::DeviceResult{rows.any_wet() ? step.owned : Rect{}, step.steps};
            }};
  }

  double updates() const {
    return line_updates_ * static_cast<double>(lattice_.replicas()) /
           static_cast<double>(lattice_.words().height());
  }

 private:
  TileJob job_for(const engine::TileStep& step, View<Word> words, std::byte* workspace) const {
    return {thresholds_,
            lattice_.ring(),
            words,
            step.owned.width(),
            step.padded.left,
            step.padded.top,
            first_row_ + step.steps_before,
            step.steps,
            workspace};
  }

  void count(const engine::TileStep& step, Index line_steps) {
    const Index sites =
        std::min(step.owned.width() * kWordBits, lattice_.ring().width() - step.padded.left * kWordBits);
    const std::lock_guard lock(mutex_);
    line_updates_ += static_cast<double>(line_steps) * static_cast<double>(sites);
  }

  const Thresholds thresholds_;
  const Lattice& lattice_;
  const Index first_row_ = lattice_.row;
  std::mutex mutex_;
  double line_updates_ = 0;
};

namespace {

std::unique_ptr<PercolationKernel> kernel_for(const Lattice& lattice, const Model& model) {
  lattice.ranks().check_same_problem(fmt::format("percolation {} wide with p {}, p2 {} and seed {}",
                                                 lattice.ring().width(), model.p, model.p2.value_or(0),
                                                 model.seed));
  return std::make_unique<PercolationKernel>(thresholds_of(model), lattice);
}

}  // namespace

Descent::Descent(runtime::Session& session, Lattice& lattice, const Model& model, const Settings& settings)
    : lattice_(lattice),
      kernel_(kernel_for(lattice, model)),
      plan_(make_plan(lattice.ring(), lattice.words().height(), settings, session)),
      simulation_(session, lattice.grid(), *kernel_, plan_) {}

Descent::~Descent() = default;

bool Descent::advance_to(Index row, const engine::Controls& controls) {
  check_height(row);
  if (row < lattice_.row) throw InputError("A lattice can't go back to an earlier row.");
  // A long run first gets to the end of its random streams, so that its tasks need not skip into theirs.
  if (row - lattice_.row > 4 * plan_.depth && lattice_.row % kStreamRows != 0)
    row = std::min(row, round_up(lattice_.row, kStreamRows));
  const engine::Outcome outcome = simulation_.advance(row - lattice_.row, controls);
  lattice_.row = outcome.paused ? lattice_.row + outcome.steps_taken : row;
  return outcome.paused;
}

double Descent::updates() const { return lattice_.ranks().sum(kernel_->updates()); }

}  // namespace scree::percolation
