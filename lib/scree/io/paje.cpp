#include "scree/io/paje.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <limits>
#include <map>
#include <set>

#include "scree/io/output_file.hpp"
#include "scree/io/timeline.hpp"

namespace scree::io {
namespace {

using RecordKind = TraceRecord::Kind;

// Numbers are declared as strings, since Paje's `int` may have 32 bits. ViTE warns of any comment line.
constexpr std::string_view kPajeHeader = R"(%EventDef PajeDefineContainerType 0
% Alias string
% Type string
% Name string
%EndEventDef
%EventDef PajeDefineStateType 1
% Alias string
% Type string
% Name string
%EndEventDef
%EventDef PajeDefineLinkType 2
% Alias string
% Type string
% StartContainerType string
% EndContainerType string
% Name string
%EndEventDef
%EventDef PajeDefineEntityValue 3
% Alias string
% Type string
% Name string
% Color color
%EndEventDef
%EventDef PajeCreateContainer 4
% Time date
% Alias string
% Type string
% Container string
% Name string
%EndEventDef
%EventDef PajeDestroyContainer 5
% Time date
% Type string
% Name string
%EndEventDef
%EventDef PajeSetState 6
% Time date
% Type string
% Container string
% Value string
%EndEventDef
%EventDef PajeSetState 7
% Time date
% Type string
% Container string
% Value string
% Left string
% Top string
% Width string
% Height string
% Round string
% Id string
% After string
% Phase string
% Level string
% Grid string
% Priority string
% Work string
% Ready string
% Taken string
% Predicted string
%EndEventDef
%EventDef PajeStartLink 8
% Time date
% Type string
% Container string
% Value string
% StartContainer string
% Key string
% Bytes string
% Round string
% Task string
% Receipt string
%EndEventDef
%EventDef PajeEndLink 9
% Time date
% Type string
% Container string
% Value string
% EndContainer string
% Key string
%EndEventDef
0 P 0 Program
0 R P Rank
0 D R Device
0 W D Worker
0 N R Network
0 M R Memory
1 S W Activity
2 L P N N Transfer
2 C R M M Copy
3 i S idle "0.9 0.9 0.9"
)";

// Tableau's colours, without the grey that would look idle.
constexpr std::array kKernelColours{"0.12 0.47 0.71", "1.0 0.5 0.05",   "0.17 0.63 0.17",
                                    "0.84 0.15 0.16", "0.58 0.4 0.74",  "0.55 0.34 0.29",
                                    "0.89 0.47 0.76", "0.74 0.74 0.13", "0.09 0.75 0.81"};

// Quotes a name. Paje has no escapes, so special characters are replaced, and pj_dump aborts on an empty
// name.
std::string paje_string(std::string text) {
  for (char& letter : text)
    if (letter == '"' || letter == '#' || static_cast<unsigned char>(letter) < ' ') letter = '_';
  return fmt::format("\"{}\"", text.empty() ? "unnamed" : text);
}

class PajeWriter {
 public:
  PajeWriter(const std::filesystem::path& path, const std::vector<std::string>& names)
      : file_(path), names_(names) {}

  void write(const Spool& records) {
    survey(records);
    file_.write(kPajeHeader);
    define_kernels();
    create_containers();
    timeline_.for_each_span_by_time([this](const TraceRecord& record) {
      write_events_until(record.start);
      if (record.kind == RecordKind::task) return schedule_task(record);
      record.kind == RecordKind::copy ? schedule_copy(record) : schedule_transfer(record);
    });
    write_events_until(std::numeric_limits<double>::infinity());
    for (auto container = containers_.rbegin(); container != containers_.rend(); ++container)
      file_.write(fmt::format("5 {:.6f} {}\n", last_milliseconds_, *container));
    file_.commit();
  }

