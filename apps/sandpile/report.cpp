#include "apps/sandpile/report.hpp"

#include <fmt/format.h>

#include "apps/common/digest.hpp"
#include "apps/common/json_report.hpp"
#include "scree/engine/spread.hpp"
#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"
#include "scree/sandpile/picture.hpp"
#include "scree/sandpile/verify.hpp"

namespace scree::apps {
namespace {

const char* easypap_kernel(const SandpileRequest& request) {
  return request.options.settings.order == sandpile::Order::synchronous ? "ssandPile" : "asandPile";
}

std::string size_with_ring(const sandpile::Stabilised& result) {
  return size_text(result.heights.view().bounds().grown(1).extent());
}

std::string dump_name(const SandpileRequest& request, const sandpile::Stabilised& result) {
  return fmt::format("dump-{}-{}-dim-{}-iter-{}.png", easypap_kernel(request),
                     request.options.settings.variant, size_with_ring(result), result.iterations);
}

// On the first rank.
std::string hash_of(const runtime::Ranks& ranks, RawView heights) {
  const std::uint64_t tallest = sandpile::find_tallest(ranks, heights);
  std::string hash;
  engine::stream_to_first(ranks, heights,
                          [&](const Rows& rows) { hash = io::hash_of(sandpile::picture_of(rows, tallest)); });
  return hash;
}

Json as_json(const SandpileRequest& request, const runtime::Session& session,
             const sandpile::Stabilised& result, double seconds) {
  Json json;
  json["kernel"] = easypap_kernel(request);
  json["variant"] = request.options.settings.variant;
  json["tiling"] = sandpile::name_of(result.plan.kernel);
  json["width"] = result.heights.extent().width;
  json["height"] = result.heights.extent().height;
  json["start"] = or_null(request.start_name);
  json["fill"] = or_null(request.fill);
  json["pile"] = or_null(request.pile);
  json["input"] = or_null(request.input);
  json["identity"] = request.identity;
  json["iteration_limit"] = or_null(request.options.settings.iteration_limit);
  json["tile_width"] = result.plan.tile.width;
  json["tile_height"] = result.plan.tile.height;
  json["depth"] = result.plan.depth;
  json["lazy"] = result.plan.lazy;
  add_run(json, session, seconds);
  if (result.plan.loop) json["threads"] = result.plan.loop->team_size();
  json["head_start"] = result.guessed;
  if (request.verify) json["verified"] = true;
  json["stable"] = result.stable;
  json["iterations"] = result.iterations;
  json["grains"] = result.grains;
  return json;
}

}  // namespace

void write_files(const SandpileRequest& request, const sandpile::Stabilised& result) {
  const runtime::Ranks& ranks = request.shared.session.ranks;
  auto paths = request.shared.outputs;
  if (request.dump) paths.emplace_back(dump_name(request, result));
  for (const auto& path : paths) {
    const std::uint64_t tallest = sandpile::find_tallest(ranks, result.heights.view());
    engine::stream_to_first(ranks, result.heights.view(), [&](const Rows& heights) {
      if (io::extension_of(path) == ".npy") return io::write_npy(path, heights, bytes_to_hold(tallest));
      io::write_png(path, sandpile::picture_of(heights, tallest));
    });
  }
  for (const auto& path : request.odometer_outputs) {
    const std::uint64_t most = sandpile::find_tallest(ranks, result.odometer.view());
    engine::stream_to_first(ranks, result.odometer.view(), [&](const Rows& counts) {
      if (io::extension_of(path) == ".npy") return io::write_npy(path, counts, sizeof(std::uint64_t));
      io::write_png(path, sandpile::picture_of_odometer(counts, most));
    });
  }
}

RunSummary summary_of(const SandpileRequest& request, const sandpile::Stabilised& result) {
  const sandpile::Plan& plan = result.plan;
  RunSummary summary{.kernel = easypap_kernel(request),
                     .size = request.cells || request.input ? size_with_ring(result) : "unbounded",
                     .start = request.start_name.value_or(start_flags(request, false)),
                     .variant = request.options.settings.variant,
                     .tiling = sandpile::name_of(plan.kernel),
                     .tile = plan.tile,
                     .depth = plan.depth,
                     .iterations = result.iterations,
                     .result = digest_of_grid(request.shared.session.ranks, result.heights.view())};
  if (request.start_name && request.pile) summary.start = start_flags(request, false);
  if (plan.loop) summary.threads = plan.loop->team_size();
  if (!result.guessed)
    summary.updates =
        static_cast<double>(result.iterations) * static_cast<double>(result.heights.extent().cells());
  return summary;
}

void print_report(const SandpileRequest& request, const runtime::Session& session,
                  const sandpile::Stabilised& result, double seconds) {
  const std::string hash = request.show_hash ? hash_of(session.ranks(), result.heights.view()) : "";
  const sandpile::Topplings topplings = sandpile::total_topplings(result.odometer.view(), session.ranks());
  if (request.shared.json) {
    Json json = as_json(request, session, result, seconds);
    if (request.show_hash) json["hash"] = hash;
    std::string text = one_line(json);
    // JSON's numbers have no limit, but the library's stop at 64 bits.
    if (request.options.keep_odometer)
      text.insert(text.size() - 1, fmt::format(",\"topplings\":{}", topplings));
    fmt::print("{}\n", text);
    return;
  }
  if (request.show_hash) fmt::print("SHA256: {}\n", hash);
  if (request.verify) fmt::print("Verified: {} topplings\n", topplings);
  std::fflush(stdout);
  if (!session.ranks().is_first()) return;
  fmt::print(
      stderr,
      "Using kernel [{}], variant [{}], tiling [{}]\nComputation completed after {} iterations\n{:.3f}\n",
      easypap_kernel(request), request.options.settings.variant, sandpile::name_of(result.plan.kernel),
      result.iterations, 1000 * seconds);
}

}  // namespace scree::apps
