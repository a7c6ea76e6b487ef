#include "codelets/programs.hpp"

#include "codelets/cuda_kernels.hpp"

// The assembler embeds each model's OpenCL source, so an installed program needs no file.
#define TEXT_OF(file) ".incbin \"codelets/" file "\"\n"
#define EMBED(model, before, after)                                                                          \
  asm(".pushsection .rodata\nscree_" #model "_source:\n" TEXT_OF("dialect.h")                                \
          TEXT_OF(#model "/parameters.h") before TEXT_OF(#model "/kernel.cl") after ".byte 0\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char scree_##model##_source[]

EMBED(sandpile, TEXT_OF("cells.cl"), "");
EMBED(lattice, TEXT_OF("cells.cl"), "");
EMBED(wave, "", TEXT_OF("wave/stages.cl"));
EMBED(percolation, "", TEXT_OF("percolation/torus.cl"));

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

const device::Program& lattice_program() {
  static const device::Program program{"lattice_sweeps", scree_lattice_source, nullptr,
                                       cuda_kernels().lattice};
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

const device::Program& percolation_torus_program() {
  static const device::Program program{"percolation_torus", scree_percolation_source, nullptr,
                                       cuda_kernels().percolation_torus};
  return program;
}

}  // namespace scree
