#include "apps/sandpile/files.hpp"

#include <fmt/format.h>

#include "apps/sandpile/operands.hpp"
#include "apps/sandpile/report.hpp"
#include "scree/io/array_writer.hpp"
#include "scree/sandpile/picture.hpp"

namespace scree::apps {
namespace {

using Painter = std::function<io::Picture(const Rows&, std::uint64_t most)>;

void write_grid(const SandpileRequest& request, const std::filesystem::path& path,
                const engine::DistributedView& grid, const sandpile::Stabilised& result,
                std::optional<Index> item_bytes, const Painter& paint) {
  const Rect place = result.place;
  const Connectivity joined = domain_of(request, result).connectivity();
  const std::uint64_t most = sandpile::find_tallest(grid.ranks(), grid.view());
  grid.stream_to_first([&](const Rows& rows) {
    if (io::output_format(path, request.output_format) != "png")
      return io::write_array(path, rows,
                             {request.output_format, item_bytes.value_or(bytes_to_hold(most)), place.left,
                              place.top, joined.is_solid() ? std::optional(joined.layers) : std::nullopt});
    const io::Picture picture = sandpile::in_true_geometry(paint(rows, most), joined, request.scale);
    io::write_png(path, request.preview ? io::reduced(picture, *request.preview) : picture);
  });
}

}  // namespace

void write_files(const SandpileRequest& request, const sandpile::Stabilised& result) {
  const RawView heights = result.heights.view();
  const sandpile::Domain& domain = request.options.domain;
  for (const auto& path : request.shared.outputs) {
    write_grid(request, path, result.heights, result, {}, [&](const Rows& rows, std::uint64_t tallest) {
      return sandpile::picture_of(rows, tallest, request.palette, domain);
    });
  }
  for (const auto& path : request.odometer_outputs) {
    write_grid(request, path, result.odometer, result, sizeof(std::uint64_t),
               [&](const Rows& rows, std::uint64_t most) {
                 return sandpile::picture_of_odometer(rows, most, domain);
               });
  }
  if (!request.dump) return;
  const std::string name =
      fmt::format("{}{}-iter-{}.png", dump_prefix(request), size_with_ring(result), result.iterations);
  sandpile::draw_on_first(
      request.shared.session.ranks, heights,
      [&](const io::Picture& picture) { io::write_png(name, picture); }, domain);
}

}  // namespace scree::apps
