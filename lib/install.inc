# The shared library, its headers, and its files for pkg-config and CMake. The apps link statically, so they run
# anywhere.
lib_LTLIBRARIES = lib/libscree.la
lib_libscree_la_SOURCES =
# This file does not exist: its name makes Automake link as C++.
nodist_EXTRA_lib_libscree_la_SOURCES = lib/none.cpp
lib_libscree_la_LIBADD = $(LIBRARY_PARTS) $(DEPENDENCY_LIBS)
lib_libscree_la_LDFLAGS = -version-info $(ABI_VERSION)

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/scree.pc

cmakedir = $(libdir)/cmake/scree
cmake_DATA = lib/scree-config.cmake lib/scree-config-version.cmake
EXTRA_DIST += lib/scree-config.cmake.in
CLEANFILES += lib/scree-config.cmake

# Only make knows the directories in full.
lib/scree-config.cmake: lib/scree-config.cmake.in Makefile
	$(AM_V_GEN)$(SED) -e 's|@cmakedir[@]|$(cmakedir)|' -e 's|@includedir[@]|$(includedir)|' \
	  -e 's|@PUBLIC_FLAGS[@]|$(PUBLIC_FLAGS)|' $(top_srcdir)/lib/scree-config.cmake.in >$@

# With the .la file, libtool would link a user's program to each of Scree's dependencies.
install-exec-hook:
	rm -f '$(DESTDIR)$(libdir)/libscree.la'

install-data-local:
	@for header in $(PUBLIC_FILES); do \
	  target='$(DESTDIR)$(includedir)'/scree/$${header#lib/scree/}; \
	  $(MKDIR_P) "$${target%/*}" && $(INSTALL_DATA) $(top_srcdir)/$$header "$$target" || exit 1; \
	done

uninstall-local:
	rm -rf '$(DESTDIR)$(includedir)/scree'
	rm -f '$(DESTDIR)$(libdir)'/libscree.so*
