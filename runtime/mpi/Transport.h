// MPI messages of any length, and waits that do not keep a core busy.
#ifndef STENCILC_RUNTIME_MPI_TRANSPORT_H
#define STENCILC_RUNTIME_MPI_TRANSPORT_H

#include "base/Box.h"

#include <mpi.h>
#include <string>
#include <vector>

namespace stencilc::runtime::mpi {

/// What a rank has done. Seconds are summed over its threads.
struct Statistics {
  Int Messages = 0, Bytes = 0; ///< Of the halos that it sent.
  double Computing = 0, Communicating = 0, Idle = 0;

  Statistics &operator+=(const Statistics &Other);
  void count(Int Sent) {
    ++Messages;
    Bytes += Sent;
  }
};

/// The log's key=value pairs, each after a space.
std::string describe(const Statistics &Stats);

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

/// A wait between two tests of a condition. It yields at first, and sleeps once
/// the wait has been long.
class BackOff {
public:
  explicit BackOff(double LongestNap = 100e-6) : LongestNap(LongestNap) {}
  void pause();
  void reset() { Since = 0; }

private:
  double LongestNap;
  double Since = 0;
};

enum Tag { Upwards, Downwards, Bulk, Halo };

/// Non-blocking operations that have not completed.
class RequestSet {
public:
  void send(MPI_Comm Ranks, int To, Tag MessageTag, const void *Data,
            Int Bytes);
  void receive(MPI_Comm Ranks, int From, Tag MessageTag, void *Data, Int Bytes);
  void broadcast(MPI_Comm Ranks, int From, void *Data, Int Bytes);
  /// The request for one more operation to fill in.
  MPI_Request *add() { return &Requests.emplace_back(); }

  bool done();
  void wait(BackOff Waiting = BackOff());

private:
  std::vector<MPI_Request> Requests;
  std::vector<int> Finished;
};

int rankIn(MPI_Comm Ranks);
int sizeOf(MPI_Comm Ranks);

void broadcast(MPI_Comm Ranks, int From, void *Data, Int Bytes);

/// Replaces each value by its greatest on any rank.
void allReduceMax(MPI_Comm Ranks, Int *Values, size_t Count);

/// Each rank's value.
template <typename T> std::vector<T> allGather(MPI_Comm Ranks, const T &Mine) {
  std::vector<T> All(sizeOf(Ranks));
  RequestSet Gathering;
  MPI_Iallgather(&Mine, sizeof(T), MPI_BYTE, All.data(), sizeof(T), MPI_BYTE,
                 Ranks, Gathering.add());
  Gathering.wait();
  return All;
}

} // namespace stencilc::runtime::mpi

#endif
