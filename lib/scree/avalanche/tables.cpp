#include "scree/avalanche/tables.hpp"

#include <fmt/compile.h>

namespace scree::avalanche {

void write_histograms(const std::filesystem::path& path, const Histograms& histograms, Index drops) {
  io::OutputFile file(path);
  file.write("quantity,low,high,count,density\n");
  for (std::size_t i = 0; i < kQuantities.size(); ++i) {
    Index bins = std::ssize(histograms[i]);
    while (bins > 1 && histograms[i][bins - 1] == 0) --bins;
    for (Index bin = 0; bin < bins; ++bin) {
      const Index low = lowest_in(bin);
      const Index high = lowest_in(bin + 1);
      const Index count = histograms[i][bin];
      const double density =
          static_cast<double>(count) / static_cast<double>(high - low) / static_cast<double>(drops);
      file.write(fmt::format("{},{},{},{},{}\n", kQuantities[i].name, low, high, count, density));
    }
  }
  file.commit();
}

LogFile::LogFile(const std::filesystem::path& path, Index chains) : file_(path), chains_(chains) {
  file_.write("drop,chain,row,column,topplings,area,duration,loss\n");
}

void LogFile::add(std::span<const Drop> drops) {
  fmt::memory_buffer text;
  for (const auto& [number, site, avalanche] : drops) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},{},{},{},{},{}\n"), number, number % chains_,
                   site.row, site.column, avalanche.topplings, avalanche.area, avalanche.duration,
                   avalanche.loss);
  }
  file_.write(std::string_view(text.data(), text.size()));
}

}  // namespace scree::avalanche
