#include "scree/avalanche/chains.hpp"

#include <fmt/format.h>

#include "scree/runtime/tasks.hpp"
#include "scree/sandpile/picture.hpp"

namespace scree::avalanche {
namespace {

constexpr Index kChainsAtOnce = 256;  // for each worker

}  // namespace

Chains::Chains(runtime::Session& session, const Experiment& experiment)
    : session_(session),
      experiment_(experiment),
      footprint_(footprint_of(experiment)),
      sites_(experiment),
      workers_(session.workers()) {
  require_memory();
  const engine::Layout whole_chains{
      .ranks = session.ranks(), .rank_grid = Extent{1, session.ranks().count()}, .has_ghosts = false};
  piles_ =
      engine::DistributedGridOf<std::uint64_t>({footprint_.pile_bytes / 8, experiment.chains}, whole_chains);
  tallies_ = engine::DistributedGridOf<Tally>({1, experiment.chains}, whole_chains);
}

engine::DistributedView Chains::pile_words() const { return piles_; }

engine::DistributedView Chains::tally_words() const {
  const Index bytes = experiment_.is_square_btw() ? offsetof(Tally, taller_heights) : sizeof(Tally);
  const View<Tally> tallies = tallies_.view();
  return {{tallies.row(0), {bytes / 8, tallies.height()}, tallies.pitch() * Index{sizeof(Tally) / 8}, 8},
          tallies_.ranks(),
          tallies_.rank_grid()};
}

void Chains::follow(Index chain, Index grains, std::byte* pile, Tally& tally, Dynamics& dynamics,
                    Largest& largest, std::vector<Drop>* list) const {
  const Stream stream{experiment_.seed, static_cast<std::uint32_t>(chain)};
  const std::optional<Site> fixed = experiment_.model == Model::oslo ? Site{} : experiment_.at;
  Index next_census = round_up(tally.sums.drops, footprint_.census_interval);
  Drop to_beat = Largest::kNone;
  for (Index grain = tally.sums.drops; grain < grains; ++grain) {
    if (grain == next_census) {
      const HeightCounts counts = dynamics.count_heights(pile);
      for (std::size_t height = 0; height < 4; ++height) {
        tally.sums.heights[height] += counts[height];
        tally.taller_heights[height] += counts[4 + height];
      }
      next_census += footprint_.census_interval;
    }
    const Site site = fixed ? *fixed : sites_.of(stream, grain);
    const Drop drop{grain * experiment_.chains + chain, site, dynamics.drop(pile, site, stream, grain)};
    tally.add(drop.avalanche);
    if (beats(drop, to_beat)) to_beat = largest.offer(drop, pile, dynamics);
    if (list != nullptr) list->push_back(drop);
  }
}

std::vector<Index> Chains::chains_where(const std::function<bool(Index)>& test) const {
  std::vector<Index> chains;
  tallies_.for_each_block([&](Rect block) {
    for (Index chain = block.top; chain < block.bottom; ++chain) {
      if (!test || test(chain)) chains.push_back(chain);
    }
  });
  return chains;
}

void Chains::require_memory() const {
  const runtime::Ranks& ranks = session_.ranks();
  const Index piles = experiment_.chains * (footprint_.pile_bytes + Index{sizeof(Tally)});
  const Index workers = session_.all_workers() * footprint_.worker_bytes;
  const Index odometers =
      ranks.count() * 4 * experiment_.cells.cells();  // the largest, and its copy in the result
  ranks.require_memory(static_cast<double>(piles + workers + odometers),
                       fmt::format("A run of {} chains of {} cells", experiment_.chains,
                                   size_in_words(experiment_.cells, experiment_.connectivity)));
}

void Chains::run_tasks(const std::string& name, const std::vector<Index>& chains, Index drops_each,
                       const Job& job, const std::function<void()>& meanwhile) {
  const Index round = batches_++;
  // By its logarithm, since no two batches are of one size.
  const auto length = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(drops_each)));
  session_.ranks().together([&] {
    runtime::Codelet& codelet =
        session_.codelet(experiment_.is_square_btw()
                             ? name
                             : fmt::format("{}_{}_{}", name, name_of(experiment_.model),
                                           scree::description_of(experiment_.connectivity.lattice).name));
    std::deque<runtime::Handle> handles;
    runtime::TaskGroup group(session_);
    for (const Index chain : chains) {
      // StarPU's handles are larger than a small chain, so only so many are held at once.
      if (std::ssize(handles) == 2 * kChainsAtOnce * session_.workers()) {
        group.wait(meanwhile);
        handles.clear();
      }
      const auto& pile =
          handles.emplace_back(piles_.view().window({0, chain, piles_.extent().width, chain + 1}));
      const auto& tally = handles.emplace_back(tallies_.view().window({0, chain, 1, chain + 1}));
      const auto body = [&job, chain](std::span<const RawView> views, Index worker) {
        job(chain, views[0].row(0), views[1].as<Tally>()(0, 0), worker);
      };
      group.submit(codelet,
                   {.accesses = {{&pile, runtime::Mode::read_write}, {&tally, runtime::Mode::read_write}},
                    .footprint = {experiment_.cells.width, experiment_.cells.height, length},
                    .body = body,
                    .then = {},
                    .tile = Rect::of(experiment_.cells),
                    .round = round});
    }
    group.wait(meanwhile);
  });
}

