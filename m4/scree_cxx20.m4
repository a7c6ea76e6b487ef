# Stops unless the compiler takes -std=c++20 and has its library.
AC_DEFUN([SCREE_CXX20], [
  scree_compiler=$CXX
  CXX="$CXX -std=c++20"
  AC_MSG_CHECKING([for C++20])
  AC_COMPILE_IFELSE(
    [AC_LANG_PROGRAM([[#include <bit>
                       #include <span>]],
                     [[return std::span<int>().size() + std::bit_width(0U);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([Scree needs C++20, which $scree_compiler lacks: set CXX to a compiler such as GCC 12 (package g++)])])
])
