// Checks users' rules on every GPU against the definition, then times one. It needs only nvcc:
//   nvcc -std=c++20 -O3 -arch=native -fmad=false -DSCREE_CUDA -I. -Ilib tests/stencil/cuda_check.cu
//     lib/scree/device/cuda.cpp lib/scree/stencil/launch.cpp lib/scree/stencil/opencl_kernel.cpp
#include <cstdio>

#include "scree/device/cuda.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/stencil.hpp"
#include "scree/stencil/launch.hpp"
#include "tests/stencil/reference.hpp"
#include "tests/stencil/rules.hpp"

namespace scree::test {
namespace {

using namespace stencil::detail;

template <class Cell>
void load_tile(device::Queue& queue, const Form& form, Extent extent, const std::vector<Cell>& cells) {
  queue.prepare(*form.program, device_workspace_bytes(form, extent));
  queue.send(std::as_bytes(std::span(cells)), 0);
  queue.finish();
}

template <class Rule>
void check_rule(device::Queue& queue, const char* name) {
  Random random(1);
  for (int job = 0; job < 40; ++job) {
    PlainStencil<Rule> plain(random, {random.between(1, 600), random.between(1, 40)}, {});
    plain.vary_sides(random);
    const Rule rule;
    const Form form = form_of(rule, plain.sides);
    load_tile(queue, form, plain.extent, plain.cells);
    const Index steps = random.between(1, 50);
    const DeviceSteps taken(queue, form, plain.extent, Rect::of(plain.extent), steps);
    const device::Fetched result = queue.fetch(taken.result(), plain.extent.cells() * form.cell_bytes);
    queue.finish();
    if (taken.last_change() != plain.run(steps) ||
        !std::equal(plain.cells.begin(), plain.cells.end(),
                    reinterpret_cast<const typename Rule::Cell*>(result.get())))
      throw std::runtime_error(std::string(name) + " is wrong in job " + std::to_string(job) + ".");
  }
  std::printf("  %s matches its reference\n", name);
}

void check_reading_past_radius(device::Queue& queue) {
  const Chase rule;
  const Form form = form_of(rule, {});
  load_tile(queue, form, {4, 4}, std::vector<Chase::Cell>(16, 2));
  const DeviceSteps taken(queue, form, {4, 4}, {0, 0, 4, 4}, 1);
  queue.finish();
  try {
    taken.last_change();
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
  const Form form = form_of(rule, plain.sides);
  load_tile(queue, form, plain.extent, plain.cells);
  const runtime::Stopwatch stopwatch;
  const DeviceSteps taken(queue, form, plain.extent, Rect::of(plain.extent), kSteps);
  queue.finish();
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
