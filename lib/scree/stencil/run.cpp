#include "scree/stencil/run.hpp"

#include <fmt/format.h>

#include <utility>

#include "scree/engine/driver.hpp"
#include "scree/engine/simulation.hpp"
#include "scree/geometry/error.hpp"
#include "scree/stencil/kernel.hpp"
#include "scree/stencil/plan.hpp"
#include "scree/stencil/same_rule.hpp"

namespace scree::stencil::detail {
namespace {

void check_request(const runtime::Session& session, const Cells& cells, const Form& form,
                   const Request& request) {
  if (request.steps.value_or(0) < 0 || request.depth.value_or(1) < 1 ||
      (request.tile && Rect::of(*request.tile).empty()))
    throw InputError("Steps count from 0; a depth and a tile's sides from 1.");
  const auto [left, top, right, bottom] = form.boundaries;
  if ((left == BoundaryKind::periodic) != (right == BoundaryKind::periodic) ||
      (top == BoundaryKind::periodic) != (bottom == BoundaryKind::periodic))
    throw InputError("A periodic side needs a periodic one opposite.");
  const Index ranks = cells.ranks().count();
  if (session.ranks().count() != ranks ||
      (request.checkpointer != nullptr && request.checkpointer->ranks().count() != ranks))
    throw InputError("The session and the checkpointer must be made with the field's ranks.");
  if (session.cpu_workers() == 0 && !suits_accelerators(form, session.devices())) {
    throw InputError(session.devices().opencl && form.program->opencl_source == nullptr
                         ? "The rule has no OpenCL form; give it kOpenCl, or use the CPU."
                         : "The rule has no CUDA form; compile it with nvcc, or use the CPU.");
  }
}

// A halo reaches only the next copy of a periodic grid, so an axis shorter than the radius is repeated.
Extent repeated_extent(Extent grid, const Form& form) {
  const auto side = [&](Index length, bool wraps) {
    return wraps ? round_up(std::max(length, form.radius), length) : length;
  };
  const Periodic periodic = periodic_axes(form.boundaries);
  return {side(grid.width, periodic.columns), side(grid.height, periodic.rows)};
}

void fill_with_copies(const engine::DistributedView& from, const engine::DistributedView& to) {
  const Rect all = Rect::of(from.extent());
  const engine::Fetched source = from.fetch_for(to, [&](Rect block) {
    const bool across = to.extent().width > all.right;
    const bool down = to.extent().height > all.bottom;
    return Rect{across ? 0 : block.left, down ? 0 : block.top, across ? all.right : block.right,
                down ? all.bottom : block.bottom};
  });
  const Index bytes = from.view().cell_bytes();
  to.for_each_block([&](Rect block) {
    for (Index row = block.top; row < block.bottom; ++row) {
      for (Index column = block.left; column < block.right; ++column)
        std::memcpy(to.view().row(row) + column * bytes,
                    source.cells.row(row % all.bottom) + column % all.right * bytes, bytes);
    }
  });
}

// So that equal fields are equal bytes, in memory and in checkpoints.
void clear_padding(RawView cells, const Form& form) {
  for (Index row = 0; row < cells.height(); ++row) {
    for (std::byte* byte = cells.row(row); byte != cells.row(row) + cells.row_bytes();) {
      for (const std::byte bits : form.value_bits) *byte++ &= bits;
    }
  }
}

struct State {
  engine::DistributedView cells;
  Index steps = 0;  // that changed a cell

  void transfer(engine::Archive& archive) {
    archive.field("steps", steps);
    archive.field("cells", cells);
  }
};

class StencilRun : public AnySimulation, engine::Run {
 public:
  StencilRun(runtime::Session& session, Cells& cells, Form form, const Request& request)
      : session_(session), cells_(cells), form_(std::move(form)), request_(request), state_{cells.grid()} {
    const runtime::Ranks& ranks = cells.ranks();
    if (ranks.several()) {
      ranks.check_same_problem(fmt::format("rule {} on {}x{} cells, for {} steps", form_.type_name,
                                           state_.cells.extent().width, state_.cells.extent().height,
                                           limit_));
    }
    ranks.together([&] { check_request(session, cells, form_, request); });
    cells.hand_to(nullptr);
    saved_ = hooks_.attach(state_);
    if (state_.steps < 0 || state_.steps > limit_)
      request.checkpointer->refuse("it is past the last step of this run");
    if (state_.steps < limit_) check_same_rule(state_.cells, form_);
  }
  StencilRun(const StencilRun&) = delete;
  StencilRun& operator=(const StencilRun&) = delete;
  ~StencilRun() override {
    // A rank that is failing alone would wait for the others for ever.
    if (cells_.ranks().several() && std::uncaught_exceptions() > exceptions_at_start_) tiles_.reset();
    try {
      if (cells_.is_held_by(this)) cells_.hand_to(nullptr);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "Scree could not bring a field up to date: %s\n", error.what());
    }
  }

