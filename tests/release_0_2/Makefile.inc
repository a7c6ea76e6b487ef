EXTRA_PROGRAMS += tests/release_0_2/program
tests_release_0_2_program_SOURCES = tests/release_0_2/program.cpp
tests_release_0_2_program_CPPFLAGS = -I$(top_srcdir) -I$(top_srcdir)/lib -Ilib
OLD_PROGRAM = tests/release_0_2/program$(EXEEXT)
$(tests_release_0_2_program_OBJECTS): CXXFLAGS += -O1 -ffp-contract=off
$(tests_release_0_2_program_OBJECTS): scree/.made
EXTRA_DIST += tests/release_0_2/printed.txt
