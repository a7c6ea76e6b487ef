#include "scree/percolation.hpp"

#include "python/native/arrays.hpp"
#include "python/native/job.hpp"

namespace scree::python {
namespace {

// The density, the survival and the spread, each followed by its error, for each of the rows.
py::array table_of(const std::vector<percolation::Observation>& observations) {
  constexpr Index kFigures = 6;
  py::array_t<double> table({kFigures, std::ssize(observations)});
  Index column = 0;
  for (const auto& [row, density, survival, spread] : observations) {
    Index figure = 0;
    for (const percolation::Estimate& estimate :
         {density, survival, spread.value_or(percolation::Estimate{NAN})}) {
      table.mutable_at(figure++, column) = estimate.value;
      table.mutable_at(figure++, column) = estimate.error.value_or(NAN);
    }
    ++column;
  }
  return {table};
}

// That table, and the density of every row.
py::tuple run_percolation(Job& job, const percolation::Model& model, Index width, std::optional<Index> lines,
                          Index replicas, bool is_single, const std::vector<Index>& rows,
                          bool counts_every_row) {
  const percolation::Problem problem{
      .model = model,
      .width = width,
      .replicas = replicas,
      .start = is_single ? percolation::Start::single : percolation::Start::full,
      .rows = rows,
      .torus_lines = lines,
      .counts_every_row = counts_every_row};
  percolation::Result result = job.run([&](runtime::Session& session) {
    return percolation::run(session, problem,
                            {.progress = [&job](Index /*lattice*/, Index row) { job.done = row; }});
  });
  percolation::Result::OfLattice& only = result.lattices.front();
  auto densities = std::make_unique<std::vector<double>>(std::move(only.densities));
  const View<double> all(densities->data(), {std::ssize(*densities), 1});
  return py::make_tuple(table_of(only.history.observations),
                        array_in(std::move(densities), all, py::dtype::of<double>()));
}

}  // namespace

void bind_percolation(py::module_& module) {
  py::class_<percolation::Model>(module, "PercolationModel")
      .def(py::init([](const std::string& kind, double p, std::optional<double> p2, std::uint64_t seed) {
        return percolation::Model{percolation::kind_named(kind), p, p2, seed};
      }));
  module.def("run_percolation", run_percolation).def("logarithmic_rows", percolation::logarithmic_rows);
}

}  // namespace scree::python
