// The protocol between ranks, on ranks that are simulated in one thread. Messages and tasks take random
// times.
#include "scree/engine/halo_exchange.hpp"

#include <boost/test/unit_test.hpp>
#include <deque>
#include <set>

#include "tests/support/random.hpp"

namespace scree::test {
namespace {

using engine::TileTaskId;
using TaskSet = std::set<std::pair<Index, Index>>;  // rounds and tiles

struct ExchangeJob {
  explicit ExchangeJob(Random& random)
      : ranks(random.between(2, 7)),
        exchange(random.one_in(2) ? engine::Exchange::ghost : engine::Exchange::overflow),
        tiling(
            {2 * random.between(1, 6), 2 * random.between(1, 6)}, {2, 2},
            exchange == engine::Exchange::ghost ? Periodic{random.one_in(2), random.one_in(2)} : Periodic{}),
        first(random.between(0, tiling.size() - 1)),
        last_round(random.between(0, 25)),
        seed(random.between(0, 1000)) {
    for (Index tile = 0; tile < tiling.size(); ++tile) owners.push_back(random.between(0, ranks - 1));
  }

  std::set<Index> around(Index tile) const {
    std::set<Index> tiles;
    tiling.for_each_image(tiling.bounds(tile).grown(1),
                          [&](Index other, Rect /*copy*/) { tiles.insert(other); });
    return tiles;
  }

  // A function of the task alone, as a kernel's result is.
  std::vector<Index> woken_by(TileTaskId task) const {
    Random random(seed + 1000 * (task.tile + 100 * task.round));
    std::vector<Index> woken;
    for (const Index tile : around(task.tile)) {
      if (task.round < last_round && random.one_in(4)) woken.push_back(tile);
    }
    return woken;
  }

  TaskSet tasks_of_one_process() const {
    TaskSet tasks{{0, first}};
    for (const auto& [round, tile] : tasks) {
      for (const Index next : woken_by({tile, round})) tasks.insert({round + 1, next});
    }
    return tasks;
  }

  const Index ranks;
  const engine::Exchange exchange;
  const Tiling tiling;
  const Index first;
  const Index last_round;
  const Index seed;
  std::vector<Index> owners;
};

struct Wire {
  using Route = std::tuple<Index, Index, Index>;  // from, to, round
  std::map<Route, std::vector<std::uint64_t>> activity;
  std::set<std::tuple<Route, Index, unsigned long>> edges_sent,
      edges_received;  // with the tile and its sides
};

class SimulatedRank : public engine::HaloTransport {
 public:
  SimulatedRank(const ExchangeJob& job, Index rank, Wire& wire)
      : job_(job),
        rank_(rank),
        wire_(wire),
        links_(job.tiling, 1, job.owners, rank, job.ranks, job.exchange),
        rounds_(job.tiling.size(), 3),
        exchange(links_, job.exchange, rounds_, *this) {
    exchange.wake({job.first, 0});
    submit();
  }

  void send_edges(Index peer, TileTaskId writer, engine::SideSet sides) override {
    BOOST_TEST(wire_.edges_sent.insert({{rank_, peer, writer.round}, writer.tile, sides.to_ulong()}).second);
  }
  void receive_edges(Index peer, TileTaskId writer, engine::SideSet sides) override {
    wire_.edges_received.insert({{peer, rank_, writer.round}, writer.tile, sides.to_ulong()});
    received_.insert({writer.round, writer.tile});
  }
  void send_activity(Index peer, Index round, std::span<const std::uint64_t> words) override {
    wire_.activity[{rank_, peer, round}].assign(words.begin(), words.end());
  }
  void receive_activity(Index peer, Index round, Index words) override {
    awaited_[{peer, rank_, round}] = words;
  }

  // Finishes a task or reads a message. Returns false if there is none.
  bool act(Random& random) {
    std::vector<Wire::Route> arrived;
    for (const auto& [route, words] : awaited_) {
      if (wire_.activity.contains(route)) arrived.push_back(route);
    }
    if (arrived.empty() && running_.empty()) return false;
    const Index choice = random.between(-std::ssize(arrived), std::ssize(running_) - 1);
    choice < 0 ? read(arrived[-1 - choice]) : finish(choice);
    submit();
    return true;
  }

  bool is_waiting() const { return !awaited_.empty(); }

  // Each task that was submitted, with the other ranks' edges that were due by then.
  std::map<std::pair<Index, Index>, TaskSet> submitted;

 private:
  void read(Wire::Route route) {
    const std::vector<std::uint64_t> words = wire_.activity.extract(route).mapped();
    BOOST_TEST(std::ssize(words) == awaited_.extract(route).mapped());
    exchange.read(std::get<0>(route), words, [this](TileTaskId task) { exchange.wake(task); });
  }

  void finish(Index place) {
    const TileTaskId task = running_[place];
    running_.erase(running_.begin() + place);
    std::vector<Index> woken;
    if (task.round + 1 < exchange.stop_round()) woken = job_.woken_by(task);
    for (const Index tile : woken) exchange.wake({tile, task.round + 1});
    exchange.finish(task, woken);
    rounds_.finish(task);
  }

