#include "scree/sandpile/toppling.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/head_start/relays.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"
#include "scree/sandpile/lattice/proof.hpp"
#include "scree/sandpile/picture.hpp"

namespace scree::sandpile {

Toppling::Toppling(runtime::Session& session, Heights start, const Fold& fold,
                   std::span<std::uint64_t> top_row, engine::Hooks hooks, Domain domain)
    : session_(session),
      hooks_(std::move(hooks)),
      domain_(std::move(domain)),
      fold_(fold),
      top_row_(top_row),
      state_(hooks_, &State::toppling, {{}, 0, {top_row.begin(), top_row.end()}}) {
  if (heights().view().bounds().empty()) {
    heights() = std::move(start);
  } else if (heights().extent() != fold.kept() || state_->top_row.size() != top_row.size()) {
    hooks_.checkpointer()->refuse("its grid has another size");
  }
  heights().distribute(ranks_);
  if (fold.diagonal) fill_below_diagonal(session, heights());
  domain_.clear_outside(heights().view(), ranks_);
}

void Toppling::widen_for(std::uint64_t tallest) {
  if (const Index bytes = bytes_to_hold(tallest); bytes > heights().cell_bytes())
    heights() = converted(heights().view(), bytes, ranks_);
}

// The square lattice's own kernel is faster, but closes a periodic side only through its halo.
bool Toppling::suits_square_kernel(const Settings& settings) const {
  constexpr Index kShortestSide = 128;
  const auto [width, height] = fold_.whole;
  return domain_.is_open_square() ||
         (domain_.connectivity().lattice == LatticeKind::square && std::min(width, height) >= kShortestSide &&
          std::min(settings.tile_width.value_or(width), settings.tile_height.value_or(height)) > 1);
}

void Toppling::plan_for(Settings settings, const Census& census) {
  check_grains(census.grains);
  check_settings(settings, domain_);
  const Extent cells = fold_.kept();
  if (!suits_square_kernel(settings)) {
    widen_for(census.tallest + domain_.connectivity().degree());
    plan_ = lattice::choose_plan(settings, cells, heights().cell_bytes(), census, session_, domain_);
    lattice_kernel_.emplace(plan_, cells, domain_);
    return;
  }
  // An odd ring has no chessboard. Iterations that are counted must not depend on the kernel.
  const auto [wraps_x, wraps_y, wraps_z] = domain_.connectivity().periodic;
  if ((wraps_x && cells.width % 2 == 1) || (wraps_y && cells.height % 2 == 1) ||
      (!domain_.is_open_square() && (settings.iteration_limit || !domain_.has_sink())))
    settings.order = Order::synchronous;
  widen_for(tallest_reachable(settings.order, census.tallest));
  plan_ = choose_plan(settings, cells, heights().cell_bytes(), census, session_,
                      domain_.is_open_square() ? fold_.boundaries() : boundaries_of({wraps_x, wraps_y}),
                      fold_.diagonal, fold_.relays());
  kernel_.emplace(plan_, session_.machine().l1_bytes, cells,
                  domain_.is_open_square() ? std::ssize(top_row_) : 0, domain_);
}

// Some such starts come to rest. The others are found out by the time that every cell has toppled.
void Toppling::check_can_rest(std::uint64_t grains) {
  if (domain_.has_sink() || plan_.step_limit || step() < next_check_) return;
  next_check_ = 2 * step() + 64;
  synchronise();
  const auto room = domain_.tallest_stable() * static_cast<std::uint64_t>(fold_.whole.cells());
  if (grains > room || lattice::burns(session_, domain_, heights().view())) {
    throw InputError(
        "This grid has no sink, and its sand can never come to rest; give it one with --sink or --mask, or "
        "bound the run with -i.");
  }
}

Toppled Toppling::run(const Settings& settings, const engine::ProgressCallback& progress,
                      const std::optional<Census>& start_census) {
  const Census at_start = start_census ? *start_census : take_census(session_, heights().view());
  plan_for(settings, at_start);
  check_can_rest(at_start.grains);
  limit_ = plan_.step_limit.value_or(INT64_MAX);
  if (step() > limit_) hooks_.checkpointer()->refuse(fmt::format("it is already at iteration {}", step()));
  reached_limit_ = step() == limit_;
  start_simulation();
  engine::drive(*this, hooks_, progress);
  synchronise();
  simulation_.reset();
  hooks_.save(/*always=*/!hooks_.is_part);

  std::copy(state_->top_row.begin(), state_->top_row.end(), top_row_.begin());
  // Tiles that were left out are out of date, but such a plan has no limit.
  const Census census = plan_.diagonal ? Census{} : take_census(session_, heights().view());
  const bool stable = census.tallest <= domain_.tallest_stable();
  return {std::move(heights()), stable, stable && step() < limit_ ? step() + 1 : limit_, census.grains,
          plan_};
}

void Toppling::start_simulation() {
  engine::Kernel& kernel = kernel_ ? static_cast<engine::Kernel&>(*kernel_) : *lattice_kernel_;
  simulation_.emplace(session_, heights(), kernel, plan_, plan_.loop);
}

void Toppling::advance(Index stop, const engine::Controls& controls) {
  check_can_rest();
  if (next_check_ > 0) stop = std::min(stop, next_check_);
  is_synchronised_ = false;
  const engine::Outcome outcome = simulation_->advance(std::min(stop, limit_) - step(), controls);
  state_->sweeps += outcome.steps;
  reached_limit_ = step() == limit_ || (stop >= limit_ && !outcome.paused);
  if (!kernel_) return;
  const std::vector<SurplusGrains> surplus = ranks_.concatenate(kernel_->take_surplus());
  if (surplus.empty()) return;
  synchronise();
  simulation_.reset();
  return_surplus(surplus);
  reached_limit_ = step() == limit_;
  start_simulation();
}

void Toppling::synchronise() {
  if (std::exchange(is_synchronised_, true)) return;
  simulation_->synchronise();
  if (!kernel_) return;
  std::vector<std::uint64_t>& top_row = state_->top_row;
  std::vector<std::uint64_t> counts = kernel_->take_top_row();
  ranks_.reduce(std::span(counts), runtime::Reduction::sum);
  std::transform(counts.begin(), counts.end(), top_row.begin(), top_row.begin(), std::plus());
  for (Index column = fold_.with_relays(false).kept().width; column < std::ssize(top_row); ++column)
    top_row[column] = top_row[fold_.kept_column(column)];
  domain_.clear_outside(heights().view(), ranks_);
}

// Overflow may pile more on a cell than it can hold. The cells are widened, and then get those grains.
void Toppling::return_surplus(const std::vector<SurplusGrains>& surplus) {
  std::map<std::pair<Index, Index>, std::uint64_t> raised;
  std::uint64_t tallest = 0;
  for (const auto& [row, column, grains] : surplus) {
    if (heights().find(row, column) == nullptr || !domain_.contains(row, column)) continue;
    std::uint64_t& height =
        raised.try_emplace({row, column}, height_at(heights().view(), row, column)).first->second;
    tallest = std::max(tallest, height += grains);
  }
  widen_for(ranks_.maximum(tallest));
  for (const auto& [cell, height] : raised) set_height(heights().view(), cell.first, cell.second, height);
  if (plan_.diagonal) fill_below_diagonal(session_, heights());
}

engine::Scene Toppling::scene() {
  // Toppling takes about a sweep for every four cells, so this makes some two thousand pictures.
  constexpr Index kCellsPerSweepShown = 8192;
  return {.usual_interval = divide_up(fold_.whole.cells(), kCellsPerSweepShown),
          .cells = fold_.whole,
          .rim = 1,
          .draw = [this](const auto& use) {
            if (!domain_.is_open_square()) {
              const auto in_shape = [&](const io::Picture& cells) {
                use(in_true_geometry(cells, domain_.connectivity()));
              };
              return draw_on_first(ranks_, heights().view(), in_shape, domain_);
            }
            if (fold_ == Fold{fold_.whole}) return draw_on_first(ranks_, heights().view(), use, domain_);
            Heights kept =
                without_relays(session_, converted(heights().view(), heights().cell_bytes(), ranks_), fold_);
            const Heights whole = unfolded(session_, std::move(kept), fold_.with_relays(false));
            draw_on_first(ranks_, whole.view(), use, domain_);
          }};
}

}  // namespace scree::sandpile
