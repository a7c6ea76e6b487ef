// The files that a run of wave2d writes, as it goes and at its end.
#pragma once

#include "apps/wave/request.hpp"
#include "scree/io/output_file.hpp"

namespace scree::apps {

class WaveFiles {
 public:
  // Hooks itself into `options`. The request and the sheet must outlive it.
  WaveFiles(const WaveRequest& request, const wave::Sheet& sheet, wave::Options& options);
  WaveFiles(const WaveFiles&) = delete;
  WaveFiles& operator=(const WaveFiles&) = delete;

  void finish();

 private:
  void listen(Index first_step, View<const double> samples);
  void write_snapshots(Index step);
  void finish_probe_files();
  void keep_samples(engine::Keeper& keeper);

  const WaveRequest& request_;
  const wave::Sheet& sheet_;
  std::optional<double> scale_;
  std::optional<io::OutputFile> table_;
  std::optional<wave::Recording> recording_;
  engine::Kept kept_;
};

}  // namespace scree::apps