 private:
  struct Lane {
    std::string alias;
    double busy_until = -std::numeric_limits<double>::infinity();
  };
  struct Rank {
    std::map<std::string, std::map<Index, Lane>> devices;
    bool has_transfers = false;
    std::set<std::string> memories;
  };
  struct Event {
    int number;
    std::string fields;
  };

  Lane& lane_of(const TraceRecord& record) {
    return ranks_[record.rank].devices[names_[record.device]][record.worker];
  }

  // Finds the lanes and the kernels, and puts tasks and transfers on the timeline.
  void survey(const Spool& records) {
    for_each_record_block(records, [&](std::span<const TraceRecord> block) {
      for (const TraceRecord& record : block) {
        if (record.kind == RecordKind::send || record.kind == RecordKind::receipt) {
          timeline_.add_half(record);
          continue;
        }
        if (record.kind == RecordKind::copy) {
          ranks_[record.rank].memories.insert({names_[record.device], names_[record.kernel]});
          add_to_timeline(record);
          continue;
        }
        lane_of(record);
        if (record.kind != RecordKind::task) continue;
        kernels_.try_emplace(names_[record.kernel], record.kernel);
        add_to_timeline(record);
      }
    });
    timeline_.for_each_transfer([this](const TraceRecord& transfer) {
      ranks_[transfer.rank].has_transfers = true;
      ranks_[transfer.receiver].has_transfers = true;
      add_to_timeline(transfer);
    });
  }

  void add_to_timeline(const TraceRecord& record) {
    origin_ = std::min(origin_, record.start);
    timeline_.add_span(record);
  }

  // Colours are assigned in the order of the kernels' names, so that two runs of one job get the same ones.
  void define_kernels() {
    std::size_t colour = 0;
    for (const auto& [name, number] : kernels_) {
      file_.write(fmt::format("3 k{} S {} \"{}\"\n", number, paje_string(name),
                              kKernelColours[colour++ % kKernelColours.size()]));
    }
  }

  // ViTE shows only a name's first few letters, so what tells the lanes apart comes first.
  std::string name_in(Index rank, const std::string& part) const {
    return ranks_.size() > 1 ? fmt::format("r{} {}", rank, part) : part;
  }

  std::string memory_alias(Index rank, const std::string& memory) const {
    return fmt::format("m{}_{}", rank, std::ranges::find(names_, memory) - names_.begin());
  }

  void create_containers() {
    Index devices = 0;
    Index lanes = 0;
    create_container("p", "P", "0", "scree");
    for (auto& [number, rank] : ranks_) {
      const std::string rank_alias = fmt::format("r{}", number);
      create_container(rank_alias, "R", "p", fmt::format("rank {}", number));
      for (auto& [device, workers] : rank.devices) {
        const std::string device_alias = fmt::format("d{}", devices++);
        create_container(device_alias, "D", rank_alias, name_in(number, device));
        for (auto& [worker, lane] : workers) {
          lane.alias = fmt::format("w{}", lanes++);
          create_container(lane.alias, "W", device_alias,
                           ranks_.size() > 1 ? fmt::format("{}.{} {}", number, worker, device)
                                             : fmt::format("w{} {}", worker, device));
          file_.write(fmt::format("6 0 S {} i\n", lane.alias));
        }
      }
      if (rank.has_transfers)
        create_container(fmt::format("n{}", number), "N", rank_alias, name_in(number, "network"));
      for (const std::string& memory : rank.memories)
        create_container(memory_alias(number, memory), "M", rank_alias, name_in(number, memory + " memory"));
    }
  }

  void create_container(std::string_view alias, std::string_view type, std::string_view parent,
                        std::string name) {
    file_.write(fmt::format("4 0 {} {} {} {}\n", alias, type, parent, paje_string(std::move(name))));
    containers_.push_back(fmt::format("{} {}", type, alias));
  }

