#include "codelets/percolation/launch.hpp"

#include <bit>

#include "codelets/double_buffer.hpp"
#include "codelets/percolation/chance.hpp"
#include "codelets/percolation/parameters.h"
#include "codelets/percolation/torus.hpp"
#include "codelets/programs.hpp"

namespace scree::percolation {
namespace {

static_assert(PERCOLATION_STREAM_ROWS == kStreamRows && kDigitDraws == 6 && kHalfWordDraws == 2);
static_assert(PERCOLATION_TORUS_STREAM_ROWS == kTorusStreamRows);

constexpr Index kTorusReportBytes = 256;
constexpr Index kTorusStreamBytes = Index{3} * 16;

// Expresses `p` in integers, so that the device needs no double precision.
ChanceDigits digits_of(double p) {
  if (p == 0 || p == 1) return {0, 0, 0, p == 1 ? 1 : 0};
  int exponent = 0;
  const auto digits = static_cast<std::uint64_t>(std::ldexp(std::frexp(p, &exponent), 64));
  return {digits, -exponent, 64 - std::countr_zero(digits) - exponent, 0};
}

template <class Job>
PercolationParameters parameters_of(const Job& job) {
  PercolationParameters parameters{};
  parameters.seed = job.thresholds.seed;
  for (const int plane : {0, 1}) parameters.chances[plane] = digits_of(job.thresholds.chances[plane]);
  parameters.ring_words = job.ring.words();
  parameters.first_line = job.first_line;
  parameters.first_sites = job.ring.first_sites();
  parameters.last_sites = job.ring.last_sites();
  parameters.sites_in_last_word = static_cast<int>(job.ring.sites_in_last_word());
  parameters.kind = static_cast<int>(job.thresholds.kind);
  parameters.width = static_cast<int>(job.words.width());
  parameters.lines = static_cast<int>(job.words.height());
  return parameters;
}

}  // namespace

Index device_workspace_bytes(Extent words) {
  return DoubleBuffer(words, sizeof(Word)).end + Index{sizeof(int)};
}

DeviceRows::DeviceRows(device::Queue& queue, const TileJob& job) {
  DoubleBuffer buffers(job.words.extent(), sizeof(Word));
  queue.clear(buffers.end, sizeof(int));
  PercolationParameters parameters = parameters_of(job);
  parameters.report = buffers.end;
  parameters.first_word = job.first_word;

  const bool whole_ring = job.owned == job.ring.words();
  const auto words_needed = [&](Index steps) {
    return whole_ring || steps == 0 ? job.owned
                                    : std::min(job.words.width(), job.owned + halo_words(job.ring, steps));
  };
  // Lines that fit in a block need no margin, so one launch could take all the steps. Launches are still kept
  // short, because the driver of a GPU with a display kills kernels that run for long.
  const bool fits = job.words.width() <= BLOCK_THREADS;
  const Index longest = fits ? 32 * kStreamRows : kStreamRows;
  parameters.span = static_cast<int>(fits ? job.words.width() : BLOCK_THREADS);
  parameters.core = static_cast<int>(fits ? parameters.span : BLOCK_THREADS - halo_words(job.ring, longest));
  for (Index done = 0; done < job.steps; done += parameters.steps) {
    parameters.row = job.row + done;
    parameters.steps = static_cast<int>(std::min(longest - parameters.row % kStreamRows, job.steps - done));
    const Index left = job.steps - done - parameters.steps;
    parameters.whole_ring = whole_ring ? 1 : 0;
    parameters.source_words = static_cast<int>(words_needed(job.steps - done));
    parameters.target_words = static_cast<int>(words_needed(left));
    parameters.blocks_across = static_cast<int>(divide_up(parameters.target_words, parameters.core));
    parameters.is_last = left == 0 ? 1 : 0;
    buffers.launch(queue, percolation_program(),
                   parameters.blocks_across * divide_up(job.words.height(), BLOCK_THREADS / parameters.span),
                   parameters);
  }
  result_ = buffers.from;
  report_ = queue.fetch(buffers.end, sizeof(int));
}

Index device_torus_bytes(Extent words) {
  return DoubleBuffer(words, sizeof(Word)).end + kTorusReportBytes + kTorusStreamBytes * words.cells();
}

DeviceRows::DeviceRows(device::Queue& queue, const TorusJob& job) {
  DoubleBuffer buffers(job.words.extent(), sizeof(Word));
  queue.clear(buffers.end, sizeof(int));
  PercolationParameters parameters = parameters_of(job);
  parameters.chances[1] = digits_of(chance_of_pair(job.thresholds.chances[0]));
  parameters.report = buffers.end;
  parameters.streams = buffers.end + kTorusReportBytes;
  parameters.first_torus = job.first_torus;
  parameters.torus_lines = job.torus_lines;
  for (Index done = 0; done < job.steps; ++done) {
    const Index left = job.steps - done - 1;
    parameters.row = job.row + done;
    parameters.is_first = done == 0 ? 1 : 0;
    parameters.is_last = left == 0 ? 1 : 0;
    parameters.target_lines = static_cast<int>(std::min(job.words.height(), job.owned + left));
    buffers.launch(queue, percolation_torus_program(),
                   divide_up(job.words.width() * parameters.target_lines, BLOCK_THREADS), parameters);
  }
  result_ = buffers.from;
  report_ = queue.fetch(buffers.end, sizeof(int));
}

}  // namespace scree::percolation
