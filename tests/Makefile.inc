# Both the tests and the soak run these.
LATTICE_TRIALS = tests/soak/libtrials.a
EXTRA_LIBRARIES = tests/soak/libtrials.a
tests_soak_libtrials_a_SOURCES = tests/soak/lattice_trials.cpp

EXTRA_PROGRAMS += tests/scree_tests
tests_scree_tests_SOURCES = \
  tests/apps/avalanches_test.cpp \
  tests/apps/checkpoint_test.cpp \
  tests/apps/easypap_test.cpp \
  tests/apps/environment_test.cpp \
  tests/apps/group_test.cpp \
  tests/apps/lattices_test.cpp \
  tests/apps/limits_test.cpp \
  tests/apps/nothing_lost_test.cpp \
  tests/apps/observers_test.cpp \
  tests/apps/percolation_test.cpp \
  tests/apps/plate_test.cpp \
  tests/apps/published_files_test.cpp \
  tests/apps/ranks_test.cpp \
  tests/apps/sandpile_files_test.cpp \
  tests/apps/sandpile_test.cpp \
  tests/apps/wave_test.cpp \
  tests/avalanche/drive_test.cpp \
  tests/avalanche/kernel_test.cpp \
  tests/avalanche/models_test.cpp \
  tests/avalanche/plain.hpp \
  tests/device/emulation_test.cpp \
  tests/device/mixes_test.cpp \
  tests/device/sharing_test.cpp \
  tests/engine/engine_test.cpp \
  tests/engine/halo_exchange_test.cpp \
  tests/engine/planner_test.cpp \
  tests/engine/scheduling_test.cpp \
  tests/geometry/geometry_test.cpp \
  tests/io/array_files_test.cpp \
  tests/io/arrays.hpp \
  tests/io/npy_read_test.cpp \
  tests/io/output_test.cpp \
  tests/io/paje_test.cpp \
  tests/io/pictures_test.cpp \
  tests/io/png_encoder.hpp \
  tests/io/printed_arrays_test.cpp \
  tests/io/text_read_test.cpp \
  tests/io/timing_test.cpp \
  tests/layers_test.cpp \
  tests/main.cpp \
  tests/percolation/bits_test.cpp \
  tests/percolation/lattice_test.cpp \
  tests/release_0_2/program_test.cpp \
  tests/runtime/surroundings_test.cpp \
  tests/runtime/tasks_test.cpp \
  tests/sandpile/answers_test.cpp \
  tests/sandpile/bits_test.cpp \
  tests/sandpile/checkpoint_test.cpp \
  tests/sandpile/domain_test.cpp \
  tests/sandpile/group_test.cpp \
  tests/sandpile/head_start_test.cpp \
  tests/sandpile/lattices_test.cpp \
  tests/sandpile/masked_pile.hpp \
  tests/sandpile/stabilise_test.cpp \
  tests/sandpile/symmetry_test.cpp \
  tests/sandpile/topple_test.cpp \
  tests/sandpile/variants_test.cpp \
  tests/stencil/checks.hpp \
  tests/stencil/examples_test.cpp \
  tests/stencil/fields_test.cpp \
  tests/stencil/job_rules.hpp \
  tests/stencil/job_trials.hpp \
  tests/stencil/jobs_test.cpp \
  tests/stencil/plain_job.hpp \
  tests/stencil/programs.hpp \
  tests/stencil/programs_test.cpp \
  tests/stencil/reference.hpp \
  tests/stencil/rules.hpp \
  tests/stencil/stencil_test.cpp \
  tests/stencil/stopping_test.cpp \
  tests/stencil/trials.hpp \
  tests/support/answers.hpp \
  tests/support/command.hpp \
  tests/support/devices.hpp \
  tests/support/graph_domain.hpp \
  tests/support/graph_pile.hpp \
  tests/support/kernel_checks.hpp \
  tests/support/lattice_kernel_checks.hpp \
  tests/support/npy.hpp \
  tests/support/percolation_reference.hpp \
  tests/support/piles.hpp \
  tests/support/plate_notes.hpp \
  tests/support/png.hpp \
  tests/support/random.hpp \
  tests/support/ranks.hpp \
  tests/support/read_back.hpp \
  tests/support/reference.hpp \
  tests/support/scratch.hpp \
  tests/support/stopped_piles.hpp \
  tests/support/symmetries.hpp \
  tests/support/targets.hpp \
  tests/support/wave_media.hpp \
  tests/support/wave_reference.hpp \
  tests/wave/defaults_test.cpp \
  tests/wave/plate_test.cpp \
  tests/wave/solve_test.cpp
TEST_DEFINES = -DBOOST_TEST_DYN_LINK -DSCREE_SOURCE_DIR='"$(abs_top_srcdir)"' \
  -DSCREE_BUILD_DIR='"$(abs_top_builddir)"' -DSCREE_CXX='"$(CXX)"'
