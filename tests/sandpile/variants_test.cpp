#include "scree/sandpile/variants.hpp"

#include "scree/sandpile/stabilise.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/piles.hpp"

namespace scree::test {
namespace {

boost::test_tools::assertion_result has_openmp(boost::unit_test::test_unit_id /*test*/) {
#ifdef _OPENMP
  return true;
#else
  return unless(false, "this build has no OpenMP");
#endif
}

}  // namespace

BOOST_AUTO_TEST_SUITE(variants, *boost::unit_test::precondition(has_openmp))

BOOST_AUTO_TEST_CASE(each_matches_the_reference_with_every_kernel) {
  runtime::Session session;
  Random random(9);
  for (const auto order : {sandpile::Order::synchronous, sandpile::Order::asynchronous}) {
    for (const std::string& variant : sandpile::variant_names(order)) {
      for (int trial = 0; trial < 8; ++trial) {
        const Extent extent{random.between(1, 30), random.between(1, 30)};
        ReferencePile pile = random_pile(random, extent);
        sandpile::Options options{{.order = order,
                                   .kernel = sandpile::kernel_named(sandpile::kernel_names()[trial % 4]),
                                   .tile_width = random.between(3, 20),
                                   .tile_height = random.between(3, 20),
                                   .depth = random.between(1, 3),
                                   .variant = variant,
                                   .threads = random.between(1, 3)}};
        options.keep_odometer = true;
        const auto result = sandpile::stabilise(session, pile.as_heights(), options);
        Index sweeps = 1;
        for (; !pile.stable(); ++sweeps) pile.sweep_synchronously();
        BOOST_TEST_CONTEXT(variant << ", trial " << trial) {
          BOOST_TEST(cells_of(result.heights.view()) == pile.heights);
          BOOST_TEST(cells_of(result.odometer.view()) == pile.odometer);
          BOOST_TEST((order == sandpile::Order::asynchronous || result.iterations == sweeps));
        }
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(variant_apps, Shell, *boost::unit_test::precondition(has_openmp))

BOOST_AUTO_TEST_CASE(give_easypaps_counts_and_pictures) {
  BOOST_TEST(json("asandpile -v seq -wt default -s 32")["iterations"] == 138);
  const auto result = json("OMP_NUM_THREADS=3 OMP_SCHEDULE=dynamic asandpile -v omp -s 64 -ts 4 -n -sh");
  BOOST_TEST(result["hash"] == kAnswers[1].hash);
  BOOST_TEST(result["threads"] == 3);
  BOOST_TEST(result["tasks"]["cpu"] == 0);
  BOOST_TEST(json("asandpile -v lazy -s 256 -wt avx --depth 16")["head_start"] == false);
  BOOST_TEST(run("wave2d -s 80 -ts 30 --output a.npy --probe-output a.csv && wave2d -s 80 -ts 30 -v omp "
                 "--output b.npy --probe-output b.csv && "
                 "cmp a.npy b.npy && cmp a.csv b.csv")
                 .status == 0);
  check_refused("asandpile -v omp_taskloop", "omp_lazy");
  check_refused("ssandpile -v omp -o", "starpu");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
