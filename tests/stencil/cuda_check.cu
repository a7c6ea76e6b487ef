// Checks users' rules on every GPU against the definition, then times one. It needs only nvcc:
//   nvcc -std=c++20 -O3 -arch=native -fmad=false -DSCREE_CUDA -I. -Ilib tests/stencil/cuda_check.cu
//     lib/scree/device/cuda.cpp lib/scree/stencil/{launch,opencl_kernel,residuals,tile_steps}.cpp
#include <cstdio>

#include "scree/device/cuda.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/stencil.hpp"
#include "scree/stencil/launch.hpp"
#include "tests/stencil/job_rules.hpp"
#include "tests/stencil/plain_job.hpp"
#include "tests/stencil/reference.hpp"
#include "tests/stencil/rules.hpp"

namespace scree::test {
namespace {

using namespace stencil::detail;

// A whole field as one tile.
template <class Cell>
class LoadedTile {
 public:
  template <class Map = char>
  LoadedTile(device::Queue& queue, const Form& form, TileSteps steps, const std::vector<Cell>& cells,
             const std::vector<Map>& maps = {})
      : queue_(queue), form_(form), steps_(steps) {
    steps_.padded = steps_.owned = Box::of(steps.field);
    queue.prepare(steps.has_reduction ? *form.reducing_program : *form.program,
                  device_workspace_bytes(form, steps_));
    queue.send(std::as_bytes(std::span(cells)), 0);
    if (form.has_read_only()) queue.send(std::as_bytes(std::span(maps)), read_only_offset(form, steps.field));
    queue.finish();
  }

  StepsDone advance() {
    const DeviceSteps taken(queue_, form_, steps_);
    queue_.finish();
    result_ = taken.result();
    return taken.finish();
  }

  bool holds(const std::vector<Cell>& cells) {
    const device::Fetched result = queue_.fetch(result_, std::ssize(cells) * form_.cell.bytes);
    queue_.finish();
    return std::equal(cells.begin(), cells.end(), reinterpret_cast<const Cell*>(result.get()));
  }

