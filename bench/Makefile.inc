EXTRA_PROGRAMS += bench/bench
bench_bench_SOURCES = bench/bench.cpp

.PHONY: bench
bench: bench/bench$(EXEEXT)
	bench/bench$(EXEEXT) $(BENCH)
