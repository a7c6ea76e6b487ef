EXTRA_PROGRAMS += bench/bench
bench_bench_SOURCES = \
  bench/groups.hpp \
  bench/main.cpp \
  bench/percolation.cpp \
  bench/sandpile.cpp \
  bench/wave.cpp

.PHONY: bench
bench: bench/bench$(EXEEXT)
	bench/bench$(EXEEXT) $(BENCH)
