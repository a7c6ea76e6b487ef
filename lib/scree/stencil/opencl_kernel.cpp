#include "scree/stencil/opencl_kernel.hpp"

#include "scree/device/queue.hpp"

namespace scree::stencil::detail {
namespace {

// `at` is both the neighbourhood and a macro that reads it, so a rule reads as it does in C++.
constexpr std::string_view kBeforeRule = R"(
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef struct { long left, top, right, bottom; } ScreeRect;
typedef struct {
  long from, to, rule, outside, value_bits, report, step, mirrors, width, height;
  ScreeRect computed, owned;
} ScreeParameters;
typedef struct { int last_change, read_past_radius; } ScreeReport;

typedef struct {
  __global const uchar* centre;
  __global const uchar* outside;
  __global ScreeReport* report;
  long row, column, width, height, mirrors;
} Neighbourhood;

long scree_through_mirrors(long index, long length, long mirrors) {
  while ((index < 0 && (mirrors & 1)) || (index >= length && (mirrors & 4)))
    index = index < 0 ? -1 - index : 2 * length - 1 - index;
  return index;
}

__global const uchar* scree_near(Neighbourhood at, long down, long right) {
  if (down < -SCREE_RADIUS || down > SCREE_RADIUS || right < -SCREE_RADIUS || right > SCREE_RADIUS) {
    at.report->read_past_radius = 1;
    return at.centre;
  }
  long row = at.row + down, column = at.column + right;
  if (row < 0 || row >= at.height || column < 0 || column >= at.width) {
    column = scree_through_mirrors(column, at.width, at.mirrors);
    row = scree_through_mirrors(row, at.height, at.mirrors >> 1);
    const int side = column < 0 ? 0 : column >= at.width ? 2 : row < 0 ? 1 : row >= at.height ? 3 : -1;
    if (side >= 0) return at.outside + side * SCREE_CELL_BYTES;
  }
  return at.centre + ((row - at.row) * at.width + column - at.column) * SCREE_CELL_BYTES;
}
#define at(down, right) (*(__global const Cell*)scree_near(at, down, right))

#if SCREE_RULE_BYTES == 0
typedef char Rule;
#endif
#line 1
)";

constexpr std::string_view kAfterRule = R"(
typedef char Cell_has_another_size_in_cpp[sizeof(Cell) == SCREE_CELL_BYTES ? 1 : -1];
typedef char Rule_has_another_size_in_cpp[SCREE_RULE_BYTES == 0 || sizeof(Rule) == SCREE_RULE_BYTES ? 1 : -1];

__kernel void stencil_step(__global uchar* workspace, ScreeParameters p) {
  const uint blocks_across = (p.computed.right - p.computed.left - 1) / SCREE_THREADS + 1;
  const long row = p.computed.top + (uint)get_group_id(0) / blocks_across;
  const long column = p.computed.left + (uint)get_group_id(0) % blocks_across * SCREE_THREADS + get_local_id(0);
  if (column >= p.computed.right) return;

  const long place = (row * p.width + column) * SCREE_CELL_BYTES;
  __global ScreeReport* report = (__global ScreeReport*)(workspace + p.report);
  const Neighbourhood near = {workspace + p.from + place, workspace + p.outside, report, row, column,
                              p.width, p.height, p.mirrors};
  const Cell cell = next(*(__global const Rule*)(workspace + p.rule), near);
  *(__global Cell*)(workspace + p.to + place) = cell;

  if (report->last_change == p.step || row < p.owned.top || row >= p.owned.bottom || column < p.owned.left ||
      column >= p.owned.right)
    return;
  uint changed = 0;
  for (int i = 0; i < SCREE_CELL_BYTES; ++i)
    changed |= (near.centre[i] ^ ((const uchar*)&cell)[i]) & workspace[p.value_bits + i];
  if (changed != 0) report->last_change = p.step;
}
)";

}  // namespace

std::string opencl_kernel(std::string_view rule_text, Index radius, Index cell_bytes, Index rule_bytes) {
  const auto define = [](const std::string& name, Index value) {
    return "#define SCREE_" + name + " " + std::to_string(value) + "\n";
  };
  std::string text = define("RADIUS", radius) + define("CELL_BYTES", cell_bytes) +
                     define("RULE_BYTES", rule_bytes) + define("THREADS", device::kBlockThreads);
  return text.append(kBeforeRule).append(rule_text).append(kAfterRule);
}

}  // namespace scree::stencil::detail
