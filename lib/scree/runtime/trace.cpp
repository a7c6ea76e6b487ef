#include "scree/runtime/trace.hpp"

#include <cmath>

namespace scree::runtime {
namespace {

template <class Value>
std::vector<MessageBuffer> buffer_of(Index peer, std::span<Value> values) {
  const auto bytes = static_cast<Index>(values.size_bytes());
  return {{peer, RawView(const_cast<std::remove_const_t<Value>*>(values.data()), {bytes, 1}, bytes, 1)}};
}

// Each rank asks the first for the time, and believes the answer that came back soonest.
double offset_to_first(const Ranks& ranks) {
  constexpr int kQuestions = 16;
  double offset = 0;
  double quickest = HUGE_VAL;
  for (Index asker = 1; asker < ranks.count(); ++asker) {
    for (int question = 0; question < kQuestions && (ranks.is_first() || ranks.rank() == asker); ++question) {
      double time = Session::now();
      const double asked = time;
      if (ranks.is_first()) {
        ranks.exchange({}, buffer_of(asker, std::span(&time, 1)));
        time = Session::now();
        ranks.exchange(buffer_of(asker, std::span(&time, 1)), {});
        continue;
      }
      ranks.exchange(buffer_of(0, std::span(&asked, 1)), buffer_of(0, std::span(&time, 1)));
      if (const double took = Session::now() - asked; took < quickest) {
        quickest = took;
        offset = time - (asked + took / 2);
      }
    }
  }
  return offset;
}

}  // namespace

Trace::Trace(Session& session, std::optional<std::pair<Index, Index>> rounds)
    : session_(session), rounds_(std::move(rounds)), clock_offset_(offset_to_first(session.ranks())) {
  session.add_listener(*this);
}

Trace::~Trace() { session_.remove_listener(*this); }

void Trace::task_ran(const TaskRecord& task) noexcept {
  if (!wants(task.round)) return;
  io::TaskDetails details = task.details;
  for (double* time : {&details.ready, &details.taken})
    *time = (details.id > 0 ? *time : task.start) + clock_offset_;
  log_.add_task({session_.ranks().rank(), std::string(task.worker.device), task.worker.number}, task.kernel,
                task.start + clock_offset_, task.end + clock_offset_, task.tile, task.round, details,
                task.after);
}

void Trace::transferred(const TransferRecord& transfer) noexcept {
  if (!wants(transfer.round)) return;
  const Index own = session_.ranks().rank();
  if (transfer.is_send) {
    log_.add_send(own, transfer.peer, transfer.key, transfer.time + clock_offset_, transfer.bytes,
                  transfer.round, transfer.id);
  } else {
    log_.add_receipt(transfer.peer, own, transfer.key, transfer.time + clock_offset_, transfer.id);
  }
}

void Trace::copied(const CopyRecord& copy) noexcept {
  if (!wants(copy.round)) return;
  log_.add_copy(session_.ranks().rank(), copy.from, copy.to, copy.start + clock_offset_,
                copy.end + clock_offset_, copy.bytes, copy.round);
}

// A chunk's length goes before it, and a length of zero ends a rank's.
void Trace::collect_on_first() {
  const Ranks& ranks = session_.ranks();
  if (!ranks.is_first()) {
    const auto send = [&](std::span<const std::byte> chunk) {
      const Index length = std::ssize(chunk);
      ranks.exchange(buffer_of(0, std::span(&length, 1)), {});
      ranks.exchange(buffer_of(0, chunk), {});
    };
    log_.export_to(send);
    return send({});
  }
  for (Index rank = 1; rank < ranks.count(); ++rank) {
    for (Index length = 1; length > 0;) {
      ranks.exchange({}, buffer_of(rank, std::span(&length, 1)));
      std::vector<std::byte> chunk(length);
      ranks.exchange({}, buffer_of(rank, std::span(chunk)));
      if (length > 0) log_.import_chunk(chunk);
    }
  }
}

void Trace::write(const std::filesystem::path& path) {
  // Under an OpenMP variant, StarPU's workers play no part.
  const TaskCounts tasks = session_.tasks_run();
  const bool by_starpu = session_.ranks().several() || tasks.cpu + tasks.opencl + tasks.cuda > 0;
  for (Index worker = 0; by_starpu && worker < session_.workers(); ++worker)
    log_.add_lane({session_.ranks().rank(), std::string(session_.worker_name(worker).device), worker});
  collect_on_first();
  session_.ranks().on_first([&] { log_.write_paje(path); });
}

}  // namespace scree::runtime