 private:
  device::Queue& queue_;
  const Form& form_;
  TileSteps steps_;
  Index result_ = 0;
};

template <class Rule>
Form flat_form(const Rule& rule, const stencil::Boundaries<typename Rule::Cell>& sides) {
  return form_of<Stencil<Rule, 2>>(rule, {sides.left, sides.right, sides.top, sides.bottom});
}

void require(bool is_right, const char* name, int job) {
  if (!is_right)
    throw std::runtime_error(std::string(name) + " is wrong in job " + std::to_string(job) + ".");
}

template <class Rule>
void check_rule(device::Queue& queue, const char* name) {
  Random random(1);
  for (int job = 0; job < 40; ++job) {
    PlainStencil<Rule> plain(random, {random.between(1, 600), random.between(1, 140)}, {});
    plain.vary_sides(random);
    const Rule rule;
    const Form form = flat_form(rule, plain.sides);
    const Index steps = random.between(1, 50);
    LoadedTile tile(queue, form, {.field = triple_of(plain.extent), .steps = steps}, plain.cells);
    require(tile.advance().last_change == plain.run(steps) && tile.holds(plain.cells), name, job);
  }
  std::printf("  %s matches its reference\n", name);
}

// With sources, probes and a reduction.
template <class Rule, class ReadOnly = void>
void check_jobs(device::Queue& queue, const char* name) {
  using Cell = typename Rule::Cell;
  Random random(1);
  for (int job = 0; job < 20; ++job) {
    const auto side = [&](Index flat, Index solid) {
      return random.between(1, Rule::kDimensions == 2 ? flat : solid);
    };
    PlainJob<Rule> plain(random, {side(1, 50), side(120, 40), side(600, 70)}, /*may_wrap=*/false);
    const Index steps = random.between(1, 12);
    plain.step = round_up(plain.step, steps);
    plain.reduction = {job % 2 == 0 ? stencil::Reduction::sum : stencil::Reduction::maximum, {}, steps};
    const auto& [layers, rows, columns] = plain.sides;
    const Rule rule;
    const Form form = form_of<Stencil<Rule, Rule::kDimensions, ReadOnly>>(
        rule, {columns[0], columns[1], rows[0], rows[1], layers[0], layers[1]});
    const auto reversed = [](Indices place) { return Triple{place[2], place[1], place[0]}; };
    std::vector<Triple> sources;
    std::vector<Triple> probes;
    for (const auto& source : plain.sources) sources.push_back(reversed(source.place));
    for (const Indices& place : plain.probes) probes.push_back(reversed(place));
    const AmountOf amount_of = [&](Index source, Index step, std::byte* cell) {
      std::memcpy(cell, &plain.sources[source].amounts[step % 3], sizeof(Cell));
    };
    std::vector<Cell> samples(steps * probes.size());
    LoadedTile tile(queue, form,
                    {.field = reversed(plain.size),
                     .steps = steps,
                     .first_step = plain.step,
                     .seed = plain.seed,
                     .has_reduction = true,
                     .reduces = true,
                     .sources = sources,
                     .amount_of = &amount_of,
                     .probes = probes,
                     .samples = reinterpret_cast<std::byte*>(samples.data())},
                    plain.cells, plain.maps);
    const Residuals residuals = tile.advance().residuals;
    plain.run(steps);
    require(tile.holds(plain.cells) && samples == plain.samples &&
                (job % 2 == 0 ? residuals.sum() : residuals.maximum()) == plain.reduction->values.at(0).value,
            name, job);
  }
  std::printf("  %s matches its reference\n", name);
}

void check_reading_past_radius(device::Queue& queue) {
  const Chase rule;
  const Form form = flat_form(rule, {});
  try {
    LoadedTile(queue, form, {.field = {4, 4, 1}, .steps = 1}, std::vector<Chase::Cell>(16, 2)).advance();
  } catch (const InputError&) {
    std::puts("  reading past the radius is refused");
    return;
  }
  throw std::runtime_error("Reading past the radius went unnoticed.");
}

void time_drift(device::Queue& queue) {
  constexpr Index kSteps = 256;
  Random random(1);
  const PlainStencil<Drift> plain(random, {4096, 4096}, {});
  const Drift rule;
  const Form form = flat_form(rule, plain.sides);
  LoadedTile tile(queue, form, {.field = triple_of(plain.extent), .steps = kSteps}, plain.cells);
  const runtime::Stopwatch stopwatch;
  tile.advance();
  std::printf("  doubles at radius 1, 4096x4096: %.1f G updates a second\n",
              static_cast<double>(plain.extent.cells() * kSteps) / stopwatch.seconds() / 1e9);
}

int check_every_gpu() {
  constexpr int kNoDevice = 77;
  const int devices = static_cast<int>(device::cuda_devices().size());
  if (devices == 0) {
    std::puts("Skipped: there is no CUDA device here, or its driver is not loaded.");
    return kNoDevice;
  }
  for (int number = 0; number < devices; ++number) {
    const auto queue = device::make_cuda_queue(number, [] { return nullptr; });
    std::puts(queue->name().c_str());
    check_rule<Drift>(*queue, "Drift");
    check_rule<Flood>(*queue, "Flood");
    check_rule<Sparks>(*queue, "Sparks");
    check_rule<Countdown>(*queue, "Countdown");
    check_jobs<Weather, Weather::ReadOnly>(*queue, "Weather");
    check_jobs<Plume, Plume::ReadOnly>(*queue, "Plume");
    check_jobs<Seep>(*queue, "Seep");
    check_jobs<Embers>(*queue, "Embers");
    check_reading_past_radius(*queue);
    time_drift(*queue);
  }
  return 0;
}

}  // namespace
}  // namespace scree::test

int main() try { return scree::test::check_every_gpu(); } catch (const std::exception& error) {
  std::fprintf(stderr, "cuda_check: %s\n", error.what());
  return 1;
}
