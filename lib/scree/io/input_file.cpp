#include "scree/io/input_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "scree/geometry/error.hpp"

namespace scree::io {

InputFile::InputFile(const std::filesystem::path& path, const std::optional<std::string>& name)
    : path_(path), name_(name.value_or(fmt::format("'{}'", path.string()))) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) refuse(error == std::errc::not_supported ? "it is not a regular file" : error.message());
  stream_.open(path, std::ios::binary);
  if (!stream_) refuse(std::strerror(errno));
}

void InputFile::seek(std::uint64_t offset) {
  stream_.clear();
  stream_.seekg(static_cast<std::streamoff>(offset));
}

std::size_t InputFile::read(std::span<char> bytes) {
  stream_.read(bytes.data(), std::ssize(bytes));
  if (stream_.bad()) refuse(std::strerror(errno));
  return stream_.gcount();
}

std::string InputFile::peek(std::size_t count) {
  std::string bytes(count, '\0');
  seek(0);
  bytes.resize(read(bytes));
  seek(0);
  return bytes;
}

void InputFile::refuse(std::string_view reason) const {
  throw InputError(fmt::format("Can't read {}: {}.", name_, reason));
}

void InputFile::refuse(Index line, std::string_view reason) const {
  throw InputError(fmt::format("Can't read {}, line {}: {}.", name_, line, reason));
}

std::string excerpt_of(std::string_view text) {
  constexpr std::size_t kLongest = 32;
  std::string shown(text.substr(0, kLongest));
  for (char& letter : shown) {
    if (letter < ' ' || letter > '~') letter = '?';
  }
  return fmt::format("'{}{}'", shown, text.size() > kLongest ? "..." : "");
}

}  // namespace scree::io
