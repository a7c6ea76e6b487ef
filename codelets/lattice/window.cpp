#include "codelets/lattice/window.hpp"

#include "codelets/sandpile/scan.hpp"

namespace scree::sandpile {
namespace {

RawView flat_run(const FlatCells& flat, Index at, Index count) {
  return {flat.heights() + at * flat.cell_bytes, {count, 1}, 0, flat.cell_bytes};
}

LatticeGraph graph_of(const LatticeJob& job, const Region& region) {
  const std::array<bool, 3> closes = closed_axes(job);
  const auto axis = [&](Along along, LatticeAxis whole) {
    return LatticeAxis{region[along].length(), closes[along] && region[along].length() == whole.length};
  };
  LatticeGraph graph = job.graph;
  graph.x = axis(kColumns, graph.x);
  graph.y = axis(kRows, graph.y);
  graph.z = axis(kLayers, graph.z);
  return graph;
}

}  // namespace

Region region_of(const LatticeGraph& graph, Rect cells) {
  if (!graph.is_solid()) return {{{cells.left, cells.right}, {cells.top, cells.bottom}, {0, 1}}};
  const auto layer_of = [&](Index row) {
    return (row + graph.cells().height) / graph.y.length - graph.z.length;
  };
  return {{{cells.left, cells.right},
           {0, graph.y.length},
           {layer_of(cells.top), layer_of(cells.bottom - 1) + 1}}};
}

std::array<bool, 3> closed_axes(const LatticeJob& job) {
  const bool is_solid = job.graph.is_solid();
  return {job.closes_columns(), is_solid ? job.graph.y.periodic : job.closes_rows(),
          is_solid && job.closes_rows()};
}

FlatShape largest_shape(const LatticeGraph& graph, Extent padded) {
  LatticeGraph largest = graph;
  largest.x.length = padded.width;
  (graph.is_solid() ? largest.z : largest.y).length =
      graph.is_solid() ? padded.height / graph.y.length + 2 : padded.height;
  return FlatShape(largest);
}

FlatWindow::FlatWindow(const LatticeJob& job, const Region& region)
    : job_(job), region_(region), shape_(graph_of(job, region)) {}

FlatWindow FlatWindow::whole(const LatticeJob& job) { return {job, region_of(job.graph, job.padded)}; }

template <class Action>
void FlatWindow::for_each_run(Rect where, RawView cells, const Action& action) const {
  const auto [columns, rows, layers] = region_;
  where = where.placed_in(job_.padded);
  for (Index layer = layers.first; layer < layers.end; ++layer) {
    const Index top = layer * job_.graph.y.length;
    const Rect part = Rect{columns.first, top + rows.first, columns.end, top + rows.end}.clipped(where);
    const Index first =
        shape_.origin + (layer - layers.first) * shape_.layer_pitch + part.left - columns.first;
    for (Index row = part.top; row < part.bottom; ++row) {
      const Rect place{part.left, row, part.right, row + 1};
      action(cells.window(place.relative_to(where)), place, first + (row - top - rows.first) * shape_.pitch);
    }
  }
}

void FlatWindow::mark(Rect place, std::uint8_t* marks) const {
  const Rect owned = job_.owned.placed_in(job_.padded);
  const Interval columns = region_[kColumns];
  std::vector<std::uint8_t>& usual =
      marks_[(place.top & 1) + (owned.contains(place.top, owned.left) ? 2 : 0)];
  for (Index column = columns.first + std::ssize(usual); column < columns.end; ++column)
    usual.push_back(kLive | ((place.top + column) & 1) * kOdd |
                    (owned.contains(place.top, column) ? kWatched : 0));
  std::copy_n(&usual[place.left - columns.first], place.width(), marks);
  job_.for_each_sink_run(
      place, [&](Index left, Index right) { std::fill_n(marks + left - place.left, right - left, 0); });
}

bool FlatWindow::put(const FlatPlanes& planes, Rect where, RawView cells, bool with_marks) const {
  std::vector<std::uint8_t> narrow(cells.width());
  std::vector<std::uint8_t> marks(cells.width());
  bool fits = true;
  for_each_run(where, cells, [&](RawView run, Rect place, Index at) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(run.row(0));
    if (run.cell_bytes() > 1) {
      fits = fits && find_tallest(run) <= UINT8_MAX;
      convert_heights(run, View(narrow.data(), run.extent()));
      first = narrow.data();
    }
    if (with_marks) mark(place, marks.data());
    fits = slice_run(planes, at, {first, first + run.width()}, with_marks ? marks.data() : nullptr) && fits;
  });
  return fits;
}

void FlatWindow::put(const FlatCells& flat, Rect where, RawView cells) const {
  for_each_run(where, cells, [&](RawView run, Rect place, Index at) {
    convert_heights(run, flat_run(flat, at, run.width()));
    mark(place, flat.marks() + at);
  });
}

void FlatWindow::take(const FlatPlanes& planes, Rect where, RawView cells) const {
  std::vector<std::uint8_t> narrow(cells.cell_bytes() > 1 ? cells.width() : 0);
  for_each_run(where, cells, [&](RawView run, Rect /*place*/, Index at) {
    std::uint8_t* first = narrow.empty() ? reinterpret_cast<std::uint8_t*>(run.row(0)) : narrow.data();
    unslice_run(planes, at, {first, first + run.width()});
    if (!narrow.empty()) convert_heights(View(first, run.extent()), run);
  });
}

void FlatWindow::take(const FlatCells& flat, Rect where, RawView cells) const {
  for_each_run(where, cells, [&](RawView run, Rect /*place*/, Index at) {
    convert_heights(flat_run(flat, at, run.width()), run);
  });
}

}  // namespace scree::sandpile
