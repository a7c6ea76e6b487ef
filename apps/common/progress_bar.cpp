#include "apps/common/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "apps/common/launch.hpp"

namespace scree::apps {
namespace {

constexpr int kBarWidth = 20;
constexpr const char* kWipeToEnd = "\033[K";

// A line that wrapped could not be drawn over.
std::size_t usable_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1 && app_ranks().is_first()) {}

ProgressBar::~ProgressBar() {
  if (shown_) std::fprintf(stderr, "\r%s", kWipeToEnd);
}

void ProgressBar::show(std::optional<double> fraction, const std::string& text) {
  const double seconds = stopwatch_.seconds();
  if (!on_terminal_ || seconds < 1) return;

  std::string bar(kBarWidth, ' ');
  if (fraction) {
    std::fill_n(bar.begin(), std::lround(std::clamp(*fraction, 0.0, 1.0) * kBarWidth), '=');
  } else {
    constexpr int kTravel = kBarWidth - 3;
    bar.replace(std::abs(std::lround(10 * seconds) % (2L * kTravel) - kTravel), 3, "<=>");
  }
  const std::string line = fmt::format("[{}] {:.0f} s, {}", bar, seconds, text);
  std::fprintf(stderr, "\r%s%s", line.substr(0, usable_columns()).c_str(), kWipeToEnd);
  shown_ = true;
}

}  // namespace scree::apps
