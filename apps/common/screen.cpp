#include "apps/common/screen.hpp"

#include "scree/geometry/error.hpp"

#ifdef SCREE_SDL
#include <SDL.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <vector>

#include "scree/runtime/environment.hpp"

// The function of that name, from the loaded library.
#define SDL(name) (reinterpret_cast<decltype(&SDL_##name)>(dlsym(library_, "SDL_" #name)))

namespace scree::apps {
namespace {

class SdlScreen : public Screen {
 public:
  SdlScreen() : library_(dlopen("libSDL2-2.0.so.0", RTLD_NOW)) {
    constexpr const char* kWayOut = "--frames writes the pictures to files";
    if (library_ == nullptr)
      throw InputError(fmt::format("The window needs the package libsdl2-2.0-0; {}.", kWayOut));
    // Left to itself, SDL would draw where nobody can see it.
    const auto is_set = [](const char* name) { return runtime::read_variable(name).has_value(); };
    runtime::ScopedEnvironment environment;
    environment.suggest("SDL_VIDEODRIVER", is_set("WAYLAND_DISPLAY") ? "x11,wayland" : "x11");
    SDL(SetHint)(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL(SetHint)(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    if (SDL(Init)(SDL_INIT_VIDEO) != 0)
      throw InputError(fmt::format("There is no display for the window; {}.", kWayOut));
  }
  SdlScreen(const SdlScreen&) = delete;
  SdlScreen& operator=(const SdlScreen&) = delete;
  ~SdlScreen() override { SDL(Quit)(); }

  void present(const io::Picture& picture) override {
    const bool resized = picture.extent != extent_;
    extent_ = picture.extent;
    pixels_.resize(extent_.cells());
    for (Index row = 0; row < extent_.height; ++row)
      picture.paint_row(row, std::span(pixels_).subspan(row * extent_.width, extent_.width));
    if (window_ == nullptr) {
      window_ = SDL(CreateWindow)("Scree", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, extent_.width,
                                  extent_.height, SDL_WINDOW_RESIZABLE);
      if (window_ == nullptr) fail();
    } else if (resized) {
      SDL(SetWindowSize)(window_, extent_.width, extent_.height);
    }
    redraw();
  }

  void set_title(const std::string& title) override {
    if (window_ != nullptr) SDL(SetWindowTitle)(window_, title.c_str());
  }

  std::optional<Key> next_key(double seconds) override {
    SDL_Event event{};
    for (int wait = static_cast<int>(1000 * seconds); SDL(WaitEventTimeout)(&event, wait) != 0; wait = 0) {
      if (event.type == SDL_QUIT) return Key::quit;
      if (event.type == SDL_WINDOWEVENT) redraw();
      if (event.type != SDL_KEYDOWN) continue;
      switch (event.key.keysym.sym) {
        case SDLK_SPACE: return Key::pause;
        case SDLK_s:
        case SDLK_RIGHT: return Key::step;
        case SDLK_UP: return Key::faster;
        case SDLK_DOWN: return Key::slower;
        case SDLK_q:
        case SDLK_ESCAPE: return Key::quit;
        default: break;
      }
    }
    return std::nullopt;
  }

 private:
  [[noreturn]] void fail() const {
    throw std::runtime_error(fmt::format("The window failed: {}.", SDL(GetError)()));
  }

  // As large as fits, in proportion.
  void redraw() {
    SDL_Surface* screen = SDL(GetWindowSurface)(window_);
    SDL_Surface* picture =
        SDL(CreateRGBSurfaceWithFormatFrom)(pixels_.data(), extent_.width, extent_.height, 32,
                                            extent_.width * Index{sizeof(io::Pixel)}, SDL_PIXELFORMAT_RGBA32);
    if (screen == nullptr || picture == nullptr) fail();
    const int width = std::min<Index>(screen->w, screen->h * extent_.width / extent_.height);
    const int height = std::min<Index>(screen->h, screen->w * extent_.height / extent_.width);
    SDL_Rect place{(screen->w - width) / 2, (screen->h - height) / 2, width, height};
    SDL(FillRect)(screen, nullptr, 0);
    SDL(UpperBlitScaled)(picture, nullptr, screen, &place);
    SDL(FreeSurface)(picture);
    SDL(UpdateWindowSurface)(window_);
  }

  void* library_;
  SDL_Window* window_ = nullptr;
  Extent extent_;
  std::vector<io::Pixel> pixels_;
};

}  // namespace

std::unique_ptr<Screen> Screen::open() { return std::make_unique<SdlScreen>(); }

}  // namespace scree::apps

#else

std::unique_ptr<scree::apps::Screen> scree::apps::Screen::open() {
  throw InputError("This build has no window: install libsdl2-dev and configure again, or use --frames.");
}

#endif
