#include "scree/io/png_array.hpp"

#include <fmt/core.h>

#include <charconv>

#include "scree/io/palette.hpp"
#include "scree/io/png_rows.hpp"

namespace scree::io {
namespace {

constexpr std::uint16_t kFullSample = UINT16_MAX;

bool is_grey(DeepPixel pixel) { return pixel.red == pixel.green && pixel.red == pixel.blue; }

std::optional<std::uint64_t> height_in(const Palette& palette, DeepPixel pixel) {
  const auto byte = [](std::uint16_t sample) { return static_cast<std::uint8_t>(sample); };
  // An 8-bit sample is stretched by repeating its byte.
  for (const std::uint16_t sample : {pixel.red, pixel.green, pixel.blue, pixel.alpha}) {
    if (sample >> 8 != byte(sample)) return std::nullopt;
  }
  return palette.height_of({byte(pixel.red), byte(pixel.green), byte(pixel.blue), byte(pixel.alpha)});
}

// A cell that rules out one way of reading the picture.
struct OddCell {
  Index row = 0;
  Index column = 0;
  DeepPixel pixel;
};

struct PictureSurvey {
  struct Candidate {
    Palette palette;
    std::optional<OddCell> misfit;
  };

  PictureSurvey() {
    for (const std::string& name : Palette::names()) candidates.push_back({Palette::named(name), {}});
  }

  void see(const OddCell& cell, bool on_edge) {
    const DeepPixel pixel = cell.pixel;
    if (on_edge && pixel.alpha != 0) ringed = false;
    if (pixel.alpha == 0) {
      if (!clear) clear = cell;
      if (!on_edge && !clear_inside) clear_inside = cell;
      return;
    }
    if (pixel.alpha != kFullSample && !translucent) translucent = cell;
    if (!is_grey(pixel) && !coloured) coloured = cell;
    for (Candidate& candidate : candidates) {
      if (candidate.misfit || height_in(candidate.palette, pixel)) continue;
      candidate.misfit = cell;
      last_misfit = cell;
    }
  }

  bool ringed = true;
  std::optional<OddCell> clear;
  std::optional<OddCell> clear_inside;
  std::optional<OddCell> translucent;
  std::optional<OddCell> coloured;
  std::vector<Candidate> candidates;
  OddCell last_misfit;
};

class PngArrayReader final : public ArrayReader {
 public:
  PngArrayReader(InputFile file, std::optional<PngMeaning> meaning)
      : file_(std::move(file)), header_(PngRows(file_).read_header()), scale_(checked_scale(meaning)) {
    const Rect all = Rect::of({header_.extent.width / scale_, header_.extent.height / scale_});
    const Rect inside = all.grown(-1);
    PictureSurvey survey;
    for_each_run([&](Index row, Index first, std::span<const DeepPixel> cells) {
      for (Index i = 0; i < std::ssize(cells); ++i)
        survey.see({row, first + i, cells[i]}, !inside.contains(row, first + i));
    });
    live_ = survey.ringed ? inside : all;
    if (live_.empty()) file_.refuse("it is wholly transparent");
    check_opacity(survey);
    if (meaning ? meaning == PngMeaning::colours : survey.ringed || survey.coloured) {
      palette_ = palette_from(survey);
    } else if (survey.coloured) {
      refuse_cell(*survey.coloured, "is not grey");
    }
  }

  Extent extent() const override { return live_.extent(); }
  void read(const TakeRun<std::uint64_t>& take_run) override { read_as(take_run, 1); }
  void read_reals(const TakeRun<double>& take_run) override { read_as(take_run, palette_ ? 1 : whitest()); }

 private:
  std::uint32_t whitest() const { return (1U << header_.bits) - 1; }

  Index checked_scale(std::optional<PngMeaning> meaning) const {
    const std::string text = header_.scale.value_or("1");
    Index scale = -1;
    if (std::from_chars(text.data(), text.data() + text.size(), scale).ptr != text.data() + text.size() ||
        scale < 0)
      file_.refuse(fmt::format("its recorded scale, {}, is damaged", excerpt_of(text)));
    if (scale == 0 && meaning == PngMeaning::greys) return 1;
    if (scale == 0)
      file_.refuse("it is a reduced preview, whose pixels are averages; use a full picture or a .npy file");
    if (header_.extent.width % scale != 0 || header_.extent.height % scale != 0 ||
        (header_.interlaced && scale > 1))
      file_.refuse(fmt::format("it was drawn at scale {}, but has since been resized or interlaced", scale));
    return scale;
  }

