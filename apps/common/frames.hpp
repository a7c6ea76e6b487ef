// Writes a run's scenes as numbered PNG files.
#pragma once

#include "apps/common/overlay.hpp"
#include "apps/common/shared_flags.hpp"

namespace scree::apps {

class Frames : public engine::SceneObserver {
 public:
  // Makes the folder. Throws InputError.
  Frames(runtime::Session& session, const SharedFlags& flags);

  static void add_files(const std::filesystem::path& folder, FileRoles& files);

  void show(const engine::Scene& scene) override;
  Index next_stop(Index step) const override { return next_multiple(step, interval_); }

  static Index next_multiple(Index step, Index interval) {
    return step > INT64_MAX - interval ? INT64_MAX : step - step % interval + interval;
  }

 private:
  std::filesystem::path path_of(Index number) const;

  const SharedFlags& flags_;
  std::optional<Overlay> overlay_;
  Index interval_ = 1;
  Index written_ = 0;
  Index last_step_ = -1;
};

}  // namespace scree::apps
