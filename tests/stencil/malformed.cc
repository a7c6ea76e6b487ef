// Rules that must not compile. Each should get one error, which says what to write.
#include <string>

#include "scree/stencil.hpp"

struct NoCell {
  static constexpr int kRadius = 1;
  int operator()(auto at) const { return at(0, 0); }
};

struct OtherCell : NoCell {
  using Cell = float;
};

struct NoRadius {
  using Cell = int;
  int operator()(auto at) const { return at(0, 0); }
};

struct NotConst {
  using Cell = int;
  static constexpr int kRadius = 1;
  int operator()(auto at) { return at(0, 0); }
};

struct NotPlainForOpenCl : NoCell {
  using Cell = int;
  static constexpr const char* kOpenCl = "";
  std::string name;
};

struct ReadsMap : NoCell {
  using Cell = int;
  using ReadOnly = float;
  int operator()(auto at, auto map) const { return at(0, 0) + map(0, 0); }
};

struct Plain : NoCell {
  using Cell = int;
};

struct IgnoresMap : Plain {
  using ReadOnly = float;
};

struct Solid : Plain {
  int operator()(auto at) const { return at(0, 0, 0); }
};

void misuse_maps(scree::stencil::Field<int>& field, const scree::stencil::Field<float>& map) {
  run(field, ReadsMap());
  run(fields(field).reading(map), Plain());
  run(fields(field).reading(map, map), ReadsMap());
  run(fields(field).reading(map), IgnoresMap());
  run(field, Solid());
}

void misuse(scree::stencil::Field<int>& field) {
  run(field, NoCell());
  run(field, OtherCell());
  run(field, NoRadius());
  run(field, NotConst());
  run(field, NotPlainForOpenCl());
}

static_assert(sizeof(scree::stencil::Field<std::string>) > 0);
