#include <starpu_config.h>

#if defined(SCREE_MPI) && !defined(STARPU_SIMGRID)

#include "scree/runtime/call_check.hpp"

#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <thread>

namespace scree::runtime {
namespace {

constexpr std::string_view kLastCall = "its end";
constexpr std::chrono::seconds kTimeToAbort{10};

struct Call {
  std::array<char, 72> name{};
  Index number = 0;
};

bool is_still_there(const Call& call) { return call.name.data() != kLastCall; }

}  // namespace

struct CallCheck::Exchange {
  // Never destroyed, since MPI may end after the program's statics.
  static std::list<Exchange>& all() {
    static auto* const exchanges = new std::list<Exchange>;
    return *exchanges;
  }

  static int leave_all(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know that MPI_Waitany waits
    for (Exchange& exchange : all()) exchange.leave();
    // The same as MPI_Wait, on which clang-tidy 14 crashes if the request is on the heap.
    int which = 0;
    for (Exchange& exchange : all()) {
      MPI_Waitany(1, &exchange.request, &which, MPI_STATUS_IGNORE);
      // A rank that is still there will abort. Open MPI's launcher may crash if others finalise meanwhile.
      if (std::ranges::any_of(exchange.calls, is_still_there)) std::this_thread::sleep_for(kTimeToAbort);
    }
    return MPI_SUCCESS;
  }

  void begin(std::string_view name, Index number) {
    own = {.number = number};
    name.copy(own.name.data(), own.name.size() - 1);
    MPI_Iallgather(&own, sizeof(Call), MPI_BYTE, calls.data(), sizeof(Call), MPI_BYTE, communicator,
                   &request);
  }
  bool has_left() const { return own.name.data() == kLastCall; }
  void leave() {
    if (!has_left()) begin(kLastCall, 0);
  }
  // A communicator that has been left is freed once all its ranks have left it.
  bool is_over() {
    int is_done = 0;
    if (has_left()) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    if (is_done != 0) MPI_Comm_free(&communicator);
    return is_done != 0;
  }

  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  Call own;
  std::vector<Call> calls;
};

CallCheck::CallCheck(const void* mpi_communicator) {
  MPI_Comm communicator = *static_cast<const MPI_Comm*>(mpi_communicator);
  // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, whoever calls it.
  [[maybe_unused]] static const int is_hooked = [] {
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, Exchange::leave_all, &key, nullptr);
    return MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  }();
  Exchange::all().remove_if([](Exchange& exchange) { return exchange.is_over(); });
  exchange_ = &Exchange::all().emplace_back();
  MPI_Comm_dup(communicator, &exchange_->communicator);
  MPI_Comm_set_errhandler(exchange_->communicator, MPI_ERRORS_ARE_FATAL);
  int ranks = 0;
  MPI_Comm_size(communicator, &ranks);
  exchange_->calls.resize(ranks);
}

CallCheck::~CallCheck() { exchange_->leave(); }

std::vector<Index> CallCheck::enter(std::string_view name, Index number) {
  exchange_->begin(name, number);
  MPI_Wait(&exchange_->request, MPI_STATUS_IGNORE);
  const std::vector<Call>& calls = exchange_->calls;
  const auto other =
      std::ranges::find_if(calls, [this](const Call& call) { return call.name != exchange_->own.name; });
  if (other == calls.end()) {
    std::vector<Index> numbers(calls.size());
    std::ranges::transform(calls, numbers.begin(), &Call::number);
    return numbers;
  }

  // The lowest rank that is still there speaks, and the others give it time.
  int rank = 0;
  MPI_Comm_rank(exchange_->communicator, &rank);
  if (std::any_of(calls.begin(), calls.begin() + rank, is_still_there))
    std::this_thread::sleep_for(kTimeToAbort);
  std::fflush(stdout);
  std::fprintf(stderr,
               "Scree: Every rank must make the same calls, but rank %d is at %s and rank %td at %s; make "
               "the call on all ranks, and test the rank only to print.\n",
               rank, exchange_->own.name.data(), other - calls.begin(), other->name.data());
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

}  // namespace scree::runtime

#endif
