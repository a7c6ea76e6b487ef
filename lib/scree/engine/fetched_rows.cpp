#include "scree/engine/fetched_rows.hpp"

namespace scree::engine {
namespace {

using RowRange = FetchedRows::Range;

RowRange rows_held_whole(const DistributedView& grid, Index rank) {
  const Rect block = grid.blocks().of(rank);
  return block.width() == grid.extent().width ? RowRange{block.top, block.bottom} : RowRange{};
}

// The rectangles that hold `wanted`, without the rows of `held`.
std::vector<Rect> missing_rows(Extent grid, RowRange wanted, RowRange held) {
  if (wanted.end - wanted.first >= grid.height) wanted = {0, grid.height};
  std::vector<Rect> parts;
  for (const Index shift : {-grid.height, Index{0}, grid.height}) {
    const Rect rows{0, wanted.first + shift, grid.width, wanted.end + shift};
    for (const Rect side : {Rect{0, 0, grid.width, held.first}, Rect{0, held.end, grid.width, grid.height}}) {
      if (const Rect part = rows.clipped(side); !part.empty()) parts.push_back(part);
    }
  }
  return parts;
}

}  // namespace

FetchedRows::FetchedRows(const DistributedView& source, const DistributedView& target,
                         const std::function<Range(Rect)>& needed)
    : source_(source.view()), own_(rows_held_whole(source, source.ranks().rank())) {
  const runtime::Ranks& ranks = source.ranks();
  std::vector<runtime::MessageBuffer> sent;
  std::vector<runtime::MessageBuffer> received;
  for (Index rank = 0; ranks.several() && rank < ranks.count(); ++rank) {
    const Rect block = target.blocks().of(target.ranks().several() ? rank : 0);
    if (block.empty()) continue;
    for (const Rect rows : missing_rows(source.extent(), needed(block), rows_held_whole(source, rank))) {
      const Rect mine = rows.clipped(source.block());
      if (rank != ranks.rank()) {
        if (!mine.empty()) sent.push_back({rank, source_.window(mine)});
        continue;
      }
      const RawView copy =
          copies_.emplace_back(rows, RawGrid(source.extent(), source_.cell_bytes(), rows)).second.view();
      source.blocks().for_each_holder(rows, [&](Index holder, Rect part) {
        holder == rank ? copy_cells(source_.window(part), copy.window(part))
                       : received.push_back({holder, copy.window(part)});
      });
    }
  }
  ranks.exchange(sent, received);
}

FetchedRows::FetchedRows(const DistributedView& source, const DistributedView& target, Index reach)
    : FetchedRows(source, target, [reach](Rect block) {
        return Range{block.top - reach, block.bottom + reach};
      }) {}

RawView FetchedRows::copy_with(Index index) const {
  for (const auto& [rows, copy] : copies_) {
    if (rows.contains(index, 0)) return copy.view();
  }
  throw std::logic_error("A row was read that had not been fetched; this is a bug in Scree.");
}

}  // namespace scree::engine
