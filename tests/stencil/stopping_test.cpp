// When a run stops: at rest, at a tolerance, or at a rule that is not pure.
#include <boost/multiprecision/cpp_int.hpp>
#include <random>

#include "codelets/stencil/draws.hpp"
#include "tests/stencil/checks.hpp"
#include "tests/stencil/plain_job.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/targets.hpp"

namespace scree::test {
namespace {

struct Lightning {
  using Cell = int;
  static constexpr int kRadius = 0;
  Cell operator()(auto at) const { return at(0, 0) + (at.random() < 1e-4 ? 1 : 0); }
};

struct Alarm {
  using Cell = int;
  static constexpr int kRadius = 0;
  // The step is read only through another function.
  static bool rings(const auto& at) { return at.step() == 500; }
  Cell operator()(auto at) const { return at(0, 0) + (rings(at) ? 1 : 0); }
};

struct OwnLightning {
  using Cell = int;
  static constexpr int kRadius = 1;
  double chance;
  Cell operator()(auto at) const {
    thread_local std::mt19937 generator;
    return at(0, 0) + (std::bernoulli_distribution(chance)(generator) ? 1 : 0);
  }
};

// Its residual is the cell.
struct Hold {
  using Cell = double;
  static constexpr int kRadius = 0;
  Cell operator()(auto at) const { return at(0, 0); }
  double residual(Cell /*old*/, Cell next) const { return next; }
  static constexpr const char* kOpenCl = R"(
    typedef double Cell;
    Cell next(Rule rule, Neighbourhood at) { return at(0, 0); }
    double residual(Rule rule, Cell old, Cell next) { return next; })";
};

struct Halve {
  using Cell = float;
  static constexpr int kRadius = 0;
  Cell operator()(auto at) const { return at(0, 0) / 2; }
  static constexpr const char* kOpenCl =
      "typedef float Cell; Cell next(Rule rule, Neighbourhood at) { return at(0, 0) / 2; }";
};

double reduced(runtime::Session& session, std::vector<double> values, stencil::Reduction::Kind kind) {
  auto field = stencil::Field<double>::wrap({values.data(), {std::ssize(values), 1}});
  stencil::Reduction reduction{.kind = kind, .every = 1};
  BOOST_TEST(stencil::run(session, field, Hold(),
                          {.tile = {{divide_up(std::ssize(values), 3), 1}}, .reduction = &reduction})
                 .at_rest);
  return reduction.values.at(0).value;
}

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

// In units of the least double.
BigInteger exactly(double value) {
  int exponent = 0;
  const BigInteger digits = static_cast<Index>(std::ldexp(std::frexp(value, &exponent), 53));
  return digits * (BigInteger(1) << (exponent + 1074)) / (Index{1} << 53);
}

void check_reductions(runtime::Session& session) {
  using stencil::Reduction;
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const Index lowest = random.pick<Index>({-1080, -1030, -70, 0, 900});
    const Index highest = std::min<Index>(1000, lowest + random.pick<Index>({1, 60, 2000}));
    std::vector<double> values(random.between(1, 200));
    BigInteger exact = 0;
    for (double& value : values)
      exact +=
          exactly(value = std::ldexp(random.real(-1, 1), static_cast<int>(random.between(lowest, highest))));
    const double sum = reduced(session, values, Reduction::sum);
    for (const double way : {-HUGE_VAL, HUGE_VAL})
      BOOST_TEST((abs(exactly(sum) - exact) <= abs(exactly(std::nextafter(sum, way)) - exact)),
                 "trial " << trial);
    BOOST_TEST(reduced(session, values, Reduction::maximum) == std::ranges::max(values));
  }
  BOOST_TEST(reduced(session, {1e308, 1e308, 1, -1e308, -1e308}, Reduction::sum) == 1);
  BOOST_TEST(reduced(session, {1, 0x1p-53}, Reduction::sum) == 1);
  BOOST_TEST(reduced(session, {1, 0x1p-53, 0x1p-900}, Reduction::sum) == 1 + 0x1p-52);
  BOOST_TEST(reduced(session, {1e308, 1e308}, Reduction::sum) == HUGE_VAL);
  BOOST_TEST(reduced(session, {1, -HUGE_VAL}, Reduction::sum) == -HUGE_VAL);
  BOOST_TEST(std::isnan(reduced(session, {HUGE_VAL, 1, -HUGE_VAL}, Reduction::sum)));
  BOOST_TEST(reduced(session, {HUGE_VAL, 1, -HUGE_VAL}, Reduction::maximum) == HUGE_VAL);
  BOOST_TEST(std::isnan(reduced(session, {1, NAN, 2, 3, 4, 5}, Reduction::maximum)));
  BOOST_TEST(!std::signbit(reduced(session, {-0.0, 0.0, -0.0}, Reduction::maximum)));

