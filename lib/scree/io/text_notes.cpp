#include "scree/io/text_notes.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <charconv>
#include <vector>

namespace scree::io {
namespace {

// The first few, in lower case. A spreadsheet may have changed what stands between them.
std::vector<std::string> words_in(std::string_view line) {
  constexpr std::size_t kLongestNote = 256;
  std::vector<std::string> words(1);
  for (const unsigned char letter : line.substr(0, kLongestNote)) {
    if (std::isalnum(letter) != 0 || letter == '-' || letter == '_') {
      words.back().push_back(static_cast<char>(std::tolower(letter)));
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

Index place_of(const std::vector<std::string>& words, std::initializer_list<std::string_view> names) {
  return std::find_first_of(words.begin(), words.end(), names.begin(), names.end()) - words.begin();
}

std::optional<Rect> box_in(const std::vector<std::string>& words) {
  constexpr std::array<std::string_view, 4> kKeys{"left", "top", "width", "height"};
  std::array<std::int32_t, 4> values{};
  for (std::size_t key = 0; key < kKeys.size(); ++key) {
    const Index place = place_of(words, {kKeys[key]}) + 1;
    if (place >= std::ssize(words)) return std::nullopt;
    const char* end = words[place].data() + words[place].size();
    const auto parsed = std::from_chars(words[place].data(), end, values[key]);
    if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  }
  const auto [left, top, width, height] = values;
  const Rect box{left, top, Index{left} + width, Index{top} + height};
  return fits_a_list(box) ? std::optional(box) : std::nullopt;
}

}  // namespace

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
