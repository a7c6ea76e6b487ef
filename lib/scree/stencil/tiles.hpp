// A run's fields while the engine has them.
#pragma once

#include "scree/engine/simulation.hpp"
#include "scree/stencil/field_group.hpp"
#include "scree/stencil/kernel.hpp"
#include "scree/stencil/plan.hpp"
#include "scree/stencil/rule_checks.hpp"

namespace scree::stencil::detail {

class Tiles {
 public:
  Tiles(runtime::Session& session, const FieldList& fields, const Request& request, Job& job);

  // The fields that the rule advances, as one grid.
  const FieldGroup& written() const { return written_; }
  // Brings that up to date, from the engine or from the fields.
  void update();
  RuleInput input(Index step) const;

  // Hands the fields to the engine for calls of about that many steps, unless it has them in such tiles.
  void plan_for(Index steps, Index field_step);
  bool is_at_rest() const { return running_ && running_->simulation.at_rest(); }
  engine::Outcome advance(Index steps, const engine::Controls& controls);
  // Whether a read-only field may have changed since it was handed over.
  bool has_stale_read_only() const;

  void get(const Cells& field, Triple place, std::span<std::byte> cell);
  void synchronise();
  // Takes them from the engine, with no more of its results.
  void drop() { running_.reset(); }

 private:
  struct Running {
    Running(runtime::Session& session, const engine::DistributedView& grid, Job& job, engine::Plan chosen,
            const KernelSettings& settings)
        : plan(std::move(chosen)), kernel(job, settings), simulation(session, grid, kernel, plan) {}
    const engine::Plan plan;
    StencilKernel kernel;
    engine::Simulation simulation;
    bool is_synchronised = true;
  };

  void gather();

  runtime::Session& session_;
  const FieldList& fields_;
  const Request& request_;
  Job& job_;
  const FieldGroup written_;
  const RepeatedGrid repeated_{written_.grid(), job_.shape, job_.form};
  std::optional<FieldGroup> read_;
  std::optional<RepeatedGrid> read_repeated_;
  std::optional<engine::ReadOnlyCells> read_only_;
  Index read_version_ = 0;
  std::optional<Running> running_;
  Index planned_steps_ = 0;
};

}  // namespace scree::stencil::detail
