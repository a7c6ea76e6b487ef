#include "scree/percolation/critical.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <random>

#include "scree/geometry/error.hpp"
#include "scree/percolation/journal.hpp"
#include "scree/percolation/tangent.hpp"

namespace scree::percolation {
namespace {

constexpr Index kShallowest = 2048;
constexpr Index kBatches = 32;
constexpr Index kPairs = 3;
constexpr double kLevelGrowth = 8;  // of the work, as the height grows fourfold
constexpr double kShareForTheta = 1.0 / 12;

// How a search is sized. Rough figures do, since they decide only its errors.
struct Scales {
  Index usual_height;
  double bond_work;     // in site updates: fewer than the site model's, since it takes more planes of bits
  double cluster_gain;  // on a torus most clusters die early, and then cost nothing, so more can be run
  // A change in p that moves the density at a height by about a tenth.
  double (*reach)(double height);
};
constexpr Scales kOnRing{32768, 1.4e11, 1, [](double height) { return 0.04 / std::sqrt(height); }};
constexpr Scales kOnTorus{8192, 1.0e11, 8, [](double height) { return 0.05 / std::pow(height, 0.75); }};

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

// Batches near one p, and pairs on both sides of it. The two of a pair share a seed, so their difference has
// little noise. They give only the slope: the curve between them is not straight enough to give its height.
struct Survey {
  std::vector<Batch> central;
  std::vector<std::array<Batch, 2>> pairs;

  Tangent tangent(const std::function<double(const Batch&)>& figure) const {
    std::vector<double> slopes;
    std::vector<Tangent::Point> points;
    slopes.reserve(pairs.size());
    points.reserve(central.size());
    for (const auto& [low, high] : pairs) slopes.push_back((figure(high) - figure(low)) / (high.p - low.p));
    for (const Batch& batch : central) points.push_back({batch.p, figure(batch)});
    return {slopes, points};
  }

  Tangent bend(Index height, Index ratio) const {
    return tangent([=](const Batch& batch) { return batch.bend(height, ratio); });
  }

  // From `late` / 16 to `late`, checked against four times earlier.
  Estimate exponent(Index late, const Estimate& p_c) const {
    const Tangent fit = tangent([=](const Batch& batch) { return batch.exponent(late / 16, late); });
    const Tangent earlier = tangent([=](const Batch& batch) { return batch.exponent(late / 64, late / 4); });
    const double noise = std::hypot(fit.error_at(p_c.value), fit.slope() * p_c.error.value_or(0));
    return {fit.at(p_c.value), noise + std::abs(fit.at(p_c.value) - earlier.at(p_c.value))};
  }
};

class Searcher {
 public:
  Searcher(runtime::Session& session, const Model& model, const Search& search)
      : session_(session),
        model_(model),
        search_(search),
        journal_(search.watch.unseen()),
        seeds_(model.seed),
        scales_(search.least_torus ? kOnTorus : kOnRing),
        work_((model.kind == Kind::site ? 2.4e11 : scales_.bond_work) * search.effort) {}

  CriticalPoint run() {
    // Twice as deep for eight times the effort keeps the bias in step with the noise.
    const auto deepest = static_cast<Index>(
        std::ldexp(scales_.usual_height, static_cast<int>(std::floor(std::ilogb(search_.effort) / 3.0))));
    int levels = 0;
    while (deepest >> 2 * levels >= kShallowest) ++levels;

    double centre = bisect();
    Survey last;
    for (int level = levels - 1; level >= 0; --level) {
      const Index height = deepest >> 2 * level;
      const Index ratio = height < 4 * kShallowest ? 8 : 16;
      last = survey(centre, Start::full, height, work_ / std::pow(kLevelGrowth, level), ratio);
      const Tangent bend = last.bend(height, ratio);
      if (!(bend.slope() > 0 && bend.root() > 0 && bend.root() < 1)) give_up();
      centre = bend.root();
    }

    const Estimate p_c{
        centre, last.bend(deepest, 16).root_error() + std::abs(last.bend(deepest, 32).root() - centre)};
    Estimate delta = last.exponent(deepest / 16, p_c);
    delta.value = -delta.value;
    const Survey clusters = survey(centre, Start::single, deepest / 32,
                                   work_ * kShareForTheta * scales_.cluster_gain, std::nullopt);
    journal_.close();
    return {p_c, delta, clusters.exponent(deepest / 32, p_c), deepest, updates_};
  }

 private:
  [[noreturn]] static void give_up() {
    throw std::runtime_error("No clear transition shows in this model; a greater effort may find it.");
  }

