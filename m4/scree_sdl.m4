# The window needs SDL2's headers. Its library is loaded at run time, so it is not linked.
AC_DEFUN([SCREE_WITH_SDL], [
  AC_ARG_WITH([sdl], [AS_HELP_STRING([--without-sdl], [leave the window out])])
  scree_sdl=no
  AS_IF([test "$with_sdl" != no], [
    AS_IF([$PKG_CONFIG --exists sdl2 || test "$with_sdl" = yes], [
      SCREE_MODULE([SDL], [sdl2], [libsdl2-dev])
      SCREE_STOP_IF_MISSING
      SDL_CFLAGS="$SDL_CFLAGS -DSCREE_SDL"
      scree_sdl=yes
    ], [scree_sdl="no: it needs libsdl2-dev"])
  ])
])
