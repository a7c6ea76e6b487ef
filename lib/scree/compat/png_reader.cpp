#include "scree/compat/png_reader.hpp"

#include <vector>

#include "scree/io/brightness.hpp"
#include "scree/io/pixel_file.hpp"

namespace scree::io {

struct PngReader::State {
  PixelFile picture;
};

PngReader::PngReader(const std::filesystem::path& path) : state_(new State{PixelFile(InputFile(path))}) {}

PngReader::~PngReader() = default;

Extent PngReader::extent() const { return state_->picture.header().extent; }

void PngReader::read_brightness(const std::function<void(Index, Index, std::span<const double>)>& take_run) {
  std::vector<double> values;
  state_->picture.read([&](Index row, Index first, Index step, std::span<const DeepPixel> pixels) {
    values.resize(pixels.size());
    std::transform(pixels.begin(), pixels.end(), values.begin(), brightness_of);
    if (step == 1) return take_run(row, first, values);
    for (Index i = 0; i < std::ssize(values); ++i) take_run(row, first + i * step, {&values[i], 1});
  });
}

}  // namespace scree::io
