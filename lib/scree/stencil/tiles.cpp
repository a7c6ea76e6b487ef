#include "scree/stencil/tiles.hpp"

#include <utility>

namespace scree::stencil::detail {

Tiles::Tiles(runtime::Session& session, const FieldList& fields, const Request& request, Job& job)
    : session_(session),
      fields_(fields),
      request_(request),
      job_(job),
      written_({fields.written.begin(), fields.written.end()}, job.form.cell) {
  if (fields.read.empty()) return;
  read_repeated_.emplace(read_.emplace(fields.read, job.form.read_only).grid(), job.shape, job.form);
}

void Tiles::gather() {
  written_.gather();
  if (!read_) return;
  for (const Cells* field : fields_.read) field->up_to_date();
  read_->gather();
  read_version_ = read_->version();
}

void Tiles::update() { running_ ? synchronise() : gather(); }

RuleInput Tiles::input(Index step) const {
  const auto block_of = [this](const engine::DistributedView& grid) {
    return job_.shape.piece_of(grid.block(), grid.view().window(grid.block()));
  };
  return {job_.shape, block_of(written_.grid()), read_ ? block_of(read_->grid()) : Piece{}, step};
}

bool Tiles::has_stale_read_only() const {
  return running_ && read_ && !session_.ranks().all(read_->version() == read_version_);
}

void Tiles::plan_for(Index steps, Index field_step) {
  // Tiles that suit one step a call are wrong for a thousand.
  constexpr Index kSimilar = 8;
  if (running_ && steps / kSimilar <= planned_steps_ && planned_steps_ / kSimilar <= steps) return;
  if (!running_) {
    gather();
    repeated_.fill();
    if (read_) {
      read_repeated_->fill();
      read_only_ = {&read_repeated_->grid(), sample_cell(read_repeated_->grid())};
    }
  }
  const engine::ReadOnlyCells* read_only = read_only_ ? &*read_only_ : nullptr;
  const auto [plan, tile_width] = make_plan(session_, repeated_.grid(), read_only, job_, request_, steps);
  planned_steps_ = steps;
  if (running_ && running_->plan.tile == plan.tile && running_->plan.sharing == plan.sharing &&
      running_->plan.depth >= plan.depth)
    return;
  synchronise();
  running_.emplace(session_, repeated_.grid(), job_, plan,
                   KernelSettings{plan.depth, tile_width, suits_accelerators(job_.form, session_.devices()),
                                  field_step, read_only});
}

engine::Outcome Tiles::advance(Index steps, const engine::Controls& controls) try {
  running_->is_synchronised = false;
  return running_->simulation.advance(steps, controls);
} catch (...) {
  drop();
  throw;
}

void Tiles::get(const Cells& field, Triple place, std::span<std::byte> cell) {
  if (!running_)
    return get_from_grid(job_.shape, place, cell,
                         std::bind_front(&engine::DistributedView::get, &field.grid()));
  std::vector<std::byte> whole(job_.form.cell.bytes);
  get_from_grid(job_.shape, place, whole, std::bind_front(&engine::Simulation::get, &running_->simulation));
  std::ranges::copy(written_.part_of(field, whole), cell.begin());
}

void Tiles::synchronise() {
  if (!running_ || std::exchange(running_->is_synchronised, true)) return;
  session_.ranks().check_same_call("the update of a field from its simulation");
  running_->simulation.synchronise();
  repeated_.copy_back();
  // So that equal fields are equal bytes, in memory and in checkpoints.
  const engine::DistributedView& grid = written_.grid();
  for (Index row = 0; job_.form.cell.has_padding() && row < grid.block().height(); ++row) {
    const RawView block = grid.view().window(grid.block());
    job_.form.cell.clear_padding({block.row(row), static_cast<std::size_t>(block.row_bytes())});
  }
  written_.scatter();
}

}  // namespace scree::stencil::detail