Dynamics& Chains::dynamics_on(Index worker) {
  if (!workers_[worker]) {
    workers_[worker] = dynamics_of(experiment_);
    workers_[worker]->check_in = [this] { session_.check_not_interrupted(); };
  }
  return *workers_[worker];
}

bool Chains::start(const engine::PauseTest& wants_pause, const std::function<void()>& meanwhile) {
  const auto unstarted = [this] {
    return chains_where([this](Index chain) { return tally_of(chain).started == 0; });
  };
  const std::vector<Index> chains = unstarted();
  std::mutex mutex;
  const auto gives_way = [&] {
    session_.check_not_interrupted();
    const std::lock_guard lock(mutex);
    return wants_pause && wants_pause();
  };
  const auto job = [&](Index chain, std::byte* pile, Tally& tally, Index worker) {
    if (chain != chains.front() && gives_way()) return;
    start_chain(experiment_, {experiment_.seed, static_cast<std::uint32_t>(chain)}, pile, tally,
                dynamics_on(worker), gives_way);
  };
  run_tasks("avalanche_start", chains, 0, job, meanwhile);
  return session_.ranks().all(unstarted().empty());
}

std::span<const Drop> Chains::advance(Index first, Index end, Largest& largest, bool listed) {
  const std::vector<Index> chains =
      chains_where([&](Index chain) { return drops_before(end, chain) > tally_of(chain).sums.drops; });
  // Each rank leaves the others' drops as zeros.
  in_order_.assign(listed ? end - first : 0, {});
  run_tasks("avalanches", chains, (end - first) / experiment_.chains,
            [&](Index chain, std::byte* pile, Tally& tally, Index worker) {
              std::vector<Drop> list;
              if (listed) list.reserve(divide_up(end - first, experiment_.chains));
              const Index before = tally.sums.total.topplings;
              follow(chain, drops_before(end, chain), pile, tally, dynamics_on(worker), largest,
                     listed ? &list : nullptr);
              for (const Drop& drop : list) in_order_[drop.number - first] = drop;
              session_.effort().updates += static_cast<double>(tally.sums.total.topplings - before);
            });
  largest.agree(session_.ranks());
  if (listed) {
    constexpr std::size_t kWords = sizeof(Drop) / sizeof(Index);
    session_.ranks().reduce(std::span(reinterpret_cast<Index*>(in_order_.data()), kWords * in_order_.size()),
                            runtime::Reduction::bit_or);
  }
  return in_order_;
}

Histograms Chains::histograms() const {
  Histograms all{};
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Index chain : chains_where()) {
      std::transform(all[i].begin(), all[i].end(), tally_of(chain).histograms[i].begin(), all[i].begin(),
                     std::plus());
    }
    session_.ranks().reduce(std::span<Index>(all[i]), runtime::Reduction::sum);
  }
  return all;
}

void Chains::draw_first_pile(const std::function<void(const io::Picture&)>& use) {
  const engine::DistributedGridOf<std::uint64_t> first({piles_.extent().width, 1});
  first.copy_from(piles_);
  session_.ranks().on_first([&] {
    const std::byte* pile = RawView(first.view()).row(0);
    const Dynamics& dynamics = dynamics_on(0);
    const Grid<std::uint8_t> heights({experiment_.cells.width, 1});
    const auto unpack = [&](Index row) -> RawView {
      for (Site site{row, 0}; site.column < experiment_.cells.width; ++site.column)
        heights.view()(0, site.column) = dynamics.height(pile, site);
      return heights.view();
    };
    const io::Picture cells = sandpile::picture_of(
        Rows{experiment_.cells, 1, unpack}, experiment_.stable_heights() - 1, io::Palette::named("easypap"),
        sandpile::Domain().joined(experiment_.connectivity));
    use(sandpile::in_true_geometry(cells, experiment_.connectivity));
  });
}

}  // namespace scree::avalanche
