// The threads of a user's OpenMP team, while they wait at a call site for their
// leader to run a region. They serve as its threads meanwhile.
#ifndef STENCILC_RUNTIME_CORE_MEETING_H
#define STENCILC_RUNTIME_CORE_MEETING_H

#include <atomic>

namespace stencilc::runtime {

class Meeting {
public:
  /// The one that the calling thread leads at this moment, or null.
  static Meeting *&led();

  /// Counts the caller in. A barrier must come before any other call.
  void join() { ++Members; }
  int size() const { return Members; }

  /// For all but the leader: does its jobs until it calls `adjourn`.
  void serve();

  /// For the leader: waits until all the others serve, or have done their job.
  void gather();
  /// Calls `Work` on at most so many threads, the leader among them.
  void run(int Threads, void (*Work)(void *), void *Context);
  void adjourn();

private:
  void announce(void (*Next)(void *));

  std::atomic<int> Members = 0, Waiting = 0, Round = 0, Vacancies = 0;
  void (*Job)(void *) = nullptr; ///< Null to adjourn.
  void *JobContext = nullptr;
};

} // namespace stencilc::runtime

#endif
