#include "scree/engine/spread.hpp"

#include <exception>

#include "scree/geometry/grid.hpp"

namespace scree::engine {
namespace {

constexpr Index kChunkBytes = Index{1} << 20;

// Takes the grid to the first rank, a chunk of rows after another.
class RowStream {
 public:
  RowStream(const runtime::Ranks& ranks, RawView grid, Bands bands)
      : ranks_(ranks),
        grid_(grid),
        bands_(bands),
        chunk_rows_(divide_up(kChunkBytes, grid.row_bytes())),
        chunk_({grid.width(), ranks.is_first() ? chunk_rows_ : 0}, grid.cell_bytes()) {}

  RawView row(Index index) {
    while (index >= rows_.bottom) take_next_chunk();
    return chunk_.view().window(Rect{0, index, grid_.width(), index + 1}.relative_to(rows_));
  }

  void drain() {
    while (rows_.bottom < grid_.height()) take_next_chunk();
  }

 private:
  void take_next_chunk() {
    rows_ = Rect{0, rows_.bottom, grid_.width(), rows_.bottom + chunk_rows_}.clipped(grid_.bounds());
    std::vector<runtime::Parcel> sent;
    std::vector<runtime::Parcel> received;
    bands_.for_each_holder(rows_, [&](Index holder, Rect part) {
      if (!ranks_.is_first()) {
        if (holder == ranks_.rank()) sent.push_back({0, grid_.window(part)});
      } else if (const RawView place = chunk_.view().window(part.relative_to(rows_)); holder == 0) {
        copy_cells(grid_.window(part), place);
      } else {
        received.push_back({holder, place});
      }
    });
    ranks_.exchange(sent, received);
  }

  const runtime::Ranks& ranks_;
  const RawView grid_;
  const Bands bands_;
  const Index chunk_rows_;
  const RawGrid chunk_;
  Rect rows_;
};

}  // namespace

void fetch(const runtime::Ranks& ranks, RawView from, RawView to, const std::function<Rect(Index)>& wanted) {
  const Bands bands = ranks.bands(from.extent());
  std::vector<runtime::Parcel> sent;
  std::vector<runtime::Parcel> received;
  for (Index rank = 0; rank < ranks.count(); ++rank) {
    const Rect part = wanted(rank).clipped(bands.of(ranks.rank()));
    if (rank != ranks.rank() && !part.empty()) sent.push_back({rank, from.window(part)});
  }
  const Rect own = wanted(ranks.rank());
  bands.for_each_holder(own, [&](Index holder, Rect part) {
    const RawView place = to.window(part.relative_to(own));
    if (holder != ranks.rank()) {
      received.push_back({holder, place});
    } else if (from.window(part).row(0) != place.row(0)) {
      copy_cells(from.window(part), place);
    }
  });
  ranks.exchange(sent, received);
}

Rect rows_near(const Bands& bands, Index rank, Index rows) {
  const Rect own = bands.of(rank);
  return Rect{own.left, own.top - rows, own.right, own.bottom + rows}.clipped(Rect::of(bands.grid));
}

void fetch_margin(const runtime::Ranks& ranks, RawView grid, Index rows) {
  if (!ranks.several()) return;
  const auto wanted = [&](Index rank) { return rows_near(ranks.bands(grid.extent()), rank, rows); };
  fetch(ranks, grid, grid.window(wanted(ranks.rank())), wanted);
}

void fetch_all(const runtime::Ranks& ranks, RawView grid) { fetch_margin(ranks, grid, grid.height()); }

void stream_to_first(const runtime::Ranks& ranks, RawView grid, const std::function<void(const Rows&)>& read,
                     std::optional<Bands> bands) {
  if (!ranks.several()) return read(rows_of(grid));
  RowStream stream(ranks, grid, bands.value_or(ranks.bands(grid.extent())));
  std::exception_ptr failure;
  try {
    if (ranks.is_first())
      read({grid.extent(), grid.cell_bytes(), [&](Index row) { return stream.row(row); }});
  } catch (...) {
    failure = std::current_exception();
  }
  stream.drain();
  ranks.together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace scree::engine
