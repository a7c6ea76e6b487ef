#include "apps/common/input.hpp"

#include <fmt/format.h>

#include <fstream>

#include "scree/runtime/ranks.hpp"

namespace scree::apps {
namespace {

void copy_to_all(const runtime::Ranks& ranks, io::Spool& spool) {
  std::ifstream file;
  if (ranks.is_first()) file.open(spool.path(), std::ios::binary);
  for (std::vector<char> block(1 << 20); !block.empty();) {
    file.read(block.data(), std::ssize(block));
    block.resize(ranks.of_first(file.gcount()));
    ranks.broadcast(std::span(block));
    if (!ranks.is_first() && !block.empty()) spool.write(std::as_bytes(std::span(block)));
  }
}

}  // namespace

Input::Input(std::string name, std::optional<std::string> format)
    : name_(std::move(name)), format_(std::move(format)) {
  if (name_ != "-") return;
  const runtime::Ranks ranks = runtime::Ranks::launched();
  ranks.together([&] {
    spool_ = std::make_shared<io::Spool>(ranks.is_first() ? io::spool_standard_input() : io::Spool());
  });
  if (ranks.several()) copy_to_all(ranks, *spool_);
}

io::ReadOptions Input::options() const {
  return {format_, spool_ ? std::optional<std::string>("standard input") : std::nullopt};
}

std::unique_ptr<io::ArrayReader> Input::open() const {
  std::unique_ptr<io::ArrayReader> reader;
  runtime::Ranks::launched().together([&] { reader = io::open_array(path(), options()); });
  return reader;
}

void Input::declare(CommandLine& line, const std::string& help, std::optional<Input>& input) {
  const auto given = std::make_shared<std::pair<std::optional<std::string>, std::optional<std::string>>>();
  line.add({"--input", "FILE", help + "; - is standard input"}, given->first);
  line.add({"--input-format", "NAME",
            fmt::format("If the file leaves it open: {}", fmt::join(io::input_formats(), ", "))},
           given->second);
  line.then([given, &input] {
    refuse_if(given->second && !given->first, "--input-format needs an --input.");
    if (given->first) input.emplace(*given->first, given->second);
  });
}

}  // namespace scree::apps
