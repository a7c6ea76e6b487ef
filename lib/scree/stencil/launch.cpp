#include "scree/stencil/launch.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "scree/geometry/error.hpp"
#include "scree/stencil/parameters.hpp"

namespace scree::stencil::detail {
namespace {

static_assert(sizeof(Member) == sizeof(ScreeMember) && int{Member::flag} == kScreeFlag);

// Enough to fill a large GPU, several times over.
constexpr Index kEnoughBlocks = 2048;

Index aligned(Index bytes) { return round_up(bytes, 256); }

Window window_of(const Form& form) {
  return window_for(form.dimensions, static_cast<int>(form.radius), form.cell.bytes);
}

// The kernels' axes, by the field's.
std::array<Axis, 3> kernel_axes(const Form& form) {
  return form.dimensions == 3 ? kAxes : std::array{kColumns, kLayers, kRows};
}

ScreeBox box_for_kernel(const Form& form, const Box& box) {
  ScreeBox given{};
  for (std::size_t axis = 0; axis < kAxes.size(); ++axis) {
    given.low[axis] = static_cast<int>(box.low[kernel_axes(form)[axis]]);
    given.high[axis] = static_cast<int>(box.high[kernel_axes(form)[axis]]);
  }
  return given;
}

// Rings in global memory are few, so that they stay in its cache.
Index most_blocks(const Form& form) {
  const Window window = window_of(form);
  return window.is_shared
             ? INT32_MAX
             : std::clamp<Index>((Index{32} << 20) / (window.cells() * form.cell.bytes), 1, kEnoughBlocks);
}

Index reducing_blocks(const TileSteps& steps) {
  return steps.reduces && !steps.counted().empty() ? divide_up(steps.counted().cells(), kScreeReducedCells)
                                                   : 0;
}

// Two copies of the tile and its read-only cells; the constants, which end with the report; and the results.
struct Workspace {
  Workspace(const Form& form, const TileSteps& steps, Index sources, Index probes) {
    const auto take = [this](Index length) { return std::exchange(bytes, bytes + aligned(length)); };
    const Index cell = form.cell.bytes;
    launch.from = take(steps.padded.cells() * cell);
    launch.to = take(steps.padded.cells() * cell);
    launch.maps = take(steps.padded.cells() * form.read_only.bytes);
    launch.rule = take(std::ssize(form.rule));
    launch.outside = take(std::ssize(form.outside));
    launch.value_bits = take(cell);
    launch.members = take(std::ssize(std::as_bytes(form.cell.members)));
    launch.keys = take(steps.steps * Index{sizeof(scree_u64)});
    launch.first_points = take((steps.padded.length(kernel_axes(form)[2]) + 1) * Index{sizeof(int)});
    launch.points = take((sources + probes) * Index{sizeof(ScreePoint)});
    launch.amounts = take(steps.steps * sources * cell);
    launch.report = take(sizeof(ScreeReport));
    launch.samples = take(steps.steps * probes * cell);
    launch.sums = take(reducing_blocks(steps) * Index{sizeof(ScreeSums)});
    launch.rings = take(window_of(form).is_shared ? 0 : most_blocks(form) * window_of(form).cells() * cell);
  }

  ScreeLaunch launch{};
  Index bytes = 0;
};

class Constants {
 public:
  Constants(const Form& form, const TileSteps& steps, const ScreeLaunch& launch)
      : form_(form), steps_(steps), launch_(launch), bytes_(launch.samples - launch.rule) {
    put(launch.rule, form.rule);
    put(launch.value_bits, form.cell.value_bits);
    put(launch.members, form.cell.members);
    put(launch.report, std::array{ScreeReport{launch.known_change, 0, 0, 1 + 0x1p-12F}});
    for (Index side = 0; side < Index{kSideCount}; ++side) {
      put(launch.outside + side * form.cell.bytes,
          std::span(form.outside_of(kernel_axes(form)[side / 2], side % 2 == 1), form.cell.bytes));
    }
    for (Index step = 0; step < steps.steps && form.uses.chance; ++step)
      put(launch.keys + step * Index{sizeof(scree_u64)},
          std::array{key_of(steps.seed, steps.first_step + step)});
  }

