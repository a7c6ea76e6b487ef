ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(top_srcdir) -I$(top_srcdir)/lib -DSCREE_VERSION='"$(PACKAGE_VERSION)"' $(ASSERTIONS) \
  -DSCREE_WITHOUT_OLD_NAMES \
  $(STARPU_CFLAGS) $(HWLOC_CFLAGS) $(HWY_CFLAGS) $(FMT_CFLAGS) $(PNG_CFLAGS) $(ZLIB_CFLAGS) $(NETTLE_CFLAGS) \
  $(SNDFILE_CFLAGS) $(SOXR_CFLAGS) $(KISSFFT_CFLAGS) $(EIGEN_CFLAGS) $(CLI11_CFLAGS) $(JSON_CFLAGS) \
  $(GMP_CFLAGS) $(ICU_CFLAGS) $(SQLITE_CFLAGS) $(STB_CFLAGS) $(MPI_CFLAGS) $(SDL_CFLAGS) $(OPENCL_CFLAGS) $(CUDA_CFLAGS) $(TARGET_FLAGS)
AM_CXXFLAGS = -Wall -Wextra -fPIC -fno-semantic-interposition -pthread $(OPENMP_CXXFLAGS) $(WERROR)
DEPENDENCY_LIBS = $(STARPU_LIBS) $(HWLOC_LIBS) $(HWY_LIBS) $(FMT_LIBS) $(PNG_LIBS) $(ZLIB_LIBS) $(NETTLE_LIBS) \
  $(SNDFILE_LIBS) $(SOXR_LIBS) $(KISSFFT_LIBS) $(ICU_LIBS) $(SQLITE_LIBS) $(STB_LIBS) $(GMP_LIBS) -lnetpbm \
  $(MPI_LIBS) $(OPENCL_LIBS) $(CUDA_LIBS)
LDADD = lib/libscree.a $(DEPENDENCY_LIBS)

noinst_LIBRARIES =
EXTRA_PROGRAMS =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = README.md docs run scripts traces

include lib/Makefile.inc
include lib/public_headers.inc
include lib/install.inc
include lib/scree/compat/Makefile.inc
include codelets/Makefile.inc
include apps/Makefile.inc
include lib/precompiled.inc
include bench/Makefile.inc
include examples/Makefile.inc
include tests/release_0_2/Makefile.inc
include tests/stencil/Makefile.inc
include tests/Makefile.inc
include tools/Makefile.inc
include python/Makefile.inc
include fuzz/Makefile.inc

# One file through clang-tidy: make tidy FILE=lib/scree/io/npy.cpp
.PHONY: tidy
tidy: scree/.made
	@clang-tidy --quiet $(FILE) -- -std=c++20 -DHWY_COMPILE_ONLY_STATIC \
	  -Xclang -analyzer-config -Xclang mode=shallow,max-nodes=15000 -Ilib $(AM_CPPFLAGS) $(TEST_DEFINES) $(AM_CXXFLAGS) \
	  $(PYTHON_CPPFLAGS)
