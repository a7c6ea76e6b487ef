#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <vector>

#include "scree/io/npy.hpp"

namespace scree::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::uint64_t kLongestHeader = 1 << 16;

std::uint64_t decode(const char* bytes, Index count, bool big_endian) {
  std::uint64_t value = 0;
  for (Index i = 0; i < count; ++i)
    value = value << 8 | static_cast<std::uint8_t>(bytes[big_endian ? i : count - 1 - i]);
  return value;
}

double from_half_precision(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 31
                          ? HUGE_VAL
                          : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

double as_real(std::uint64_t bits, char kind, Index bytes) {
  const Index unused_bits = 64 - 8 * bytes;
  if (kind == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
  if (kind != 'f') return static_cast<double>(bits);
  if (bytes == 2) return from_half_precision(bits);
  return bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

// What follows `key` in the header, a Python dictionary with its blanks and quotes taken out.
std::string_view value_of(std::string_view header, std::string_view key) {
  const auto at = header.find(key);
  return at == std::string_view::npos ? std::string_view() : header.substr(at + key.size());
}

// Parses a tuple such as "(3,4)" at the start of `text`. Empty unless it is a tuple of whole numbers.
std::vector<Index> parse_shape(std::string_view text) {
  std::vector<Index> sides;
  if (!text.starts_with('(')) return {};
  for (text.remove_prefix(1); !text.starts_with(')');) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), sides.emplace_back());
    if (error != std::errc() || sides.back() < 0) return {};
    text.remove_prefix(end - text.data());
    if (text.starts_with('L')) text.remove_prefix(1);  // Python 2 wrote long integers as 3L
    if (text.starts_with(',')) text.remove_prefix(1);
  }
  return sides;
}

}  // namespace

NpyReader::NpyReader(InputFile file, int dimensions) : file_(std::move(file)), dimensions_(dimensions) {
  const std::uint64_t file_bytes = file_.size();
  const std::string preamble = take(kMagic.size() + 2);
  if (!preamble.starts_with(kMagic)) refuse("it is not a .npy file");
  const int version = static_cast<std::uint8_t>(preamble[kMagic.size()]);
  if (version < 1 || version > 3) refuse(fmt::format("its .npy format, {}, is unknown", version));
  const std::string length = take(version == 1 ? 2 : 4);
  const std::uint64_t header_bytes = decode(length.data(), std::ssize(length), false);
  if (header_bytes > kLongestHeader) refuse("its header is damaged");
  parse_header(take(static_cast<Index>(header_bytes)));

  data_start_ = preamble.size() + length.size() + header_bytes;
  const std::uint64_t items = (file_bytes - data_start_) / item_bytes_;
  if (items / extent_.width < static_cast<std::uint64_t>(extent_.height)) {
    refuse(fmt::format("it is cut off before the end of its {}x{} array", extent_.width, extent_.height));
  }
  if (file_bytes - data_start_ > static_cast<std::uint64_t>(extent_.cells() * item_bytes_)) {
    refuse("there is more in it than the one array that its header describes");
  }
}

void NpyReader::parse_header(std::string header) {
  std::erase_if(header,
                [](char letter) { return letter == ' ' || letter == '\'' || letter == '"' || letter < ' '; });
  std::string_view type = value_of(header, "descr:");
  type = type.substr(0, type.find_first_of(",}"));
  const std::string_view order = value_of(header, "fortran_order:");
  if (type.empty() || !(order.starts_with("True") || order.starts_with("False")))
    refuse("its header is damaged");
  // As in NumPy, a long double is taken to be of this machine's kind.
  const bool long_double = type.substr(1) == "f16" && sizeof(long double) == 16;
  const bool plain = type.size() == 3 && std::string_view("iubf").find(type[1]) != std::string_view::npos &&
                     !type.ends_with("f1") &&
                     std::string_view("1248").find(type[2]) != std::string_view::npos;
  if (std::string_view("<>|=").find(type[0]) == std::string_view::npos || !(plain || long_double)) {
    refuse(fmt::format("its type, {}, is not a plain number; save it with .astype(int) or .astype(float)",
                       excerpt_of(type)));
  }
  big_endian_ = type[0] == '>' || (type[0] != '<' && std::endian::native == std::endian::big);
  type_ = type;
  item_bytes_ = long_double ? 16 : type[2] - '0';
  columns_first_ = order.starts_with("True");

  const auto sides = parse_shape(value_of(header, "shape:"));
  if (dimensions_ == kTwoOrThree) dimensions_ = sides.size() == 3 ? 3 : 2;
  if (std::ssize(sides) != dimensions_) {
    refuse(dimensions_ == 2 ? "its array must have two dimensions, rows and columns"
                            : "its array must have three dimensions: layers, rows and columns");
  }
  layers_ = dimensions_ == 3 ? sides[0] : 1;
  extent_.width = sides.back();
  if (__builtin_mul_overflow(layers_, sides[dimensions_ - 2], &extent_.height))
    refuse("its header is damaged");
  if (Rect::of(extent_).empty()) refuse("its array is empty");
}

