#include "scree/wave.hpp"

#include "python/native/arrays.hpp"
#include "python/native/job.hpp"

namespace scree::python {
namespace {

using Places = std::vector<std::array<Index, 2>>;

View<const double> doubles_in(const py::array& array) { return view_of(array).as<double>(); }

struct Start {
  View<const double> now;
  View<const double> before;
  std::optional<View<const unsigned char>> mask;
  bool is_round;
  Places strikes;
  double strike_width;

  void apply(runtime::Session& session, wave::Sheet& sheet) const {
    if (is_round) sheet.cut_round();
    if (mask) sheet.cut_to([this](wave::Place place) { return (*mask)(place.row, place.column) != 0; });
    wave::set_heights(session, sheet, now, before);
    for (const auto [row, column] : strikes) wave::strike(sheet, {row, column}, strike_width);
  }
};

// The points, as complex numbers of the height now and a step before; and the probes' samples.
py::tuple run_wave(Job& job, const py::array& now, const py::array& before,
                   const std::optional<py::array>& mask, bool is_round, wave::Edges edges,
                   const Places& strikes, double strike_width, const wave::Medium& medium, Index steps,
                   const Places& probes) {
  Start start{doubles_in(now), doubles_in(before), {}, is_round, strikes, strike_width};
  if (mask) start.mask = view_of(*mask).as<unsigned char>();
  wave::Options options{
      .medium = medium, .steps = steps, .progress = [&job](Index step) { job.done = step; }};
  for (const auto [row, column] : probes) options.probes.push_back({row, column});

  auto samples = std::make_unique<Grid<double>>();
  auto sheet = job.run([&](runtime::Session& session) {
    const runtime::Ranks& ranks = session.ranks();
    const Extent heard{std::ssize(probes), steps};
    ranks.require_memory(
        static_cast<double>(steps) * static_cast<double>(ranks.count() * heard.width) * sizeof(double),
        "The probes' recording");
    *samples = Grid<double>(heard);
    options.listener = [all = samples->view()](Index first_step, View<const double> some) {
      for (Index row = 0; row < some.height(); ++row)
        std::copy_n(some.row(row), some.width(), all.row(first_step - 1 + row));
    };
    auto own =
        std::make_unique<wave::Sheet>(Extent{start.now.width() - 1, start.now.height() - 1}, edges, ranks);
    start.apply(session, *own);
    wave::run(session, {*own}, options);
    return ranks.several() ? std::make_unique<wave::Sheet>(own->gathered()) : std::move(own);
  });
  const RawView points = sheet->points();
  const RawView recording = samples->view();
  return py::make_tuple(array_in(std::move(sheet), points, py::dtype("c16")),
                        array_in(std::move(samples), recording, py::dtype::of<double>()));
}

}  // namespace

void bind_wave(py::module_& module) {
  py::enum_<wave::Edges>(module, "Edges")
      .value("supported", wave::Edges::supported)
      .value("clamped", wave::Edges::clamped)
      .value("free", wave::Edges::free);
  py::class_<wave::Medium>(module, "Medium").def(py::init<double, double, double, bool, double>());
  module.def("run_wave", run_wave);
}

}  // namespace scree::python
