# The library in parts. Each app links only those that it needs, so that it builds sooner.
LIBRARY_PARTS = lib/libcore.la lib/libavalanche.la lib/libpercolation.la lib/libsandpile.la lib/libstencil.la \
  lib/libwave.la lib/libcompat.la
LIBRARY_FILES = $(lib_libcore_la_SOURCES) $(lib_libavalanche_la_SOURCES) $(lib_libpercolation_la_SOURCES) \
  $(lib_libsandpile_la_SOURCES) $(lib_libstencil_la_SOURCES) $(lib_libwave_la_SOURCES) \
  $(lib_libcompat_la_SOURCES)
LIBRARY_OBJECTS = $(lib_libcore_la_OBJECTS) $(lib_libavalanche_la_OBJECTS) $(lib_libpercolation_la_OBJECTS) \
  $(lib_libsandpile_la_OBJECTS) $(lib_libstencil_la_OBJECTS) $(lib_libwave_la_OBJECTS) \
  $(lib_libcompat_la_OBJECTS)
noinst_LTLIBRARIES = $(LIBRARY_PARTS)
lib_libcore_la_LIBADD = $(CUDA_OBJECT)

# These run once, on little data, and compile a third sooner at -O1.
COLD_OBJECTS = lib/scree/io/palette.lo lib/scree/io/text_notes.lo lib/scree/io/timing_csv.lo \
  lib/scree/runtime/control_group.lo lib/scree/runtime/core_share.lo lib/scree/runtime/device_setup.lo \
  lib/scree/runtime/devices.lo lib/scree/runtime/gpu_choice.lo lib/scree/runtime/model_files.lo \
  lib/scree/runtime/scheduler.lo lib/scree/runtime/starpu_variables.lo lib/scree/runtime/startup.lo
$(COLD_OBJECTS): private CXXFLAGS += -O1

# For the tests, and for programs that use Scree without installing it. It is made under another name, since
# linking libscree.la clears .libs/libscree.*, where libtool would unpack the parts.
noinst_DATA = lib/libscree.a
CLEANFILES += lib/libscree.a
lib/libscree.a: $(LIBRARY_PARTS)
	$(AM_V_GEN)$(LIBTOOL) $(AM_V_lt) --tag=CXX --mode=link $(CXX) -o lib/libwhole.a $(LIBRARY_PARTS) && \
	  mv lib/libwhole.a $@

