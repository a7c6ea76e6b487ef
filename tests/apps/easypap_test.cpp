// Commands and files from EasyPAP's courses.
#include "tests/support/command.hpp"

namespace scree::test {

BOOST_FIXTURE_TEST_SUITE(easypap_apps, Shell)

BOOST_AUTO_TEST_CASE(its_options_work) {
  const auto result =
      json("ssandpile -k ssandPile -s 32 -nt 2 -ft -q -v tiled -wt default -n -r 10 -nvs -si -sr -p -d t");
  BOOST_TEST(result["iterations"] == 242);
  BOOST_TEST(result["variant"] == "tiled");
  BOOST_TEST(result["tile_width"] == 16);
  BOOST_TEST(json("asandpile --size 32 --nb-tiles 4 -ts 8 --first-touch --quit --refresh-rate 3 -v tiled")
                 ["grains"] == 2136);
  BOOST_TEST(json("wave2d -s 63x31 -nt 2 --iterations 4")["tile_height"] == 16);
  BOOST_TEST(json("percolation -nt 2 -ft -q --pause -p 1 --width 64")["density"] == 1);
  BOOST_TEST(run("avalanches -sd").out == run("avalanches --list-devices").out);
  check_refused("ssandpile -s 32 -nt 2 -ts 8", "-nt");
  check_refused("asandpile --pile 100 -nt 2", "-nt");
  check_refused("asandpile -k mandel", "./run -k mandel");
}

BOOST_AUTO_TEST_CASE(the_rest_are_refused_by_name_and_never_taken_apart) {
  for (const std::string flag :
       {"-ti", "--trace-iter", "-tn", "-tni", "-c", "-l", "-lgv", "-lov", "-mpi", "--mpirun", "-lk", "--gdb"})
    check_refused("ssandpile " + flag + " 3", "EasyPAP's " + flag + " ");
  check_refused("wave2d -sh", "EasyPAP's -sh ");
  check_refused("percolation -s 64", "--width");
  check_refused("avalanches -i 64", "--drops");
  check_refused("ssandpile -ts32", "write -ts apart");
  BOOST_TEST(folder.names().empty());
  BOOST_TEST(json("ssandpile -s32 -i7 -lb -ts -of t.csv")["iterations"] == 7);
  BOOST_TEST(read_file(folder / "t.csv").find("'-ts\"") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_hash_comes_in_either_byte_order) {
  BOOST_TEST(
      json("ssandpile -s 256 -sh --hash-order abgr")["hash"].get<std::string>().starts_with("c19ec0bf"));
  BOOST_TEST(json("ssandpile -s 32 -sh --hash-order rgba")["hash"] == json("ssandpile -s 32 -sh")["hash"]);
  check_refused("ssandpile --hash-order bgr", "abgr");
}

BOOST_AUTO_TEST_CASE(a_timing_row_follows_the_files_columns) {
  const auto added_under = [&](const std::string& header, const std::string& flags) {
    write_file(folder / "t.csv", header + "\n");
    json("env -u OMP_PLACES ssandpile -s 32 -ts 16 -i 9 --workers 1 --sched lws --devices cpu -of t.csv " +
         flags);
    return run("sed -E '1d; s/^[^;]*/HOST/; s/;[0-9]+(;-1;-1)?$/;TIME\\1/' t.csv").out;
  };
  BOOST_TEST(added_under("machine;size;tilew;tileh;threads;kernel;variant;tiling;iterations;schedule;places;"
                         "label;arg;time;total_cycles;total_stalls",
                         "-lb square") ==
             "HOST;32;16;16;1;ssandPile;starpu;bits;9;lws;;square;4partout;TIME;-1;-1\n");
  BOOST_TEST(added_under("machine;dim;grain;threads;kernel;variant;label;time", "-lb '=a;b'") ==
             "HOST;32;;1;ssandPile;starpu;\"'=a;b\";TIME\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
