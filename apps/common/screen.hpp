// A window of pixels, through SDL2. The library is loaded only when one is made, so other runs start as fast.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "scree/io/picture.hpp"

namespace scree::apps {

enum class Key { pause, step, faster, slower, quit };

class Screen {
 public:
  // Throws InputError if there is no display, or no SDL2.
  static std::unique_ptr<Screen> open();
  virtual ~Screen() = default;

  virtual void present(const io::Picture& picture) = 0;
  virtual void set_title(const std::string& title) = 0;
  // Waits that long at most. Closing the window is `quit`.
  virtual std::optional<Key> next_key(double seconds) = 0;
};

}  // namespace scree::apps
