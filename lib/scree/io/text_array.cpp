#include "scree/io/text_array.hpp"

#include <fmt/core.h>

#include "scree/io/text_number.hpp"
#include "scree/io/text_table.hpp"

namespace scree::io {
namespace {

using NumberKind = TextNumber::Kind;

TextNumber number_in(const TextLines& lines, std::string_view field) {
  const TextNumber number = scan_number(field);
  if (number.kind == NumberKind::none)
    lines.refuse(field.empty() ? "a cell is empty; write 0 for none"
                               : excerpt_of(field) + " is not a number");
  return number;
}

std::uint64_t any_count_in(const TextLines& lines, std::string_view field) {
  const TextNumber number = number_in(lines, field);
  if (number.kind == NumberKind::whole && !number.negative) return number.magnitude;
  lines.refuse(excerpt_of(field) + (number.negative                       ? " is negative"
                                    : number.kind == NumberKind::fraction ? " is not a whole number"
                                                                          : " is over 2^64 - 1"));
}

inline std::uint64_t count_in(const TextLines& lines, std::string_view field) {
  std::uint64_t count = 0;
  return scan_short_integer(field, count) ? count : any_count_in(lines, field);
}

double real_in(const TextLines& lines, std::string_view field) {
  const std::optional<double> value = nearest_real(field, number_in(lines, field));
  if (!value) lines.refuse(excerpt_of(field) + " is too large for a 64-bit float");
  return *value;
}

Index coordinate_in(const TextLines& lines, std::string_view field) {
  const TextNumber number = number_in(lines, field);
  if (number.kind == NumberKind::fraction)
    lines.refuse(fmt::format("the coordinate {} is not a whole number", excerpt_of(field)));
  if (number.kind != NumberKind::whole || number.magnitude > kFarthestCoordinate) {
    lines.refuse(
        fmt::format("the coordinate {} is over {} from the origin", excerpt_of(field), kFarthestCoordinate));
  }
  return static_cast<Index>(number.magnitude) * (number.negative ? -1 : 1);
}

// 1,000 and 1.000 are each one or a thousand, by the country. Only the rest of the file can tell which.
class DecimalMarks {
 public:
  explicit DecimalMarks(const TextTable& table) : table_(table) {}

  void see_integer() { some_unmarked_ = true; }

  void see(std::string_view field, const TextNumber& number) {
    if (number.mark == 0) return see_integer();
    if (mark_ == 0) take_first(field, number.mark);
    if (number.mark != mark_) {
      table_.lines().refuse(
          fmt::format("{} and line {}'s {} mix points and commas; save it without thousands separators",
                      excerpt_of(field), first_line_, first_field_));
    }
    proven_ = proven_ || !number.may_be_grouped;
  }

  void check() const {
    if (mark_ == 0 || proven_) return;
    // Where a point sets off thousands, spreadsheets part their cells with semicolons or tabs.
    if (mark_ == '.' && table_.separator() != ';' && !(tabs_ && some_unmarked_)) return;
    table_.lines().file().refuse(
        first_line_, first_field_ +
                         " may have decimals or a thousands separator; save it without separators, or with "
                         "other than three decimals");
  }

 private:
  void take_first(std::string_view field, char mark) {
    if (mark == ',' && table_.width() == 1) {
      table_.lines().refuse(excerpt_of(field) +
                            " may be one number or two, in a table of one column; use a decimal point");
    }
    mark_ = mark;
    first_field_ = excerpt_of(field);
    first_line_ = table_.lines().number();
    tabs_ = table_.row_has_tabs();
  }

  const TextTable& table_;
  char mark_ = 0;
  std::string first_field_;
  Index first_line_ = 0;
  bool tabs_ = false;
  bool proven_ = false;
  bool some_unmarked_ = false;
};

struct TableSurvey {
  Index rows = 0;
  bool fraction_in_first_two_columns = false;
};

TableSurvey survey_of(TextTable& table) {
  TableSurvey survey;
  DecimalMarks marks(table);
  table.rewind();
  for (auto row = table.next_row(); !row.empty(); row = table.next_row(), ++survey.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (std::uint64_t unused = 0; scan_short_integer(row[column], unused)) {
        marks.see_integer();
        continue;
      }
      const TextNumber number = number_in(table.lines(), row[column]);
      marks.see(row[column], number);
      if (number.kind == NumberKind::fraction && column < 2) survey.fraction_in_first_two_columns = true;
    }
  }
  marks.check();
  return survey;
}

class MatrixReader final : public ArrayReader {
 public:
  MatrixReader(TextTable table, Index rows) : table_(std::move(table)), rows_(rows) {}

