// Saves a run from time to time, and gives a later run its state back.
//
// Code names the variables that say how far it has come, for as long as they live. In a resumed run, naming
// one first sets it to what was saved. A checkpoint is all that are named at the time.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <set>

#include "scree/io/checkpoint.hpp"
#include "scree/runtime/ranks.hpp"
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

// The variable is part of every checkpoint until this goes.
using Kept = std::shared_ptr<void>;

// Every rank must make the same calls.
class Keeper {
 public:
  // Gives its rows to the function, on the first rank.
  using Save = std::function<void(const std::function<void(const Rows&)>&)>;
  using Load = std::function<void(io::CheckpointReader&, const io::CheckpointReader::Array&)>;

  // Throws InputError for a checkpoint that is damaged or of another problem, or a path that can't be
  // written.
  explicit Keeper(Checkpoints checkpoints, const runtime::Ranks& ranks = {});

  const runtime::Ranks& ranks() const { return ranks_; }

  // Whether it was saved, and has yet to be given back.
  bool holds(const std::string& name) const { return unclaimed_.contains(name); }
  // A name is in use once at a time.
  [[nodiscard]] Kept keep(const std::string& name, Save save, const Load& load);
  [[noreturn]] void refuse(std::string_view reason) const { reader_->refuse(reason); }

  // These two may be called from a signal handler. The run saves and throws Stopped at its next pause; but if
  // the file is up to date, the process may just end.
  void ask_to_stop(int signal) { signal_ = signal; }
  bool is_up_to_date() const { return up_to_date_; }

  // On any thread.
  bool is_stopping() const { return signal_ != 0; }
  bool is_due() const;
  // Saves if that is due on any rank, or the last save is this old.
  void save_if_older_than(double seconds);
  void note_progress() { up_to_date_ = false; }

 private:
  void save();

  const Checkpoints checkpoints_;
  const runtime::Ranks ranks_;
  std::optional<io::CheckpointReader> reader_;
  std::set<std::string> unclaimed_;
  std::list<std::pair<std::string, Save>> kept_;
  runtime::Stopwatch since_save_;
  std::atomic<int> signal_ = 0;
  std::atomic<bool> up_to_date_ = false;
};

}  // namespace scree::engine
