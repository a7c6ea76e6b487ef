#include "scree/stencil/sampler.hpp"

namespace scree::stencil::detail {
namespace {

class Sampler {
 public:
  Sampler(const Form& form, const Shape& shape, const Piece& cells, const Piece& read_only)
      : form_(form), size_(shape.size), cells_(cells), read_only_(read_only) {}

  // Most rules leave a uniform field alone, so these lie at the edge, and where the cells change.
  std::vector<std::byte> take(Index count) {
    const Box block = cells_.where;
    const Index bytes = form_.cell.bytes;
    const std::byte* before = nullptr;
    for (Index number = 0; !block.empty() && number < block.cells() / block.length(kColumns) && count > 0;
         ++number) {
      Triple place{block.low[kColumns], block.low[kRows] + number % block.length(kRows),
                   block.low[kLayers] + number / block.length(kRows)};
      const std::byte* first = cells_.at(place);
      const std::byte* end = first + block.length(kColumns) * bytes;
      const std::byte* change = std::mismatch(first + bytes, end, first).first;
      const bool is_new = change != end || found_.empty() || !std::equal(first, end, before);
      before = first;
      if (!is_new) continue;
      place[kColumns] += change == end ? 0 : (change - first) / bytes;
      Triple further_in = place;
      further_in[kColumns] = std::max(block.low[kColumns] + form_.radius,
                                      std::min(place[kColumns], block.high[kColumns] - 1 - form_.radius));
      if (append(place) || (block.contains(further_in) && append(further_in))) --count;
    }
    return found_;
  }

 private:
  // Null if another rank has it.
  const std::byte* cell_at(Triple place, bool is_read_only) const {
    for (const Axis axis : kAxes) {
      Index& index = place[axis];
      index = form_.wraps(axis) ? wrapped(index, size_[axis])
              : is_read_only    ? reflect_read_only(index, size_[axis])
                                : form_.reflect(axis, index, size_[axis]);
      if (index < 0 || index >= size_[axis]) return form_.outside_of(axis, index >= 0);
    }
    return cells_.where.contains(place) ? (is_read_only ? read_only_ : cells_).at(place) : nullptr;
  }

  // Returns false, and adds nothing, unless this rank has all of the neighbourhood.
  bool append(Triple centre) {
    const std::size_t start = found_.size();
    const auto place = std::as_bytes(std::span(centre));
    found_.insert(found_.end(), place.begin(), place.end());
    const auto [low, high] = Box::at(centre).grown(form_.radii());
    for (const CellForm* kind : {&form_.cell, &form_.read_only}) {
      for (Index layer = low[kLayers]; layer < high[kLayers] && kind->bytes > 0; ++layer) {
        for (Index row = low[kRows]; row < high[kRows]; ++row) {
          for (Index column = low[kColumns]; column < high[kColumns]; ++column) {
            const std::byte* cell = cell_at({column, row, layer}, kind == &form_.read_only);
            if (cell == nullptr) {
              found_.resize(start);
              return false;
            }
            found_.insert(found_.end(), cell, cell + kind->bytes);
          }
        }
      }
    }
    return true;
  }

  const Form& form_;
  const Triple size_;
  const Piece& cells_;
  const Piece& read_only_;
  std::vector<std::byte> found_;
};

}  // namespace

Index sample_bytes(const Form& form) {
  return Index{sizeof(Triple)} +
         Box::at({}).grown(form.radii()).cells() * (form.cell.bytes + form.read_only.bytes);
}

std::vector<std::byte> take_samples(const Form& form, const Shape& shape, const Piece& cells,
                                    const Piece& read_only, Index count) {
  return Sampler(form, shape, cells, read_only).take(count);
}

LoadedSample::LoadedSample(const Form& form, std::span<const std::byte> sample, Index step)
    : form_(form), lines_{layout_.line(memory_.data(), rows_)}, next_(form.cell.bytes) {
  std::memcpy(work_.place.data(), sample.data(), sizeof(Triple));
  sample = sample.subspan(sizeof(Triple));
  const auto load = [&](const LineLayout& layout, std::byte* memory, Index cell_bytes) {
    // A copy, since cells must be aligned.
    std::vector<std::byte> cells(size_[kColumns] * cell_bytes);
    for (Index row = 0; row < rows_ && cell_bytes > 0; ++row, sample = sample.subspan(cells.size())) {
      std::copy_n(sample.begin(), cells.size(), cells.begin());
      layout.put(cells.data(), lines_.emplace_back(layout.line(memory, row)), 0, size_[kColumns]);
    }
  };
  load(layout_, memory_.data(), form.cell.bytes);
  load(read_only_, memory_.data() + (rows_ + 1) * layout_.bytes(), form.read_only.bytes);

  work_.next = lines_.data();
  work_.old = {&lines_[1 + rows_ / 2], size_[kRows], layout_.pitch()};
  if (form.has_read_only()) work_.read_only = {work_.old.table + rows_, size_[kRows], read_only_.pitch()};
  work_.left = form.radius;
  work_.right = form.radius + 1;
  work_.place[kColumns] -= form.radius;
  work_.step = step;
  work_.key = key_of(0, step);
  draws_.draw_for(work_);
}

std::span<const std::byte> LoadedSample::evaluate() {
  form_.step_rows(form_.rule.data(), work_);
  layout_.get(next_.data(), lines_[0], form_.radius, 1);
  form_.cell.clear_padding(next_);
  return next_;
}

}  // namespace scree::stencil::detail
