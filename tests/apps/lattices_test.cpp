// The flags for other lattices, sides and models.
#include <cmath>
#include "tests/support/command.hpp"
#include "tests/support/graph_pile.hpp"
#include "tests/support/npy.hpp"
#include "tests/support/png.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

std::string after_header(const std::string& file) { return file.substr(file.find('\n', 10) + 1); }

std::string as_bytes(const GraphPile::Counts& heights) { return {heights.begin(), heights.end()}; }

const std::vector<std::string> kJobs{
    ("asandpile --lattice honeycomb --periodic xy --sink 3,4 --cells 20x14 --fill 5 -ts 8 --output a.png "
     "--odometer b.npy --verify"),
    ("asandpile --cells 9x7x8 --periodic yz --identity -th 2 --output a.npy --output b.png --order "
     "--group-order"),
    "asandpile --lattice cubic --pile 500 --output a.npy --odometer b.npy --verify",
    "asandpile --periodic x --cells 140x130 --sink 0,139 --fill 4 -i 90 -ts 50 --output a.npy",
    ("percolation --model bond -p 0.3 --width 70x40 --replicas 3 --height 50 -th 16 --start single --output "
     "a.csv --output b.png")};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(lattice_apps, Shell)

BOOST_AUTO_TEST_CASE(a_solid_goes_through_its_files) {
  std::vector<bool> sinks(60);
  sinks[2 * 20 + 1 * 5 + 3] = true;
  const GraphPile graph({LatticeKind::cubic, {.x = true, .z = true}, 3}, {5, 12}, sinks);
  GraphPile::Counts start(60, 7);
  start[1 * 20 + 2 * 5 + 2] += 100;
  const auto report = json(
      "asandpile --cells 5x4x3 --periodic xz --sink 2,1,3 --fill 7 --pile 100 --output a.npy --output a.txt "
      "--output a.png");
  BOOST_TEST((report["lattice"] == "cubic" && report["width"] == 5 && report["height"] == 4 &&
              report["layers"] == 3));
  BOOST_TEST((report["periodic"] == "xz" && report["sinks"] == nlohmann::json::parse("[[2,1,3]]")));
  BOOST_TEST(read_file(folder / "a.npy").find("'shape': (3, 4, 5)") != std::string::npos);
  const GraphPile::Counts result = graph.stabilised(start);
  BOOST_TEST(after_header(read_file(folder / "a.npy")) == as_bytes(result));
  BOOST_TEST((read_png(folder / "a.png").extent == Extent{13, 11}));

  std::string live(60, 1);
  live[48] = 0;
  write_file(folder / "mask.npy", npy("|u1", "(3, 4, 5)", live));
  for (const std::string files :
       {"--input a.npy --add a.npy", "--cells 5x4x3 --input a.txt --add a.npy", "--add a.npy --add a.txt"}) {
    json("asandpile --periodic xz --mask mask.npy --output sum.npy " + files);
    BOOST_TEST(after_header(read_file(folder / "sum.npy")) == as_bytes(graph.added(result, result)), files);
  }
  check_refused("asandpile --input a.npy --cells 5x3x4", "5x4x3");
  check_refused("asandpile --input a.npy --lattice moore", "moore lattice is flat");
  check_refused("asandpile --input a.txt --lattice cubic", "--cells WxHxD");
  check_refused("asandpile --input a.png", "its pixels are not cells");
  write_file(folder / "photo.npy", npy("|u1", "(9, 9, 3)", std::string(243, 1)));
  check_refused("asandpile --input photo.npy", "--cells 3x9x9");
}

BOOST_AUTO_TEST_CASE(a_picture_tells_all_eight_heights_apart) {
  write_file(folder / "all.txt", "0 1 2 3 4 5 6 7\n7 6 5 4 3 2 1 0\n");
  for (const std::string palette : {"easypap", "grey", "viridis", "sand"}) {
    json("asandpile --lattice moore --input all.txt --output a.png --palette " + palette);
    BOOST_TEST(run("asandpile --lattice moore --input a.png --output -").out ==
               read_file(folder / "all.txt"));
  }
}

