// Each layer includes only those below it.
#include <boost/test/unit_test.hpp>
#include <map>
#include <sstream>

#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

namespace fs = std::filesystem;

std::string layer_of(const fs::path& path) {
  auto part = path.begin();
  while (*part == "lib" || *part == "scree") ++part;
  if (*part == "python") return "apps";
  const std::set<std::string> named{"apps",   "codelets", "compat", "device",
                                    "engine", "geometry", "io",     "runtime"};
  return named.contains(*part) ? part->string() : "model";
}

// `included` is as written: with its quotes or angle brackets.
bool may_include(const fs::path& file, const std::string& included) {
  static const std::map<std::string, std::set<std::string>> below{
      {"geometry", {}},
      {"io", {"geometry"}},
      {"device", {"geometry"}},
      {"codelets", {"geometry", "device"}},
      {"runtime", {"geometry", "device", "io"}},
      {"engine", {"geometry", "device", "io", "runtime"}},
      {"model", {"geometry", "device", "io", "runtime", "engine", "codelets"}},
      {"apps", {"geometry", "device", "io", "runtime", "engine", "codelets", "model"}}};
  const std::string layer = layer_of(file);
  const std::string name = included.substr(1, included.size() - 2);
  // The old names may use all of the library. One line hands them to programs; the build turns it off.
  if (layer_of(name) == "compat") return layer == "compat" || file == "lib/scree/runtime/ranks.hpp";
  if (layer == "compat") return !name.starts_with("starpu") && !name.starts_with("mpi");
  if (name.starts_with("starpu") || name.starts_with("mpi") || name == "scree/runtime/codelet.hpp") {
    return layer == "runtime" && (file.extension() == ".cpp" || file.filename() == "codelet.hpp");
  }
  if (included.front() == '<') {
    return layer != "codelets" || !(name == "iostream" || name == "cstdio" || name.starts_with("fmt/"));
  }
  return layer_of(name) == layer || below.at(layer).contains(layer_of(name));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(layers)

BOOST_AUTO_TEST_CASE(the_rule_catches_breaches) {
  BOOST_TEST(!may_include("lib/scree/engine/epoch.cpp", "<starpu.h>"));
  BOOST_TEST(!may_include("lib/scree/runtime/tasks.hpp", "<starpu.h>"));
  BOOST_TEST(!may_include("lib/scree/engine/epoch.cpp", "\"scree/sandpile/kernel.hpp\""));
  BOOST_TEST(!may_include("lib/scree/io/npy.cpp", "\"scree/engine/kernel.hpp\""));
  BOOST_TEST(!may_include("codelets/sandpile/tile.cpp", "<iostream>"));
  BOOST_TEST(!may_include("lib/scree/engine/epoch.cpp", "\"scree/compat/old_names.hpp\""));
}

BOOST_AUTO_TEST_CASE(every_source_keeps_it) {
  const std::set<fs::path> sources{".cpp", ".hpp", ".h", ".cl", ".cu"};
  int includes = 0;
  for (const char* top : {"apps", "codelets", "lib", "python/native"}) {
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(SCREE_SOURCE_DIR) / top)) {
      if (!sources.contains(entry.path().extension())) continue;
      const fs::path file = fs::relative(entry.path(), SCREE_SOURCE_DIR);
      if (file.parent_path() == "lib/codelets") continue;  // copies of compat/retired.hpp
      std::istringstream words(read_file(entry.path()));
      for (std::string word; words >> word;) {
        if (word != "#include" || !(words >> word)) continue;
        BOOST_TEST(may_include(file, word), file << " includes " << word);
        ++includes;
      }
    }
  }
  BOOST_TEST(includes > 100);
}

BOOST_AUTO_TEST_CASE(an_installed_header_includes_only_installed_ones) {
  const fs::path root = SCREE_SOURCE_DIR;
  std::set<std::string> installed;
  std::istringstream list(read_file(root / "lib/public_headers.inc"));
  for (std::string word; list >> word;) {
    if (fs::is_regular_file(root / word)) installed.insert(word);
  }
  BOOST_TEST(installed.size() > 100U);
  for (const std::string& header : installed) {
    std::istringstream words(read_file(root / header));
    for (std::string word; words >> word;) {
      if (word != "#include" || !(words >> word) || !word.ends_with(".hpp\"")) continue;
      const std::string name = word.substr(1, word.size() - 2);
      BOOST_TEST((installed.contains(name) || installed.contains("lib/" + name)),
                 header << " includes " << name);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
