#include "apps/common/command_line.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "apps/common/numbers.hpp"
#include "apps/common/signals.hpp"
#include "codelets/instruction_set.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/session.hpp"

namespace scree::apps {
namespace {

bool is_one_dash_word(const std::string& name) { return name.size() > 2 && name[0] == '-' && name[1] != '-'; }

std::vector<std::string> names_of(const Flag& flag) { return CLI::detail::split(flag.names, ','); }

// CLI11 would read -ts as -t -s, so it is told only of the other names.
std::string names_for_parser(const Flag& flag) {
  auto names = names_of(flag);
  std::erase_if(names, is_one_dash_word);
  return fmt::format("{}", fmt::join(names, ","));
}

std::string as_sentence(const std::string& text) { return text.ends_with('.') ? text : text + '.'; }

}  // namespace

CommandLine::CommandLine(const std::string& name, const std::string& purpose, std::string examples)
    : parser_(std::make_unique<CLI::App>(purpose, name)), examples_(std::move(examples)) {
  parser_->set_help_flag();
  parser_->allow_extras();
  add({"-h,--help", "", "Show this help"}, wants_help_);
  add({"--version", "", "Show the version and the back ends"}, wants_version_);
  add({"--list-devices", "", "Show the devices that are here"}, wants_devices_);
}

CommandLine::~CommandLine() = default;

void CommandLine::add(const Flag& flag, const std::function<void(const std::string&)>& take) {
  flags_.push_back(flag);
  parser_
      ->add_option(names_for_parser(flag), CLI::callback_t([take](const CLI::results_t& values) {
                     for (const std::string& value : values) take(value);
                     return true;
                   }))
      ->type_name(flag.value)
      ->take_all();
}

void CommandLine::add(const Flag& flag, bool& given) {
  flags_.push_back(flag);
  parser_->add_flag_callback(names_for_parser(flag), [&given] { given = true; });
}

void CommandLine::add(const Flag& flag, std::optional<std::string>& text) {
  add(flag, [&text](const std::string& value) { text = value; });
}

void CommandLine::add(const Flag& flag, std::optional<Index>& count, Index least) {
  add(flag, [&count, least, name = names_of(flag).front()](const std::string& value) {
    count = parse_count(value, name, least);
  });
}

void CommandLine::add(const Flag& flag, std::optional<double>& number) {
  add(flag, [&number, name = names_of(flag).front()](const std::string& value) {
    number = parse_real(value, name);
  });
}

bool CommandLine::parse(std::vector<std::string> arguments) {
  for (const Flag& flag : flags_) {
    const auto names = names_of(flag);
    if (is_one_dash_word(names.front()))
      std::replace(arguments.begin(), arguments.end(), names.front(), names.back());
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    parser_->parse(arguments);
  } catch (const CLI::ParseError& error) {
    throw InputError(as_sentence(error.what()));
  }
  if (const auto extras = parser_->remaining(); !extras.empty()) {
    throw InputError(fmt::format("'{}' is not one of the flags; --help lists them.", extras.front()));
  }

  if (wants_help_) {
    fmt::print("{}", help());
  } else if (wants_version_) {
    fmt::print("{} (Scree) {}\nStarPU {}; back ends: {}{}; instruction set: {}\n", parser_->get_name(),
               SCREE_VERSION, runtime::starpu_version(), runtime::names_of(runtime::built_in_devices()),
               runtime::built_with_mpi() ? ",mpi" : "", instruction_set());
  } else if (wants_devices_) {
    fmt::print("{}", runtime::describe_devices());
  }
  if (wants_help_ || wants_version_ || wants_devices_) return false;
  for (const auto& check : checks_) check();
  return true;
}

std::string CommandLine::help() const {
  std::string text =
      fmt::format("{}\n\nUsage: {} [flags]\n\n", parser_->get_description(), parser_->get_name());
  for (const Flag& flag : flags_) {
    text += fmt::format("  {:<26}  {}\n", fmt::format("{} {}", fmt::join(names_of(flag), ", "), flag.value),
                        flag.help);
  }
  return text + "\nExamples:\n" + examples_;
}

void refuse_if(bool clash, const char* sentence) {
  if (clash) throw InputError(sentence);
}

int exit_status_of(const std::string& name, const std::function<void()>& app) {
  end_on_signals();
  runtime::Ranks ranks;
  const auto fail = [&](int status, const char* sentence) {
    const bool alone = ranks.several() && !ranks.network()->all_have_failed();
    const std::string place = alone && !ranks.is_first() ? fmt::format("On rank {}: ", ranks.rank()) : "";
    if (alone || ranks.is_first()) std::fprintf(stderr, "%s: %s%s\n", name.c_str(), place.c_str(), sentence);
    if (alone) ranks.network()->abort(status);
    return status;
  };
  try {
    ranks = runtime::Ranks::launched();
    if (!ranks.is_first() && std::freopen("/dev/null", "w", stdout) == nullptr)
      throw std::runtime_error("Can't open /dev/null.");
    app();
    return std::fflush(stdout) == 0 ? 0 : fail(1, "Can't write to standard output.");
  } catch (const engine::Stopped& stop) {
    return fail(128 + stop.signal, stop.what());
  } catch (const InputError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "The memory ran out.");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace scree::apps
