#include "invocation/Referee.h"

#include "base/Clock.h"

#include <bit>
#include <cstdint>
#include <ctime>
#include <new>

namespace stencilc::runtime {

/// The time for which this thread has had a processor.
static double threadSeconds() {
  timespec Time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Time);
  return static_cast<double>(Time.tv_sec) + 1e-9 * Time.tv_nsec;
}

Contest &Referee::contestFor(double Estimate, Int Limit) {
  constexpr size_t Capacity = 32;
  // The exponent and one bit of the mantissa give two classes to an octave.
  const int Key = (std::bit_cast<uint64_t>(Estimate) >> 51 << 6) +
                  std::bit_width(static_cast<uint64_t>(Limit));
  for (auto Each = Contests.rbegin(); Each != Contests.rend(); ++Each)
    if (Each->first == Key)
      return Each->second;
  if (Contests.size() == Capacity)
    Contests.erase(Contests.begin());
  return Contests.emplace_back(Key, Contest()).second;
}

Turn Referee::beginTurn(double Estimate, Int Ahead, Int Limit) try {
  if (!Current)
    Current = &contestFor(Estimate, Limit);
  const Turn Next = Running.emplace(Current->next(Estimate, Ahead));
  BatchSteps = 0;
  if (!Next.IsSample && !Next.IsWatched)
    return Next;
  ProbeLength = Contest::probeLength(Estimate);
  Seconds.reset();
  if (Next.Runs == Contender::OneThread)
    ThreadStart = threadSeconds();
  Start = secondsNow();
  return Next;
} catch (const std::bad_alloc &) {
  return {};
}

void Referee::noteBatch(Int Steps, const BatchTraits &Traits) {
  BatchSteps = Steps;
  Batch = Traits;
  // A probe is likely to miss host code that comes this seldom.
  StopsOnResume = Running && (Running->IsWatched ||
                              (Running->IsSample && Steps > ProbeLength));
}

void Referee::stopClock() {
  StopsOnResume = false;
  Seconds = secondsNow() - Start;
  // On a busy machine a batch loses the processor more often than a probe,
  // which is shorter. That must not decide the runtime's last chance.
  if (Running->Runs == Contender::OneThread)
    Seconds = std::min(*Seconds, threadSeconds() - ThreadStart);
}

void Referee::endTurn(Int StepsAsWritten) {
  if (!Running)
    return;
  const bool IsAsWritten = Running->Runs == Contender::AsWritten;
  const Int Steps = IsAsWritten ? StepsAsWritten : BatchSteps;
  if (Steps == 0 || (!Running->IsSample && !Running->IsWatched)) {
    Current->ran(Steps);
  } else {
    if (!Seconds)
      stopClock();
    if (IsAsWritten)
      Current->ranProbe(Steps, *Seconds);
    else if (Running->IsWatched)
      Current->ranWatched(Steps, *Seconds);
    else
      Current->ranBatch(Steps, *Seconds, Batch);
  }
  Running.reset();
}

} // namespace stencilc::runtime
