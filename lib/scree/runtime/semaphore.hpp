// Private to the runtime: lets a thread sleep until another wakes it, in real or in simulated time.
#pragma once

namespace scree::runtime {

class Semaphore {
 public:
  Semaphore();
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore();

  void post() noexcept;
  // Returns false if nothing was posted in that time, or a signal came.
  bool wait(double seconds) noexcept;

 private:
  void* native_;
};

}  // namespace scree::runtime
