#include "scree/io/array_reader.hpp"

#include <fmt/ranges.h>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"
#include "scree/io/pixel_file.hpp"
#include "scree/io/png_array.hpp"
#include "scree/io/text_array.hpp"

namespace scree::io {
namespace {

std::unique_ptr<ArrayReader> open_as(InputFile file, const std::string& format, const ReadOptions& options) {
  if (format == "npy")
    return std::make_unique<NpyReader>(std::move(file), options.takes_solids ? NpyReader::kTwoOrThree : 2);
  if (format == "matrix") return open_text_array(std::move(file), TextLayout::matrix, options);
  if (format == "list") return open_text_array(std::move(file), TextLayout::list, options);
  if (format == "digits") return open_text_array(std::move(file), TextLayout::digits, options);
  if (format == "png") return open_png_array(std::move(file), PngMeaning::colours, options);
  if (format == "grey") return open_png_array(std::move(file), PngMeaning::greys, options);
  throw InputError(fmt::format("There is no input format '{}'; choose from {}.", format,
                               fmt::join(input_formats(), ", ")));
}

}  // namespace

std::vector<std::string> input_formats() { return {"npy", "matrix", "list", "digits", "png", "grey"}; }

std::unique_ptr<ArrayReader> open_array(const std::filesystem::path& path, const ReadOptions& options) {
  InputFile file(path, options.name);
  if (file.size() == 0) file.refuse("it is empty");
  if (options.format) return open_as(std::move(file), *options.format, options);

  const std::string magic = file.peek(4);
  if (magic == "PK\3\4")
    file.refuse("it is a zip archive, as .npz and .xlsx are; save the array as .npy or .csv");
  if (magic.starts_with("\x1f\x8b")) file.refuse("it is compressed; unpack it with gunzip");
  if (magic != "\x93NUM" && is_picture(file)) return open_png_array(std::move(file), std::nullopt, options);
  if (magic == "\x93NUM" || extension_of(path) == ".npy") return open_as(std::move(file), "npy", options);
  if (extension_of(path) == ".xyz") return open_as(std::move(file), "list", options);
  return open_text_array(std::move(file), std::nullopt, options);
}

}  // namespace scree::io