  void submit() {
    exchange.advance();
    while (const auto task = rounds_.take()) {
      BOOST_TEST(submitted.insert({{task->round, task->tile}, received_}).second);
      running_.push_back(*task);
    }
  }

  const ExchangeJob& job_;
  const Index rank_;
  Wire& wire_;
  const engine::HaloLinks links_;
  engine::Rounds rounds_;
  std::vector<TileTaskId> running_;
  std::map<Wire::Route, Index> awaited_;
  TaskSet received_;

 public:
  engine::HaloExchange exchange;
};

struct SimulatedRanks {
  explicit SimulatedRanks(const ExchangeJob& job) {
    for (Index rank = 0; rank < job.ranks; ++rank) all.emplace_back(job, rank, wire);
  }

  // Returns false once no rank can do anything.
  bool act(Random& random) {
    const Index first = random.between(0, std::ssize(all) - 1);
    for (Index i = 0; i < std::ssize(all); ++i) {
      if (all[(first + i) % all.size()].act(random)) return true;
    }
    return false;
  }

  TaskSet finish(Random& random) {
    while (act(random)) continue;
    TaskSet tasks;
    for (const SimulatedRank& rank : all) {
      BOOST_TEST(!rank.is_waiting());
      for (const auto& [task, edges] : rank.submitted) BOOST_TEST(tasks.insert(task).second);
    }
    BOOST_TEST(wire.activity.empty());
    BOOST_TEST((wire.edges_sent == wire.edges_received));
    return tasks;
  }

  Wire wire;
  std::deque<SimulatedRank> all;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(halo_exchange)

BOOST_AUTO_TEST_CASE(a_block_faces_its_neighbours_with_the_sides_that_they_read) {
  // Four ranks with one tile each. Halos reach only left and up.
  const engine::HaloLinks links(Tiling({8, 8}, {4, 4}), {1, 1, 0, 0}, {0, 1, 2, 3}, 0, 4,
                                engine::Exchange::overflow);
  const auto only = [](Index tile, engine::SideSet sides) {
    return std::vector<engine::FacingTile>{{tile, sides}};
  };
  BOOST_TEST((links.by_peer.at(1).ours == only(0, 1 << engine::east)));
  BOOST_TEST((links.by_peer.at(2).ours == only(0, 1 << engine::south)));
  BOOST_TEST((links.by_peer.at(3).ours == only(0, 1 << engine::south)));
  BOOST_TEST((links.by_peer.at(3).theirs == only(3, {})));
}

BOOST_AUTO_TEST_CASE(a_ghost_corner_comes_with_the_edge_that_is_sent_anyway) {
  // Each of two ranks has a column of two tiles.
  const engine::HaloLinks links(Tiling({8, 8}, {4, 4}), 1, {0, 1, 0, 1}, 0, 2, engine::Exchange::ghost);
  using Tiles = std::vector<engine::FacingTile>;
  BOOST_TEST((links.by_peer.at(1).ours == Tiles{{0, 1 << engine::east}, {2, 1 << engine::east}}));
  BOOST_TEST((links.by_peer.at(1).theirs == Tiles{{1, 1 << engine::west}, {3, 1 << engine::west}}));
}

BOOST_AUTO_TEST_CASE(the_ranks_run_the_tasks_of_one_process_each_after_the_edges_that_it_reads) {
  Random random(1);
  std::size_t edges = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const ExchangeJob job(random);
    SimulatedRanks ranks(job);
    const TaskSet expected = job.tasks_of_one_process();
    BOOST_TEST_REQUIRE((ranks.finish(random) == expected), "trial " << trial);
    edges += ranks.wire.edges_sent.size();
    for (const auto& [round, tile] : expected) {
      const TaskSet& received = ranks.all[job.owners[tile]].submitted.at({round, tile});
      for (const Index other : job.around(tile)) {
        if (job.owners[other] == job.owners[tile] || !expected.contains({round - 1, other})) continue;
        const std::vector<Index> woken = job.woken_by({other, round - 1});
        if (job.exchange == engine::Exchange::ghost || std::count(woken.begin(), woken.end(), tile) > 0)
          BOOST_TEST_REQUIRE(received.contains({round - 1, other}), "trial " << trial);
      }
    }
  }
  BOOST_TEST(edges > 1000U);
}

BOOST_AUTO_TEST_CASE(a_stop_that_one_rank_asks_for_ends_all_at_the_same_round) {
  Random random(2);
  int cut_short = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const ExchangeJob job(random);
    SimulatedRanks ranks(job);
    for (Index actions = random.between(0, 60); actions > 0; --actions) ranks.act(random);
    engine::HaloExchange& asker = ranks.all[random.between(0, job.ranks - 1)].exchange;
    asker.propose_stop();
    TaskSet expected = job.tasks_of_one_process();
    cut_short +=
        std::erase_if(expected, [&](const auto& task) { return task.first >= asker.stop_round(); }) > 0 ? 1
                                                                                                        : 0;
    BOOST_TEST_REQUIRE((ranks.finish(random) == expected), "trial " << trial);
  }
  BOOST_TEST(cut_short > 30);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
