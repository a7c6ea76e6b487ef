#include "scree/stencil/rule_checks.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/stencil/sampler.hpp"

namespace scree::stencil::detail {
namespace {

std::vector<std::byte> samples_of(const Form& form, const RuleInput& input, Index ranks) {
  constexpr Index kMostSamples = 64;  // of all ranks together
  constexpr Index kMostBytes = Index{16} << 20;
  const Index count = std::min(kMostSamples, divide_up(kMostBytes, sample_bytes(form)));
  return take_samples(form, input.shape, input.cells, input.read_only, divide_up(count, ranks));
}

std::size_t hash_of(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string describe_points(const Form& form, const Request& request, Index step) {
  std::vector<Triple> places;
  std::vector<std::byte> amounts(request.sources.size() * form.cell.bytes);
  for (const Place& place : request.sources) {
    request.amount_of(std::ssize(places), step, &amounts[places.size() * form.cell.bytes]);
    places.push_back(triple_of(place));
  }
  form.cell.clear_padding(amounts);
  for (const Place& place : request.recording != nullptr ? request.recording->places : std::vector<Place>())
    places.push_back(triple_of(place));
  return fmt::format("sources and probes that hash to {:x}",
                     hash_of(amounts) ^ hash_of(std::as_bytes(std::span(places))));
}

}  // namespace

void check_same_rule(const runtime::Ranks& ranks, const Form& form, const Request& request,
                     const RuleInput& input) {
  const std::vector<std::byte> samples = ranks.concatenate(samples_of(form, input, ranks.count()));
  std::vector<std::byte> values = form.outside;
  form.cell.clear_padding(values);
  for (const BoundaryKind side : form.sides) values.push_back(static_cast<std::byte>(side));
  std::string points;
  ranks.together([&] {
    for (std::span rest(samples); !rest.empty(); rest = rest.subspan(sample_bytes(form)))
      std::ranges::copy(LoadedSample(form, rest, input.step).evaluate(), std::back_inserter(values));
    points = describe_points(form, request, input.step);
  });
  ranks.check_same_problem(fmt::format("a rule and boundaries whose values hash to {:x}", hash_of(values)));
  ranks.check_same_problem(points);
}

void check_pure(const Form& form, const RuleInput& input) {
  constexpr Index kTries = Index{1} << 20;
  constexpr double kSeconds = 0.02;
  const std::vector<std::byte> samples = samples_of(form, input, 1);
  const Index count = std::ssize(samples) / sample_bytes(form);
  for (std::span rest(samples); !rest.empty(); rest = rest.subspan(sample_bytes(form))) {
    LoadedSample sample(form, rest, input.step);
    std::vector<std::byte> first;
    std::ranges::copy(sample.evaluate(), std::back_inserter(first));
    const runtime::Stopwatch stopwatch;
    for (Index tried = 1; tried < kTries / count; ++tried) {
      if (!std::ranges::equal(sample.evaluate(), first)) refuse_impure_rule();
      if (tried % 256 == 0 && stopwatch.seconds() * static_cast<double>(count) > kSeconds) break;
    }
  }
}

void refuse_impure_rule() {
  throw InputError(
      "The rule is not a pure function: it gave two values for one cell and step; take chance from "
      "at.random() "
      "and time from at.step(), and keep no state of its own.");
}

}  // namespace scree::stencil::detail
