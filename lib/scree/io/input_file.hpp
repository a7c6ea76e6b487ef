// An input file that can be read more than once, and that words the errors about its content.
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
  // Error messages call the file `name` if that is given, and otherwise by its path.
  explicit InputFile(const std::filesystem::path& path, const std::optional<std::string>& name = {});

  // Opens the same file again, with an independent read position.
  InputFile reopened() const { return InputFile(path_, name_); }

  const std::filesystem::path& path() const { return path_; }
  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }
  void seek(std::uint64_t offset);
  // Returns the number of bytes read, which is less than asked for only at the end of the file.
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

// Quotes text from a file for an error message, shortened and made safe to print.
std::string excerpt_of(std::string_view text);

}  // namespace scree::io
