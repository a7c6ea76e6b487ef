// What lets many workers submit at once, and what divides a grid between two kinds of them.
#include <boost/test/unit_test.hpp>
#include <map>
#include <set>
#include <thread>

#include "scree/engine/combining_queue.hpp"
#include "scree/engine/rounds.hpp"
#include "scree/engine/sharing.hpp"
#include "tests/support/random.hpp"

namespace scree::test {
namespace {

using runtime::Placement;
using Key = std::pair<Index, Index>;  // round and tile

// Tiles in a row, whose tasks are submitted and finished in random order, within their data dependencies.
class Chain {
 public:
  Chain(Random& random, Index odds_of_sleep) : random_(random), odds_of_sleep_(odds_of_sleep) {
    for (Index tile = 0; tile < tiles_; ++tile) {
      for (const Index other : {tile - 1, tile + 1}) {
        if (0 <= other && other < tiles_) neighbours_[tile].push_back(other);
      }
    }
    for (Index tile = 0; tile < tiles_; ++tile) wake({0, tile});
  }

  // Returns false once nothing is left.
  bool act() {
    while (const auto task = rounds_.take()) {
      check_order({task->round, task->tile});
      taken_.emplace_back(task->round, task->tile);
    }
    std::vector<Key> ready;
    std::ranges::copy_if(running_, std::back_inserter(ready), [this](Key task) { return is_ready(task); });
    if (ready.empty() && taken_.empty()) return false;
    const Index choice = random_.between(-std::ssize(taken_), std::ssize(ready) - 1);
    choice < 0 ? submit(-1 - choice) : finish(ready[choice]);
    return true;
  }

  std::set<Key> woken;
  std::set<Key> finished;
  Index most_ahead = 0;

 private:
  std::vector<Index> around(Index tile) {
    std::vector<Index> tiles = neighbours_[tile];
    tiles.push_back(tile);
    return tiles;
  }

  void wake(Key task) {
    woken.insert(task);
    rounds_.wake({task.second, task.first});
  }

  // No earlier task near it is unsubmitted, and no later one has been taken.
  void check_order(Key task) {
    for (const Index tile : around(task.second)) {
      BOOST_TEST_REQUIRE(latest_taken_[tile] <= task.first);
      for (Index round = 0; round < task.first; ++round)
        BOOST_TEST_REQUIRE(woken.contains({round, tile}) == submitted_.contains({round, tile}));
    }
    latest_taken_[task.second] = task.first;
    most_ahead = std::max(most_ahead, task.first - rounds_.rounds_ended());
  }

  bool is_ready(Key task) {
    return std::ranges::none_of(running_, [&](Key other) {
      return other.first < task.first && std::abs(other.second - task.second) <= 1;
    });
  }

  void submit(Index place) {
    const Key task = taken_[place];
    taken_.erase(taken_.begin() + place);
    BOOST_TEST_REQUIRE(submitted_.insert(task).second);
    running_.insert(task);
    rounds_.submitted({task.second, task.first});
  }

  void finish(Key task) {
    for (const Index tile : around(task.second)) {
      if (task.first < 12 && !random_.one_in(odds_of_sleep_)) wake({task.first + 1, tile});
    }
    running_.erase(task);
    finished.insert(task);
    rounds_.finish({task.second, task.first});
  }

