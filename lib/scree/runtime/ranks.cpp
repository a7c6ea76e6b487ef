#include "scree/runtime/ranks.hpp"

#include <fmt/format.h>

#include <exception>
#include <string>

#include "scree/geometry/error.hpp"
#include "scree/runtime/machine.hpp"

namespace scree::runtime {

void Ranks::together(const std::function<void()>& action) const {
  if (!several()) return action();
  struct Failure {
    Index rank;
    Index length;
    bool of_input;
  };
  std::vector<Failure> own;
  std::exception_ptr thrown;
  std::string sentence;
  try {
    action();
  } catch (const std::exception& error) {
    thrown = std::current_exception();
    sentence = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "The memory ran out." : error.what();
    own.push_back({rank(), std::ssize(sentence), dynamic_cast<const InputError*>(&error) != nullptr});
  }

  const std::vector<Failure> failures = concatenate(own);
  if (failures.empty()) return;
  const Failure first = failures.front();
  sentence.resize(first.length);
  broadcast(std::span(sentence), first.rank);
  if (thrown) std::rethrow_exception(thrown);
  sentence = fmt::format("On rank {}: {}", first.rank, sentence);
  if (first.of_input) throw InputError(sentence);
  throw std::runtime_error(sentence);
}

void Ranks::check_same_problem(const std::string& own) const {
  if (!several()) return;
  const std::vector<std::size_t> hashes = gather(std::hash<std::string>()(own));
  const Index other =
      std::find_if(hashes.begin(), hashes.end(), [&](auto hash) { return hash != hashes[0]; }) -
      hashes.begin();
  if (other == count()) return;
  const auto text_of = [&](Index from) {
    std::string text = own;
    text.resize(gather(own.size())[from]);
    broadcast(std::span(text), from);
    return text;
  };
  const std::string first = text_of(0);
  throw InputError(
      fmt::format("The ranks share one job, but rank 0 has '{}' and rank {} has '{}'; for separate jobs, "
                  "give the apps --no-mpi, or the library Ranks().",
                  first, other, text_of(other)));
}

void Ranks::on_first(const std::function<void()>& action) const {
  together([&] {
    if (is_first()) action();
  });
}

void Ranks::require_memory(double bytes, std::string_view what) const {
  if (!several()) return runtime::require_memory(bytes, what);
  // Every rank of a host sees the same free memory, so each asks for the host's part.
  together([&] {
    runtime::require_memory(
        bytes * static_cast<double>(network_->on_host) / static_cast<double>(count()),
        fmt::format("{}, on the {} of its {} ranks that share this host,", what, network_->on_host, count()),
        whole_grids_ ? bytes : bytes / static_cast<double>(count()));
  });
}

}  // namespace scree::runtime
