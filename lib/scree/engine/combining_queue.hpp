// Runs changes to shared state one at a time, with no lock. A thread that finds another at work leaves its
// change to that one, and goes on.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

namespace scree::engine {

class CombiningQueue {
 public:
  using Change = std::function<void()>;

  // If no other thread is at work, this one passes `change` to `run`, and then all that come meanwhile, in
  // order. It calls `settle` after each lot. Neither may throw.
  template <class Run, class Settle>
  void post(Change change, const Run& run, const Settle& settle) {
    auto* const own = new Node{std::move(change)};
    Node* earlier = newest_.load();
    do {
      own->next = earlier;
    } while (!newest_.compare_exchange_weak(earlier, own));
    if (earlier != nullptr) return;

    for (Node* seen = nullptr; seen == nullptr || !newest_.compare_exchange_strong(seen, nullptr);) {
      for (Node* node = reversed(newest_.exchange(&busy_)); node != nullptr;) {
        const std::unique_ptr<Node> taken(std::exchange(node, node->next));
        run(taken->change);
      }
      settle();
      seen = &busy_;
    }
  }

 private:
  struct Node {
    Change change;
    Node* next = nullptr;
  };

  Node* reversed(Node* list) const {
    Node* oldest = nullptr;
    while (list != nullptr && list != &busy_) {
      Node* const rest = std::exchange(list->next, oldest);
      oldest = std::exchange(list, rest);
    }
    return oldest;
  }

  Node busy_;  // ends the list while a thread is at work
  std::atomic<Node*> newest_ = nullptr;
};

}  // namespace scree::engine
