#include "scree/sandpile/rule.hpp"

#include <utility>

namespace scree::sandpile {

class TopplingRule::TileSurplus : public Surplus {
 public:
  TileSurplus(TopplingRule& rule, Rect padded) : rule_(rule), padded_(padded) {}

  void keep(Index row, Index column, std::uint64_t grains) noexcept override {
    const std::lock_guard lock(rule_.mutex_);
    rule_.surplus_.push_back({padded_.top + row, padded_.left + column, grains});
  }

 private:
  TopplingRule& rule_;
  Rect padded_;
};

std::string TopplingRule::name() const {
  return (settings_.order == Order::synchronous ? "ssandpile_" : "asandpile_") + name_of(settings_.kernel);
}

engine::Exchange TopplingRule::exchange() const {
  return settings_.order == Order::synchronous ? engine::Exchange::ghost : engine::Exchange::overflow;
}

Index TopplingRule::workspace_bytes(Extent padded, Index cell_bytes) const {
  return tile_workspace_bytes(settings_.kernel, settings_.order, padded, cell_bytes);
}

Rect TopplingRule::unrest(RawView cells) const { return find_unstable(cells); }

engine::TileReport TopplingRule::advance(const engine::TileStep& step) {
  std::vector<std::uint64_t> top_row(step.padded.top == 0 && !top_row_.empty() ? step.padded.width() : 0);
  TileSurplus surplus(*this, step.padded);
  const TileResult result = topple_tile(step.cells,
                                        {.kernel = settings_.kernel,
                                         .order = settings_.order,
                                         .sweeps = step.steps,
                                         .lazy = settings_.lazy,
                                         .owned = step.owned,
                                         .top_row_topplings = top_row.empty() ? nullptr : top_row.data(),
                                         .l1_bytes = l1_bytes_,
                                         .workspace = step.workspace},
                                        surplus);
  if (!top_row.empty()) {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < top_row.size(); ++i) top_row_[step.padded.left + i] += top_row[i];
  }
  return {result.unstable, result.last_toppling};
}

void TopplingRule::absorb(RawView overflow, const engine::TileStep& step, Rect where) {
  TileSurplus surplus(*this, step.padded);
  add_heights(overflow, step.cells, where, surplus);
}

std::vector<SurplusGrains> TopplingRule::take_surplus() {
  const std::lock_guard lock(mutex_);
  return std::exchange(surplus_, {});
}

}  // namespace scree::sandpile