  Random& random_;
  const Index odds_of_sleep_;
  const Index tiles_ = random_.between(1, 12);
  std::map<Index, std::vector<Index>> neighbours_;
  engine::Rounds rounds_{tiles_, random_.between(1, 40), engine::Rounds::kMostAtOnce,
                         [this](Index tile) { return std::span<const Index>(neighbours_[tile]); }};
  std::vector<Key> taken_;
  std::set<Key> submitted_;
  std::set<Key> running_;
  std::map<Index, Index> latest_taken_;
};

constexpr engine::KernelProfile kKernel{.rate = 2e9,
                                        .row_cost = 32,
                                        .load_cost = 10,
                                        .edge_cost = 8,
                                        .smallest = {64, 64},
                                        .usual_depth = 64,
                                        .cell_bytes = 8};
constexpr Extent kGrid{16384, 16384};

// Sixteen cores a rank, and a device as fast as `speed` of them.
engine::Choice shared(double speed, double steps, Index memory = Index{16} << 30, Extent rank_grid = {1, 1}) {
  engine::KernelProfile on_device = kKernel.on_device({8192, 8192}, 0);
  on_device.rate *= speed;
  return engine::share_tiles(kKernel, on_device, {kGrid, rank_grid},
                             {{16, 1 << 20}, {.has_cpu = false, .device_speed = 1, .memory_bytes = memory}},
                             steps);
}

Index rows_on(const engine::Choice& choice, Placement placement) {
  Index rows = 0;
  for (const auto& row : choice.sharing.rows) rows += row.placement == placement ? row.height : 0;
  return rows;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scheduling)

BOOST_AUTO_TEST_CASE(rounds_overlap_and_neighbours_are_submitted_in_order) {
  Random random(1);
  Index most_ahead = 0;
  for (int trial = 0; trial < 150; ++trial) {
    Chain chain(random, random.pick<Index>({2, 2, 5, 1000}));
    while (chain.act()) continue;
    BOOST_TEST_REQUIRE((chain.finished == chain.woken), "trial " << trial);
    most_ahead = std::max(most_ahead, chain.most_ahead);
  }
  BOOST_TEST(most_ahead == engine::Rounds::kMostAtOnce - 1);
}

BOOST_AUTO_TEST_CASE(a_combining_queue_makes_every_change_alone_and_in_order) {
  constexpr Index kThreads = 4;
  constexpr Index kChanges = 20000;
  engine::CombiningQueue queue;
  std::array<Index, kThreads> made{};
  Index in_order = 0;
  Index settled = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (Index& own : made) {
      threads.emplace_back([&] {
        for (Index number = 0; number < kChanges; ++number) {
          queue.post([&, number] { in_order += own++ == number ? 1 : 0; },
                     [](const auto& change) { change(); }, [&] { settled = in_order; });
        }
      });
    }
  }
  BOOST_TEST(settled == kThreads * kChanges);
}

BOOST_AUTO_TEST_CASE(a_device_gets_tall_tiles_and_rows_by_its_speed) {
  for (const double speed : {8, 32, 100}) {
    const engine::Choice choice = shared(speed, 1e5);
    const auto theirs = static_cast<double>(rows_on(choice, Placement::accelerators));
    BOOST_TEST(theirs / kGrid.height == speed / (speed + 16), boost::test_tools::tolerance(0.2));
    BOOST_TEST(choice.sharing.rows.front().height > 2 * choice.sharing.rows.back().height);
    BOOST_TEST(rows_on(choice, Placement::accelerators) + rows_on(choice, Placement::anywhere) +
                   rows_on(choice, Placement::cpu) ==
               kGrid.height);
  }
}

BOOST_AUTO_TEST_CASE(one_kind_works_alone_if_the_other_would_not_help) {
  const auto is_all_on = [](const engine::Choice& choice, Placement placement) {
    return choice.sharing.rows.empty() && choice.sharing.placement == placement;
  };
  BOOST_TEST(is_all_on(shared(0.05, 1e5), Placement::cpu));
  BOOST_TEST(is_all_on(shared(32, 2), Placement::cpu));  // moving the cells would take longer
  BOOST_TEST(is_all_on(shared(2000, 1e5), Placement::accelerators));
}

BOOST_AUTO_TEST_CASE(a_device_gets_no_more_than_it_can_hold_and_each_rank_has_a_share) {
  constexpr Index kMemory = Index{512} << 20;
  const Index rows = rows_on(shared(2000, 1e5, kMemory), Placement::accelerators);
  BOOST_TEST((rows > 0 && rows * kGrid.width * kKernel.cell_bytes < kMemory), rows);
  const engine::Choice two = shared(32, 1e5, Index{16} << 30, {1, 2});
  BOOST_TEST(std::ranges::count(two.sharing.rows, Placement::anywhere, &engine::Sharing::Row::placement) ==
             2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
