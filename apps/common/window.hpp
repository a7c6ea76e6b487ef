// Shows a run's scenes as they come, and lets the user pause, step and quit.
#pragma once

#include "apps/common/overlay.hpp"
#include "apps/common/screen.hpp"
#include "apps/common/shared_flags.hpp"

namespace scree::apps {

// The first rank has the screen.
class Window : public engine::SceneObserver {
 public:
  // Throws InputError if there is no display. Quitting is as SIGINT, so `checkpointer`, if any, saves first.
  Window(std::string program, runtime::Session& session, const SharedFlags& flags,
         engine::Checkpointer* checkpointer);

  void show(const engine::Scene& scene) override;
  Index next_stop(Index step) const override;
  bool wants_pause() const override;

  void wait_until_closed();

 private:
  struct Controls {
    Index interval = 0;
    bool paused = false;
    bool quits = false;
  };

  void present(const engine::Scene& scene, io::Picture picture);
  void take_keys(Index step);
  void set_title(const std::string& state);

  const std::string program_;
  const runtime::Ranks ranks_;
  engine::Checkpointer* const checkpointer_;
  std::unique_ptr<Screen> screen_;
  std::optional<Overlay> overlay_;
  Controls controls_;
  runtime::Stopwatch since_shown_;
};

}  // namespace scree::apps
