// What the ranks need of MPI. Only mpi.cpp includes its headers.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "scree/geometry/view.hpp"

namespace scree::runtime {

// Cells on their way to or from another rank. Between two ranks, buffers pair up in order.
struct MessageBuffer {
  Index peer = 0;
  RawView cells;
};

enum class Reduction { sum, maximum, bit_or };

class Network {
 public:
  virtual ~Network() = default;

  // These wait, and must not be called while a handle is on its way.
  virtual std::vector<std::byte> concatenate(std::span<const std::byte> bytes) = 0;
  virtual void reduce(std::span<std::uint64_t> values, Reduction reduction) = 0;
  virtual void broadcast(std::span<std::byte> bytes, Index from) = 0;
  virtual void exchange(std::span<const MessageBuffer> sent, std::span<const MessageBuffer> received) = 0;

  // See Ranks. The first three calls above check that too, under names of their own.
  virtual void check_same_call(std::string_view /*name*/) {}

  // StarPU-MPI, within StarPU's lifetime. A transfer is ordered among the tasks by its handle.
  virtual void start_transfers() = 0;
  virtual void stop_transfers() = 0;
  virtual void send(void* handle, Index to, Index tag, void (*done)(void*), void* argument) = 0;
  virtual void receive(void* handle, Index from, Index tag, void (*done)(void*), void* argument) = 0;

  // For a rank that has failed: whether all the others call this too, within a second or two.
  virtual bool all_have_failed() = 0;
  [[noreturn]] virtual void abort(int status) = 0;

  Index rank = 0;
  Index count = 1;
  Index host = 0;     // its lowest rank
  Index on_host = 1;  // ranks
};

// Null unless MPI is running or a launcher made this process one of several. It lasts until the process
// exits. Throws InputError in a build without MPI, or under another MPI's launcher.
std::shared_ptr<Network> join_network();
// The same for an MPI_Comm of the program's, which has started MPI. Null if it has one process.
std::shared_ptr<Network> join_network(const void* communicator, std::size_t bytes);

bool built_with_mpi();

}  // namespace scree::runtime
