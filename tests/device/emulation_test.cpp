// The text that nvcc compiles, run on the host. A block's threads are fibres that run one at a time from
// barrier to barrier, forwards and backwards by turns, so a missing barrier gives a wrong answer.
#include <ucontext.h>

#include <boost/test/unit_test.hpp>

#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/kernel_checks.hpp"

namespace scree::test {
namespace {

class Fibres {
 public:
  static inline Fibres* running = nullptr;

  void run_block(Index number, const std::function<void()>& kernel) {
    running = this;
    block = number;
    kernel_ = &kernel;
    for (thread = 0; thread < device::kBlockThreads; ++thread) {
      ucontext_t& context = contexts_[thread];
      getcontext(&context);
      context.uc_stack = {&stacks_[thread * kStackBytes], 0, kStackBytes};
      context.uc_link = &scheduler_;
      makecontext(
          &context, [] { (*running->kernel_)(); }, 0);
    }
    do {
      waiting_ = 0;
      backwards_ = !backwards_;
      for (int turn = 0; turn < device::kBlockThreads; ++turn) {
        thread = backwards_ ? device::kBlockThreads - 1 - turn : turn;
        swapcontext(&scheduler_, &contexts_[thread]);
      }
    } while (waiting_ == device::kBlockThreads);
    if (waiting_ != 0) throw std::logic_error("Only some threads reached a barrier.");
  }

  void barrier() {
    ++waiting_;
    swapcontext(&contexts_[thread], &scheduler_);
  }

  Index block = 0;
  int thread = 0;

 private:
  static constexpr std::size_t kStackBytes = 32 << 10;
  std::vector<std::byte> stacks_ = std::vector<std::byte>(device::kBlockThreads * kStackBytes);
  std::vector<ucontext_t> contexts_ = std::vector<ucontext_t>(device::kBlockThreads);
  ucontext_t scheduler_{};
  const std::function<void()>* kernel_ = nullptr;
  int waiting_ = 0;
  bool backwards_ = false;
};

}  // namespace
}  // namespace scree::test

#define KERNEL static void
#define FUNCTION static inline
#define SHARED static
#define THREAD (scree::test::Fibres::running->thread)
#define BLOCK (scree::test::Fibres::running->block)
#define BARRIER scree::test::Fibres::running->barrier
#define ATOMIC_MAX(address, value) (*(address) = std::max(*(address), (value)))
#define MULTIPLY_HIGH(a, b) static_cast<u32>(u64{a} * (b) >> 32)
#define LEADING_ZEROS std::countl_zero
#define UNROLL
#define UNROLL_BY(count)
#include "codelets/kernels.h"

namespace scree::test {
namespace {

class EmulatedQueue : public device::Queue {
 public:
  std::string name() const override { return "emulation"; }
  // Exactly as long as asked, and dirty, as a device's is.
  void prepare(const device::Program& /*program*/, Index bytes) override {
    workspace_ = std::vector<char>(bytes + kGuard, kDirt);
  }

  void launch(const device::Program& program, Index blocks, std::span<const std::byte> parameters) override {
    if (&program == &sandpile_program()) run(kernels::sandpile_sweeps, blocks, parameters);
    if (&program == sandpile_program().companion) run(kernels::sandpile_image, blocks, parameters);
    if (&program == &lattice_program()) run(kernels::lattice_sweeps, blocks, parameters);
    if (&program == &percolation_torus_program()) run(kernels::percolation_torus, blocks, parameters);
    if (&program == &wave_program()) run(kernels::wave_steps, blocks, parameters);
    if (&program == &wave_stages_program()) run(kernels::wave_stages, blocks, parameters);
    if (&program == &percolation_program()) run(kernels::percolation_rows, blocks, parameters);
  }

  void copy(const device::View& /*from*/, const device::View& /*to*/) override {
    throw std::logic_error("Launchers don't copy.");
  }
  void clear(Index offset, Index bytes) override { std::fill_n(&workspace_[offset], bytes, 0); }
  void send(std::span<const std::byte> bytes, Index offset) override {
    std::memcpy(&workspace_[offset], bytes.data(), bytes.size());
  }

  device::Fetched fetch(Index offset, Index bytes) override {
    const auto copy = std::make_shared<std::vector<char>>(&workspace_[offset], &workspace_[offset + bytes]);
    return {copy, reinterpret_cast<const std::byte*>(copy->data())};
  }

  void finish() override {
    BOOST_TEST(std::count(workspace_.end() - kGuard, workspace_.end(), kDirt) == kGuard);
  }

 private:
  static constexpr Index kGuard = 4096;
  static constexpr char kDirt = 0x7b;

  template <class Parameters>
  void run(void (*kernel)(char*, Parameters), Index blocks, std::span<const std::byte> bytes) {
    Parameters parameters{};
    BOOST_TEST_REQUIRE(bytes.size() == sizeof(parameters));
    std::memcpy(&parameters, bytes.data(), sizeof(parameters));
    for (Index block = 0; block < blocks; ++block)
      fibres_.run_block(block, [&] { kernel(workspace_.data(), parameters); });
  }

  std::vector<char> workspace_;
  Fibres fibres_;
};

constexpr const char* kCudaCheck = SCREE_BUILD_DIR "/bench/cuda_check";

boost::test_tools::assertion_result has_cuda_gpu(boost::unit_test::test_unit_id /*test*/) {
  if (!std::filesystem::exists(kCudaCheck)) return unless(false, "there is no nvcc");
  return unless(std::filesystem::exists("/dev/nvidiactl"), "nvcc compiled the kernels, but there is no GPU");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cuda_kernels)

BOOST_AUTO_TEST_CASE(match_their_references_under_emulation) {
  EmulatedQueue queue;
  for (const KernelCheck& kernel : kKernelChecks) BOOST_TEST(kernel.run(queue, 32) == "");
}

BOOST_AUTO_TEST_CASE(match_their_references_on_a_gpu, *boost::unit_test::precondition(has_cuda_gpu)) {
  const Finished finished = Shell().run(kCudaCheck);
  BOOST_TEST(finished.status == 0, finished.out << finished.err);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