template <class Value, class Convert>
void NpyReader::read_as(const Convert& convert, const TakeRun<Value>& take_run) {
  constexpr Index kLongestRun = 1 << 16;
  const Extent stored = columns_first_ ? Extent{extent_.height, extent_.width} : extent_;
  const Index height = extent_.height / layers_;
  file_.seek(data_start_);
  std::vector<Value> values;
  for (Index line = 0; line < stored.height; ++line) {
    for (Index first = 0; first < stored.width; first += kLongestRun) {
      values.resize(std::min(kLongestRun, stored.width - first));
      const std::string bytes = take(std::ssize(values) * item_bytes_);
      for (Index i = 0; i < std::ssize(values); ++i) {
        const Index row = columns_first_ ? (first + i) % layers_ * height + (first + i) / layers_ : line;
        if (const char* fault = convert(&bytes[i * item_bytes_], values[i])) {
          refuse(fmt::format("the value at [{}{}, {}] is {}",
                             dimensions_ == 3 ? fmt::format("{}, ", row / height) : "", row % height,
                             columns_first_ ? line : first + i, fault));
        }
        if (columns_first_) take_run(row, line, {&values[i], 1});
      }
      if (!columns_first_) take_run(line, first, values);
    }
  }
}

long double NpyReader::real_at(const char* item) const {
  if (item_bytes_ <= 8) return as_real(decode(item, item_bytes_, big_endian_), type_[1], item_bytes_);
  std::array<char, sizeof(long double)> bytes{};
  std::copy_n(item, bytes.size(), bytes.begin());
  if (big_endian_ != (std::endian::native == std::endian::big)) std::reverse(bytes.begin(), bytes.end());
  long double value = 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

void NpyReader::read(const TakeRun<std::uint64_t>& take_run) {
  const auto from_float = [this](const char* item, std::uint64_t& value) -> const char* {
    const long double real = real_at(item);
    if (!std::isfinite(real)) return "NaN or infinite";
    if (real < 0) return "negative";
    if (real >= 0x1p64L) return "over 2^64 - 1";
    value = static_cast<std::uint64_t>(real);
    return static_cast<long double>(value) == real ? nullptr : "not a whole number";
  };
  if (type_[1] == 'f') return read_as(from_float, take_run);
  const std::uint64_t sign = type_[1] == 'i' ? std::uint64_t{1} << (8 * item_bytes_ - 1) : 0;
  read_as(
      [this, sign](const char* item, std::uint64_t& value) {
        value = decode(item, item_bytes_, big_endian_);
        return (value & sign) == 0 ? nullptr : "negative";
      },
      take_run);
}

void NpyReader::read_reals(const TakeRun<double>& take_run) {
  read_as(
      [this](const char* item, double& value) {
        value = static_cast<double>(real_at(item));
        return std::isfinite(value) ? nullptr : "NaN or infinite";
      },
      take_run);
}

std::string NpyReader::take(Index bytes) {
  std::string text(bytes, '\0');
  if (file_.read(text) != text.size()) refuse("it is cut off, or is not a .npy file");
  return text;
}

}  // namespace scree::io
