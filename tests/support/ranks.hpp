// Launches the apps as MPI ranks on this machine alone.
#pragma once

#include <cstdlib>

#include "scree/runtime/network.hpp"
#include "tests/support/devices.hpp"

namespace scree::test {

// To go before a command, with a space.
inline std::string mpirun(Index ranks) {
  return "OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo timeout 100 mpirun "
         "--allow-run-as-root --oversubscribe --bind-to none -np " +
         std::to_string(ranks) + " ";
}

inline bool has_program(const std::string& name) {
  return std::system(("command -v " + name + " >/dev/null").c_str()) == 0;
}

inline boost::test_tools::assertion_result has_mpi(boost::unit_test::test_unit_id /*test*/) {
  return unless(runtime::built_with_mpi() && has_program("mpirun"), "it needs a build with MPI, and mpirun");
}

}  // namespace scree::test
