#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"
#include "tests/support/png.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {

BOOST_FIXTURE_TEST_SUITE(output, Scratch)

BOOST_AUTO_TEST_CASE(an_older_file_stays_until_the_commit) {
  write_file(path() / "a", "old");
  const std::string text = "new";
  for (const bool commit : {false, true}) {
    io::OutputFile file(path() / "a");
    file.write(std::as_bytes(std::span(text)));
    BOOST_TEST(read_file(path() / "a") == "old");
    if (commit) file.commit();
  }
  BOOST_TEST(read_file(path() / "a") == "new");
  BOOST_TEST(names().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_link_is_written_through) {
  write_file(path() / "target", "old");
  std::filesystem::create_symlink("target", path() / "link");
  io::OutputFile(path() / "link").commit();
  BOOST_TEST(std::filesystem::is_symlink(path() / "link"));
  BOOST_TEST(read_file(path() / "target") == "");
}

BOOST_AUTO_TEST_CASE(bad_paths_are_refused) {
  BOOST_CHECK_THROW(io::OutputFile{path()}, InputError);
  BOOST_CHECK_THROW(io::OutputFile{path() / "missing" / "a"}, InputError);
  BOOST_CHECK_THROW(io::OutputFile{path() / std::string(300, 'a')}, InputError);
}

BOOST_AUTO_TEST_CASE(npy_is_laid_out_as_numpy_does) {
  std::array<std::uint32_t, 6> cells{1, 2, 3, 4, 5, 0x1234};
  io::write_npy(path() / "a.npy", View(cells.data(), Extent{3, 2}), 2);
  std::string expected("\x93NUMPY\1\0\x76\0", 10);
  expected += "{'descr': '<u2', 'fortran_order': False, 'shape': (2, 3), }";
  expected.resize(127, ' ');
  expected += std::string("\n\1\0\2\0\3\0\4\0\5\0\x34\x12", 13);
  BOOST_TEST(read_file(path() / "a.npy") == expected);
}

BOOST_AUTO_TEST_CASE(the_hash_is_the_sha256_of_the_pixels) {
  const io::Picture picture{{1, 1}, [](Index, std::span<io::Pixel> row) { row[0] = {'a', 'b', 'c', 'd'}; }};
  BOOST_TEST(io::hash_of(picture) == "88d4266fd4e6338d13b845fcf289579d209c897823b9217da3e161936f031589");
}

BOOST_AUTO_TEST_CASE(a_png_reads_back) {
  const io::Picture picture{{7, 5}, [](Index row, std::span<io::Pixel> pixels) {
                              auto next = static_cast<std::uint8_t>(40 * row);
                              for (io::Pixel& pixel : pixels) pixel = {next++, next++, next++, next++};
                            }};
  io::write_png(path() / "a.png", picture);
  BOOST_TEST(io::hash_of(read_png(path() / "a.png")) == io::hash_of(picture));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
