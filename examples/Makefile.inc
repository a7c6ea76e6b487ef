EXAMPLES = examples/acoustic$(EXEEXT) examples/gray_scott$(EXEEXT) examples/heat$(EXEEXT) \
  examples/heat_3d$(EXEEXT) examples/ising$(EXEEXT) examples/jacobi$(EXEEXT) examples/life$(EXEEXT) \
  examples/sandpile$(EXEEXT)
EXTRA_PROGRAMS += examples/acoustic examples/gray_scott examples/heat examples/heat_3d examples/ising \
  examples/jacobi examples/life examples/sandpile
examples_acoustic_SOURCES = examples/acoustic.cpp
examples_gray_scott_SOURCES = examples/gray_scott.cpp
examples_heat_SOURCES = examples/heat.cpp
examples_heat_3d_SOURCES = examples/heat_3d.cpp
examples_ising_SOURCES = examples/ising.cpp
examples_jacobi_SOURCES = examples/jacobi.cpp
examples_life_SOURCES = examples/life.cpp
examples_sandpile_SOURCES = examples/sandpile.cpp

examplesdir = $(docdir)/examples
dist_examples_DATA = examples/acoustic.cpp examples/gray_scott.cpp examples/heat.cpp examples/heat_3d.cpp \
  examples/ising.cpp examples/jacobi.cpp examples/life.cpp examples/sandpile.cpp examples/gallery.py \
  examples/tour.ipynb
