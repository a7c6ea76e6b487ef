// Queues the kernel launches that topple a tile of any lattice on a device.
#pragma once

#include "codelets/lattice/job.hpp"
#include "scree/device/queue.hpp"

namespace scree::sandpile {

Index lattice_device_bytes(Extent padded, Index cell_bytes);

// The padded tile must be at the start of the workspace, with no gaps between its rows.
class DeviceLatticeSweeps {
 public:
  DeviceLatticeSweeps(device::Queue& queue, const LatticeJob& job, Index cell_bytes);

  // The byte offset of the padded tile after the last launch. Only its owned cells are valid.
  Index result() const { return result_; }

  // Call these only after the queue has finished. Both are about the owned cells.
  Index last_toppling() const;
  Rect unstable() const;

 private:
  const int* report() const { return reinterpret_cast<const int*>(report_.get()); }

  Rect owned_;
  Index result_ = 0;
  device::Fetched report_;
};

}  // namespace scree::sandpile
