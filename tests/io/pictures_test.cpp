#include <map>

#include "scree/io/palette.hpp"
#include "tests/io/arrays.hpp"
#include "tests/io/png_encoder.hpp"
#include "tests/support/png.hpp"

namespace scree::test {
namespace {

using PngSamples = PngEncoder::Samples;

io::Picture painted_with_ring(CountArray array, const std::string& palette_name) {
  return {
      {array.extent.width + 2, array.extent.height + 2},
      [array, palette = io::Palette::named(palette_name)](Index row, std::span<io::Pixel> pixels) mutable {
        std::fill(pixels.begin(), pixels.end(), io::Pixel{});
        for (Index column = 0; Rect::of(array.extent).contains(row - 1, column); ++column)
          pixels[column + 1] = palette.colour(array.at(row - 1, column), 9);
      }};
}

CountArray random_low_heights(Random& random) {
  CountArray array = random_counts(random, 8);
  for (std::uint64_t& height : array.cells) height %= 5;
  return array;
}

struct PictureFiles : ArrayFiles {
  std::string encoded(const io::Picture& picture) const {
    io::write_png(path() / "out.png", picture);
    return read_file(path() / "out.png");
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pictures, PictureFiles)

BOOST_AUTO_TEST_CASE(greys_give_their_levels_however_they_are_stored) {
  Random random(21);
  std::string reversed_greys;
  for (int level = 255; level >= 0; --level) reversed_greys.append(3, static_cast<char>(level));
  for (int trial = 0; trial < 200; ++trial) {
    using enum PngEncoder::Type;
    const auto type = random.pick<PngEncoder::Type>({grey, grey, rgb, indexed, grey_alpha, rgba});
    const int bits = type == indexed ? 8
                     : type == grey  ? 1 << random.between(0, 4)
                                     : 8 << random.between(0, 1);
    const std::uint64_t white = (1U << bits) - 1;
    CountArray array = random_counts(random, bits);
    const std::string chunks = png_chunk("gAMA", big_endian_word(100000)) +
                               (type == indexed ? png_chunk("PLTE", reversed_greys) : "");
    const std::string file =
        PngEncoder{array.extent, type, bits, random.one_in(2), chunks}.encode([&](Index row, Index column) {
          PngSamples samples(type == rgb || type == rgba ? 3 : 1, array.at(row, column));
          if (type == indexed) samples[0] = white - samples[0];
          if (type == grey_alpha || type == rgba) samples.push_back(white);
          return samples;
        });
    BOOST_TEST_REQUIRE(counts(file) == array);
    BOOST_TEST_REQUIRE(reals(file).cells.back() == static_cast<double>(array.cells.back()) / white);
  }
}

BOOST_AUTO_TEST_CASE(an_easypap_dump_reads_without_its_ring) {
  Random random(22);
  const std::vector<PngSamples> colours{{0, 0, 0, 255},   {0, 255, 0, 255},     {0, 0, 255, 255},
                                        {255, 0, 0, 255}, {255, 255, 255, 255}, {0, 0, 0, 0}};
  std::string table;
  for (const PngSamples& colour : colours) table.append(colour.begin(), colour.end() - 1);
  const std::string chunks = png_chunk("PLTE", table) + png_chunk("tRNS", std::string(5, '\xff') + '\0');
  for (int trial = 0; trial < 100; ++trial) {
    CountArray array = random_low_heights(random);
    const bool packed = random.one_in(2);
    const PngEncoder encoder{{array.extent.width + 2, array.extent.height + 2},
                             packed ? PngEncoder::indexed : PngEncoder::rgba,
                             packed ? 4 : 8,
                             random.one_in(2),
                             packed ? chunks : ""};
    const std::string file = encoder.encode([&](Index row, Index column) {
      const auto index =
          Rect::of(array.extent).contains(row - 1, column - 1) ? array.at(row - 1, column - 1) : 5;
      return packed ? PngSamples{index} : colours[index];
    });
    BOOST_TEST_REQUIRE(counts(file) == array);
  }
}

BOOST_AUTO_TEST_CASE(every_palette_reads_back_at_every_scale) {
  Random random(23);
  for (const std::string& palette : io::Palette::names()) {
    for (Index scale = 1; scale <= 4; ++scale) {
      const CountArray array = random_low_heights(random);
      BOOST_TEST(counts(encoded(io::enlarged(painted_with_ring(array, palette), scale))) == array);
    }
  }
}

BOOST_AUTO_TEST_CASE(no_colour_stands_for_two_heights) {
  int clashes = 0;
  for (const std::string& painter : io::Palette::names()) {
    for (const std::string& reader : io::Palette::names()) {
      const io::Palette painting = io::Palette::named(painter);
      const io::Palette reading = io::Palette::named(reader);
      for (std::uint64_t height = 0; height <= 1000; ++height)
        clashes += reading.height_of(painting.colour(height, 1000)).value_or(height) != height;
    }
  }
  BOOST_TEST(clashes == 0);
  BOOST_CHECK_THROW(io::Palette::named("plaid"), InputError);
}

BOOST_AUTO_TEST_CASE(easypap_shades_tall_cells_in_magenta) {
  const io::Palette palette = io::Palette::named("easypap");
  BOOST_TEST((palette.colour(5, 5) == io::Pixel{15, 0, 15, 255}));
  BOOST_TEST((palette.colour(5, 7) == io::Pixel{83, 0, 83, 255}));
  BOOST_TEST((palette.colour(5, 100000) == io::Pixel{254, 0, 254, 255}));
}

BOOST_AUTO_TEST_CASE(black_and_white_are_greys_unless_told) {
  const std::string file = PngEncoder{{2, 1}}.from_scanlines({0, 0, '\xff'});
  BOOST_TEST(counts(file) == (CountArray{{2, 1}, {0, 255}}));
  BOOST_TEST(counts(file, "png") == (CountArray{{2, 1}, {0, 4}}));
}

BOOST_AUTO_TEST_CASE(only_our_own_pictures_may_have_holes) {
  io::Picture picture = io::enlarged(painted_with_ring({{1, 1}, {3}}, "easypap"), 2);
  picture.scale = 1;
  std::string file = encoded(picture);
  BOOST_TEST(counts(file) == (CountArray{{4, 4}, {0, 0, 0, 0, 0, 3, 3, 0, 0, 3, 3, 0, 0, 0, 0, 0}}));
  refused(file.erase(file.find("tEXt") - 4, 25), "row 1, column 1 is transparent");
}

BOOST_AUTO_TEST_CASE(a_refusal_names_the_pixel) {
  const CountArray tall{{2, 1}, {1, 7}};
  refused(encoded(painted_with_ring(tall, "easypap")), "row 1, column 2 is magenta");
  refused(encoded(painted_with_ring(tall, "viridis")), "row 1, column 2 is #");
  refused(encoded(painted_with_ring(tall, "grey")), "--input-format grey");
  refused(encoded(painted_with_ring(tall, "easypap")), "row 1, column 1 is not grey", "grey");
  refused(encoded(io::reduced(painted_with_ring(tall, "easypap"), 2)), "reduced preview");
  refused(PngEncoder{{1, 1}, PngEncoder::grey_alpha}.from_scanlines({0, 1, 2}), "partly transparent");
  refused(PngEncoder{{1, 1}, PngEncoder::grey_alpha}.from_scanlines({0, 1, 0}), "wholly transparent");
  refused(PngEncoder{{1000000, 1000000}}.from_scanlines("a"),
          "cut off before the end of its 1000000x1000000");
  refused(PngEncoder{{2000000, 1}}.from_scanlines(std::string(4000, 0)), "pixels wide");
  refused(PngEncoder{{1, 1}, PngEncoder::indexed, 8, false, png_chunk("PLTE", "aaa")}.from_scanlines({0, 1}),
          "damaged");
  refused("1,2\n", "not a PNG", "png");
  for (const auto& [scale, fault] :
       std::map<std::string, std::string>{{"2", "not all alike"}, {"3", "resized"}, {"x", "damaged"}}) {
    const PngEncoder encoder{
        {2, 2}, PngEncoder::grey, 8, false, png_chunk("tEXt", std::string("Scree scale") + '\0' + scale)};
    refused(encoder.from_scanlines({0, 1, 1, 0, 1, 2}), fault);
  }
}

BOOST_AUTO_TEST_CASE(any_cut_or_changed_byte_is_refused) {
  name = "array.PNG";
  const std::string whole = encoded(io::enlarged(painted_with_ring({{2, 1}, {1, 2}}, "easypap"), 2));
  for (std::size_t at = 1; at < whole.size(); ++at) {
    refused(whole.substr(0, at), at < 8 ? "not a PNG" : "cut off");
    std::string changed = whole;
    changed[at] ^= 4;
    BOOST_CHECK_THROW(counts(changed), InputError);
  }
}

BOOST_AUTO_TEST_CASE(resizing_paints_each_source_row_once_in_order) {
  std::vector<Index> asked;
  const io::Picture source{{10, 5}, [&](Index row, std::span<io::Pixel>) { asked.push_back(row); }};
  for (const io::Picture& picture :
       {io::enlarged(source, 3), io::reduced(source, 4), io::reduced(source, 1), io::reduced(source, 99)}) {
    asked.clear();
    io::hash_of(picture);
    BOOST_TEST(asked == (std::vector<Index>{0, 1, 2, 3, 4}));
  }
  BOOST_TEST((io::reduced(source, 4).extent == Extent{4, 2}));
  BOOST_CHECK_THROW(io::enlarged(source, 0), InputError);
  BOOST_CHECK_THROW(io::enlarged(source, Index{1} << 28), InputError);
  BOOST_CHECK_THROW(io::enlarged(source, INT64_MAX), InputError);
  BOOST_CHECK_THROW(io::reduced(source, 0), InputError);
}

BOOST_AUTO_TEST_CASE(a_preview_averages_by_opacity) {
  std::vector<io::Pixel> pixel(1);
  io::reduced(painted_with_ring({{2, 1}, {1, 3}}, "easypap"), 1).paint_row(0, pixel);
  BOOST_TEST((pixel[0] == io::Pixel{128, 128, 0, 43}));

  const io::Picture picture = painted_with_ring({{3, 1}, {1, 2, 3}}, "sand");
  encoded(io::reduced(io::enlarged(picture, 3), 5));
  BOOST_TEST(io::hash_of(read_png(path() / "out.png")) == io::hash_of(picture));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
