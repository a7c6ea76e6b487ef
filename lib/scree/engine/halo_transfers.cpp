#include "scree/engine/halo_transfers.hpp"

#include <utility>

namespace scree::engine {
namespace {

constexpr Index kActivitySlot = 0;

// Calls `action(edge, its slot among a round's tags)`.
template <class Action>
void for_each_edge(Index tile, const TileData::Edges& edges, SideSet sides, const Action& action) {
  for (const Side side : kSides) {
    if (sides[side] && !edges.sides[side].cells.empty())
      action(edges.sides[side], 1 + tile * Index{kSides.size()} + side);
  }
}

}  // namespace

HaloTransfers::HaloTransfers(const runtime::Ranks& ranks, const TaskSetup& setup, TileStore& tiles)
    : links(setup.tiling, setup.plan.halo, tiles.owners(), ranks.rank(), ranks.count(),
            setup.forms.exchange()),
      tiles_(tiles) {
  for (const auto& [peer, link] : links.by_peer) {
    for (const auto& [tile, sides] : link.theirs) tiles.keep_remote_sides(tile, sides);
  }
  if (setup.forms.exchange() == Exchange::ghost) exchange_first_edges(ranks);
}

void HaloTransfers::exchange_first_edges(const runtime::Ranks& ranks) {
  struct Offer {
    Index tile, peer;
    SideSet sides;
  };
  std::vector<Offer> offers;
  for (const auto& [peer, link] : links.by_peer) {
    for (const auto& [tile, sides] : link.ours) {
      if (!tiles_.has_blank_edges(tile, sides)) offers.push_back({tile, peer, sides});
    }
  }
  std::vector<runtime::MessageBuffer> sent;
  std::vector<runtime::MessageBuffer> received;
  for (const Offer& offer : ranks.concatenate(offers)) {
    const bool ours = tiles_.owns(offer.tile);
    if (!ours && offer.peer != ranks.rank()) continue;
    for_each_edge(
        offer.tile, tiles_.data(offer.tile).edges_before(0), offer.sides,
        [&](const Edge& edge, Index /*slot*/) {
          (ours ? sent : received)
              .push_back({ours ? offer.peer : tiles_.owner(offer.tile), tiles_.as_sent(edge.handle.home())});
        });
  }
  ranks.exchange(sent, received);
}

void HaloTransfers::begin_epoch(runtime::TaskGroup& group, Index first_round) {
  group_ = &group;
  first_round_ = first_round;
}

runtime::Transfer HaloTransfers::transfer_of(const runtime::Handle& handle, Index peer, Index round,
                                             Index slot) const {
  // Far from the tags of a program that uses StarPU-MPI itself.
  constexpr Index kFirstTag = Index{1} << 62;
  // Ranks are never this many rounds apart.
  constexpr Index kRoundsInTags = 256;
  return {&handle, peer, kFirstTag + slot * kRoundsInTags + round % kRoundsInTags, first_round_ + round};
}

void HaloTransfers::send_edges(Index peer, TileTaskId writer, SideSet sides) {
  for_each_edge(writer.tile, tiles_.data(writer.tile).edges_before(writer.round + 1), sides,
                [&](const Edge& edge, Index slot) {
                  unsent_edges_.push_back(transfer_of(edge.handle, peer, writer.round, slot));
                });
}

void HaloTransfers::receive_edges(Index peer, TileTaskId writer, SideSet sides) {
  for_each_edge(writer.tile, tiles_.data(writer.tile).claim_edges(writer.round), sides,
                [&](const Edge& edge, Index slot) {
                  group_->receive(transfer_of(edge.handle, peer, writer.round, slot));
                });
}

void HaloTransfers::send_activity(Index peer, Index round, std::span<const std::uint64_t> words) {
  std::deque<Message>& pool = outgoing_[peer];
  const auto spare = std::find_if(pool.begin(), pool.end(), [](const Message& one) { return !one.in_use; });
  Message& message = spare != pool.end() ? *spare : pool.emplace_back(std::ssize(words));
  message.in_use = true;
  std::copy(words.begin(), words.end(), message.words.begin());
  runtime::Transfer transfer = transfer_of(message.handle, peer, round, kActivitySlot);
  transfer.then = [&message] { message.in_use = false; };
  group_->send(std::move(transfer));
}

void HaloTransfers::receive_activity(Index peer, Index round, Index words) {
  const Message& message = incoming_.try_emplace(peer, words).first->second;
  receipts_.push_back(transfer_of(message.handle, peer, round, kActivitySlot));
}

// Edges go after the activity message, since StarPU copies one once more if it comes before it is expected.
std::vector<runtime::Transfer> HaloTransfers::flush() {
  for (runtime::Transfer& edge : std::exchange(unsent_edges_, {})) group_->send(std::move(edge));
  return std::exchange(receipts_, {});
}

}  // namespace scree::engine
