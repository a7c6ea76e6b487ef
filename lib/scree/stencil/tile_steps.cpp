#include "scree/stencil/tile_steps.hpp"

#include <tuple>

#include "scree/geometry/error.hpp"

namespace scree::stencil::detail {
namespace {

std::vector<Point> in_reading_order(std::vector<Point> points) {
  std::ranges::sort(points, {}, [](const Point& point) {
    return std::tuple(point.place[kLayers], point.place[kRows], point.number);
  });
  return points;
}

template <class Value>
void add_as(const std::byte* amount, std::byte* member) {
  std::array<Value, 2> terms{};
  std::memcpy(&terms[0], member, sizeof(Value));
  std::memcpy(&terms[1], amount, sizeof(Value));
  terms[0] += terms[1];
  std::memcpy(member, &terms[0], sizeof(Value));
}

}  // namespace

void refuse_reading_past_radius() {
  throw InputError("The rule read a cell beyond its radius; raise kRadius.");
}

std::vector<Point> TileSteps::sources_within(const Form& form) const {
  const Triple size = padded.extent();
  Triple period{};
  for (const Axis axis : kAxes) period[axis] = form.wraps(axis) ? field[axis] : Index{1} << 32;
  std::vector<Point> points;
  for (Index number = 0; number < std::ssize(sources); ++number) {
    const auto first = [&](Axis axis) {
      return wrapped(sources[number][axis] - padded.low[axis], period[axis]);
    };
    for (Index layer = first(kLayers); layer < size[kLayers]; layer += period[kLayers]) {
      for (Index row = first(kRows); row < size[kRows]; row += period[kRows]) {
        for (Index column = first(kColumns); column < size[kColumns]; column += period[kColumns])
          points.push_back({{column, row, layer}, number});
      }
    }
  }
  return in_reading_order(std::move(points));
}

std::vector<Point> TileSteps::probes_within() const {
  std::vector<Point> points;
  for (Index number = 0; number < std::ssize(probes); ++number) {
    if (const Triple place = Box::at(probes[number]).relative_to(padded).low; owned.contains(place))
      points.push_back({place, number});
  }
  return in_reading_order(std::move(points));
}

void add_cell(const CellForm& form, const std::byte* amount, std::byte* cell) {
  for (const auto [kind, bytes, offset] : form.members) {
    if (kind == Member::flag) {
      cell[offset] |= amount[offset];
    } else if (kind == Member::real) {
      (bytes == 4 ? add_as<float> : add_as<double>)(amount + offset, cell + offset);
    } else {
      visit_unsigned(RawView(cell, {}, 0, bytes), [&, at = offset]<class Number>(View<Number> /*type*/) {
        add_as<Number>(amount + at, cell + at);
      });
    }
  }
}

}  // namespace scree::stencil::detail
