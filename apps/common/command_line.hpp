// Declares and parses flags.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace CLI {
class App;
}

namespace scree::apps {

// What the ranks of a job must have in common.
enum class Shared {
  value,
  nothing,
  file,        // its content, under any name
  checkpoint,  // the checksum at its end
};

struct Flag {
  std::string names;  // "-ts,--tile-size": EasyPAP's one-dash words are allowed. The last has two dashes
  std::string value;  // what to call its value in the help; empty for a switch
  std::string help;   // empty to leave it out of the help
  Shared shared = Shared::value;
};

class CommandLine {
 public:
  CommandLine(const std::string& name, const std::string& purpose, std::string examples);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  // `take` gets each value given, in order.
  void add(const Flag& flag, const std::function<void(const std::string&)>& take);
  void add_switch(const Flag& flag, const std::function<void()>& take);
  void add(const Flag& flag, bool& given);
  void add(const Flag& flag, std::optional<std::string>& text);
  void add(const Flag& flag, std::optional<Index>& count, Index least);
  void add(const Flag& flag, std::optional<double>& number);

  bool has(const std::string& name) const { return find(name) != nullptr; }
  // Those of the names that no flag has are answered with this advice.
  void refuse(const std::string& names, const std::string& advice);

  // Runs once all flags are read.
  void then(std::function<void()> check) { checks_.push_back(std::move(check)); }

  // Returns false if it has printed the help, the version or a list instead. Throws InputError, also if
  // the ranks were given different jobs.
  bool parse(const std::vector<std::string>& arguments);

 private:
  struct Declared {
    Flag flag;
    std::function<void(const std::string&)> take;
    std::vector<std::string> values = {};
  };

  const Declared* find(const std::string& name) const;
  std::vector<std::string> spelt_out(std::vector<std::string> arguments) const;
  void collect_values(const std::vector<std::string>& arguments);
  std::string job() const;
  std::string help() const;

  std::unique_ptr<CLI::App> parser_;
  std::string examples_;
  std::deque<Declared> flags_;
  std::map<std::string, std::string> refused_;
  std::vector<std::function<void()>> checks_;
  bool wants_help_ = false;
  bool wants_version_ = false;
  bool wants_devices_ = false;
  bool wants_schedulers_ = false;
};

// Throws InputError with that sentence.
void refuse_if(bool clash, const char* sentence);

}  // namespace scree::apps
