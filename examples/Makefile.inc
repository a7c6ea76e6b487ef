EXAMPLES = examples/heat$(EXEEXT) examples/life$(EXEEXT) examples/sandpile$(EXEEXT)
EXTRA_PROGRAMS += examples/heat examples/life examples/sandpile
examples_heat_SOURCES = examples/heat.cpp
examples_life_SOURCES = examples/life.cpp
examples_sandpile_SOURCES = examples/sandpile.cpp
