# Paths that 0.2.0 installed. Each now gets a copy of retired.hpp.
RETIRED_PATHS = \
  avalanche/chains.hpp \
  avalanche/largest.hpp \
  codelets/relay.hpp \
  codelets/sandpile/burn.hpp \
  codelets/sandpile/masked_multigrid.hpp \
  codelets/sandpile/multigrid.hpp \
  engine/balance.hpp \
  engine/border.hpp \
  engine/engine.hpp \
  engine/fit.hpp \
  engine/keeper.hpp \
  engine/loops.hpp \
  engine/rule.hpp \
  engine/spread.hpp \
  engine/stretch.hpp \
  engine/tile_data.hpp \
  engine/tile_store.hpp \
  engine/tile_task.hpp \
  engine/watch.hpp \
  io/png_read.hpp \
  io/trace_sort.hpp \
  io/trace_spool.hpp \
  runtime/bands.hpp \
  runtime/witness.hpp \
  sandpile/head_start/apply_guess.hpp \
  sandpile/head_start/finish.hpp \
  sandpile/head_start/fold.hpp \
  sandpile/head_start/forecast.hpp \
  sandpile/head_start/ladder.hpp \
  sandpile/head_start/levels.hpp \
  sandpile/head_start/masked_poisson.hpp \
  sandpile/head_start/payoff.hpp \
  sandpile/head_start/poisson.hpp \
  sandpile/head_start/potential.hpp \
  sandpile/head_start/proof.hpp \
  sandpile/head_start/recurrent.hpp \
  sandpile/head_start/resample.hpp \
  sandpile/head_start/shore.hpp \
  sandpile/mirror.hpp \
  sandpile/rule.hpp \
  sandpile/toppling.hpp \
  stencil/rule.hpp \
  wave/rule.hpp
RETIRED_TEXT = $(top_srcdir)/lib/scree/compat/retired.hpp

install-data-hook:
	@for header in $(RETIRED_PATHS); do \
	  target='$(DESTDIR)$(includedir)'/scree/$$header; \
	  $(MKDIR_P) "$${target%/*}" && $(INSTALL_DATA) $(RETIRED_TEXT) "$$target" || exit 1; \
	done

# For programs that are compiled with -I. -Ilib, without installing. A header that is still there serves itself.
lib/libscree.a: scree/.made
scree/.made: lib/scree/compat/retired.hpp lib/scree/compat/Makefile.inc
	$(AM_V_GEN)for header in $(RETIRED_PATHS); do \
	  case $$header in codelets/*) target=lib/$$header ;; *) target=scree/$$header ;; esac; \
	  test -f $(top_srcdir)/lib/scree/$$header || test -f $(top_srcdir)/$$header || \
	    { $(MKDIR_P) $${target%/*} && $(INSTALL_DATA) $(RETIRED_TEXT) $$target; } || exit 1; \
	done; touch $@

distclean-local:
	rm -rf scree lib/codelets
