// scree._native, which only the package uses. python/scree/_native.pyi has its signatures.
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "codelets/instruction_set.hpp"
#include "python/native/job.hpp"
#include "scree/io/output_file.hpp"

namespace scree::python {
namespace {

void bind_ranks(py::module_& module) {
  py::class_<runtime::Ranks>(module, "Ranks")
      .def(py::init())
      .def_static("world", &runtime::Ranks::world)
      .def_property_readonly("rank", &runtime::Ranks::rank)
      .def_property_readonly("count", &runtime::Ranks::count)
      .def("check_same_problem", &runtime::Ranks::check_same_problem,
           py::call_guard<py::gil_scoped_release>())
      .def("check_can_write", [](const runtime::Ranks& ranks, const std::filesystem::path& path) {
        ranks.on_first([&] { const io::OutputFile trial(path); });
      });
}

void bind_session(py::module_& module) {
  // Python ends a session itself, so that a child that is forked from one can leave it alone.
  py::class_<OpenSession, std::unique_ptr<OpenSession, py::nodelete>>(module, "Session")
      .def(py::init([](const runtime::Ranks& ranks, std::optional<Index> workers,
                       const std::optional<std::string>& scheduler, const std::optional<std::string>& devices,
                       bool traces) {
        runtime::SessionOptions options{.workers = workers, .scheduler = scheduler, .ranks = ranks};
        if (devices) options.devices = runtime::devices_named(*devices);
        return new OpenSession(options, traces);
      }))
      .def_property_readonly("workers", [](OpenSession& open) { return open.session().cpu_workers(); })
      .def_property_readonly("scheduler", [](OpenSession& open) { return open.session().scheduler(); })
      .def_property_readonly("devices", [](OpenSession& open) { return names_of(open.session().devices()); })
      .def_property_readonly("notices", [](OpenSession& open) { return open.session().notices(); })
      .def("write_trace", &OpenSession::write_trace)
      .def("close", &OpenSession::close);

  py::class_<Job>(module, "Job")
      .def(py::init())
      .def("begin", &Job::begin)
      .def("stop_at_whole_step", &Job::stop_at_whole_step)
      .def("abandon", &Job::abandon)
      .def_property_readonly("phase", &Job::phase)
      .def_property_readonly("done", [](const Job& job) { return job.done.load(); });

  py::register_exception<runtime::Interrupted>(module, "Interrupted", PyExc_KeyboardInterrupt);
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("version") = SCREE_VERSION;
  module.attr("starpu_version") = runtime::starpu_version();
  module.attr("instruction_set") = instruction_set();
  module.attr("has_mpi") = runtime::built_with_mpi();
  module.attr("built_in_devices") = names_of(runtime::built_in_devices());
  bind_ranks(module);
  bind_session(module);
  bind_sandpile(module);
  bind_avalanches(module);
  bind_wave(module);
  bind_percolation(module);
  bind_rules(module);
}

}  // namespace scree::python
