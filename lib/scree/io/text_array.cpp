#include "scree/io/text_array.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/io/text_brackets.hpp"
#include "scree/io/text_number.hpp"
#include "scree/io/text_table.hpp"

namespace scree::io {
namespace {

using NumberKind = TextNumber::Kind;
constexpr const char* kChanged = "it changed while it was being read";

TextNumber number_in(const TextLines& lines, std::string_view field) {
  const TextNumber number = scan_number(field);
  if (number.kind != NumberKind::none) return number;
  lines.refuse(field.empty() ? "a cell is empty; write 0 for none" : excerpt_of(field) + " is not a number");
}

std::uint64_t count_in(const TextLines& lines, std::string_view field) {
  const TextNumber number = number_in(lines, field);
  if (number.kind == NumberKind::whole && !number.negative) return number.magnitude;
  const char* fault = number.kind == NumberKind::fraction ? " is not a whole number" : " is over 2^64 - 1";
  lines.refuse(excerpt_of(field) + (number.negative ? " is negative" : fault));
}

template <class Value>
Value value_in(const TextLines& lines, std::string_view field) {
  if (std::uint64_t count = 0; scan_short_integer(field, count)) return static_cast<Value>(count);
  if constexpr (std::is_integral_v<Value>) return count_in(lines, field);
  if (const auto real = nearest_real(field, number_in(lines, field))) return *real;
  lines.refuse(excerpt_of(field) + " is too large for a 64-bit float");
}

Index coordinate_in(const TextLines& lines, std::string_view field) {
  const TextNumber number = number_in(lines, field);
  if (number.kind == NumberKind::whole && number.magnitude <= kFarthestCoordinate)
    return static_cast<Index>(number.magnitude) * (number.negative ? -1 : 1);
  lines.refuse(fmt::format("the coordinate {} is not a whole number from -2^30 to 2^30", excerpt_of(field)));
}

// Scans a table once, and collects the facts that decide its layout and its decimal mark.
struct TableSurvey {
  explicit TableSurvey(TextTable& table) {
    table.rewind();
    for (auto row = table.next_row(); !row.empty(); row = table.next_row(), ++rows) {
      if (row.size() == 1 && (rows == 0 || digits > 0)) see_digits(row[0], table.lines().number());
      for (std::size_t column = 0; column < row.size(); ++column) {
        std::uint64_t unused = 0;
        scan_short_integer(row[column], unused) ? void(unmarked = true) : see(table, row[column], column);
      }
    }
    // Depending on the country, 1,000 and 1.000 each mean one or a thousand, so refuse a file in which no
    // number settles it. A point is taken as decimal unless the cells are separated by semicolons, or by tabs
    // with some numbers unmarked: that is how spreadsheets write in countries where a point groups thousands.
    if (mark == 0 || mark_proven || (mark == '.' && table.separator() != ';' && !(tabs && unmarked))) return;
    table.lines().file().refuse(marked_line, marked +
                                                 " may have decimals or a thousands separator; save it "
                                                 "without separators, or with other than three decimals");
  }

  void see_digits(std::string_view field, Index line) {
    if (rows > 0 && uneven_line == 0 && std::ssize(field) != digits) uneven_line = line;
    digits = std::all_of(field.begin(), field.end(), is_digit) ? std::ssize(field) : 0;
    leading_zero = leading_zero || (digits > 1 && field[0] == '0');
  }

  void see(const TextTable& table, std::string_view field, std::size_t column) {
    // Once the decimal mark is certain, a cell in an inner column matters here only if it has the other mark.
    // Its other faults are found when it is read.
    const bool inner = column > 2 && column + 1 < static_cast<std::size_t>(table.width());
    if (inner && mark_proven && field.find(mark == '.' ? ',' : '.') == std::string_view::npos) return;
    const TextLines& lines = table.lines();
    const TextNumber number = number_in(lines, field);
    if (number.kind == NumberKind::fraction && column < 2) fractional_coordinate = true;
    if (number.negative) (column < 2 ? negative_coordinate : negative_grains) = true;
    if (number.mark == 0) return void(unmarked = true);
    if (mark == 0 && number.mark == ',' && table.width() == 1)
      lines.refuse(excerpt_of(field) + " may be one number or two, in one column; use a decimal point");
    if (mark == 0) {
      mark = number.mark;
      marked = excerpt_of(field);
      marked_line = lines.number();
      tabs = table.row_has_tabs();
    } else if (number.mark != mark) {
      lines.refuse(fmt::format("{} and line {}'s {} mix points and commas; drop the thousands separators",
                               excerpt_of(field), marked_line, marked));
    }
    mark_proven = mark_proven || !number.may_be_grouped;
  }

  Index rows = 0;
  bool fractional_coordinate = false, negative_coordinate = false, negative_grains = false;
  // For a table that is one column of bare digits: the digits in a row (otherwise 0), and the first line that
  // has a different number of them.
  Index digits = 0, uneven_line = 0;
  bool leading_zero = false;
  char mark = 0;  // the first decimal point or comma
  std::string marked;
  Index marked_line = 0;
  bool mark_proven = false, tabs = false, unmarked = false;
};

class TableReader final : public ArrayReader {
 public:
  // If a list does not state its rectangle, it gets the bounding box of its cells.
  TableReader(TextTable table, TextLayout layout, Rect box)
      : table_(std::move(table)), layout_(layout), box_(box) {
    if (!states_size())
      for_each_listed([&](Index x, Index y, auto) { box_ = box_.joined({x, y, x + 1, y + 1}); });
  }

