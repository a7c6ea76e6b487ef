#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <thread>

#include "scree/geometry/error.hpp"
#include "scree/io/timing_csv.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

struct TimingFile : Scratch {
  std::filesystem::path file = path() / "times.csv";
  std::string header =
      "machine;size;tilew;tileh;threads;kernel;variant;tiling;iterations;schedule;places;label;arg;config;"
      "time";
  io::TimingRow row{"m", "512",      64, 32,  2,     "ssandPile", "omp", "bits",
                    9,   "static,1", "", "x", "big", "ranks=1",   1500};
  std::string line = R"("m";512;64;32;2;"ssandPile";"omp";"bits";9;"static,1";"";"x";"big";"ranks=1";1500)";
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(timing_csv, TimingFile)

BOOST_AUTO_TEST_CASE(the_check_creates_nothing_and_the_header_comes_once) {
  io::check_timing_file(file);
  BOOST_TEST(names().empty());
  io::append_timing(file, row);
  io::append_timing(file, row);
  BOOST_TEST(read_file(file) == header + "\n" + line + "\n" + line + "\n");
}

BOOST_AUTO_TEST_CASE(a_label_is_one_cell_of_text) {
  const std::vector<std::pair<std::string, std::string>> cases{{"a;\"b\"\nc", R"("a;""b"" c")"},
                                                               {"=1+1", "\"'=1+1\""},
                                                               {"\t@x", "\"' @x\""},
                                                               {"-O3", "\"'-O3\""},
                                                               {"+1", "\"'+1\""},
                                                               {"'a", "\"''a\""},
                                                               {"é=", "\"é=\""}};
  for (const auto& [label, cell] : cases) {
    write_file(file, "");
    row.label = label;
    io::append_timing(file, row);
    BOOST_TEST(read_file(file).find(";" + cell + ";") != std::string::npos, cell);
  }
}

BOOST_AUTO_TEST_CASE(a_file_from_a_spreadsheet_goes_on) {
  const std::string saved = "\xEF\xBB\xBF\"machine\"" + header.substr(header.find(';')) + "\r\n" + line;
  write_file(file, saved);
  io::check_timing_file(file);
  io::append_timing(file, row);
  BOOST_TEST(read_file(file) == saved + "\r\n" + line + "\r\n");
}

BOOST_AUTO_TEST_CASE(other_files_are_refused_and_left_alone) {
  for (const std::string& text :
       {std::string("a,b\n1,2\n"), std::string("machine;size;time\n"), "\n" + header}) {
    write_file(file, text);
    BOOST_CHECK_THROW(io::check_timing_file(file), InputError);
    BOOST_CHECK_THROW(io::append_timing(file, row), InputError);
    BOOST_TEST(read_file(file) == text);
  }
  BOOST_CHECK_THROW(io::check_timing_file(path()), InputError);
  BOOST_CHECK_THROW(io::check_timing_file(path() / "missing" / "a.csv"), InputError);
}

BOOST_AUTO_TEST_CASE(writers_at_once_leave_whole_lines) {
  constexpr int kWriters = 16;
  std::string expected = header + "\n";
  {
    std::vector<std::jthread> writers;
    for (int writer = 0; writer < kWriters; ++writer) {
      writers.emplace_back([this] { io::append_timing(file, row); });
      expected += line + "\n";
    }
  }
  BOOST_TEST(read_file(file) == expected);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
