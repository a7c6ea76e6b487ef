#include "apps/sandpile/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"
#include "scree/sandpile/picture.hpp"

namespace scree::apps {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kVariant = "starpu";

const char* easypap_kernel(const SandpileRequest& request) {
  return request.settings.order == sandpile::Order::synchronous ? "ssandPile" : "asandPile";
}

std::string dump_name(const SandpileRequest& request, const sandpile::Toppled& result) {
  const auto [width, height] = result.heights.extent();
  const std::string size =
      width == height ? std::to_string(width + 2) : fmt::format("{}x{}", width + 2, height + 2);
  return fmt::format("dump-{}-{}-dim-{}-iter-{}.png", easypap_kernel(request), kVariant, size,
                     result.iterations);
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json as_json(const SandpileRequest& request, const runtime::Session& session, const sandpile::Toppled& result,
             double seconds) {
  const runtime::TaskCounts tasks = session.tasks_run();
  Json json;
  json["kernel"] = easypap_kernel(request);
  json["variant"] = kVariant;
  json["tiling"] = sandpile::name_of(result.plan.kernel);
  json["width"] = result.heights.extent().width;
  json["height"] = result.heights.extent().height;
  json["start"] = or_null(request.start_name);
  json["fill"] = or_null(request.fill);
  json["pile"] = or_null(request.pile);
  json["iteration_limit"] = or_null(request.settings.iteration_limit);
  json["tile_width"] = result.plan.tile.width;
  json["tile_height"] = result.plan.tile.height;
  json["depth"] = result.plan.depth;
  json["lazy"] = result.plan.lazy;
  json["workers"] = session.workers();
  json["scheduler"] = session.scheduler();
  json["seconds"] = seconds;
  json["tasks"] = {{"cpu", tasks.cpu}, {"opencl", tasks.opencl}, {"cuda", tasks.cuda}};
  json["stable"] = result.stable;
  json["iterations"] = result.iterations;
  json["grains"] = result.grains;
  return json;
}

}  // namespace

void write_files(const SandpileRequest& request, const sandpile::Toppled& result) {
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
}

void print_report(const SandpileRequest& request, const runtime::Session& session,
                  const sandpile::Toppled& result, double seconds) {
  const std::string hash = request.show_hash ? io::hash_of(sandpile::picture_of(result.heights.view())) : "";
  if (request.shared.json) {
    Json json = as_json(request, session, result, seconds);
    if (request.show_hash) json["hash"] = hash;
    fmt::print("{}\n", json.dump());
    return;
  }
  if (request.show_hash) fmt::print("SHA256: {}\n", hash);
  std::fflush(stdout);
  fmt::print(
      stderr,
      "Using kernel [{}], variant [{}], tiling [{}]\nComputation completed after {} iterations\n{:.3f}\n",
      easypap_kernel(request), kVariant, sandpile::name_of(result.plan.kernel), result.iterations,
      1000 * seconds);
}

}  // namespace scree::apps
