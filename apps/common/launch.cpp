#include "apps/common/launch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <set>

#include "apps/common/signals.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/limits.hpp"

namespace scree::apps {
namespace {

// A process is one app.
std::string app_name;
runtime::Ranks ranks_of_app;

// A file would otherwise get a closed stream's number, and with it all that is printed. These still fail.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// Glibc reserves 64 MiB for each thread, and where it can't, maps a page for each allocation.
void share_one_heap_if_limited() {
#ifdef M_ARENA_MAX
  if (runtime::address_space_is_limited()) mallopt(M_ARENA_MAX, 1);
#endif
}

bool has_failed(std::FILE* stream) { return std::fflush(stream) != 0 || std::ferror(stream) != 0; }

int fail(int status, const char* sentence) {
  const runtime::Ranks& ranks = app_ranks();
  const bool alone = ranks.several() && !ranks.network()->all_have_failed();
  const std::string place = alone && !ranks.is_first() ? fmt::format("On rank {}: ", ranks.rank()) : "";
  if (alone || ranks.is_first())
    std::fprintf(stderr, "%s: %s%s\n", app_name.c_str(), place.c_str(), sentence);
  if (alone) ranks.network()->abort(status);
  return status;
}

}  // namespace

int run_app(const std::string& name, int argc, char** argv,
            const std::function<void(const std::vector<std::string>&)>& app) try {
  constexpr const char* kNoOutput = "Can't write to standard output.";
  occupy_closed_streams();
  share_one_heap_if_limited();
  end_on_signals();
  app_name = name;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::find(arguments.begin(), arguments.end(), kNoMpi) == arguments.end())
    ranks_of_app = runtime::Ranks::world();
  if (!ranks_of_app.is_first() && std::freopen("/dev/null", "w", stdout) == nullptr)
    throw std::runtime_error("Can't open /dev/null.");
  try {
    app(arguments);
  } catch (const std::system_error&) {
    if (!has_failed(stdout)) throw;
  }
  if (has_failed(stdout)) return fail(1, kNoOutput);
  return has_failed(stderr) ? 1 : 0;
} catch (const engine::Stopped& stop) {
  return fail(128 + stop.signal, stop.what());
} catch (const InputError& error) {
  return fail(2, error.what());
} catch (const std::bad_alloc&) {
  return fail(1, "The memory ran out.");
} catch (const std::exception& error) {
  return fail(1, error.what());
}

const runtime::Ranks& app_ranks() { return ranks_of_app; }

void warn(const std::string& sentence) {
  static std::set<std::string> printed;
  if (app_ranks().is_first() && printed.insert(sentence).second)
    std::fprintf(stderr, "%s: %s\n", app_name.c_str(), sentence.c_str());
}

}  // namespace scree::apps
