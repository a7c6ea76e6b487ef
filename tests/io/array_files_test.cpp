#include <fcntl.h>
#include <unistd.h>

#include <cmath>

#include "scree/io/array_writer.hpp"
#include "scree/io/spool.hpp"
#include "tests/io/arrays.hpp"
#include "tests/support/npy.hpp"

namespace scree::test {
namespace {

// Points a standard stream at a file for a while.
class StreamRedirect {
 public:
  StreamRedirect(int stream, const std::filesystem::path& path) : stream_(stream), saved_(dup(stream)) {
    std::fflush(stdout);
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_NOCTTY, 0600);
    dup2(descriptor, stream);
    close(descriptor);
  }
  StreamRedirect(const StreamRedirect&) = delete;
  StreamRedirect& operator=(const StreamRedirect&) = delete;
  ~StreamRedirect() {
    dup2(saved_, stream_);
    close(saved_);
  }

 private:
  int stream_;
  int saved_;
};

Rows rows_in(CountArray& array) { return rows_of(View(array.cells.data(), array.extent)); }

template <class Item>
void check_npy_type(const ArrayFiles& files, const std::string& type, Index bits) {
  Random random(31);
  for (int trial = 0; trial < 12; ++trial) {
    CountArray array = random_counts(random, bits);
    const auto [width, height] = array.extent;
    const bool fortran = trial % 2 == 0;
    const bool big_endian = trial % 4 < 2;
    std::string data;
    for (Index i = 0; i < width * height; ++i) {
      data +=
          bytes_of<Item>({static_cast<Item>(fortran ? array.at(i % height, i / height) : array.cells[i])});
      if (big_endian) std::reverse(data.end() - sizeof(Item), data.end());
    }
    const std::string shape = std::string("(") + std::to_string(height) + ", " + std::to_string(width) + ")";
    BOOST_TEST_REQUIRE(files.counts(npy((big_endian ? ">" : "<") + type, shape, data, fortran)) == array);
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(array_files, ArrayFiles)

BOOST_AUTO_TEST_CASE(npy_gives_counts_from_every_type_and_order) {
  check_npy_type<std::uint8_t>(*this, "u1", 8);
  check_npy_type<std::int16_t>(*this, "i2", 15);
  check_npy_type<std::int32_t>(*this, "i4", 31);
  check_npy_type<std::uint64_t>(*this, "u8", 64);
  check_npy_type<float>(*this, "f4", 24);
  check_npy_type<double>(*this, "f8", 53);
  check_npy_type<long double>(*this, "f16", 53);
  BOOST_TEST(counts(npy(">f2", "(1, 1)", "\x5b\xf8")) == (CountArray{{1, 1}, {255}}));
}

BOOST_AUTO_TEST_CASE(npy_floats_must_be_counts) {
  const auto holding = [](double value) { return npy("<f8", "(1, 2)", bytes_of<double>({-0.0, value})); };
  refused(holding(0.5), "[0, 1] is not a whole number");
  refused(holding(-1), "[0, 1] is negative");
  refused(holding(0x1p64), "[0, 1] is over");
  refused(holding(NAN), "[0, 1] is NaN");
  name = "array.NPY";
  refused("1,2,3,4,5\n", "not a .npy");
}

BOOST_AUTO_TEST_CASE(what_is_written_reads_back_with_no_flag) {
  Random random(32);
  for (int trial = 0; trial < 100; ++trial) {
    CountArray array = random_counts(random, random.one_in(2) ? 64 : 1);
    const Rect box = Rect::of(array.extent).placed_in({random.between(-9, 9), random.between(-9, 9)});
    const auto format = random.pick<std::string>({"npy", "csv", "tsv", "txt", "list"});
    io::write_array(path() / "out", rows_in(array), {format, 8, box.left, box.top});
    const std::string file = read_file(path() / "out");
    BOOST_TEST_REQUIRE(counts(file) == array);
    BOOST_TEST_REQUIRE(opened(file)->states_size());
    BOOST_TEST_REQUIRE(
        (opened(file)->list_bounds() == (format == "list" ? std::optional(box) : std::nullopt)));
  }
}

BOOST_AUTO_TEST_CASE(text_is_laid_out_as_documented) {
  const auto written = [&](const std::string& file, CountArray array) {
    io::write_array(path() / file, rows_in(array), {.left = -1, .top = 5});
    return read_file(path() / file);
  };
  BOOST_TEST(written("a.CSV", {{2, 2}, {1, 20, 0, 3}}) == "1,20\n0,3\n");
  BOOST_TEST(written("a.tsv", {{2, 1}, {1, 2}}) == "1\t2\n");
  BOOST_TEST(written("a.txt", {{3, 1}, {1, 2, 3}}) == "# scree matrix\n1 2 3\n");
  const std::string note = "# scree list of x y grains: left=-1 top=5 width=2 height=1\n";
  BOOST_TEST(written("a.xyz", {{2, 1}, {0, 7}}) == note + "0 5 7\n");
  BOOST_TEST(written("a.xyz", {{2, 1}, {0, 0}}) == note + "-1 5 0\n");
}

BOOST_AUTO_TEST_CASE(a_refused_write_leaves_nothing) {
  CountArray array{{2, 1}, {1, 256}};
  const Rows rows = rows_in(array);
  BOOST_CHECK_THROW(io::write_array(path() / "a.npy", rows, {.item_bytes = 1}), InputError);
  BOOST_CHECK_THROW(io::write_array(path() / "a.npy", rows, {.item_bytes = 3}), InputError);
  BOOST_CHECK_THROW(io::write_array(path() / "a.xyz", rows, {.left = INT64_MAX}), InputError);
  BOOST_CHECK_THROW(io::write_array(path() / "a.png", rows), InputError);
  BOOST_CHECK_THROW(io::write_array(path() / "a.doc", rows), InputError);
  BOOST_CHECK_THROW(io::write_array(path() / "a.csv", rows, {.format = "doc"}), InputError);
  BOOST_TEST(names().empty());
}

BOOST_AUTO_TEST_CASE(standard_output_feeds_standard_input) {
  CountArray array{{300, 300}, std::vector<std::uint64_t>(90000, 12)};
  for (const Format& format : {Format(), Format("npy")}) {
    const auto stream = path() / format.value_or("txt");
    {
      const StreamRedirect redirect(STDOUT_FILENO, stream);
      io::write_array("-", rows_in(array), {.format = format});
    }
    const StreamRedirect redirect(STDIN_FILENO, stream);
    const io::Spool spool = io::spool_standard_input();
    BOOST_TEST((gathered_by(*io::open_array(spool.path()), &io::ArrayReader::read) == array));
    BOOST_TEST(std::filesystem::hard_link_count(spool.path()) == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_spool_goes_by_the_given_name) {
  const io::Spool spool;
  BOOST_CHECK_EXCEPTION(io::open_array(spool.path(), {.name = "standard input"}), InputError,
                        [](const InputError& error) {
                          return error.what() == std::string("Can't read standard input: it is empty.");
                        });
}

BOOST_AUTO_TEST_CASE(a_spool_reads_back_between_writes) {
  io::Spool spool("letters");
  std::string letters(3, ' ');
  const std::span bytes = std::as_writable_bytes(std::span(letters));
  spool.write(std::as_bytes(std::span("abcd", 4)));
  spool.read(0, bytes);
  BOOST_TEST(letters == "abc");
  spool.write(std::as_bytes(std::span("ef", 2)));
  BOOST_TEST(spool.size() == 6);
  spool.read(3, bytes);
  BOOST_TEST(letters == "def");
  BOOST_CHECK_EXCEPTION(spool.read(4, bytes), std::runtime_error, [](const std::runtime_error& error) {
    return std::string(error.what()).starts_with("Can't keep letters in '");
  });
}

BOOST_AUTO_TEST_CASE(a_terminal_gets_text_only) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  BOOST_TEST_REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  std::string accepted;
  for (const std::string& format : io::output_formats()) {
    try {
      const StreamRedirect redirect(STDOUT_FILENO, ptsname(terminal));
      accepted += io::output_format("-", format) + ' ';
    } catch (const InputError&) {
      accepted += "- ";
    }
  }
  close(terminal);
  BOOST_TEST(accepted == "- csv tsv txt list - ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
