// The comments and column names by which a text file says what it holds.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "scree/geometry/rect.hpp"

namespace scree::io {

enum class TextLayout { matrix, list, digits };

// So that the box round any list has fewer than 2^63 cells.
constexpr Index kFarthestCoordinate = Index{1} << 30;

// Where a list's three columns are.
struct ListColumns {
  Index x = 0;
  Index y = 1;
  Index grains = 2;
};

// If a header has one name for each of them, among others.
std::optional<ListColumns> list_columns_in(std::span<const std::string_view> header);

struct TextNotes {
  // Takes in a comment or heading from above the numbers. False if it is a `list_note` with a bad box.
  bool learn(std::string_view line);

  std::optional<TextLayout> layout;
  std::optional<Rect> box;
  ListColumns columns;
};

// Whole comment lines.
std::string matrix_note();
std::string list_note(const Rect& box);

bool fits_a_list(const Rect& box);

}  // namespace scree::io
