// Keeps this rank's rounds in step with those of the ranks beside it, with no collective call.
//
// In each round a rank sends each neighbour the edges that its tiles wrote, and an activity message: which
// tiles those were, and which of the neighbour's they woke. A tile beside another rank waits for the last
// round's activity messages; the others run on.
//
// The messages also spread the latest round in which any tile was awake. In round r, one more goes to the
// rank 2^(r mod k) further on, so in any k = log2(ranks) rounds every rank hears from every other. All
// therefore learn in the same round that the grid came to rest k rounds before.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "scree/engine/halo_links.hpp"
#include "scree/engine/rounds.hpp"

namespace scree::engine {

// What carries the messages. None of these calls waits.
class HaloTransport {
 public:
  virtual ~HaloTransport() = default;
  // The edges that a task wrote.
  virtual void send_edges(Index peer, TileTaskId writer, SideSet sides) = 0;
  virtual void receive_edges(Index peer, TileTaskId writer, SideSet sides) = 0;
  virtual void send_activity(Index peer, Index round, std::span<const std::uint64_t> words) = 0;
  // Once it has come, and this call has returned, it must be given to `HaloExchange::read`.
  virtual void receive_activity(Index peer, Index round, Index words) = 0;
};

// For one epoch, and one thread at a time.
class HaloExchange {
 public:
  HaloExchange(const HaloLinks& links, Exchange exchange, Rounds& rounds, HaloTransport& transport);

  // In place of Rounds::wake, for a tile of any rank. Every rank wakes all the tiles of round 0.
  void wake(TileTaskId task);
  // Before Rounds::finish, with the tiles that the task has woken; or once it is submitted, if those are
  // known.
  void finish(TileTaskId task, std::span<const Index> woken);
  // Calls `wake` for our tiles that the peer woke.
  void read(Index peer, std::span<const std::uint64_t> words, const std::function<void(TileTaskId)>& wake);
  // After any of those: sends the messages that are due, and lets a round end.
  void advance();

  // Asks all ranks to stop as soon as they can agree on a round. That is the first round not to be run.
  void propose_stop();
  Index stop_round() const { return stop_round_; }

 private:
  const HaloLink& link_to(Index peer) const;
  // For a round: a bit for each of ours that ran, then for each of theirs that was woken.
  std::vector<std::uint64_t>& message_to(Index peer, Index round);
  Index words_in_message(Index peer) const;
  std::vector<Index> peers_in(Index round, Index direction) const;
  void admit(TileTaskId task);
  void send_activity();

  const HaloLinks& links_;
  const Exchange exchange_;
  Rounds& rounds_;
  HaloTransport& transport_;
  const Index rounds_to_spread_;

  std::map<Index, std::array<std::vector<std::uint64_t>, 2>> messages_;  // by peer, and the round's parity
  Index round_ = -1;                                                     // the latest that has begun
  bool sent_ = true;                                                     // its activity messages
  bool held_ = false;                                                    // it may not end yet
  Index awaited_ = 0;                                                    // of its activity messages
  Index heard_ = 0;  // rounds whose activity messages have all come
  bool at_rest_ = false;
  std::array<Index, 2> unfinished_{};                 // tasks beside other ranks, by their round's parity
  std::map<Index, std::vector<TileTaskId>> waiting_;  // for activity messages, by round
  Index last_busy_round_ = 0;
  Index stop_round_ = INT64_MAX;
};

}  // namespace scree::engine
