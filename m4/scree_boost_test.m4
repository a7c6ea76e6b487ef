# Finds Boost.Test, which only `make check` needs.
AC_DEFUN([SCREE_BOOST_TEST], [
  AC_MSG_CHECKING([for Boost.Test])
  scree_saved_LIBS=$LIBS
  LIBS="-lboost_unit_test_framework $LIBS"
  AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[#include <boost/test/detail/config.hpp>]])],
    [scree_tests=yes],
    [scree_tests="no: install the package libboost-test-dev"])
  LIBS=$scree_saved_LIBS
  AC_MSG_RESULT([$scree_tests])
  AM_CONDITIONAL([HAVE_BOOST_TEST], [test "$scree_tests" = yes])
])
