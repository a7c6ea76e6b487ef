// Runs the apps as a user would, in a scratch folder.
#pragma once

#include <sys/wait.h>

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/scratch.hpp"

namespace scree::test {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

struct Shell {
  Finished run(const std::string& command) const {
    const std::string line = "cd '" + folder.path().string() +
                             "' && PATH='" SCREE_BUILD_DIR "/apps':$PATH && (" + command + ") </dev/null >'" +
                             (logs / "out").string() + "' 2>'" + (logs / "err").string() + "'";
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(logs / "out"), read_file(logs / "err")};
  }

  nlohmann::json json(const std::string& command) const {
    const Finished finished = run(command + " --json");
    BOOST_TEST_REQUIRE(finished.status == 0, command << ": " << finished.err);
    BOOST_TEST(finished.err == "");
    return nlohmann::json::parse(finished.out);
  }

  void check_refused(const std::string& command, const std::string& naming) const {
    const Finished finished = run(command);
    BOOST_TEST_CONTEXT(command << ": " << finished.err) {
      BOOST_TEST(finished.status == 2);
      BOOST_TEST(finished.out == "");
      BOOST_TEST(std::count(finished.err.begin(), finished.err.end(), '\n') == 1);
      BOOST_TEST(finished.err.find(naming) != std::string::npos);
    }
  }

  Scratch folder;
  Scratch logs;
};

}  // namespace scree::test
