# Finds StarPU. 1.4 is tried first, since it also ships a file named for 1.3.
AC_DEFUN([SCREE_STARPU], [
  PKG_CHECK_EXISTS([starpu-1.4], [scree_starpu_module=starpu-1.4], [scree_starpu_module=starpu-1.3])
  SCREE_MODULE([STARPU], [$scree_starpu_module], [libstarpu-dev])
  scree_starpu_version=$STARPU_VERSION

  scree_saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
  AC_COMPUTE_INT([scree_starpu_workers], [STARPU_MAXCPUS], [#include <starpu.h>],
                 [AC_MSG_ERROR([starpu.h does not compile: install the package libstarpu-dev])])
  CPPFLAGS=$scree_saved_CPPFLAGS
])
