AC_INIT([Scree], [0.2.0], [], [scree])
AC_CONFIG_SRCDIR([lib/scree/stencil.hpp])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CXXFLAGS=-O3 -g1}"
AC_PROG_CXX
AC_LANG([C++])
SCREE_CXX20
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR

m4_ifndef([LT_INIT], [m4_fatal([libtool is missing: install the package libtool])])
LT_INIT([disable-static])
# Link C++ as C is linked. Libtool's own way, with -nostdlib, loses the runtimes of OpenMP and the sanitizers.
archive_cmds_CXX=$archive_cmds
postdeps_CXX=

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing: install the package pkg-config])])

SCREE_STARPU
SCREE_MODULE([HWLOC], [hwloc >= 2.0], [libhwloc-dev])
SCREE_MODULE([HWY], [libhwy >= 1.0.3], [libhwy-dev])
SCREE_MODULE([FMT], [fmt >= 8], [libfmt-dev])
SCREE_MODULE([PNG], [libpng], [libpng-dev])
SCREE_MODULE([STB], [stb], [libstb-dev])
SCREE_HEADER([netpbm/pam.h], [libnetpbm-dev])
SCREE_MODULE([ICU], [icu-i18n icu-uc], [libicu-dev])
SCREE_MODULE([ZLIB], [zlib], [zlib1g-dev])
SCREE_MODULE([NETTLE], [nettle], [nettle-dev])
SCREE_MODULE([GMP], [gmpxx gmp], [libgmp-dev])
SCREE_MODULE([SQLITE], [sqlite3], [libsqlite3-dev])
SCREE_MODULE([SNDFILE], [sndfile >= 1.1], [libsndfile1-dev])
SCREE_MODULE([SOXR], [soxr], [libsoxr-dev])
SCREE_MODULE([KISSFFT], [kissfft-float], [libkissfft-dev])
SCREE_MODULE([EIGEN], [eigen3 >= 3.4], [libeigen3-dev])
SCREE_HEADER([Spectra/Util/CompInfo.h], [libspectra-dev])
SCREE_MODULE([CLI11], [CLI11 >= 2.1], [libcli11-dev])
SCREE_MODULE([JSON], [nlohmann_json], [nlohmann-json3-dev])
SCREE_HEADER([Random123/philox.h], [librandom123-dev])
SCREE_STOP_IF_MISSING
SCREE_STARPU_FEATURES
AC_SEARCH_LIBS([dlopen], [dl])
SCREE_WITH_MPI
SCREE_WITH_OPENCL
SCREE_WITH_CUDA
SCREE_WITH_SDL
AC_OPENMP
SCREE_BOOST_TEST

AS_CASE([$host_cpu],
  # The kernels keep vectors in arrays and structs, which SVE's have no size for, so Arm gets NEON. GCC would
  # also fuse plain arithmetic there, and round otherwise than on x86.
  [aarch64*], [TARGET_FLAGS="-DHWY_DISABLED_TARGETS=HWY_SVE+HWY_SVE2+HWY_SVE_256+HWY_SVE2_128 -ffp-contract=off"],
  [TARGET_FLAGS=-DHWY_DISABLED_TARGETS=HWY_SSSE3])
AC_SUBST([TARGET_FLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])], [], [enable_werror=no])
AC_ARG_ENABLE([assertions], [AS_HELP_STRING([--enable-assertions], [check the bounds of views])], [],
              [enable_assertions=no])
# GCC 12 sees an overflow that cannot happen in fmt 9, once its assertions are on.
AS_IF([test "$enable_werror" = yes],
      [AC_SUBST([WERROR], ["-Werror -Wno-stringop-overflow -Wno-unknown-warning-option"])])
AS_IF([test "$enable_assertions" != yes], [AC_SUBST([ASSERTIONS], [-DNDEBUG])])

# GCC falls back on the header itself where flags differ. Clang stops.
AC_CHECK_DECL([__clang__], [], [], [ ])
AM_CONDITIONAL([PRECOMPILE], [test "$GXX" = yes && test "$ac_cv_have_decl___clang__" = no])

AC_CHECK_PROG([HELP2MAN], [help2man], [help2man])
AM_CONDITIONAL([HAVE_HELP2MAN], [test -n "$HELP2MAN"])
# Source stays compatible, but structs may grow from one minor release to the next, so each has its own soname.
AC_SUBST([ABI_VERSION], [`echo $PACKAGE_VERSION | $AWK -F. '{ print 100 * $[]1 + $[]2 ":" $[]3 + 0 ":0" }'`])
# What a program that includes the headers must be compiled with.
AC_SUBST([PUBLIC_FLAGS], [-ffp-contract=off])

AC_CONFIG_FILES([Makefile lib/scree.pc lib/scree-config-version.cmake])
AC_OUTPUT

cat <<SUMMARY

$PACKAGE_STRING
  Compiler      $CXX $CXXFLAGS
  StarPU        $scree_starpu_version, with at most $scree_starpu_workers CPU workers
  MPI           $scree_mpi
  OpenCL        $scree_opencl
  CUDA          $scree_cuda
  OpenMP        ${OPENMP_CXXFLAGS:-no}
  Window        $scree_sdl
  hwloc         $HWLOC_VERSION
  Highway       $HWY_VERSION
  Tests         $scree_tests
  Manual pages  ${HELP2MAN:-no: they need help2man}
  Assertions    $enable_assertions
  -Werror       $enable_werror
  Prefix        $prefix
SUMMARY
