EXTRA_PROGRAMS += tests/release_0_2/program
tests_release_0_2_program_SOURCES = tests/release_0_2/program.cpp
OLD_PROGRAM = tests/release_0_2/program$(EXEEXT)
$(tests_release_0_2_program_OBJECTS): CXXFLAGS += -O1 -ffp-contract=off
EXTRA_DIST += tests/release_0_2/printed.txt
