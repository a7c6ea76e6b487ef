#include "scree/io/text_lines.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <array>
#include <utility>

namespace scree::io {
namespace {

constexpr std::size_t kLongestLine = 16 << 20;
constexpr int kNoSign = 10;  // the confidence that ICU gives any text

// Picks among the Unicode encodings that ICU finds plausible, with UTF-8 as the default. A short table in
// UTF-16 is also valid UTF-32, so the name that sorts first wins. ICU's guesses at other code pages are
// ignored: they rely on words, which a table lacks, and digits are the same in all of them.
const char* encoding_of(const std::string& sample, UErrorCode& status) {
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  int count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  std::string_view form = "UTF-8";
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const std::string_view name = ucsdet_getName(match, &status);
    if (name.starts_with("UTF-") && ucsdet_getConfidence(match, &status) > kNoSign)
      form = std::min(form, name);
  }
  return form.data();
}

}  // namespace

struct TextLines::Decoder {
  icu::LocalUConverterPointer from, to;
  std::array<UChar, 1024> pivot{};
  UChar *taken = pivot.data(), *given = pivot.data();
};

TextLines::TextLines(InputFile file) : file_(std::move(file)) { rewind(); }

void TextLines::rewind() {
  UErrorCode status = U_ZERO_ERROR;
  decoder_ = std::make_shared<Decoder>();
  decoder_->from.adoptInstead(ucnv_open(encoding_of(file_.peek(1024), status), &status));
  decoder_->to.adoptInstead(ucnv_open("UTF-8", &status));
  if (U_FAILURE(status) != 0) file_.refuse(u_errorName(status));
  text_.clear();
  line_start_ = number_ = 0;
  after_return_ = false;
}

std::optional<std::string_view> TextLines::next() {
  std::size_t end = text_.find('\n', line_start_);
  while (end == std::string::npos) {
    text_.erase(0, std::exchange(line_start_, 0));
    const std::size_t searched = text_.size();
    if (searched > kLongestLine)
      file_.refuse(number_ + 1, fmt::format("it is over {} MiB long; use a .npy file", kLongestLine >> 20));
    const bool ended = !refill();
    if (ended && text_.empty()) return std::nullopt;
    if (ended) text_.push_back('\n');
    end = text_.find('\n', searched);
  }
  const std::string_view line = std::string_view(text_).substr(line_start_, end - line_start_);
  line_start_ = end + 1;
  ++number_;
  if (line.find('\0') != std::string_view::npos) refuse("it is not text, nor is the file .npy or a picture");
  return line;
}

bool TextLines::refill() {
  std::string block(1 << 16, '\0');
  block.resize(file_.read(block));
  const std::size_t old_size = text_.size();
  text_.resize(old_size + 3 * block.size() + 16);  // a bad byte becomes U+FFFD, which takes three
  const char* source = block.data();
  char* end = &text_[old_size];
  auto& [from, to, pivot, taken, given] = *decoder_;
  if (block.empty() && file_.size() % ucnv_getMinCharSize(from.getAlias()) != 0)
    file_.refuse(number_ + 1, "it is cut off within a character");
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(to.getAlias(), from.getAlias(), &end, &text_.back(), &source, source + block.size(),
                 pivot.begin(), &taken, &given, pivot.end(), 0, static_cast<UBool>(block.empty()), &status);
  if (U_FAILURE(status) != 0) file_.refuse(u_errorName(status));

  const std::string_view added(&text_[old_size], end);
  if (after_return_ || added.find('\r') != std::string_view::npos) {
    end = &text_[old_size];
    for (const char letter : added) {
      if (letter != '\n' || !after_return_) *end++ = letter == '\r' ? '\n' : letter;
      after_return_ = letter == '\r';
    }
  }
  text_.resize(end - text_.data());
  return !block.empty();
}

}  // namespace scree::io
