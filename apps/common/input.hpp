// A file that --input, --add or --mask names, which may be standard input.
#pragma once

#include <memory>

#include "apps/common/command_line.hpp"
#include "scree/io/mask.hpp"
#include "scree/io/spool.hpp"

namespace scree::apps {

// Every rank makes the same calls.
class Input {
 public:
  // A stream is read at once, by the first rank, and every rank keeps a copy on disk. `flag` is without
  // dashes.
  Input(std::string flag, std::string name, std::optional<std::string> format);

  const std::string& name() const { return name_; }
  std::filesystem::path path() const { return spool_ ? spool_->path() : std::filesystem::path(name_); }
  io::ReadOptions options() const;
  std::unique_ptr<io::ArrayReader> open() const;

  // Of a .npy file with three dimensions.
  std::optional<Index> stated_layers() const;

  // Calls `action`, which reads this file. The readers' advice names --input-format, and gets this flag's.
  void reading(const std::function<void()>& action) const;

  // Declares --FLAG and --FLAG-format.
  static void declare(CommandLine& line, const std::string& flag, const std::string& help,
                      std::optional<Input>& input);

  std::optional<io::Palette> palette;  // tried first for a picture
  bool takes_solids = false;

 private:
  std::string flag_;
  std::string name_;
  std::optional<std::string> format_;
  std::shared_ptr<io::Spool> spool_;
};

// --mask, --mask-format and --invert-mask.
struct MaskFlags {
  void declare(CommandLine& line, const std::string& help);

  explicit operator bool() const { return file.has_value(); }
  io::MaskOptions options() const { return {file->options(), inverted}; }
  // As flags, with the file by its name or by its digest. Empty without a mask.
  std::string text(bool digest) const;

  std::optional<Input> file;
  bool inverted = false;
};

}  // namespace scree::apps
