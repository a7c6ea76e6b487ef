// The files of a wave run.
#pragma once

#include "apps/wave/request.hpp"
#include "scree/wave.hpp"

namespace scree::apps {

// Every rank makes the same calls.
class WaveFiles {
 public:
  // Sets the options' snapshots to write the numbered files.
  WaveFiles(const WaveRequest& request, const wave::Sheet& sheet, wave::Options& options);

  void finish(const wave::Result& result) const;

 private:
  void write_snapshots(Index step);
  void write_probe_files(const wave::Result& result) const;

  const WaveRequest& request_;
  const wave::Sheet& sheet_;
  std::optional<double> scale_;
};

// Writes each --output of --chladni.
void write_figure(const WaveRequest& request, const wave::Figure& figure);

}  // namespace scree::apps
