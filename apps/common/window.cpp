#include "apps/common/window.hpp"

#include <fmt/format.h>

#include <csignal>

#include "apps/common/frames.hpp"

namespace scree::apps {
namespace {

constexpr Index kWindowSide = 900;
constexpr double kShortestFrame = 1.0 / 60;  // seconds
constexpr double kLongestFrame = 0.5;        // so that keys are heard

}  // namespace

Window::Window(std::string program, runtime::Session& session, const SharedFlags& flags,
               engine::Checkpointer* checkpointer)
    : program_(std::move(program)),
      ranks_(session.ranks()),
      checkpointer_(checkpointer),
      controls_{flags.frame_interval.value_or(0), flags.starts_paused} {
  ranks_.on_first([this] { screen_ = Screen::open(); });
  if (flags.monitoring) overlay_.emplace(session);
}

Index Window::next_stop(Index step) const {
  return Frames::next_multiple(step, std::max<Index>(1, controls_.interval));
}

bool Window::wants_pause() const { return since_shown_.seconds() > kLongestFrame; }

void Window::show(const engine::Scene& scene) {
  if (controls_.interval == 0) controls_.interval = scene.usual_interval;
  if (overlay_) overlay_->collect();
  scene.draw([&](const io::Picture& picture) { present(scene, picture); });
  ranks_.on_first([&] { take_keys(scene.step); });
  controls_ = ranks_.of_first(controls_);
  if (controls_.quits && checkpointer_ == nullptr) throw engine::Stopped(SIGINT, "Stopped.");
  if (controls_.quits) checkpointer_->ask_to_stop(SIGINT);
  if (overlay_) overlay_->resume();
  since_shown_ = {};
}

void Window::present(const engine::Scene& scene, io::Picture picture) {
  const Index factor = kWindowSide / std::max(picture.extent.width, picture.extent.height);
  picture = factor > 0 ? io::enlarged(picture, factor) : io::reduced(picture, kWindowSide);
  screen_->present(overlay_ ? overlay_->painted_on(picture, scene.cells, scene.rim * factor) : picture);
}

void Window::take_keys(Index step) {
  constexpr Index kLongestInterval = Index{1} << 40;
  while (!controls_.quits && (checkpointer_ == nullptr || !checkpointer_->is_stopping())) {
    set_title(
        fmt::format("step {}, {} a frame{}", step, controls_.interval, controls_.paused ? ", paused" : ""));
    const double left = std::max(0.0, kShortestFrame - since_shown_.seconds());
    const std::optional<Key> key = screen_->next_key(controls_.paused ? kLongestFrame : left);
    if (key == Key::pause || key == Key::step) controls_.paused = key == Key::step || !controls_.paused;
    if (key == Key::faster) controls_.interval = 2 * std::min(controls_.interval, kLongestInterval);
    if (key == Key::slower) controls_.interval = divide_up(controls_.interval, 2);
    controls_.quits = key == Key::quit;
    if (key == Key::step || (!key && !controls_.paused && left == 0)) return;
  }
}

void Window::set_title(const std::string& state) {
  screen_->set_title(
      fmt::format("{}: {}{}", program_, state, overlay_ ? "; load " + overlay_->loads_text() : ""));
}

void Window::wait_until_closed() {
  if (!screen_ || controls_.quits) return;
  set_title("done; q closes");
  while (screen_->next_key(kLongestFrame) != Key::quit) {
  }
}

}  // namespace scree::apps
