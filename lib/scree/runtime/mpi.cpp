#include <starpu_config.h>

#ifndef STARPU_SIMGRID

#include <cstdlib>

#include "scree/geometry/error.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/network.hpp"

#ifdef SCREE_MPI
#include <dlfcn.h>
#include <fmt/format.h>
#include <starpu_mpi.h>

#include <climits>
#include <numeric>
#include <thread>

#include "scree/runtime/affinity.hpp"
#include "scree/runtime/call_check.hpp"
#include "scree/runtime/limits.hpp"
#include "scree/runtime/stopwatch.hpp"
#endif

namespace scree::runtime {
namespace {

struct Launcher {
  std::string variable;
  std::string value;
};

// The innermost launcher's count of processes; or, from one that gives none, this one's rank.
std::optional<Launcher> find_launcher() {
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "PMIX_RANK"}) {
    if (const auto value = read_variable(name)) return Launcher{name, *value};
  }
  return std::nullopt;
}

// Found once, since an MPI that starts alone sets some of those variables itself.
const std::optional<Launcher>& launcher() {
  static const std::optional<Launcher> found = find_launcher();
  return found;
}

// Starting MPI takes a third of a second, so a process on its own does without.
bool launched_with_others() {
  const auto& found = launcher();
  return found && (found->variable == "PMIX_RANK" || found->value != "1");
}

}  // namespace

#ifdef SCREE_MPI
namespace {

// MPI counts in ints.
constexpr Index kLongestCount = Index{1} << 30;

bool is_finalised() {
  int finalised = 0;
  MPI_Finalized(&finalised);
  return finalised != 0;
}

bool is_initialised() {
  int initialised = 0;
  MPI_Initialized(&initialised);
  return initialised != 0;
}

#if STARPU_MAJOR_VERSION == 1 && STARPU_MINOR_VERSION < 4
thread_local std::optional<MPI_Comm> closing;

void shut_down_starpu_mpi(MPI_Comm communicator) {
  closing = communicator;
  starpu_mpi_shutdown();
  closing.reset();
}
#else
void shut_down_starpu_mpi(MPI_Comm communicator) { starpu_mpi_shutdown_comm(communicator); }
#endif

// A failed call ends the job, by MPI's own handler.
class MpiNetwork : public Network {
 public:
  explicit MpiNetwork(MPI_Comm communicator) : given_(communicator), calls_(&communicator) {
    MPI_Comm_dup(given_, &world_);
    MPI_Comm_set_errhandler(world_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_dup(world_, &failures_);
    int number = 0;
    MPI_Comm_size(world_, &number);
    count = number;
    MPI_Comm_rank(world_, &number);
    rank = number;

    MPI_Comm neighbours = MPI_COMM_NULL;
    MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, number, MPI_INFO_NULL, &neighbours);
    MPI_Bcast(&number, 1, MPI_INT, 0, neighbours);
    host = number;
    MPI_Comm_size(neighbours, &number);
    on_host = number;
    MPI_Comm_free(&neighbours);
  }

  MpiNetwork(const MpiNetwork&) = delete;
  MpiNetwork& operator=(const MpiNetwork&) = delete;
  ~MpiNetwork() override {
    if (is_finalised() || astray_) return;
    MPI_Comm_free(&world_);
    MPI_Comm_free(&failures_);
  }

  std::vector<std::byte> concatenate(std::span<const std::byte> bytes) override {
    const std::vector<Index> lengths = calls_.enter("a gather", std::ssize(bytes));
    const Index total = std::accumulate(lengths.begin(), lengths.end(), Index{0});
    if (total > INT_MAX)
      throw std::length_error("The ranks have too much to tell each other; use larger tiles.");
    const std::vector<int> counts(lengths.begin(), lengths.end());
    std::vector<int> places(count);
    std::exclusive_scan(counts.begin(), counts.end(), places.begin(), 0);
    std::vector<std::byte> all(total);
    MPI_Allgatherv(bytes.data(), counts[rank], MPI_BYTE, all.data(), counts.data(), places.data(), MPI_BYTE,
                   world_);
    return all;
  }

  void reduce(std::span<std::uint64_t> values, Reduction reduction) override {
    calls_.enter(fmt::format("a reduction of {} words", values.size()));
    MPI_Op operation = MPI_SUM;
    if (reduction != Reduction::sum) operation = reduction == Reduction::maximum ? MPI_MAX : MPI_BOR;
    for (Index first = 0; first < std::ssize(values); first += kLongestCount) {
      MPI_Allreduce(MPI_IN_PLACE, &values[first], std::min(kLongestCount, std::ssize(values) - first),
                    MPI_UINT64_T, operation, world_);
    }
  }

  void broadcast(std::span<std::byte> bytes, Index from) override {
    calls_.enter(fmt::format("a broadcast of {} bytes from rank {}", bytes.size(), from));
    for (Index first = 0; first < std::ssize(bytes); first += kLongestCount)
      MPI_Bcast(&bytes[first], std::min(kLongestCount, std::ssize(bytes) - first), MPI_BYTE, from, world_);
  }

