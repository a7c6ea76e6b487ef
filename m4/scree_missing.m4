# SCREE_MISSING(WHAT, DEBIAN PACKAGE)
# Notes it for SCREE_STOP_IF_MISSING, so that one run of configure names every package.
AC_DEFUN([SCREE_MISSING], [
  scree_missing="${scree_missing:+$scree_missing, }$1"
  scree_missing_packages="${scree_missing_packages:+$scree_missing_packages }$2"
])

AC_DEFUN([SCREE_STOP_IF_MISSING], [
  AS_CASE([$scree_missing_packages],
          [*' '*], [AC_MSG_ERROR([$scree_missing are missing: install the packages $scree_missing_packages])],
          [?*], [AC_MSG_ERROR([$scree_missing is missing: install the package $scree_missing_packages])])
])
