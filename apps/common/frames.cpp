#include "apps/common/frames.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::apps {

Frames::Frames(runtime::Session& session, const SharedFlags& flags) : flags_(flags) {
  session.ranks().on_first([&] {
    std::error_code error;
    std::filesystem::create_directories(*flags.frames, error);
    if (error)
      throw InputError(fmt::format("Can't make the folder '{}': {}.", *flags.frames, error.message()));
    while (flags.checkpoints.resume_from && std::filesystem::exists(path_of(written_))) ++written_;
    const io::OutputFile trial(path_of(written_));
  });
  if (flags.monitoring) overlay_.emplace(session);
}

std::filesystem::path Frames::path_of(Index number) const {
  return std::filesystem::path(*flags_.frames) / fmt::format("frame-{:06}.png", number);
}

void Frames::add_files(const std::filesystem::path& folder, FileRoles& files) {
  files.add("--frames", Role::record, folder / ".");
  files.add_series("--frames", Role::record, folder / "frame-000000.png",
                   "frame-" + digits_pattern(6) + "*.png");
}

void Frames::show(const engine::Scene& scene) {
  interval_ = flags_.frame_interval.value_or(scene.usual_interval);
  if (scene.step == last_step_ || (scene.step % interval_ != 0 && !scene.is_last)) return;
  last_step_ = scene.step;
  if (overlay_) overlay_->collect();
  scene.draw([&](const io::Picture& picture) {
    io::write_png(path_of(written_++),
                  overlay_ ? overlay_->painted_on(picture, scene.cells, scene.rim) : picture);
  });
  if (overlay_) overlay_->resume();
}

}  // namespace scree::apps
