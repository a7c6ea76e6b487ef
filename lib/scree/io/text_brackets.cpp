#include "scree/io/text_brackets.hpp"

#include <regex>

#include "scree/io/text_fields.hpp"

namespace scree::io {

std::optional<Spool> rows_in_brackets(TextLines lines) {
  constexpr std::size_t kLongestFrame = 200;
  // What may come before the array, such as "Out[1]: array(" or "A = ", and after it, such as ",
  // dtype=uint8)" or ";".
  static const std::regex before(
      R"(\s*(Out\[\d+\]\S*\s*)?([\w.]+\s*=\s*)?([\w.]+\()?(?=[[{(]\s*([-+.\d[{(]|$)))");
  static const std::regex after(R"([\s,;)]*(\w+=[^[{]*\))?\s*)");
  static const std::regex number(R"(^[\s"]*[-+.]?\d)");
  std::optional<Spool> rows;
  std::string row;
  Index depth = 0, deepest = 0;
  const auto end_row = [&] {
    if (row.find_first_not_of(" \t") != std::string::npos) rows->write(std::as_bytes(std::span(row += '\n')));
    row.clear();
  };
  for (TextFields fields; const auto line = lines.next(); row += ' ') {
    fields.load(*line);
    std::string_view text = fields.content();
    const std::string start(text.substr(0, kLongestFrame));
    if (!rows && std::regex_search(start, number)) break;
    if (std::smatch found; depth == 0 && deepest < 2 &&
                           std::regex_search(start, found, before, std::regex_constants::match_continuous)) {
      if (rows && found[2].matched) lines.refuse("a second array starts here");
      if (!rows) rows.emplace();
      text.remove_prefix(found.length() + 1);
      deepest = depth = 1;
    }
    for (; depth > 0 && !text.empty(); text.remove_prefix(1)) {
      if (text.starts_with("...") && deepest == 1 && text.find_first_not_of(". \t") == text.npos) break;
      if (text.starts_with("...")) lines.refuse("'...' stands for cells that were left out; save it as .npy");
      const bool opens = text[0] == '[' || text[0] == '{' || text[0] == '(';
      const bool closes = text[0] == ']' || text[0] == '}' || text[0] == ')';
      deepest = std::max(deepest, depth += opens ? 1 : closes ? -1 : 0);
      if (deepest > 2) lines.refuse("the array has more than two dimensions, or more than numbers");
      opens || closes || text[0] == ';' ? end_row() : row.push_back(text[0] == ',' ? ' ' : text[0]);
    }
    if (rows && depth == 0 && (text.size() > kLongestFrame || !std::regex_match(std::string(text), after)))
      lines.refuse(excerpt_of(text) + " is outside the array's brackets");
    // In MATLAB's form, which has one level of brackets, a line break ends a row. In the others it only wraps
    // it.
    if (deepest == 1 && text.empty() && !fields.content().ends_with(',')) end_row();
  }
  if (depth > 0) lines.refuse("it is cut off before the array's last bracket");
  return rows;
}

}  // namespace scree::io
