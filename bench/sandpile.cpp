// Each table's first row is its baseline.
#include <fmt/format.h>

#include <utility>

#include "bench/groups.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/sandpile/stabilise.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::bench {
namespace {

using runtime::Session;
using sandpile::HeadStart;
using sandpile::Kernel;
using sandpile::Order;
using sandpile::Settings;

struct Row {
  std::string name;
  Index workers;
  std::function<void(Session&)> job;
};

struct Table {
  std::string name;
  std::string title;
  std::vector<Row> rows;
};

Extent cells_at(Index size) { return {size - 2, size - 2}; }

// What anyone would write first, with nothing of Scree's in it.
void plain_loop(Index size) {
  std::vector<unsigned> grid(size * size, 4);
  for (bool changed = true; std::exchange(changed, false);) {
    for (Index row = 1; row < size - 1; ++row) {
      for (Index at = row * size + 1; at < (row + 1) * size - 1; ++at) {
        const unsigned falling = grid[at] / 4;
        if (falling == 0) continue;
        grid[at] %= 4;
        for (const Index next : {at - size, at - 1, at + 1, at + size}) grid[next] += falling;
        changed = true;
      }
    }
  }
}

Row toppling(const std::string& name, Index workers, const std::string& start, Index size,
             const Settings& settings) {
  return {name, workers, [=](Session& session) {
            sandpile::topple(session, sandpile::named_start(start, cells_at(size)), settings);
          }};
}

std::vector<Table> tables() {
  Table kernels{
      "kernels", "4partout, size 384, one worker", {{"plain loop", 1, [](Session&) { plain_loop(384); }}}};
  Table workers{"workers", "4partout, size 2048, the first 50000 sweeps", {}};
  std::vector<Table> lazy;
  for (const Order order : {Order::asynchronous, Order::synchronous}) {
    const std::string app = order == Order::synchronous ? "ssandpile" : "asandpile";
    for (const Kernel kernel : {Kernel::plain, Kernel::autovectorised, Kernel::lanes, Kernel::bits}) {
      kernels.rows.push_back(toppling(app + " -wt " + name_of(kernel), 1, "4partout", 384, {order, kernel}));
    }
    const Settings limited{.order = order, .iteration_limit = 50000};
    workers.rows.push_back(toppling(app + " --workers 1", 1, "4partout", 2048, limited));
    workers.rows.push_back(toppling(app + " --workers 2", 2, "4partout", 2048, limited));
    lazy.push_back({"lazy",
                    "alea, size 8192, two workers",
                    {toppling(app + " --no-lazy", 2, "alea", 8192, {.order = order, .lazy = false}),
                     toppling(app, 2, "alea", 8192, {.order = order})}});
  }
  const auto stabilising = [](HeadStart head_start) {
    return [=](Session& session) {
      sandpile::stabilise(session, sandpile::named_start("4partout", cells_at(2048)),
                          {.head_start = head_start});
    };
  };
  const Table head_start{"head-start",
                         "4partout, size 2048, two workers",
                         {{"asandpile --no-head-start", 2, stabilising(HeadStart::never)},
                          {"asandpile", 2, stabilising(HeadStart::where_it_pays)}}};
  return {kernels, workers, lazy[0], lazy[1], head_start};
}

void print(const Table& table) {
  fmt::print("{}: {}\n", table.name, table.title);
  double baseline = 0;
  for (const Row& row : table.rows) {
    const double seconds = best_seconds(row.workers, [&](Session& session) {
      const runtime::Stopwatch stopwatch;
      row.job(session);
      return stopwatch.seconds();
    });
    if (baseline == 0) baseline = seconds;
    fmt::print("  {:<36} {:8.3f} s {:8.2f}x\n", row.name, seconds, baseline / seconds);
  }
}

}  // namespace

std::vector<Group> sandpile_groups() {
  std::vector<Group> groups;
  for (const Table& table : tables()) groups.push_back({table.name, [table] { print(table); }});
  return groups;
}

}  // namespace scree::bench
