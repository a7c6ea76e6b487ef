#include "scree/stencil/opencl_kernel.hpp"

#include <regex>

#include "scree/device/queue.hpp"
#include "scree/stencil/window.hpp"

// The assembler embeds the text that CUDA compiles too, so an installed program needs no file.
#define EMBED(name)                        \
  asm(".pushsection .rodata\n"             \
      "scree_" #name                       \
      "_text:\n"                           \
      ".incbin \"lib/scree/stencil/" #name \
      ".h\"\n"                             \
      ".byte 0\n"                          \
      ".popsection");                      \
  extern "C" [[gnu::visibility("hidden")]] const char scree_##name##_text[]

EMBED(philox);
EMBED(parameters);
EMBED(device_near);
EMBED(device_steps);
EMBED(device_reduce);

namespace scree::stencil::detail {
namespace {

constexpr std::string_view kDialect = R"(
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCREE_HAS_DOUBLES 1
#endif
typedef uint scree_u32;
typedef ulong scree_u64;
typedef long scree_i64;
#define SCREE_FUNCTION __attribute__((always_inline)) static inline
#define SCREE_DEVICE SCREE_FUNCTION
#define SCREE_KERNEL __kernel __attribute__((reqd_work_group_size(kScreeThreads, 1, 1))) void
#define SCREE_GLOBAL __global
#define SCREE_SHARED __local
#if SCREE_RING_IS_SHARED
#define SCREE_RING __local
#else
#define SCREE_RING __global
#endif
#define SCREE_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define SCREE_ATOMIC_MAX atomic_max
#define SCREE_ATOMIC_ADD atomic_add
#define SCREE_AS_FLOAT as_float
#define SCREE_FLOAT_BITS as_uint
#define SCREE_AS_DOUBLE as_double
#define SCREE_DOUBLE_BITS as_ulong
#define SCREE_PUT(place, cell) (*(place) = (cell))
)";

// `at` and `map` are both neighbourhoods and macros that read them, so a rule reads as it does in C++.
constexpr std::string_view kBeforeRule = R"(
#if SCREE_DIMENSIONS == 2
#define at(down, right) (*(SCREE_RING const Cell*)scree_cell(at, down, 0, right))
#else
#define at(deeper, down, right) (*(SCREE_RING const Cell*)scree_cell(at, deeper, down, right))
#endif
#if SCREE_READ_ONLY_BYTES > 0 && SCREE_DIMENSIONS == 2
#define map(down, right) (*(__global const ReadOnly*)scree_read_only(map, down, 0, right))
#elif SCREE_READ_ONLY_BYTES > 0
#define map(deeper, down, right) (*(__global const ReadOnly*)scree_read_only(map, deeper, down, right))
#endif
#define scree_random(near, number) (as_double(scree_random_bits(near, number)) - 1)

#if SCREE_RULE_BYTES == 0
typedef char Rule;
#endif
#line 1
)";

constexpr std::string_view kAfterRule = R"(
typedef char Cell_has_another_size_in_cpp[sizeof(Cell) == kScreeCellBytes ? 1 : -1];
typedef char Rule_has_another_size_in_cpp[SCREE_RULE_BYTES == 0 || sizeof(Rule) == SCREE_RULE_BYTES ? 1 : -1];

SCREE_DEVICE Cell scree_next(Neighbourhood near) {
  const Rule rule = *(__global const Rule*)(near.workspace + near.launch->rule);
#if SCREE_READ_ONLY_BYTES > 0
  typedef char ReadOnly_has_another_size_in_cpp[sizeof(ReadOnly) == kScreeReadOnlyBytes ? 1 : -1];
  return next(rule, near, near);
#else
  return next(rule, near);
#endif
}
)";

constexpr std::string_view kStepsKernel = R"(
SCREE_KERNEL stencil_steps(__global uchar* workspace, ScreeLaunch p) {
#if SCREE_RING_IS_SHARED
  __local Cell rings[SCREE_RING_CELLS];
#else
  __global Cell* rings = (__global Cell*)(workspace + p.rings) + get_group_id(0) * SCREE_RING_CELLS;
#endif
  scree_take_steps(workspace, &p, rings, get_group_id(0), get_local_id(0));
}
)";

constexpr std::string_view kResidual = R"(
SCREE_DEVICE double scree_residual(__global const uchar* rule, Cell old_cell, Cell new_cell) {
#if SCREE_HAS_RESIDUAL
  return residual(*(__global const Rule*)rule, old_cell, new_cell);
#else
  return fabs((double)new_cell - (double)old_cell);
#endif
}
)";

constexpr std::string_view kReduceKernel = R"(
SCREE_KERNEL stencil_reduce(__global uchar* workspace, ScreeLaunch p) {
  __local ScreeTally tally;
  scree_reduce(workspace, &p, &tally, get_group_id(0), get_local_id(0));
}
)";

// C has no member functions, so `at.row()` can mean nothing else, and becomes `scree_row(at)`.
std::string with_plain_calls(std::string_view rule_text) {
  std::string text(rule_text);
  for (const auto& [call, plain] : {std::pair(R"((row|column|layer|step)\s*\(\s*\))", "scree_$2($1)"),
                                    std::pair(R"(random\s*\(\s*\))", "scree_random($1, 0)"),
                                    std::pair(R"(random\s*\()", "scree_random($1, ")})
    text = std::regex_replace(text, std::regex(std::string(R"((\w+)\s*\.\s*)") + call), plain);
  return text;
}

}  // namespace

std::string opencl_kernel(const OpenClRule& rule, bool reduces) {
  const Window window = window_for(rule.dimensions, rule.radius, rule.cell_bytes);
  std::string text;
  for (const auto& [name, value] :
       std::initializer_list<std::pair<std::string, Index>>{{"SCREE_DIMENSIONS", rule.dimensions},
                                                            {"SCREE_RULE_BYTES", rule.rule_bytes},
                                                            {"SCREE_READ_ONLY_BYTES", rule.read_only_bytes},
                                                            {"SCREE_HAS_RESIDUAL", rule.has_residual},
                                                            {"SCREE_RING_IS_SHARED", window.is_shared},
                                                            {"SCREE_RING_CELLS", window.cells()},
                                                            {"kScreeThreads", device::kBlockThreads},
                                                            {"kScreeRadius", rule.radius},
                                                            {"kScreeCellBytes", rule.cell_bytes},
                                                            {"kScreeReadOnlyBytes", rule.read_only_bytes},
                                                            {"kScreeWidth", window.width},
                                                            {"kScreeHeight", window.height},
                                                            {"kScreeSlices", window.slices},
                                                            {"kScreeSteps", window.steps}})
    text += "#define " + name + " " + std::to_string(value) + "\n";
  text.append(kDialect)
      .append(scree_philox_text)
      .append(scree_parameters_text)
      .append(scree_device_near_text);
  text.append(kBeforeRule).append(with_plain_calls(rule.text)).append(kAfterRule);
  text.append(scree_device_steps_text).append(kStepsKernel);
  if (reduces) text.append(kResidual).append(scree_device_reduce_text).append(kReduceKernel);
  return text;
}

}  // namespace scree::stencil::detail
