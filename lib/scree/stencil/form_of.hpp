// Checks a user's rule, and makes its Form.
#pragma once

#include <concepts>
#include <typeinfo>

#include "scree/stencil/boundary.hpp"
#include "scree/stencil/cuda_kernel.hpp"
#include "scree/stencil/opencl_kernel.hpp"
#include "scree/stencil/padding.hpp"
#include "scree/stencil/rows.hpp"

namespace scree::stencil::detail {

inline constexpr int kLargestRadius = 64;

template <class Rule>
concept NamesCell = requires {
  typename Rule::Cell;
};

template <class Rule>
concept HasRadius = std::integral<decltype(Rule::kRadius)> && requires {
  requires(Rule::kRadius >= 0 && Rule::kRadius <= kLargestRadius);
};

template <class Rule, class Cell>
concept GivesCell = requires(const Rule& rule, Neighbourhood<Cell, Rule::kRadius> at) {
  { rule(std::move(at)) } -> std::convertible_to<Cell>;
};

template <class Rule>
concept NamesOpenCl = requires {
  Rule::kOpenCl;
};

// Only the first fault is reported, and nothing more is compiled.
template <class Rule, class Cell>
constexpr bool is_rule_for() {
  constexpr bool kNever = sizeof(Rule) == 0;
  if constexpr (!NamesCell<Rule>) {
    static_assert(kNever, "A rule must name its cell type, as in: using Cell = double;");
  } else if constexpr (!std::same_as<typename Rule::Cell, Cell>) {
    static_assert(kNever, "The field's cells are not of the rule's type Cell.");
  } else if constexpr (!HasRadius<Rule>) {
    static_assert(kNever,
                  "A rule must give its radius, from 0 to 64, as in: static constexpr int kRadius = 1;");
  } else if constexpr (!GivesCell<Rule, Cell>) {
    static_assert(kNever, "A rule must give a cell's next value, as in: Cell operator()(auto at) const");
  } else if constexpr ((NamesOpenCl<Rule> || kHasCudaKernels) && !std::is_trivially_copyable_v<Rule>) {
    static_assert(kNever, "A rule for a GPU is copied there as bytes, so it must be trivially copyable.");
  } else {
    return true;
  }
  return false;
}

// A queue knows a program by its address, so there is one for each type of rule.
template <class Rule>
const device::Program& program_of() {
  const char* source = nullptr;
  if constexpr (NamesOpenCl<Rule>) {
    static const std::string text = opencl_kernel(Rule::kOpenCl, Rule::kRadius, sizeof(typename Rule::Cell),
                                                  std::is_empty_v<Rule> ? 0 : sizeof(Rule));
    source = text.c_str();
  }
  static const device::Program program{"stencil_step", source, nullptr, cuda_kernel<Rule>()};
  return program;
}

// It refers to the rule.
template <class Rule>
Form form_of(const Rule& rule, const Boundaries<typename Rule::Cell>& sides) {
  using Cell = typename Rule::Cell;
  const std::array<Cell, 4> outside{sides.left.value(), sides.top.value(), sides.right.value(),
                                    sides.bottom.value()};
  const auto bytes = std::as_bytes(std::span(outside));
  return {.type_name = typeid(Rule).name(),
          .radius = Rule::kRadius,
          .cell_bytes = sizeof(Cell),
          .rule = std::as_bytes(std::span(&rule, 1)),
          .boundaries = {sides.left.kind(), sides.top.kind(), sides.right.kind(), sides.bottom.kind()},
          .outside = {bytes.begin(), bytes.end()},
          .value_bits = value_bits<typename Rule::Cell>(),
          .step_rows = row_loops<Rule>().back(),
          .program = &program_of<Rule>()};
}

}  // namespace scree::stencil::detail