  Outcome advance(Index steps) override {
    if (steps < 0) throw InputError("Steps count from 0.");
    const Index first = state_.steps;
    last_ = first + std::min(steps, limit_ - first);
    cells_.hand_to(this);
    // Tiles that suit one step a call are wrong for a thousand.
    constexpr Index kSimilar = 8;
    if (const Index ahead = last_ - first;
        ahead > 0 && (ahead / kSimilar > planned_steps_ || planned_steps_ / kSimilar > ahead || !tiles_))
      plan_for(ahead);
    engine::drive(*this, hooks_);
    return {.steps = state_.steps - first, .at_rest = state_.steps < last_};
  }

  Index steps() const override { return state_.steps; }

  void save() override {
    synchronise();
    hooks_.save(/*always=*/true);
  }

  void get(Index row, Index column, std::span<std::byte> cell) override {
    tiles_ ? tiles_->simulation.get(row, column, cell) : state_.cells.get(row, column, cell);
  }

  void synchronise() override {
    if (!tiles_ || std::exchange(tiles_->is_synchronised, true)) return;
    tiles_->simulation.synchronise();
    if (repeated_) state_.cells.copy_from(*repeated_);
    if (form_.has_padding())
      state_.cells.for_each_block(
          [this](Rect block) { clear_padding(state_.cells.view().window(block), form_); });
  }

  void release() override {
    synchronise();
    tiles_.reset();
  }

 private:
  struct Tiles {
    Tiles(runtime::Session& session, const engine::DistributedView& grid, const Form& form,
          const engine::Plan& chosen)
        : plan(chosen),
          kernel(form, plan.depth, suits_accelerators(form, session.devices())),
          simulation(session, grid, kernel, plan) {}
    const engine::Plan plan;
    StencilKernel kernel;
    engine::Simulation simulation;
    bool is_synchronised = true;
  };

  void plan_for(Index steps) {
    if (const Extent extent = repeated_extent(state_.cells.extent(), form_);
        extent != state_.cells.extent() && !repeated_)
      repeated_.emplace(extent, form_.cell_bytes, engine::Layout{state_.cells.ranks()});
    const engine::DistributedView& grid = repeated_ ? *repeated_ : state_.cells;
    const engine::Plan plan = make_plan(session_, grid, form_, request_, steps);
    planned_steps_ = steps;
    if (tiles_ && tiles_->plan.tile == plan.tile && tiles_->plan.sharing == plan.sharing &&
        tiles_->plan.depth >= plan.depth)
      return;
    release();
    if (repeated_) fill_with_copies(state_.cells, grid);
    tiles_.emplace(session_, grid, form_, plan);
  }

  Index step() const override { return state_.steps; }
  bool is_finished() const override { return state_.steps == last_ || tiles_->simulation.at_rest(); }

  void advance(Index stop, const engine::Controls& controls) override try {
    tiles_->is_synchronised = false;
    state_.steps += tiles_->simulation.advance(std::min(stop, last_) - state_.steps, controls).steps;
  } catch (...) {
    tiles_.reset();
    throw;
  }

  runtime::Session& session_;
  Cells& cells_;
  const Form form_;
  const Request request_;
  const Index limit_ = request_.steps.value_or(INT64_MAX);
  const engine::Hooks hooks_{request_.checkpointer};
  const int exceptions_at_start_ = std::uncaught_exceptions();
  State state_;
  engine::Registration saved_;
  std::optional<engine::DistributedGrid> repeated_;
  std::optional<Tiles> tiles_;
  Index planned_steps_ = 0;
  Index last_ = 0;  // the step at which this call ends
};

}  // namespace

std::unique_ptr<AnySimulation> make_simulation(runtime::Session& session, Cells& cells, Form form,
                                               const Request& request) {
  return std::make_unique<StencilRun>(session, cells, std::move(form), request);
}

Outcome run(runtime::Session& session, Cells& cells, Form form, const Request& request) {
  StencilRun simulation(session, cells, std::move(form), request);
  const bool at_rest = simulation.advance(INT64_MAX).at_rest;
  simulation.save();
  return {simulation.steps(), at_rest};
}

}  // namespace scree::stencil::detail
