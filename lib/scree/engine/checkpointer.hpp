// Saves a run from time to time, and gives a later run its state back.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <typeindex>

#include "scree/engine/distributed_grid.hpp"
#include "scree/io/checkpoint.hpp"
#include "scree/runtime/stopwatch.hpp"

namespace scree::engine {

// The run was asked to stop, and has.
class Stopped : public std::runtime_error {
 public:
  Stopped(int by_signal, const std::string& sentence) : std::runtime_error(sentence), signal(by_signal) {}
  int signal;
};

struct Checkpoints {
  // A checkpoint resumes only the problem of the same description, which should leave out whatever changes
  // only the time.
  std::string problem = {};
  std::optional<std::filesystem::path> save_to = {};
  double interval_seconds = 600;
  std::optional<std::filesystem::path> resume_from = {};
};

// Reads or writes a checkpoint's named arrays. A model's state lists its fields once, in a member
// `void transfer(Archive&)`, which serves both ways. Reading leaves a field that was not saved as it is.
class Archive {
 public:
  // Gives its rows to the function, on the first rank.
  using Save = std::function<void(const std::function<void(const Rows&)>&)>;
  using Load = std::function<void(io::CheckpointReader&, const io::CheckpointReader::Array&)>;

  // Whether the state has this part. Reading makes it if the array `name` was saved.
  template <class Part>
  bool has(std::optional<Part>& part, const std::string& name) {
    if (!part && unread_ != nullptr && unread_->contains(name)) part = Part{};
    return part.has_value();
  }

  // Numbers of 8 bytes, the same on every rank.
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void field(const std::string& name, Number& number) { field(name, std::span<Number>(&number, 1)); }
  template <class Number>
  void field(const std::string& name, std::optional<Number>& number) {
    if (has(number, name)) field(name, *number);
  }
  template <class Number>
  void field(const std::string& name, std::span<Number> numbers) {
    static_assert(std::is_arithmetic_v<Number> && sizeof(Number) == 8);
    field(name, DistributedView(View(numbers.data(), Extent{std::ssize(numbers), 1}), {}));
  }
  template <class Number>
  void field(const std::string& name, std::vector<Number>& numbers) {
    if (const io::CheckpointReader::Array* saved = find(name)) numbers.resize(saved->extent.width);
    field(name, std::span(numbers));
  }
  // What was saved must have the view's size and cells.
  void field(const std::string& name, const DistributedView& grid);
  // The grid takes the size and cells of what was saved.
  void resizable_field(const std::string& name, DistributedGrid& grid);
  void field(const std::string& name, const Save& save, const Load& load);

 private:
  friend class Checkpointer;
  Archive(const runtime::Ranks& ranks, io::CheckpointReader& reader, std::set<std::string>& unread)
      : ranks_(ranks), reader_(&reader), unread_(&unread) {}
  // Only the first rank has a writer.
  Archive(const runtime::Ranks& ranks, io::CheckpointWriter* writer) : ranks_(ranks), writer_(writer) {}

  // Null unless it is there to be read.
  const io::CheckpointReader::Array* find(const std::string& name) const;

  const runtime::Ranks& ranks_;
  io::CheckpointReader* reader_ = nullptr;
  std::set<std::string>* unread_ = nullptr;
  io::CheckpointWriter* writer_ = nullptr;
};

// A state is part of every checkpoint until this goes.
using Registration = std::shared_ptr<void>;

// Every rank must make the same calls.
class Checkpointer {
 public:
  using Save = Archive::Save;
  using Load = Archive::Load;

  // Throws InputError for a checkpoint that is damaged or of another problem, or a path that can't be
  // written.
  explicit Checkpointer(Checkpoints checkpoints, const runtime::Ranks& ranks = {});

  const runtime::Ranks& ranks() const { return ranks_; }

  // In a resumed run, this first reads the state.
  [[nodiscard]] Registration attach(std::function<void(Archive&)> transfer);
  // For a state that several functions share. It is made and attached on first use, and then stays.
  template <class State>
  std::shared_ptr<State> shared_state() {
    auto& [state, registration] = shared_states_[typeid(State)];
    if (!state) {
      const auto made = std::make_shared<State>();
      registration = attach([made](Archive& archive) { made->transfer(archive); });
      state = made;
    }
    return std::static_pointer_cast<State>(state);
  }
  // Whether the array was saved, and has yet to be read.
  bool holds(const std::string& name) const { return unread_.contains(name); }
  [[noreturn]] void refuse(std::string_view reason) const { reader_->refuse(reason); }

  // These two may be called from a signal handler. The run saves and throws Stopped at its next pause; but if
  // the file is up to date, the process may just end.
  void ask_to_stop(int signal) { signal_ = signal; }
  bool is_up_to_date() const { return up_to_date_; }

  // On any thread.
  bool is_stopping() const { return signal_ != 0; }
  bool is_due() const;

  // Saves if that is due on any rank, or the last save is this old. Before saving or stopping, it calls
  // `prepare` to bring the state up to date.
  void save_if_older_than(double seconds, const std::function<void()>& prepare = {});
  void note_progress() { up_to_date_ = false; }

  // For programs written against 0.2.0.
  [[nodiscard]] Registration keep(const std::string& name, const Save& save, const Load& load) {
    return attach([=](Archive& archive) { archive.field(name, save, load); });
  }

 private:
  void save();

  const Checkpoints checkpoints_;
  const runtime::Ranks ranks_;
  std::optional<io::CheckpointReader> reader_;
  std::set<std::string> unread_;
  std::list<std::function<void(Archive&)>> states_;
  std::map<std::type_index, std::pair<std::shared_ptr<void>, Registration>> shared_states_;
  runtime::Stopwatch since_save_;
  std::atomic<int> signal_ = 0;
  std::atomic<bool> up_to_date_ = false;
};

}  // namespace scree::engine
