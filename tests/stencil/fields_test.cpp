// Structs as planes, several fields, solid fields, and their files.
#include <complex>
#include <numbers>

#include "tests/stencil/checks.hpp"
#include "tests/support/npy.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

using stencil::Field;
using stencil::Field3D;

enum class Ground : char { rock, soil };
struct Nested {
  struct {
    float pair[2];
    bool is_set;
    Ground ground;
  } inner;
  double weight = 1;
  std::array<int, 2> counts;
};
struct BitFields {
  int low : 3, high : 5;
};
struct WithPointer {
  int count;
  const int* address;
};
struct WithOptional {
  std::optional<char> letter;
  int count;
};
struct Tagged {
  constexpr Tagged(char its_value) : value(its_value) {}  // NOLINT(google-explicit-constructor)
  char value;
  char tag = 0;
};
struct WithClass {
  Tagged first;
  int count;
};
struct Spaced {
  char first;
  alignas(4) char second;
};

struct Weighted {
  using Cell = double;
  using ReadOnly = double;
  static constexpr int kRadius = 0;
  Cell operator()(auto at, auto weight) const { return weight(0, 0) * at(0, 0); }
};

struct Mix {
  struct Cell {
    double u;
    std::int8_t v;
  };
  struct ReadOnly {
    float gain;
    bool is_wall;
  };
  static constexpr int kRadius = 1;

  Cell operator()(auto at, auto map) const {
    if (map(0, 0).is_wall) return at(0, 0);
    return {map(0, 1).gain * at(-1, 0).u + at(0, 1).v, static_cast<std::int8_t>(at(1, 0).v ^ at.step())};
  }
};

// It keeps references to what it reads, beyond the expression that read them.
struct KeepHighest {
  struct Cell {
    float level, label;
  };
  static constexpr int kRadius = 1;

  Cell operator()(auto at) const {
    const Cell* best = &at(0, 0);
    for (const Index right : {-1, 1}) {
      if (at(0, right).level > best->level) best = &at(0, right);
    }
    const float& level = std::max(best->level, at(1, 0).level);
    return {level, best->label};
  }
};

struct Turn {
  using Cell = std::complex<double>;
  static constexpr int kRadius = 1;
  Cell operator()(auto at) const { return at(0, -1) * Cell(0, 1); }
};

struct DiffuseInSolid {
  using Cell = double;
  static constexpr int kRadius = 1;
  Cell operator()(auto at) const {
    const double around = at(-1, 0, 0) + at(1, 0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1);
    return at(0, 0, 0) + 0.1 * (around - 6 * at(0, 0, 0));
  }
};

