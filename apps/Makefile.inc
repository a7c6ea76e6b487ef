noinst_LIBRARIES += $(APP_PARTS)
APP_PARTS = apps/libavalanche.a apps/libpercolate.a apps/libsandpile.a apps/libwave.a apps/libcommon.a
APP_OBJECTS = $(apps_libavalanche_a_OBJECTS) $(apps_libpercolate_a_OBJECTS) $(apps_libsandpile_a_OBJECTS) \
  $(apps_libwave_a_OBJECTS) $(apps_libcommon_a_OBJECTS)

apps_libavalanche_a_SOURCES = \
  apps/avalanche/app.cpp \
  apps/avalanche/app.hpp \
  apps/avalanche/report.cpp \
  apps/avalanche/report.hpp \
  apps/avalanche/request.cpp \
  apps/avalanche/request.hpp

apps_libcommon_a_SOURCES = \
  apps/common/app_run.cpp \
  apps/common/app_run.hpp \
  apps/common/command_line.cpp \
  apps/common/command_line.hpp \
  apps/common/digest.cpp \
  apps/common/digest.hpp \
  apps/common/easypap_flags.cpp \
  apps/common/easypap_flags.hpp \
  apps/common/file_roles.cpp \
  apps/common/file_roles.hpp \
  apps/common/frames.cpp \
  apps/common/frames.hpp \
  apps/common/input.cpp \
  apps/common/input.hpp \
  apps/common/json_report.cpp \
  apps/common/json_report.hpp \
  apps/common/lattice_flags.cpp \
  apps/common/lattice_flags.hpp \
  apps/common/launch.cpp \
  apps/common/launch.hpp \
  apps/common/numbers.cpp \
  apps/common/numbers.hpp \
  apps/common/overlay.cpp \
  apps/common/overlay.hpp \
  apps/common/progress_bar.cpp \
  apps/common/progress_bar.hpp \
  apps/common/screen.cpp \
  apps/common/screen.hpp \
  apps/common/shared_flags.cpp \
  apps/common/shared_flags.hpp \
  apps/common/signals.cpp \
  apps/common/signals.hpp \
  apps/common/window.cpp \
  apps/common/window.hpp

apps_libpercolate_a_SOURCES = \
  apps/percolate/app.cpp \
  apps/percolate/app.hpp \
  apps/percolate/report.cpp \
  apps/percolate/report.hpp \
  apps/percolate/request.cpp \
  apps/percolate/request.hpp

apps_libsandpile_a_SOURCES = \
  apps/sandpile/app.cpp \
  apps/sandpile/app.hpp \
  apps/sandpile/files.cpp \
  apps/sandpile/files.hpp \
  apps/sandpile/operands.cpp \
  apps/sandpile/operands.hpp \
  apps/sandpile/report.cpp \
  apps/sandpile/report.hpp \
  apps/sandpile/request.cpp \
  apps/sandpile/request.hpp

apps_libwave_a_SOURCES = \
  apps/wave/app.cpp \
  apps/wave/app.hpp \
  apps/wave/files.cpp \
  apps/wave/files.hpp \
  apps/wave/medium_flags.cpp \
  apps/wave/medium_flags.hpp \
  apps/wave/request.cpp \
  apps/wave/request.hpp

# Every app's digest scans with the sandpile's kernel.
SCAN_OBJECT = codelets/sandpile/scan.lo
CORE_LIBS = lib/libcore.la $(DEPENDENCY_LIBS)

bin_PROGRAMS = apps/asandpile apps/avalanches apps/percolation apps/ssandpile apps/wave2d
apps_asandpile_SOURCES = apps/asandpile.cpp
apps_asandpile_LDADD = apps/libsandpile.a apps/libcommon.a lib/libsandpile.la $(CORE_LIBS)
apps_avalanches_SOURCES = apps/avalanches.cpp
apps_avalanches_LDADD = apps/libavalanche.a apps/libcommon.a lib/libavalanche.la $(SCAN_OBJECT) \
  lib/scree/sandpile/domain.lo lib/scree/sandpile/heights.lo lib/scree/sandpile/picture.lo \
  lib/scree/sandpile/true_geometry.lo $(CORE_LIBS)
apps_percolation_SOURCES = apps/percolation.cpp
apps_percolation_LDADD = apps/libpercolate.a apps/libcommon.a lib/libpercolation.la $(SCAN_OBJECT) $(CORE_LIBS)
apps_ssandpile_SOURCES = apps/ssandpile.cpp
apps_ssandpile_LDADD = apps/libsandpile.a apps/libcommon.a lib/libsandpile.la $(CORE_LIBS)
apps_wave2d_SOURCES = apps/wave2d.cpp
apps_wave2d_LDADD = apps/libwave.a apps/libcommon.a lib/libwave.la $(SCAN_OBJECT) $(CORE_LIBS)

if HAVE_HELP2MAN
man1_MANS = apps/asandpile.1 apps/avalanches.1 apps/percolation.1 apps/ssandpile.1 apps/wave2d.1
CLEANFILES += $(man1_MANS)
$(man1_MANS): $(bin_PROGRAMS)
	$(AM_V_GEN)app=$@; app=$${app%.1}$(EXEEXT); \
	  $(HELP2MAN) --no-info --name="$$($$app --help | sed -n '1s/\.$$//p')" --output=$@ $$app
endif

# For scripts/build-simulator. SimGrid loads a program once for each rank, as a shared library, and starts it at
# StarPU's `main`. Its own is renamed only after compiling, so that it still need not return a value.
.PHONY: simulated-parts simulated-program
simulated-parts: lib/libscree.a $(APP_PARTS) scree/.made
simulated-program:
	$(filter-out -DSCREE_WITHOUT_OLD_NAMES,$(CXXCOMPILE)) $(PUBLIC_FLAGS) -c "$$SOURCE" -o "$$PROGRAM.o"
	objcopy --redefine-sym main=scree_program_main "$$PROGRAM.o"
	$(CXX) $(AM_CXXFLAGS) -shared -Wl,-Bsymbolic,-u,main,-u,starpu_main,-u,_starpu_mpi_simgrid_init,--as-needed \
	  -o "$$PROGRAM" "$$PROGRAM.o" $(APP_PARTS) lib/libscree.a $(DEPENDENCY_LIBS) $(STARPU_LIBS) -Wl,-z,defs
