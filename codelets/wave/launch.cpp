#include "codelets/wave/launch.hpp"

#include <cfloat>

#include "codelets/double_buffer.hpp"
#include "codelets/programs.hpp"
#include "codelets/wave/parameters.h"

namespace scree::wave {
namespace {

// The size of one step's samples. The list of the taps' positions has the same size, since a WaveTap is as
// large as a double.
Index bytes_per_step(Index taps) { return taps * Index{sizeof(double)}; }

// Returns a height above which no subnormal can arise within one launch, so the kernel need not flush. A
// double is a multiple of the value of its last bit, and sums and rounding preserve that. Only multiplying by
// a weight makes that unit smaller, by at most `finer` bits a step.
double faint_height(const Weights& weights) {
  constexpr int kDigits = DBL_MANT_DIG - 1;
  int finer = 0;
  for (const double weight : {weights.own, weights.memory, weights.coupling}) {
    if (weight != 0) finer = std::max(finer, kDigits - std::ilogb(weight));
  }
  return std::ldexp(DBL_MIN, kDigits + WAVE_MARGIN * finer);
}

// Picks how many rows a block of threads writes. Tall blocks repeat less work in their margins, but the
// number of blocks should be close to a multiple of what a large GPU runs at once.
Index block_rows(Index rows, Index blocks_across) {
  constexpr Index kBlocksAtOnce = 264;
  constexpr Index kFewestRows = 8;
  constexpr Index kUsualRows = 384;
  const Index blocks = round_up(divide_up(rows * blocks_across, kUsualRows), kBlocksAtOnce);
  return std::max(kFewestRows, divide_up(rows, std::max<Index>(1, blocks / blocks_across)));
}

}  // namespace

const device::Program& program_for(const Weights& weights) {
  return weights.stages() == 1 ? wave_program() : wave_stages_program();
}

Index device_workspace_bytes(Extent padded, Index steps, Index taps) {
  return DoubleBuffer(padded, sizeof(Point)).end + (1 + steps) * bytes_per_step(taps);
}

DeviceSteps::DeviceSteps(device::Queue& queue, const Weights& weights, Extent padded, Rect owned, Index steps,
                         std::vector<Tap> taps)
    : steps_(steps), taps_(std::move(taps)) {
  DoubleBuffer buffers(padded, sizeof(Point));
  const Index step_bytes = bytes_per_step(std::ssize(taps_));
  std::vector<WaveTap> places;
  places.reserve(taps_.size());
  for (const Tap& tap : taps_) places.push_back({static_cast<int>(tap.row), static_cast<int>(tap.column)});
  if (!taps_.empty()) queue.send(std::as_bytes(std::span(places)), buffers.end);

  WaveParameters parameters{};
  parameters.taps = buffers.end;
  parameters.own = weights.own;
  parameters.memory = weights.memory;
  parameters.coupling = weights.coupling;
  parameters.viscosity = weights.viscosity;
  parameters.poisson = weights.poisson;
  parameters.is_plate = weights.is_plate ? 1 : 0;
  static_assert(Edges{WAVE_CLAMPED} == Edges::clamped && Edges{WAVE_FREE} == Edges::free);
  parameters.edges = static_cast<int>(weights.edges);
  parameters.faint = faint_height(weights);
  parameters.width = static_cast<int>(padded.width);
  parameters.height = static_cast<int>(padded.height);
  parameters.tap_count = static_cast<int>(taps_.size());
  const Index stages = weights.stages();
  const Index steps_in_launch = stages == 1 ? WAVE_MARGIN : WAVE_STAGED_STEPS;
  for (Index done = 0; done < steps; done += steps_in_launch) {
    const Index left = std::max<Index>(0, steps - done - steps_in_launch);
    const Rect target = owned.grown(stages * left).clipped(Rect::of(padded));
    parameters.samples = buffers.end + (1 + done) * step_bytes;
    parameters.source = box_of(owned.grown(stages * (steps - done)).clipped(Rect::of(padded)));
    parameters.target = box_of(target);
    parameters.blocks_across = static_cast<int>(divide_up(target.width(), WAVE_CORE));
    parameters.block_rows = static_cast<int>(block_rows(target.height(), parameters.blocks_across));
    parameters.steps = static_cast<int>(steps - done - left);
    buffers.launch(queue, program_for(weights),
                   parameters.blocks_across * divide_up(target.height(), parameters.block_rows), parameters);
  }
  result_ = buffers.from;
  if (!taps_.empty()) samples_ = queue.fetch(buffers.end + step_bytes, steps * step_bytes);
}

void DeviceSteps::deliver_samples() const {
  const auto* sample = reinterpret_cast<const double*>(samples_.get());
  for (Index step = 0; step < steps_; ++step) {
    for (const Tap& tap : taps_) tap.samples[step * tap.stride] = *sample++;
  }
}

}  // namespace scree::wave
