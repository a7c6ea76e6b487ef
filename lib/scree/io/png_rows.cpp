#include "scree/io/png_rows.hpp"

#include <fmt/format.h>
#include <png.h>

#include <bit>
#include <csetjmp>
#include <vector>

#include "scree/io/picture.hpp"

namespace scree::io {

// libpng reports errors by longjmp, which skips destructors. Each call into it therefore goes through this
// function, which calls setjmp and owns no objects.
template <class Action>
void PngRows::call(const Action& action) {
  if (setjmp(png_jmpbuf(png_)) != 0) std::rethrow_exception(failure_);
  action();
}

void PngRows::on_error(png_structp png, png_const_charp message) {
  auto& self = *static_cast<PngRows*>(png_get_error_ptr(png));
  try {
    self.file_.refuse(fmt::format("it is a damaged PNG ({})", message));
  } catch (...) {
    self.failure_ = std::current_exception();
  }
  png_longjmp(png, 1);
}

void PngRows::on_read(png_structp png, png_bytep data, std::size_t length) {
  auto& self = *static_cast<PngRows*>(png_get_io_ptr(png));
  try {
    if (self.file_.read({reinterpret_cast<char*>(data), length}) == length) return;
    self.file_.refuse("it is cut off");
  } catch (...) {
    self.failure_ = std::current_exception();
  }
  png_longjmp(png, 1);
}

PngRows::PngRows(InputFile& file)
    : file_(file),
      png_(
          png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
      info_(png_create_info_struct(png_)) {}

PngRows::~PngRows() { png_destroy_read_struct(&png_, &info_, nullptr); }

PngHeader PngRows::read_header() {
  constexpr Index kWidest = Index{1} << 20;
  constexpr double kMostBitsPerByte = 8 * 1032;  // deflate compresses by at most 1032 to 1
  if (info_ == nullptr) throw std::bad_alloc();
  if (file_.peek(8) != "\x89PNG\r\n\x1a\n") file_.refuse("it is not a PNG file");
  call([&] {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Of the optional chunks, only transparency and plain text matter; others may unpack to any size.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_AS_DEFAULT, reinterpret_cast<png_const_bytep>("tEXt"),
                                1);
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png_, info_);
  });
  const Extent extent{png_get_image_width(png_, info_), png_get_image_height(png_, info_)};
  const int stored_bits = png_get_bit_depth(png_, info_);
  if (static_cast<double>(extent.cells()) * stored_bits * png_get_channels(png_, info_) >
      kMostBitsPerByte * static_cast<double>(file_.size())) {
    file_.refuse(
        fmt::format("it is cut off before the end of its {}x{} pixels", extent.width, extent.height));
  }
  if (extent.width > kWidest)
    file_.refuse(fmt::format("it is over {} pixels wide; use a .npy file", kWidest));

  header_.extent = extent;
  header_.bits = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE ? 8 : stored_bits;
  header_.interlaced = png_get_interlace_type(png_, info_) != PNG_INTERLACE_NONE;
  png_textp texts = nullptr;
  const int count = png_get_text(png_, info_, &texts, nullptr);
  for (const png_text& text : std::span(texts, count)) {
    if (std::string_view(text.key) == kScaleKeyword) header_.scale = text.text;
    if (std::string_view(text.key) == kPaletteKeyword) header_.palette = text.text;
  }
  return header_;
}

std::vector<DeepPixel> PngRows::colour_table() const {
  png_colorp colours = nullptr;
  png_bytep alphas = nullptr;
  int colour_count = 0;
  int alpha_count = 0;
  png_get_PLTE(png_, info_, &colours, &colour_count);
  png_get_tRNS(png_, info_, &alphas, &alpha_count, nullptr);
  const auto deep = [](int byte) { return static_cast<std::uint16_t>(byte * 0x101); };
  std::vector<DeepPixel> table(colour_count);
  for (int i = 0; i < colour_count; ++i) {
    table[i] = {deep(colours[i].red), deep(colours[i].green), deep(colours[i].blue),
                deep(i < alpha_count ? alphas[i] : 255)};
  }
  return table;
}

void PngRows::read_pixels(const TakePixels& take_pixels) {
  // Indices are looked up here, since libpng would give black for one that is beyond the table.
  const bool indexed = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
  const std::vector<DeepPixel> table = indexed ? colour_table() : std::vector<DeepPixel>();
  call([&] {
    if (indexed) {
      png_set_packing(png_);
    } else {
      png_set_expand_16(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, UINT16_MAX, PNG_FILLER_AFTER);
      if (std::endian::native == std::endian::little) png_set_swap(png_);
    }
    png_read_update_info(png_, info_);
  });
  std::vector<DeepPixel> pixels(header_.extent.width);
  std::vector<png_byte> indices(indexed ? pixels.size() : 0);
  png_bytep decoded = indexed ? indices.data() : reinterpret_cast<png_bytep>(pixels.data());
  const auto read_pass = [&](Index top, Index row_step, Index left, Index step) {
    const Index count = divide_up(std::ssize(pixels) - left, step);
    for (Index row = top; count > 0 && row < header_.extent.height; row += row_step) {
      call([&] { png_read_row(png_, decoded, nullptr); });
      for (Index i = 0; indexed && i < count; ++i) {
        if (indices[i] >= table.size()) file_.refuse("it is a damaged PNG (a colour is not in its table)");
        pixels[i] = table[indices[i]];
      }
      take_pixels(row, left, step, std::span(pixels).first(count));
    }
  };
  if (header_.interlaced) {
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; ++pass) {
      read_pass(PNG_PASS_START_ROW(pass), PNG_PASS_ROW_OFFSET(pass), PNG_PASS_START_COL(pass),
                PNG_PASS_COL_OFFSET(pass));
    }
  } else {
    read_pass(0, 1, 0, 1);
  }
  call([&] { png_read_end(png_, nullptr); });
}

}  // namespace scree::io
