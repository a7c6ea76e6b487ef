// The ranks' network under the simulator. The task graph's transfers go through StarPU-MPI as ever. SimGrid
// lets only StarPU-MPI's own thread call MPI, so the rest goes through its mailboxes, over the same links.
#include <starpu_config.h>

#ifdef STARPU_SIMGRID

#include <fmt/format.h>
#include <simgrid/comm.h>
#include <simgrid/mailbox.h>
#include <starpu_mpi.h>

#include <numeric>

#include "scree/geometry/error.hpp"
#include "scree/runtime/network.hpp"
#include "scree/runtime/simulator.hpp"

namespace scree::runtime {
namespace {

using Bytes = std::vector<std::byte>;

class SimulatedNetwork : public Network {
 public:
  SimulatedNetwork() {
    host = rank = starpu_mpi_world_rank();
    on_host = count = starpu_mpi_world_size();  // they all take this machine's memory
    // With a receiver, a message sets off before it is asked for.
    for (Index peer = 0; peer < count; ++peer) sg_mailbox_set_receiver(route(peer, rank).c_str());
  }

  // As MPI does it: the lengths, and then the bytes if there are any.
  Bytes concatenate(std::span<const std::byte> bytes) override {
    const Uncharged uncharged;
    const Index own = std::ssize(bytes);
    const Bytes packed = gather(std::as_bytes(std::span(&own, 1)), std::vector<Index>(count, sizeof(Index)));
    std::vector<Index> lengths(count);
    std::memcpy(lengths.data(), packed.data(), packed.size());
    return std::ranges::max(lengths) == 0 ? Bytes() : gather(bytes, lengths);
  }

  // Up a binomial tree, and down again.
  void reduce(std::span<std::uint64_t> values, Reduction reduction) override {
    for (Index distance = 1; distance < count && rank % distance == 0; distance *= 2) {
      const Uncharged uncharged;
      if (rank % (2 * distance) != 0) {
        put(rank - distance, std::as_bytes(values));
      } else if (rank + distance < count) {
        const Bytes bytes = get(rank + distance);
        const auto* other = reinterpret_cast<const std::uint64_t*>(bytes.data());
        std::transform(values.begin(), values.end(), other, values.begin(), [reduction](auto a, auto b) {
          return reduction == Reduction::sum       ? a + b
                 : reduction == Reduction::maximum ? std::max(a, b)
                                                   : a | b;
        });
      }
    }
    broadcast(std::as_writable_bytes(values), 0);
  }

  void broadcast(std::span<std::byte> bytes, Index from) override {
    const Uncharged uncharged;
    const Index place = (rank + count - from) % count;
    for (Index distance = 1; distance < count && !bytes.empty(); distance *= 2) {
      if (place < distance && place + distance < count) put((rank + distance) % count, bytes);
      if (distance <= place && place < 2 * distance)
        std::ranges::copy(get((rank + count - distance) % count), bytes.begin());
    }
  }

  // Cells with no address take their time on the link, and no memory.
  void exchange(std::span<const MessageBuffer> sent, std::span<const MessageBuffer> received) override {
    const Uncharged uncharged;
    const auto packed = [](Bytes& bytes, RawView cells) {
      return RawView(bytes.data(), cells.extent(), cells.width(), cells.cell_bytes());
    };
    for (const auto& [peer, cells] : sent) {
      const Index length = cells.row_bytes() * cells.height();
      if (length == 0) continue;
      Bytes bytes(cells.row(0) != nullptr ? length : 0);
      if (!bytes.empty()) copy_cells(cells, packed(bytes, cells));
      put(peer, bytes, length);
    }
    for (const auto& [peer, cells] : received) {
      if (cells.bounds().empty()) continue;
      if (Bytes bytes = get(peer); !bytes.empty()) copy_cells(packed(bytes, cells), cells);
    }
  }

  // StarPU-MPI has started with the process, and ends with it.
  void start_transfers() override {
    const Uncharged uncharged;
    starpu_mpi_init_comm(nullptr, nullptr, 0, MPI_COMM_WORLD);
  }
  void stop_transfers() override {}

  void send(void* handle, Index to, Index tag, void (*done)(void*), void* argument) override {
    starpu_mpi_isend_detached(static_cast<starpu_data_handle_t>(handle), to, tag, MPI_COMM_WORLD, done,
                              argument);
  }
  void receive(void* handle, Index from, Index tag, void (*done)(void*), void* argument) override {
    starpu_mpi_irecv_detached(static_cast<starpu_data_handle_t>(handle), from, tag, MPI_COMM_WORLD, done,
                              argument);
  }

  // The first rank to give up ends the simulation, so the others leave rank 0 time to speak.
  bool all_have_failed() override {
    if (rank > 0) charge(2);
    return false;
  }
  [[noreturn]] void abort(int status) override { end_simulation(status); }

 private:
  static std::string route(Index from, Index to) { return fmt::format("scree {} {}", from, to); }

  // Beside MPI, SimGrid delivers the first word of what is sent, and frees that. The word is the bytes'
  // address.
  void put(Index to, std::span<const std::byte> bytes, std::optional<Index> length = {}) const {
    auto* word = static_cast<Bytes**>(std::malloc(sizeof(void*)));
    *word = new Bytes(bytes.begin(), bytes.end());
    sg_comm_detach(
        sg_mailbox_put_init(sg_mailbox_by_name(route(rank, to).c_str()), word, length.value_or(bytes.size())),
        nullptr);
  }

  Bytes get(Index from) const {
    const std::unique_ptr<Bytes> bytes(
        static_cast<Bytes*>(sg_mailbox_get(sg_mailbox_by_name(route(from, rank).c_str()))));
    return std::move(*bytes);
  }

  // Bruck's algorithm: what a rank holds doubles with each step, and starts with its own.
  Bytes gather(std::span<const std::byte> own, const std::vector<Index>& lengths) const {
    Bytes all(own.begin(), own.end());
    for (Index held = 1; held < count; held *= 2) {
      Index length = 0;
      for (Index i = 0; i < std::min(held, count - held); ++i) length += lengths[(rank + i) % count];
      put((rank + count - held) % count, std::span(all).first(length));
      const Bytes more = get((rank + held) % count);
      all.insert(all.end(), more.begin(), more.end());
    }
    std::rotate(all.begin(), all.end() - std::accumulate(lengths.begin(), lengths.begin() + rank, Index{0}),
                all.end());
    return all;
  }
};

}  // namespace

std::shared_ptr<Network> join_network() {
  static const auto network = std::make_shared<SimulatedNetwork>();
  return network->count > 1 ? network : nullptr;
}

std::shared_ptr<Network> join_network(const void* /*communicator*/, std::size_t /*bytes*/) {
  throw InputError("Under the simulator a program can't use MPI itself; take Ranks::world().");
}

bool built_with_mpi() { return true; }

}  // namespace scree::runtime

#endif
