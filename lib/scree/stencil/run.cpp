#include "scree/stencil/run.hpp"

#include <fmt/format.h>

#include "scree/engine/driver.hpp"
#include "scree/geometry/error.hpp"
#include "scree/stencil/request.hpp"
#include "scree/stencil/state.hpp"
#include "scree/stencil/tiles.hpp"

namespace scree::stencil::detail {
namespace {

class StencilRun : public AnySimulation, engine::Run {
 public:
  // The request has been checked.
  StencilRun(runtime::Session& session, FieldList fields, Form form, Request request)
      : session_(session), fields_(std::move(fields)), form_(std::move(form)), request_(std::move(request)) {
    hand_fields_to(nullptr);
    const bool resumes = hooks_.holds("cells");
    if (ranks_.several()) tiles_.update();
    saved_ = hooks_.attach(state_);
    if (state_.steps < 0 || state_.steps > limit_)
      request_.checkpointer->refuse("it is past the last step of this run");
    if (resumes) {
      tiles_.written().scatter();
      count_steps(0);
      is_met_ = has_met_tolerance();
    }
    if (ranks_.several() && state_.steps < limit_)
      check_same_rule(ranks_, form_, request_, tiles_.input(state_.field_step));
    hand_fields_to(this);
  }
  StencilRun(const StencilRun&) = delete;
  StencilRun& operator=(const StencilRun&) = delete;
  ~StencilRun() override {
    // A rank that is failing alone would wait for the others for ever.
    if (ranks_.several() && std::uncaught_exceptions() > exceptions_at_start_) tiles_.drop();
    for (Cells* field : fields_.written) {
      try {
        if (field->is_held_by(this)) field->hand_to(nullptr);
      } catch (const std::exception& error) {
        std::fprintf(stderr, "Scree could not bring a field up to date: %s\n", error.what());
      }
    }
  }

  Outcome advance(Index steps) override {
    if (ranks_.several()) ranks_.check_same_call(fmt::format("advance({})", steps));
    if (steps < 0) throw InputError("Steps count from 0.");
    const Index first = state_.steps;
    last_ = first + std::min(steps, limit_ - first);
    take_fields();
    if (!is_finished()) {
      require_memory_for_samples();
      tiles_.plan_for(last_ - first, state_.field_step);
    }
    engine::drive(*this, hooks_, request_.progress);
    const bool at_rest = state_.is_at_rest || (state_.steps < last_ && !is_met_);
    if (at_rest && form_.checks_purity) check_rest_is_real();
    return {.steps = state_.steps - first, .at_rest = at_rest};
  }

  Index steps() const override { return state_.steps; }
  bool may_end() const {
    const bool has_tolerance = request_.reduction != nullptr && request_.reduction->tolerance;
    return request_.steps || has_tolerance || !(form_.uses.varies_in_time() || job_.has_points());
  }

  void save() override {
    if (hooks_.checkpointer() == nullptr) return synchronise();
    ranks_.check_same_call("save");
    take_fields();
    tiles_.update();
    hooks_.save(/*always=*/true);
  }

  void get(const Cells& field, Triple place, std::span<std::byte> cell) override {
    tiles_.get(field, place, cell);
  }
  void synchronise() override { tiles_.synchronise(); }
  void release() override {
    synchronise();
    tiles_.drop();
    is_met_ = state_.is_at_rest = false;
  }

 private:
  void hand_fields_to(TileHolder* holder) {
    for (Cells* field : fields_.written) field->hand_to(holder);
    state_.field_step = 0;
    for (const Cells* field : fields_.written) state_.field_step = std::max(state_.field_step, field->step);
  }

  void take_fields() {
    hand_fields_to(this);
    if (tiles_.has_stale_read_only()) release();
  }

  void count_steps(Index steps) {
    state_.steps += steps;
    state_.field_step += steps;
    for (Cells* field : fields_.written) field->step = state_.field_step;
  }

  bool has_met_tolerance() const {
    const Reduction* reduction = request_.reduction;
    return reduction != nullptr && reduction->is_met() && reduction->values.back().step == state_.field_step;
  }

  void require_memory_for_samples() const {
    if (request_.recording == nullptr || (request_.reduction != nullptr && request_.reduction->tolerance))
      return;
    const double bytes = static_cast<double>(last_ - state_.steps) *
                         static_cast<double>(request_.recording->places.size() * form_.cell.bytes);
    constexpr double kWorthAsking = 1 << 24;
    if (bytes > kWorthAsking)
      ranks_.require_memory(bytes * static_cast<double>(ranks_.count()), "The probes' recording");
  }

  // Once in a session for each rule, since it takes a while.
  void check_rest_is_real() {
    session_.measurement(std::string("purity of ") + form_.type_name, [this] {
      tiles_.update();
      ranks_.together([this] { check_pure(form_, tiles_.input(state_.field_step)); });
      return std::vector<double>();
    });
  }

  Index step() const override { return state_.steps; }
  bool is_finished() const override {
    return state_.steps == last_ || is_met_ || state_.is_at_rest || tiles_.is_at_rest();
  }

  void advance(Index stop, const engine::Controls& controls) override {
    const Index steps = std::min(std::min(stop, last_) - state_.steps, job_.longest_call(state_.field_step));
    job_.begin_call(state_.field_step, steps);
    const Index taken = tiles_.advance(steps, controls).steps;
    count_steps(taken);
    state_.is_at_rest = job_.end_call(taken, ranks_);
    is_met_ = has_met_tolerance();
  }

  runtime::Session& session_;
  const FieldList fields_;
  const runtime::Ranks& ranks_ = fields_.written.front()->ranks();
  const Form form_;
  const Request request_;
  const Index limit_ = request_.steps.value_or(INT64_MAX);
  const engine::Hooks hooks_{request_.checkpointer};
  const int exceptions_at_start_ = std::uncaught_exceptions();
  Job job_{form_, request_, *fields_.written.front()};
  Tiles tiles_{session_, fields_, request_, job_};
  State state_{form_, request_, tiles_.written().grid()};
  engine::Registration saved_;
  bool is_met_ = false;  // the tolerance, by the cells as they are
  Index last_ = 0;       // the step at which this call ends
};

}  // namespace

std::unique_ptr<AnySimulation> make_simulation(runtime::Session& session, const FieldList& fields, Form form,
                                               Request request) {
  check_request(session, fields, form, request);
  return std::make_unique<StencilRun>(session, fields, std::move(form), std::move(request));
}

Outcome run(runtime::Session& session, const FieldList& fields, Form form, Request request) {
  check_request(session, fields, form, request);
  StencilRun simulation(session, fields, std::move(form), std::move(request));
  if (!simulation.may_end())
    throw InputError(
        "A run with sources or probes, or whose rule uses the step or chance, never rests; give it `steps` "
        "or a tolerance.");
  const bool at_rest = simulation.advance(INT64_MAX).at_rest;
  simulation.save();
  return {simulation.steps(), at_rest};
}

}  // namespace scree::stencil::detail