  Extent extent() const override { return {table_.width(), rows_}; }
  void read(const TakeRun<std::uint64_t>& take_run) override { read_as<count_in>(take_run); }
  void read_reals(const TakeRun<double>& take_run) override { read_as<real_in>(take_run); }

 private:
  template <auto value_in, class Value>
  void read_as(const TakeRun<Value>& take_run) {
    std::vector<Value> values(table_.width());
    table_.rewind();
    for (Index row = 0; row < rows_; ++row) {
      const auto fields = table_.next_row();
      if (fields.empty()) table_.lines().file().refuse("it changed while it was being read");
      for (std::size_t i = 0; i < fields.size(); ++i) values[i] = value_in(table_.lines(), fields[i]);
      take_run(row, 0, values);
    }
  }

  TextTable table_;
  Index rows_;
};

class ListReader final : public ArrayReader {
 public:
  explicit ListReader(TextTable table) : table_(std::move(table)), box_(table_.notes().box.value_or(Rect{})) {
    if (!box_.empty()) return;
    for_each_cell([&](Index x, Index y, std::string_view) { box_ = box_.joined({x, y, x + 1, y + 1}); });
  }

  Extent extent() const override { return box_.extent(); }
  std::optional<Rect> list_bounds() const override { return box_; }
  bool states_size() const override { return table_.notes().box.has_value(); }
  void read(const TakeRun<std::uint64_t>& take_run) override { read_as<count_in>(take_run); }
  void read_reals(const TakeRun<double>& take_run) override { read_as<real_in>(take_run); }

 private:
  template <class Action>
  void for_each_cell(const Action& action) {
    const ListColumns columns = table_.notes().columns;
    table_.rewind();
    for (auto row = table_.next_row(); !row.empty(); row = table_.next_row()) {
      const Index x = coordinate_in(table_.lines(), row[columns.x]);
      action(x, coordinate_in(table_.lines(), row[columns.y]), row[columns.grains]);
    }
  }

  template <auto value_in, class Value>
  void read_as(const TakeRun<Value>& take_run) {
    for_each_cell([&](Index x, Index y, std::string_view grains) {
      if (!box_.contains(y, x)) {
        table_.lines().refuse(
            states_size()
                ? fmt::format("the cell at x={} y={} is outside the box in the '# scree list' comment", x, y)
                : "it changed while it was being read");
      }
      const Value value = value_in(table_.lines(), grains);
      take_run(y - box_.top, x - box_.left, {&value, 1});
    });
  }

  TextTable table_;
  Rect box_;
};

}  // namespace

std::unique_ptr<ArrayReader> open_text_array(InputFile file, std::optional<TextLayout> layout) {
  TextTable table(std::move(file));
  const InputFile& source = table.lines().file();
  if (!layout && (table.width() == 3 || table.notes().box)) layout = table.notes().layout;
  if (table.width() == 0 && !(layout == TextLayout::list && table.notes().box))
    source.refuse("it has no rows of numbers");
  if (layout == TextLayout::list && table.width() != 3 && table.width() != 0) {
    source.refuse(table.first_line(),
                  fmt::format("a list's lines hold x, y and grains, but this one has {} value{}",
                              table.width(), table.width() == 1 ? "" : "s"));
  }
  if (!layout && table.width() != 3 && table.names_x_and_y()) {
    source.refuse(
        table.first_line(),
        "the header names x and y, but a list has three columns, x, y and grains; if this is a matrix, "
        "give --input-format matrix");
  }

  const TableSurvey survey = survey_of(table);
  if (layout == TextLayout::list) return std::make_unique<ListReader>(std::move(table));
  if (!layout && table.width() == 3 && !survey.fraction_in_first_two_columns) {
    source.refuse(
        table.first_line(),
        "three columns are ambiguous, as they may be a list of x y grains or a matrix; say which with "
        "--input-format list or --input-format matrix");
  }
  return std::make_unique<MatrixReader>(std::move(table), survey.rows);
}

}  // namespace scree::io