  void exchange(std::span<const MessageBuffer> sent, std::span<const MessageBuffer> received) override {
    std::vector<MPI_Request> requests;
    for (const MessageBuffer& buffer : received) {
      for_each_block(buffer.cells, [&](void* first, MPI_Datatype block) {
        MPI_Irecv(first, 1, block, buffer.peer, 0, world_, &requests.emplace_back());
      });
    }
    // Synchronous, so that a slow receiver is not buried in messages.
    for (const MessageBuffer& buffer : sent) {
      for_each_block(buffer.cells, [&](void* first, MPI_Datatype block) {
        MPI_Issend(first, 1, block, buffer.peer, 0, world_, &requests.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void check_same_call(std::string_view name) override { calls_.enter(name); }

  void start_transfers() override { starpu_mpi_init_comm(nullptr, nullptr, 0, given_); }
  void stop_transfers() override { shut_down_starpu_mpi(given_); }

  void send(void* handle, Index to, Index tag, void (*done)(void*), void* argument) override {
    starpu_mpi_isend_detached(static_cast<starpu_data_handle_t>(handle), to, tag, given_, done, argument);
  }
  void receive(void* handle, Index from, Index tag, void (*done)(void*), void* argument) override {
    starpu_mpi_irecv_detached(static_cast<starpu_data_handle_t>(handle), from, tag, given_, done, argument);
  }

  bool all_have_failed() override {
    if (astray_) return false;
    // If several fail, the lowest gives up first, and is the one to speak.
    const double patience = 1.5 + 0.25 * static_cast<double>(std::min<Index>(rank, 8));
    MPI_Request meeting = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_, &meeting);
    int met = 0;
    for (const Stopwatch waited; met == 0 && waited.seconds() < patience;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      MPI_Test(&meeting, &met, MPI_STATUS_IGNORE);
    }
    astray_ = met == 0;
    return !astray_;
  }

  [[noreturn]] void abort(int status) override {
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
  }

  void finalise() {
    if (astray_) abort(1);
    if (!is_finalised()) MPI_Finalize();
  }

 private:
  template <class Action>
  static void for_each_block(RawView cells, const Action& action) {
    for (Index top = 0; top < cells.height(); top += kLongestCount) {
      for (Index left = 0; left < cells.row_bytes(); left += kLongestCount) {
        MPI_Datatype block = MPI_DATATYPE_NULL;
        MPI_Type_create_hvector(std::min(kLongestCount, cells.height() - top),
                                std::min(kLongestCount, cells.row_bytes() - left),
                                cells.pitch() * cells.cell_bytes(), MPI_BYTE, &block);
        MPI_Type_commit(&block);
        action(cells.row(top) + left, block);
        MPI_Type_free(&block);
      }
    }
  }

  MPI_Comm given_;  // for StarPU-MPI, which a host program may have started on it
  CallCheck calls_;
  MPI_Comm world_ = MPI_COMM_NULL;
  MPI_Comm failures_ = MPI_COMM_NULL;
  bool astray_ = false;  // this rank has failed, and the others are still waiting for it
};

// Under another MPI's launcher, each process believes that it is alone, and all would write the same files.
void check_launcher(const Network& network) {
  const auto& found = launcher();
  if (!launched_with_others() ||
      found->value == std::to_string(found->variable == "PMIX_RANK" ? network.rank : network.count))
    return;
  throw InputError(
      fmt::format("The launcher says {}={}, but MPI has {} rank{}; use the launcher of the MPI that Scree "
                  "was built with, or --no-mpi for separate jobs.",
                  found->variable, found->value, network.count, network.count == 1 ? "" : "s"));
}

void start_mpi() {
  constexpr Index kMpiThreads = 2;
  constexpr Index kMpiBytes = Index{128} << 20;
  require_threads(kMpiThreads, kMpiBytes);
  ScopedEnvironment environment;
  // StarPU-MPI's thread polls on a core that a worker needs.
  environment.suggest("OMPI_MCA_mpi_yield_when_idle", "1");
  const ScopedAffinity unbound(Affinity::before_openmp());
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
}

}  // namespace

#if STARPU_MAJOR_VERSION == 1 && STARPU_MINOR_VERSION < 4
// StarPU 1.3 calls this on MPI_COMM_WORLD as it shuts down, and so would wait for ranks that have no session.
// The dynamic linker finds this definition before StarPU's own.
extern "C" [[gnu::weak]] int starpu_mpi_wait_for_all(MPI_Comm comm) {
  const auto own = reinterpret_cast<int (*)(MPI_Comm)>(dlsym(RTLD_NEXT, "starpu_mpi_wait_for_all"));
  return own(closing.value_or(comm));
}
#endif

std::shared_ptr<Network> join_network() {
  // MPI starts once in a process, so this outlives every session.
  static std::shared_ptr<MpiNetwork> network;
  if (is_finalised()) {
    if (!launched_with_others()) return nullptr;
    throw InputError("The program has finalised MPI, so its ranks can no longer share a job.");
  }
  if (!network) {
    if (!is_initialised()) {
      if (!launched_with_others()) return nullptr;
      start_mpi();
      std::atexit([] { network->finalise(); });
    }
    network = std::make_shared<MpiNetwork>(MPI_COMM_WORLD);
  }
  check_launcher(*network);
  return network->count > 1 ? network : nullptr;
}

std::shared_ptr<Network> join_network(const void* communicator, std::size_t bytes) {
  if (bytes != sizeof(MPI_Comm))  // NOLINT(bugprone-sizeof-expression): it may be a pointer
    throw InputError("That is not an MPI_Comm of the MPI that Scree was built with.");
  MPI_Comm given = *static_cast<const MPI_Comm*>(communicator);
  if (!is_initialised() || is_finalised() || given == MPI_COMM_NULL)
    throw InputError("A communicator needs MPI to be running, and this process to be one of its ranks.");
  const auto network = std::make_shared<MpiNetwork>(given);
  return network->count > 1 ? network : nullptr;
}

bool built_with_mpi() { return true; }

#else

std::shared_ptr<Network> join_network() {
  return launched_with_others() ? join_network(nullptr, 0) : nullptr;
}

std::shared_ptr<Network> join_network(const void* /*communicator*/, std::size_t /*bytes*/) {
  throw InputError("This build has no MPI: install libopenmpi-dev and configure again, or give --no-mpi.");
}

bool built_with_mpi() { return false; }

#endif

}  // namespace scree::runtime

#endif
