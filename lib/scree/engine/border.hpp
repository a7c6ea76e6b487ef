// Ties this rank's rounds to those of the ranks beside it, with no call that all must make.
//
// In each round a rank sends each neighbour the edges that its tiles wrote, and a bulletin: which tiles
// those were, and which of the neighbour's they woke. A tile on the border waits for the last round's
// bulletins; the others run on. Bulletins also carry news for everyone. In round r one goes to the rank
// 2^(r mod k) further on, so in any k = log2(ranks) rounds every rank hears from every other. All therefore
// know in the same round that the grid came to rest k rounds before.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>

#include "scree/engine/rounds.hpp"
#include "scree/engine/tile_store.hpp"

namespace scree::engine {

// Not for use by two threads at once.
class Border {
 public:
  // Swaps the edges as they are at the start.
  Border(const runtime::Ranks& ranks, TileStore& tiles, Rounds& rounds, Margins halo, Exchange exchange,
         Index first_round);

  // In place of Rounds::wake, for a tile of any rank.
  void wake(Turn turn);
  // Before Rounds::finish, with `advance` to follow. `stirred` is the task's.
  void finish(Turn turn, std::span<const Rect> stirred);

  // Sends what is due, and lets a round end. Returns the receipts of bulletins to post now; when one is done,
  // call `read` with its peer.
  std::vector<runtime::Transfer> advance(runtime::TaskGroup& group);
  void read(runtime::TaskGroup& group, Index peer, const std::function<void(Turn)>& wake);

  // Asks all ranks to stop as soon as they can agree on a round. That is the first round not to be run.
  void propose_stop();
  Index stop_round() const { return stop_round_; }

  // Ends the handles, which needs the workers awake.
  void release() { links_.clear(); }

 private:
  using Facing = std::map<Index, SideSet>;  // tiles, and the sides that the other rank reads

  struct Bulletin {
    explicit Bulletin(Index words) : cells(words), handle(View(cells.data(), Extent{words, 1})) {}
    std::vector<std::uint64_t> cells;
    runtime::Handle handle;
    std::atomic<bool> in_use = false;
  };

  struct Link {
    std::vector<std::pair<Index, SideSet>> ours, theirs;
    // For an even and an odd round: a bit for each of ours that ran, then for each of theirs that was woken.
    std::array<std::vector<std::uint64_t>, 2> marks;
    std::deque<Bulletin> outgoing;
    std::optional<Bulletin> incoming;
  };

  void find_links(Margins halo);
  void swap_first_edges();
  Link& link_to(Index peer);
  std::vector<Index> peers_in(Index round, Index direction) const;
  Index tag_of(Index round, Index slot) const;
  void admit(Turn turn);
  void send_bulletins(runtime::TaskGroup& group);

  const runtime::Ranks& ranks_;
  TileStore& tiles_;
  Rounds& rounds_;
  const Exchange exchange_;
  const Index first_round_;  // in the run, for the witnesses
  const Index rounds_to_spread_;
  std::map<Index, Link> links_;
  std::vector<Index> neighbours_;
  std::map<Index, std::vector<Index>> peers_of_;  // each tile on the border

  Index round_ = -1;   // the latest that has been opened
  bool sent_ = true;   // its bulletins
  bool held_ = false;  // it may not end yet
  Index awaited_ = 0;  // of its bulletins
  Index heard_ = 0;    // rounds whose bulletins have all come
  bool at_rest_ = false;
  std::array<Index, 2> unfinished_{};         // tasks on the border, by the parity of their round
  std::array<std::vector<Turn>, 2> waiting_;  // for bulletins
  std::vector<runtime::Transfer> unsent_edges_;

  Index last_busy_round_ = 0;
  Index stop_round_ = INT64_MAX;
};

}  // namespace scree::engine
