#include "scree/avalanche/chains.hpp"

#include <fmt/format.h>

#include "codelets/avalanche/draws.hpp"
#include "scree/runtime/tasks.hpp"
#include "scree/sandpile/picture.hpp"

namespace scree::avalanche {
namespace {

constexpr Index kChainsAtOnce = 256;  // for each worker

template <class Item>
engine::DistributedView as_words(const engine::DistributedGridOf<Item>& grid) {
  constexpr Index kWordsAnItem = sizeof(Item) / 8;
  const View<Item> items = grid.view();
  return {{items.row(0), {items.width() * kWordsAnItem, items.height()}, items.pitch() * kWordsAnItem, 8},
          grid.ranks(),
          grid.rank_grid()};
}

// A census reads every block, so it must be rare enough to add little to a drop, however small the
// avalanches. The interval is odd because the smallest grids cycle with even periods.
Index drops_between_censuses(Layout layout) { return 8 * layout.rows() * layout.columns() - 1; }

// Takes a chain on until it has had `grains`.
void follow(const Experiment& experiment, Index chain, Index grains, Block* pile, Tally& tally,
            Workspace& workspace, Largest& largest, std::vector<Drop>* list) {
  const Stream stream{experiment.seed, static_cast<std::uint32_t>(chain)};
  const Index interval = drops_between_censuses(workspace.layout);
  Index next_census = round_up(tally.sums.drops, interval);
  Drop to_beat = Largest::kNone;
  for (Index grain = tally.sums.drops; grain < grains; ++grain) {
    if (grain == next_census) {
      const std::array<Index, 4> counts = count_heights(pile, workspace);
      for (std::size_t height = 0; height < 4; ++height) tally.sums.heights[height] += counts[height];
      next_census += interval;
    }
    const Site site = experiment.at ? *experiment.at : draw_site(stream, grain, experiment.cells);
    const Drop drop{grain * experiment.chains + chain, site, drop_grain(pile, site, workspace)};
    tally.add(drop.avalanche);
    if (beats(drop, to_beat)) to_beat = largest.offer(drop, pile, workspace);
    if (list != nullptr) list->push_back(drop);
  }
}

}  // namespace

Chains::Chains(runtime::Session& session, const Experiment& experiment)
    : session_(session), experiment_(experiment), layout_{experiment.cells}, workers_(session.workers()) {
  require_memory();
  const engine::Layout whole_chains{
      .ranks = session.ranks(), .rank_grid = Extent{1, session.ranks().count()}, .has_ghosts = false};
  piles_ = engine::DistributedGridOf<Block>({layout_.blocks(), experiment.chains}, whole_chains);
  tallies_ = engine::DistributedGridOf<Tally>({1, experiment.chains}, whole_chains);
}

engine::DistributedView Chains::pile_words() const { return as_words(piles_); }
engine::DistributedView Chains::tally_words() const { return as_words(tallies_); }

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
  const Extent cells = layout_.cells;
  const Index a_chain = layout_.blocks() * Index{sizeof(Block)} + Index{sizeof(Tally)};
  const Index starts = std::min(session_.all_workers(), experiment_.chains) * 4 * scratch_words(cells);
  const Index workspaces = session_.all_workers() * Workspace::bytes(layout_);
  const Index odometers = ranks.count() * 4 * cells.cells();  // the largest, and its copy in the result
  ranks.require_memory(
      static_cast<double>(experiment_.chains * a_chain + starts + workspaces + odometers),
      fmt::format("A run of {} chains of {}x{} cells", experiment_.chains, cells.width, cells.height));
}

