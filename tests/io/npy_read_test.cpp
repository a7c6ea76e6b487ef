#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"
#include "tests/support/npy.hpp"
#include "tests/support/random.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

using Values = std::vector<std::uint64_t>;

struct Reading : Scratch {
  Values read(const std::string& bytes) const {
    write_file(path() / "a.npy", bytes);
    io::NpyReader reader(path() / "a.npy");
    Values values(reader.extent().cells());
    reader.read([&](Index row, Index column, std::span<const std::uint64_t> run) {
      std::copy(run.begin(), run.end(), &values[row * reader.extent().width + column]);
    });
    return values;
  }

  void check_refused(const std::string& bytes, const std::string& naming) const {
    BOOST_CHECK_EXCEPTION(read(bytes), InputError, [&](const InputError& error) {
      const std::string sentence = error.what();
      return sentence.find(naming) != std::string::npos && sentence.find("a.npy") != std::string::npos;
    });
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(npy_input, Reading)

BOOST_AUTO_TEST_CASE(takes_every_integer_type_and_order) {
  BOOST_TEST(read(npy("|u1", "(2, 3)", "\1\2\3\4\5\xff")) == (Values{1, 2, 3, 4, 5, 255}));
  BOOST_TEST(read(npy("|i1", "(2, 3)", "\1\2\3\4\5\6", true)) == (Values{1, 3, 5, 2, 4, 6}));
  BOOST_TEST(read(npy("|b1", "(1L, 2L)", "\1\1")) == (Values{1, 1}));
  BOOST_TEST(read(npy("<i2", "(1, 1)", "\1\2")) == Values{0x0201});
  BOOST_TEST(read(npy(">u4", "(1, 1)", "\1\2\3\4")) == Values{0x01020304});
  BOOST_TEST(read(npy("<i8", "(1, 1)", "\1\2\3\4\5\6\7\1")) == Values{0x0107060504030201});
}

BOOST_AUTO_TEST_CASE(reals_come_from_any_number_type) {
  const auto real = [&](const std::string& type, const std::string& data) {
    write_file(path() / "a.npy", npy(type, "(1, 1)", data));
    double value = 0;
    io::NpyReader(path() / "a.npy").read_reals([&](Index, Index, std::span<const double> run) {
      value = run[0];
    });
    return value;
  };
  BOOST_TEST(real("<f8", bytes_of<double>({-0.1})) == -0.1);
  BOOST_TEST(real(">f4", "\xc0\x49\x0f\xdb") == -3.14159274f);
  BOOST_TEST(real(">f2", "\x35\x55") == 0.333251953125);
  BOOST_TEST(real(">f2", "\x80\x01") == -0x1p-24);
  BOOST_TEST(real("<i2", "\xfe\xff") == -2);
  BOOST_TEST(real("|u1", "\xfe") == 254);
  BOOST_CHECK_THROW(real(">f2", "\x7c\x01"), InputError);
  BOOST_CHECK_THROW(real("<c8", "abcdefgh"), InputError);
}

BOOST_AUTO_TEST_CASE(names_what_is_wrong) {
  check_refused("", "not a .npy");
  check_refused("1,2,3\n4,5,6\n", "not a .npy");
  check_refused(npy("<f4", "(1, 1)", "abcd"), "over 2^64");
  check_refused(npy("|i1", "(2, 2)", "\1\1\xfe\1"), "[1, 0] is negative");
  check_refused(npy("|u1", "(4,)", "abcd"), "two dimensions");
  check_refused(npy("|u1", "(0, 4)", ""), "empty");
  check_refused(npy("|u1", "(2, 2)", "abc"), "cut off");
  check_refused(npy("|u1", "(2, 2)", "abcde"), "more in it");
  check_refused(npy("<u8", "(4294967296, 4294967296)", "abcdefgh"), "cut off");
}

BOOST_AUTO_TEST_CASE(a_damaged_file_is_read_or_refused) {
  Random random(7);
  const std::string whole = npy("<i2", "(2, 3)", "abcdefghijkl");
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = whole;
    damaged[random.between(0, std::ssize(whole) - 1)] = static_cast<char>(random.between(0, 255));
    try {
      BOOST_TEST_REQUIRE(read(damaged).size() == 6U);
    } catch (const InputError&) {
      ++refused;
    }
  }
  BOOST_TEST(refused > 1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