double place_as_digits(Index layer, Index row, Index column) {
  return static_cast<double>(100 * layer + 10 * row + column);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(stencil_fields, TwoStencilWorkers)

BOOST_AUTO_TEST_CASE(only_plain_structs_are_split_and_their_members_lie_where_the_compiler_put_them) {
  using stencil::detail::members_of;
  std::vector<std::size_t> offsets;
  for (const auto member : members_of<Nested>()) offsets.push_back(member.offset);
  const std::vector<std::size_t> wanted{
      offsetof(Nested, inner.pair[0]),       offsetof(Nested, inner.pair[1]), offsetof(Nested, inner.is_set),
      offsetof(Nested, inner.ground),        offsetof(Nested, weight),        offsetof(Nested, counts),
      offsetof(Nested, counts) + sizeof(int)};
  BOOST_TEST(offsets == wanted);
  BOOST_TEST((members_of<BitFields>().empty() && members_of<WithPointer>().empty() &&
              members_of<WithOptional>().empty() && members_of<WithClass>().empty() &&
              members_of<Spaced>().empty() && members_of<std::array<char, 33>>().empty()));
}

BOOST_AUTO_TEST_CASE(a_rule_may_keep_references_to_split_cells) {
  Field<KeepHighest::Cell> field({70, 1}, [](Index /*row*/, Index column) {
    return KeepHighest::Cell{column == 30 ? 9.0F : 1.0F, static_cast<float>(column)};
  });
  BOOST_TEST(stencil::run(session, field, KeepHighest()).steps == 39);
  BOOST_TEST(field.reduce(0.0, [](double sum, auto cell) { return sum + cell.level * cell.label; }) ==
             70 * 9 * 30);
}

BOOST_AUTO_TEST_CASE(a_cell_that_is_not_split_runs_and_can_be_probed) {
  Field<Turn::Cell> field({9, 2});
  stencil::Probes<Turn::Cell> probe{{1, 2}};
  stencil::run(session, field, Turn(), {.steps = 3, .outside = 1, .probes = &probe});
  BOOST_TEST((probe.get(1, 0) == 0.0 && probe.get(2, 0) == Turn::Cell(0, -1)));
  check_stencil_refuses("A source needs a cell", [&] {
    stencil::run(session, field, Turn(),
                 {.steps = 1, .sources = {{{0, 0}, [](Index /*step*/) { return 1.0; }}}});
  });
  stencil::Reduction reduction;
  check_stencil_refuses("residual", [&] { stencil::run(session, field, Turn(), {.reduction = &reduction}); });
}

BOOST_AUTO_TEST_CASE(several_fields_are_the_members_of_one) {
  const Scratch folder;
  const Extent size{37, 21};
  const auto cell_at = [](Index row, Index column) {
    return Mix::Cell{place_as_digits(0, row, column), static_cast<std::int8_t>(row * column)};
  };
  const auto map_at = [](Index row, Index column) {
    return Mix::ReadOnly{static_cast<float>(row) / 32, (row + column) % 7 == 0};
  };
  Field<Mix::Cell> whole(size, cell_at);
  Field<Mix::ReadOnly> map(size, map_at);
  Field<double> u(size, [&](Index row, Index column) { return cell_at(row, column).u; });
  Field<std::int8_t> v(size, [&](Index row, Index column) { return cell_at(row, column).v; });
  Field<float> gain(size, [&](Index row, Index column) { return map_at(row, column).gain; });
  const Field<bool> walls(size, [&](Index row, Index column) { return map_at(row, column).is_wall; });
  const auto weigh = [](double sum, double cell) { return 0.99 * sum + cell; };
  const auto check_equal = [&] {
    BOOST_TEST(u.reduce(0.0, weigh) ==
               whole.reduce(0.0, [&](double sum, auto cell) { return weigh(sum, cell.u); }));
    BOOST_TEST(v.reduce(0.0, weigh) ==
               whole.reduce(0.0, [&](double sum, auto cell) { return weigh(sum, cell.v); }));
    BOOST_TEST((u.step() == whole.step() && v.step() == whole.step()));
  };
  const auto apart = stencil::fields(u, v).reading(gain, walls);
  {
    engine::Checkpointer saver({.save_to = folder / "saved"});
    stencil::Simulation together(session, stencil::fields(whole).reading(map), Mix());
    stencil::Simulation simulation(session, apart, Mix(), {.tile = {{9, 8}}, .depth = 2, .keeper = &saver});
    for (const Index turn : {1, 2, 3}) {
      together.advance(5);
      simulation.advance(5);
      BOOST_TEST((u.get(3, 20) == whole.get(3, 20).u && v.get(3, 20) == whole.get(3, 20).v));
      if (turn == 1) {
        gain.set(5, 5, 3);
        map.set(5, 5, {3, map_at(5, 5).is_wall});
      } else {
        v.set(turn, 9, 77);
        whole.set(turn, 9, {u.get(turn, 9), 77});
      }
    }
    simulation.save();
  }
  check_equal();

  u.set(0, 0, -1);
  engine::Checkpointer loader({.resume_from = folder / "saved"});
  stencil::run(session, apart, Mix(), {.steps = 19, .keeper = &loader});
  stencil::run(session, stencil::fields(whole).reading(map), Mix(), {.steps = 4});
  check_equal();

  Field<std::int8_t> narrow({36, 21});
  check_stencil_refuses("one size", [&] {
    stencil::run(session, stencil::fields(u, narrow).reading(map), Mix(), {.steps = 1});
  });
}

BOOST_AUTO_TEST_CASE(a_field_cannot_be_both_advanced_and_read_only) {
  Field<double> field({4, 4});
  check_stencil_refuses("only once", [&] {
    stencil::run(session, stencil::fields(field).reading(field), Weighted(), {.steps = 1});
  });
}

BOOST_AUTO_TEST_CASE(in_a_solid_between_mirrors_each_cosine_decays_at_its_exact_rate) {
  const stencil::Extent3D size{600, 20, 12};
  const auto cosine = [](Index index, Index length) {
    return std::cos(std::numbers::pi * (static_cast<double>(index) + 0.5) / static_cast<double>(length));
  };
  const auto mode = [&](Index layer, Index row, Index column) {
    return cosine(layer, size.layers) * cosine(row, size.height) * cosine(column, size.width);
  };
  Field3D<double> field(size, mode);
  stencil::run(
      session, field, DiffuseInSolid(),
      {.steps = 50, .boundaries = stencil::Boundaries3D<double>::all(stencil::Boundary<double>::mirror())});
  double kept = 1;
  for (const double length : {600, 20, 12})
    kept -= 4 * 0.1 * std::pow(std::sin(std::numbers::pi / 2 / length), 2);
  double worst = 0;
  field.read_rows([&](Index layer, Index row, std::span<const double> cells) {
    for (Index column = 0; column < size.width; ++column)
      worst = std::max(worst, std::abs(cells[column] - std::pow(kept, 50) * mode(layer, row, column)));
  });
  BOOST_TEST(worst < 1e-13);
}

BOOST_AUTO_TEST_CASE(a_solid_field_may_be_the_callers_memory) {
  std::vector<double> memory(24);
  auto field = Field3D<double>::wrap(memory.data(), {4, 3, 2});
  field.set(1, 1, 2, 10);
  stencil::run(session, field, DiffuseInSolid(), {.steps = 1, .outside = 0});
  BOOST_TEST((memory[6] == 1 && memory[14] == 1 && memory[19] == 1 && memory[16] == 0));
  check_stencil_refuses("layer 2, row 0, column 0", [&] { field.get(2, 0, 0); });
  check_stencil_refuses("4x3x0", [] { return Field3D<int>({4, 3, 0}); });
  check_stencil_refuses("The field", [] { return Field3D<int>({1 << 30, 1 << 30, 1 << 30}); });
}

BOOST_AUTO_TEST_CASE(solid_fields_go_to_npy_and_back_in_either_order) {
  const Scratch folder;
  std::vector<double> by_rows;
  std::vector<double> by_layers;
  for (Index i = 0; i < 24; ++i) {
    by_rows.push_back(place_as_digits(i / 12, i / 4 % 3, i % 4));
    by_layers.push_back(place_as_digits(i % 2, i / 2 % 3, i / 6));
  }
  Field3D<double>({4, 3, 2}, place_as_digits).write_npy(folder / "c.npy");
  BOOST_TEST(read_file(folder / "c.npy").find("'shape': (2, 3, 4)") != std::string::npos);
  BOOST_TEST(doubles_in(read_file(folder / "c.npy")) == by_rows);
  write_file(folder / "f.npy", npy("<f8", "(2, 3, 4)", bytes_of(by_layers), true));
  for (const char* name : {"c.npy", "f.npy"}) {
    const auto field = Field3D<double>::read_npy(folder / name);
    std::vector<double> cells;
    field.read_rows(
        [&](Index /*layer*/, Index /*row*/, auto row) { cells.insert(cells.end(), row.begin(), row.end()); });
    BOOST_TEST((field.extent() == stencil::Extent3D{4, 3, 2} && cells == by_rows), name);
  }

  by_layers[9] = NAN;
  for (const auto& [shape, fault] :
       {std::pair("(2, 3, 4)", "[1, 1, 1] is NaN"), std::pair("(6, 4)", "three dimensions"),
        std::pair("(0, 3, 4)", "empty"), std::pair("(4294967296, 4294967296, 1)", "damaged")}) {
    write_file(folder / "bad.npy", npy("<f8", shape, bytes_of(by_layers), true));
    check_stencil_refuses(fault, [&] { return Field3D<double>::read_npy(folder / "bad.npy"); });
  }
  check_stencil_refuses("two dimensions", [&] { return Field<double>::read_npy(folder / "c.npy"); });
}

BOOST_AUTO_TEST_CASE(a_vtk_image_has_its_arrays_where_it_says) {
  const Scratch folder;
  const Field3D<double> field({2, 1, 2}, place_as_digits);
  const auto negated = [](double cell) { return -cell; };
  field.write_vtk(folder / "field.vti", {{"<\"a\" & \u00e9>", std::identity()}, {"b", negated}});
  const std::string file = read_file(folder / "field.vti");
  for (const char* part : {R"(WholeExtent="0 1 0 0 0 1")",
                           R"(Name="&#60;&#34;a&#34; &#38; &#233;&#62;" format="appended" offset="0")",
                           R"(Name="b" format="appended" offset="40")"})
    BOOST_TEST(file.find(part) != std::string::npos, part);
  const std::string length = bytes_of(std::vector<std::uint64_t>{32});
  BOOST_TEST(file.ends_with("\n_" + length + bytes_of(std::vector<double>{0, 1, 100, 101}) + length +
                            bytes_of(std::vector<double>{-0.0, -1, -100, -101}) +
                            "\n  </AppendedData>\n</VTKFile>\n"));

  check_stencil_refuses(".vti", [&] { field.write_vtk(folder / "field.vtk"); });
  for (const char* name : {"", "a\nb", "\xe9"})
    check_stencil_refuses("UTF-8", [&] { field.write_vtk(folder / "field.vti", {{name, negated}}); });
  check_stencil_refuses("different names", [&] {
    field.write_vtk(folder / "field.vti", {{"a", negated}, {"a", negated}});
  });
  BOOST_TEST((read_file(folder / "field.vti") == file));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
