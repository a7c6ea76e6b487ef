#include "scree/io/picture.hpp"

#include <fmt/ranges.h>
#include <nettle/sha2.h>
#include <png.h>

#include <array>
#include <csetjmp>
#include <exception>
#include <vector>

#include "scree/io/output_file.hpp"

namespace scree::io {
namespace {

// Casting away const is safe, since libpng only copies the two strings.
png_text text_chunk(const char* keyword, const std::string& text) {
  png_text chunk{};
  chunk.compression = PNG_TEXT_COMPRESSION_NONE;
  chunk.key = const_cast<char*>(keyword);
  chunk.text = const_cast<char*>(text.c_str());
  return chunk;
}

// libpng reports errors by longjmp, which skips destructors. Each call into it is therefore wrapped in a
// function that calls setjmp and owns no objects.
class PngWriter {
 public:
  explicit PngWriter(OutputFile& file)
      : file_(file),
        png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                     [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() { png_destroy_write_struct(&png_, &info_); }

  void begin(const Picture& picture) {
    if (info_ == nullptr) throw std::bad_alloc();
    const Extent extent = picture.extent;
    const std::string scale = std::to_string(picture.scale);
    std::array notes{text_chunk(kScaleKeyword, scale), text_chunk(kPaletteKeyword, picture.palette)};
    call([&] {
      png_set_write_fn(png_, this, on_write, [](png_structp) {});
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      png_set_IHDR(png_, info_, extent.width, extent.height, 8, PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                   PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
      // PNG's filters make pictures of a few colours compress worse, and high compression levels are worth
      // their time only for small pictures.
      png_set_filter(png_, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
      png_set_compression_level(png_, extent.cells() > kSmallPicture ? 3 : 7);
      png_set_text(png_, info_, notes.data(), picture.palette.empty() ? 1 : 2);
      png_write_info(png_, info_);
    });
  }
  void write(std::span<const Pixel> row) {
    call([&] { png_write_row(png_, reinterpret_cast<png_const_bytep>(row.data())); });
  }
  void end() {
    call([&] { png_write_end(png_, nullptr); });
  }

 private:
  static constexpr Index kSmallPicture = Index{1} << 20;

  template <class Action>
  void call(const Action& action) {
    if (setjmp(png_jmpbuf(png_)) != 0) std::rethrow_exception(failure_);
    action();
  }

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngWriter*>(png_get_error_ptr(png))->failure_ =
        std::make_exception_ptr(std::runtime_error(fmt::format("Can't make the PNG: {}.", message)));
    png_longjmp(png, 1);
  }

  static void on_write(png_structp png, png_bytep data, std::size_t length) {
    auto& self = *static_cast<PngWriter*>(png_get_io_ptr(png));
    try {
      return self.file_.write(std::as_bytes(std::span(data, length)));
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    png_longjmp(png, 1);
  }

  OutputFile& file_;
  std::exception_ptr failure_;
  png_structp png_;
  png_infop info_;
};

template <class Action>
void for_each_row(const Picture& picture, const Action& action) {
  std::vector<Pixel> pixels(picture.extent.width);
  for (Index row = 0; row < picture.extent.height; ++row) {
    picture.paint_row(row, pixels);
    action(std::span<const Pixel>(pixels));
  }
}

}  // namespace

void write_png(const std::filesystem::path& path, const Picture& picture) {
  check_fits_png(picture.extent);
  check_takes_binary(path);
  OutputFile file(path);
  PngWriter writer(file);
  writer.begin(picture);
  for_each_row(picture, [&](std::span<const Pixel> row) { writer.write(row); });
  writer.end();
  file.commit();
}

std::string hash_of(const Picture& picture) {
  sha256_ctx context{};
  sha256_init(&context);
  for_each_row(picture, [&](std::span<const Pixel> row) {
    sha256_update(&context, row.size_bytes(), reinterpret_cast<const std::uint8_t*>(row.data()));
  });
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace scree::io
