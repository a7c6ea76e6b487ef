// Arrays as programs print them, and as courses hand them out.
#include "scree/io/mask.hpp"
#include "tests/io/arrays.hpp"
#include "tests/io/png_encoder.hpp"

namespace scree::test {

BOOST_FIXTURE_TEST_SUITE(printed_arrays, ArrayFiles)

BOOST_AUTO_TEST_CASE(brackets_size_lines_digits_and_netpbm_give_the_same_cells) {
  const CountArray expected{{4, 2}, {0, 5, 0, 1, 2, 0, 7, 0}};
  for (const char* text : {"[[0 5 0 1]\n [2 0 7 0]]",
                           "[[0. 5. 0.\n  1.]\n [2. 0. 7.\n  0.]]\n",
                           "Out[3]: \narray([[0, 5, 0, 1],\n       [2, 0, 7, 0]],\n      dtype=uint8)",
                           "array([[0, 5, 0, 1], [2, 0, 7, 0]], shape=(2, 4), dtype=int32)",
                           "grid = [[0,5,0,1],[2,0,7,0]]  # pile",
                           "((0, 5, 0, 1), (2, 0, 7, 0))",
                           "[0, 5, 0, 1]\r\n[2, 0, 7, 0]\r\n",
                           "[\n [\n  0,\n  5,\n  0,\n  1\n ],\n [\n  2,\n  0,\n  7,\n  0\n ]\n]",
                           "[0 5 0 1;2 0 7 0]",
                           "% pile\nA = [0 5 ...\n 0 1\n 2, 0, 7, 0];",
                           "A = [\n0 5 0 1;\n2 0 7 0;\n];",
                           "A =\n\n   0   5   0   1\n   2   0   7   0\n",
                           "Out[1]= {{0, 5, 0, 1}, {2, 0,\n 7, 0}}",
                           "[pile] (old)\n0 5 0 1\n2 0 7 0",
                           "2,4\n0,5,0,1\n2,0,7,0",
                           "4;2;;\n0;5;0;1\n2;0;7;0",
                           "# size\n2 4\n\n0,5,0,1\n2,0,7,0",
                           "0501\n2070",
                           "# pile\r\n\"0501\"\r\n\"2070\"\r\n",
                           "2 4\n0501\n2070",
                           "P2\n# pile\n4 2\n7\n0 5 0\n1 2 0 7 0",
                           "P2 4 2 1000 0 5 0 1 2 0 7 0\n"}) {
    BOOST_TEST(counts(text) == expected, text);
  }
  BOOST_TEST(counts(std::string("P5 4 2 9\n\0\5\0\1\2\0\7\0", 17)) == expected);
  BOOST_TEST(reals("P2 2 1 4 1 4\n") == (RealArray{{2, 1}, {0.25, 1}}));
  BOOST_TEST(counts("[[1 2 3]\n [4 5 6]]") == (CountArray{{3, 2}, {1, 2, 3, 4, 5, 6}}));
  BOOST_TEST(counts("2,3\n1,2,3\n4,5,6") == (CountArray{{3, 2}, {1, 2, 3, 4, 5, 6}}));
  BOOST_TEST(counts("2\n1 2\n3 4") == (CountArray{{2, 2}, {1, 2, 3, 4}}));
  BOOST_TEST(counts("0501\n2070", "matrix") == (CountArray{{1, 2}, {501, 2070}}));
  BOOST_TEST(counts(std::string(30, '3')).extent.width == 30);
  BOOST_TEST(counts("P1,P2\n1,2") == (CountArray{{2, 1}, {1, 2}}));
}

BOOST_AUTO_TEST_CASE(a_printed_array_with_a_part_missing_is_refused) {
  refused("[[0 5 ... 1]\n [2 0 ... 0]]", "left out");
  refused("[[0 5 0 1]\n [2 0 7 0]", "cut off");
  refused("[[0 5 0 1]\n [2 0 7]]", "line 2: it has 3 values");
  refused("[[[1 2]]\n [[3 4]]]", "more than two dimensions");
  refused("[[1 2]]\n3 4", "outside the array");
  refused("1 2\n[3 4]", "line 2");
  refused("A = [1 2]\nB = [3 4]", "second array");
  refused("3,4\n0,5,0,1\n2,0,7,0", "the size 4x3, but has 4x2");
  refused("0501\n207", "line 2: it has more or fewer digits", "digits");
  refused("P2 4 2 7 0 5 0 1 2 0 7", "damaged");
  refused("P2 2 1 7 0 8\n", "damaged");
  refused("P5 16000 16000 255\n", "cut off");
}

BOOST_AUTO_TEST_CASE(a_list_may_have_more_columns) {
  const CountArray expected{{3, 2}, {5, 0, 0, 0, 0, 1}};
  for (const char* text :
       {"x,y,grains,note\n0,0,5,\"a, b\"\n2,1,1,\n", "name;Y;X;Height;run\nfirst;0;0;5;1\n;1;2;1;1",
        "my note\tx\ty\tgrains\na b\t0\t0\t5\nc\t2\t1\t1", "x y grains note\n0 0 5 the first one\n2 1 1",
        ",x,y,grains,run\n0,0,0,5,7\n1,2,1,1,7", "0 -1 5\n2 0 1"}) {
    BOOST_TEST(counts(text) == expected, text);
  }
  refused("x,y,grains,note\n0,0,5,a\n2,1,1,5,b", "line 3: it does not fit the header");
  refused("x,y,z,grains\n0,0,0,5", "not one column of grains");
  refused("0 -1 5\n2 0 -1", "ambiguous");
  BOOST_TEST(counts("x,y,grains,run\n1,2,3,4", "matrix").extent.width == 4);
}

BOOST_AUTO_TEST_CASE(titles_in_any_code_page_leave_the_numbers_alone) {
  for (const std::string title : {"T (\260C)", "\xb5", "# caf\xe9 au lait et les autres", "\x8d\xbb\x8e\x52",
                                  "# the sand and the pile \u2212"})
    BOOST_TEST(reals((title + "\n5 6\n7 \u22128\n#").append(title)) == (RealArray{{2, 2}, {5, 6, 7, -8}}),
               title);
}

BOOST_AUTO_TEST_CASE(a_mask_with_nothing_bright_still_has_a_shape) {
  const auto live = [&](PngEncoder::Type type, int bits, const std::vector<PngEncoder::Samples>& pixels) {
    write_file(path() / "mask", PngEncoder{{std::ssize(pixels), 1}, type, bits}.encode(
                                    [&](Index /*row*/, Index column) { return pixels[column]; }));
    std::string cells(pixels.size(), '.');
    io::read_mask(path() / "mask", [&](Index /*row*/, Index column) { cells[column] = '#'; });
    return cells;
  };
  BOOST_TEST(live(PngEncoder::grey, 8, {{0}, {1}, {5}}) == ".##");
  BOOST_TEST(live(PngEncoder::grey, 16, {{0}, {1}, {0}}) == ".#.");
  BOOST_TEST(live(PngEncoder::grey, 16, {{0}, {255}, {32768}}) == "..#");
  BOOST_TEST(live(PngEncoder::grey, 8, {{60}, {70}, {100}}) == "..#");
  BOOST_TEST(live(PngEncoder::rgb, 8, {{0, 0, 0}, {0, 0, 255}}) == ".#");
  BOOST_TEST(live(PngEncoder::rgba, 8, {{255, 255, 255, 0}, {90, 0, 0, 100}, {90, 0, 0, 200}}) == "..#");
  BOOST_TEST(live(PngEncoder::grey, 8, {{0}, {0}}) == "..");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
