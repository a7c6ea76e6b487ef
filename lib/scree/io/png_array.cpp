#include "scree/io/png_array.hpp"

#include <fmt/format.h>

#include <charconv>

#include "scree/geometry/error.hpp"
#include "scree/io/palette.hpp"
#include "scree/io/pixel_file.hpp"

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

  // A palette that the user gave is tried before the named ones.
  explicit PictureSurvey(const std::optional<Palette>& own) {
    if (own) candidates.push_back({*own, {}});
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
  PngArrayReader(InputFile file, std::optional<PngMeaning> meaning, const ReadOptions& options)
      : picture_(std::move(file)), scale_(checked_scale(meaning)) {
    const Rect all = Rect::of({header_.extent.width / scale_, header_.extent.height / scale_});
    const Rect inside = all.grown(-1);
    const std::optional<Palette> own = own_palette(options);
    PictureSurvey survey(own);
    for_each_run([&](Index row, Index first, std::span<const DeepPixel> cells) {
      for (Index i = 0; i < std::ssize(cells); ++i)
        survey.see({row, first + i, cells[i]}, !inside.contains(row, first + i));
    });
    live_ = survey.ringed ? inside : all;
    if (live_.empty()) file_.refuse("it is wholly transparent");
    check_opacity(survey);
    const bool own_fits = own && !survey.candidates.front().misfit;
    if (meaning ? meaning == PngMeaning::colours : survey.ringed || survey.coloured || own_fits) {
      palette_ = palette_from(survey, own.has_value());
    } else if (survey.coloured) {
      refuse_cell(*survey.coloured, "is not grey");
    }
    if (own && !own_fits && !meaning && options.warn) {
      options.warn(fmt::format("{} has colours that --palette lacks, so it is read {}.", file_.name(),
                               palette_ ? "in a named palette" : "as grey levels"));
    }
  }

  Extent extent() const override { return live_.extent(); }
  void read(const TakeRun<std::uint64_t>& take_run) override { read_as(take_run, 1); }
  void read_reals(const TakeRun<double>& take_run) override {
    read_as(take_run, palette_ ? 1 : picture_.whitest());
  }

 private:
  // If the file records the colours that it was drawn in, they take priority over the palette in `options`.
  std::optional<Palette> own_palette(const ReadOptions& options) const try {
    if (header_.palette) return Palette::named(*header_.palette);
    return options.palette && !options.palette->own_colours().empty() ? options.palette : std::nullopt;
  } catch (const InputError&) {
    file_.refuse("its recorded palette is damaged");
  }

  Index checked_scale(std::optional<PngMeaning> meaning) const {
    const std::string text = header_.scale.value_or("1");
    Index scale = -1;
    if (std::from_chars(text.data(), text.data() + text.size(), scale).ptr != text.data() + text.size() ||
        scale < 0)
      file_.refuse(fmt::format("its recorded scale, {}, is damaged", excerpt_of(text)));
    if (scale == 0 && meaning == PngMeaning::greys) return 1;
    if (scale == 0)
      file_.refuse(
          "it is a reduced preview, or shows hexagons, triangles or layers, so its pixels are not cells; use "
          "a full picture or a .npy file");
    if (header_.extent.width % scale != 0 || header_.extent.height % scale != 0 ||
        (header_.interlaced && scale > 1))
      file_.refuse(fmt::format("it was drawn at scale {}, but has since been resized or interlaced", scale));
    return scale;
  }

  // Transparent cells inside the picture are accepted only if Scree wrote it. In another file they could be
  // the transparent ring, made thicker by resizing.
  void check_opacity(const PictureSurvey& survey) const {
    if (survey.translucent) refuse_cell(*survey.translucent, "is partly transparent");
    const auto& hole = survey.ringed ? survey.clear_inside : survey.clear;
    if (hole && !(survey.ringed && header_.scale))
      refuse_cell(*hole, "is transparent, but not part of a ring one pixel thick round the picture");
  }

  Palette palette_from(const PictureSurvey& survey, bool has_own) const {
    for (const auto& [palette, misfit] : survey.candidates) {
      if (!misfit && (!header_.palette || !palette.own_colours().empty())) return palette;
    }
    const OddCell odd = has_own ? *survey.candidates.front().misfit : survey.last_misfit;
    const DeepPixel pixel = odd.pixel;
    const std::string colour =
        fmt::format("#{:02x}{:02x}{:02x}", pixel.red >> 8, pixel.green >> 8, pixel.blue >> 8);
    if (has_own) refuse_cell(odd, fmt::format("is {}, which is not in the palette", colour));
    if (!survey.coloured)
      refuse_cell(odd, "is no palette's grey for 0 to 4; --input-format grey reads levels as heights");
    if (pixel.green == 0 && pixel.red == pixel.blue) {
      refuse_cell(
          odd, "is magenta, which shows a height above 4 but not which; use a .npy file for unstable piles");
    }
    refuse_cell(odd, fmt::format("is {}, but a picture must be all grey, or all in one palette's colours; "
                                 "--palette takes a list of your own",
                                 colour));
  }

  [[noreturn]] void refuse_cell(const OddCell& cell, std::string_view fault) const {
    file_.refuse(
        fmt::format("the pixel at row {}, column {} {}", cell.row * scale_, cell.column * scale_, fault));
  }

  // Gives one pixel a cell, the ring included.
  void for_each_run(const TakeRun<DeepPixel>& take_run) {
    std::vector<DeepPixel> cells(scale_ > 1 ? header_.extent.width / scale_ : 0);
    picture_.read([&](Index row, Index first, Index step, std::span<const DeepPixel> pixels) {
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

  // In an enlarged picture, a cell is a square of pixels. Its first row gives the colour, and every other
  // pixel of the square must match.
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
    if (!palette_) return picture_.level_of(pixel.red);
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

  PixelFile picture_;
  const InputFile& file_ = picture_.file();
  const PngHeader& header_ = picture_.header();
  Index scale_;
  Rect live_;                       // in cells
  std::optional<Palette> palette_;  // empty if heights are grey levels
};

}  // namespace

std::unique_ptr<ArrayReader> open_png_array(InputFile file, std::optional<PngMeaning> meaning,
                                            const ReadOptions& options) {
  return std::make_unique<PngArrayReader>(std::move(file), meaning, options);
}

}  // namespace scree::io
