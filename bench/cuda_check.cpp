// Checks the CUDA kernels on every GPU, then times them. scripts/check-cuda builds and runs it.
#include <cstdio>

#include "scree/device/cuda.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "tests/support/kernel_checks.hpp"

namespace scree::bench {
namespace {

constexpr int kNoDevice = 77;

void check(device::Queue& queue, const test::KernelCheck& kernel, int trials) {
  if (const test::Fault fault = kernel.run(queue, trials); !fault.empty()) throw std::runtime_error(fault);
  std::printf("  %s matches its reference\n", kernel.model);
}

// The best of five runs of `enqueue`, each on a fresh copy of the start.
template <class Cell, class Enqueue>
void print_rate(const char* job, device::Queue& queue, const std::vector<Cell>& start, double updates,
                const Enqueue& enqueue) {
  double best = HUGE_VAL;
  for (int run = 0; run < 5; ++run) {
    queue.send(std::as_bytes(std::span(start)), 0);
    queue.finish();
    const runtime::Stopwatch stopwatch;
    [[maybe_unused]] const auto pending = enqueue();
    queue.finish();
    best = std::min(best, stopwatch.seconds());
  }
  std::printf("  %-52s %9.1f G updates a second\n", job, updates / best / 1e9);
}

void time_sandpile(device::Queue& queue) {
  constexpr Extent kCells{8192, 8192};
  constexpr Index kSweeps = 1024;
  // A block that is stable is skipped, so all must keep toppling.
  test::Random random(0);
  std::vector<std::uint8_t> start(kCells.cells());
  for (std::uint8_t& height : start) height = random.between(2, 7);
  const sandpile::TileJob job{.sweeps = kSweeps, .padded = Rect::of(kCells), .owned = Rect::of(kCells)};
  queue.prepare(sandpile_program(), sandpile::device_workspace_bytes(kCells, 1));
  print_rate("sandpile, synchronous, 8192x8192", queue, start, static_cast<double>(kCells.cells() * kSweeps),
             [&] { return sandpile::DeviceSweeps(queue, job, 1, false); });
}

// Heights near the subnormals, as at a wave's front, take more work.
void time_wave(device::Queue& queue, const char* job, double scale,
               const wave::Weights& weights = {1.6, 1, 0.1}) {
  constexpr Extent kPoints{4097, 4097};
  constexpr Index kSteps = 480;
  test::Random random(0);
  test::Points start(kPoints.cells());
  for (wave::Point& point : start) point = {random.real(-scale, scale), random.real(-scale, scale)};
  queue.prepare(wave::program_for(weights), wave::device_workspace_bytes(kPoints, kSteps, 0));
  print_rate(job, queue, start, static_cast<double>(kPoints.cells() * kSteps),
             [&] { return wave::DeviceSteps(queue, weights, kPoints, Rect::of(kPoints), kSteps, {}); });
}

void time_percolation(device::Queue& queue) {
  constexpr Extent kWords{32, 65536};
  constexpr Index kRows = 1024;
  const percolation::TileJob job{.thresholds = {.chances = {0.71, 0.71}},
                                 .ring = percolation::Ring(1024),
                                 .words = {nullptr, kWords},
                                 .owned = kWords.width,
                                 .steps = kRows};
  queue.prepare(percolation_program(), percolation::device_workspace_bytes(kWords));
  print_rate("site percolation, p 0.71, 65536 replicas 1024 wide", queue,
             std::vector(kWords.cells(), ~percolation::Word{0}),
             static_cast<double>(32 * kWords.cells() * kRows),
             [&] { return percolation::DeviceRows(queue, job); });
}

void time_lattice(device::Queue& queue, const char* name, const Connectivity& joined, Extent cells) {
  test::Random random(0);
  std::vector<std::uint8_t> start(cells.cells());
  for (std::uint8_t& height : start) height = random.between(2, 2 * joined.degree() - 1);
  const sandpile::LatticeJob job{{joined, cells}, Rect::of(cells), Rect::of(cells), 512};
  queue.prepare(lattice_program(), sandpile::lattice_device_bytes(cells, 1));
  print_rate(name, queue, start, static_cast<double>(cells.cells() * job.sweeps),
             [&] { return sandpile::DeviceLatticeSweeps(queue, job, 1); });
}

void time_torus(device::Queue& queue) {
  constexpr Extent kWords{256, 8192};
  const percolation::TorusJob job{{.chances = {0.351, 0.351}},
                                  percolation::Ring(8192),
                                  kWords.height,
                                  {nullptr, kWords},
                                  kWords.height,
                                  0,
                                  0,
                                  0,
                                  256};
  queue.prepare(percolation_torus_program(), percolation::device_torus_bytes(kWords));
  print_rate("site percolation, p 0.351, a torus of 8192x8192", queue,
             std::vector(kWords.cells(), ~percolation::Word{0}),
             static_cast<double>(32 * kWords.cells() * job.steps),
             [&] { return percolation::DeviceRows(queue, job); });
}

int check_and_time() {
  const int devices = static_cast<int>(device::cuda_devices().size());
  if (devices == 0) {
    std::puts("Skipped: there is no CUDA device here, or its driver is not loaded.");
    return kNoDevice;
  }
  for (int number = 0; number < devices; ++number) {
    const auto queue = device::make_cuda_queue(number, [] { return nullptr; });
    std::puts(queue->name().c_str());
    for (const test::KernelCheck& kernel : test::kKernelChecks) check(*queue, kernel, 100);
    check(*queue, {"a long wave", test::check_long_wave}, 40);
    time_sandpile(*queue);
    time_wave(*queue, "wave, N = 4096", 1);
    time_wave(*queue, "wave, N = 4096, heights below 1e-306", 1e-306);
    time_wave(*queue, "free plate, N = 4096", 1, {2, 1, -0.06, 0, true, 0.3, wave::Edges::free});
    time_percolation(*queue);
    time_lattice(*queue, "sandpile, triangular, 8192x8192", {LatticeKind::triangular}, {8192, 8192});
    time_lattice(*queue, "sandpile, cubic, 512x512x256", {LatticeKind::cubic, {}, 256},
                 {512, Index{512} * 256});
    time_torus(*queue);
  }
  return 0;
}

}  // namespace
}  // namespace scree::bench

int main() try { return scree::bench::check_and_time(); } catch (const std::exception& error) {
  std::fprintf(stderr, "cuda_check: %s\n", error.what());
  return 1;
}
