EXAMPLES = examples/heat$(EXEEXT) examples/life$(EXEEXT) examples/sandpile$(EXEEXT)
EXTRA_PROGRAMS += examples/heat examples/life examples/sandpile
examples_heat_SOURCES = examples/heat.cpp
examples_life_SOURCES = examples/life.cpp
examples_sandpile_SOURCES = examples/sandpile.cpp

examplesdir = $(docdir)/examples
dist_examples_DATA = examples/heat.cpp examples/life.cpp examples/sandpile.cpp