  void add_points(std::span<const Point> sources, std::span<const Point> probes) {
    std::vector<std::pair<int, ScreePoint>> by_slice;
    const auto add = [&](const Point& point, Index source, Index probe) {
      const auto [x, y, slice] = box_for_kernel(form_, Box::at(point.place)).low;
      by_slice.push_back({slice, {x, y, static_cast<int>(source), static_cast<int>(probe)}});
    };
    for (Index source = 0; source < std::ssize(sources); ++source) {
      add(sources[source], source, -1);
      for (Index step = 0; step < steps_.steps; ++step) {
        (*steps_.amount_of)(sources[source].number, steps_.first_step + step,
                            at(launch_.amounts + (step * std::ssize(sources) + source) * form_.cell.bytes));
      }
    }
    for (Index probe = 0; probe < std::ssize(probes); ++probe) add(probes[probe], -1, probe);
    std::ranges::stable_sort(by_slice, {}, &std::pair<int, ScreePoint>::first);

    std::vector<int> firsts(launch_.size[2] + 1);
    std::vector<ScreePoint> points;
    for (const auto& [slice, point] : by_slice) {
      ++firsts[slice + 1];
      points.push_back(point);
    }
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    put(launch_.first_points, firsts);
    put(launch_.points, points);
  }

  void send(device::Queue& queue) const { queue.send(bytes_, launch_.rule); }

 private:
  std::byte* at(Index offset) { return &bytes_[offset - launch_.rule]; }
  template <class Values>
  void put(Index offset, const Values& values) {
    std::ranges::copy(std::as_bytes(std::span(values)), at(offset));
  }

