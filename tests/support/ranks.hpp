// Launches the apps as MPI ranks on this machine alone.
#pragma once

#include <cstdlib>

#include "scree/runtime/network.hpp"
#include "tests/support/devices.hpp"

namespace scree::test {

// To go before a command, with a space.
inline std::string mpirun(Index ranks) {
  // Open MPI's settings are variables, so that MPICH's launcher takes the same flags.
  return "OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo OMPI_ALLOW_RUN_AS_ROOT=1 "
         "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 timeout -k 5 100 mpirun "
         "--bind-to "
         "none -np " +
         std::to_string(ranks) + " ";
}

inline bool has_program(const std::string& name) {
  return std::system(("command -v " + name + " >/dev/null").c_str()) == 0;
}

inline boost::test_tools::assertion_result has_mpi(boost::unit_test::test_unit_id /*test*/) {
  return unless(runtime::built_with_mpi() && has_program("mpirun"), "it needs a build with MPI, and mpirun");
}

}  // namespace scree::test
