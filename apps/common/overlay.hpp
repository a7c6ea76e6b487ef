// Shows on a picture which worker computed each tile, and how busy each worker was.
#pragma once

#include <map>
#include <mutex>

#include "scree/engine/hooks.hpp"

namespace scree::apps {

class Overlay : public runtime::TaskListener {
 public:
  explicit Overlay(runtime::Session& session);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay() override { session_.remove_listener(*this); }

  void task_ran(const runtime::TaskRecord& task) noexcept override;

  // Takes what all ranks have done since the last call. `resume` leaves the time since out of the next loads.
  void collect();
  void resume() { since_ = runtime::Session::now(); }

  // Tiles take their worker's colour, and sleeping ones go dark. A bar for each worker's load is added below.
  io::Picture painted_on(const io::Picture& picture, Extent cells, Index rim) const;
  // Such as "98% 71%".
  std::string loads_text() const;

 private:
  struct TileRun {
    Rect tile;
    Index worker = 0;
  };

  runtime::Session& session_;
  std::mutex mutex_;                                   // guards the next two
  std::map<std::pair<Index, Index>, TileRun> latest_;  // by the tile's corner
  std::vector<double> busy_seconds_;
  double since_;

  std::vector<TileRun> tile_runs_;
  std::vector<double> loads_;
};

}  // namespace scree::apps
