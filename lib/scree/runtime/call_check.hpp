// Finds ranks that make different calls, before they wait for each other for ever.
//
// Every collective call begins with the same exchange, of its name. A rank that is done with a communicator
// gives a last name, so that a call that only the others make is found too.
#pragma once

#include <string_view>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

class CallCheck {
 public:
  explicit CallCheck(const void* mpi_communicator);
  CallCheck(const CallCheck&) = delete;
  CallCheck& operator=(const CallCheck&) = delete;
  // It doesn't wait for the other ranks.
  ~CallCheck();

  // Returns every rank's `number`, or ends the job.
  std::vector<Index> enter(std::string_view name, Index number = 0);

 private:
  struct Exchange;

  Exchange* exchange_;  // it lasts until MPI ends
};

}  // namespace scree::runtime
