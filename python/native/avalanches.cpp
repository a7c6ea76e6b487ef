#include "python/native/arrays.hpp"
#include "python/native/job.hpp"
#include "scree/avalanche.hpp"

namespace scree::python {
namespace {

using avalanche::kQuantities;

// A row for each quantity, and then the drops' rows and columns.
constexpr Index kLogRows = std::ssize(kQuantities) + 2;

void write_log(std::span<const avalanche::Drop> drops, View<Index> log) {
  for (const auto& [number, site, measured] : drops) {
    Index row = 0;
    for (const avalanche::Quantity& quantity : kQuantities) log(row++, number) = measured.*quantity.member;
    log(row++, number) = site.row;
    log(row, number) = site.column;
  }
}

py::tuple tuple_of(const avalanche::Estimate& estimate) {
  return py::make_tuple(estimate.value, estimate.error.value_or(NAN));
}

py::dict dict_of(const avalanche::Result& result, const avalanche::Experiment& experiment) {
  const avalanche::Statistics& statistics = result.statistics;
  py::dict means;
  py::dict counts;
  for (std::size_t i = 0; i < kQuantities.size(); ++i) {
    means[kQuantities[i].name] = tuple_of(statistics.means[i]);
    counts[kQuantities[i].name] = result.histograms[i];
  }
  std::vector<Index> lowest(result.histograms[0].size());
  for (Index bin = 0; bin < std::ssize(lowest); ++bin) lowest[bin] = avalanche::lowest_in(bin);
  py::list probabilities;
  for (int height = 0; height < experiment.stable_heights(); ++height)
    probabilities.append(tuple_of(statistics.probability_of(height)));
  return py::dict(py::arg("chains") = experiment.chains, py::arg("means") = means, py::arg("counts") = counts,
                  py::arg("lowest") = lowest, py::arg("density") = tuple_of(statistics.density),
                  py::arg("height_probabilities") = probabilities);
}

py::dict run_avalanches(Job& job, Index width, Index rows, const Connectivity& joined,
                        const std::vector<std::array<Index, 2>>& sinks, const std::string& model, Index drops,
                        std::optional<Index> chains, std::uint64_t seed,
                        std::optional<std::array<Index, 2>> at, bool logs) {
  avalanche::Experiment experiment{.cells = {width, rows},
                                   .drops = drops,
                                   .seed = seed,
                                   .model = avalanche::model_named(model),
                                   .connectivity = joined};
  if (at) experiment.at = {(*at)[0], (*at)[1]};
  for (const auto [row, column] : sinks) experiment.sinks.push_back({row, column});
  experiment.chains = chains ? *chains : avalanche::default_chains(experiment);
  avalanche::check_experiment(experiment);

  auto log = std::make_unique<Grid<Index>>();
  avalanche::Result result = job.run([&](runtime::Session& session) {
    avalanche::Options options{.observer = [&job](Index made) { job.done = made; }};
    if (!logs) return avalanche::run(session, experiment, options);
    const runtime::Ranks& ranks = session.ranks();
    ranks.require_memory(
        static_cast<double>(drops) * static_cast<double>(ranks.count() * kLogRows) * sizeof(Index),
        "A log of every drop, which log=False leaves out,");
    *log = Grid<Index>({drops, kLogRows});
    options.log = [&](std::span<const avalanche::Drop> batch) { write_log(batch, log->view()); };
    avalanche::Result done = avalanche::run(session, experiment, options);
    ranks.broadcast(std::span(log->view().row(0), drops * kLogRows));
    return done;
  });

  py::dict all = dict_of(result, experiment);
  const RawView logged = log->view();
  all["log"] = logs ? py::object(array_in(std::move(log), logged, py::dtype::of<Index>())) : py::none();
  all["largest"] = unsigned_array_of(std::move(result.largest_odometer));
  return all;
}

}  // namespace

void bind_avalanches(py::module_& module) { module.def("run_avalanches", run_avalanches); }

}  // namespace scree::python
