#include "scree/avalanche/tables.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>
#include <cmath>
#include "scree/io/npy.hpp"

namespace scree::avalanche {

namespace {

void write_bins(const std::filesystem::path& path, const Histograms& histograms, Index drops,
                std::optional<double> size) {
  io::OutputFile file(path);
  file.write(size ? "quantity,low,high,count,density,size\n" : "quantity,low,high,count,density\n");
  const std::string ending = size ? fmt::format(",{:.10g}", *size) : "";
  for (std::size_t i = 0; i < kQuantities.size(); ++i) {
    Index bins = std::ssize(histograms[i]);
    while (bins > 1 && histograms[i][bins - 1] == 0) --bins;
    for (Index bin = 0; bin < bins; ++bin) {
      const Index low = lowest_in(bin);
      const Index high = lowest_in(bin + 1);
      const Index count = histograms[i][bin];
      const double density =
          static_cast<double>(count) / static_cast<double>(high - low) / static_cast<double>(drops);
      file.write(fmt::format("{},{},{},{},{}{}\n", kQuantities[i].name, low, high, count, density, ending));
    }
  }
  file.commit();
}

std::vector<std::string> log_columns(bool is_solid) {
  std::vector<std::string> names{"drop", "chain", "row", "column"};
  if (is_solid) names.insert(names.begin() + 2, "layer");
  for (const Quantity& quantity : kQuantities) names.emplace_back(quantity.name);
  return names;
}

}  // namespace

void write_histograms(const std::filesystem::path& path, const Histograms& histograms, Index drops) {
  write_bins(path, histograms, drops, std::nullopt);
}

void write_histograms(const std::filesystem::path& path, const Histograms& histograms,
                      const Experiment& experiment) {
  const LatticeGraph graph = experiment.graph();
  double dimensions = 0;
  for (const LatticeAxis axis : {graph.x, graph.y, graph.z}) dimensions += axis.length > 1 ? 1 : 0;
  const double size = std::pow(experiment.cells.cells(), 1 / std::max(dimensions, 1.0));
  write_bins(path, histograms, experiment.drops,
             experiment.is_square_btw() ? std::nullopt : std::optional(size));
}

LogFile::LogFile(const std::filesystem::path& path, Index chains) : file_(path), chains_(chains) {
  file_.write(fmt::format("{}\n", fmt::join(log_columns(false), ",")));
}

LogFile::LogFile(const std::filesystem::path& path, const Experiment& experiment)
    : file_(path),
      chains_(experiment.chains),
      layer_rows_(experiment.connectivity.is_solid() ? experiment.graph().y.length : 0),
      is_binary_(io::extension_of(path) == ".npy") {
  const std::vector<std::string> names = log_columns(layer_rows_ > 0);
  file_.write(is_binary_ ? io::npy_header_for_records(names, experiment.drops)
                         : fmt::format("{}\n", fmt::join(names, ",")));
}

void LogFile::add(std::span<const Drop> drops) {
  fmt::memory_buffer bytes;
  const auto put = [&](Index value, char after = ',') {
    if (is_binary_)
      return bytes.append(reinterpret_cast<const char*>(&value), reinterpret_cast<const char*>(&value + 1));
    fmt::format_to(fmt::appender(bytes), FMT_COMPILE("{}{}"), value, after);
  };
  for (const auto& [number, site, avalanche] : drops) {
    put(number);
    put(number % chains_);
    if (layer_rows_ > 0) put(site.row / layer_rows_);
    put(layer_rows_ > 0 ? site.row % layer_rows_ : site.row);
    for (const Index value : {site.column, avalanche.topplings, avalanche.area, avalanche.duration})
      put(value);
    put(avalanche.loss, '\n');
  }
  file_.write(std::string_view(bytes.data(), bytes.size()));
}

}  // namespace scree::avalanche
