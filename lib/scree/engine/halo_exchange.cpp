#include "scree/engine/halo_exchange.hpp"

#include <bit>

namespace scree::engine {
namespace {

// An activity message's words, before its bits.
enum Header { last_busy_round, stop_round_asked, kHeaderWords };
constexpr Index kBitsInWord = 64;

void set_bit(std::vector<std::uint64_t>& message, Index bit) {
  message[kHeaderWords + bit / kBitsInWord] |= std::uint64_t{1} << bit % kBitsInWord;
}

}  // namespace

HaloExchange::HaloExchange(const HaloLinks& links, Exchange exchange, Rounds& rounds,
                           HaloTransport& transport)
    : links_(links),
      exchange_(exchange),
      rounds_(rounds),
      transport_(transport),
      rounds_to_spread_(static_cast<Index>(std::bit_width<std::uint64_t>(links.ranks - 1))) {
  rounds_.hold(0);
}

const HaloLink& HaloExchange::link_to(Index peer) const {
  static const HaloLink kNone;
  const auto found = links_.by_peer.find(peer);
  return found == links_.by_peer.end() ? kNone : found->second;
}

Index HaloExchange::words_in_message(Index peer) const {
  return kHeaderWords +
         divide_up(std::ssize(link_to(peer).ours) + std::ssize(link_to(peer).theirs), kBitsInWord);
}

std::vector<std::uint64_t>& HaloExchange::message_to(Index peer, Index round) {
  std::vector<std::uint64_t>& message = messages_[peer][round % 2];
  if (message.empty()) message.resize(words_in_message(peer));
  return message;
}

// Those that this rank sends to, for a direction of 1; or receives from, for -1.
std::vector<Index> HaloExchange::peers_in(Index round, Index direction) const {
  std::vector<Index> peers;
  for (const auto& [peer, link] : links_.by_peer) peers.push_back(peer);
  const Index far =
      (links_.rank + links_.ranks + direction * (Index{1} << round % rounds_to_spread_)) % links_.ranks;
  if (!links_.by_peer.contains(far)) peers.push_back(far);
  return peers;
}

void HaloExchange::wake(TileTaskId task) {
  last_busy_round_ = std::max(last_busy_round_, task.round);
  if (const Index owner = links_.owners[task.tile]; owner != links_.rank) {
    if (task.round == 0) return;
    const HaloLink& link = link_to(owner);
    set_bit(message_to(owner, task.round - 1), std::ssize(link.ours) + place_of(link.theirs, task.tile));
  } else if (!links_.peers_of.contains(task.tile)) {
    rounds_.wake(task);
  } else if (task.round > heard_) {
    waiting_[task.round].push_back(task);
  } else {
    admit(task);
  }
}

void HaloExchange::admit(TileTaskId task) {
  if (rounds_.wake(task)) ++unfinished_[task.round % 2];
}

void HaloExchange::finish(TileTaskId task, std::span<const Index> woken) {
  const auto peers = links_.peers_of.find(task.tile);
  if (peers == links_.peers_of.end()) return;
  --unfinished_[task.round % 2];
  for (const Index peer : peers->second) {
    // An overflow zone that wakes none of the peer's tiles holds nothing for it.
    if (exchange_ == Exchange::overflow &&
        std::none_of(woken.begin(), woken.end(), [&](Index tile) { return links_.owners[tile] == peer; }))
      continue;
    const Index place = place_of(link_to(peer).ours, task.tile);
    set_bit(message_to(peer, task.round), place);
    transport_.send_edges(peer, task, link_to(peer).ours[place].sides);
  }
}

void HaloExchange::send_activity() {
  for (const Index peer : peers_in(round_, 1)) {
    std::vector<std::uint64_t>& message = message_to(peer, round_);
    message[last_busy_round] = last_busy_round_;
    message[stop_round_asked] = stop_round_;
    transport_.send_activity(peer, round_, message);
    std::fill(message.begin(), message.end(), 0);
  }
}

void HaloExchange::advance() {
  while (!at_rest_) {
    if (!sent_ && unfinished_[round_ % 2] == 0) {
      send_activity();
      sent_ = true;
    } else if (held_ && sent_ && awaited_ == 0) {
      at_rest_ = last_busy_round_ <= round_ - rounds_to_spread_;
      held_ = false;
      rounds_.release(round_);
    } else if (rounds_.rounds_ended() > round_) {
      // Receiving any sooner could overwrite edges that tasks of the last round have yet to be submitted
      // with.
      rounds_.hold(++round_ + 1);
      sent_ = false;
      held_ = true;
      const std::vector<Index> peers = peers_in(round_, -1);
      awaited_ = std::ssize(peers);
      for (const Index peer : peers) transport_.receive_activity(peer, round_, words_in_message(peer));
    } else {
      break;
    }
  }
}

void HaloExchange::read(Index peer, std::span<const std::uint64_t> words,
                        const std::function<void(TileTaskId)>& wake) {
  const auto& [ours, theirs] = link_to(peer);
  last_busy_round_ = std::max<Index>(last_busy_round_, words[last_busy_round]);
  stop_round_ = std::min<Index>(stop_round_, words[stop_round_asked]);
  for (Index word = kHeaderWords; word < std::ssize(words); ++word) {
    for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
      const Index bit = (word - kHeaderWords) * kBitsInWord + std::countr_zero(bits);
      if (bit < std::ssize(theirs)) {
        transport_.receive_edges(peer, {theirs[bit].tile, round_}, theirs[bit].sides);
      } else {
        wake({ours[bit - std::ssize(theirs)].tile, round_ + 1});
      }
    }
  }
  if (--awaited_ > 0) return;
  for (const TileTaskId task : waiting_[++heard_]) admit(task);
  waiting_.erase(heard_);
}

// By the time that all have heard, a rank may have woken tiles in all the rounds that run at once.
void HaloExchange::propose_stop() {
  stop_round_ = std::min(stop_round_, std::max<Index>(round_, 0) + rounds_to_spread_ + rounds_.at_once() + 1);
}

}  // namespace scree::engine
