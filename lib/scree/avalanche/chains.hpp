// The chains' piles and tallies, and the tasks that advance them. Each rank holds a run of chains.
#pragma once

#include "scree/avalanche/largest.hpp"
#include "scree/avalanche/tally.hpp"
#include "scree/engine/hooks.hpp"

namespace scree::avalanche {

// Every rank must make the same calls.
class Chains {
 public:
  // Throws InputError if they won't fit in memory.
  Chains(runtime::Session& session, const Experiment& experiment);

  // Gives starts to the chains that lack one, or to some of them if a pause is wanted. Returns whether all
  // have one now. The first chain always has.
  bool start(const engine::PauseTest& wants_pause, const std::function<void()>& meanwhile);

  // Makes the drops from `first` up to `end`. Returns them in order, if they are to be `listed`.
  std::vector<Drop> advance(Index first, Index end, Largest& largest, bool listed);

  // As words, for checkpoints.
  engine::DistributedView pile_words() const;
  engine::DistributedView tally_words() const;

  std::vector<Sums> sums() const;
  Histograms histograms() const;

  // Calls `use` on the first rank.
  void draw_first_pile(const std::function<void(const io::Picture&)>& use) const;

 private:
  struct Worker {
    explicit Worker(Layout layout) : memory(Workspace::bytes(layout)), workspace(layout, memory.data()) {}
    Buffer memory;
    Workspace workspace;
  };
  using Job = std::function<void(Index chain, Block* pile, Tally& tally, Index worker)>;

  void require_memory() const;
  // Those on this rank that pass the test, if there is one.
  std::vector<Index> chains_where(const std::function<bool(Index chain)>& test = {}) const;
  // A task for each of these chains.
  void run_tasks(const std::string& name, const std::vector<Index>& chains, Index drops_each, const Job& job,
                 const std::function<void()>& meanwhile = {});
  Workspace& workspace_of(Index worker);
  Index drops_before(Index drop, Index chain) const { return divide_up(drop - chain, experiment_.chains); }
  const Tally& tally_of(Index chain) const { return tallies_.view()(chain, 0); }

  runtime::Session& session_;
  const Experiment experiment_;
  const Layout layout_;
  // A row a chain.
  engine::DistributedGridOf<Block> piles_;
  engine::DistributedGridOf<Tally> tallies_;
  std::vector<std::unique_ptr<Worker>> workers_;
  Index batches_ = 0;
};

}  // namespace scree::avalanche
