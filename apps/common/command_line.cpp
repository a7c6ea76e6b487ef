#include "apps/common/command_line.hpp"

#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "apps/common/digest.hpp"
#include "apps/common/easypap_flags.hpp"
#include "apps/common/launch.hpp"
#include "apps/common/numbers.hpp"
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
  add({"--list-schedulers", "", "Show the names that --sched takes"}, wants_schedulers_);
  add({"-sd,-so,--show-ocl,--show-devices", "", ""}, wants_devices_);
  add_switch({kNoMpi, "", "Ignore the launcher: each process runs its own job"}, [] {});
}

CommandLine::~CommandLine() = default;

void CommandLine::add(const Flag& flag, const std::function<void(const std::string&)>& take) {
  auto& values = flags_.emplace_back(Declared{flag, take}).values;
  parser_
      ->add_option(names_for_parser(flag), CLI::callback_t([&values](const CLI::results_t& given) {
                     values = given;
                     return true;
                   }))
      ->type_name(flag.value)
      ->take_all();
}

void CommandLine::add_switch(const Flag& flag, const std::function<void()>& take) {
  auto& values = flags_.emplace_back(Declared{flag, [take](const std::string& /*none*/) { take(); }}).values;
  parser_->add_flag_callback(names_for_parser(flag), [&values] { values = {""}; });
}

void CommandLine::add(const Flag& flag, bool& given) {
  add_switch(flag, [&given] { given = true; });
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

void CommandLine::refuse(const std::string& names, const std::string& advice) {
  for (const std::string& name : CLI::detail::split(names, ',')) {
    if (!has(name)) refused_[name] = advice;
  }
}

const CommandLine::Declared* CommandLine::find(const std::string& name) const {
  for (const Declared& declared : flags_) {
    const auto names = names_of(declared.flag);
    if (std::find(names.begin(), names.end(), name) != names.end()) return &declared;
  }
  return nullptr;
}

// Gives one-dash words their long names, so that none is taken apart.
std::vector<std::string> CommandLine::spelt_out(std::vector<std::string> arguments) const {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    std::string& argument = arguments[at];
    const std::string name =
        argument.substr(0, argument.find_first_of(argument.starts_with("--") ? "=" : "=0123456789"));
    if (refused_.contains(name))
      throw InputError(fmt::format("EasyPAP's {} is not offered: {}.", name, refused_.at(name)));
    const Declared* declared = find(name);
    if (declared == nullptr) continue;
    if (name != argument && (is_one_dash_word(name) || name == kNoMpi))
      throw InputError(
          fmt::format("'{}' is not one of the flags; write {} apart from any value.", argument, name));
    if (name == argument && !declared->flag.value.empty()) ++at;
    if (is_one_dash_word(name)) argument = names_of(declared->flag).back();
  }
  return arguments;
}

void CommandLine::collect_values(const std::vector<std::string>& arguments) {
  try {
    parser_->parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw InputError(as_sentence(error.what()));
  }
  if (const auto extras = parser_->remaining(); !extras.empty()) {
    throw InputError(fmt::format("'{}' is not one of the flags; --help lists them.", extras.front()));
  }
}

std::string CommandLine::job() const {
  std::string job = parser_->get_name();
  for (const auto& [flag, take, values] : flags_) {
    for (const std::string& value : values) {
      if (flag.shared == Shared::nothing) continue;
      job += ' ' + names_of(flag).front() + (value.empty() ? "" : " ");
      std::error_code ignored;
      const bool is_stream = value == "-" || std::filesystem::is_other(value, ignored);
      job += flag.shared == Shared::value || is_stream
                 ? value
                 : fmt::format("<file {}>",
                               flag.shared == Shared::file ? digest_of_file(value) : digest_of_end(value));
    }
  }
  return job;
}

bool CommandLine::parse(const std::vector<std::string>& arguments) {
  declare_easypap_flags(*this, parser_->get_name());
  // Before any flag is taken, since ranks with other flags would wait for each other in other places.
  const runtime::Ranks& ranks = app_ranks();
  std::string own_job;
  ranks.together([&] {
    collect_values(spelt_out(arguments));
    if (ranks.several()) own_job = job();
  });
  ranks.check_same_problem(own_job);
  for (const auto& [flag, take, values] : flags_) std::for_each(values.begin(), values.end(), take);

  if (wants_help_) {
    fmt::print("{}", help());
  } else if (wants_version_) {
    fmt::print("{} (Scree) {}\nStarPU {}; back ends: {}{}; instruction set: {}\n", parser_->get_name(),
               SCREE_VERSION, runtime::starpu_version(), runtime::names_of(runtime::built_in_devices()),
               runtime::built_with_mpi() ? ",mpi" : "", instruction_set());
  } else if (wants_devices_) {
    fmt::print("{}", runtime::describe_devices());
  } else if (wants_schedulers_) {
    fmt::print("{}\n", fmt::join(runtime::scheduler_names(), "\n"));
  }
  if (wants_help_ || wants_version_ || wants_devices_ || wants_schedulers_) return false;
  for (const auto& check : checks_) check();
  return true;
}

std::string CommandLine::help() const {
  std::string text =
      fmt::format("{}\n\nUsage: {} [flags]\n\n", parser_->get_description(), parser_->get_name());
  for (const auto& [flag, take, values] : flags_) {
    if (flag.help.empty()) continue;
    text += fmt::format("  {:<26}  {}\n", fmt::format("{} {}", fmt::join(names_of(flag), ", "), flag.value),
                        flag.help);
  }
  return text + "\nExamples:\n" + examples_;
}

void refuse_if(bool clash, const char* sentence) {
  if (clash) throw InputError(sentence);
}

}  // namespace scree::apps