  Extent extent() const override { return box_.extent(); }
  std::optional<Rect> list_bounds() const override { return is_list() ? std::optional(box_) : std::nullopt; }
  bool states_size() const override { return !is_list() || table_.notes().box; }
  void read(const TakeRun<std::uint64_t>& take) override { is_list() ? read_list(take) : read_rows(take); }
  void read_reals(const TakeRun<double>& take) override { is_list() ? read_list(take) : read_rows(take); }

 private:
  bool is_list() const { return layout_ == TextLayout::list; }

  template <class Value>
  void read_rows(const TakeRun<Value>& take_run) {
    const bool digits = layout_ == TextLayout::digits;
    std::vector<Value> values(box_.width());
    table_.rewind();
    for (Index row = 0; row < box_.height(); ++row) {
      const auto fields = table_.next_row();
      if (fields.empty() || (digits && fields[0].size() != values.size())) table_.lines().refuse(kChanged);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = value_in<Value>(table_.lines(), digits ? fields[0].substr(i, 1) : fields[i]);
      take_run(row, 0, values);
    }
  }

  template <class Action>
  void for_each_listed(const Action& action) {
    const auto [x, y, grains] = table_.notes().columns;
    table_.rewind();
    for (auto row = table_.next_row(); !row.empty(); row = table_.next_row())
      action(coordinate_in(table_.lines(), row[x]), coordinate_in(table_.lines(), row[y]), row[grains]);
  }

  template <class Value>
  void read_list(const TakeRun<Value>& take_run) {
    for_each_listed([&](Index x, Index y, std::string_view grains) {
      if (!box_.contains(y, x) && !states_size()) table_.lines().refuse(kChanged);
      if (!box_.contains(y, x))
        table_.lines().refuse(fmt::format("the cell at x={} y={} is outside the list's stated box", x, y));
      const auto value = value_in<Value>(table_.lines(), grains);
      take_run(y - box_.top, x - box_.left, {&value, 1});
    });
  }

  TextTable table_;
  TextLayout layout_;
  Rect box_;
};

TextLayout layout_of(const TextTable& table, const TableSurvey& survey, const ReadOptions& options) {
  const InputFile& source = table.lines().file();
  if (table.width() == 3 && !survey.fractional_coordinate && !table.stated_size()) {
    if (survey.negative_coordinate && !survey.negative_grains) return TextLayout::list;
    source.refuse(table.first_line(),
                  "three columns are ambiguous, as they may be a list of x y grains or a matrix; say which "
                  "with --input-format list or --input-format matrix");
  }
  constexpr Index kLongestCount = 20;
  const bool even = survey.digits > 1 && survey.uneven_line == 0;
  if (even && (survey.leading_zero || survey.digits > kLongestCount || table.stated_size()))
    return TextLayout::digits;
  if (options.warn && (even ? survey.rows > 1 : survey.digits > 0 && survey.leading_zero))
    options.warn(source.name() + " is read as one column; for a digit a cell, give --input-format digits.");
  return TextLayout::matrix;
}

std::unique_ptr<ArrayReader> open_table(const InputFile& file, std::optional<TextLayout> layout,
                                        const ReadOptions& options) {
  TextTable table(file.reopened(), layout);
  const Index width = table.width();
  if (!layout && (width == 3 || table.notes().box)) layout = table.notes().layout;
  if (width == 0 && !(layout == TextLayout::list && table.notes().box))
    file.refuse("it has no rows of numbers");
  if (layout == TextLayout::list && width != 3 && width != 0)
    file.refuse(table.first_line(), fmt::format("a list's lines hold x, y and grains, not {} values", width));
  if (!layout && width != 3 && table.names_x_and_y())
    file.refuse(table.first_line(),
                "the header names x and y, but not one column of grains; if this is a matrix, give "
                "--input-format matrix");

  const TableSurvey survey(table);
  if (!layout) layout = layout_of(table, survey, options);
  if (layout == TextLayout::digits && survey.digits == 0) file.refuse("its rows hold more than digits");
  if (layout == TextLayout::digits && survey.uneven_line > 0)
    file.refuse(survey.uneven_line, "it has more or fewer digits than the row above");
  const Extent size{layout == TextLayout::digits ? survey.digits : width, survey.rows};
  if (const Extent stated = table.stated_size().value_or(size); stated != size)
    file.refuse(fmt::format("it starts with the size {}x{}, but has {}x{} cells", stated.width, stated.height,
                            size.width, size.height));
  const Rect box = layout == TextLayout::list ? table.notes().box.value_or(Rect{}) : Rect::of(size);
  return std::make_unique<TableReader>(std::move(table), *layout, box);
}

}  // namespace

// A file in brackets, as NumPy prints arrays, never parses as a table. So brackets are tried only after the
// table has failed.
// NOLINTNEXTLINE(performance-unnecessary-value-param): programs pass it so
std::unique_ptr<ArrayReader> open_text_array(InputFile file, std::optional<TextLayout> layout,
                                             const ReadOptions& options) try {
  return open_table(file, layout, options);
} catch (const InputError&) {
  const std::optional<Spool> rows = rows_in_brackets(TextLines(file.reopened()));
  if (!rows) throw;
  return open_table(InputFile(rows->path(), file.name() + " (a line for each row)"),
                    layout.value_or(TextLayout::matrix), options);
}

}  // namespace scree::io
