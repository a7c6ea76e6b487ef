// The processes that share a job, and what they do together outside the task graph.
#pragma once

#include <cstring>
#include <functional>
#include <string_view>

#include "scree/geometry/ownership.hpp"
#include "scree/runtime/network.hpp"

namespace scree::runtime {

// Every rank must make the same calls, in the same order, from one thread and while no task runs. Values
// travel as their bytes. On its own, a process is rank 0 of 1, and all this costs nothing.
class Ranks {
 public:
  Ranks() = default;
  // All that mpirun or srun started, or that MPI has if it is running. Starts MPI if need be.
  static Ranks world() { return {join_network(), false}; }
  // The processes of an MPI_Comm, all of which must call this. It must outlive their sessions.
  template <class Communicator>
  static Ranks of(Communicator communicator) {
    return {join_network(&communicator, sizeof(Communicator)), false};  // NOLINT(bugprone-sizeof-expression)
  }
  // As `world`, but the built-in models' grids are cut only between rows, and each rank addresses them whole.
  static Ranks launched() { return {join_network(), true}; }
  // The same processes, without that.
  Ranks in_blocks() const { return {network_, false}; }

  Index rank() const { return several() ? network_->rank : 0; }
  Index count() const { return several() ? network_->count : 1; }
  bool several() const { return network_ != nullptr; }
  bool is_first() const { return rank() == 0; }
  Network* network() const { return network_.get(); }

  bool addresses_whole_grids() const { return whole_grids_; }
  // How many blocks a grid of this size has across and down.
  Extent rank_grid(Extent grid) const {
    return whole_grids_ ? Extent{1, count()} : rank_grid_for(grid, count());
  }

  // Every rank's values, in the order of the ranks.
  template <class Value>
  std::vector<Value> concatenate(const std::vector<Value>& values) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    if (!several()) return values;
    const std::vector<std::byte> bytes = network_->concatenate(std::as_bytes(std::span(values)));
    std::vector<Value> all(bytes.size() / sizeof(Value));
    std::copy(bytes.begin(), bytes.end(), std::as_writable_bytes(std::span(all)).begin());
    return all;
  }
  template <class Value>
  std::vector<Value> gather(const Value& value) const {
    return concatenate(std::vector<Value>{value});
  }

  // Joins the ranks' values from first to last.
  template <class Value, class Join>
  Value fold(const Value& value, const Join& join) const {
    if (!several()) return value;
    const std::vector<Value> all = gather(value);
    Value joined = all.front();
    for (std::size_t i = 1; i < all.size(); ++i) joined = join(joined, all[i]);
    return joined;
  }
  template <class Value>
  Value sum(const Value& value) const {
    return fold(value, [](Value a, const Value& b) { return a += b; });
  }
  template <class Value>
  Value maximum(const Value& value) const {
    return fold(value, [](const Value& a, const Value& b) { return std::max(a, b); });
  }
  bool all(bool value) const { return maximum(value ? 0 : 1) == 0; }

  // Word by word, in place. With `bit_or`, ranks that leave a value at zero learn it from the one that set
  // it.
  template <class Value>
  void reduce(std::span<Value> values, Reduction reduction) const {
    static_assert(sizeof(Value) == sizeof(std::uint64_t));
    if (several())
      network_->reduce({reinterpret_cast<std::uint64_t*>(values.data()), values.size()}, reduction);
  }

  template <class Value>
  void broadcast(std::span<Value> values, Index from = 0) const {
    if (several()) network_->broadcast(std::as_writable_bytes(values), from);
  }
  template <class Value>
  Value of_first(Value value) const {
    broadcast(std::span(&value, 1));
    return value;
  }

  // Returns once all have arrived. Only the ranks named take part, and none sends to itself.
  void exchange(std::span<const MessageBuffer> sent, std::span<const MessageBuffer> received) const {
    if (several()) network_->exchange(sent, received);
  }

  // Names the call that this rank is making. If another is making a different one, or has ended, the ranks
  // could only wait for each other, so the program ends with a sentence that names both.
  void check_same_call(std::string_view name) const {
    if (several()) network_->check_same_call(name);
  }
  // Throws InputError on every rank unless all give the same description of their problem.
  void check_same_problem(const std::string& own) const;

  // Runs `action`, which must not wait for another rank. If it throws on any rank, this throws on all.
  void together(const std::function<void()>& action) const;
  void on_first(const std::function<void()>& action) const;

  // As runtime::require_memory, for `bytes` that the ranks share evenly.
  void require_memory(double bytes, std::string_view what) const;

  // For programs written against 0.2.0.
  Bands bands(Extent grid) const { return {grid, count()}; }
  Rect own_rows(Extent grid) const { return bands(grid).of(rank()); }
  // Each rank in turn runs `action` on the state that the one before left, and all end with the last one's.
  template <class Value>
  void relay(std::span<Value> state, const std::function<void()>& action) const {
    for (Index turn = 0; turn < count(); ++turn) {
      if (turn == rank()) action();
      broadcast(state, turn);
    }
  }

 private:
  Ranks(std::shared_ptr<Network> network, bool whole_grids)
      : network_(std::move(network)), whole_grids_(whole_grids) {}

  std::shared_ptr<Network> network_;
  bool whole_grids_ = false;
};

}  // namespace scree::runtime

// Programs get the names of earlier releases. Scree's own sources are compiled without them.
#ifndef SCREE_WITHOUT_OLD_NAMES
#include "scree/compat/old_names.hpp"
#endif
