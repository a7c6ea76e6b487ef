dist_bin_SCRIPTS = tools/scree-lab
labdir = $(pkgdatadir)/scree_lab
dist_lab_DATA = \
  tools/scree_lab/__init__.py \
  tools/scree_lab/analyse.py \
  tools/scree_lab/avalanche_plots.py \
  tools/scree_lab/bounds.py \
  tools/scree_lab/cli.py \
  tools/scree_lab/errors.py \
  tools/scree_lab/figures.py \
  tools/scree_lab/gantt.py \
  tools/scree_lab/heatmap.py \
  tools/scree_lab/histograms.py \
  tools/scree_lab/idle.py \
  tools/scree_lab/machines.py \
  tools/scree_lab/measurements.py \
  tools/scree_lab/paje.py \
  tools/scree_lab/plan.py \
  tools/scree_lab/processes.py \
  tools/scree_lab/result_plots.py \
  tools/scree_lab/scaling.py \
  tools/scree_lab/simgrid.py \
  tools/scree_lab/simulate.py \
  tools/scree_lab/sweep.py \
  tools/scree_lab/tables.py \
  tools/scree_lab/timing_file.py \
  tools/scree_lab/timing_plots.py
EXTRA_DIST += tools/tests
