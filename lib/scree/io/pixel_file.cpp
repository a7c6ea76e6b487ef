#include "scree/io/pixel_file.hpp"

#include <fmt/format.h>
#include <stb_image.h>

#include <csetjmp>
#include <mutex>
#include <regex>
#include <set>

#include "scree/io/output_file.hpp"

// Last, since it defines macros with common names.
#include <netpbm/pam.h>

namespace scree::io {
namespace {

enum class Family { none, png, netpbm, stb };

Family family_of(InputFile& file) {
  const std::string start = file.peek(256);
  const std::string extension = extension_of(file.path());
  const auto named = [&](const std::set<std::string>& extensions) { return extensions.contains(extension); };
  static const std::regex netpbm_start(R"(^P[1-6]\s+[#\d]|^P7\s)");
  if (start.starts_with("\x89PNG")) return Family::png;
  if (start.starts_with("\xff\xd8\xff") ||
      (start.find('\0') != std::string::npos && (start.starts_with("BM") || start.starts_with("GIF8"))))
    return Family::stb;
  // A text table may start with a title such as "P1", which is also Netpbm's signature, so its extension
  // wins.
  if (!named({".csv", ".tsv", ".txt", ".xyz", ".dat"}) && std::regex_search(start, netpbm_start))
    return Family::netpbm;
  if (named({".pbm", ".pgm", ".ppm", ".pnm", ".pam"})) return Family::netpbm;
  if (named({".bmp", ".gif", ".jpg", ".jpeg"})) return Family::stb;
  return extension == ".png" ? Family::png : Family::none;
}

// libnetpbm reports errors by a global handler and longjmp. Each call into it goes through this function,
// which turns them into exceptions.
template <class Action>
void call_netpbm(const InputFile& file, const Action& action) {
  static std::mutex mutex;
  static std::string fault;
  const std::lock_guard lock(mutex);
  std::jmp_buf landing;
  pm_setusererrormsgfn([](const char* message) { fault = message; });
  pm_setjmpbuf(&landing);
  const bool failed = [&] {
    if (setjmp(landing) != 0) return true;
    action();
    return false;
  }();
  pm_setjmpbuf(nullptr);
  pm_setusererrormsgfn(nullptr);
  if (failed)
    file.refuse(
        fmt::format("it is a damaged Netpbm picture ({})", fault.substr(0, fault.find_first_of(".\n"))));
}

// stb_image fills in whatever a file lacks, so the reader notes whether it ran out.
struct StbSource {
  std::string_view rest;
  bool ran_out = false;

  static int read(void* self, char* bytes, int count) {
    auto& [rest, ran_out] = *static_cast<StbSource*>(self);
    const std::size_t copied = rest.copy(bytes, count);
    ran_out = ran_out || (copied == 0 && count > 0);
    rest.remove_prefix(copied);
    return static_cast<int>(copied);
  }
  static void skip(void* self, int count) {
    std::string_view& rest = static_cast<StbSource*>(self)->rest;
    rest.remove_prefix(std::min<std::size_t>(count, rest.size()));
  }
  static int at_end(void* self) { return static_cast<StbSource*>(self)->rest.empty() ? 1 : 0; }
};

}  // namespace

bool is_picture(InputFile& file) { return family_of(file) != Family::none; }

PixelFile::PixelFile(InputFile file) : file_(std::move(file)) {
  switch (family_of(file_)) {
    case Family::netpbm: decode_netpbm(); break;
    case Family::stb: decode_with_stb(); break;
    default: header_ = PngRows(file_).read_header(); whitest_ = (1U << header_.bits) - 1;
  }
}

void PixelFile::check_size(Index most_pixels_a_byte) const {
  if (header_.extent.cells() / most_pixels_a_byte > static_cast<Index>(file_.size()))
    file_.refuse("it is cut off");
  if (header_.extent.cells() > Index{1} << 28)
    file_.refuse("it has over 2^28 pixels; use a PNG or a .npy file");
}

void PixelFile::decode_netpbm() {
  std::string bytes = file_.peek(file_.size());
  // The text forms, P1 to P3, need white space after each number, which editors may drop from the last one.
  if (bytes.size() < 2 || bytes[1] <= '3') bytes += '\n';
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(fmemopen(bytes.data(), bytes.size(), "rb"),
                                                               std::fclose);
  if (!stream) throw std::bad_alloc();
  pam head{};
  call_netpbm(file_, [&] { pnm_readpaminit(stream.get(), &head, sizeof(head)); });
  header_.extent = {head.width, head.height};
  whitest_ = head.maxval;
  check_size(8);
  if (head.depth > 4) file_.refuse("it has more than four samples a pixel");

  decoded_.reset(new DeepPixel[header_.extent.cells()]);
  std::vector<sample> samples(std::size_t{head.depth} * head.width);
  std::vector<tuple> tuples(head.width);
  for (std::size_t column = 0; column < tuples.size(); ++column)
    tuples[column] = &samples[column * head.depth];
  const auto deep = [&](sample level) {
    return static_cast<std::uint16_t>((level * UINT16_MAX + whitest_ / 2) / whitest_);
  };
  const int colour = head.depth >= 3 ? 1 : 0;
  for (Index row = 0; row < head.height; ++row) {
    call_netpbm(file_, [&] { pnm_readpamrow(&head, tuples.data()); });
    std::transform(tuples.begin(), tuples.end(), &decoded_[row * head.width], [&](const sample* levels) {
      return DeepPixel{deep(levels[0]), deep(levels[colour]), deep(levels[colour + colour]),
                       deep(head.depth % 2 == 0 ? levels[head.depth - 1] : whitest_)};
    });
  }
}

void PixelFile::decode_with_stb() {
  constexpr stbi_io_callbacks kCallbacks{StbSource::read, StbSource::skip, StbSource::at_end};
  const std::string bytes = file_.peek(file_.size());
  StbSource source{bytes};
  int width = 0;
  int height = 0;
  int channels = 0;
  stbi_info_from_callbacks(&kCallbacks, &source, &width, &height, &channels);
  header_.extent = {width, std::abs(Index{height})};
  check_size(4096);  // the most pixels that a GIF packs into a byte

  source = {bytes};
  decoded_.reset(reinterpret_cast<DeepPixel*>(
                     stbi_load_16_from_callbacks(&kCallbacks, &source, &width, &height, &channels, 4)),
                 stbi_image_free);
  if (source.ran_out) file_.refuse("it is cut off");
  if (!decoded_ || width < 1 || height < 1)
    file_.refuse(fmt::format("it is damaged, or of a kind that is not read ({}); save it as a PNG",
                             decoded_ ? "no pixels" : stbi_failure_reason()));
  header_.extent = {width, height};
  whitest_ = UINT8_MAX;
}

void PixelFile::read(const PngRows::TakePixels& take_pixels) {
  if (decoded_) {
    const auto [width, height] = header_.extent;
    for (Index row = 0; row < height; ++row) take_pixels(row, 0, 1, std::span(&decoded_[row * width], width));
    return;
  }
  PngRows rows(file_);
  if (rows.read_header() != header_) file_.refuse("it changed while it was being read");
  rows.read_pixels(take_pixels);
}

}  // namespace scree::io
