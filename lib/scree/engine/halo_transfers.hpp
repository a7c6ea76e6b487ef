// The halo exchange's messages as StarPU transfers, which the handles order among the tile tasks.
#pragma once

#include <atomic>
#include <deque>

#include "scree/engine/halo_exchange.hpp"
#include "scree/engine/tile_store.hpp"

namespace scree::engine {

// It lasts as long as the partition. Destroying it unregisters handles, so the workers must be awake then.
class HaloTransfers : public HaloTransport {
 public:
  // Exchanges the edges as they are at the start, so every rank must call this.
  HaloTransfers(const runtime::Ranks& ranks, const TaskSetup& setup, TileStore& tiles);

  const HaloLinks links;

  // `first_round` is the epoch's within the simulation, for traces.
  void begin_epoch(runtime::TaskGroup& group, Index first_round);

  void send_edges(Index peer, TileTaskId writer, SideSet sides) override;
  void receive_edges(Index peer, TileTaskId writer, SideSet sides) override;
  void send_activity(Index peer, Index round, std::span<const std::uint64_t> words) override;
  void receive_activity(Index peer, Index round, Index words) override;

  // Sends the edges, and returns the receipts of activity messages for the caller to post.
  std::vector<runtime::Transfer> flush();
  std::span<const std::uint64_t> activity_from(Index peer) const { return incoming_.at(peer).words; }

 private:
  struct Message {
    explicit Message(Index length) : words(length), handle(View(words.data(), Extent{length, 1})) {}
    std::vector<std::uint64_t> words;
    runtime::Handle handle;
    std::atomic<bool> in_use = false;
  };

  void exchange_first_edges(const runtime::Ranks& ranks);
  runtime::Transfer transfer_of(const runtime::Handle& handle, Index peer, Index round, Index slot) const;

  TileStore& tiles_;
  runtime::TaskGroup* group_ = nullptr;
  Index first_round_ = 0;
  std::map<Index, std::deque<Message>> outgoing_;  // by peer
  std::map<Index, Message> incoming_;
  std::vector<runtime::Transfer> unsent_edges_;
  std::vector<runtime::Transfer> receipts_;
};

}  // namespace scree::engine
