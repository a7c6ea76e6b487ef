#include <map>
#include <numeric>

#include "tests/support/command.hpp"
#include "tests/support/png.hpp"

namespace scree::test {

BOOST_FIXTURE_TEST_SUITE(avalanches_app, Shell)

BOOST_AUTO_TEST_CASE(the_files_depend_on_the_seed_alone) {
  const auto files = [&](const std::string& flags) {
    const auto report =
        json("avalanches --cells 40x21 --drops 3000 --output a.csv --output a.png --log log.csv " + flags);
    return std::vector{report["height_probabilities"].dump(), read_file(folder / "a.csv"),
                       read_file(folder / "a.png"), read_file(folder / "log.csv")};
  };
  const auto first = files("--workers 1");
  BOOST_TEST((files("--seed 0 --workers 3 --sched dmda -ts 8 --depth 2 --frames frames -r 1001") == first));
  const auto other = files("--seed 18446744073709551615");
  for (std::size_t i = 0; i < first.size(); ++i) BOOST_TEST((other[i] != first[i]), i);
}

BOOST_AUTO_TEST_CASE(the_report_the_histograms_and_the_picture_agree_with_the_log) {
  constexpr int kDrops = 2000;
  const auto report = json(
      "avalanches --cells 30x17 --drops 2000 --chains 3 --at 8,20 --output a.csv --output a.png --log "
      "log.csv");
  const auto log = read_table(folder / "log.csv");
  BOOST_TEST_REQUIRE(log.size() == kDrops + 1U);
  BOOST_TEST_REQUIRE((log[0] == std::vector<std::string>{"drop", "chain", "row", "column", "topplings",
                                                         "area", "duration", "loss"}));
  std::map<std::string, std::vector<Index>> values;
  for (int drop = 0; drop < kDrops; ++drop) {
    const auto& row = log[drop + 1];
    BOOST_TEST_REQUIRE(
        (std::stoi(row[0]) == drop && std::stoi(row[1]) == drop % 3 && row[2] == "8" && row[3] == "20"));
    for (std::size_t i = 4; i < row.size(); ++i) values[log[0][i]].push_back(std::stoll(row[i]));
  }

  const auto table = read_table(folder / "a.csv");
  BOOST_TEST_REQUIRE((table[0] == std::vector<std::string>{"quantity", "low", "high", "count", "density"}));
  std::map<std::string, Index> counted;
  for (const auto& row : std::span(table).subspan(1)) {
    const Index low = std::stoll(row[1]);
    const Index high = std::stoll(row[2]);
    const auto& all = values.at(row[0]);
    const Index count =
        std::count_if(all.begin(), all.end(), [&](Index value) { return low <= value && value < high; });
    BOOST_TEST(std::stoll(row[3]) == count);
    BOOST_TEST(std::stod(row[4]) == static_cast<double>(count) / static_cast<double>(high - low) / kDrops);
    counted[row[0]] += count;
  }

  const auto& sizes = values["topplings"];
  const Index largest = std::max_element(sizes.begin(), sizes.end()) - sizes.begin();
  BOOST_TEST((report["largest"]["drop"] == largest && report["tasks"]["cpu"] >= 6));
  for (const auto& [name, all] : values) {
    BOOST_TEST(counted[name] == kDrops, name);
    BOOST_TEST(report["mean_" + name] == std::accumulate(all.begin(), all.end(), 0.0) / kDrops, name);
    BOOST_TEST(report["largest"][name] == all[largest], name);
  }

  // Only cells that toppled have any green.
  const io::Picture picture = read_png(folder / "a.png");
  BOOST_TEST_REQUIRE((picture.extent == Extent{32, 19}));
  std::vector<io::Pixel> pixels(picture.extent.width);
  Index area = 0;
  for (Index row = 0; row < picture.extent.height; ++row) {
    picture.paint_row(row, pixels);
    area += std::count_if(pixels.begin(), pixels.end(), [](io::Pixel pixel) { return pixel.green > 0; });
  }
  BOOST_TEST(report["largest"]["area"] == area);
}

// One cell goes through its four heights in turn.
BOOST_AUTO_TEST_CASE(it_reports_in_words_and_writes_no_file_unasked) {
  const Finished finished = run("avalanches --cells 1 --drops 448");
  BOOST_TEST((finished.status == 0 && finished.err.empty() && folder.names().empty()));
  BOOST_TEST(finished.out.find("mean topplings  0.25 ") != std::string::npos, finished.out);
  BOOST_TEST(finished.out.find("density         1.5 ") != std::string::npos, finished.out);
}

BOOST_AUTO_TEST_CASE(bad_flags_are_refused) {
  for (const auto& [flags, naming] : std::vector<std::pair<std::string, std::string>>{
           {"--cells 0", "--cells"},
           {"--cells 2^40", "10^9 cells"},
           {"--drops 0", "--drops"},
           {"--drops 1e18", "10^15"},
           {"--drops 5 --chains 6", "chains"},
           {"--at 5", "ROW,COLUMN"},
           {"--cells 9x4 --at 4,0", "off the grid"},
           {"--devices cpu,opencl", "CPU alone"},
           {"--output a.npy", "a.npy"},
           {"--log missing/log.csv", "missing/log.csv"},
           {"--log a.csv --output ./a.csv", "same file"},
           {"--log a.csv --resume saved", "--resume"},
           {"--cells 30000 --chains 65536 --drops 1e6", "65536 chains"}})
    check_refused("avalanches " + flags, naming);
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
