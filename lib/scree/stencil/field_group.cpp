#include "scree/stencil/field_group.hpp"

namespace scree::stencil::detail {

FieldGroup::FieldGroup(std::vector<const Cells*> fields, const CellForm& cell)
    : fields_(std::move(fields)), cell_(cell) {
  if (fields_.size() == 1) return;
  const Cells& first = *fields_.front();
  const Index bytes = first.shape().pencil() * cell.bytes;
  const Extent extent = first.shape().grid();
  first.ranks().require_memory(static_cast<double>(extent.cells()) * static_cast<double>(bytes),
                               "A copy of the fields, side by side,");
  first.ranks().together([&] { copy_.emplace(extent, bytes, engine::Layout{first.grid().ranks()}); });
}

void FieldGroup::move_members(bool to_copy) const {
  if (!copy_) return;
  const Index pencil = fields_.front()->shape().pencil();
  copy_->for_each_block([&](Rect block) {
    for (Index row = 0; row < block.height(); ++row) {
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        std::byte* member = copy_->view().window(block).row(row) + cell_.members[i].offset;
        const RawView own(fields_[i]->grid().view().window(block).row(row), {block.width() * pencil, 1}, 0,
                          cell_.members[i].bytes);
        visit_unsigned(own, [&, stride = cell_.bytes](auto values) {
          for (auto& value : std::span(values.row(0), values.width())) {
            to_copy ? std::memcpy(member, &value, sizeof(value)) : std::memcpy(&value, member, sizeof(value));
            member += stride;
          }
        });
      }
    }
  });
}

std::span<const std::byte> FieldGroup::part_of(const Cells& field, std::span<const std::byte> cell) const {
  if (!copy_) return cell;
  const Member member = cell_.members[std::ranges::find(fields_, &field) - fields_.begin()];
  return cell.subspan(member.offset, member.bytes);
}

Index FieldGroup::version() const {
  Index sum = 0;
  for (const Cells* field : fields_) sum += field->version();
  return sum;
}

RepeatedGrid::RepeatedGrid(const engine::DistributedView& original, const Shape& shape, const Form& form)
    : original_(original) {
  const auto side = [&](Axis axis) {
    const Index length = shape.size[axis];
    return form.wraps(axis) ? round_up(std::max(length, form.radius), length) : length;
  };
  if (const Extent extent{side(shape.across()), side(shape.down())}; extent != original.extent())
    copies_.emplace(extent, original.view().cell_bytes(), engine::Layout{original.ranks()});
}

void RepeatedGrid::fill() const {
  if (!copies_) return;
  const Rect all = Rect::of(original_.extent());
  const engine::Fetched source = original_.fetch_for(*copies_, [&](Rect block) {
    const bool across = copies_->extent().width > all.right;
    const bool down = copies_->extent().height > all.bottom;
    return Rect{across ? 0 : block.left, down ? 0 : block.top, across ? all.right : block.right,
                down ? all.bottom : block.bottom};
  });
  const Index bytes = original_.view().cell_bytes();
  copies_->for_each_block([&](Rect block) {
    for (Index row = block.top; row < block.bottom; ++row) {
      for (Index column = block.left; column < block.right; ++column)
        std::memcpy(copies_->view().row(row) + column * bytes,
                    source.cells.row(row % all.bottom) + column % all.right * bytes, bytes);
    }
  });
}

void RepeatedGrid::copy_back() const {
  if (copies_) original_.copy_from(*copies_);
}

}  // namespace scree::stencil::detail
