// The histograms and the log, as files.
#pragma once

#include "scree/avalanche/experiment.hpp"
#include "scree/avalanche/tally.hpp"
#include "scree/io/output_file.hpp"

namespace scree::avalanche {

// Each quantity's bins, up to the last that holds anything.
void write_histograms(const std::filesystem::path& path, const Histograms& histograms, Index drops);
// The same, and except for the sandpile on the open square grid, a last column with the grid's linear size.
void write_histograms(const std::filesystem::path& path, const Histograms& histograms,
                      const Experiment& experiment);

// A row a drop. The file shows only once it is committed.
class LogFile {
 public:
  LogFile(const std::filesystem::path& path, Index chains);
  // A path that ends in .npy gets an array of records, and must be given all the drops.
  LogFile(const std::filesystem::path& path, const Experiment& experiment);

  void add(std::span<const Drop> drops);
  void commit() { file_.commit(); }

 private:
  io::OutputFile file_;
  Index chains_;
  Index layer_rows_ = 0;  // of a solid
  bool is_binary_ = false;
};

}  // namespace scree::avalanche
