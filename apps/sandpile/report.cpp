#include "apps/sandpile/report.hpp"

#include <fmt/format.h>

#include "apps/common/digest.hpp"
#include "apps/common/json_report.hpp"
#include "apps/sandpile/operands.hpp"
#include "scree/sandpile/picture.hpp"
#include "scree/sandpile/verify.hpp"

namespace scree::apps {
namespace {

io::Picture as_abgr(const io::Picture& picture) {
  return {picture.extent, [&picture](Index row, std::span<io::Pixel> pixels) {
            picture.paint_row(row, pixels);
            for (io::Pixel& pixel : pixels) pixel = {pixel.alpha, pixel.blue, pixel.green, pixel.red};
          }};
}

// On the first rank.
std::string hash_of(const SandpileRequest& request, RawView heights) {
  std::string hash;
  const auto take_hash = [&](const io::Picture& picture) {
    hash = io::hash_of(request.hashes_abgr ? as_abgr(picture) : picture);
  };
  sandpile::draw_on_first(request.shared.session.ranks, heights, take_hash, request.options.domain);
  return hash;
}

Json as_json(const SandpileRequest& request, const runtime::Session& session,
             const sandpile::Stabilised& result, double seconds) {
  Json json;
  json["kernel"] = easypap_kernel(request);
  json["variant"] = request.options.settings.variant;
  json["tiling"] = sandpile::name_of(result.plan.kernel);
  request.lattice.add_to(json, result.heights.extent(), domain_of(request, result).connectivity().layers);
  json["left"] = result.place.left;
  json["top"] = result.place.top;
  json["start"] = or_null(request.start_name);
  json["fill"] = or_null(request.fill);
  json["pile"] = or_null(request.pile);
  json["input"] = request.input ? Json(request.input->name()) : Json();
  json["identity"] = request.identity;
  json["add"] = Json::array();
  for (const Input& file : request.added) json["add"].push_back(file.name());
  json["inverse"] = request.inverse;
  json["recurrent_equivalent"] = request.recurrent;
  json["disc"] = request.disc;
  json["mask"] = request.mask ? Json(request.mask.file->name()) : Json();
  json["invert_mask"] = request.mask.inverted;
  json["iteration_limit"] = or_null(request.options.settings.iteration_limit);
  json["tile_width"] = result.plan.tile.width;
  json["tile_height"] = result.plan.tile.height;
  json["depth"] = result.plan.depth;
  json["lazy"] = result.plan.lazy;
  add_run(json, session, result.heights.rank_grid(), seconds);
  if (result.plan.loop) json["threads"] = result.plan.loop->team_size();
  json["head_start"] = result.guessed;
  if (request.verify) json["verified"] = true;
  json["stable"] = result.stable;
  json["iterations"] = result.iterations;
  json["grains"] = session.skips_kernels() ? Json() : Json(result.grains);
  return json;
}

}  // namespace

const char* easypap_kernel(const SandpileRequest& request) {
  return request.options.settings.order == sandpile::Order::synchronous ? "ssandPile" : "asandPile";
}

std::string dump_prefix(const SandpileRequest& request) {
  return fmt::format("dump-{}-{}-dim-", easypap_kernel(request), request.options.settings.variant);
}

std::string size_with_ring(const sandpile::Stabilised& result) {
  return size_text(result.heights.view().bounds().grown(1).extent());
}

RunSummary summary_of(const SandpileRequest& request, const runtime::Session& session,
                      const sandpile::Stabilised& result) {
  const sandpile::Plan& plan = result.plan;
  RunSummary summary{.kernel = easypap_kernel(request),
                     .size = request.cells || request.input ? size_with_ring(result) : "unbounded",
                     .start = request.start_name.value_or(start_flags(request, false)),
                     .variant = request.options.settings.variant,
                     .tiling = sandpile::name_of(plan.kernel),
                     .tile = plan.tile,
                     .depth = plan.depth,
                     .iterations = result.iterations,
                     .result = session.skips_kernels() ? kNoResult : digest_of_grid(result.heights)};
  if (request.pile || request.needs_bounds() || !request.options.domain.is_open_square())
    summary.start = start_flags(request, false);
  if (const Connectivity& joined = request.lattice.connectivity(); joined.is_solid() && request.cells) {
    const LatticeGraph graph(joined, *request.cells);
    summary.size = fmt::format("{}x{}x{}", graph.x.length + 2, graph.y.length + 2, graph.z.length + 2);
  }
  if (plan.loop) summary.threads = plan.loop->team_size();
  if (!result.guessed)
    summary.updates =
        static_cast<double>(result.iterations) * static_cast<double>(result.heights.extent().cells());
  return summary;
}

void print_report(const SandpileRequest& request, const runtime::Session& session,
                  const sandpile::Stabilised& result, double seconds, const GroupFindings& group) {
  const auto& [recurrent, order, group_order] = group;
  const std::string hash = request.show_hash ? hash_of(request, result.heights.view()) : "";
  const sandpile::Topplings topplings = sandpile::total_topplings(result.odometer.view(), session.ranks());
  if (request.shared.json) {
    Json json = as_json(request, session, result, seconds);
    if (request.show_hash) json["hash"] = hash;
    if (recurrent) json["recurrent"] = *recurrent;
    if (order) json["order"] = *order;
    if (group_order) json["group_order"] = *group_order;
    std::string text = one_line(json);
    // JSON's numbers have no limit, but the library's stop at 64 bits.
    if (request.options.keep_odometer)
      text.insert(text.size() - 1, fmt::format(",\"topplings\":{}", topplings));
    fmt::print("{}\n", text);
    return;
  }
  if (!session.ranks().is_first()) return;
  std::FILE* findings = request.prints_grid ? stderr : stdout;
  if (request.show_hash) fmt::print(findings, "SHA256: {}\n", hash);
  if (request.verify) fmt::print(findings, "Verified: {} topplings\n", topplings);
  if (recurrent) fmt::print(findings, "Recurrent: {}\n", *recurrent ? "yes" : "no");
  if (order) fmt::print(findings, "Order: {}\n", *order);
  if (group_order) fmt::print(findings, "Group order: {}\n", *group_order);
  std::fflush(stdout);
  fmt::print(
      stderr,
      "Using kernel [{}], variant [{}], tiling [{}]\nComputation completed after {} iterations\n{:.3f}\n",
      easypap_kernel(request), request.options.settings.variant, sandpile::name_of(result.plan.kernel),
      result.iterations, 1000 * seconds);
}

}  // namespace scree::apps
