// The levels of a head start: one problem, again and again at half the size.
#pragma once

#include <vector>

#include "scree/sandpile/head_start/folded_start.hpp"
#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// Up to this side, plain toppling is over before a guess could be made.
inline constexpr Index kCoarsestSide = 64;
inline Index coarsest_side(const Domain& domain) {
  return kCoarsestSide / (domain.connectivity().is_solid() ? 2 : 1);
}

// The memory for a domain other than a rectangle, or for its odometer.
inline constexpr double kMaskedBytesPerCell = 64;
// The same for any but the open square grid.
inline constexpr double kLatticeBytesPerCell = 80;

struct Level : FoldedStart {
  Heights storage = {};  // of its sand, unless that is the start's own
  // In place of the sand: the problem is the recurrent equivalent of so many grains on every cell.
  std::optional<std::uint64_t> fill = {};
};

// The fold of every level: the start's own, `found`, less what a checkpoint has not kept to.
Fold fold_of_levels(const Fold& found, const engine::Hooks& hooks);
// As checkpoints hold it.
Index code_of(const Fold& fold);

// Coarsest first; at least two. The last may refer to `start`. The others get `coarse_fill`, if there is one.
std::vector<Level> hierarchy_of(runtime::Session& session, RawView start, const Census& census,
                                const Fold& fold, const Domain& domain,
                                std::optional<std::uint64_t> coarse_fill = {});
// The same for the identity of a rectangle.
std::vector<Level> hierarchy_of(const Fold& fold);

// For the work on one level, counted from 1: it has its own domain, the observer hears which it is, and only
// the last is shown.
Options options_at(Index level, const std::vector<Level>& hierarchy, const Options& options);

// The most memory that the levels take beside the start, for each cell of the whole.
double head_start_bytes_per_cell(const Fold& fold, const Options& options);
// Refuses too large a grid, or the user's tiles, before the coarser levels are solved. Throws InputError.
void check_room_for_levels(const runtime::Ranks& ranks, const Fold& fold, const Options& options);
void check_room_for_finest_tiles(const runtime::Session& session, Extent cells, const Options& options);

// While it lasts, traces show tasks as of that level.
class TracedLevel {
 public:
  TracedLevel(const runtime::Session& session, Index level) : effort_(session.effort()) {
    effort_.level = level;
  }
  TracedLevel(const TracedLevel&) = delete;
  TracedLevel& operator=(const TracedLevel&) = delete;
  ~TracedLevel() { effort_.level = 0; }

 private:
  runtime::Effort& effort_;
};

}  // namespace scree::sandpile
