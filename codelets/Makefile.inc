# The device kernels. The assembler embeds them and nvcc compiles them, and Automake follows neither.
KERNEL_FILES = codelets/cells.cl codelets/dialect.h \
  codelets/lattice/kernel.cl codelets/lattice/parameters.h \
  codelets/percolation/kernel.cl codelets/percolation/parameters.h codelets/percolation/torus.cl \
  codelets/sandpile/kernel.cl codelets/sandpile/parameters.h \
  codelets/wave/kernel.cl codelets/wave/parameters.h codelets/wave/stages.cl
EXTRA_DIST += $(KERNEL_FILES) codelets/cuda_kernels.cu

PROGRAMS_OBJECT = codelets/programs.lo
$(PROGRAMS_OBJECT): $(KERNEL_FILES)

# Libtool adds -fPIC, which nvcc must pass on.
codelets/cuda_kernels.lo: codelets/cuda_kernels.cu codelets/cuda_kernels.hpp codelets/kernels.h $(KERNEL_FILES)
	$(AM_V_GEN)$(MKDIR_P) codelets && $(LIBTOOL) $(AM_V_lt) --tag=CXX --mode=compile $(NVCC) \
	  -std=c++20 $(NVCCFLAGS) --forward-unknown-to-host-compiler -I$(top_srcdir) -c $< -o $@

if WITH_CUDA
CUDA_OBJECT = codelets/cuda_kernels.lo
endif
