#include "scree/io/text_table.hpp"

#include <fmt/format.h>

#include <array>
#include <regex>

#include "scree/io/text_number.hpp"

namespace scree::io {
namespace {

constexpr std::size_t kMostHeadings = 100;

bool is_number(std::string_view field) { return scan_number(field).kind != TextNumber::Kind::none; }

// Whether a field could be a word of a header. Placeholders such as NaN and N/A are not: they mark a row with
// a missing number.
bool is_word(std::string_view field) {
  static const std::regex no_value("[-+]?(#.*|nan|inf|infinity|na|n/a|null|none|true|false)",
                                   std::regex::icase);
  const auto* first = std::find_if(field.begin(), field.end(),
                                   [](unsigned char one) { return std::isalnum(one) != 0 || one > 127; });
  return first != field.end() && !is_digit(*first) &&
         !std::regex_match(std::string(field.substr(0, 16)), no_value);
}

// A line of dashes or the like, under a title.
bool is_ruling(std::string_view content) {
  return content.find_first_not_of("-=_*+|~ \t,;\"") == std::string_view::npos &&
         (content.find("--") != std::string_view::npos || content.find('-') == std::string_view::npos);
}

}  // namespace

TextTable::TextTable(InputFile file, std::optional<TextLayout> layout) : lines_(std::move(file)) {
  std::vector<Heading> headings;
  while (headings.size() <= kMostHeadings && load_line()) {
    if (!headings.empty() && headings.back().list && pick_list_columns(headings.back())) {
      list_header_ = headings.back();
      notes_ = {TextLayout::list, notes_.box, {}};
      first_line_ = lines_.number();
      width_ = 3;
      return;
    }
    split_line(separator_in(fields_.content()));
    std::optional<Heading> heading = fields_.filled().empty() ? std::nullopt : as_heading();
    if (!notes_.learn(heading ? fields_.content() : fields_.filled().empty() ? fields_.comment() : ""))
      lines_.refuse("its left, top, width and height must give a box within 2^30 cells of the origin");
    if (fields_.filled().empty()) continue;
    if (!headings.empty() && headings.back().numbered) break;
    if (!heading) {
      take_first_row(headings);
      if (!labelled_ && width_ <= 2) take_size_line();
      return;
    }
    if (heading->fields > 3 && layout != TextLayout::matrix && notes_.layout != TextLayout::matrix) {
      if (separator_ == ' ' && row_has_tabs()) split_line('\t');  // a note may hold spaces
      heading->list = list_columns_in(fields_.filled());
      if (heading->list) heading->separator = separator_;
      if (heading->list) heading->fields = std::ssize(fields_.filled());
    }
    headings.push_back(*heading);
  }
  const auto odd = std::ranges::find_if(headings, [](auto& one) { return !one.odd_field.empty(); });
  if (!headings.empty() && headings.back().numbered) {
    take_first_row(headings);
  } else if (odd != headings.end()) {
    lines_.file().refuse(odd->line, odd->odd_field + " is not a number");
  } else if (headings.size() > kMostHeadings) {
    lines_.refuse("there is still no row of numbers");
  }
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
  heading.numbered = fields_.indent() == 1;
  for (Index i = 0; heading.numbered && i < count; ++i) heading.numbered = fields[i] == std::to_string(i);
  if (heading.numbered) return heading;
  // A spreadsheet keeps a whole title, such as "2024 results", in one cell.
  const std::size_t space = std::min(fields[0].find(' '), fields[0].size());
  if (count == 1 && !is_word(fields[0]) && is_word(fields[0].substr(space))) {
    heading.odd_field = excerpt_of(fields[0]);
    return heading;
  }
  const Index words = std::count_if(fields.begin(), fields.end(), is_word);
  if (!is_word(fields[0]) && 2 * words < count && !is_ruling(fields_.content())) return std::nullopt;
  const auto has = [&](std::string_view name) { return std::count(fields.begin(), fields.end(), name) > 0; };
  heading.names_x_and_y = (has("x") || has("X")) && (has("y") || has("Y"));
  heading.numbers = std::count_if(fields.begin(), fields.end(), is_number);
  if (2 * heading.numbers >= count)
    heading.odd_field = excerpt_of(*std::find_if_not(fields.begin(), fields.end(), is_number));
  return heading;
}

// Whether the current row starts with a row number. pandas and R either leave the header's cell above those
// numbers empty, or omit that cell and quote the numbers.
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
    names_x_and_y_ |= heading.names_x_and_y && (heading.fields == width_ || heading.fields == width_ + 1);
    if (!heading.odd_field.empty() && (heading.fields == width_ || heading.numbers >= width_ - 1))
      lines_.file().refuse(heading.line, heading.odd_field + " is not a number; start a title with #");
  }
}

