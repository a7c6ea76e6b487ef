# Stops unless the compiler takes -std=c++20 and has its library.
AC_DEFUN([SCREE_CXX20], [
  CXX="$CXX -std=c++20"
  AC_MSG_CHECKING([for C++20])
  AC_COMPILE_IFELSE(
    [AC_LANG_PROGRAM([[#include <bit>
                       #include <span>]],
                     [[return std::span<int>().size() + std::bit_width(0U);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([a C++20 compiler is missing: install the package g++])])
])
