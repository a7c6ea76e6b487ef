#pragma once

#include <boost/test/unit_test.hpp>

#include "scree/stencil.hpp"

namespace scree::test {

template <class Action>
void check_stencil_refuses(const std::string& naming, const Action& action) {
  BOOST_CHECK_EXCEPTION(action(), InputError, [&](const InputError& error) {
    BOOST_TEST_INFO(error.what());
    return std::string(error.what()).find(naming) != std::string::npos;
  });
}

struct TwoStencilWorkers {
  runtime::Session session{{.workers = 2, .devices = runtime::Devices{.cpu = true}}};
};

struct Diffuse {
  using Cell = double;
  static constexpr int kRadius = 1;
  double rate = 0.2;
  Cell operator()(auto at) const {
    return at(0, 0) + rate * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
  }
};

}  // namespace scree::test