  const Form& form_;
  const TileSteps& steps_;
  const ScreeLaunch& launch_;
  std::vector<std::byte> bytes_;
};

void describe_tile(const Form& form, const TileSteps& steps, ScreeLaunch& launch) {
  launch.first_step = steps.first_step;
  launch.known_change = static_cast<int>(steps.known_change);
  launch.member_count = static_cast<int>(form.cell.members.size());
  launch.wraps = form.dimensions == 3 && form.wraps(kColumns) ? 1 : 0;
  launch.owned = box_for_kernel(form, steps.owned);
  for (std::size_t axis = 0; axis < kAxes.size(); ++axis) {
    const Axis own = kernel_axes(form)[axis];
    launch.size[axis] = static_cast<int>(steps.padded.length(own));
    launch.origin[axis] = static_cast<int>(wrapped(steps.padded.low[own], steps.field[own]));
    launch.field[axis] = static_cast<int>(steps.field[own]);
    for (const bool after : {false, true})
      launch.mirrors |= is_mirror(form.sides[side_of(own, after)]) ? 1 << side_of(kAxes[axis], after) : 0;
  }
}

// A block's share is long enough that its halo along the stream costs little.
void share_among_blocks(const Form& form, ScreeLaunch& launch) {
  const Window window = window_of(form);
  const Index halo = launch.steps * form.radius;
  const auto length = [&](std::size_t axis) {
    return Index{launch.computed.high[axis]} - launch.computed.low[axis];
  };
  const Index windows = divide_up(length(0), window.width - 2 * halo) *
                        (form.dimensions == 2 ? 1 : divide_up(length(1), window.height - 2 * halo));
  const Index slices = std::max(divide_up(length(2) * windows, kEnoughBlocks), 8 * (halo + launch.steps));
  launch.slices = static_cast<int>(std::min(slices, length(2)));
  launch.blocks =
      static_cast<int>(std::min(windows * divide_up(length(2), launch.slices), most_blocks(form)));
}

}  // namespace

Index device_workspace_bytes(const Form& form, const TileSteps& most) {
  Index images = 1;
  for (const Axis axis : kAxes) images *= divide_up(most.padded.length(axis), most.field[axis]);
  return Workspace(form, most, images * std::ssize(most.sources), std::ssize(most.probes)).bytes;
}

Index read_only_offset(const Form& form, Triple padded) {
  return Workspace(form, {.padded = Box::of(padded)}, 0, 0).launch.maps;
}

DeviceSteps::DeviceSteps(device::Queue& queue, const Form& form, const TileSteps& steps)
    : form_(form), steps_(steps), probes_(steps.probes_within()) {
  const std::vector<Point> sources = steps.sources_within(form);
  ScreeLaunch launch = Workspace(form, steps, std::ssize(sources), std::ssize(probes_)).launch;
  launch.source_count = static_cast<int>(sources.size());
  launch.probe_count = static_cast<int>(probes_.size());
  describe_tile(form, steps, launch);
  Constants constants(form, steps, launch);
  constants.add_points(sources, probes_);
  constants.send(queue);

  const device::Program& program = steps.has_reduction ? *form.reducing_program : *form.program;
  const auto parameters = std::as_bytes(std::span(&launch, 1));
  // The reduction needs the cells before the last step too, so that step has a launch to itself.
  const Index together = steps.steps - (steps.reduces ? 1 : 0);
  for (; launch.done < steps.steps; launch.done += launch.steps) {
    launch.steps = static_cast<int>(std::clamp<Index>(together - launch.done, 1, window_of(form).steps));
    const Box computed = steps.owned.grown(form.radii(), steps.steps - launch.done - launch.steps);
    launch.computed = box_for_kernel(form, computed.clipped(Box::of(steps.padded.extent())));
    share_among_blocks(form, launch);
    queue.launch(program, launch.blocks, parameters);
    if (launch.done == together && reducing_blocks(steps) > 0) {
      launch.owned = box_for_kernel(form, steps.counted());
      queue.launch(*program.companion, reducing_blocks(steps), parameters);
    }
    std::swap(launch.from, launch.to);
  }
  result_ = launch.from;
  report_ = queue.fetch(launch.report, sizeof(ScreeReport));
  if (const Index bytes = steps.steps * std::ssize(probes_) * form.cell.bytes; bytes > 0)
    samples_ = queue.fetch(launch.samples, bytes);
  if (reducing_blocks(steps) > 0)
    sums_ = queue.fetch(launch.sums, reducing_blocks(steps) * Index{sizeof(ScreeSums)});
}

StepsDone DeviceSteps::finish() const {
  ScreeReport report{};
  std::memcpy(&report, report_.get(), sizeof(report));
  if (report.read_past_radius != 0) refuse_reading_past_radius();
  if (report.fuses != 0)
    throw InputError("Compile the rule with nvcc -fmad=false, or the GPU's results differ from the CPU's.");

  const std::byte* sample = samples_.get();
  for (Index step = 0; step < steps_.steps; ++step) {
    for (const Point& probe : probes_) {
      std::memcpy(steps_.sample(form_, probe.number, step), sample, form_.cell.bytes);
      sample += form_.cell.bytes;
    }
  }
  StepsDone done{report.last_change};
  for (Index block = 0; block < reducing_blocks(steps_); ++block) {
    ScreeSums sums{};
    std::memcpy(&sums, sums_.get() + block * Index{sizeof(sums)}, sizeof(sums));
    for (Index digit = 0; digit < kScreeDigits; ++digit)
      done.residuals.add_units(sums.digits[digit], digit * kScreeDigitBits);
    done.residuals.add_extremes(std::bit_cast<double>(sums.largest), std::bit_cast<double>(sums.not_finite));
  }
  return done;
}

}  // namespace scree::stencil::detail
