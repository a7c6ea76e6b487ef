# Finds StarPU. 1.4 is tried first, since it also ships a file named for 1.3.
AC_DEFUN([SCREE_STARPU], [
  PKG_CHECK_EXISTS([starpu-1.4], [scree_starpu_module=starpu-1.4], [scree_starpu_module=starpu-1.3])
  SCREE_MODULE([STARPU], [$scree_starpu_module], [libstarpu-dev])
  scree_starpu_version=$STARPU_VERSION
])

# What that StarPU was built with.
AC_DEFUN([SCREE_STARPU_FEATURES], [
  scree_saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
  AC_COMPUTE_INT([scree_starpu_workers], [STARPU_MAXCPUS], [#include <starpu_config.h>],
                 [AC_MSG_ERROR([starpu_config.h does not compile: install the package libstarpu-dev])])
  AC_CHECK_DECL([STARPU_USE_OPENCL], [scree_starpu_opencl=yes], [], [#include <starpu_config.h>])
  AC_CHECK_DECL([STARPU_USE_CUDA], [scree_starpu_cuda=yes], [], [#include <starpu_config.h>])
  AC_CHECK_DECL([STARPU_SIMGRID], [scree_simulated=yes], [], [#include <starpu_config.h>])
  CPPFLAGS=$scree_saved_CPPFLAGS
  AS_IF([test "$scree_simulated" = yes], [STARPU_CFLAGS="$STARPU_CFLAGS -DSCREE_SIMULATED"])

  # So that the programs find a StarPU in a prefix of its own.
  for scree_flag in `$PKG_CONFIG --libs-only-L $scree_starpu_module`; do
    STARPU_LIBS="$STARPU_LIBS -Wl,-rpath,${scree_flag@%:@-L}"
  done
])
