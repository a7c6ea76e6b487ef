// The lines of a text file, whatever its encoding and line ends.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "scree/io/input_file.hpp"

namespace scree::io {

// Throws InputError.
class TextLines {
 public:
  explicit TextLines(InputFile file);

  // Returns the next line in UTF-8, without its line break; it is valid until the next call. Empty after the
  // last line.
  std::optional<std::string_view> next();
  void rewind();

  // The number of the line that `next` last returned, counted from 1.
  Index number() const { return number_; }
  const InputFile& file() const { return file_; }
  [[noreturn]] void refuse(std::string_view reason) const { file_.refuse(number_, reason); }

 private:
  struct Decoder;

  // Adds a block to `text_`. False at the end of the file.
  bool refill();

  InputFile file_;
  std::shared_ptr<Decoder> decoder_;
  std::string text_;
  std::size_t line_start_ = 0;
  bool after_return_ = false;
  Index number_ = 0;
};

}  // namespace scree::io