lib_libcore_la_SOURCES = \
  codelets/cuda_kernels.hpp \
  codelets/dialect.h \
  codelets/double_buffer.hpp \
  codelets/instruction_set.cpp \
  codelets/instruction_set.hpp \
  codelets/kernels.h \
  codelets/pinned-inl.hpp \
  codelets/programs.cpp \
  codelets/programs.hpp \
  lib/scree/device/cuda.cpp \
  lib/scree/device/cuda.hpp \
  lib/scree/device/opencl.cpp \
  lib/scree/device/opencl.hpp \
  lib/scree/device/queue.hpp \
  lib/scree/engine/backend.hpp \
  lib/scree/engine/balance.cpp \
  lib/scree/engine/balance.hpp \
  lib/scree/engine/checkpointer.cpp \
  lib/scree/engine/checkpointer.hpp \
  lib/scree/engine/distributed_grid.cpp \
  lib/scree/engine/distributed_grid.hpp \
  lib/scree/engine/driver.cpp \
  lib/scree/engine/driver.hpp \
  lib/scree/engine/epoch.cpp \
  lib/scree/engine/epoch.hpp \
  lib/scree/engine/halo_exchange.cpp \
  lib/scree/engine/halo_exchange.hpp \
  lib/scree/engine/halo_links.cpp \
  lib/scree/engine/halo_links.hpp \
  lib/scree/engine/halo_transfers.cpp \
  lib/scree/engine/halo_transfers.hpp \
  lib/scree/engine/hooks.cpp \
  lib/scree/engine/hooks.hpp \
  lib/scree/engine/kernel.hpp \
  lib/scree/engine/loops.cpp \
  lib/scree/engine/plan.hpp \
  lib/scree/engine/planner.cpp \
  lib/scree/engine/planner.hpp \
  lib/scree/engine/rounds.cpp \
  lib/scree/engine/rounds.hpp \
  lib/scree/engine/simulation.cpp \
  lib/scree/engine/simulation.hpp \
  lib/scree/engine/task_graph.cpp \
  lib/scree/engine/task_setup.cpp \
  lib/scree/engine/task_setup.hpp \
  lib/scree/engine/tile_data.cpp \
  lib/scree/engine/tile_data.hpp \
  lib/scree/engine/tile_store.cpp \
  lib/scree/engine/tile_store.hpp \
  lib/scree/engine/tile_task.cpp \
  lib/scree/engine/tile_task.hpp \
  lib/scree/geometry/boundary.hpp \
  lib/scree/geometry/error.hpp \
  lib/scree/geometry/grid.cpp \
  lib/scree/geometry/grid.hpp \
  lib/scree/geometry/ownership.cpp \
  lib/scree/geometry/ownership.hpp \
  lib/scree/geometry/rect.hpp \
  lib/scree/geometry/rows.hpp \
  lib/scree/geometry/tiling.hpp \
  lib/scree/geometry/transpose.cpp \
  lib/scree/geometry/transpose.hpp \
  lib/scree/geometry/view.hpp \
  lib/scree/io/array_reader.cpp \
  lib/scree/io/array_reader.hpp \
  lib/scree/io/array_writer.cpp \
  lib/scree/io/array_writer.hpp \
  lib/scree/io/brightness.hpp \
  lib/scree/io/checkpoint.cpp \
  lib/scree/io/checkpoint.hpp \
  lib/scree/io/input_file.cpp \
  lib/scree/io/input_file.hpp \
  lib/scree/io/mask.cpp \
  lib/scree/io/mask.hpp \
  lib/scree/io/npy.hpp \
  lib/scree/io/npy_read.cpp \
  lib/scree/io/npy_write.cpp \
  lib/scree/io/output_file.cpp \
  lib/scree/io/output_file.hpp \
  lib/scree/io/paje.cpp \
  lib/scree/io/paje.hpp \
  lib/scree/io/palette.cpp \
  lib/scree/io/palette.hpp \
  lib/scree/io/picture.cpp \
  lib/scree/io/picture.hpp \
  lib/scree/io/picture_resize.cpp \
  lib/scree/io/pixel_file.cpp \
  lib/scree/io/pixel_file.hpp \
  lib/scree/io/png_array.cpp \
  lib/scree/io/png_array.hpp \
  lib/scree/io/png_rows.cpp \
  lib/scree/io/png_rows.hpp \
  lib/scree/io/spool.cpp \
  lib/scree/io/spool.hpp \
  lib/scree/io/text_array.cpp \
  lib/scree/io/text_array.hpp \
  lib/scree/io/text_brackets.cpp \
  lib/scree/io/text_brackets.hpp \
  lib/scree/io/text_fields.cpp \
  lib/scree/io/text_fields.hpp \
  lib/scree/io/text_lines.cpp \
  lib/scree/io/text_lines.hpp \
  lib/scree/io/text_notes.cpp \
  lib/scree/io/text_notes.hpp \
  lib/scree/io/text_number.cpp \
  lib/scree/io/text_number.hpp \
  lib/scree/io/text_table.cpp \
  lib/scree/io/text_table.hpp \
  lib/scree/io/timing_csv.cpp \
  lib/scree/io/timing_csv.hpp \
  lib/scree/io/trace_log.cpp \
  lib/scree/io/trace_log.hpp \
  lib/scree/io/wav.cpp \
  lib/scree/io/wav.hpp \
  lib/scree/runtime/accelerators.cpp \
  lib/scree/runtime/accelerators.hpp \
  lib/scree/runtime/affinity.cpp \
  lib/scree/runtime/affinity.hpp \
  lib/scree/runtime/bus_traffic.cpp \
  lib/scree/runtime/bus_traffic.hpp \
  lib/scree/runtime/codelet.hpp \
  lib/scree/runtime/control_group.cpp \
  lib/scree/runtime/control_group.hpp \
  lib/scree/runtime/core_share.cpp \
  lib/scree/runtime/core_share.hpp \
  lib/scree/runtime/device_setup.cpp \
  lib/scree/runtime/device_setup.hpp \
  lib/scree/runtime/devices.cpp \
  lib/scree/runtime/devices.hpp \
  lib/scree/runtime/environment.cpp \
  lib/scree/runtime/environment.hpp \
  lib/scree/runtime/gpu_choice.cpp \
  lib/scree/runtime/gpu_choice.hpp \
  lib/scree/runtime/host_tasks.cpp \
  lib/scree/runtime/limits.cpp \
  lib/scree/runtime/limits.hpp \
  lib/scree/runtime/machine.cpp \
  lib/scree/runtime/machine.hpp \
  lib/scree/runtime/model_cache.cpp \
  lib/scree/runtime/model_cache.hpp \
  lib/scree/runtime/model_files.cpp \
  lib/scree/runtime/model_files.hpp \
  lib/scree/runtime/mpi.cpp \
  lib/scree/runtime/network.hpp \
  lib/scree/runtime/passive_openmp.cpp \
  lib/scree/runtime/passive_openmp.hpp \
  lib/scree/runtime/ranks.cpp \
  lib/scree/runtime/ranks.hpp \
  lib/scree/runtime/scheduler.cpp \
  lib/scree/runtime/scheduler.hpp \
  lib/scree/runtime/session.cpp \
  lib/scree/runtime/session.hpp \
  lib/scree/runtime/slices.cpp \
  lib/scree/runtime/slices.hpp \
  lib/scree/runtime/starpu_variables.cpp \
  lib/scree/runtime/starpu_variables.hpp \
  lib/scree/runtime/startup.cpp \
  lib/scree/runtime/startup.hpp \
  lib/scree/runtime/stopwatch.hpp \
  lib/scree/runtime/task_listener.hpp \
  lib/scree/runtime/tasks.cpp \
  lib/scree/runtime/tasks.hpp \
  lib/scree/runtime/team.cpp \
  lib/scree/runtime/team.hpp \
  lib/scree/runtime/topology.hpp \
  lib/scree/runtime/trace.cpp \
  lib/scree/runtime/trace.hpp \
  lib/scree/runtime/transfers.cpp

