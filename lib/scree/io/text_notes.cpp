#include "scree/io/text_notes.hpp"

#include <fmt/ranges.h>

#include <regex>
#include <vector>

namespace scree::io {
namespace {

// The words at the start of a line, in lower case. Punctuation is ignored, since a spreadsheet may have
// changed it.
std::vector<std::string> words_in(std::string_view line) {
  static const std::regex word(R"([-\w]+)");
  std::string start(line.substr(0, 256));
  for (char& letter : start) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return {std::sregex_token_iterator(start.begin(), start.end(), word), {}};
}

Index place_of(const std::vector<std::string>& words, std::initializer_list<std::string_view> names) {
  return std::find_first_of(words.begin(), words.end(), names.begin(), names.end()) - words.begin();
}

std::optional<Rect> box_in(const std::vector<std::string>& words) {
  const auto after = [&](std::string_view key) {
    const Index place = place_of(words, {key}) + 1;
    const bool given =
        place < std::ssize(words) && std::regex_match(words[place], std::regex(R"(-?\d{1,10})"));
    return given ? std::stoll(words[place]) : -4 * kFarthestCoordinate;  // out of range, so it is refused
  };
  const Rect box{after("left"), after("top"), after("left") + after("width"), after("top") + after("height")};
  return fits_a_list(box) ? std::optional(box) : std::nullopt;
}

}  // namespace

std::optional<ListColumns> list_columns_in(std::span<const std::string_view> header) {
  std::vector<std::string> names;
  for (const auto field : header) names.push_back(fmt::to_string(fmt::join(words_in(field), " ")));
  const auto only = [&](std::initializer_list<std::string_view> choices) {
    const Index place = place_of(names, choices);
    const bool once = place + place_of({names.rbegin(), names.rend()}, choices) + 1 == std::ssize(names);
    return once ? place : -1;
  };
  const ListColumns columns{only({"x", "col", "column"}), only({"y", "row"}),
                            only({"grains", "grain", "sand", "height", "heights", "value", "count", "z"})};
  return std::min({columns.x, columns.y, columns.grains}) < 0 ? std::nullopt : std::optional(columns);
}

bool TextNotes::learn(std::string_view line) {
  const std::vector<std::string> words = words_in(line);
  if (words.size() < 2) return true;
  if (words[0] == "scree" && words[1] == "matrix") layout = TextLayout::matrix;
  if (words[0] == "scree" && words[1] == "list") {
    layout = TextLayout::list;
    if (place_of(words, {"left", "top", "width"}) == std::ssize(words)) return true;
    box = box_in(words);
    return box.has_value();
  }
  const Index x = place_of(words, {"x", "col", "column"});
  const Index y = place_of(words, {"y", "row"});
  if (words.size() == 3 && x < 3 && y < 3) {
    // "row x col" and "x by y" describe a matrix.
    if (place_of({words[3 - x - y]}, {"x", "y", "row", "col", "column", "by", "and", "vs"}) == 0) return true;
    layout = layout.value_or(TextLayout::list);
    columns = {x, y, 3 - x - y};
  }
  return true;
}

std::string matrix_note() { return "# scree matrix\n"; }

std::string list_note(const Rect& box) {
  return fmt::format("# scree list of x y grains: left={} top={} width={} height={}\n", box.left, box.top,
                     box.width(), box.height());
}

bool fits_a_list(const Rect& box) {
  return !box.empty() && std::min(box.left, box.top) >= -kFarthestCoordinate &&
         std::max(box.right, box.bottom) <= kFarthestCoordinate + 1 &&
         std::max(box.width(), box.height()) <= INT32_MAX;
}

}  // namespace scree::io
