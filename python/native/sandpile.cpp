#include "scree/sandpile.hpp"

#include <fmt/format.h>

#include "python/native/arrays.hpp"
#include "python/native/job.hpp"
#include "scree/runtime/slices.hpp"

namespace scree::python {
namespace {

using sandpile::Domain;

Domain domain_of_mask(const py::array& mask) {
  const View<bool> live = view_of(mask).as<bool>();
  return {live.extent(), [&](const Domain::AddRun& add) {
            for (Index row = 0; row < live.height(); ++row) {
              const std::span<const unsigned char> cells(reinterpret_cast<unsigned char*>(live.row(row)),
                                                         live.width());
              for (auto right = cells.begin(); right != cells.end();) {
                const auto left = std::find_if(right, cells.end(), std::identity());
                right = std::find(left, cells.end(), 0);
                add(row, left - cells.begin(), right - cells.begin());
              }
            }
          }};
}

// An array of integers, for use without the GIL.
struct Grains {
  explicit Grains(const py::array& array) : cells(view_of(array)), is_signed(array.dtype().kind() == 'i') {}

  sandpile::Heights copy(runtime::Session& session) const {
    std::mutex mutex;
    std::uint64_t tallest = 0;
    runtime::for_each_slice(session, "python_scan", cells.bounds(), [&](Rect slice) {
      const std::uint64_t own = sandpile::find_tallest(cells.window(slice));
      const std::lock_guard lock(mutex);
      tallest = std::max(tallest, own);
    });
    if (is_signed && tallest >> (8 * cells.cell_bytes() - 1) != 0)
      throw InputError("A sandpile's heights can't be negative.");
    sandpile::check_grains(tallest);
    sandpile::Heights heights = sandpile::make_heights(cells.extent(), tallest, session.ranks());
    heights.for_each_slice(session, "python_copy", [&](Rect slice) {
      sandpile::convert_heights(cells.window(slice), heights.view().window(slice));
    });
    return heights;
  }

  RawView cells;
  bool is_signed;
};

// Its heights, its odometer or None, whether it is stable, its iterations, and its layers.
template <class MakeProblem>
py::tuple solve(Job& job, sandpile::Options options, const MakeProblem& make_problem) {
  options.observer = [&job](const sandpile::Status& status) {
    job.done = status.toppling.steps;
    job.set_phase(status.levels > 1
                      ? fmt::format("level {} of {}, {}", status.level, status.levels, status.phase)
                      : std::string(status.phase));
  };
  sandpile::Result result = job.run([&](runtime::Session& session) {
    sandpile::Result done = sandpile::run(session, make_problem(session), options);
    if (done.stable && done.heights.cell_bytes() > 1)
      done.heights = sandpile::converted(done.heights.view(), 1, session.ranks());
    if (!session.ranks().several()) return done;
    done.heights = gathered(done.heights);
    if (options.keep_odometer) done.odometer = sandpile::Odometer(gathered(done.odometer));
    return done;
  });
  const py::object counts =
      options.keep_odometer ? py::object(unsigned_array_of(std::move(result.odometer))) : py::none();
  return py::make_tuple(unsigned_array_of(std::move(result.heights)), counts, result.stable,
                        result.iterations, result.layers);
}

py::tuple stabilise(Job& job, const py::array& start, const Domain& domain, bool odometer, bool head_start,
                    bool synchronous, std::optional<Index> iterations) {
  sandpile::Options options{.keep_odometer = odometer, .domain = domain};
  options.settings.iteration_limit = iterations;
  if (synchronous) options.settings.order = sandpile::Order::synchronous;
  if (!head_start) options.head_start = sandpile::HeadStart::never;
  return solve(job, options, [grains = Grains(start)](runtime::Session& session) {
    return sandpile::Problem{grains.copy(session)};
  });
}

py::tuple identity(Job& job, Index width, Index rows, const Domain& domain) {
  return solve(job, {.domain = domain}, [=](runtime::Session& /*session*/) {
    return sandpile::Problem{sandpile::NoSand{{width, rows}}, sandpile::Operation::recurrent_equivalent};
  });
}

py::tuple pile(Job& job, std::uint64_t grains, std::uint64_t background, const Domain& domain,
               bool odometer) {
  return solve(job, {.keep_odometer = odometer, .domain = domain}, [=](runtime::Session& /*session*/) {
    return sandpile::Problem{sandpile::PileOnPlane{grains, background}};
  });
}

py::tuple add(Job& job, const py::array& first, const py::array& second, const Domain& domain) {
  return solve(job, {.domain = domain}, [one = Grains(first), other = Grains(second)](auto& session) {
    const sandpile::Heights lower = one.copy(session);
    return sandpile::Problem{sandpile::heaped(session, lower.view(), other.copy(session).view())};
  });
}

py::tuple recurrent(Job& job, const py::array& start, const Domain& domain, bool inverts) {
  using enum sandpile::Operation;
  return solve(job, {.domain = domain}, [inverts, grains = Grains(start)](runtime::Session& session) {
    return sandpile::Problem{grains.copy(session), inverts ? inverse : recurrent_equivalent};
  });
}

bool is_recurrent(Job& job, const py::array& heights, const Domain& domain) {
  return job.run([&, grains = Grains(heights)](runtime::Session& session) {
    return sandpile::is_recurrent(session, grains.copy(session).view(), domain);
  });
}

std::string order(Job& job, const py::array& heights, const Domain& domain) {
  return job.run([&, grains = Grains(heights)](runtime::Session& session) {
    return sandpile::order_of(session, grains.copy(session).view(), domain);
  });
}

std::string group_order(Job& job, Index width, Index rows, const Domain& domain) {
  return job.run([&](runtime::Session& session) {
    return sandpile::group_order(session, {width, rows}, domain);
  });
}

py::array picture(const py::array& heights, const Domain& domain, Index longest_side) {
  const RawView cells = view_of(heights);
  const io::Picture painted = sandpile::picture_of(rows_of(cells), sandpile::find_tallest(cells),
                                                   io::Palette::named("easypap"), domain);
  return array_of(io::reduced(sandpile::in_true_geometry(painted, domain.connectivity()), longest_side));
}

}  // namespace

void bind_sandpile(py::module_& module) {
  py::class_<Connectivity>(module, "Connectivity")
      .def(py::init([](const std::string& lattice, std::array<bool, 3> periodic, Index layers) {
        return Connectivity{lattice_named(lattice), {periodic[0], periodic[1], periodic[2]}, layers};
      }));
  py::class_<Domain>(module, "Domain")
      .def(py::init())
      .def(py::init(&domain_of_mask))
      .def_static("disc",
                  [](Index width, Index rows) {
                    return Domain::disc({width, rows});
                  })
      .def("joined", &Domain::joined)
      .def("with_sinks",
           [](const Domain& domain, Index width, Index rows, const std::vector<std::array<Index, 2>>& sinks) {
             return domain.with_sinks({width, rows}, sinks);
           });
  module.def("stabilise", stabilise)
      .def("identity", identity)
      .def("pile", pile)
      .def("add", add)
      .def("recurrent", recurrent)
      .def("is_recurrent", is_recurrent)
      .def("order", order)
      .def("group_order", group_order)
      .def("sandpile_picture", picture);
}

}  // namespace scree::python