  // A dead lattice gives minus infinity.
  Batch measure(double p, std::uint64_t seed, Start start, Index width, double sites,
                const std::vector<Index>& rows) {
    Model model = model_;
    model.p = std::clamp(p, 0.0, 1.0);
    model.seed = seed;
    std::optional<Index> lines;
    if (const auto& least = search_.least_torus) {
      lines = std::max(width, start == Start::full ? least->height : 0);
      width = std::max(width, start == Start::full ? least->width : 0);
    }
    const double in_replica = static_cast<double>(width) * static_cast<double>(lines.value_or(1));
    Lattice lattice(width, lines, std::max<Index>(2, std::llround(sites / in_replica)), start,
                    session_.ranks());
    // With a small p2, a full row would dry up at once.
    if (model.kind == Kind::domany_kinzel && start == Start::full) {
      advance_to(session_, lattice, {.p = 0.5, .seed = model.seed}, 1, search_.settings);
    }
    const double sites_in_row = in_replica * static_cast<double>(lattice.replicas());
    const History history = journal_.follow(session_, lattice, model, rows, search_.settings, [&](Index row) {
      const double total = work_ * (kLevelGrowth / (kLevelGrowth - 1) + kShareForTheta);
      if (search_.progress)
        search_.progress(std::min(1.0, (updates_ + sites_in_row * static_cast<double>(row)) / total),
                         model.p);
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

  // Several correlation lengths, or wider than a cluster gets.
  Index width_for(Start start, Index height) const {
    if (!search_.least_torus) return start == Start::full ? std::max<Index>(1024, height / 8) : height / 2;
    return round_up(std::llround((start == Start::full ? 3.5 : 4) * std::pow(height, 0.57)), kWordBits);
  }

  double bisect() {
    constexpr Index kHeight = 256;
    constexpr double kSettled = -0.02;  // far above the transition, the density has no bend left
    double low = 0;
    double high = 1;
    for (int halving = 0; halving < 11; ++halving) {
      const Batch batch = measure((low + high) / 2, seeds_(), Start::full, width_for(Start::full, kHeight),
                                  1 << 20, {kHeight / 16, kHeight / 4, kHeight});
      (batch.bend(kHeight, 4) > 0 || batch.exponent(kHeight / 4, kHeight) > kSettled ? high : low) = batch.p;
    }
    return (low + high) / 2;
  }

  // With a ratio, the centre follows the root of that bend.
  Survey survey(double centre, Start start, Index height, double work, std::optional<Index> ratio) {
    const Index width = width_for(start, height);
    const std::vector<Index> rows = start == Start::full
                                        ? std::vector{height / 1024, height / 256, height / 64, height / 32,
                                                      height / 16,   height / 8,   height}
                                        : std::vector{height / 64, height / 16, height / 4, height};
    const auto batch_at = [&](double p, std::uint64_t seed) {
      Batch batch = measure(p, seed, start, width, work / static_cast<double>(height * kBatches), rows);
      if (!std::isfinite(batch.log_density.at(height))) give_up();
      return batch;
    };
    const double reach = scales_.reach(static_cast<double>(height));
    Survey done;
    for (Index pair = 0; pair < kPairs; ++pair) {
      const std::uint64_t seed = seeds_();
      done.pairs.push_back({batch_at(centre - reach, seed), batch_at(centre + reach, seed)});
    }
    while (std::ssize(done.central) < kBatches - 2 * kPairs) {
      done.central.push_back(batch_at(centre, seeds_()));
      if (!ratio || done.central.size() % 8 != 0) continue;
      if (const Tangent bend = done.bend(height, *ratio); bend.slope() > 0)
        centre = std::clamp(bend.root(), centre - reach, centre + reach);
    }
    return done;
  }

  runtime::Session& session_;
  const Model model_;
  const Search& search_;
  Journal journal_;
  std::mt19937_64 seeds_;
  const Scales scales_;
  const double work_;  // site updates of the last level
  double updates_ = 0;
};

}  // namespace

CriticalPoint find_critical(runtime::Session& session, const Model& model, const Search& search) {
  (search.least_torus ? torus_thresholds_of : thresholds_of)(model);
  if (model.p2 == 1.0)
    throw InputError(
        "With p2 = 1 the density does not decay at the transition, which is exactly at p = 0.5.");
  if (!(search.effort >= 0.02 && search.effort <= 1e6))
    throw InputError(fmt::format("The effort must be from 0.02 to 1e6, not {}.", search.effort));
  return Searcher(session, model, search).run();
}

}  // namespace scree::percolation
