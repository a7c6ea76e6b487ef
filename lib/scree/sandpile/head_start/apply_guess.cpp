#include "scree/sandpile/head_start/apply_guess.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "codelets/sandpile/sweep.hpp"
#include "scree/runtime/slices.hpp"
#include "scree/sandpile/head_start/holes.hpp"
#include "scree/sandpile/head_start/neighbours.hpp"
#include "scree/sandpile/head_start/sink_distances.hpp"
#include "scree/sandpile/lattice/guess.hpp"

namespace scree::sandpile {
namespace {

// A sudden drop would heap sand along it, where the slow, wide kernel would have to clear it. So the margin
// fades in from the sink, and from cells at rest.
class LoweredGuess {
 public:
  LoweredGuess(const FoldedStart& start, View<const std::uint64_t> guess, std::uint64_t margin, Counts kind,
               Rect region)
      : whole_(start.fold.whole),
        guess_(guess),
        margin_(margin),
        kind_(kind),
        widest_ramp_(std::min(1 + start.domain.breadth(whole_) / 16, SinkDistances::kFarthest)),
        slope_(std::max(kGentlestSlope, margin / widest_ramp_)),
        to_sink_(start.domain, whole_, region.grown(1), widest_ramp_) {}

  // Part of one row. `drops` is room for as many values.
  void read(Rect cells, std::uint64_t* drops, std::uint64_t* lowered) const {
    find_drops(cells, drops);
    const std::uint64_t* guessed = &guess_(cells.top, cells.left);
    if (kind_ == Counts::natural) return lower_counts(guessed, drops, {lowered, lowered + cells.width()});
    std::transform(guessed, guessed + cells.width(), drops, lowered, std::minus());
  }

 private:
  static constexpr std::uint64_t kGentlestSlope = 12;

  std::uint64_t drop_at(Index from_sink) const {
    return from_sink > widest_ramp_ ? margin_ : std::min(margin_, slope_ * from_sink);
  }

  void find_drops(Rect cells, std::uint64_t* drops) const {
    if (const std::uint16_t* to_sink = to_sink_.from(cells.top, cells.left)) {
      std::transform(to_sink, to_sink + cells.width(), drops, [this](Index steps) { return drop_at(steps); });
      return;
    }
    const Index from_top_or_bottom = std::min(cells.top + 1, whole_.height - cells.top);
    std::fill_n(drops, cells.width(), drop_at(from_top_or_bottom));
    const Index ramp = std::min(from_top_or_bottom, widest_ramp_);
    for (Index column = cells.left; column < std::min(cells.right, ramp); ++column)
      drops[column - cells.left] = drop_at(column + 1);
    for (Index column = std::max(cells.left, whole_.width - ramp); column < cells.right; ++column)
      drops[column - cells.left] = drop_at(whole_.width - column);
  }

  const Extent whole_;
  const View<const std::uint64_t> guess_;
  const std::uint64_t margin_;
  const Counts kind_;
  const Index widest_ramp_;
  const std::uint64_t slope_;
  const SinkDistances to_sink_;
};

// Returns a bound on the heights' magnitudes. Those that don't fit are cut short.
std::uint64_t topple_slice(const FoldedStart& start, const LoweredGuess& guess, RawView heights, Rect slice,
                           std::span<std::uint64_t> top_row) {
  std::vector<std::uint64_t> drops(slice.width() + 2);
  std::vector<std::uint64_t> sums(slice.width());
  std::uint64_t bound = 0;
  const auto read = [&](Rect cells, std::uint64_t* counts) { guess.read(cells, drops.data(), counts); };
  for_each_row_with_neighbours<std::uint64_t>(start.fold, slice, 0, read, [&](Rect cells, auto counts) {
    const std::span grains(sums.data(), cells.width());
    const View row(sums.data(), cells.extent());
    convert_heights(start.sand.window(cells), row);
    if (start.sign == Sign::minus)
      std::transform(grains.begin(), grains.end(), grains.begin(), std::negate());
    bound |= add_laplacian_on(start.domain.sinks(cells), counts, grains.data());
    convert_heights(row, heights.window(cells));
    if (cells.top == 0) std::copy_n(counts.here, cells.width(), &top_row[cells.left]);
  });
  return bound;
}

// None if a height on the way does not fit the type.
template <class Height>
std::optional<PartlyToppled> apply_in(runtime::Session& session, const FoldedStart& start,
                                      const Odometer& guess, std::uint64_t margin, Counts kind) {
  const runtime::Ranks& ranks = session.ranks();
  const Fold& fold = start.fold;
  const engine::DistributedGridOf<Height> heights(fold.kept(), {ranks});
  std::vector<std::uint64_t> top_row(fold.whole.width);
  std::atomic<bool> fits = true;
  std::atomic<std::uint64_t> bound = kTallestStable;  // untoppling raises no cell above that
  heights.for_each_block([&](Rect block) {
    const LoweredGuess lowered(start, guess.view(), margin, kind, block);
    std::mutex mutex;
    std::vector<Index> slice_ends;
    runtime::for_each_slice(session, "sandpile_apply_guess", block, [&](Rect slice) {
      const std::uint64_t most = topple_slice(start, lowered, heights.view(), slice, top_row);
      bound |= most;
      // The first and last rows would take sand from other slices, so they wait.
      const Rect inner{slice.left, slice.top + 1, slice.right, slice.bottom - 1};
      if ((sizeof(Height) < 8 && most > HoleFiller<Height>::kDeepest) ||
          !HoleFiller(start, heights.view(), inner, top_row).fill_from(inner))
        fits = false;
      const std::lock_guard lock(mutex);
      slice_ends.insert(slice_ends.end(), {slice.top, slice.bottom - 1});
    });
    HoleFiller filler(start, heights.view(), block, top_row);
    for (const Index row : slice_ends)
      fits = fits && filler.fill_from({block.left, row, block.right, row + 1});
  });
  if (!ranks.all(fits) || !fill_holes_between_blocks(start, heights, top_row)) return std::nullopt;
  ranks.reduce(std::span(top_row), runtime::Reduction::sum);

  const std::uint64_t tallest = std::min(ranks.maximum(bound.load()), kMostGrains);
  Heights narrow(fold.kept(), bytes_to_hold(tallest_reachable(Order::asynchronous, tallest)), {ranks});
  narrow.for_each_slice(session, "sandpile_narrow", [&](Rect slice) {
    slice.left = fold.row_of(slice, slice.top).left;
    convert_heights(heights.view().window(slice), narrow.view().window(slice));
  });
  for (Index column = fold.kept().width; column < fold.whole.width; ++column)
    top_row[column] = top_row[fold.kept_column(column)];
  return PartlyToppled{std::move(narrow), std::move(top_row)};
}

}  // namespace

PartlyToppled apply_guess(runtime::Session& session, const FoldedStart& start, const Odometer& guess,
                          std::uint64_t margin, Counts kind) {
  if (!start.domain.is_open_square())
    return {lattice::apply_guess(session, start, guess, margin, kind),
            std::vector<std::uint64_t>(guess.extent().width)};
  guess.fill_ghosts(1);
  if (auto partly = apply_in<std::int16_t>(session, start, guess, margin, kind)) return std::move(*partly);
  return apply_in<std::int64_t>(session, start, guess, margin, kind).value();
}

}  // namespace scree::sandpile
