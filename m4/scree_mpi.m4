# Ranks need MPI, and the StarPU-MPI that goes with this StarPU and that MPI.
AC_DEFUN([SCREE_WITH_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave MPI out])])
  AC_ARG_VAR([MPICC], [the compiler wrapper of the MPI to use; the default is mpicc, or else pkg-config's mpi-c])
  scree_mpi=no
  scree_starpu_mpi=starpumpi-${scree_starpu_module@%:@starpu-}
  AS_IF([test "$scree_simulated" = yes], [
    scree_mpi=simulated
    MPI_CFLAGS="-isystem `$PKG_CONFIG --variable=prefix simgrid`/include/smpi"
    MPI_LIBS=`$PKG_CONFIG --libs "$scree_starpu_mpi"`
  ], [test "$with_mpi" != no], [
    AS_IF([! $PKG_CONFIG --exists "$scree_starpu_mpi"], [scree_mpi="no: this StarPU has none"], [
      # A wrapper comes first, since it is what `module load` changes.
      SCREE_MPI_TRY([`${MPICC:-mpicc} -show 2>/dev/null`], [${MPICC:-mpicc}])
      AS_IF([test -z "$MPI_LIBS$MPICC" && $PKG_CONFIG --exists mpi-c],
            [SCREE_MPI_TRY([`$PKG_CONFIG --cflags --libs mpi-c`], [mpi-c.pc])])
    ])
    AS_IF([test -z "$MPI_LIBS" && test "$with_mpi" = yes], [AC_MSG_ERROR([MPI: ${scree_mpi@%:@no: }])])
  ])
  AC_SUBST([MPI_CFLAGS])
  AC_SUBST([MPI_LIBS])
])

# SCREE_MPI_TRY(FLAGS, WHERE THEY ARE FROM)
# Sets scree_mpi, and if they work, MPI_CFLAGS and MPI_LIBS.
AC_DEFUN([SCREE_MPI_TRY], [
  AC_MSG_CHECKING([for MPI, by $2])
  MPI_CFLAGS="-DSCREE_MPI -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX"
  MPI_LIBS=`$PKG_CONFIG --libs "$scree_starpu_mpi"`
  for scree_flag in $1; do
    AS_CASE([$scree_flag],
            [-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${scree_flag@%:@-I}"],
            [-L*|-l*|-Wl,-rpath*|-Wl,/*|-Wl,--enable-new-dtags], [MPI_LIBS="$MPI_LIBS $scree_flag"])
  done
  scree_saved_CPPFLAGS=$CPPFLAGS
  scree_saved_LIBS=$LIBS
  CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS $MPI_CFLAGS"
  LIBS="$MPI_LIBS $STARPU_LIBS $LIBS"
  # Two MPIs in one program link, and then crash.
  AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[#include <starpu_mpi.h>]], [[return MPI_Finalize() + starpu_mpi_shutdown();]])],
    [AS_IF([test "`ldd conftest$EXEEXT 2>/dev/null | grep -cE '/libmpi(ch)?\.so'`" -gt 1],
           [scree_mpi="no: this StarPU was built with another MPI than $2; scripts/build-starpu makes one for it"],
           [scree_mpi=yes])],
    [AS_IF([test "$scree_mpi" = no], [scree_mpi="no: it needs libopenmpi-dev, or MPICC"])])
  CPPFLAGS=$scree_saved_CPPFLAGS
  LIBS=$scree_saved_LIBS
  AS_IF([test "$scree_mpi" != yes], [MPI_CFLAGS= MPI_LIBS=])
  AC_MSG_RESULT([$scree_mpi])
])
