# The shared library, its headers and its pkg-config file. The apps link the static one, so they run anywhere.
SHARED_LIBRARY = libscree.so.$(PACKAGE_VERSION)
SONAME = libscree.so.$(ABI_VERSION)
CLEANFILES += lib/$(SHARED_LIBRARY)

all-local: lib/$(SHARED_LIBRARY)

lib/$(SHARED_LIBRARY): lib/libscree.a
	$(AM_V_GEN)$(CXX) -shared $(AM_CXXFLAGS) $(CXXFLAGS) $(LDFLAGS) -Wl,-soname,$(SONAME) -o $@ \
	  -Wl,--whole-archive lib/libscree.a -Wl,--no-whole-archive $(DEPENDENCY_LIBS) $(LIBS)

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/scree.pc

install-exec-local: lib/$(SHARED_LIBRARY)
	$(MKDIR_P) '$(DESTDIR)$(libdir)'
	$(INSTALL_PROGRAM) lib/$(SHARED_LIBRARY) '$(DESTDIR)$(libdir)'
	cd '$(DESTDIR)$(libdir)' && ln -sf $(SHARED_LIBRARY) $(SONAME) && ln -sf $(SONAME) libscree.so

install-data-local:
	@for header in $(PUBLIC_FILES); do \
	  target='$(DESTDIR)$(includedir)'/scree/$${header#lib/scree/}; \
	  $(MKDIR_P) "$${target%/*}" && $(INSTALL_DATA) $(top_srcdir)/$$header "$$target" || exit 1; \
	done

uninstall-local:
	rm -rf '$(DESTDIR)$(includedir)/scree'
	cd '$(DESTDIR)$(libdir)' && rm -f $(SHARED_LIBRARY) $(SONAME) libscree.so
