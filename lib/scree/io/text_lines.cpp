#include "scree/io/text_lines.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

namespace scree::io {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;
constexpr std::size_t kLongestLine = 16 << 20;

struct Encoding {
  std::string_view mark;
  const char* name = nullptr;  // null where digits are plain bytes
};

Encoding encoding_of(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array kMarked{Encoding{"\xef\xbb\xbf"}, Encoding{"\xff\xfe\0\0"sv, "UTF-32LE"},
                               Encoding{"\0\0\xfe\xff"sv, "UTF-32BE"}, Encoding{"\xff\xfe", "UTF-16LE"},
                               Encoding{"\xfe\xff", "UTF-16BE"}};
  for (const Encoding& encoding : kMarked) {
    if (start.starts_with(encoding.mark)) return encoding;
  }
  if (start.size() < 2 || (start[0] == '\0') == (start[1] == '\0')) return {};
  return {"", start[0] == '\0' ? "UTF-16BE" : "UTF-16LE"};
}

}  // namespace

TextLines::TextLines(InputFile file) : file_(std::move(file)), converter_(nullptr, iconv_close) {
  const Encoding encoding = encoding_of(file_.peek(4));
  mark_bytes_ = encoding.mark.size();
  if (encoding.name != nullptr) {
    iconv_t converter = iconv_open("UTF-8", encoding.name);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
      file_.refuse(fmt::format("this system can't convert {}; save it as UTF-8", encoding.name));
    converter_.reset(converter);
  }
  rewind();
}

void TextLines::rewind() {
  file_.seek(mark_bytes_);
  undecoded_.clear();
  text_.clear();
  line_start_ = 0;
  after_return_ = false;
  number_ = 0;
}

std::optional<std::string_view> TextLines::next() {
  std::size_t end = text_.find('\n', line_start_);
  while (end == std::string::npos) {
    text_.erase(0, line_start_);
    line_start_ = 0;
    const std::size_t searched = text_.size();
    if (searched > kLongestLine)
      file_.refuse(number_ + 1, fmt::format("it is over {} MiB long; use a .npy file", kLongestLine >> 20));
    if (!refill()) {
      if (text_.empty()) return std::nullopt;
      text_.push_back('\n');
    }
    end = text_.find('\n', searched);
  }
  const std::string_view line = std::string_view(text_).substr(line_start_, end - line_start_);
  line_start_ = end + 1;
  ++number_;
  if (line.find('\0') != std::string_view::npos) refuse("it is not text, nor is the file a .npy or a PNG");
  return line;
}

bool TextLines::refill() {
  const std::size_t old_size = text_.size();
  const bool more = append_block(converter_ ? undecoded_ : text_);
  if (!more && !undecoded_.empty()) file_.refuse(number_ + 1, "it is cut off within a character");
  if (!undecoded_.empty()) convert_undecoded();
  unify_line_ends(old_size);
  return more;
}

bool TextLines::append_block(std::string& bytes) {
  const std::size_t old_size = bytes.size();
  bytes.resize(old_size + kBlockBytes);
  bytes.resize(old_size + file_.read(std::span(bytes).subspan(old_size)));
  return bytes.size() > old_size;
}

void TextLines::convert_undecoded() {
  char* from = undecoded_.data();
  std::size_t from_left = undecoded_.size();
  std::size_t to_left = 2 * from_left;
  text_.resize(text_.size() + to_left);
  char* to = text_.data() + text_.size() - to_left;
  // A character that the block's end cuts in two waits for the next block.
  const bool damaged =
      iconv(converter_.get(), &from, &from_left, &to, &to_left) == SIZE_MAX && errno != EINVAL;
  text_.resize(text_.size() - to_left);
  undecoded_.erase(0, undecoded_.size() - from_left);
  if (damaged) {
    file_.refuse(number_ + 1 + std::count(text_.begin(), text_.end(), '\n'),
                 "it is not text, nor is the file a .npy or a PNG");
  }
}

void TextLines::unify_line_ends(std::size_t from) {
  if (!after_return_ && text_.find('\r', from) == std::string::npos) return;
  char* kept = text_.data() + from;
  bool after_return = after_return_;
  for (const char letter : std::string_view(text_).substr(from)) {
    if (letter != '\n' || !after_return) *kept++ = letter == '\r' ? '\n' : letter;
    after_return = letter == '\r';
  }
  after_return_ = after_return;
  text_.resize(kept - text_.data());
}

}  // namespace scree::io