lib_libavalanche_la_SOURCES = \
  codelets/avalanche/draws.cpp \
  codelets/avalanche/draws.hpp \
  codelets/avalanche/pile.hpp \
  codelets/avalanche/toppler.cpp \
  codelets/avalanche/toppler.hpp \
  codelets/avalanche/workspace.cpp \
  codelets/avalanche/workspace.hpp \
  lib/scree/avalanche.hpp \
  lib/scree/avalanche/chains.cpp \
  lib/scree/avalanche/chains.hpp \
  lib/scree/avalanche/drive.hpp \
  lib/scree/avalanche/experiment.cpp \
  lib/scree/avalanche/experiment.hpp \
  lib/scree/avalanche/largest.cpp \
  lib/scree/avalanche/largest.hpp \
  lib/scree/avalanche/run.cpp \
  lib/scree/avalanche/statistics.cpp \
  lib/scree/avalanche/statistics.hpp \
  lib/scree/avalanche/tables.cpp \
  lib/scree/avalanche/tables.hpp \
  lib/scree/avalanche/tally.hpp

lib_libcompat_la_SOURCES = \
  lib/scree/compat/old_names.cpp \
  lib/scree/compat/old_names.hpp \
  lib/scree/compat/png_reader.cpp \
  lib/scree/compat/png_reader.hpp \
  lib/scree/compat/retired.hpp

lib_libpercolation_la_SOURCES = \
  codelets/percolation/bits-inl.hpp \
  codelets/percolation/chance.hpp \
  codelets/percolation/launch.cpp \
  codelets/percolation/launch.hpp \
  codelets/percolation/parameters.h \
  codelets/percolation/philox.hpp \
  codelets/percolation/ring.hpp \
  codelets/percolation/tile.cpp \
  codelets/percolation/tile.hpp \
  lib/scree/percolation.hpp \
  lib/scree/percolation/critical.cpp \
  lib/scree/percolation/critical.hpp \
  lib/scree/percolation/descent.cpp \
  lib/scree/percolation/descent.hpp \
  lib/scree/percolation/journal.cpp \
  lib/scree/percolation/journal.hpp \
  lib/scree/percolation/lattice.cpp \
  lib/scree/percolation/lattice.hpp \
  lib/scree/percolation/model.cpp \
  lib/scree/percolation/model.hpp \
  lib/scree/percolation/observe.cpp \
  lib/scree/percolation/observe.hpp \
  lib/scree/percolation/picture.cpp \
  lib/scree/percolation/picture.hpp \
  lib/scree/percolation/plan.cpp \
  lib/scree/percolation/plan.hpp \
  lib/scree/percolation/run.cpp \
  lib/scree/percolation/simulation.cpp \
  lib/scree/percolation/simulation.hpp \
  lib/scree/percolation/tangent.hpp

