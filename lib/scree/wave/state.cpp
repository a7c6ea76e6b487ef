#include "scree/wave/state.hpp"

namespace scree::wave {
namespace {

void read_samples(io::CheckpointReader& reader, const io::CheckpointReader::Array& array,
                  Recording& recording) {
  constexpr Index kRowsAtOnce = 1024;
  if (array.extent.width != recording.probes() || array.cell_bytes != sizeof(double))
    reader.refuse("it has other probes");
  const Grid<double> block({array.extent.width, kRowsAtOnce});
  for (Index top = 0; top < array.extent.height; top += kRowsAtOnce) {
    const Rect rows{0, top, array.extent.width, std::min(top + kRowsAtOnce, array.extent.height)};
    const View<double> samples = block.view().window(Rect::of(rows.extent()));
    reader.read(array, rows, samples);
    recording.append(samples);
  }
}

}  // namespace

void State::transfer(engine::Archive& archive) {
  if (archive.has(probe, "probe_row")) {
    archive.field("probe_row", probe->row);
    archive.field("probe_column", probe->column);
  }
  if (records) {
    const runtime::Ranks& ranks = points.ranks();
    archive.field(
        "samples", [&](const auto& write) { ranks.on_first([&] { write(samples->rows()); }); },
        [&](auto& reader, const auto& array) {
          ranks.on_first([&] { read_samples(reader, array, *samples); });
        });
  }
  archive.field("points", points);
  archive.field("step", step);
}

}  // namespace scree::wave