  // Step n changes a cell by 2^-n.
  stencil::Field<float> field({5, 5}, 1.0F);
  Reduction change{.tolerance = 0x1p-10, .every = 1};
  stencil::Simulation simulation(session, field, Halve(), {.reduction = &change});
  BOOST_TEST((simulation.advance(99).steps == 10 && change.is_met() && simulation.advance(99).steps == 0));
  field.set(0, 0, 1);
  BOOST_TEST(simulation.advance(99).steps == 10);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(stencil_stopping)

BOOST_FIXTURE_TEST_CASE(no_tile_sleeps_on_a_rule_that_uses_the_step_or_chance, TwoStencilWorkers) {
  const stencil::Options<int> options{.steps = 600, .tile = {{5, 5}}, .depth = 3, .seed = 9};
  stencil::Field<int> woken({10, 10});
  const stencil::Outcome outcome = stencil::run(session, woken, Alarm(), options);
  BOOST_TEST((outcome.steps == 600 && !outcome.at_rest && woken.reduce(0) == 100));

  stencil::Field<int> struck({10, 10});
  stencil::run(session, struck, Lightning(), options);
  int strikes = 0;
  for (Index i = 0; i < 60000; ++i)
    strikes += plain_random(9, i / 100, {0, i / 10 % 10, i % 10}, 0) < 1e-4 ? 1 : 0;
  BOOST_TEST((strikes > 0 && struck.reduce(0) == strikes));
  check_stencil_refuses("never rests", [&] { stencil::run(session, struck, Lightning()); });
}

BOOST_AUTO_TEST_CASE(every_instruction_set_draws_the_same_numbers) {
  on_every_target([] {
    for (const Index first : {0, 7, (1 << 30) - 38}) {
      std::vector<double> draws(37 + 2 * stencil::kSpareDraws);
      stencil::draw_row({stencil::detail::key_of(5, 6), 2, 3, first, 37}, &draws[stencil::kSpareDraws]);
      for (Index i = 0; i < 37; ++i)
        BOOST_TEST(draws[stencil::kSpareDraws + i] == plain_random(5, 6, {2, 3, first + i}, 0));
    }
  });
}

BOOST_FIXTURE_TEST_CASE(a_rule_with_a_generator_of_its_own_is_caught, TwoStencilWorkers) {
  // The second comes to a false rest, before any task has seen two values.
  for (const double chance : {0.3, 1e-4}) {
    stencil::Field<int> field({16, 16});
    const OwnLightning rule{chance};
    auto form = stencil::detail::form_of<stencil::detail::Stencil<OwnLightning, 2>>(rule, {});
    form.checks_purity = true;  // also in a build without assertions
    check_stencil_refuses("not a pure function", [&] {
      stencil::detail::run(session, stencil::fields(field).list, form, {.steps = 100});
    });
  }
}

BOOST_FIXTURE_TEST_CASE(a_sum_is_the_nearest_double_to_the_exact_one, TwoStencilWorkers) {
  check_reductions(session);
}

BOOST_AUTO_TEST_CASE(opencl_reduces_as_exactly, *boost::unit_test::precondition(has_opencl)) {
  runtime::Session session({.devices = kOpenCl});
  check_reductions(session);
}

BOOST_FIXTURE_TEST_CASE(bad_requests_are_refused, TwoStencilWorkers) {
  stencil::Field<double> field({9, 9}, 1.0);
  const auto check = [&](const std::string& naming, const stencil::Options<double>& options,
                         double rate = 0.2) {
    check_stencil_refuses(naming, [&] { stencil::run(session, field, Diffuse{rate}, options); });
  };
  const auto one = [](Index /*step*/) { return 1.0; };
  check("row 9, column 0", {.steps = 1, .sources = {{{9, 0}, one}}});
  check("layer 0, row 0", {.steps = 1, .sources = {{{0, 0, 0}, one}}});
  check("its amount", {.steps = 1, .sources = {{{0, 0}, {}}}});
  check("never rests", {.sources = {{{0, 0}, one}}});
  stencil::Probes<double> outside{{0, -1}};
  check("column -1", {.steps = 1, .probes = &outside});
  stencil::Probes<double> inside{{0, 1}};
  check("recording", {.steps = Index{1} << 50, .probes = &inside});
  check_stencil_refuses("no sample", [&] { inside.get(0, 0); });
  check_stencil_refuses("step", [&] { field.set_step(-1); });
  stencil::Reduction reduction{.every = 0};
  check("every", {.reduction = &reduction});
  BOOST_TEST((field.step() == 0 && field.reduce(0.0) == 81));

  reduction = {.tolerance = 1e-9};
  check("NaN after step", {.reduction = &reduction}, 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
