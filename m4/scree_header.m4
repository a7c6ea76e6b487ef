# SCREE_HEADER(HEADER, DEBIAN PACKAGE)
# For a library that is only headers, with no pkg-config file. Notes the package if it is missing.
AC_DEFUN([SCREE_HEADER], [
  AC_CHECK_HEADER([$1], [], [SCREE_MISSING([$1], [$2])], [ ])
])