lib_libsandpile_la_SOURCES = \
  codelets/sandpile/autovectorised.cpp \
  codelets/sandpile/bit_layout.cpp \
  codelets/sandpile/bit_layout.hpp \
  codelets/sandpile/bit_targets.hpp \
  codelets/sandpile/bits.cpp \
  codelets/sandpile/bits.hpp \
  codelets/sandpile/burn.cpp \
  codelets/sandpile/burn.hpp \
  codelets/sandpile/counts.cpp \
  codelets/sandpile/counts.hpp \
  codelets/sandpile/fold.hpp \
  codelets/sandpile/framed.hpp \
  codelets/sandpile/lanes.cpp \
  codelets/sandpile/launch.cpp \
  codelets/sandpile/launch.hpp \
  codelets/sandpile/masked_multigrid.cpp \
  codelets/sandpile/masked_multigrid.hpp \
  codelets/sandpile/multigrid.cpp \
  codelets/sandpile/multigrid.hpp \
  codelets/sandpile/panel_slicing-inl.hpp \
  codelets/sandpile/panel_sweeps-inl.hpp \
  codelets/sandpile/panels-inl.hpp \
  codelets/sandpile/parameters.h \
  codelets/sandpile/pipeline-inl.hpp \
  codelets/sandpile/plain.cpp \
  codelets/sandpile/planes-inl.hpp \
  codelets/sandpile/scan.cpp \
  codelets/sandpile/scan.hpp \
  codelets/sandpile/sinks.hpp \
  codelets/sandpile/strips-inl.hpp \
  codelets/sandpile/sweep.hpp \
  codelets/sandpile/tile.cpp \
  codelets/sandpile/tile.hpp \
  codelets/sandpile/wavefront-inl.hpp \
  lib/scree/sandpile.hpp \
  lib/scree/sandpile/domain.cpp \
  lib/scree/sandpile/domain.hpp \
  lib/scree/sandpile/group.cpp \
  lib/scree/sandpile/group.hpp \
  lib/scree/sandpile/head_start/apply_guess.cpp \
  lib/scree/sandpile/head_start/apply_guess.hpp \
  lib/scree/sandpile/head_start/density.cpp \
  lib/scree/sandpile/head_start/density.hpp \
  lib/scree/sandpile/head_start/finish.cpp \
  lib/scree/sandpile/head_start/finish.hpp \
  lib/scree/sandpile/head_start/folded_start.hpp \
  lib/scree/sandpile/head_start/folded_toppling.cpp \
  lib/scree/sandpile/head_start/folded_toppling.hpp \
  lib/scree/sandpile/head_start/forecast.cpp \
  lib/scree/sandpile/head_start/forecast.hpp \
  lib/scree/sandpile/head_start/hierarchy.cpp \
  lib/scree/sandpile/head_start/hierarchy.hpp \
  lib/scree/sandpile/head_start/holes.hpp \
  lib/scree/sandpile/head_start/levels.cpp \
  lib/scree/sandpile/head_start/levels.hpp \
  lib/scree/sandpile/head_start/march.cpp \
  lib/scree/sandpile/head_start/march.hpp \
  lib/scree/sandpile/head_start/masked_poisson.cpp \
  lib/scree/sandpile/head_start/masked_poisson.hpp \
  lib/scree/sandpile/head_start/neighbours.hpp \
  lib/scree/sandpile/head_start/payoff.cpp \
  lib/scree/sandpile/head_start/payoff.hpp \
  lib/scree/sandpile/head_start/poisson.cpp \
  lib/scree/sandpile/head_start/poisson.hpp \
  lib/scree/sandpile/head_start/potential.cpp \
  lib/scree/sandpile/head_start/potential.hpp \
  lib/scree/sandpile/head_start/proof.cpp \
  lib/scree/sandpile/head_start/proof.hpp \
  lib/scree/sandpile/head_start/recurrent.cpp \
  lib/scree/sandpile/head_start/recurrent.hpp \
  lib/scree/sandpile/head_start/relays.cpp \
  lib/scree/sandpile/head_start/relays.hpp \
  lib/scree/sandpile/head_start/resample.cpp \
  lib/scree/sandpile/head_start/resample.hpp \
  lib/scree/sandpile/head_start/sink_distances.cpp \
  lib/scree/sandpile/head_start/sink_distances.hpp \
  lib/scree/sandpile/head_start/symmetry.cpp \
  lib/scree/sandpile/head_start/symmetry.hpp \
  lib/scree/sandpile/head_start/uniform_class.cpp \
  lib/scree/sandpile/head_start/uniform_class.hpp \
  lib/scree/sandpile/head_start/window.cpp \
  lib/scree/sandpile/head_start/window.hpp \
  lib/scree/sandpile/heights.cpp \
  lib/scree/sandpile/heights.hpp \
  lib/scree/sandpile/kernel.cpp \
  lib/scree/sandpile/kernel.hpp \
  lib/scree/sandpile/odometer.cpp \
  lib/scree/sandpile/odometer.hpp \
  lib/scree/sandpile/picture.cpp \
  lib/scree/sandpile/picture.hpp \
  lib/scree/sandpile/plan.cpp \
  lib/scree/sandpile/plan.hpp \
  lib/scree/sandpile/plane.cpp \
  lib/scree/sandpile/run.cpp \
  lib/scree/sandpile/settings.cpp \
  lib/scree/sandpile/settings.hpp \
  lib/scree/sandpile/stabilise.cpp \
  lib/scree/sandpile/stabilise.hpp \
  lib/scree/sandpile/starts.cpp \
  lib/scree/sandpile/starts.hpp \
  lib/scree/sandpile/state.cpp \
  lib/scree/sandpile/state.hpp \
  lib/scree/sandpile/topple.cpp \
  lib/scree/sandpile/topple.hpp \
  lib/scree/sandpile/toppling.cpp \
  lib/scree/sandpile/toppling.hpp \
  lib/scree/sandpile/variants.cpp \
  lib/scree/sandpile/variants.hpp \
  lib/scree/sandpile/verify.cpp \
  lib/scree/sandpile/verify.hpp

