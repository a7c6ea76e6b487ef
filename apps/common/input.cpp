#include "apps/common/input.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "apps/common/digest.hpp"
#include "apps/common/launch.hpp"
#include "scree/geometry/error.hpp"
#include "scree/io/input_file.hpp"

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

std::string with_flag(std::string sentence, const std::string& flag) {
  constexpr std::string_view kUsual = "--input-format";
  for (std::size_t at = 0; (at = sentence.find(kUsual, at)) != std::string::npos; ++at)
    sentence.replace(at, kUsual.size(), "--" + flag + "-format");
  return sentence;
}

}  // namespace

Input::Input(std::string flag, std::string name, std::optional<std::string> format)
    : flag_(std::move(flag)), name_(std::move(name)), format_(std::move(format)) {
  if (name_ != "-") return;
  const runtime::Ranks& ranks = app_ranks();
  ranks.together([&] {
    spool_ = std::make_shared<io::Spool>(ranks.is_first() ? io::spool_standard_input() : io::Spool());
  });
  if (ranks.several()) copy_to_all(ranks, *spool_);
}

io::ReadOptions Input::options() const {
  return {format_, spool_ ? std::optional<std::string>("standard input") : std::nullopt, palette,
          [flag = flag_](const std::string& sentence) { warn(with_flag(sentence, flag)); }, takes_solids};
}

std::unique_ptr<io::ArrayReader> Input::open() const {
  std::unique_ptr<io::ArrayReader> reader;
  reading([&] { app_ranks().together([&] { reader = io::open_array(path(), options()); }); });
  return reader;
}

std::optional<Index> Input::stated_layers() const {
  bool is_npy = false;
  app_ranks().together([&] { is_npy = io::InputFile(path(), options().name).peek(4) == "\x93NUM"; });
  return is_npy ? open()->stated_layers() : std::nullopt;
}

void Input::reading(const std::function<void()>& action) const try {
  action();
} catch (const InputError& error) {
  throw InputError(with_flag(error.what(), flag_));
}

void Input::declare(CommandLine& line, const std::string& flag, const std::string& help,
                    std::optional<Input>& input) {
  const auto given = std::make_shared<std::pair<std::optional<std::string>, std::optional<std::string>>>();
  line.add({"--" + flag, "FILE", help + "; - is standard input", Shared::file}, given->first);
  line.add({"--" + flag + "-format", "NAME",
            fmt::format("If the file leaves it open: {}", fmt::join(io::input_formats(), ", "))},
           given->second);
  line.then([given, flag, &input] {
    if (given->second && !given->first)
      throw InputError(fmt::format("--{0}-format needs {1} --{0}.", flag, flag == "input" ? "an" : "a"));
    if (given->first) input.emplace(flag, *given->first, given->second);
  });
}

void MaskFlags::declare(CommandLine& line, const std::string& help) {
  Input::declare(line, "mask", help, file);
  line.add({"--invert-mask", "", "Swap its live and dead cells"}, inverted);
  line.then([this] { refuse_if(inverted && !file, "--invert-mask needs a --mask."); });
}

std::string MaskFlags::text(bool digest) const {
  if (!file) return "";
  const std::optional<std::string> format = file->options().format;
  return fmt::format("--mask {}{}{}", digest ? digest_of_file(file->path()) : file->name(),
                     format ? " --mask-format " + *format : "", inverted ? " --invert-mask" : "");
}

}  // namespace scree::apps
