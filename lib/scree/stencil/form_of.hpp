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
concept NamesReadOnly = requires {
  typename Rule::ReadOnly;
};

template <class Rule>
concept HasRadius = std::integral<decltype(Rule::kRadius)> && requires {
  requires(Rule::kRadius >= 0 && Rule::kRadius <= kLargestRadius);
};

template <class S, class... Near>
concept GivesCell = requires(const typename S::Rule& rule, Near... at) {
  { rule(std::move(at)...) } -> std::convertible_to<typename S::Cell>;
};

template <class Rule>
concept NamesOpenCl = requires {
  Rule::kOpenCl;
};

template <class... Cells>
struct CellTypes {};

// One field holds whole cells. Several hold a member each.
template <class Cell, class... Cells>
constexpr bool is_held_by(CellTypes<Cells...> /*fields*/) {
  if constexpr (sizeof...(Cells) == 1 && (std::same_as<Cell, Cells> && ...)) {
    return true;
  } else if constexpr (sizeof...(Cells) > 1 && (PlainNumber<Cells> && ...)) {
    const auto is_alike = [](Member a, Member b) { return a.kind == b.kind && a.bytes == b.bytes; };
    constexpr auto kMembers = members_of<Cell>();
    constexpr std::array kHeld{member_of<Cells>()...};
    return std::equal(kMembers.begin(), kMembers.end(), kHeld.begin(), kHeld.end(), is_alike);
  }
  return false;
}

template <class Rule, int kDimensions, class Read>
struct StencilFor {
  using Type = Stencil<Rule, kDimensions, typename Rule::ReadOnly>;
};
template <class Rule, int kDimensions>
struct StencilFor<Rule, kDimensions, CellTypes<>> {
  using Type = Stencil<Rule, kDimensions>;
};

template <class Rule, int kDimensions, class Read>
constexpr bool is_called_rightly() {
  constexpr bool kNever = sizeof(Rule) == 0;
  if constexpr (std::same_as<Read, CellTypes<>>) {
    using S = Stencil<Rule, kDimensions>;
    if constexpr (GivesCell<S, Neighbourhood<S, false>>) {
      return true;
    } else if constexpr (NamesReadOnly<Rule>) {
      static_assert(kNever, "The rule needs read-only fields, as in: run(fields(wave).reading(speed), rule)");
    } else {
      static_assert(kNever, "A rule must give a cell's next value, as in: Cell operator()(auto at) const");
    }
  } else if constexpr (!NamesReadOnly<Rule>) {
    static_assert(kNever, "A rule must name the type of its read-only cells, as in: using ReadOnly = float;");
  } else if constexpr (!is_held_by<typename Rule::ReadOnly>(Read())) {
    static_assert(kNever,
                  "The read-only fields' cells are not of the rule's type ReadOnly, nor of its members'.");
  } else {
    using S = Stencil<Rule, kDimensions, typename Rule::ReadOnly>;
    constexpr bool kGives = GivesCell<S, Neighbourhood<S, false>, Neighbourhood<S, true>>;
    static_assert(kGives,
                  "A rule gets its read-only cells second, as in: Cell operator()(auto at, auto map) const");
    return kGives;
  }
  return false;
}

// Only the first fault is reported, and nothing more is compiled.
template <class Rule, int kDimensions, class Written, class Read>
constexpr bool is_rule_for() {
  constexpr bool kNever = sizeof(Rule) == 0;
  if constexpr (!NamesCell<Rule>) {
    static_assert(kNever, "A rule must name its cell type, as in: using Cell = double;");
  } else if constexpr (!is_held_by<typename Rule::Cell>(Written())) {
    static_assert(kNever,
                  "The field's cells are not of the rule's type Cell. Several fields must hold its members, "
                  "in their order.");
  } else if constexpr (!HasRadius<Rule>) {
    static_assert(kNever,
                  "A rule must give its radius, from 0 to 64, as in: static constexpr int kRadius = 1;");
  } else if constexpr ((NamesOpenCl<Rule> || kHasCudaKernels) && !std::is_trivially_copyable_v<Rule>) {
    static_assert(kNever, "A rule for a GPU is copied there as bytes, so it must be trivially copyable.");
  } else {
    return is_called_rightly<Rule, kDimensions, Read>();
  }
  return false;
}

// A queue knows a program by its address, so there is one for each type of rule.
template <class S, bool kReduces>
const device::Program& program_of() {
  using Rule = typename S::Rule;
  const char* source = nullptr;
  if constexpr (NamesOpenCl<Rule>) {
    using ReadOnly = std::conditional_t<S::kHasReadOnly, typename S::ReadOnly, char>;
    static const std::string text =
        opencl_kernel({Rule::kOpenCl, S::kDimensions, S::kRadius, std::is_empty_v<Rule> ? 0 : sizeof(Rule),
                       S::kHasReadOnly ? sizeof(ReadOnly) : 0, sizeof(typename S::Cell), HasResidual<Rule>},
                      kReduces);
    source = text.c_str();
  }
  const device::Program* companion = nullptr;
  if constexpr (kReduces) {
    static const device::Program reduction{"stencil_reduce", source, nullptr, cuda_reduction<S>()};
    companion = &reduction;
  }
  static const device::Program program{"stencil_steps", source, kReduces ? "cl_khr_fp64" : nullptr,
                                       cuda_kernel<S>(), companion};
  return program;
}

template <class Cell, bool kSplit, class Loops>
void describe_cell(CellForm& form) {
  static constexpr auto kMembers = members_of<Cell>();
  form.bytes = sizeof(Cell);
  form.members = kMembers;
  // nvcc can't tell padding by itself.
  form.value_bits = kMembers.empty() ? value_bits<Cell>() : std::vector<std::byte>(sizeof(Cell));
  for (const Member& member : kMembers)
    std::fill_n(&form.value_bits[member.offset], member.bytes, std::byte{0xff});
  if constexpr (kSplit) {
    form.split = Loops::template convert<Cell, true>;
    form.join = Loops::template convert<Cell, false>;
  }
}

template <class S, class Loops>
void use_loops(Form& form, Loops /*loops*/) {
  form.step_rows = Loops::template step<S>;
  describe_cell<typename S::Cell, S::kSplitsCell, Loops>(form.cell);
  if constexpr (S::kHasReadOnly)
    describe_cell<typename S::ReadOnly, StructOfNumbers<typename S::ReadOnly>, Loops>(form.read_only);
}

// It refers to the rule.
template <class S>
Form form_of(const typename S::Rule& rule, const Boundaries3D<typename S::Cell>& sides) {
  Form form{.type_name = typeid(rule).name(),
            .dimensions = S::kDimensions,
            .radius = S::kRadius,
            .rule = std::as_bytes(std::span(&rule, 1)),
            .uses = uses_of<typename S::Rule>,
            .program = &program_of<S, false>()};
#ifndef NDEBUG
  form.checks_purity = true;
#endif
  auto kind = form.sides.begin();
  for (const auto* side : {&sides.left, &sides.right, &sides.top, &sides.bottom, &sides.front, &sides.back}) {
    *kind++ = side->kind();
    const auto bytes = std::as_bytes(std::span(&side->value(), 1));
    form.outside.insert(form.outside.end(), bytes.begin(), bytes.end());
  }
  for_each_instruction_set([&form](auto loops) { use_loops<S>(form, loops); });
  if constexpr (CanReduce<typename S::Rule>) {
    form.residuals = row_residuals<S>;
    form.reducing_program = &program_of<S, true>();
  }
  return form;
}

}  // namespace scree::stencil::detail