lib_libstencil_la_SOURCES = \
  lib/scree/stencil.hpp \
  lib/scree/stencil/boundary.hpp \
  lib/scree/stencil/cells.cpp \
  lib/scree/stencil/cells.hpp \
  lib/scree/stencil/cuda_kernel.hpp \
  lib/scree/stencil/field.hpp \
  lib/scree/stencil/form.hpp \
  lib/scree/stencil/form_of.hpp \
  lib/scree/stencil/kernel.cpp \
  lib/scree/stencil/kernel.hpp \
  lib/scree/stencil/launch.cpp \
  lib/scree/stencil/launch.hpp \
  lib/scree/stencil/opencl_kernel.cpp \
  lib/scree/stencil/opencl_kernel.hpp \
  lib/scree/stencil/padding.hpp \
  lib/scree/stencil/parameters.hpp \
  lib/scree/stencil/pass.cpp \
  lib/scree/stencil/pass.hpp \
  lib/scree/stencil/plan.cpp \
  lib/scree/stencil/plan.hpp \
  lib/scree/stencil/rows.hpp \
  lib/scree/stencil/run.cpp \
  lib/scree/stencil/run.hpp \
  lib/scree/stencil/same_rule.cpp \
  lib/scree/stencil/same_rule.hpp \
  lib/scree/stencil/simulation.hpp

lib_libwave_la_SOURCES = \
  codelets/wave/flush_to_zero.hpp \
  codelets/wave/launch.cpp \
  codelets/wave/launch.hpp \
  codelets/wave/march-inl.hpp \
  codelets/wave/parameters.h \
  codelets/wave/plain.cpp \
  codelets/wave/plain.hpp \
  codelets/wave/point.hpp \
  codelets/wave/rows-inl.hpp \
  codelets/wave/tile.cpp \
  codelets/wave/tile.hpp \
  codelets/wave/window-inl.hpp \
  lib/scree/wave.hpp \
  lib/scree/wave/coarse_shape.cpp \
  lib/scree/wave/coarse_shape.hpp \
  lib/scree/wave/defaults.cpp \
  lib/scree/wave/defaults.hpp \
  lib/scree/wave/kernel.cpp \
  lib/scree/wave/kernel.hpp \
  lib/scree/wave/medium.cpp \
  lib/scree/wave/medium.hpp \
  lib/scree/wave/modes.cpp \
  lib/scree/wave/modes.hpp \
  lib/scree/wave/picture.cpp \
  lib/scree/wave/picture.hpp \
  lib/scree/wave/plain.cpp \
  lib/scree/wave/plain.hpp \
  lib/scree/wave/plan.cpp \
  lib/scree/wave/plan.hpp \
  lib/scree/wave/probes.hpp \
  lib/scree/wave/recording.cpp \
  lib/scree/wave/recording.hpp \
  lib/scree/wave/sheet.cpp \
  lib/scree/wave/sheet.hpp \
  lib/scree/wave/solve.cpp \
  lib/scree/wave/solve.hpp \
  lib/scree/wave/sound.cpp \
  lib/scree/wave/sound.hpp \
  lib/scree/wave/spectrum.cpp \
  lib/scree/wave/spectrum.hpp \
  lib/scree/wave/starts.cpp \
  lib/scree/wave/starts.hpp \
  lib/scree/wave/state.cpp \
  lib/scree/wave/state.hpp
