#include "scree/avalanche/largest.hpp"

namespace scree::avalanche {

std::span<std::uint64_t> Largest::odometer_words() const {
  return {reinterpret_cast<std::uint64_t*>(buffer_.data()),
          static_cast<std::size_t>(divide_up(cells_.cells(), 4))};
}

// A record is rare, about the logarithm of the drops, so it may cost the whole grid.
Drop Largest::offer(const Drop& drop, std::byte* pile, Dynamics& dynamics) {
  const std::lock_guard lock(mutex_);
  if (beats(drop, drop_)) {
    drop_ = drop;
    clear_cells(odometer());
    dynamics.record(pile, drop.site, odometer());
  }
  return drop_;
}

void Largest::agree(const runtime::Ranks& ranks) {
  const std::vector<Drop> drops = ranks.gather(drop_);
  const auto winner = std::min_element(drops.begin(), drops.end(), beats);
  if (std::count(drops.begin(), drops.end(), *winner) == ranks.count()) return;
  drop_ = *winner;
  ranks.broadcast(odometer_words(), winner - drops.begin());
}

}  // namespace scree::avalanche
