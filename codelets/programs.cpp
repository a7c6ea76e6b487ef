#include "codelets/programs.hpp"

#include "codelets/cuda_kernels.hpp"

// The assembler embeds each model's OpenCL source, so an installed program needs no file.
#define EMBED(model, more)                               \
  asm(".pushsection .rodata\n"                           \
      "scree_" #model                                    \
      "_source:\n"                                       \
      ".incbin \"codelets/dialect.h\"\n"                 \
      ".incbin \"codelets/" #model                       \
      "/parameters.h\"\n"                                \
      ".incbin \"codelets/" #model "/kernel.cl\"\n" more \
      ".byte 0\n"                                        \
      ".popsection");                                    \
  extern "C" [[gnu::visibility("hidden")]] const char scree_##model##_source[]

EMBED(sandpile, "");
EMBED(wave, ".incbin \"codelets/wave/stages.cl\"\n");
EMBED(percolation, "");

namespace scree {

#ifndef SCREE_CUDA
CudaKernels cuda_kernels() { return {}; }
#endif

const device::Program& sandpile_program() {
  static const device::Program image{"sandpile_image", scree_sandpile_source, nullptr,
                                     cuda_kernels().sandpile_image};
  static const device::Program program{"sandpile_sweeps", scree_sandpile_source, nullptr,
                                       cuda_kernels().sandpile, &image};
  return program;
}

const device::Program& wave_program() {
  static const device::Program program{"wave_steps", scree_wave_source, "cl_khr_fp64", cuda_kernels().wave};
  return program;
}

const device::Program& wave_stages_program() {
  static const device::Program program{"wave_stages", scree_wave_source, "cl_khr_fp64",
                                       cuda_kernels().wave_stages};
  return program;
}

const device::Program& percolation_program() {
  static const device::Program program{"percolation_rows", scree_percolation_source, nullptr,
                                       cuda_kernels().percolation};
  return program;
}

}  // namespace scree
