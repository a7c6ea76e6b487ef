# SCREE_HEADER(HEADER, DEBIAN PACKAGE)
# For a library that is only headers, with no pkg-config file. Stops and names the package if it is missing.
AC_DEFUN([SCREE_HEADER], [
  AC_CHECK_HEADER([$1], [], [AC_MSG_ERROR([$1 is missing: install the package $2])], [ ])
])
