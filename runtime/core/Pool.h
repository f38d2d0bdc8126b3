// Threads of the runtime's own. They take no asynchronous signals.
#ifndef STENCILC_RUNTIME_CORE_POOL_H
#define STENCILC_RUNTIME_CORE_POOL_H

#include <memory>
#include <sched.h>
#include <vector>

namespace stencilc::runtime {

/// One thread uses a pool at a time.
class Pool {
public:
  Pool();
  Pool(const Pool &) = delete;
  /// Ends the threads, and waits for them.
  ~Pool();

  /// As a `stencilc_team`. A thread that cannot be started, or has not woken
  /// when the caller's share is done, is left out.
  void run(int Threads, void (*Work)(void *), void *Context);

  /// Makes the threads wait for their next work asleep.
  void rest();

  /// Worker k runs on the processors of place k + 1, counted round the list.
  void bind(std::vector<cpu_set_t> NewPlaces);

  /// The threads of all pools.
  static int threadsInProcess();

private:
  class Worker;
  void place(size_t Number) const;

  std::vector<std::unique_ptr<Worker>> Workers;
  std::vector<cpu_set_t> Places;
};

} // namespace stencilc::runtime

#endif
