// What the checks of the device kernels share.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "scree/device/queue.hpp"

namespace scree::test {

// What went wrong; empty if nothing did.
using Fault = std::string;

template <class Item>
std::vector<Item> read_back(device::Queue& queue, Index offset, Index count) {
  const device::Fetched fetched = queue.fetch(offset, count * Index{sizeof(Item)});
  queue.finish();
  std::vector<Item> items(count);
  std::memcpy(items.data(), fetched.get(), count * sizeof(Item));
  return items;
}

}  // namespace scree::test
