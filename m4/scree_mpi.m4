# Ranks need MPI, and the StarPU-MPI that goes with this StarPU.
AC_DEFUN([SCREE_WITH_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave MPI out])])
  scree_mpi=no
  AS_IF([test "$with_mpi" != no], [
    scree_mpi_modules="starpumpi-${scree_starpu_module@%:@starpu-} mpi-c"
    AS_IF([$PKG_CONFIG --exists "$scree_mpi_modules" || test "$with_mpi" = yes], [
      SCREE_MODULE([MPI], [$scree_mpi_modules], [libopenmpi-dev])
      MPI_CFLAGS="$MPI_CFLAGS -DSCREE_MPI -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX"
      scree_mpi=yes
    ], [scree_mpi="no: it needs libopenmpi-dev, and a StarPU with MPI"])
  ])
])
