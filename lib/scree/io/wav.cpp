#include "scree/io/wav.hpp"

#include <fmt/format.h>
#include <sndfile.h>

#include "scree/geometry/error.hpp"

namespace scree::io {

void WavWriter::check_fits(Index channels, Index frames, Index frames_per_second) {
  constexpr Index kMostChannels = 256;
  constexpr Index kMostSamples = (Index{1} << 31) - 1024;  // the file's length is a 32-bit field
  constexpr Index kFastest = 768000;
  if (channels < 1 || channels > kMostChannels)
    throw InputError(fmt::format("A WAV file holds 1 to {} channels, not {}.", kMostChannels, channels));
  if (frames_per_second < 1 || frames_per_second > kFastest) {
    throw InputError(
        fmt::format("A WAV file's sample rate is from 1 to {}, not {}.", kFastest, frames_per_second));
  }
  if (frames > kMostSamples / channels)
    throw InputError("That sound is too long for a WAV file, which holds 4 GiB.");
}

WavWriter::WavWriter(const std::filesystem::path& path, Index channels, Index frames_per_second)
    : path_(path), file_(path), sound_(nullptr, sf_close) {
  check_takes_binary(path);
  check_fits(channels, 0, frames_per_second);
  SF_INFO format{};
  format.samplerate = static_cast<int>(frames_per_second);
  format.channels = static_cast<int>(channels);
  format.format = SF_FORMAT_WAV | SF_FORMAT_PCM_16;
  sound_.reset(sf_open_fd(file_.descriptor(), SFM_WRITE, &format, SF_FALSE));
  if (!sound_) fail(sf_strerror(nullptr));
}

void WavWriter::write(std::span<const double> samples) {
  if (sf_write_double(sound_.get(), samples.data(), std::ssize(samples)) != std::ssize(samples))
    fail(sf_strerror(sound_.get()));
}

void WavWriter::commit() {
  if (const int error = sf_close(sound_.release()); error != 0) fail(sf_error_number(error));
  file_.commit();
}

void WavWriter::fail(const char* reason) const {
  throw std::runtime_error(fmt::format("Can't write '{}': {}", path_.string(), reason));
}

}  // namespace scree::io
