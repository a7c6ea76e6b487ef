// Files that are written whole or not at all.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace scree::io {

// Until `commit`, the bytes go to a temporary file, and any existing file at the path is untouched. The path
// "-" is standard output, which gets the bytes as they come.
class OutputFile {
 public:
  // Throws InputError if the path can't be written, so constructing an OutputFile and never committing it
  // checks a path. A full disk or a closed standard output is a std::runtime_error.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // These throw std::runtime_error.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

  // For a library that writes the file itself, in place of `write`.
  int descriptor() const { return fileno(file_.get()); }

 private:
  void open_standard_output();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;     // `path_` with symbolic links resolved
  std::filesystem::path temporary_;  // beside the target
  bool temporary_exists_ = false;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

inline bool is_standard_stream(const std::filesystem::path& path) { return path.native() == "-"; }

// Throws InputError if the path stands for a terminal.
void check_takes_binary(const std::filesystem::path& path);

// The path's extension in lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace scree::io
