#include "apps/sandpile/report.hpp"

#include <fmt/format.h>

#include "apps/common/json_report.hpp"
#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"
#include "scree/sandpile/picture.hpp"
#include "scree/sandpile/verify.hpp"

namespace scree::apps {
namespace {

constexpr const char* kVariant = "starpu";

const char* easypap_kernel(const SandpileRequest& request) {
  return request.options.settings.order == sandpile::Order::synchronous ? "ssandPile" : "asandPile";
}

std::string dump_name(const SandpileRequest& request, const sandpile::Stabilised& result) {
  const auto [width, height] = result.heights.extent();
  const std::string size =
      width == height ? std::to_string(width + 2) : fmt::format("{}x{}", width + 2, height + 2);
  return fmt::format("dump-{}-{}-dim-{}-iter-{}.png", easypap_kernel(request), kVariant, size,
                     result.iterations);
}

Json as_json(const SandpileRequest& request, const runtime::Session& session,
             const sandpile::Stabilised& result, double seconds) {
  Json json;
  json["kernel"] = easypap_kernel(request);
  json["variant"] = kVariant;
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
  json["head_start"] = result.guessed;
  if (request.verify) json["verified"] = true;
  json["stable"] = result.stable;
  json["iterations"] = result.iterations;
  json["grains"] = result.grains;
  return json;
}

}  // namespace

void write_files(const SandpileRequest& request, const sandpile::Stabilised& result) {
  const RawView heights = result.heights.view();
  auto paths = request.shared.outputs;
  if (request.dump) paths.emplace_back(dump_name(request, result));
  for (const auto& path : paths) {
    if (io::extension_of(path) == ".npy") {
      io::write_npy(path, heights, bytes_to_hold(sandpile::find_tallest(heights)));
    } else {
      io::write_png(path, sandpile::picture_of(heights));
    }
  }
  for (const auto& path : request.odometer_outputs) {
    if (io::extension_of(path) == ".npy") {
      io::write_npy(path, result.odometer.view(), sizeof(std::uint64_t));
    } else {
      io::write_png(path, sandpile::picture_of_odometer(result.odometer.view()));
    }
  }
}

void print_report(const SandpileRequest& request, const runtime::Session& session,
                  const sandpile::Stabilised& result, double seconds) {
  const std::string hash = request.show_hash ? io::hash_of(sandpile::picture_of(result.heights.view())) : "";
  const sandpile::Topplings topplings = sandpile::total_topplings(result.odometer.view());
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
  fmt::print(
      stderr,
      "Using kernel [{}], variant [{}], tiling [{}]\nComputation completed after {} iterations\n{:.3f}\n",
      easypap_kernel(request), kVariant, sandpile::name_of(result.plan.kernel), result.iterations,
      1000 * seconds);
}

}  // namespace scree::apps