BOOST_AUTO_TEST_CASE(orders_are_strings_of_digits) {
  const auto report = json("asandpile --cells 5 --fill 2 --order --group-order");
  BOOST_TEST((report["order"] == "52" && report["group_order"] == "32565539635200"));
  BOOST_TEST(run("asandpile --cells 3 --identity --order --group-order").out ==
             "Order: 1\nGroup order: 100352\n");
  check_refused("timeout 5 asandpile --cells 20000 --identity --order", "4096");
}

BOOST_AUTO_TEST_CASE(a_closed_grid_runs_only_if_it_can_end) {
  BOOST_TEST(json("asandpile --cells 30 --periodic xy --pile 200 --verify")["grains"] == 200);
  BOOST_TEST(json("ssandpile --cells 30 --periodic xy --fill 4 -i 9")["grains"] == 3600);
  check_refused("asandpile --cells 3000 --periodic xy", "never come to rest");
  check_refused("asandpile --cells 30 --periodic xy --fill 2 --pile 600", "never come to rest");
  check_refused("asandpile --cells 8 --periodic xy --identity", "no sandpile group");
  check_refused("asandpile --cells 8 --periodic xy --fill 0 --is-recurrent", "no sandpile group");
  check_refused("asandpile --cells 8 --periodic xy -i 5 --verify", "no odometer");
  check_refused("avalanches --cells 8 --periodic xy", "--sink");
}

BOOST_AUTO_TEST_CASE(what_is_not_offered_is_refused_by_name) {
  for (const auto& [flags, naming] : std::vector<std::pair<std::string, std::string>>{
           {"asandpile --lattice kagome", "triangular"},
           {"asandpile --lattice triangular --cells 4x4x4", "triangular"},
           {"asandpile --lattice cubic --cells 4x4", "WxHxD"},
           {"asandpile --lattice honeycomb --periodic x --cells 5x4", "even"},
           {"asandpile --periodic z --cells 5", "no z"},
           {"asandpile --periodic up", "--periodic"},
           {"asandpile --periodic x --pile 9", "--cells"},
           {"asandpile --cells 5 --sink 5,0", "4,4"},
           {"asandpile --cells 5x5x5 --sink 1,1", "LAYER,ROW,COLUMN"},
           {"asandpile --cells 5x5x5 --disc", "--disc"},
           {"asandpile --cells 5x5x5 -a spirals", "4partout"},
           {"asandpile --cells 5x5x5 --output a.xyz", "list"},
           {"asandpile --cells 9x2e9x2e9", "2^30"},
           {"asandpile --lattice moore -v omp", "omp"},
           {"asandpile --periodic x -wt opt", "opt"},
           {"asandpile --lattice honeycomb --pile 9 --fill 2", "for ever"},
           {"avalanches --model rice", "manna"},
           {"avalanches --model oslo --lattice triangular", "--lattice"},
           {"avalanches --model oslo --cells 8x8", "line"},
           {"avalanches --model oslo --at 0,3", "--at"},
           {"avalanches --model oslo --cells 1e6", "32768"},
           {"avalanches --cells 8 --sink 1,1 --at 1,1", "sink"},
           {"avalanches --cells 1x1x1e9", "2^31"},
           {"percolation --model dk --p2 0.5 --width 8x8", "dk"},
           {"percolation --width 8x8x8", "--width"},
           {"percolation --width 1e6x1e6", "2^31"}})
    check_refused(flags, naming);
}

