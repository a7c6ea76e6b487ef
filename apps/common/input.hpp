// The file that --input names, which may be standard input.
#pragma once

#include <memory>

#include "apps/common/command_line.hpp"
#include "scree/io/array_reader.hpp"
#include "scree/io/spool.hpp"

namespace scree::apps {

// Every rank makes the same calls.
class Input {
 public:
  // A stream is read at once, by the first rank, and every rank keeps a copy on disk.
  Input(std::string name, std::optional<std::string> format);

  const std::string& name() const { return name_; }
  std::filesystem::path path() const { return spool_ ? spool_->path() : std::filesystem::path(name_); }
  io::ReadOptions options() const;
  std::unique_ptr<io::ArrayReader> open() const;

  // Declares --input and --input-format.
  static void declare(CommandLine& line, const std::string& help, std::optional<Input>& input);

 private:
  std::string name_;
  std::optional<std::string> format_;
  std::shared_ptr<io::Spool> spool_;
};

}  // namespace scree::apps
