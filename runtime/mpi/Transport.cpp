#include "mpi/Transport.h"

#include "base/Machine.h"

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>
#include <unistd.h>

namespace stencilc::runtime::mpi {

Statistics &Statistics::operator+=(const Statistics &Other) {
  Messages += Other.Messages;
  Bytes += Other.Bytes;
  Computing += Other.Computing;
  Communicating += Other.Communicating;
  Idle += Other.Idle;
  return *this;
}

std::string describe(const Statistics &Stats) {
  std::array<char, 200> Text;
  std::snprintf(
      Text.data(), Text.size(),
      " messages=%lld bytes=%lld compute=%.6f communicate=%.6f idle=%.6f",
      Stats.Messages, Stats.Bytes, Stats.Computing, Stats.Communicating,
      Stats.Idle);
  return Text.data();
}

Stopwatch::Stopwatch(double &Sum, int Threads)
    : Sum(Sum), Threads(Threads), Start(secondsNow()) {}

Stopwatch::~Stopwatch() { Sum += Threads * (secondsNow() - Start); }

void fail(const std::string &Cause) {
  std::fprintf(stderr, "stencilc: error: %s\n", Cause.c_str());
  std::fflush(nullptr);
  int Started = 0, Ended = 0;
  MPI_Initialized(&Started);
  MPI_Finalized(&Ended);
  if (Started && !Ended)
    MPI_Abort(MPI_COMM_WORLD, 1);
  _exit(1);
}

void BackOff::pause() {
  // A nap then adds at most a few percent to the wait.
  constexpr double SpinSeconds = 2e-3, NapFraction = 1.0 / 32;
  const double Current = secondsNow();
  if (Since == 0)
    Since = Current;
  if (Current - Since < SpinSeconds)
    return std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::duration<double>(
      std::min(LongestNap, NapFraction * (Current - Since))));
}

/// Splits a message, since MPI counts bytes in an `int`. The fragments are far
/// below that limit: each that completes resets the back-off, so neither end
/// sleeps during a long message.
template <typename Function> static void inFragments(Int Bytes, Function Post) {
  constexpr Int Longest = 8 << 20;
  for (Int Start = 0; Start == 0 || Start < Bytes; Start += Longest)
    Post(Start, static_cast<int>(std::min(Longest, Bytes - Start)));
}

void RequestSet::send(MPI_Comm Ranks, int To, Tag MessageTag, const void *Data,
                      Int Bytes) {
  inFragments(Bytes, [&](Int Start, int Count) {
    MPI_Isend(static_cast<const char *>(Data) + Start, Count, MPI_BYTE, To,
              MessageTag, Ranks, add());
  });
}

void RequestSet::receive(MPI_Comm Ranks, int From, Tag MessageTag, void *Data,
                         Int Bytes) {
  inFragments(Bytes, [&](Int Start, int Count) {
    MPI_Irecv(static_cast<char *>(Data) + Start, Count, MPI_BYTE, From,
              MessageTag, Ranks, add());
  });
}

void RequestSet::broadcast(MPI_Comm Ranks, int From, void *Data, Int Bytes) {
  inFragments(Bytes, [&](Int Start, int Count) {
    MPI_Ibcast(static_cast<char *>(Data) + Start, Count, MPI_BYTE, From, Ranks,
               add());
  });
}

bool RequestSet::done() {
  if (Requests.empty())
    return true;
  int Count = 0;
  Finished.resize(Requests.size());
  MPI_Testsome(Requests.size(), Requests.data(), &Count, Finished.data(),
               MPI_STATUSES_IGNORE);
  std::erase(Requests, MPI_REQUEST_NULL);
  return Requests.empty();
}

void RequestSet::wait(BackOff Waiting) {
  for (size_t Left = Requests.size(); !done(); Left = Requests.size())
    Requests.size() < Left ? Waiting.reset() : Waiting.pause();
}

int rankIn(MPI_Comm Ranks) {
  int Rank = 0;
  MPI_Comm_rank(Ranks, &Rank);
  return Rank;
}

int sizeOf(MPI_Comm Ranks) {
  int Size = 0;
  MPI_Comm_size(Ranks, &Size);
  return Size;
}

void broadcast(MPI_Comm Ranks, int From, void *Data, Int Bytes) {
  RequestSet Sending;
  Sending.broadcast(Ranks, From, Data, Bytes);
  Sending.wait();
}

void allReduceMax(MPI_Comm Ranks, Int *Values, size_t Count) {
  RequestSet Reducing;
  MPI_Iallreduce(MPI_IN_PLACE, Values, Count, MPI_LONG_LONG, MPI_MAX, Ranks,
                 Reducing.add());
  Reducing.wait();
}

} // namespace stencilc::runtime::mpi
