// Percolation as the engine sees it.
#pragma once

#include <atomic>
#include <mutex>

#include "codelets/percolation/launch.hpp"
#include "codelets/programs.hpp"
#include "scree/engine/kernel.hpp"
#include "scree/percolation/model.hpp"

namespace scree::percolation {

class PercolationKernel : public engine::Kernel, protected engine::DeviceForm {
 public:
  PercolationKernel(const Thresholds& thresholds, Ring ring, Index first_row)
      : thresholds_(thresholds), ring_(ring), first_row_(first_row) {}

  std::string name() const override { return "percolation_" + name_of(thresholds_.kind); }
  Index sites_in_cell() const override { return kWordBits; }
  engine::Forms forms() override { return {.device = device_form()}; }
  Index workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return percolation::workspace_bytes(padded);
  }

  Rect active_region(RawView cells) const override {
    const View<Word> words = cells.as<Word>();
    for (Index line = 0; line < words.height(); ++line) {
      if (std::any_of(words.row(line), words.row(line) + words.width(), [](Word word) { return word != 0; }))
        return words.bounds();
    }
    return {};
  }

  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override {
    count(with_wet_sites(advance_tile, job_for(step, cells.as<Word>(), workspace)), sites_across(step));
    return {.active = !active_region(cells.window(step.owned)).empty(), .last_change = step.steps};
  }

  const device::Program& program() const override { return percolation_program(); }
  Index device_workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return percolation::device_workspace_bytes(padded);
  }

  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index /*cell_bytes*/,
                               device::Queue& queue) override {
    return launch_of(DeviceRows(queue, job_for(step, {nullptr, step.padded.extent()}, nullptr)), step,
                     step.steps * step.owned.height(), sites_across(step));
  }

  // Of this rank: a line's sites, times its steps.
  double line_updates() const { return line_updates_; }

  // The tasks add this rank's wet sites in each row to that row's entry. Only the CPU's kernels count them.
  void count_wet_sites_in(std::span<std::uint64_t> rows) { wet_sites_ = rows; }

 protected:
  engine::DeviceForm* device_form() { return wet_sites_.empty() ? this : nullptr; }

  template <class Job>
  Index with_wet_sites(Index (*advance_job)(const Job&) noexcept, Job job) {
    std::vector<std::uint64_t> own(wet_sites_.empty() ? 0 : job.steps);
    if (!own.empty()) job.wet_sites = own.data();
    const Index taken = advance_job(job);
    for (Index step = 0; step < std::ssize(own); ++step)
      std::atomic_ref(wet_sites_[job.row + 1 + step]).fetch_add(own[step], std::memory_order_relaxed);
    return taken;
  }

  engine::DeviceLaunch launch_of(const DeviceRows& rows, const engine::TileStep& step, Index line_steps,
                                 Index sites) {
    return {rows.result(), [this, step, rows, line_steps, sites] {
              count(line_steps, sites);
              return engine::DeviceResult{rows.any_wet() ? step.owned : Rect{}, step.steps};
            }};
  }

  void count(Index line_steps, Index sites) {
    const std::lock_guard lock(mutex_);
    line_updates_ += static_cast<double>(line_steps) * static_cast<double>(sites);
  }

  const Thresholds thresholds_;
  const Ring ring_;
  const Index first_row_;

 private:
  TileJob job_for(const engine::TileStep& step, View<Word> words, std::byte* workspace) const {
    return {thresholds_,
            ring_,
            words,
            step.owned.width(),
            step.padded.left,
            step.padded.top,
            first_row_ + step.steps_before,
            step.steps,
            workspace};
  }

  Index sites_across(const engine::TileStep& step) const {
    return std::min(step.owned.width() * kWordBits, ring_.width() - step.padded.left * kWordBits);
  }

  std::mutex mutex_;
  double line_updates_ = 0;
  std::span<std::uint64_t> wet_sites_;
};

}  // namespace scree::percolation
