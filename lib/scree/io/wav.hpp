// Sound files, as 16-bit WAV.
#pragma once

#include <span>

#include "scree/geometry/rect.hpp"
#include "scree/io/output_file.hpp"

struct sf_private_tag;

namespace scree::io {

class WavWriter {
 public:
  // Throws InputError for what the format can't hold.
  static void check_fits(Index channels, Index frames, Index frames_per_second);

  WavWriter(const std::filesystem::path& path, Index channels, Index frames_per_second);

  // Whole frames of interleaved samples, from -1 to 1.
  void write(std::span<const double> samples);
  void commit();

 private:
  [[noreturn]] void fail(const char* reason) const;

  std::filesystem::path path_;
  OutputFile file_;
  std::unique_ptr<sf_private_tag, int (*)(sf_private_tag*)> sound_;
};

}  // namespace scree::io
