# OpenCL needs its headers, and a StarPU that was built with it.
AC_DEFUN([SCREE_WITH_OPENCL], [
  AC_ARG_WITH([opencl], [AS_HELP_STRING([--without-opencl], [leave OpenCL out])])
  AS_IF([test "$with_opencl" = no], [scree_opencl=no],
        [test "$scree_starpu_opencl" != yes], [scree_opencl="no: this StarPU has none"],
        [PKG_CHECK_MODULES([OPENCL], [OpenCL], [scree_opencl=yes],
                           [scree_opencl="no: install the package ocl-icd-opencl-dev"])])
  AS_IF([test "$scree_opencl" = yes], [OPENCL_CFLAGS="$OPENCL_CFLAGS -DSCREE_OPENCL -DCL_TARGET_OPENCL_VERSION=120"])
])
