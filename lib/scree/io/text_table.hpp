// The rows of numbers in a text file, without the titles, headers, comments and labels round them.
#pragma once

#include <span>
#include <vector>

#include "scree/io/text_fields.hpp"
#include "scree/io/text_lines.hpp"
#include "scree/io/text_notes.hpp"

namespace scree::io {

// Throws InputError.
class TextTable {
 public:
  // Reads as far as the first row.
  explicit TextTable(InputFile file, std::optional<TextLayout> layout = {});

  // 0 if there are no rows.
  Index width() const { return width_; }
  Index first_line() const { return first_line_; }
  // Whether the header has columns named x and y.
  bool names_x_and_y() const { return names_x_and_y_; }
  // The table's size, if a line above the rows states it. That line may give width and height in either
  // order.
  std::optional<Extent> stated_size() const { return stated_size_; }
  char separator() const { return separator_; }
  const TextNotes& notes() const { return notes_; }
  const TextLines& lines() const { return lines_; }

  // Goes to before the first row.
  void rewind();
  // Returns the next row's `width()` fields, which are valid until the next call. Empty after the last row.
  std::span<const std::string_view> next_row();
  bool row_has_tabs() const { return fields_.content().find('\t') != std::string_view::npos; }

 private:
  // What is kept of a line above the first row.
  struct Heading {
    Index line = 0;
    char separator = ' ';
    Index indent = 0;
    Index fields = 0;
    Index numbers = 0;
    std::string odd_field{};  // if the line could instead be a row of numbers with one bad field, that field
    // The line is an empty cell and then 0, 1, 2 and so on. It is a header if the rows below start with their
    // numbers, and otherwise the first row.
    bool numbered = false;
    bool names_x_and_y = false;
    std::optional<ListColumns> list{};  // set if the line names a list's three columns
  };

  bool load_line();
  void split_line(char separator);
  std::optional<Heading> as_heading() const;
  bool is_labelled_under(const Heading& header) const;
  void take_first_row(std::span<const Heading> headings);
  void take_size_line();
  bool pick_list_columns(const Heading& header);
  void check_label(std::string_view label);

  TextLines lines_;
  TextFields fields_;
  TextNotes notes_;
  char separator_ = ' ';
  Index first_line_ = 0;
  Index indent_ = 0;
  Index width_ = 0;
  bool names_x_and_y_ = false;
  bool labelled_ = false;  // each row starts with its number
  std::optional<std::uint64_t> last_label_;
  std::optional<Extent> stated_size_;
  std::optional<Heading> list_header_;
  std::vector<std::string_view> picked_;
};

}  // namespace scree::io
