#include "scree/io/text_fields.hpp"

#include <algorithm>
#include <map>
#include <regex>

#include "scree/io/text_number.hpp"

namespace scree::io {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// Old Windows programs end a file with Ctrl-Z.
bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\x1a'; }
bool is_quote(char letter) { return letter == '"' || letter == '\''; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view unquoted(std::string_view field) {
  field = trimmed(field);
  const bool quoted = field.size() >= 2 && is_quote(field.front()) && field.back() == field.front();
  return quoted ? trimmed(field.substr(1, field.size() - 2)) : field;
}

// Where the field that starts at `start` ends. A separator within quotes doesn't end it.
std::size_t field_end(std::string_view text, std::size_t start, char separator) {
  std::size_t at = start;
  while (at < text.size() && text[at] == ' ') ++at;
  if (at < text.size() && is_quote(text[at])) at = std::min(text.find(text[at], at + 1), text.size());
  while (at < text.size() && text[at] != separator) ++at;
  return at;
}

std::size_t comment_start(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t\"");
  if (first == kNowhere) return kNowhere;
  if (line[first] == '%' || line.starts_with("```")) return 0;
  std::size_t hash = line.find('#');
  // A spreadsheet's error value, such as #N/A, does not start a comment; that would hide the rest of its row.
  static const std::regex error(R"(^#(N/A|NV|NAME\?|[#A-Z/0]{2,}!))");
  if (hash != kNowhere && std::regex_search(std::string(line.substr(hash, 32)), error)) hash = kNowhere;
  const std::size_t start = std::min(hash, line.find("//"));
  return start == first ? 0 : start;
}

// Replaces the typographic signs and spaces of text pasted from documents, and drops the byte order marks
// that concatenated files contain.
std::string made_plain(std::string_view line) {
  static const std::map<std::string_view, std::string_view> kTypeset{
      {"\u2212", "-"},  {"\u00a0", " "}, {"\u202f", " "}, {"\u201c", "\""},
      {"\u201d", "\""}, {"\u200b", ""},  {"\ufeff", ""}};
  std::string plain;
  while (!line.empty()) {
    std::pair step{line.substr(0, 1), line.substr(0, 1)};
    for (const auto& typeset : kTypeset) {
      if (line.starts_with(typeset.first)) step = typeset;
    }
    line.remove_prefix(step.first.size());
    // Between digits, such a space sets off thousands.
    const bool in_number = !plain.empty() && is_digit(plain.back()) && !line.empty() && is_digit(line[0]);
    plain += in_number ? step.first : step.second;
  }
  return plain;
}

bool looks_like_thousands(std::string_view text) {
  const std::size_t space = text.find(' ');
  if (space > std::string_view("-999").size() || text[0] == '0') return false;
  const std::string_view rest = text.substr(space + 1);
  return std::find_if_not(rest.begin(), rest.end(), is_digit) - rest.begin() == 3;
}

}  // namespace

char separator_in(std::string_view content) {
  content = trimmed(content);
  bool quoted = false, tab = false, comma = false, comma_outside_number = false;
  for (std::size_t at = 0; at < content.size(); ++at) {
    if (content[at] == '"') quoted = !quoted;
    if (quoted) continue;
    if (content[at] == ';') return ';';
    tab = tab || content[at] == '\t';
    if (content[at] != ',') continue;
    comma = true;
    if (at + 1 == content.size() || !is_digit(content[at + 1])) comma_outside_number = true;
  }
  return comma && (!tab || comma_outside_number) ? ',' : ' ';
}

void TextFields::load(std::string_view line) {
  unsigned char all_bits = 0;
  for (const char letter : line) all_bits |= static_cast<unsigned char>(letter);
  if (all_bits > 127) line = plain_ = made_plain(line);
  content_ = line.substr(0, comment_start(line));
  comment_ = line.substr(content_.size());
}

void TextFields::split(char separator) {
  std::string_view text = content_;
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  indent_ = 0;
  const bool tabs = text.find('\t') != kNowhere;
  if (split_if_plain(text, separator == ' ' && tabs ? '\t' : separator)) return;

  fields_.clear();
  if (separator != ' ') {
    split_at(text, separator);
  } else if (!tabs) {
    split_at_spaces(text, false);
  } else {
    // Two tabs in a row hold an empty cell, but two spaces only line the columns up.
    for (std::size_t start = 0; start < text.size() && std::ssize(fields_) <= kMost;) {
      const std::size_t end = std::min(text.find('\t', start), text.size());
      split_at_spaces(trimmed(text.substr(start, end - start)), true);
      start = end + 1;
    }
  }
  while (!fields_.empty() && std::ssize(fields_) <= kMost && fields_.back().empty()) fields_.pop_back();
  while (indent_ < std::ssize(fields_) && fields_[indent_].empty()) ++indent_;
}

// A fast path for the usual line: as many bare numbers as the previous line had, with one separator between
// each two. Returns false for any other line.
bool TextFields::split_if_plain(std::string_view text, char separator) {
  const auto in_number = [](char letter) {
    return is_digit(letter) || letter == '.' || letter == 'e' || letter == '+' || letter == '-';
  };
  std::size_t start = 0;
  for (std::string_view& field : fields_) {
    std::size_t end = start;
    while (end < text.size() && in_number(text[end])) ++end;
    if (end == start || (end < text.size() && text[end] != separator)) return false;
    field = {text.data() + start, end - start};
    start = end + 1;
  }
  return start == text.size() + 1;
}

void TextFields::split_at(std::string_view text, char separator) {
  for (std::size_t start = 0; start < text.size() && std::ssize(fields_) <= kMost;) {
    const std::size_t end = field_end(text, start, separator);
    fields_.push_back(unquoted(text.substr(start, end - start)));
    start = end + 1;
  }
}

void TextFields::split_at_spaces(std::string_view text, bool between_tabs) {
  if (between_tabs && (text.size() <= 1 || looks_like_thousands(text))) return fields_.push_back(text);
  for (std::size_t start = 0; start < text.size() && std::ssize(fields_) <= kMost; ++start) {
    if (is_blank(text[start])) continue;
    const std::size_t end = field_end(text, start, ' ');
    fields_.push_back(unquoted(text.substr(start, end - start)));
    start = end;
  }
}

}  // namespace scree::io
