#include "scree/percolation/critical.hpp"

#include <fmt/core.h>

#include <map>
#include <random>

#include "scree/geometry/error.hpp"
#include "scree/percolation/line_fit.hpp"

namespace scree::percolation {
namespace {

constexpr Index kDefaultHeight = 32768;
constexpr Index kShallowest = 2048;
constexpr Index kBatches = 32;
constexpr double kLevelGrowth = 8;  // of the work, as the height grows fourfold
constexpr double kShareForTheta = 1.0 / 12;

// One lattice's log density at some rows.
struct Batch {
  double p = 0;
  std::map<Index, double> log_density;

  double exponent(Index early, Index late) const {
    return (log_density.at(late) - log_density.at(early)) /
           std::log(static_cast<double>(late) / static_cast<double>(early));
  }
  double bend(Index height, Index ratio) const {
    return exponent(height / ratio, height) - exponent(height / ratio / ratio, height / ratio);
  }
};

LineFit against_p(const std::vector<Batch>& batches, const std::function<double(const Batch&)>& figure) {
  std::vector<LineFit::Point> points;
  points.reserve(batches.size());
  for (const Batch& batch : batches) points.push_back({batch.p, figure(batch)});
  return LineFit(points);
}

LineFit bend_against_p(const std::vector<Batch>& batches, Index height, Index ratio) {
  return against_p(batches, [=](const Batch& batch) { return batch.bend(height, ratio); });
}

// The exponent from `late` / 16 to `late`, checked against the one from `late` / 64 to `late` / 2.
Estimate exponent_at(const std::vector<Batch>& batches, Index late, const Estimate& p_c) {
  const LineFit fit = against_p(batches, [=](const Batch& batch) { return batch.exponent(late / 16, late); });
  const LineFit earlier =
      against_p(batches, [=](const Batch& batch) { return batch.exponent(late / 64, late / 2); });
  return {fit.at(p_c.value), std::hypot(fit.error_at(p_c.value), fit.slope() * p_c.error.value_or(0),
                                        fit.at(p_c.value) - earlier.at(p_c.value))};
}

class Searcher {
 public:
  Searcher(runtime::Session& session, const Model& model, const Search& search)
      : session_(session),
        model_(model),
        search_(search),
        seeds_(model.seed),
        // Two planes of bits take twice the time.
        work_((model.kind == Kind::site ? 2e11 : 1.1e11) * search.effort) {}

  CriticalPoint run() {
    // Twice as deep for eight times the effort keeps the bias in step with the noise.
    const auto deepest = static_cast<Index>(
        std::ldexp(kDefaultHeight, static_cast<int>(std::floor(std::ilogb(search_.effort) / 3.0))));
    int levels = 0;
    while (deepest >> 2 * levels >= kShallowest) ++levels;

    double centre = bisect();
    double reach = 1.5e-3;
    std::vector<Batch> batches;
    for (int level = levels - 1; level >= 0; --level) {
      const Index height = deepest >> 2 * level;
      const Index ratio = height < 4 * kShallowest ? 8 : 16;
      batches = straddle(centre, reach, height, ratio, work_ / std::pow(kLevelGrowth, level));
      const LineFit bend = bend_against_p(batches, height, ratio);
      if (!(bend.slope() > 0 && bend.root() > 0 && bend.root() < 1)) give_up();
      centre = bend.root();
      // Wide enough to show the slope through the next level's noise, and narrow enough for it to be
      // straight.
      reach = 3 * bend.root_error();
    }

    const double drift = bend_against_p(batches, deepest, 32).root() - centre;
    const Estimate p_c{centre, std::hypot(reach / 3, drift)};
    Estimate delta = exponent_at(batches, deepest / 16, p_c);
    delta.value = -delta.value;
    return {p_c, delta, grow_clusters(p_c, deepest / 32), deepest, updates_};
  }

 private:
  [[noreturn]] static void give_up() {
    throw std::runtime_error("No clear transition shows in this model; a greater effort may find it.");
  }

