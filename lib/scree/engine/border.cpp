#include "scree/engine/border.hpp"

#include <bit>
#include <utility>

namespace scree::engine {
namespace {

// A bulletin's words before its marks.
enum News { last_busy_round, stop_round_asked, kNewsWords };

constexpr Index kMarksInWord = 64;
// Ranks are never this many rounds apart.
constexpr Index kRoundsInTags = 256;

void set_mark(std::vector<std::uint64_t>& marks, Index mark) {
  marks[mark / kMarksInWord] |= std::uint64_t{1} << mark % kMarksInWord;
}

Index place_of(const std::vector<std::pair<Index, SideSet>>& tiles, Index tile) {
  return std::partition_point(tiles.begin(), tiles.end(),
                              [=](const auto& entry) { return entry.first < tile; }) -
         tiles.begin();
}

Index slot_of(Index tile, Side side) { return 1 + tile * Index{kSides.size()} + side; }

template <class Action>
void for_each_edge(const TileData::Edges& edges, SideSet sides, const Action& action) {
  for (const Side side : kSides) {
    if (sides[side] && !edges.sides[side].cells.empty()) action(side, edges.sides[side]);
  }
}

}  // namespace

Border::Border(const runtime::Ranks& ranks, TileStore& tiles, Rounds& rounds, Margins halo, Exchange exchange,
               Index first_round)
    : ranks_(ranks),
      tiles_(tiles),
      rounds_(rounds),
      exchange_(exchange),
      first_round_(first_round),
      rounds_to_spread_(static_cast<Index>(std::bit_width<std::uint64_t>(ranks.count() - 1))) {
  find_links(halo);
  if (exchange == Exchange::ghost) swap_first_edges();
  rounds_.hold(0);
}

void Border::find_links(Margins halo) {
  const Index across = std::max(halo.left, halo.right);
  const Index down = std::max(halo.top, halo.bottom);
  std::map<Index, std::pair<Facing, Facing>> facing;
  const Tiling& tiling = tiles_.tiling;
  for (Index tile = 0; tile < tiling.size(); ++tile) {
    if (!tiles_.owns(tile)) continue;
    const Rect own = tiling.bounds(tile);
    tiling.for_each_image(own.grown({across, down, across, down}), [&](Index other, Rect copy) {
      if (tiles_.owns(other)) return;
      const Rect image = tiling.bounds(other).placed_in(copy);
      auto& [ours, theirs] = facing[tiles_.owner(other)];
      ours[tile] |= SideSet().set(side_facing(own, image), !image.grown(halo).clipped(own).empty());
      theirs[other] |= SideSet().set(side_facing(image, own), !own.grown(halo).clipped(image).empty());
    });
  }
  for (const auto& [peer, tiles] : facing) {
    Link& link = links_[peer];
    link.ours.assign(tiles.first.begin(), tiles.first.end());
    link.theirs.assign(tiles.second.begin(), tiles.second.end());
    neighbours_.push_back(peer);
    for (const auto& [tile, sides] : link.ours) peers_of_[tile].push_back(peer);
    for (const auto& [tile, sides] : link.theirs) tiles_.mirror(tile, sides);
  }
}

void Border::swap_first_edges() {
  struct Offer {
    Index tile, peer;
  };
  std::vector<Offer> offers;
  for (const auto& [peer, link] : links_) {
    for (const auto& [tile, sides] : link.ours) {
      if (!tiles_.has_blank_edges(tile, sides)) offers.push_back({tile, peer});
    }
  }
  std::vector<runtime::Parcel> sent;
  std::vector<runtime::Parcel> received;
  for (const Offer offer : ranks_.concatenate(offers)) {
    const bool ours = tiles_.owns(offer.tile);
    if (!ours && offer.peer != ranks_.rank()) continue;
    const Index peer = ours ? offer.peer : tiles_.owner(offer.tile);
    const auto& facing = ours ? links_.at(peer).ours : links_.at(peer).theirs;
    for_each_edge(tiles_.data(offer.tile).edges_before(0), facing[place_of(facing, offer.tile)].second,
                  [&](Side /*side*/, const Edge& edge) {
                    (ours ? sent : received).push_back({peer, edge.storage.view()});
                  });
  }
  ranks_.exchange(sent, received);
}

Border::Link& Border::link_to(Index peer) {
  Link& link = links_[peer];
  if (!link.incoming) {
    const Index words = kNewsWords + divide_up(std::ssize(link.ours) + std::ssize(link.theirs), kMarksInWord);
    link.incoming.emplace(words);
    for (auto& marks : link.marks) marks.resize(words - kNewsWords);
  }
  return link;
}

// Those that this rank tells, for a direction of 1; or hears from, for -1.
std::vector<Index> Border::peers_in(Index round, Index direction) const {
  std::vector<Index> peers = neighbours_;
  const Index far =
      (ranks_.rank() + ranks_.count() + direction * (Index{1} << round % rounds_to_spread_)) % ranks_.count();
  if (!std::binary_search(peers.begin(), peers.end(), far)) peers.push_back(far);
  return peers;
}

Index Border::tag_of(Index round, Index slot) const {
  // Far from the tags of a program that uses StarPU-MPI itself.
  constexpr Index kFirstTag = Index{1} << 62;
  return kFirstTag + slot * kRoundsInTags + round % kRoundsInTags;
}

void Border::wake(Turn turn) {
  last_busy_round_ = std::max(last_busy_round_, turn.round);
  if (!tiles_.owns(turn.tile)) {
    // Every rank knows the first round's tiles.
    if (turn.round == 0) return;
    Link& link = link_to(tiles_.owner(turn.tile));
    set_mark(link.marks[(turn.round - 1) % 2], std::ssize(link.ours) + place_of(link.theirs, turn.tile));
  } else if (!peers_of_.contains(turn.tile)) {
    rounds_.wake(turn);
  } else if (turn.round > heard_) {
    waiting_[turn.round % 2].push_back(turn);
  } else {
    admit(turn);
  }
}

void Border::admit(Turn turn) {
  if (rounds_.wake(turn)) ++unfinished_[turn.round % 2];
}

void Border::finish(Turn turn, std::span<const Rect> stirred) {
  const auto peers = peers_of_.find(turn.tile);
  if (peers == peers_of_.end()) return;
  --unfinished_[turn.round % 2];
  for (const Index peer : peers->second) {
    // An overflow zone that stirs nothing is empty.
    bool matters = exchange_ == Exchange::ghost;
    for (const Rect cells : matters ? std::span<const Rect>() : stirred)
      tiles_.tiling.for_each_touching(cells,
                                      [&](Index tile) { matters = matters || tiles_.owner(tile) == peer; });
    if (!matters) continue;

    Link& link = link_to(peer);
    const Index place = place_of(link.ours, turn.tile);
    set_mark(link.marks[turn.round % 2], place);
    for_each_edge(tiles_.data(turn.tile).edges_before(turn.round + 1), link.ours[place].second,
                  [&](Side side, const Edge& edge) {
                    unsent_edges_.push_back({&edge.handle, peer, tag_of(turn.round, slot_of(turn.tile, side)),
                                             first_round_ + turn.round});
                  });
  }
}

void Border::send_bulletins(runtime::TaskGroup& group) {
  for (const Index peer : peers_in(round_, 1)) {
    Link& link = link_to(peer);
    std::vector<std::uint64_t>& marks = link.marks[round_ % 2];
    const auto spare = std::find_if(link.outgoing.begin(), link.outgoing.end(),
                                    [](const Bulletin& bulletin) { return !bulletin.in_use; });
    Bulletin& bulletin =
        spare != link.outgoing.end() ? *spare : link.outgoing.emplace_back(kNewsWords + std::ssize(marks));
    bulletin.in_use = true;
    bulletin.cells[last_busy_round] = last_busy_round_;
    bulletin.cells[stop_round_asked] = stop_round_;
    std::copy(marks.begin(), marks.end(), bulletin.cells.begin() + kNewsWords);
    std::fill(marks.begin(), marks.end(), 0);
    group.send({&bulletin.handle, peer, tag_of(round_, 0), first_round_ + round_,
                [&bulletin] { bulletin.in_use = false; }});
  }
}

std::vector<runtime::Transfer> Border::advance(runtime::TaskGroup& group) {
  std::vector<runtime::Transfer> receipts;
  while (!at_rest_) {
    if (!sent_ && unfinished_[round_ % 2] == 0) {
      send_bulletins(group);
      sent_ = true;
    } else if (held_ && sent_ && awaited_ == 0) {
      at_rest_ = last_busy_round_ <= round_ - rounds_to_spread_;
      held_ = false;
      rounds_.release(round_);
    } else if (rounds_.rounds_ended() > round_) {
      // Not sooner: a bulletin brings edges in place of some that the last round's tasks had yet to claim.
      rounds_.hold(++round_ + 1);
      sent_ = false;
      held_ = true;
      for (const Index peer : peers_in(round_, -1))
        receipts.push_back({&link_to(peer).incoming->handle, peer, tag_of(round_, 0), first_round_ + round_});
      awaited_ = std::ssize(receipts);
    } else {
      break;
    }
  }
  // After the bulletin, since StarPU copies an edge once more if it comes before it is expected.
  for (runtime::Transfer& edge : std::exchange(unsent_edges_, {})) group.send(std::move(edge));
  return receipts;
}

void Border::read(runtime::TaskGroup& group, Index peer, const std::function<void(Turn)>& wake) {
  const Link& link = link_to(peer);
  const std::vector<std::uint64_t>& words = link.incoming->cells;
  last_busy_round_ = std::max<Index>(last_busy_round_, words[last_busy_round]);
  stop_round_ = std::min<Index>(stop_round_, words[stop_round_asked]);
  for (Index word = kNewsWords; word < std::ssize(words); ++word) {
    for (std::uint64_t marks = words[word]; marks != 0; marks &= marks - 1) {
      const Index mark = (word - kNewsWords) * kMarksInWord + std::countr_zero(marks);
      if (mark >= std::ssize(link.theirs)) {
        wake({link.ours[mark - std::ssize(link.theirs)].first, round_ + 1});
        continue;
      }
      const Index tile = link.theirs[mark].first;
      for_each_edge(
          tiles_.data(tile).claim_edges(round_), link.theirs[mark].second, [&](Side side, const Edge& edge) {
            group.receive({&edge.handle, peer, tag_of(round_, slot_of(tile, side)), first_round_ + round_});
          });
    }
  }
  if (--awaited_ > 0) return;
  for (const Turn turn : std::exchange(waiting_[++heard_ % 2], {})) admit(turn);
}

// By the time that all have heard, a rank may have woken tiles two rounds further on.
void Border::propose_stop() {
  stop_round_ = std::min(stop_round_, std::max<Index>(round_, 0) + rounds_to_spread_ + 3);
}

}  // namespace scree::engine
