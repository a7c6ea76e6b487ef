#include "scree/io/array_reader.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"
#include "scree/io/png_array.hpp"
#include "scree/io/text_array.hpp"

namespace scree::io {
namespace {

std::unique_ptr<ArrayReader> open_as(InputFile file, const std::string& format) {
  if (format == "npy") return std::make_unique<NpyReader>(std::move(file));
  if (format == "matrix") return open_text_array(std::move(file), TextLayout::matrix);
  if (format == "list") return open_text_array(std::move(file), TextLayout::list);
  if (format == "png") return open_png_array(std::move(file), PngMeaning::colours);
  if (format == "grey") return open_png_array(std::move(file), PngMeaning::greys);
  throw InputError(fmt::format("There is no input format '{}'; choose from {}.", format,
                               fmt::join(input_formats(), ", ")));
}

}  // namespace

std::vector<std::string> input_formats() { return {"npy", "matrix", "list", "png", "grey"}; }

std::unique_ptr<ArrayReader> open_array(const std::filesystem::path& path, const ReadOptions& options) {
  InputFile file(path, options.name);
  if (file.size() == 0) file.refuse("it is empty");
  if (options.format) return open_as(std::move(file), *options.format);

  const std::string magic = file.peek(4);
  if (magic == "PK\3\4")
    file.refuse("it is a zip archive, as .npz and .xlsx are; save the array as .npy or .csv");
  if (magic.starts_with("\x1f\x8b")) file.refuse("it is compressed; unpack it with gunzip");
  const std::string extension = magic == "\x93NUM"   ? ".npy"
                                : magic == "\x89PNG" ? ".png"
                                                     : extension_of(path);
  if (extension == ".npy") return open_as(std::move(file), "npy");
  if (extension == ".png") return open_png_array(std::move(file), std::nullopt);
  if (extension == ".xyz") return open_as(std::move(file), "list");
  return open_text_array(std::move(file), std::nullopt);
}

}  // namespace scree::io
