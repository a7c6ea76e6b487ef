#include "scree/io/text_table.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <array>
#include <cctype>

#include "scree/io/text_number.hpp"

namespace scree::io {
namespace {

constexpr std::size_t kMostHeadings = 100;

bool is_number(std::string_view field) { return scan_number(field).kind != TextNumber::Kind::none; }

// What programs write in a cell that has no number. It marks a faulty row, not a header.
bool stands_for_value(std::string_view field) {
  constexpr std::array<std::string_view, 9> kNames{"nan",  "inf",  "infinity", "na",   "n/a",
                                                   "null", "none", "true",     "false"};
  if (field.starts_with('-') || field.starts_with('+')) field.remove_prefix(1);
  return field.starts_with('#') || std::any_of(kNames.begin(), kNames.end(), [&](std::string_view name) {
           return name.size() == field.size() && strncasecmp(name.data(), field.data(), name.size()) == 0;
         });
}

bool is_word(std::string_view field) {
  const auto first = std::find_if(field.begin(), field.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter > 127;
  });
  return first != field.end() && !is_digit(*first) && !stands_for_value(field);
}

// A line of dashes or the like, under a title.
bool is_ruling(std::string_view content) {
  return content.find_first_not_of("-=_*+|~ \t,;\"") == std::string_view::npos &&
         (content.find("--") != std::string_view::npos || content.find('-') == std::string_view::npos);
}

bool counts_up_from_zero(std::span<const std::string_view> fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(i)) return false;
  }
  return true;
}

bool has_name(std::span<const std::string_view> fields, char letter) {
  return std::any_of(fields.begin(), fields.end(), [letter](std::string_view field) {
    return field.size() == 1 && std::tolower(static_cast<unsigned char>(field[0])) == letter;
  });
}

}  // namespace

TextTable::TextTable(InputFile file) : lines_(std::move(file)) {
  std::vector<Heading> headings;
  while (load_line()) {
    split_line(separator_in(fields_.content()));
    const std::optional<Heading> heading = fields_.filled().empty() ? std::nullopt : as_heading();
    if (!notes_.learn(heading ? fields_.content() : fields_.filled().empty() ? fields_.comment() : "")) {
      lines_.refuse(
          fmt::format("its left, top, width and height must give a box within {} cells of the origin",
                      kFarthestCoordinate));
    }
    if (fields_.filled().empty()) continue;
    const bool after_numbered = !headings.empty() && headings.back().numbered;
    if (!heading || after_numbered) {
      take_first_row(headings);
      return;
    }
    headings.push_back(*heading);
    if (headings.size() > kMostHeadings) break;
  }
  if (!headings.empty() && headings.back().numbered) {
    take_first_row(headings);
    return;
  }
  for (const Heading& heading : headings) {
    if (!heading.odd_field.empty())
      lines_.file().refuse(heading.line, heading.odd_field + " is not a number");
  }
  if (headings.size() > kMostHeadings) lines_.refuse("there is still no row of numbers");
}

bool TextTable::load_line() {
  const std::optional<std::string_view> line = lines_.next();
  fields_.load(line.value_or(""));
  if (!line) fields_.split(separator_);
  return line.has_value();
}

void TextTable::split_line(char separator) {
  separator_ = separator;
  fields_.split(separator);
  if (fields_.indent() + std::ssize(fields_.filled()) > TextFields::kMost)
    lines_.refuse(fmt::format("it has over {} columns; use a .npy file", TextFields::kMost));
}

std::optional<TextTable::Heading> TextTable::as_heading() const {
  const auto fields = fields_.filled();
  const Index count = std::ssize(fields);
  Heading heading{lines_.number(), separator_, fields_.indent(), count};
  heading.numbered = fields_.indent() == 1 && counts_up_from_zero(fields);
  if (heading.numbered) return heading;
  // A spreadsheet keeps a whole title, such as "2024 results", in one cell.
  if (const std::size_t space = fields[0].find(' '); count == 1 && space != std::string_view::npos &&
                                                     !is_word(fields[0]) &&
                                                     is_word(fields[0].substr(space))) {
    heading.odd_field = excerpt_of(fields[0]);
    return heading;
  }
  const Index words = std::count_if(fields.begin(), fields.end(), is_word);
  if (!is_word(fields[0]) && 2 * words < count && !is_ruling(fields_.content())) return std::nullopt;
  heading.names_x_and_y = has_name(fields, 'x') && has_name(fields, 'y');
  heading.numbers = std::count_if(fields.begin(), fields.end(), is_number);
  if (2 * heading.numbers >= count)
    heading.odd_field = excerpt_of(*std::find_if_not(fields.begin(), fields.end(), is_number));
  return heading;
}

// pandas and R leave the corner above the rows' numbers empty, or leave it out and quote those numbers.
bool TextTable::is_labelled_under(const Heading& header) const {
  if (header.fields != std::ssize(fields_.filled()) - 1) return false;
  const std::string_view row = fields_.content();
  return header.indent == fields_.indent() + 1 ||
         (row.starts_with('"') && std::count(row.begin(), row.end(), '"') == 2);
}

void TextTable::take_first_row(std::span<const Heading> headings) {
  labelled_ = !headings.empty() && is_labelled_under(headings.back());
  Heading row{lines_.number(), separator_, fields_.indent(), std::ssize(fields_.filled())};
  if (!headings.empty() && headings.back().numbered && !labelled_) row = headings.back();
  first_line_ = row.line;
  separator_ = row.separator;
  indent_ = row.indent;
  width_ = labelled_ ? row.fields - 1 : row.fields;

  for (const Heading& heading : headings) {
    if (heading.separator != separator_) continue;
    if (heading.names_x_and_y && (heading.fields == width_ || heading.fields == width_ + 1))
      names_x_and_y_ = true;
    if (!heading.odd_field.empty() && (heading.fields == width_ || heading.numbers >= width_ - 1)) {
      lines_.file().refuse(heading.line,
                           heading.odd_field + " is not a number; if the line is a title, start it with #");
    }
  }
}

void TextTable::rewind() {
  lines_.rewind();
  last_label_.reset();
  while (lines_.number() + 1 < first_line_) {
    if (!lines_.next()) lines_.file().refuse("it changed while it was being read");
  }
}

std::span<const std::string_view> TextTable::next_row() {
  while (width_ > 0 && load_line()) {
    split_line(separator_);
    auto row = fields_.filled();
    if (row.empty() || fields_.content().find_first_not_of(" \t,;") == std::string_view::npos) continue;
    if (fields_.indent() != indent_) {
      lines_.file().refuse(fields_.indent() > indent_ ? lines_.number() : first_line_,
                           "its first cell is empty; write 0 for none");
    }
    if (labelled_) {
      check_label(row[0]);
      row = row.subspan(1);
    }
    if (std::ssize(row) == width_) return row;
    if (!row.empty() && is_word(row[0])) lines_.refuse(excerpt_of(row[0]) + " is not a number");
    lines_.refuse(fmt::format("it has {} value{}, but line {} has {}", row.size(), row.size() == 1 ? "" : "s",
                              first_line_, width_));
  }
  return {};
}

void TextTable::check_label(std::string_view label) {
  const TextNumber number = scan_number(label);
  if (number.kind != TextNumber::Kind::whole || number.negative ||
      (last_label_ ? number.magnitude != *last_label_ + 1 : number.magnitude > 1)) {
    lines_.refuse(
        fmt::format("the header has no name for the first column, but {} is not the row's number; name the "
                    "column or remove it",
                    excerpt_of(label)));
  }
  last_label_ = number.magnitude;
}

}  // namespace scree::io
