# With nvcc, `make check` compiles the CUDA kernels. The apps use them if StarPU has CUDA too.
AC_DEFUN([SCREE_WITH_CUDA], [
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--without-cuda], [leave CUDA out])])
  AC_ARG_VAR([NVCC], [the CUDA compiler])
  AC_ARG_VAR([NVCCFLAGS], [its flags; the default suits every GPU from Turing on])
  : "${NVCCFLAGS=-O3 -arch=sm_75}"
  AS_IF([test "$with_cuda" = no], [NVCC=],
        [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:${CUDA_HOME:-/usr/local/cuda}/bin])])
  AS_IF([test -n "$NVCC"], [
    AC_MSG_CHECKING([whether $NVCC compiles C++20])
    echo '#include <span>' >conftest.cu
    "$NVCC" -std=c++20 $NVCCFLAGS -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1 || NVCC=
    AS_IF([test -n "$NVCC"], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    rm -f conftest.cu conftest.o
  ])
  AS_IF([test -z "$NVCC"], [scree_cuda="no: it needs the nvcc of CUDA 12 or later"],
        [test "$scree_starpu_cuda" != yes], [scree_cuda="compiled only: scripts/build-starpu makes a StarPU with CUDA"],
        [scree_cuda=yes
         scree_nvcc=`readlink -f "$NVCC"`
         scree_cuda_dir=${scree_nvcc%/bin/*}
         AC_SUBST([CUDA_CFLAGS], ["-DSCREE_CUDA -idirafter $scree_cuda_dir/include"])
         AC_SUBST([CUDA_LIBS], ["-L$scree_cuda_dir/lib64 -Wl,-rpath,$scree_cuda_dir/lib64 -lcudart"])])
  AM_CONDITIONAL([HAVE_NVCC], [test -n "$NVCC"])
  AM_CONDITIONAL([WITH_CUDA], [test "$scree_cuda" = yes])
])
