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
  static Ranks launched() { return Ranks(join_network()); }

  Index rank() const { return several() ? network_->rank : 0; }
  Index count() const { return several() ? network_->count : 1; }
  bool several() const { return network_ != nullptr; }
  bool is_first() const { return rank() == 0; }
  Network* network() const { return network_; }

  Bands bands(Extent grid) const { return {grid, count()}; }
  Rect own_rows(Extent grid) const { return bands(grid).of(rank()); }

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
  void exchange(std::span<const Parcel> sent, std::span<const Parcel> received) const {
    if (several()) network_->exchange(sent, received);
  }

  // For work whose order matters. Each rank in turn runs `action` on the state that the one before left, and
  // all end with the last one's.
  template <class Value>
  void relay(std::span<Value> state, const std::function<void()>& action) const {
    relay_bytes(std::as_writable_bytes(state), action);
  }

  // Throws InputError on every rank unless all give the same description of their problem.
  void check_same_problem(const std::string& own) const;

  // Runs `action`, which must not wait for another rank. If it throws on any rank, this throws on all.
  void together(const std::function<void()>& action) const;
  void on_first(const std::function<void()>& action) const;

  // As runtime::require_memory, for `bytes` that the ranks share evenly.
  void require_memory(double bytes, std::string_view what) const;

 private:
  explicit Ranks(Network* network) : network_(network) {}
  void relay_bytes(std::span<std::byte> state, const std::function<void()>& action) const;

  Network* network_ = nullptr;
};

}  // namespace scree::runtime
