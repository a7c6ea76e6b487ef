#include "scree/percolation/journal.hpp"

#include <cmath>
#include <deque>

#include "scree/engine/driver.hpp"
#include "scree/geometry/error.hpp"
#include "scree/percolation/descent.hpp"
#include "scree/percolation/picture.hpp"

namespace scree::percolation {
namespace {

// A value and an error each for the density, the survival and the spread; NaN for what is absent.
constexpr std::size_t kEntryLength = 6;

void append(std::vector<double>& entries, const std::optional<Estimate>& estimate) {
  entries.push_back(estimate ? estimate->value : NAN);
  entries.push_back(estimate ? estimate->error.value_or(NAN) : NAN);
}

Estimate estimate_at(const double* entry) {
  return {entry[0], std::isnan(entry[1]) ? std::nullopt : std::optional(entry[1])};
}

Observation observation_at(const double* entry, Index row) {
  return {row, estimate_at(entry), estimate_at(entry + 2),
          std::isnan(entry[4]) ? std::nullopt : std::optional(estimate_at(entry + 4))};
}

}  // namespace

void Journal::State::transfer(engine::Archive& archive) {
  archive.field("observations", observations);
  if (lattice == nullptr) return;
  archive.field("words", lattice->grid());
  archive.field("row", lattice->row);
}

// Takes one lattice through the rows that have yet to be observed.
class Journal::LatticeRun : public engine::Run {
 public:
  LatticeRun(Journal& journal, Descent& descent, std::span<const Index> rows, History& history,
             const Progress& progress)
      : journal_(journal),
        lattice_(*journal.state_.lattice),
        descent_(descent),
        rows_(rows),
        history_(history),
        progress_(progress) {
    observe_if_due();
  }

  Index step() const override { return lattice_.row; }
  bool is_finished() const override { return rows_.empty(); }
  void synchronise() override { descent_.synchronise(); }

  void advance(Index stop, const engine::Controls& controls) override {
    descent_.advance_to(std::min(stop, rows_.front()), controls);
    observe_if_due();
  }

  // A torus is shown as it is. For a ring, time runs down the picture, which scrolls once it is full.
  engine::Scene scene() override {
    if (lattice_.torus_lines()) {
      return {.cells = {lattice_.ring().words(), lattice_.words().height()}, .draw = [this](const auto& use) {
                const io::Picture picture = picture_of_first_torus(lattice_, 1024);
                lattice_.ranks().on_first([&] { use(picture); });
              }};
    }
    const Extent extent{std::min<Index>(lattice_.ring().width(), 1024), 512};
    synchronise();
    paint_first_replica(lattice_, latest_rows_.emplace_back(extent.width));
    if (std::ssize(latest_rows_) > extent.height) latest_rows_.pop_front();
    const io::Picture picture{extent, [this](Index row, std::span<io::Pixel> pixels) {
                                std::fill(pixels.begin(), pixels.end(), io::Pixel{255, 255, 255, 255});
                                if (row < std::ssize(latest_rows_))
                                  std::copy(latest_rows_[row].begin(), latest_rows_[row].end(),
                                            pixels.begin());
                              }};
    return {.cells = lattice_.words().extent(),
            .draw = [this, picture](const auto& use) { lattice_.ranks().on_first([&] { use(picture); }); }};
  }

 private:
  void observe_if_due() {
    for (; !rows_.empty() && rows_.front() <= step(); rows_ = rows_.subspan(1)) {
      synchronise();
      const Observation& seen = history_.observations.emplace_back(observe(lattice_));
      if (progress_) progress_(step());
      if (journal_.hooks_.checkpointer() == nullptr) continue;
      for (const auto& estimate : {std::optional(seen.density), std::optional(seen.survival), seen.spread})
        append(journal_.state_.observations, estimate);
      journal_.replayed_ = journal_.state_.observations.size();
    }
  }

  Journal& journal_;
  const Lattice& lattice_;
  Descent& descent_;
  std::span<const Index> rows_;
  History& history_;
  const Progress& progress_;
  std::deque<std::vector<io::Pixel>> latest_rows_;  // of replica 0
};

Journal::Journal(engine::Hooks hooks) : hooks_(std::move(hooks)) { attach(nullptr); }

void Journal::attach(Lattice* lattice) {
  state_.lattice = lattice;
  saved_ = hooks_.attach(state_);
}

History Journal::follow(runtime::Session& session, Lattice& lattice, const Model& model,
                        std::span<const Index> rows, const Settings& settings, const Progress& progress) {
  if (!std::is_sorted(rows.begin(), rows.end()) || (!rows.empty() && rows.front() < lattice.row))
    throw InputError("A lattice can't go back to an earlier row.");
  thresholds_of(model);
  History history;
  for (; !rows.empty() && replayed_ + kEntryLength <= state_.observations.size(); rows = rows.subspan(1)) {
    history.observations.push_back(observation_at(&state_.observations[replayed_], rows.front()));
    replayed_ += kEntryLength;
  }
  if (rows.empty()) return history;

  check_height(rows.back());
  const engine::Registration detach(nullptr, [this](void* /*nothing*/) { state_.lattice = nullptr; });
  attach(&lattice);
  Descent descent(session, lattice, model, settings, rows.back());
  LatticeRun run(*this, descent, rows, history, progress);
  engine::drive(run, hooks_, [&](const engine::Progress& done) {
    if (progress) progress(done.steps);
  });
  history.updates = descent.updates();
  return history;
}

}  // namespace scree::percolation