tests_scree_tests_CPPFLAGS = $(AM_CPPFLAGS) $(TEST_DEFINES)
tests_scree_tests_LDADD = $(LATTICE_TRIALS) $(APP_PARTS) $(LDADD) -lboost_unit_test_framework

# Libraries that the tests have the apps load.
TEST_PLUGINS = tests/plugins/long_name.so tests/plugins/own_scheduler.so
EXTRA_DIST += tests/plugins/long_name.cpp tests/plugins/own_scheduler.cpp
CLEANFILES += $(TEST_PLUGINS)
LINK_PLUGIN = $(MKDIR_P) tests/plugins && $(CXX) -shared -fPIC $(STARPU_CFLAGS) $(LDFLAGS) -o $@
tests/plugins/long_name.so: tests/plugins/long_name.cpp
	$(AM_V_GEN)$(LINK_PLUGIN) $(top_srcdir)/tests/plugins/long_name.cpp $(LIBS)
tests/plugins/own_scheduler.so: tests/plugins/own_scheduler.cpp
	$(AM_V_GEN)$(LINK_PLUGIN) $(top_srcdir)/tests/plugins/own_scheduler.cpp $(STARPU_LIBS)

EXTRA_PROGRAMS += tests/soak/soak
tests_soak_soak_SOURCES = tests/soak/main.cpp tests/soak/support.hpp tests/soak/trials.cpp tests/soak/trials.hpp
tests_soak_soak_LDADD = $(LATTICE_TRIALS) $(LDADD)
EXTRA_DIST += tests/data tests/leaks.txt

.PHONY: soak
soak: tests/soak/soak$(EXEEXT) $(bin_PROGRAMS)
	$(top_srcdir)/scripts/soak tests/soak/soak$(EXEEXT)
	$(top_srcdir)/scripts/check-schedulers apps

# The same tests on a library with ASan and UBSan, but for those that only run other programs or would take too long.
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
EXTRA_LIBRARIES += lib/libsanitized.a
lib_libsanitized_a_SOURCES = $(LIBRARY_FILES)
lib_libsanitized_a_LIBADD = $(CUDA_OBJECT:cuda_kernels.lo=.libs/cuda_kernels.o)
lib_libsanitized_a_DEPENDENCIES = $(CUDA_OBJECT)
lib_libsanitized_a_CXXFLAGS = -fPIC -pthread $(OPENMP_CXXFLAGS) $(SANITIZERS)
CLEANFILES += $(EXTRA_LIBRARIES) tests/sanitized_tests$(EXEEXT)
SANITIZED_PROGRAMS_OBJECT = codelets/lib_libsanitized_a-programs.$(OBJEXT)
$(SANITIZED_PROGRAMS_OBJECT): $(KERNEL_FILES)
SANITIZED_OPENCL_RULE_OBJECT = lib/scree/stencil/lib_libsanitized_a-opencl_kernel.$(OBJEXT)
$(SANITIZED_OPENCL_RULE_OBJECT): $(STENCIL_KERNEL_FILES)
# Tracking the scope of each vector temporary makes the kernels many times slower to compile and to run.
$(filter codelets/%,$(lib_libsanitized_a_OBJECTS)): private CXXFLAGS += -fno-sanitize-address-use-after-scope

tests/sanitized_tests$(EXEEXT): $(tests_scree_tests_OBJECTS) $(LATTICE_TRIALS) $(APP_PARTS) lib/libsanitized.a
	$(AM_V_GEN)$(CXX) $(AM_CXXFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $(tests_scree_tests_OBJECTS) $(LATTICE_TRIALS) $(APP_PARTS) \
	  lib/libsanitized.a $(DEPENDENCY_LIBS) -lboost_unit_test_framework $(LIBS)

.PHONY: check-sanitized
check-sanitized: tests/sanitized_tests$(EXEEXT) $(bin_PROGRAMS)
	LSAN_OPTIONS=suppressions=$(abs_top_srcdir)/tests/leaks.txt:print_suppressions=0 \
	  tests/sanitized_tests$(EXEEXT) --report_level=no --catch_system_errors=no -t '!*_apps' -t '!@long' $(TEST_FLAGS)

# Boost.Test and CLI11 take three times as long to compile at -O3, and gain nothing by it.
$(tests_scree_tests_OBJECTS) $(tests_soak_soak_OBJECTS) $(tests_soak_libtrials_a_OBJECTS) $(APP_OBJECTS) \
  $(lib_libsanitized_a_OBJECTS): \
  private CXXFLAGS += -O1

if HAVE_BOOST_TEST
check-local: tests/scree_tests$(EXEEXT) tests/soak/soak$(EXEEXT) $(bin_PROGRAMS) $(CUDA_CHECK) \
  $(EXAMPLES) $(STENCIL_CHECKS) $(OLD_PROGRAM) $(TEST_PLUGINS)
	tests/scree_tests$(EXEEXT) --report_level=no --catch_system_errors=no $(TEST_FLAGS)
else
check-local:
	@echo "The tests need Boost.Test: install the package libboost-test-dev, then configure again." >&2
	@exit 1
endif
