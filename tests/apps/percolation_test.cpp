#include <fmt/format.h>

#include "tests/support/command.hpp"
#include "tests/support/png.hpp"

namespace scree::test {

BOOST_FIXTURE_TEST_SUITE(percolation_app, Shell)

BOOST_AUTO_TEST_CASE(the_result_depends_on_the_seed_alone) {
  const std::string command = "percolation -p 0.72 --width 5000 --height 700 --replicas 3 ";
  const auto report = json(command);
  BOOST_TEST((report["density"] > 0.3 && report["survival"] == 1 && report["updates"] == 5000 * 700 * 3 &&
              report["updates_per_second"] > 0));
  for (const char* flags :
       {"--seed 0", "--workers 1", "-tw 300 -th 2 --depth 50 --sched dmda", "--output a.csv"}) {
    BOOST_TEST(json(command + flags)["density"] == report["density"], flags);
  }
  for (const char* seed : {"1", "2^32", "18446744073709551615"})
    BOOST_TEST(json(command + "--seed " + seed)["density"] != report["density"], seed);
}

BOOST_AUTO_TEST_CASE(certainties_work) {
  for (const std::string model : {"site", "bond", "dk --p2"}) {
    for (const std::string p : {"0", "1"}) {
      const auto report = json(
          fmt::format("percolation --width 77 -p {} --model {} {}", p, model, model == "dk --p2" ? p : ""));
      BOOST_TEST((report["density"] == std::stod(p) && report["survival"] == std::stod(p)));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sweep_s_table_has_each_p_at_logarithmic_times) {
  const std::string lattice = "percolation --start single --width 200 --height 150 --replicas 500 ";
  const auto sweep = json(lattice + "--sweep 0.6:0.8:3 --output a.csv")["sweep"];
  const auto alone = json(lattice + "-p 0.7");
  BOOST_TEST_REQUIRE(sweep.size() == 3U);
  BOOST_TEST((sweep[1]["p"] == 0.7 && sweep[1]["spread"] == alone["spread"] &&
              sweep[0]["survival"] < sweep[2]["survival"]));

  const auto table = read_table(folder / "a.csv");
  BOOST_TEST(table[0] == (std::vector<std::string>{"time", "density", "density_error", "survival",
                                                   "survival_error", "spread", "spread_error", "p"}));
  std::string times;
  for (const auto& row : table) times += row[7] == "0.7" ? row[0] + " " : "";
  BOOST_TEST(times == "0 1 2 3 4 5 6 8 10 13 16 20 25 32 40 50 63 79 100 126 150 ");
  BOOST_TEST((std::stod(table[42][1]) == alone["density"] && std::stod(table[42][5]) == alone["spread"]));
}

BOOST_AUTO_TEST_CASE(the_picture_is_the_lattice) {
  const auto report = json("percolation -p 0.75 --width 90 --height 200 --output a.png");
  const io::Picture picture = read_png(folder / "a.png");
  BOOST_TEST_REQUIRE((picture.extent == Extent{90, 201}));
  std::vector<io::Pixel> above(90);
  std::vector<io::Pixel> row(90);
  int orphans = 0;
  for (Index time = 0; time <= 200; ++time) {
    above.swap(row);
    picture.paint_row(time, row);
    for (int i = 0; i < 90; ++i)
      orphans += row[i].red == 0 && above[i].red != 0 && above[(i + 1) % 90].red != 0 ? 1 : 0;
  }
  BOOST_TEST(orphans == 0);
  BOOST_TEST(std::count_if(row.begin(), row.end(), [](io::Pixel pixel) { return pixel.red == 0; }) / 90.0 ==
             report["density"]);

  json("percolation -p 1 --width 10000 --height 3 --start single --output wide.png");
  row.resize(4096);
  read_png(folder / "wide.png").paint_row(1, row);
  BOOST_TEST((row[4094].red == 255 && row[4095].red == 85));
}

BOOST_AUTO_TEST_CASE(the_search_reports_its_error) {
  const auto report = json("percolation --find-critical --effort 0.02 --seed 5");
  BOOST_TEST(std::abs(report["p_c"].get<double>() - 0.70548522) < 3 * report["p_c_error"].get<double>());
}

BOOST_AUTO_TEST_CASE(bad_input_gets_a_sentence_and_no_file) {
  for (const auto& [flags, naming] :
       std::vector<std::pair<std::string, std::string>>{{"-p 1.01", "0 to 1"},
                                                        {"-p -0.1", "0 to 1"},
                                                        {"-p nan", "finite"},
                                                        {"--width 0", "--width"},
                                                        {"--height 0", "--height"},
                                                        {"--replicas 0", "--replicas"},
                                                        {"--width 1e15", "width"},
                                                        {"--height 1e18", "height"},
                                                        {"--replicas 1e12", "replicas"},
                                                        {"--width 2^35 --replicas 2^30", "memory"},
                                                        {"--p2 0.5", "dk"},
                                                        {"--model dk", "p2"},
                                                        {"--model dk --p2 2", "0 to 1"},
                                                        {"--model ising", "site, bond or dk"},
                                                        {"--start half", "full or single"},
                                                        {"--seed -1", "--seed"},
                                                        {"--sweep 0.5:2:3", "0 to 1"},
                                                        {"--sweep 0.5:0.6", "FROM:TO:COUNT"},
                                                        {"--effort 2", "--find-critical"},
                                                        {"--output a.npy", ".csv or .png"}}) {
    check_refused("percolation --output a.csv " + flags, naming);
  }
  check_refused("percolation --find-critical -p 0.7", "itself");
  check_refused("percolation --find-critical --effort 0", "effort");
  check_refused("percolation --find-critical --model dk --p2 1", "0.5");
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