BOOST_AUTO_TEST_CASE(a_log_holds_the_same_in_both_formats) {
  const std::string job =
      "avalanches --model manna --cells 4x3x5 --periodic y --drops 50 --output h.csv --log ";
  const auto report = json(job + "log.npy");
  BOOST_TEST((report["model"] == "manna" && report["height_probabilities"].size() == 2 &&
              report["longest_warm_up"] >= 128));
  BOOST_TEST(run(job + "log.csv").out.find("warm-up: " + report["warm_up_drops"].dump() + " drops") !=
             std::string::npos);
  const auto table = read_table(folder / "log.csv");
  std::string fields;
  std::vector<Index> values;
  for (const std::string& name : table.front()) fields += "('" + name + "', '<i8'), ";
  for (const auto& row : std::span(table).subspan(1)) {
    for (const std::string& cell : row) values.push_back(std::stoll(cell));
    BOOST_TEST((std::stoi(row[2]) < 5 && std::stoi(row[3]) < 3));
  }
  const std::string file = read_file(folder / "log.npy");
  BOOST_TEST(table.front()[2] == "layer");
  BOOST_TEST(file.find("[" + fields + "], 'fortran_order': False, 'shape': (50,)") != std::string::npos);
  BOOST_TEST(after_header(file) == bytes_of(values));
  BOOST_TEST(std::stod(read_table(folder / "h.csv")[1].back()) == std::cbrt(60),
             boost::test_tools::tolerance(1e-8));
}

// After one row, a site is wet with 1 - (1 - p)^4. With p = 1, a cluster is a square of t + 1 sites a side.
BOOST_AUTO_TEST_CASE(a_torus_has_four_parents_a_site) {
  const auto bond = json("percolation --model bond -p 0.2 --width 200x100 --height 1 --replicas 50");
  BOOST_TEST(std::abs(bond["density"].get<double>() - (1 - std::pow(0.8, 4))) < 0.002);
  const auto cluster = json("percolation -p 1 --width 40x30 --height 9 --start single --output a.png");
  BOOST_TEST(cluster["density"] == 100.0 / 1200);
  BOOST_TEST(cluster["spread"].get<double>() == std::sqrt(2 * 99.0 / 12),
             boost::test_tools::tolerance(1e-12));
  BOOST_TEST((read_png(folder / "a.png").extent == Extent{40, 30}));
}

// The published values. Theta is 2 / z - 2 delta.
BOOST_AUTO_TEST_CASE(the_critical_point_is_found_in_two_plus_one_dimensions) {
  for (const auto& [model, p_c] : {std::pair("site", 0.34457), {"bond", 0.28734}}) {
    const auto found =
        json(std::string("percolation --find-critical --width 64x64 --effort 0.04 --model ") + model);
    for (const auto& [name, exact] :
         {std::pair<std::string, double>("p_c", p_c), {"delta", 0.4505}, {"theta", 2 / 1.766 - 2 * 0.4505}})
      BOOST_TEST(std::abs(found[name].get<double>() - exact) < 4 * found[name + "_error"].get<double>(),
                 found);
    BOOST_TEST(found["p_c_error"] < 0.001);
  }
}

BOOST_AUTO_TEST_CASE(ranks_write_the_same_files, *boost::unit_test::precondition(has_mpi)) {
  std::vector<std::string> jobs = kJobs;
  jobs.insert(
      jobs.end(),
      {"asandpile --lattice triangular --periodic x --sink 9,9 --cells 300x280 --identity --output a.npy",
       "asandpile --cells 6x8x300 --periodic xy --fill 9 --odometer a.npy",
       "avalanches --model manna --lattice moore --cells 12 --drops 900 --log a.npy --output b.png"});
  for (const std::string& job : jobs) {
    const auto alone = json("rm -rf one many && mkdir one many && cd one && " + job);
    const auto shared = json("cd many && " + mpirun(4) + job);
    BOOST_TEST((shared["ranks"] == 4 && run("diff -r one many").status == 0), job);
    BOOST_TEST((shared.value("group_order", "") == alone.value("group_order", "")));
  }
}

BOOST_AUTO_TEST_CASE(opencl_writes_the_same_files, *boost::unit_test::precondition(has_opencl)) {
  for (const std::string& job : kJobs) {
    json("rm -rf cpu device && mkdir cpu device && cd cpu && " + job);
    BOOST_TEST(json("cd device && " + job + " --devices opencl")["tasks"]["opencl"] > 0);
    BOOST_TEST(run("diff -r cpu device").status == 0, job);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
