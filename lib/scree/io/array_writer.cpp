#include "scree/io/array_writer.hpp"

#include <fmt/ranges.h>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"
#include "scree/io/text_notes.hpp"

namespace scree::io {
namespace {

// Gathers numbers into large writes.
class TextOutput {
 public:
  explicit TextOutput(const std::filesystem::path& path) : file_(path) {}

  void put(std::string_view text) { text_ += text; }

  template <class Integer>
  void put(Integer value, char after) {
    constexpr std::size_t kBatchBytes = 1 << 16;
    const fmt::format_int digits(value);
    for (const char digit : std::span(digits.data(), digits.size())) text_.push_back(digit);
    text_.push_back(after);
    if (text_.size() < kBatchBytes) return;
    file_.write(text_);
    text_.clear();
  }

  void commit() {
    file_.write(text_);
    file_.commit();
  }

 private:
  OutputFile file_;
  std::string text_;
};

template <class Action>
void for_each_value(const Rows& rows, const Action& action) {
  for (Index row = 0; row < rows.extent.height; ++row) {
    visit_unsigned(rows.row(row), [&](auto cells) {
      for (Index column = 0; column < cells.width(); ++column) action(row, column, cells(0, column));
    });
  }
}

void write_matrix(const std::filesystem::path& path, const Rows& rows, char separator) {
  TextOutput output(path);
  // A matrix of three columns could be mistaken for a list, so it gets a comment that says what it is. Others
  // get none, because spreadsheets show a comment as a row.
  if (rows.extent.width == 3) output.put(matrix_note());
  for_each_value(rows, [&](Index /*row*/, Index column, std::uint64_t value) {
    output.put(value, column + 1 == rows.extent.width ? '\n' : separator);
  });
  output.commit();
}

void write_list(const std::filesystem::path& path, const Rows& rows, Index left, Index top) {
  const bool near = std::max(left, top) <= kFarthestCoordinate;
  const Rect box = near ? Rect::of(rows.extent).placed_in({left, top}) : Rect{};
  if (!fits_a_list(box)) {
    throw InputError(fmt::format("Can't write '{}': a list's cells must lie within {} of the origin.",
                                 path.string(), kFarthestCoordinate));
  }
  TextOutput output(path);
  output.put(list_note(box));
  bool any = false;
  for_each_value(rows, [&](Index row, Index column, std::uint64_t grains) {
    if (grains == 0) return;
    any = true;
    output.put(left + column, ' ');
    output.put(top + row, ' ');
    output.put(grains, '\n');
  });
  // Other programs refuse a file with no numbers, so an empty list gets one cell with no grains.
  if (!any) output.put(fmt::format("{} {} 0\n", left, top));
  output.commit();
}

std::string format_by_extension(const std::filesystem::path& path) {
  if (is_standard_stream(path)) return "txt";
  const std::string extension = extension_of(path);
  if (extension == ".xyz") return "list";
  for (const std::string& format : output_formats()) {
    if (extension == "." + format) return format;
  }
  throw InputError(
      fmt::format("Can't tell the format of '{}'; end it in .npy, .csv, .tsv, .txt, .xyz or .png, or give "
                  "--output-format.",
                  path.string()));
}

}  // namespace

std::vector<std::string> output_formats() { return {"npy", "csv", "tsv", "txt", "list", "png"}; }

std::string output_format(const std::filesystem::path& path, const std::optional<std::string>& format) {
  std::string chosen = format ? *format : format_by_extension(path);
  const std::vector<std::string> known = output_formats();
  if (std::find(known.begin(), known.end(), chosen) == known.end())
    throw InputError(
        fmt::format("There is no output format '{}'; choose from {}.", chosen, fmt::join(known, ", ")));
  if (chosen == "npy" || chosen == "png") check_takes_binary(path);
  return chosen;
}

void write_array(const std::filesystem::path& path, const Rows& rows, const WriteOptions& options) {
  const std::string format = output_format(path, options.format);
  if (format == "png")
    throw InputError(fmt::format("Can't write '{}': a PNG needs a picture, not an array.", path.string()));
  if (format == "npy") return write_npy(path, rows, options.item_bytes, options.layers);
  if (format == "list") return write_list(path, rows, options.left, options.top);
  write_matrix(path, rows, format == "csv" ? ',' : format == "tsv" ? '\t' : ' ');
}

}  // namespace scree::io
