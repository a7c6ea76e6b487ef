// Cuts one line of a table into its fields and its comment.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::io {

// Guesses a line's separator: a comma, a semicolon, or a space, which stands for any mix of spaces and tabs.
// `content` is the line without its comment.
char separator_in(std::string_view content);

// The views that it returns are valid until the next `load`, and only while the loaded line exists.
class TextFields {
 public:
  static constexpr Index kMost = Index{1} << 20;

  void load(std::string_view line);
  std::string_view content() const { return content_; }
  std::string_view comment() const { return comment_; }

  // Stops soon after `kMost` fields.
  void split(char separator);

  // The fields from the first that is not empty to the last, with blanks and quotes trimmed.
  std::span<const std::string_view> filled() const { return std::span(fields_).subspan(indent_); }
  // The count of empty fields before those.
  Index indent() const { return indent_; }

 private:
  bool split_if_plain(std::string_view text, char separator);
  void split_at(std::string_view text, char separator);
  void split_at_spaces(std::string_view text, bool between_tabs);

  std::string plain_;
  std::string_view content_;
  std::string_view comment_;
  std::vector<std::string_view> fields_;
  Index indent_ = 0;
};

}  // namespace scree::io