// Treats the first row as the table's size if the next row has a different width, and that width is one of
// the first row's numbers.
void TextTable::take_size_line() {
  std::array<std::uint64_t, 2> sides{};
  const auto first = fields_.filled();
  if (!scan_short_integer(first.front(), sides[0]) || !scan_short_integer(first.back(), sides[1])) return;
  do {
    if (!load_line()) return;
    fields_.split(separator_in(fields_.content()));
  } while (fields_.filled().empty());
  const auto row = fields_.filled();
  // A single field may be a row of digits, with a cell for each.
  const std::uint64_t width = row.size() == 1 && width_ == 2 ? row[0].size() : row.size();
  const bool is_side = width > 1 && (width == sides[0] || width == sides[1]);
  if (!is_side || std::ssize(row) == width_ || fields_.indent() != indent_) return;
  stated_size_ = {static_cast<Index>(width), static_cast<Index>(sides[0] + sides[1] - width)};
  separator_ = separator_in(fields_.content());
  take_first_row({});
}

// Picks x, y and grains from the current row, and returns false if it doesn't match the header. Only the last
// column may be missing, or hold text that splits into several fields.
bool TextTable::pick_list_columns(const Heading& header) {
  split_line(header.separator);
  const auto row = fields_.filled();
  const Index shift = header.indent - fields_.indent();
  const Index surplus = std::ssize(row) - shift - header.fields;
  if (surplus > 0 ? !is_word(row[row.size() - surplus - 1]) : surplus < 0 && separator_ == ' ' && width_ == 0)
    return false;
  picked_.clear();
  for (const Index column : {header.list->x, header.list->y, header.list->grains}) {
    if (column + shift >= 0 && column + shift < std::ssize(row)) picked_.push_back(row[column + shift]);
  }
  return picked_.size() == 3;
}

void TextTable::rewind() {
  lines_.rewind();
  last_label_.reset();
  while (lines_.number() + 1 < first_line_ && lines_.next()) continue;
}

std::span<const std::string_view> TextTable::next_row() {
  while (width_ > 0 && load_line()) {
    split_line(separator_);
    auto row = fields_.filled();
    if (row.empty() || fields_.content().find_first_not_of(" \t,;") == std::string_view::npos) continue;
    if (list_header_ && pick_list_columns(*list_header_)) return picked_;
    if (list_header_) lines_.refuse(fmt::format("it does not fit the header on line {}", list_header_->line));
    const Index indented = fields_.indent() > indent_ ? lines_.number() : first_line_;
    if (fields_.indent() != indent_) lines_.file().refuse(indented, "its first cell is empty; write 0");
    if (labelled_) check_label(row[0]);
    row = row.subspan(labelled_ ? 1 : 0);
    if (std::ssize(row) == width_) return row;
    if (!row.empty() && is_word(row[0])) lines_.refuse(excerpt_of(row[0]) + " is not a number");
    lines_.refuse(fmt::format("it has {} value{}, but line {} has {}", row.size(), row.size() == 1 ? "" : "s",
                              first_line_, width_));
  }
  return {};
}

void TextTable::check_label(std::string_view label) {
  const TextNumber number = scan_number(label);
  const bool in_turn = last_label_ ? number.magnitude == *last_label_ + 1 : number.magnitude <= 1;
  if (number.kind != TextNumber::Kind::whole || number.negative || !in_turn)
    lines_.refuse("the header has no name for the first column, but " + excerpt_of(label) +
                  " is not the row's number; name the column or remove it");
  last_label_ = number.magnitude;
}

}  // namespace scree::io
