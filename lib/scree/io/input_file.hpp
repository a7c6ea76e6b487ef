// A file that is read more than once, and the sentences that refuse it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "scree/geometry/rect.hpp"

namespace scree::io {

// Throws InputError, naming the file.
class InputFile {
 public:
  // Messages call the file `name`, or else by its path.
  explicit InputFile(const std::filesystem::path& path, const std::optional<std::string>& name = {});

  // The same file, with a position of its own.
  InputFile reopened() const { return InputFile(path_, name_); }

  const std::filesystem::path& path() const { return path_; }
  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }
  void seek(std::uint64_t offset);
  // The count is short only at the end of the file.
  std::size_t read(std::span<char> bytes);
  // The first `count` bytes, or all there are. Leaves the file at its start.
  std::string peek(std::size_t count);

  [[noreturn]] void refuse(std::string_view reason) const;
  [[noreturn]] void refuse(Index line, std::string_view reason) const;

 private:
  std::filesystem::path path_;
  std::string name_;
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

// A file's own text, made short and safe to print, in quotes.
std::string excerpt_of(std::string_view text);

}  // namespace scree::io
