#include <algorithm>
#include <array>
#include <cmath>

#include "tests/io/arrays.hpp"

namespace scree::test {
namespace {

std::string printed_as(const char* format, long double value) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), format, value);
  return text.data();
}

// Only for ASCII.
std::string in_wide_units(const std::string& text, Index unit_bytes, bool big_endian, bool marked) {
  std::string bytes;
  const auto put = [&](std::uint32_t unit) {
    for (Index i = 0; i < unit_bytes; ++i)
      bytes.push_back(static_cast<char>(unit >> 8 * (big_endian ? unit_bytes - 1 - i : i)));
  };
  if (marked) put(0xfeff);
  for (const char letter : text) put(letter);
  return bytes;
}

std::string as_people_save(Random& random, const std::vector<std::vector<std::string>>& rows) {
  const auto pick = [&](const std::vector<std::string>& choices) { return random.pick(choices); };
  const std::string separator = pick({",", ", ", ";", " ; ", "\t", " ", "   ", ",\t"});
  const std::string end = pick({"\n", "\r\n", "\r"});
  const std::string quote = pick({"", "", "\"", "'"});
  const std::string tail = pick({"", "", separator, "  ", " # note"});
  std::string text =
      pick({"", "", "My pile" + end, "# 1 2" + end, end, "Bob's pile, second try" + end + "-----" + end});
  for (const auto& row : rows) {
    for (const std::string& cell : row) text.append(quote).append(cell).append(quote).append(separator);
    text.resize(text.size() - separator.size());
    text.append(tail).append(end);
    if (random.one_in(6)) text.append(pick({"", " ", "% 5 6", "// 7", separator})).append(end);
  }
  if (random.one_in(3)) text.resize(text.size() - end.size());
  switch (random.between(0, 5)) {
    case 0: return "\xef\xbb\xbf" + text;
    case 1: return in_wide_units(text, 2, random.one_in(2), random.one_in(2));
    case 2: return in_wide_units(text, 4, random.one_in(2), true);
    default: return text;
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(text_input, ArrayFiles)

BOOST_AUTO_TEST_CASE(a_messy_matrix_reads_like_a_clean_one) {
  Random random(11);
  for (int trial = 0; trial < 400; ++trial) {
    const auto* style = random.pick<const char*>({nullptr, nullptr, "%.1Lf", "%.18Le", "%+.0Lf"});
    CountArray array = random_counts(random, style == nullptr ? 64 : 53);
    std::vector<std::vector<std::string>> rows(array.extent.height);
    for (Index i = 0; i < array.extent.cells(); ++i) {
      rows[i / array.extent.width].push_back(style == nullptr ? std::to_string(array.cells[i])
                                                              : printed_as(style, array.cells[i]));
    }
    BOOST_TEST_REQUIRE(
        counts(as_people_save(random, rows), array.extent.width == 3 ? Format("matrix") : Format()) == array);
  }
}

BOOST_AUTO_TEST_CASE(reals_come_back_to_the_bit) {
  Random random(12);
  for (int trial = 0; trial < 200; ++trial) {
    RealArray array{{4, 3}, {}};
    std::vector<std::vector<std::string>> rows(3);
    for (Index i = 0; i < 12; ++i) {
      array.cells.push_back(
          std::ldexp(random.real(-1, 1), random.one_in(2) ? random.between(-1070, 1023) : 60));
      rows[i / 4].push_back(printed_as(trial % 2 == 0 ? "%.17Lg" : "%.18Le", array.cells.back()));
    }
    BOOST_TEST_REQUIRE(reals(as_people_save(random, rows)) == array);
  }
  BOOST_TEST(reals("1e-999 .5 -2.5D1 \u22123") == (RealArray{{4, 1}, {0, 0.5, -25, -3}}));
  BOOST_CHECK_THROW(reals("1 1e999"), InputError);
  BOOST_CHECK_THROW(reals("1 nan"), InputError);
}

BOOST_AUTO_TEST_CASE(a_messy_list_adds_up_from_its_corner) {
  Random random(13);
  name = "cells.XYZ";
  for (int trial = 0; trial < 200; ++trial) {
    CountArray array = random_counts(random, 40);
    const Rect box = Rect::of(array.extent).placed_in({random.between(-99, 99), random.between(-99, 99)});
    std::vector<std::vector<std::string>> rows;
    for (Index i = 0; i < array.extent.cells(); ++i) {
      for (const std::uint64_t grains : {array.cells[i] / 2, array.cells[i] - array.cells[i] / 2}) {
        rows.push_back({std::to_string(box.left + i % box.width()), std::to_string(box.top + i / box.width()),
                        std::to_string(grains)});
        std::swap(rows.back(), rows[random.between(0, std::ssize(rows) - 1)]);
      }
    }
    const std::string text = as_people_save(random, rows);
    BOOST_TEST_REQUIRE(counts(text) == array);
    BOOST_TEST_REQUIRE((opened(text)->list_bounds() == box));
  }
}

BOOST_AUTO_TEST_CASE(far_apart_cells_cost_nothing) {
  const auto reader = opened("-1073741824 -1073741824 1\n1073741824 1073741824 2\n", "list");
  BOOST_TEST(!reader->states_size());
  std::vector<Index> seen;
  reader->read([&](Index row, Index column, std::span<const std::uint64_t> run) {
    seen.insert(seen.end(), {row, column, static_cast<Index>(run[0])});
  });
  BOOST_TEST(seen == (std::vector<Index>{0, 0, 1, Index{1} << 31, Index{1} << 31, 2}));
}

BOOST_AUTO_TEST_CASE(line_ends_and_characters_may_straddle_blocks) {
  for (Index shift = 0; shift < 6; ++shift) {
    const std::string title = in_wide_units("#" + std::string(32762 + shift, 'x'), 2, false, true);
    const std::string pair("\x3d\xd8\x00\xde", 4);
    refused(title + pair + in_wide_units("\r\n1 2\r\n3\r\n", 2, false, false), "line 3: it has 1 value,");
  }
}

BOOST_AUTO_TEST_CASE(a_short_table_in_utf16_is_not_taken_for_utf32) {
  BOOST_TEST(counts(in_wide_units("2\t4\n1\t2\n", 2, false, false)) == (CountArray{{2, 2}, {2, 4, 1, 2}}));
}

BOOST_AUTO_TEST_CASE(headers_and_row_numbers_are_left_out) {
  const CountArray expected{{2, 2}, {5, 6, 7, 8}};
  for (const char* text :
       {"a,b\n5,6\n7,8", ",0,1\n0,5,6\n1,7,8", "\"\",\"V1\",\"V2\"\n\"1\",5,6\n\"2\",7,8",
        "\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 7 8", "\t0\t1\n0\t5\t6\n1\t7\t8", "sep=;\n5;6\n7;8\n;\n",
        "Run 7\n5,6\n7,8", "2024 results,,\n,5,6\n,7,8", "\"# a, b\",\n5,6\n7,8\n\x1a",
        "5\u00a0,\u00a06\n7,8", "5 6\n7\t8", "H\xf6he\n5 6\n7 8"}) {
    BOOST_TEST(counts(text) == expected, text);
  }
}

BOOST_AUTO_TEST_CASE(three_columns_need_a_sign) {
  const std::string rows = "1,0,4\n2,0,5\n";
  refused("\n" + rows, "line 2: three columns are ambiguous");
  refused("x,y\n1,2\n", "line 2: the header names x and y");
  refused("x,y,speed,run\n1,2,3,4\n", "line 2: the header names x and y");
  refused("# row x col\n" + rows, "ambiguous");
  refused("a,b,c\n" + rows, "--input-format list or --input-format matrix");
  BOOST_TEST(counts(rows, "matrix") == (CountArray{{3, 2}, {1, 0, 4, 2, 0, 5}}));
  BOOST_TEST(counts(rows, "list") == (CountArray{{2, 1}, {4, 5}}));
  BOOST_TEST(counts("X,Y,Grains\n" + rows) == (CountArray{{2, 1}, {4, 5}}));
  BOOST_TEST(counts("# row col height\n" + rows) == (CountArray{{1, 2}, {4, 5}}));
  BOOST_TEST(reals("0.5 1 2") == (RealArray{{3, 1}, {0.5, 1, 2}}));
}

BOOST_AUTO_TEST_CASE(decimal_commas_read_right_or_are_refused) {
  BOOST_TEST(reals("1,5;-2\n1,250;4\n") == (RealArray{{2, 2}, {1.5, -2, 1.25, 4}}));
  BOOST_TEST(reals("1,5\t2\n") == (RealArray{{2, 1}, {1.5, 2}}));
  BOOST_TEST(reals("\"1,5\",2\n") == (RealArray{{2, 1}, {1.5, 2}}));
  BOOST_TEST(counts("4,0;0,000\n") == (CountArray{{2, 1}, {4, 0}}));
  BOOST_TEST(counts("4.000,1.000\n") == (CountArray{{2, 1}, {4, 1}}));
  for (const char* text : {"1;2\n1,000;3", "1;2\n1.000;3", "1\t2\n1.000\t3", "1,2\n\"1,000\",3"})
    refused(text, "thousands separator");
  refused("1,5;2\n1.000;3", "mix points and commas");
  refused("1\n2,0\n", "line 2: '2,0' may be one number or two");
  refused("1 000\t2 000\n", "'1 000' is not a number");
  refused("1,5 2,5\n", "'5 2' is not a number");
}

BOOST_AUTO_TEST_CASE(whole_numbers_are_exact) {
  BOOST_TEST(
      counts("18446744073709551615 1.8446744073709551615e19 9007199254740993.0 -0.0 1200e-2 0e99999") ==
      (CountArray{{6, 1}, {UINT64_MAX, UINT64_MAX, 9007199254740993, 0, 12, 0}}));
  refused("1 18446744073709551616", "is over 2^64 - 1");
  refused("1 1e99999999999999999999", "is over 2^64 - 1");
  refused("1 4.00000000000000000001", "is not a whole number");
}

BOOST_AUTO_TEST_CASE(a_faulty_first_row_is_not_taken_for_a_header) {
  for (const char* first : {"1,x", "O,2", "nan,nan", "NA,NA", "#N/A,2", "#DIV/0!,2", "1a,2b", "-,-"})
    refused(first + std::string("\n3,4\n"), "line 1: '");
  refused("about 1\t2\n3\t4\n", "line 1: 'about' is not a number");
  BOOST_TEST(counts(",0,1\n,0,1\n,2,3") == (CountArray{{2, 3}, {0, 1, 0, 1, 2, 3}}));
  BOOST_TEST(counts("\t0\t1") == (CountArray{{2, 1}, {0, 1}}));
  refused(",2\n3,4\n", "line 1: its first cell is empty");
}

BOOST_AUTO_TEST_CASE(a_refusal_names_the_line) {
  refused("", "it is empty");
  refused("# nothing\ntitle\n", "no rows of numbers");
  refused("1,2\n\n3,4,5\n", "line 3: it has 3 values, but line 1 has 2");
  refused("1,2\r\n3,", "line 2: it has 1 value,");
  refused("1,2\n3,4.5", "line 2: '4.5' is not a whole number");
  refused("1,2\n3,-4", "line 2: '-4' is negative");
  refused("1\t\t2\t3\n", "line 1: a cell is empty");
  refused("1,2\nTotal\n", "line 2: 'Total' is not a number");
  refused("1,2\n3,\"4", "line 2: '\"4' is not a number");
  refused(",a,b\n0,1,2\n5,3,4", "line 3: the header has no name");
  refused("1,2" + std::string(40, ' ') + "\n3" + '\0', "line 2: it is not text");
  refused(in_wide_units("1,2\n3,4", 2, false, true) + "x", "line 2: it is cut off");
  refused("PK\3\4", "zip archive");
  refused("\x1f\x8b\x08", "gunzip");
  refused("1 2\n", "line 1: a list's lines hold x, y and grains", "list");
  refused("1 2 3\n1.5 2 3\n", "line 2: the coordinate '1.5'", "list");
  refused("1 -1073741825 3\n", "line 1: the coordinate", "list");
  refused("# scree list: left=0 top=0 width=2 height=2\n2 0 1\n", "line 2: the cell at x=2 y=0 is outside");
  refused("# scree list: left=0 top=0 width=99999999999 height=2\n0 0 1\n", "line 1: its left, top");
  refused(std::string((1 << 20) + 1, ',') + "1", "line 1: it has over 1048576 columns");
  refused(std::string(17 << 20, '1'), "line 1: it is over 16 MiB");
  BOOST_CHECK_THROW(opened("1", "excel"), InputError);
  BOOST_CHECK_THROW(io::open_array(path()), InputError);
}

BOOST_AUTO_TEST_CASE(a_file_that_shrinks_is_refused) {
  const auto reader = opened("1 2\n3 4\n");
  write_file(path() / name, "1 2\n");
  BOOST_CHECK_THROW(gathered_by(*reader, &io::ArrayReader::read), InputError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