void Chains::run_tasks(const std::string& name, const std::vector<Index>& chains, Index drops_each,
                       const Job& job, const std::function<void()>& meanwhile) {
  const Index round = batches_++;
  // By its logarithm, since no two batches are of one size.
  const auto length = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(drops_each)));
  session_.ranks().together([&] {
    runtime::Codelet& codelet = session_.codelet(name);
    std::deque<runtime::Handle> handles;
    runtime::TaskGroup group(session_);
    for (const Index chain : chains) {
      // StarPU's handles are larger than a small chain, so only so many are held at once.
      if (std::ssize(handles) == 2 * kChainsAtOnce * session_.workers()) {
        group.wait(meanwhile);
        handles.clear();
      }
      const auto& pile = handles.emplace_back(piles_.view().window({0, chain, layout_.blocks(), chain + 1}));
      const auto& tally = handles.emplace_back(tallies_.view().window({0, chain, 1, chain + 1}));
      const auto body = [&job, chain](std::span<const RawView> views, Index worker) {
        job(chain, views[0].as<Block>().row(0), views[1].as<Tally>()(0, 0), worker);
      };
      group.submit(codelet,
                   {.accesses = {{&pile, runtime::Mode::read_write}, {&tally, runtime::Mode::read_write}},
                    .footprint = {layout_.cells.width, layout_.cells.height, length},
                    .body = body,
                    .then = {},
                    .tile = Rect::of(layout_.cells),
                    .round = round});
    }
    group.wait(meanwhile);
  });
}

Workspace& Chains::workspace_of(Index worker) {
  if (!workers_[worker]) workers_[worker] = std::make_unique<Worker>(layout_);
  return workers_[worker]->workspace;
}

bool Chains::start(const engine::PauseTest& wants_pause, const std::function<void()>& meanwhile) {
  const auto unstarted = [this] {
    return chains_where([this](Index chain) { return tally_of(chain).started == 0; });
  };
  const std::vector<Index> chains = unstarted();
  std::mutex mutex;
  const auto gives_way = [&](Index chain) {
    const std::lock_guard lock(mutex);
    return chain != chains.front() && wants_pause && wants_pause();
  };
  const auto job = [&](Index chain, Block* pile, Tally& tally, Index /*worker*/) {
    if (gives_way(chain)) return;
    const Buffer scratch(4 * scratch_words(layout_.cells));
    draw_recurrent({experiment_.seed, static_cast<std::uint32_t>(chain)}, layout_, pile,
                   reinterpret_cast<std::uint32_t*>(scratch.data()));
    tally.started = 1;
  };
  run_tasks("avalanche_start", chains, 0, job, meanwhile);
  return session_.ranks().all(unstarted().empty());
}

std::vector<Drop> Chains::advance(Index first, Index end, Largest& largest, bool listed) {
  const std::vector<Index> chains =
      chains_where([&](Index chain) { return drops_before(end, chain) > tally_of(chain).sums.drops; });
  std::vector<std::vector<Drop>> lists(listed ? experiment_.chains : 0);
  run_tasks("avalanches", chains, (end - first) / experiment_.chains,
            [&](Index chain, Block* pile, Tally& tally, Index worker) {
              std::vector<Drop> list;
              const Index before = tally.sums.total.topplings;
              follow(experiment_, chain, drops_before(end, chain), pile, tally, workspace_of(worker), largest,
                     listed ? &list : nullptr);
              if (listed) lists[chain] = std::move(list);
              session_.effort().updates += static_cast<double>(tally.sums.total.topplings - before);
            });
  largest.agree(session_.ranks());
  if (!listed) return {};

  std::vector<Drop> own;
  for (const std::vector<Drop>& list : lists) own.insert(own.end(), list.begin(), list.end());
  std::vector<Drop> in_order(end - first);
  for (const Drop& drop : session_.ranks().concatenate(own)) in_order[drop.number - first] = drop;
  return in_order;
}

std::vector<Sums> Chains::sums() const {
  std::vector<Sums> own;
  for (const Index chain : chains_where()) own.push_back(tally_of(chain).sums);
  return session_.ranks().concatenate(own);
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

void Chains::draw_first_pile(const std::function<void(const io::Picture&)>& use) const {
  const engine::DistributedGridOf<Block> first({layout_.blocks(), 1});
  first.copy_from(piles_);
  session_.ranks().on_first([&] {
    const Block* pile = first.view().row(0);
    const Grid<std::uint8_t> heights({layout_.cells.width, 1});
    const auto unpack = [&](Index row) -> RawView {
      for (Site site{row, 0}; site.column < layout_.cells.width; ++site.column)
        heights.view()(0, site.column) = pile[layout_.block_of(site)].height(site);
      return heights.view();
    };
    use(sandpile::picture_of(Rows{layout_.cells, 1, unpack}, 3));
  });
}

}  // namespace scree::avalanche
