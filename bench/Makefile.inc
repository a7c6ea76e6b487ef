EXTRA_PROGRAMS += bench/bench
bench_bench_SOURCES = \
  bench/avalanches.cpp \
  bench/bit_kernel.cpp \
  bench/devices.cpp \
  bench/groups.hpp \
  bench/lattices.cpp \
  bench/main.cpp \
  bench/percolation.cpp \
  bench/sandpile.cpp \
  bench/stencil.cpp \
  bench/stencil_jobs.cpp \
  bench/stencil_rules.hpp \
  bench/wave.cpp

.PHONY: bench
bench: bench/bench$(EXEEXT)
	bench/bench$(EXEEXT) $(BENCH)

EXTRA_DIST += bench/cuda_check.cpp bench/from_python.py
CLEANFILES += bench/cuda_check
if HAVE_NVCC
CUDA_CHECK = bench/cuda_check
bench/cuda_check: bench/cuda_check.cpp tests/support/kernel_checks.hpp tests/support/lattice_kernel_checks.hpp $(KERNEL_FILES) \
  codelets/lattice/launch.lo codelets/percolation/launch.lo codelets/sandpile/launch.lo codelets/wave/launch.lo \
  lib/scree/device/cuda.lo
	$(AM_V_GEN)$(MKDIR_P) bench && NVCC='$(NVCC)' NVCCFLAGS='$(NVCCFLAGS)' $(top_srcdir)/scripts/check-cuda --build $@
endif
