// Runs a rule that the package has compiled. python/scree/_rules/loops.py has the other side of its
// functions.
#include "python/native/arrays.hpp"
#include "python/native/fields.hpp"
#include "python/native/job.hpp"
#include "scree/stencil.hpp"
#include "scree/stencil/sampler.hpp"

namespace scree::python {
namespace {

namespace detail = stencil::detail;

constexpr std::int32_t kFirstFault = 2;

// Both return 0, or the number of the rule's fault.
using StepRows = std::int32_t (*)(const std::byte* parameters, std::byte* const* next, std::byte* const* old,
                                  Index old_stride, Index pitch, std::byte* const* read_only,
                                  Index read_only_stride, Index read_only_pitch, Index count, Index left,
                                  Index right, Index column, Index row, Index layer, Index step,
                                  std::uint64_t key, const double* const* draws);
using RowResiduals = std::int32_t (*)(const std::byte* old, const std::byte* next, Index pitch, Index left,
                                      Index right, double* residuals);

struct Code {
  std::string name;
  Index radius;
  detail::Uses uses;
  std::map<std::string, std::uintptr_t> functions;
  std::vector<std::string> faults;  // a sentence for each

  template <class Function>
  Function function(const std::string& its_name) const {
    const auto found = functions.find(its_name);
    return found == functions.end() ? nullptr : std::bit_cast<Function>(found->second);
  }
};

// What the library calls the rule.
struct BoundCode {
  const Code& code;
  const std::byte* parameters;
  const runtime::Session& session;
  StepRows step = code.function<StepRows>("step_rows");
  RowResiduals residuals = code.function<RowResiduals>("row_residuals");

  void check(std::int32_t fault) const {
    if (fault != 0) throw InputError(code.faults.at(fault - kFirstFault));
    // A slow rule's task may take seconds.
    session.check_not_interrupted();
  }

  static void step_rows(const void* rule, const detail::RowWork& work) {
    const auto& self = *static_cast<const BoundCode*>(rule);
    const auto& [old, read_only, place] = std::tie(work.old, work.read_only, work.place);
    self.check(self.step(self.parameters, work.next, old.table, old.layer_stride, old.pitch, read_only.table,
                         read_only.layer_stride, read_only.pitch, work.count, work.left, work.right, place[0],
                         place[1], place[2], work.step, work.key, work.draws.data()));
  }

