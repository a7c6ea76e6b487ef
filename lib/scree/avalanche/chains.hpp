// The chains' piles and tallies, and the tasks that advance them. Each rank holds a run of chains.
#pragma once

#include "scree/avalanche/largest.hpp"
#include "scree/avalanche/model.hpp"
#include "scree/engine/hooks.hpp"

namespace scree::avalanche {

// Every rank must make the same calls.
class Chains {
 public:
  // Throws InputError if they won't fit in memory.
  Chains(runtime::Session& session, const Experiment& experiment);

  // Gives starts to the chains that lack one, or to some of them if a pause is wanted. Returns whether all
  // have one now. The first chain always has a pile to draw.
  bool start(const engine::PauseTest& wants_pause, const std::function<void()>& meanwhile);

  // Makes the drops from `first` up to `end`. Returns them in order, until the next call, if they are to be
  // `listed`.
  std::span<const Drop> advance(Index first, Index end, Largest& largest, bool listed);

  // As words, for checkpoints.
  engine::DistributedView pile_words() const;
  engine::DistributedView tally_words() const;

  // That member of each chain's tally.
  template <class Part>
  std::vector<Part> all(Part Tally::*member) const {
    std::vector<Part> own;
    for (const Index chain : chains_where()) own.push_back(tally_of(chain).*member);
    return session_.ranks().concatenate(own);
  }
  Histograms histograms() const;

  // Calls `use` on the first rank.
  void draw_first_pile(const std::function<void(const io::Picture&)>& use);

 private:
  using Job = std::function<void(Index chain, std::byte* pile, Tally& tally, Index worker)>;

  void require_memory() const;
  // Those on this rank that pass the test, if there is one.
  std::vector<Index> chains_where(const std::function<bool(Index chain)>& test = {}) const;
  // A task for each of these chains.
  void run_tasks(const std::string& name, const std::vector<Index>& chains, Index drops_each, const Job& job,
                 const std::function<void()>& meanwhile = {});
  // Takes a chain on until it has had `grains`.
  void follow(Index chain, Index grains, std::byte* pile, Tally& tally, Dynamics& dynamics, Largest& largest,
              std::vector<Drop>* list) const;
  Dynamics& dynamics_on(Index worker);
  Index drops_before(Index drop, Index chain) const { return divide_up(drop - chain, experiment_.chains); }
  const Tally& tally_of(Index chain) const { return tallies_.view()(chain, 0); }

  runtime::Session& session_;
  const Experiment experiment_;
  const Footprint footprint_;
  const RandomSites sites_;
  // A row a chain.
  engine::DistributedGridOf<std::uint64_t> piles_;
  engine::DistributedGridOf<Tally> tallies_;
  std::vector<std::unique_ptr<Dynamics>> workers_;
  Index batches_ = 0;
  std::vector<Drop> in_order_;  // of the last batch
};

}  // namespace scree::avalanche
