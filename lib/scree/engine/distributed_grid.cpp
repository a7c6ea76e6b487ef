#include "scree/engine/distributed_grid.hpp"

#include "scree/runtime/slices.hpp"

namespace scree::engine {
namespace {

constexpr Index kChunkBytes = Index{1} << 20;

// Holds an exception back until the first rank has received all that the others are sending.
class DeferredFailure {
 public:
  void attempt(const std::function<void()>& action) noexcept {
    try {
      if (!failure_) action();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  void throw_on_all(const runtime::Ranks& ranks) const {
    ranks.together([this] {
      if (failure_) std::rethrow_exception(failure_);
    });
  }

 private:
  std::exception_ptr failure_;
};

// A part of a grid on the first rank. The memory serves one part after another.
class Chunk {
 public:
  Chunk(const DistributedView& grid, Extent size)
      : grid_(grid), storage_(grid.ranks().is_first() ? size : Extent{}, grid.view().cell_bytes()) {}

  RawView at(Rect part) const { return storage_.view().placed_at(part, grid_.extent()); }

  RawView gather(Rect part) const {
    move(part, true);
    return at(part);
  }
  void scatter(Rect part) const { move(part, false); }

 private:
  void move(Rect part, bool to_first) const {
    std::vector<runtime::MessageBuffer> in_chunk;
    std::vector<runtime::MessageBuffer> in_grid;
    grid_.blocks().for_each_holder(part, [&](Index holder, Rect cells) {
      if (!grid_.ranks().is_first()) {
        if (holder == grid_.ranks().rank()) in_grid.push_back({0, grid_.view().window(cells)});
      } else if (holder != 0) {
        in_chunk.push_back({holder, at(part).window(cells)});
      } else if (to_first) {
        copy_cells(grid_.view().window(cells), at(part).window(cells));
      } else {
        copy_cells(at(part).window(cells), grid_.view().window(cells));
      }
    });
    to_first ? grid_.ranks().exchange(in_grid, in_chunk) : grid_.ranks().exchange(in_chunk, in_grid);
  }

  const DistributedView& grid_;
  RawGrid storage_;
};

Extent chunk_size(RawView grid, bool whole_rows) {
  const Index cells = divide_up(kChunkBytes, grid.cell_bytes());
  const Index width = std::max<Index>(1, whole_rows ? grid.width() : std::min(grid.width(), cells));
  return {width, std::min(grid.height(), divide_up(cells, width))};
}

}  // namespace

DistributedView::DistributedView(RawView cells, const runtime::Ranks& ranks, std::optional<Extent> rank_grid)
    : cells_(cells),
      ranks_(ranks),
      blocks_{cells.extent(), rank_grid.value_or(ranks.rank_grid(cells.extent()))} {
  // A tile that juts out of its block by less than the ghosts is advanced where it lies, with no copy.
  const Extent own = blocks_.of(ranks.rank()).extent();
  const Index ghosts = std::max(kGhostCells, std::min(own.width, own.height) / kGhostCells);
  stored_ = ranks.addresses_whole_grids() ? cells.bounds() : with_ghosts(ghosts);
}

void DistributedView::for_each_slice(runtime::Session& session, const std::string& name,
                                     const std::function<void(Rect)>& body,
                                     std::optional<Rect> region) const {
  runtime::for_each_slice(session, name, block().clipped(region.value_or(block())), body);
}

void DistributedView::get(Index row, Index column, std::span<std::byte> cell) const {
  if (const std::byte* own = find(row, column)) std::copy_n(own, cell.size(), cell.begin());
  ranks_.broadcast(cell, blocks_.holder(row, column));
}

void DistributedView::copy_to(RawView to, const std::function<Rect(Index)>& wanted) const {
  std::vector<runtime::MessageBuffer> sent;
  std::vector<runtime::MessageBuffer> received;
  for (Index rank = 0; rank < ranks_.count(); ++rank) {
    const Rect part = wanted(rank).clipped(block());
    if (rank != ranks_.rank() && !part.empty()) sent.push_back({rank, cells_.window(part)});
  }
  blocks_.for_each_holder(wanted(ranks_.rank()).clipped(cells_.bounds()), [&](Index holder, Rect part) {
    if (holder != ranks_.rank()) {
      received.push_back({holder, to.window(part)});
    } else if (cells_.window(part).row(0) != to.window(part).row(0)) {
      copy_cells(cells_.window(part), to.window(part));
    }
  });
  ranks_.exchange(sent, received);
}

void DistributedView::fill_ghosts(Index depth) const {
  assert(depth <= kGhostCells);
  if (ranks_.several()) copy_to(cells_, [&](Index rank) { return blocks_.around(rank, depth); });
}

Fetched DistributedView::fetch_for(const DistributedView& target,
                                   const std::function<Rect(Rect)>& needed) const {
  if (!ranks_.several()) return {cells_};
  const auto wanted = [&](Index rank) {
    const Rect block = target.blocks_.of(rank).clipped(target.cells_.bounds());
    return block.empty() ? Rect{} : needed(block).clipped(cells_.bounds());
  };
  RawGrid storage(extent(), cells_.cell_bytes(), wanted(ranks_.rank()));
  copy_to(storage.view(), wanted);
  return {storage.view(), std::move(storage)};
}

void DistributedView::copy_from(const DistributedView& source, Index top, Index left) const {
  const Rect window{left, top, left + cells_.width(), top + cells_.height()};
  source.copy_to(cells_.placed_at(window, source.extent()), [&](Index rank) {
    return (ranks_.several() ? blocks_.of(rank) : cells_.bounds()).clipped(cells_.bounds()).placed_in(window);
  });
}

void DistributedView::copy_from(runtime::Session& session, const DistributedView& source) const {
  if (source.ranks().several()) return copy_from(source);
  for_each_slice(session, "copy_cells",
                 [&](Rect slice) { copy_cells(source.view().window(slice), cells_.window(slice)); });
}

void DistributedView::stream_to_first(const std::function<void(const Rows&)>& read) const {
  if (!ranks_.several()) return read(rows_of(cells_));
  const Extent size = chunk_size(cells_, true);
  const Chunk chunk(*this, size);
  Rect rows;
  const auto take_up_to = [&](Index row) {
    while (row >= rows.bottom) {
      rows = {0, rows.bottom, cells_.width(), std::min(rows.bottom + size.height, cells_.height())};
      chunk.gather(rows);
    }
  };
  const auto row_at = [&](Index row) {
    take_up_to(row);
    return chunk.at(rows).window({0, row, cells_.width(), row + 1});
  };
  DeferredFailure failure;
  if (ranks_.is_first()) failure.attempt([&] { read({extent(), cells_.cell_bytes(), row_at}); });
  take_up_to(cells_.height() - 1);
  failure.throw_on_all(ranks_);
}

void scan_on_first(const Scan& scan, const std::function<void(Rect, std::span<const RawView>)>& action) {
  const DistributedView& first = scan.read.front();
  const Rect all = first.view().bounds();
  std::vector<DistributedView> grids = scan.read;
  if (scan.written) grids.push_back(*scan.written);
  std::vector<RawView> cells(grids.size());
  if (!first.ranks().several()) {
    std::transform(grids.begin(), grids.end(), cells.begin(), [](const auto& grid) { return grid.view(); });
    return action(all, cells);
  }
  const Extent size = chunk_size(first.view(), scan.whole_rows);
  std::vector<Chunk> chunks;
  chunks.reserve(grids.size());
  for (const DistributedView& grid : grids) chunks.emplace_back(grid, size);
  DeferredFailure failure;
  for (Index top = 0; top < all.bottom; top += size.height) {
    for (Index left = 0; left < all.right; left += size.width) {
      const Rect part = Rect{left, top, left + size.width, top + size.height}.clipped(all);
      for (std::size_t i = 0; i < chunks.size(); ++i)
        cells[i] = i < scan.read.size() ? chunks[i].gather(part) : chunks[i].at(part);
      if (first.ranks().is_first()) failure.attempt([&] { action(part, cells); });
      if (scan.written) chunks.back().scatter(part);
    }
  }
  failure.throw_on_all(first.ranks());
}

}  // namespace scree::engine
