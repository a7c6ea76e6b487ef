#include "scree/io/trace_log.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "scree/io/paje.hpp"

namespace scree::io {
namespace {

// A chunk's first byte. A log is shipped as `begin`, its names in order, then its records.
enum class ChunkTag : unsigned char { begin, name, records };

constexpr std::size_t kLongestTraceName = 1024;

[[noreturn]] void refuse_chunk() { throw std::runtime_error("A rank sent a damaged part of its trace."); }

}  // namespace

class TraceLog::State {
 public:
  void add(TraceRecord record, std::string_view device = {}, std::string_view kernel = {}) noexcept {
    if (!std::isfinite(record.start) || !std::isfinite(record.end)) return;
    Shard& shard = shards_[static_cast<std::size_t>(record.worker) % shards_.size()];
    const std::lock_guard lock(shard.mutex);
    if (shard.failure) return;
    try {
      record.device = cached_number_of(device, shard);
      record.kernel = cached_number_of(kernel, shard);
      shard.records.push_back(record);
      if (shard.records.size() == kShardRecords) flush(shard);
    } catch (...) {
      shard.failure = std::current_exception();
    }
  }

  std::int32_t number_of(std::string_view name) {
    name = name.substr(0, kLongestTraceName);
    const std::lock_guard lock(names_mutex_);
    const auto number = std::find(names_.begin(), names_.end(), name) - names_.begin();
    if (number == std::ssize(names_)) names_.emplace_back(name);
    return static_cast<std::int32_t>(number);
  }

  const std::vector<std::string>& names() const { return names_; }

  // Writes out the records that the shards still hold, and throws any failure that `add` has kept.
  Spool& flushed_spool() {
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      if (shard.failure) std::rethrow_exception(shard.failure);
      flush(shard);
    }
    return spool_;
  }

  // Maps each name's index in the log that is being imported to its index in this log.
  std::vector<std::int32_t> imported_names;

 private:
  static constexpr std::size_t kShardRecords = 256;

  // A buffer of records. Each worker has its own, so that workers don't wait for each other or share a cache
  // line.
  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<TraceRecord> records;
    std::vector<std::pair<std::string, std::int32_t>> known_names;
    std::exception_ptr failure;
  };

  std::int32_t cached_number_of(std::string_view name, Shard& shard) {
    for (const auto& [known, number] : shard.known_names)
      if (known == name) return number;
    return shard.known_names.emplace_back(name, number_of(name)).second;
  }

  void flush(Shard& shard) {
    spool_.write(std::as_bytes(std::span(shard.records)));
    shard.records.clear();
  }

  Spool spool_{"the trace"};
  std::mutex names_mutex_;
  std::vector<std::string> names_;
  std::array<Shard, 64> shards_;
};

TraceLog::TraceLog() : state_(std::make_unique<State>()) {}

TraceLog::~TraceLog() = default;

void TraceLog::add_task(const TraceLane& lane, std::string_view kernel, double start, double end, Rect tile,
                        Index round, const TaskDetails& details, std::span<const Index> after) noexcept {
  decltype(TraceRecord::after) distances{};
  for (std::size_t i = 0; i < std::min(after.size(), distances.size()); ++i)
    distances[i] = static_cast<std::int32_t>(std::min<Index>(details.id - after[i], INT32_MAX));
  state_->add({.kind = TraceRecord::Kind::task,
               .rank = static_cast<std::int32_t>(lane.rank),
               .worker = static_cast<std::int32_t>(lane.worker),
               .start = start,
               .end = std::max(end, start),
               .round = round,
               .tile = tile.empty() ? Rect{} : tile,
               .details = details,
               .after = distances},
              lane.device, kernel);
}

void TraceLog::add_lane(const TraceLane& lane) noexcept {
  state_->add({.kind = TraceRecord::Kind::lane,
               .rank = static_cast<std::int32_t>(lane.rank),
               .worker = static_cast<std::int32_t>(lane.worker)},
              lane.device);
}

void TraceLog::add_send(Index from, Index to, Index key, double time, Index bytes, Index round,
                        Index task) noexcept {
  state_->add({.kind = TraceRecord::Kind::send,
               .rank = static_cast<std::int32_t>(from),
               .receiver = static_cast<std::int32_t>(to),
               .start = time,
               .round = round,
               .key = key,
               .bytes = bytes,
               .details = {.id = task}});
}

void TraceLog::add_receipt(Index from, Index to, Index key, double time, Index id) noexcept {
  state_->add({.kind = TraceRecord::Kind::receipt,
               .rank = static_cast<std::int32_t>(from),
               .receiver = static_cast<std::int32_t>(to),
               .start = time,
               .key = key,
               .details = {.id = id}});
}

void TraceLog::add_copy(Index rank, std::string_view from, std::string_view to, double start, double end,
                        Index bytes, Index round) noexcept {
  state_->add({.kind = TraceRecord::Kind::copy,
               .rank = static_cast<std::int32_t>(rank),
               .start = start,
               .end = end,
               .round = round,
               .bytes = bytes},
              from, to);
}

void TraceLog::export_to(const std::function<void(std::span<const std::byte>)>& sink) const {
  const Spool& spool = state_->flushed_spool();
  std::vector<std::byte> chunk;
  const auto ship = [&](ChunkTag tag, std::span<const std::byte> body) {
    chunk.resize(1 + body.size());
    chunk.front() = static_cast<std::byte>(tag);
    std::copy(body.begin(), body.end(), chunk.begin() + 1);
    sink(chunk);
  };
  ship(ChunkTag::begin, {});
  for (const std::string& name : state_->names()) ship(ChunkTag::name, std::as_bytes(std::span(name)));
  for_each_record_block(
      spool, [&](std::span<const TraceRecord> block) { ship(ChunkTag::records, std::as_bytes(block)); });
}

void TraceLog::import_chunk(std::span<const std::byte> chunk) {
  if (chunk.empty()) refuse_chunk();
  const auto tag = static_cast<ChunkTag>(chunk.front());
  const std::span body = chunk.subspan(1);
  std::vector<std::int32_t>& numbers = state_->imported_names;
  if (tag == ChunkTag::begin) {
    numbers.clear();
  } else if (tag == ChunkTag::name) {
    numbers.push_back(state_->number_of({reinterpret_cast<const char*>(body.data()), body.size()}));
  } else if (tag == ChunkTag::records && !body.empty() && body.size() % sizeof(TraceRecord) == 0) {
    std::vector<TraceRecord> records(body.size() / sizeof(TraceRecord));
    std::memcpy(records.data(), body.data(), body.size());
    for (TraceRecord& record : records) {
      for (std::int32_t* name : {&record.device, &record.kernel}) {
        if (*name < 0 || *name >= std::ssize(numbers)) refuse_chunk();
        *name = numbers[*name];
      }
    }
    state_->flushed_spool().write(std::as_bytes(std::span(records)));
  } else {
    refuse_chunk();
  }
}

void TraceLog::write_paje(const std::filesystem::path& path) const {
  write_paje_file(path, state_->flushed_spool(), state_->names());
}

}  // namespace scree::io