  // Only this library's own pictures may have holes. In others they may be a ring that was enlarged.
  void check_opacity(const PictureSurvey& survey) const {
    if (survey.translucent) refuse_cell(*survey.translucent, "is partly transparent");
    const auto& hole = survey.ringed ? survey.clear_inside : survey.clear;
    if (hole && !(survey.ringed && header_.scale))
      refuse_cell(*hole, "is transparent, but not part of a ring one pixel thick round the picture");
  }

  Palette palette_from(const PictureSurvey& survey) const {
    for (const auto& [palette, misfit] : survey.candidates) {
      if (!misfit) return palette;
    }
    const DeepPixel pixel = survey.last_misfit.pixel;
    if (!survey.coloured)
      refuse_cell(survey.last_misfit,
                  "is no palette's grey for 0 to 4; --input-format grey reads levels as heights");
    if (pixel.green == 0 && pixel.red == pixel.blue) {
      refuse_cell(
          survey.last_misfit,
          "is magenta, which shows a height above 4 but not which; use a .npy file for unstable piles");
    }
    refuse_cell(survey.last_misfit,
                fmt::format("is #{:02x}{:02x}{:02x}, but a picture must be all grey, or all in one palette's "
                            "colours for 0 to 4",
                            pixel.red >> 8, pixel.green >> 8, pixel.blue >> 8));
  }

  [[noreturn]] void refuse_cell(const OddCell& cell, std::string_view fault) const {
    file_.refuse(
        fmt::format("the pixel at row {}, column {} {}", cell.row * scale_, cell.column * scale_, fault));
  }

  // Gives one pixel a cell, the ring included.
  void for_each_run(const TakeRun<DeepPixel>& take_run) {
    PngRows rows(file_);
    if (rows.read_header() != header_) file_.refuse("it changed while it was being read");
    std::vector<DeepPixel> cells(scale_ > 1 ? header_.extent.width / scale_ : 0);
    rows.read_pixels([&](Index row, Index first, Index step, std::span<const DeepPixel> pixels) {
      if (scale_ > 1) {
        shrink_row(row, pixels, cells);
        if (row % scale_ == 0) take_run(row / scale_, 0, cells);
      } else if (step == 1) {
        take_run(row, first, pixels);
      } else {
        for (Index i = 0; i < std::ssize(pixels); ++i) take_run(row, first + i * step, pixels.subspan(i, 1));
      }
    });
  }

  // The first row of a cell's square sets it, and the whole square must agree.
  void shrink_row(Index row, std::span<const DeepPixel> pixels, std::span<DeepPixel> cells) const {
    for (Index column = 0; column < std::ssize(cells); ++column) {
      const auto side = pixels.subspan(column * scale_, scale_);
      if (row % scale_ == 0) cells[column] = side[0];
      if (std::count(side.begin(), side.end(), cells[column]) == scale_) continue;
      refuse_cell({row / scale_, column, {}},
                  fmt::format("starts a cell of {0}x{0} pixels that are not all alike", scale_));
    }
  }

  std::uint64_t value_of_pixel(DeepPixel pixel) const {
    if (pixel.alpha == 0) return 0;
    if (!palette_) return pixel.red >> (16 - header_.bits);
    const std::optional<std::uint64_t> height = height_in(*palette_, pixel);
    if (!height) file_.refuse("it changed while it was being read");
    return *height;
  }

  template <class Value>
  void read_as(const TakeRun<Value>& take_run, std::uint32_t divisor) {
    std::vector<Value> values;
    for_each_run([&](Index row, Index first, std::span<const DeepPixel> cells) {
      const Rect run = Rect{first, row, first + std::ssize(cells), row + 1}.clipped(live_);
      if (run.empty()) return;
      values.resize(run.width());
      for (Index i = 0; i < run.width(); ++i) {
        values[i] = static_cast<Value>(value_of_pixel(cells[run.left - first + i]));
        if (divisor != 1) values[i] /= divisor;
      }
      take_run(row - live_.top, run.left - live_.left, values);
    });
  }

  InputFile file_;
  PngHeader header_;
  Index scale_;
  Rect live_;                       // in cells
  std::optional<Palette> palette_;  // none for greys
};

}  // namespace

std::unique_ptr<ArrayReader> open_png_array(InputFile file, std::optional<PngMeaning> meaning) {
  return std::make_unique<PngArrayReader>(std::move(file), meaning);
}

}  // namespace scree::io
