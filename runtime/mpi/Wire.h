// Messages of any length, and waits that leave the core to others.
#ifndef STENCILC_RUNTIME_MPI_WIRE_H
#define STENCILC_RUNTIME_MPI_WIRE_H

#include "base/Box.h"

#include <mpi.h>
#include <string>
#include <vector>

namespace stencilc::runtime::mpi {

/// What a rank has done. Seconds are summed over its threads.
struct Tally {
  Int Messages = 0, Bytes = 0; ///< Of the halos that it sent.
  double Computing = 0, Communicating = 0, Idle = 0;

  Tally &operator+=(const Tally &Other);
  void count(Int Sent) {
    ++Messages;
    Bytes += Sent;
  }
};

/// The pairs of the log, each after a space.
std::string describe(const Tally &Spent);

/// Adds the time of its scope to a sum, once for each thread.
class Stopwatch {
public:
  explicit Stopwatch(double &Sum, int Threads = 1);
  Stopwatch(const Stopwatch &) = delete;
  ~Stopwatch();

private:
  double &Sum;
  int Threads;
  double Start;
};

/// Prints an error and ends the whole job.
[[noreturn]] void fail(const std::string &Cause);

/// Called between two looks at a condition. It yields at first, and sleeps once
/// the wait has been long.
class Patience {
public:
  explicit Patience(double LongestNap = 100e-6) : LongestNap(LongestNap) {}
  void pause();
  void reset() { Since = 0; }

private:
  double LongestNap;
  double Since = 0;
};

enum Tag { Upwards, Downwards, Bulk, Halo };

/// Operations that are under way.
class Pending {
public:
  void send(MPI_Comm Ranks, int To, Tag Kind, const void *Data, Int Bytes);
  void receive(MPI_Comm Ranks, int From, Tag Kind, void *Data, Int Bytes);
  void broadcast(MPI_Comm Ranks, int From, void *Data, Int Bytes);
  /// The request for one more operation to fill in.
  MPI_Request *add() { return &Requests.emplace_back(); }

  bool done();
  void wait(Patience Waiting = Patience());

private:
  std::vector<MPI_Request> Requests;
  std::vector<int> Finished;
};

int rankIn(MPI_Comm Ranks);
int sizeOf(MPI_Comm Ranks);

void broadcast(MPI_Comm Ranks, int From, void *Data, Int Bytes);

/// Replaces each value by its greatest on any rank.
void maximize(MPI_Comm Ranks, Int *Values, size_t Count);

/// Each rank's value.
template <typename T> std::vector<T> fromAll(MPI_Comm Ranks, const T &Mine) {
  std::vector<T> All(sizeOf(Ranks));
  Pending Gathering;
  MPI_Iallgather(&Mine, sizeof(T), MPI_BYTE, All.data(), sizeof(T), MPI_BYTE,
                 Ranks, Gathering.add());
  Gathering.wait();
  return All;
}

} // namespace stencilc::runtime::mpi

#endif