  static void row_residuals(const void* rule, const detail::RowWork& work, double* found) {
    const auto& self = *static_cast<const BoundCode*>(rule);
    self.check(self.residuals(work.old.table[0], work.next[0], work.old.pitch, work.left, work.right, found));
  }
};

struct Request {
  std::optional<Index> steps;
  Index first_step = 0;
  std::uint64_t seed = 0;
  std::optional<detail::Triple> tile;
  std::optional<Index> depth;
  std::array<BoundaryKind, detail::kSideCount> sides = {};
  std::string outside;     // a cell for each side
  std::string parameters;  // as the code reads them
  std::vector<std::vector<Index>> sources;
  std::optional<py::array> amounts;  // a cell for each step and source; after those steps, the last row's
  std::vector<std::vector<Index>> probes;
  std::optional<stencil::Reduction> reduction;
};

std::vector<stencil::Place> places_of(const std::vector<std::vector<Index>>& all) {
  std::vector<stencil::Place> places;
  places.reserve(all.size());
  for (const std::vector<Index>& at : all)
    places.push_back(at.size() == 2 ? stencil::Place(at[0], at[1]) : stencil::Place(at[0], at[1], at[2]));
  return places;
}

detail::CellForm cell_form_of(const Fields& fields, const Code& code, const std::string& group) {
  detail::CellForm form{fields.cell_bytes(), fields.members(), std::vector<std::byte>(fields.cell_bytes()),
                        code.function<detail::ConvertRow>("split_" + group),
                        code.function<detail::ConvertRow>("join_" + group)};
  for (const detail::Member& member : form.members)
    std::fill_n(&form.value_bits[member.offset], member.bytes, std::byte{0xff});
  return form;
}

detail::Form form_of(const BoundCode& rule, const Fields& written, const Fields& read,
                     const Request& request) {
  static const device::Program kNoDeviceForm;
  const auto outside = std::as_bytes(std::span(request.outside));
  return {.type_name = rule.code.name.c_str(),
          .dimensions = written.shape().dimensions,
          .radius = rule.code.radius,
          .cell = cell_form_of(written, rule.code, "old"),
          .read_only = cell_form_of(read, rule.code, "read_only"),
          .rule = std::as_bytes(std::span(&rule, 1)),
          .uses = rule.code.uses,
          .sides = request.sides,
          .outside = {outside.begin(), outside.end()},
          .step_rows = BoundCode::step_rows,
          .residuals = rule.residuals != nullptr ? BoundCode::row_residuals : nullptr,
          .program = &kNoDeviceForm,
          .reducing_program = &kNoDeviceForm};
}

detail::AmountOf amounts_in(const Request& request, Index cell_bytes) {
  if (!request.amounts) return {};
  return [table = view_of(*request.amounts), first = request.first_step, cell_bytes](Index source, Index step,
                                                                                     std::byte* cell) {
    std::copy_n(table.row(std::min(step - first, table.height() - 1)) + source * cell_bytes, cell_bytes,
                cell);
  };
}

// Most faults show at any cell, and so can be found before the user's array has changed.
void try_one_cell(const detail::Form& form, const detail::FieldList& fields) {
  const detail::Cells& cells = *fields.written.front();
  const std::vector<std::byte> sample =
      detail::take_samples(form, cells.shape(), cells.block(),
                           fields.read.empty() ? detail::Piece() : fields.read.front()->block(), 1);
  detail::LoadedSample(form, sample, cells.step).evaluate();
}

// The steps taken; whether it is at rest; whether it was stopped; the probes' bytes; and the reduction's
// steps and values.
py::tuple run_rule(Job& job, const Code& code, Fields& written, Fields& read, Request request) {
  auto recording =
      std::make_unique<detail::Recording>(detail::Recording{places_of(request.probes), written.cell_bytes()});
  detail::Request wanted{.steps = request.steps,
                         .tile = request.tile,
                         .depth = request.depth,
                         .seed = request.seed,
                         .sources = places_of(request.sources),
                         .amount_of = amounts_in(request, written.cell_bytes()),
                         .recording = request.probes.empty() ? nullptr : recording.get(),
                         .reduction = request.reduction ? &*request.reduction : nullptr,
                         .progress = [&job](const engine::Progress& now) { job.done = now.steps; }};
  bool is_stopped = false;
  const stencil::Outcome outcome = job.run([&](runtime::Session& session) {
    wanted.checkpointer = &job.stopper(session.ranks());
    const BoundCode rule{code, reinterpret_cast<const std::byte*>(request.parameters.data()), session};
    const detail::Form form = form_of(rule, written, read, request);
    detail::Cells cells = written.to_cells(session, form.cell, std::exchange(job.spare_copy(), std::nullopt));
    cells.set_step(request.first_step);
    detail::FieldList fields{{&cells}};
    std::optional<detail::Cells> read_only;
    if (read.cell_bytes() > 0) fields.read = {&read_only.emplace(read.to_cells(session, form.read_only))};
    if (written.is_wrapped()) try_one_cell(form, fields);
    written.may_have_changed = written.is_wrapped();
    stencil::Outcome done;
    try {
      done = detail::run(session, fields, form, wanted);
    } catch (const engine::Stopped&) {
      done.steps = cells.step - request.first_step;
      is_stopped = true;
    }
    // Once begun, this must end, or the arrays would be part old and part new.
    session.interrupt_on(nullptr);
    job.spare_copy() = written.take_back(session, form.cell, std::move(cells));
    return done;
  });

  std::vector<std::pair<Index, double>> residuals;
  for (const auto& [step, value] : request.reduction.value_or(stencil::Reduction()).values)
    residuals.emplace_back(step, value);
  const Extent bytes{std::ssize(request.probes) * written.cell_bytes(), recording->steps};
  const RawView samples(recording->samples.data(), bytes, bytes.width, 1);
  return py::make_tuple(outcome.steps, outcome.at_rest, is_stopped,
                        array_in(std::move(recording), samples, py::dtype("u1")), residuals);
}

}  // namespace

void bind_rules(py::module_& module) {
  py::enum_<BoundaryKind>(module, "Side")
      .value("fixed", BoundaryKind::fixed)
      .value("periodic", BoundaryKind::periodic)
      .value("mirror", BoundaryKind::mirror);
  py::class_<Code>(module, "Code")
      .def(py::init([](std::string name, Index radius, const std::set<std::string>& uses,
                       std::map<std::string, std::uintptr_t> functions, std::vector<std::string> faults) {
        const bool chance = uses.contains("draw") || uses.contains("first_draw");
        return Code{
            std::move(name),
            radius,
            {chance || uses.contains("place"), uses.contains("step"), chance, uses.contains("first_draw")},
            std::move(functions),
            std::move(faults)};
      }));
  py::class_<Fields>(module, "Fields")
      .def(py::init<const std::vector<py::array>&, const std::vector<Index>&, Index>())
      .def_readonly("may_have_changed", &Fields::may_have_changed);
  py::class_<Request>(module, "Request")
      .def(py::init())
      .def_readwrite("steps", &Request::steps)
      .def_readwrite("first_step", &Request::first_step)
      .def_readwrite("seed", &Request::seed)
      .def_readwrite("tile", &Request::tile)
      .def_readwrite("depth", &Request::depth)
      .def_readwrite("sides", &Request::sides)
      .def_readwrite("outside", &Request::outside)
      .def_readwrite("parameters", &Request::parameters)
      .def_readwrite("sources", &Request::sources)
      .def_readwrite("amounts", &Request::amounts)
      .def_readwrite("probes", &Request::probes)
      .def("reduce", [](Request& request, bool sums, std::optional<double> tolerance, Index every) {
        request.reduction = {sums ? stencil::Reduction::sum : stencil::Reduction::maximum, tolerance, every};
      });
  module.def("run_rule", run_rule);
}

}  // namespace scree::python