  // A pipelined device may report that a task starts before the previous one ends, although it runs them in
  // turn. Such a task is shown from that end.
  void schedule_task(const TraceRecord& task) {
    Lane& lane = lane_of(task);
    const double start = std::max(task.start, lane.busy_until);
    lane.busy_until = std::max(task.end, start);
    const TaskDetails& details = task.details;
    std::vector<Index> after;
    for (const std::int32_t distance : task.after) {
      if (distance != 0) after.push_back(details.id - distance);
    }
    const auto since_origin = [&](double time) { return 1e3 * ((details.id > 0 ? time : start) - origin_); };
    pending_.emplace(
        start,
        Event{7, fmt::format("S {} k{} {} {} {} {} {} {} {} {} {} {}x{} {} {:.0f} {:.4f} {:.4f} {:.4f}",
                             lane.alias, task.kernel, task.tile.left, task.tile.top, task.tile.width(),
                             task.tile.height(), task.round, details.id,
                             after.empty() ? "-" : fmt::to_string(fmt::join(after, "+")), details.phase,
                             details.level, details.grid.width, details.grid.height, details.priority,
                             details.work, since_origin(details.ready), since_origin(details.taken),
                             1e3 * details.predicted)});
    pending_.emplace(lane.busy_until, Event{6, fmt::format("S {} i", lane.alias)});
  }

  void schedule_transfer(const TraceRecord& transfer) {
    const Index key = transfers_++;
    pending_.emplace(transfer.start, Event{8, fmt::format("L p transfer n{} {} {} {} {} {}", transfer.rank,
                                                          key, transfer.bytes, transfer.round,
                                                          transfer.details.id, transfer.key)});
    pending_.emplace(transfer.end, Event{9, fmt::format("L p transfer n{} {}", transfer.receiver, key)});
  }

  void schedule_copy(const TraceRecord& copy) {
    const Index key = transfers_++;
    pending_.emplace(copy.start, Event{8, fmt::format("C r{} copy {} {} {} {} 0 0", copy.rank,
                                                      memory_alias(copy.rank, names_[copy.device]), key,
                                                      copy.bytes, copy.round)});
    pending_.emplace(copy.end, Event{9, fmt::format("C r{} copy {} {}", copy.rank,
                                                    memory_alias(copy.rank, names_[copy.kernel]), key)});
  }

  void write_events_until(double time) {
    for (auto next = pending_.begin(); next != pending_.end() && next->first <= time;
         next = pending_.erase(next)) {
      last_milliseconds_ = (next->first - origin_) * 1e3;
      file_.write(
          fmt::format("{} {:.6f} {}\n", next->second.number, last_milliseconds_, next->second.fields));
    }
  }

  OutputFile file_;
  const std::vector<std::string>& names_;
  std::map<Index, Rank> ranks_;
  std::map<std::string, Index> kernels_;
  std::vector<std::string> containers_;  // type and alias, parents first
  Timeline timeline_;
  // Events that are not yet written, by time: mostly the ends of running tasks and transfers. Events at the
  // same time keep the order in which they were added.
  std::multimap<double, Event> pending_;
  double origin_ = std::numeric_limits<double>::infinity();
  double last_milliseconds_ = 0;
  Index transfers_ = 0;
};

}  // namespace

void for_each_record_block(const Spool& records,
                           const std::function<void(std::span<const TraceRecord>)>& visit) {
  constexpr Index kBlockRecords = 1024;
  constexpr Index kRecordBytes = sizeof(TraceRecord);
  std::vector<TraceRecord> block;
  for (Index first = 0, count = records.size() / kRecordBytes; first < count; first += kBlockRecords) {
    block.resize(std::min(kBlockRecords, count - first));
    records.read(first * kRecordBytes, std::as_writable_bytes(std::span(block)));
    visit(block);
  }
}

void write_paje_file(const std::filesystem::path& path, const Spool& records,
                     const std::vector<std::string>& names) {
  PajeWriter(path, names).write(records);
}

}  // namespace scree::io
