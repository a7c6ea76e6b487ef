// Runs the programs that `make check` builds on the library.
#pragma once

#include "tests/support/command.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {

struct BuiltPrograms : Shell {
  Finished launch(const std::string& program, const std::string& arguments, Index ranks) const {
    return run("STARPU_NCPU=1 STARPU_NOPENCL=0 STARPU_NCUDA=0 STARPU_WORKERS_NOBIND=1 STARPU_MPI_NOBIND=1 " +
               (ranks > 1 ? mpirun(ranks) : "") + "'" SCREE_BUILD_DIR "/" + program + "' " + arguments);
  }

  std::string output_of(const std::string& program, const std::string& arguments = "",
                        Index ranks = 1) const {
    const Finished finished = launch(program, arguments, ranks);
    BOOST_TEST(finished.status == 0, program << ' ' << arguments << ": " << finished.err);
    return finished.out;
  }
};

}  // namespace scree::test
