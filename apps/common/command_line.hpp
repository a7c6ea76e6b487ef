// Declares and parses flags, and turns errors into exit statuses.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace CLI {
class App;
}

namespace scree::apps {

struct Flag {
  std::string names;  // "-ts,--tile-size": EasyPAP's one-dash words are allowed
  std::string value;  // what to call its value in the help; empty for a switch
  std::string help;
};

class CommandLine {
 public:
  CommandLine(const std::string& name, const std::string& purpose, std::string examples);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  // `take` gets each value given, in order.
  void add(const Flag& flag, const std::function<void(const std::string&)>& take);
  void add(const Flag& flag, bool& given);
  void add(const Flag& flag, std::optional<std::string>& text);
  void add(const Flag& flag, std::optional<Index>& count, Index least);
  void add(const Flag& flag, std::optional<double>& number);

  // Runs once all flags are read.
  void then(std::function<void()> check) { checks_.push_back(std::move(check)); }

  // Returns false if it has printed the help, the version or the devices instead. Throws InputError.
  bool parse(std::vector<std::string> arguments);

 private:
  std::string help() const;

  std::unique_ptr<CLI::App> parser_;
  std::string examples_;
  std::vector<Flag> flags_;
  std::vector<std::function<void()>> checks_;
  bool wants_help_ = false;
  bool wants_version_ = false;
  bool wants_devices_ = false;
};

// Throws InputError with that sentence.
void refuse_if(bool clash, const char* sentence);

// Runs an app, as one of the launcher's ranks if there is one. Only the first rank has a standard output.
// Returns 0, or prints one sentence, once, and returns 2 for bad input and 1 for a failed run.
int exit_status_of(const std::string& name, const std::function<void()>& app);

}  // namespace scree::apps
