// The comments and column names by which a text file says what it holds.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "scree/geometry/rect.hpp"

namespace scree::io {

enum class TextLayout { matrix, list, digits };

// The limit on a list's coordinates. It keeps the bounding box of any list below 2^63 cells.
constexpr Index kFarthestCoordinate = Index{1} << 30;

// Where a list's three columns are.
struct ListColumns {
  Index x = 0;
  Index y = 1;
  Index grains = 2;
};

// Finds the three columns by their names in a header, which may have other columns too. Empty unless each is
// named exactly once.
std::optional<ListColumns> list_columns_in(std::span<const std::string_view> header);

struct TextNotes {
  // Updates the members from a comment or heading above the numbers. Returns false if the line is a
  // `list_note` whose rectangle is not valid.
  bool learn(std::string_view line);

  std::optional<TextLayout> layout;
  std::optional<Rect> box;
  ListColumns columns;
};

// The comment lines by which a written file says that it is a matrix, or a list that covers `box`.
std::string matrix_note();
std::string list_note(const Rect& box);

bool fits_a_list(const Rect& box);

}  // namespace scree::io
