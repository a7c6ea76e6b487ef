EXTRA_PROGRAMS += tests/stencil/host/astray tests/stencil/host/host
tests_stencil_host_astray_SOURCES = tests/stencil/host/astray.cpp
tests_stencil_host_host_SOURCES = tests/stencil/host/host.cpp
STENCIL_CHECKS = tests/stencil/host/astray$(EXEEXT) tests/stencil/host/host$(EXEEXT)

EXTRA_DIST += tests/stencil/malformed.cc tests/stencil/cuda_check.cu
CLEANFILES += tests/stencil/cuda_check
if HAVE_NVCC
STENCIL_CHECKS += tests/stencil/cuda_check
# It needs neither StarPU nor the rest of the library.
STENCIL_CUDA_FILES = $(top_srcdir)/tests/stencil/cuda_check.cu $(top_srcdir)/lib/scree/device/cuda.cpp \
  $(top_srcdir)/lib/scree/stencil/launch.cpp $(top_srcdir)/lib/scree/stencil/opencl_kernel.cpp \
  $(top_srcdir)/lib/scree/stencil/residuals.cpp $(top_srcdir)/lib/scree/stencil/tile_steps.cpp
tests/stencil/cuda_check: tests/stencil/cuda_check.cu tests/stencil/rules.hpp tests/stencil/reference.hpp \
  tests/stencil/job_rules.hpp tests/stencil/plain_job.hpp $(STENCIL_KERNEL_FILES) \
  examples/heat.o lib/scree/device/cuda.lo lib/scree/stencil/launch.lo
	$(AM_V_GEN)$(MKDIR_P) tests/stencil && $(NVCC) -std=c++20 $(NVCCFLAGS) -fmad=false -DSCREE_CUDA \
	  -I$(top_srcdir) -I$(top_srcdir)/lib -o $@ $(STENCIL_CUDA_FILES)
endif
