// The histograms and the log, as CSV.
#pragma once

#include "scree/avalanche/experiment.hpp"
#include "scree/avalanche/tally.hpp"
#include "scree/io/output_file.hpp"

namespace scree::avalanche {

// Each quantity's bins, up to the last that holds anything.
void write_histograms(const std::filesystem::path& path, const Histograms& histograms, Index drops);

// A row a drop. The file shows only once it is committed.
class LogFile {
 public:
  LogFile(const std::filesystem::path& path, Index chains);

  void add(std::span<const Drop> drops);
  void commit() { file_.commit(); }

 private:
  io::OutputFile file_;
  Index chains_;
};

}  // namespace scree::avalanche
