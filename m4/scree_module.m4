# SCREE_MODULE(PREFIX, PKG-CONFIG MODULE, DEBIAN PACKAGE)
# Sets PREFIX_CFLAGS, PREFIX_LIBS and PREFIX_VERSION, or notes the package as missing.
AC_DEFUN([SCREE_MODULE], [
  PKG_CHECK_MODULES([$1], [$2], [], [SCREE_MISSING([$2], [$3])])
  $1_VERSION=`$PKG_CONFIG --modversion "$2" 2>/dev/null`
  # Their headers' warnings are not ours to mend.
  $1_CFLAGS=`echo " $$1_CFLAGS" | sed 's/ -I/ -isystem /g'`
])