  // A dead lattice gives minus infinity.
  Batch measure(double p, Start start, Index width, double sites, const std::vector<Index>& rows) {
    Model model = model_;
    model.p = std::clamp(p, 0.0, 1.0);
    model.seed = seeds_();
    Lattice lattice(width, std::max<Index>(2, std::llround(sites / static_cast<double>(width))), start);
    // With a small p2, a full row would dry up at once.
    if (model.kind == Kind::domany_kinzel && start == Start::full) {
      advance_to(session_, lattice, {.p = 0.5, .seed = model.seed}, 1, search_.settings);
    }
    const double sites_in_row = static_cast<double>(width) * static_cast<double>(lattice.replicas());
    const History history = follow(session_, lattice, model, rows, search_.settings, [&](Index row) {
      const double total = work_ * (kLevelGrowth / (kLevelGrowth - 1) + kShareForTheta);
      if (search_.progress)
        search_.progress((updates_ + sites_in_row * static_cast<double>(row)) / total, model.p);
    });
    updates_ += history.updates;

    Batch batch{model.p, {}};
    for (const auto& [row, density, survival, spread] : history.observations) {
      // The logarithm of a noisy mean is low by half its relative variance.
      const double noise = density.value > 0 ? density.error.value_or(0) / density.value : 0;
      batch.log_density[row] = std::log(density.value) + noise * noise / 2;
    }
    return batch;
  }

  double bisect() {
    constexpr Index kHeight = 256;
    constexpr double kSettled = -0.02;  // far above the transition, the density has no bend left
    double low = 0;
    double high = 1;
    for (int halving = 0; halving < 11; ++halving) {
      const Batch batch =
          measure((low + high) / 2, Start::full, 1024, 1 << 20, {kHeight / 16, kHeight / 4, kHeight});
      (batch.bend(kHeight, 4) > 0 || batch.exponent(kHeight / 4, kHeight) > kSettled ? high : low) = batch.p;
    }
    return (low + high) / 2;
  }

  // Batches on both sides of a centre that follows the estimate.
  std::vector<Batch> straddle(double centre, double reach, Index height, Index ratio, double work) {
    const std::vector<Index> rows{height / (4 * ratio * ratio), height / (ratio * ratio),
                                  height / (2 * ratio), height / ratio, height};
    const Index width = std::max<Index>(1024, height / 8);  // over ten correlation lengths
    std::vector<Batch> batches;
    for (Index done = 0; done < kBatches; ++done) {
      if (done > 0 && done % 8 == 0) {
        const LineFit bend = bend_against_p(batches, height, ratio);
        if (bend.slope() > 2 * bend.slope_error())
          centre = std::clamp(bend.root(), centre - 3 * reach, centre + 3 * reach);
      }
      batches.push_back(measure(centre + (done % 2 == 0 ? reach : -reach), Start::full, width,
                                work / static_cast<double>(height * kBatches), rows));
      if (!std::isfinite(batches.back().log_density.at(height))) give_up();
    }
    return batches;
  }

  Estimate grow_clusters(const Estimate& p_c, Index height) {
    const double sites = work_ * kShareForTheta / static_cast<double>(height * kBatches);
    const double reach = 10 * p_c.error.value_or(0);
    std::vector<Batch> batches;
    for (Index done = 0; done < kBatches; ++done) {
      batches.push_back(measure(p_c.value + (done % 2 == 0 ? reach : -reach), Start::single, height / 2,
                                sites, {height / 64, height / 16, height / 2, height}));
      if (!std::isfinite(batches.back().log_density.at(height))) give_up();
    }
    return exponent_at(batches, height, p_c);
  }

  runtime::Session& session_;
  const Model model_;
  const Search& search_;
  std::mt19937_64 seeds_;
  const double work_;  // site updates of the last level
  double updates_ = 0;
};

}  // namespace

CriticalPoint find_critical(runtime::Session& session, const Model& model, const Search& search) {
  dice_of(model);
  if (model.p2 == 1.0)
    throw InputError(
        "With p2 = 1 the density does not decay at the transition, which is exactly at p = 0.5.");
  if (!(search.effort >= 0.02 && search.effort <= 1e6))
    throw InputError(fmt::format("The effort must be from 0.02 to 1e6, not {}.", search.effort));
  return Searcher(session, model, search).run();
}

}  // namespace scree::percolation
