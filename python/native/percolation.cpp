#include "scree/percolation.hpp"

#include "python/native/arrays.hpp"
#include "python/native/job.hpp"

namespace scree::python {
namespace {

percolation::Start start_of(bool is_single) {
  return is_single ? percolation::Start::single : percolation::Start::full;
}

// The density, the survival and the spread, each followed by its error, for each of the rows.
py::array run_percolation(Job& job, const percolation::Model& model, Index width, std::optional<Index> lines,
                          Index replicas, bool is_single, const py::array_t<Index>& rows) {
  constexpr Index kFigures = 6;
  const std::span<const Index> wanted(rows.data(), rows.size());
  auto table = job.run([&](runtime::Session& session) {
    const percolation::Problem problem{.model = model,
                                       .width = width,
                                       .replicas = replicas,
                                       .start = start_of(is_single),
                                       .rows = {wanted.begin(), wanted.end()},
                                       .torus_lines = lines};
    const percolation::Result result =
        percolation::run(session, problem, {.progress = [&job](Index /*lattice*/, Index row) { job.done = row; }});
    auto figures = std::make_unique<Grid<double>>(Extent{std::ssize(wanted), kFigures});
    Index column = 0;
    for (const auto& [row, density, survival, spread] : result.lattices.front().history.observations) {
      Index figure = 0;
      for (const percolation::Estimate& estimate : {density, survival, spread.value_or(percolation::Estimate{NAN})}) {
        figures->view()(figure++, column) = estimate.value;
        figures->view()(figure++, column) = estimate.error.value_or(NAN);
      }
      ++column;
    }
    return figures;
  });
  const RawView figures = table->view();
  return array_in(std::move(table), figures, py::dtype::of<double>());
}

void check_rows(Index height, double rows) {
  percolation::check_height(height);
  constexpr double kBytesARow = 2 * sizeof(percolation::Observation) + 64;
  runtime::Ranks().require_memory(rows * kBytesARow, "Observing every row, which rows=\"log\" avoids,");
}

}  // namespace

void bind_percolation(py::module_& module) {
  py::class_<percolation::Model>(module, "PercolationModel")
      .def(py::init([](const std::string& kind, double p, std::optional<double> p2, std::uint64_t seed) {
        return percolation::Model{percolation::kind_named(kind), p, p2, seed};
      }));
  module.def("run_percolation", run_percolation)
      .def("check_rows", check_rows)
      .def("logarithmic_rows", percolation::logarithmic_rows);
}

}  // namespace scree::python
