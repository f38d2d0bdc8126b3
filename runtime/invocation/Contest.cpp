#include "invocation/Contest.h"

#include <cmath>

namespace stencilc::runtime {

/// Noise only ever adds time, so the least of a few samples counts.
constexpr int SamplesInPhase = 3;
constexpr double NoticeableSeconds = 1e-3;

static Int stepsLasting(double Seconds, double Estimate) {
  return static_cast<Int>(std::ceil(Seconds / Estimate));
}

Int stepsOfTurn(const Turn &Share, Int Steps, const BatchTraits &Traits) {
  if (!Share.IsSample)
    return std::min(Steps, Share.Steps);
  // A sample must hide the start of a team, or the building of a tile graph,
  // and its tiles must be tall enough to reuse their data.
  constexpr Int TallEnough = 16, AmplePass = 128;
  const Int Pass = std::min(Traits.Pass, std::max(AmplePass, Steps / 8));
  const Int Length = Traits.Tiled
                         ? std::max({TallEnough, Pass,
                                     (Traits.HasLead ? 32 : 8) * Share.Steps})
                     : Traits.Threaded ? 4 * Share.Steps
                                       : Share.Steps;
  const Int WorthCutting = Traits.Tiled
                               ? std::max(stepsForAProbe(Traits.HasLead),
                                          (Traits.HasLead ? 8 : 3) * Length)
                               : std::max(StepsForAnUrgentProbe, 2 * Length);
  return Steps >= WorthCutting ? Length : Steps;
}

Int Contest::probeLength(double Estimate) {
  return stepsLasting(30e-6, Estimate);
}

Contender Contest::contender() const {
  return Now == Phase::Settled           ? Winner
         : Now == Phase::Probing         ? Contender::AsWritten
         : Now == Phase::TimingOneThread ? Contender::OneThread
                                         : Contender::Predicted;
}

void Contest::addSample(Int Steps, double Seconds) {
  double &Least = best(contender());
  Least = std::min(Least, Seconds / Estimate / static_cast<double>(Steps));
  Spent += Seconds / Estimate;
  Done += Steps;
  --SamplesLeft;
}

void Contest::ranBatch(Int Steps, double Seconds, const BatchTraits &Traits) {
  addSample(Steps, Seconds);
  Batches = Traits;
  // Such a batch spans many steps, and is dear to cut.
  if (Steps > 1 && (Traits.Tiled || Traits.Skipped))
    SamplesLeft = 0;
}

void Contest::enter(Phase Next, int Samples) {
  Now = Next;
  SamplesLeft = Samples;
}

void Contest::startRound() {
  Best.fill(INFINITY);
  Spent = WatchedTime = 0;
  WatchedSteps = 0;
  HasStalled = false;
  enter(Phase::Timing, SamplesInPhase);
}

/// Before the first probe, twice the runtime's best stands for the loop's time.
double Contest::lostToStalls() {
  constexpr double Tolerated = 1.05;
  const double AsWritten = best(Contender::AsWritten);
  const double Allowed = std::isfinite(AsWritten)
                             ? Tolerated * AsWritten
                             : 2 * best(Contender::Predicted);
  return WatchedTime - Allowed * static_cast<double>(WatchedSteps);
}

void Contest::restartForStalls() {
  const double Mean = WatchedTime / static_cast<double>(WatchedSteps);
  const double Lost = lostToStalls();
  startRound();
  best(Contender::Predicted) = Mean;
  Spent = Lost;
  HasStalled = true;
  enter(Phase::Probing, SamplesInPhase);
}

void Contest::ranWatched(Int Steps, double Seconds) {
  Done += Steps;
  WatchedSteps += Steps;
  WatchedTime += Seconds / Estimate;
  if (Done >= StepsForAnUrgentProbe &&
      lostToStalls() * Estimate > NoticeableSeconds)
    restartForStalls();
}

void Contest::settle(Contender Who, Int Until) {
  Now = Phase::Settled;
  Winner = Who;
  NextRound = Until;
}

bool Contest::hasShortSteps() const {
  constexpr double LongStep = 200e-6;
  return std::min(Estimate, Batches.PredictedSeconds) < LongStep;
}

/// After the runtime's first samples in a round.
void Contest::decideOnProbes(Int Ahead) {
  constexpr double FarSlower = 3;
  const double Measured = best(Contender::Predicted) * Estimate;
  const Int Total = Done + Ahead, Enough = stepsForAProbe(Batches.HasLead);
  const bool IsUrgent =
      Total >= StepsForAnUrgentProbe &&
      (Measured - FarSlower * Batches.PredictedSeconds) * Total >
          NoticeableSeconds;
  if (Batches.Skipped && Measured < Batches.PredictedSeconds)
    settle(Contender::Predicted, std::min(Done, Unbounded / 16) * 16);
  else if (Total < Enough && !IsUrgent)
    settle(Contender::Predicted, Enough);
  else if (hasShortSteps())
    enter(Phase::Probing, SamplesInPhase);
  else
    enter(Phase::Probing,
          std::clamp<Int>(Total / (2 * Enough), 1, SamplesInPhase));
}

void Contest::endPhase(Int Ahead) {
  // The loop as written must win by more than the noise. But a short probe
  // overstates its time, since it finds the team asleep and the caches cold.
  // Steps that are too brief for a team are probed many at a time.
  constexpr double TooBriefForATeam = 1e-6;
  const bool Overstates =
      hasShortSteps() &&
      best(Contender::AsWritten) * Estimate > TooBriefForATeam;
  const double Margin = Overstates ? 0.85 : 1.02;
  // Later rounds then take a few hundredths of the time, whoever loses them.
  constexpr double RoundsToWait = 32, Growth = 16;
  if (Now == Phase::Timing)
    return decideOnProbes(Ahead);
  const double AsWritten = Margin * best(Contender::AsWritten);
  const Contender Fastest =
      best(Contender::Predicted) <= AsWritten   ? Contender::Predicted
      : best(Contender::OneThread) <= AsWritten ? Contender::OneThread
                                                : Contender::AsWritten;
  if (Fastest != Contender::Predicted && Now != Phase::TimingOneThread)
    return enter(Now == Phase::Probing && Batches.Threaded && !HasStalled
                     ? Phase::Retiming
                     : Phase::TimingOneThread,
                 SamplesInPhase);
  const double Wait =
      Fastest == Contender::Predicted
          ? Growth * std::max(Done, stepsForAProbe(Batches.HasLead))
          : std::max<double>(2 * Done, RoundsToWait * Spent / best(Fastest));
  settle(Fastest, Done + static_cast<Int>(std::min<double>(Wait, Unbounded)));
}

Turn Contest::settledTurn(Int Ahead) {
  // A run is not interrupted for a round that it has too few steps left for.
  if (const Int Beyond = Done + Ahead - NextRound;
      Beyond > 0 && Beyond < stepsForAProbe(Batches.HasLead) && Ahead > 1)
    NextRound += Beyond;
  return {.Runs = Winner,
          .Steps = NextRound - Done,
          .IsWatched = Winner == Contender::Predicted && Batches.Threaded &&
                       !Batches.Skipped};
}

Turn Contest::next(double NewEstimate, Int Ahead) {
  constexpr double SampleSeconds = 80e-6;
  Estimate = NewEstimate;
  if (Now != Phase::Settled && SamplesLeft <= 0)
    endPhase(Ahead);
  if (Now == Phase::Settled && Done < NextRound)
    return settledTurn(Ahead);
  if (Now == Phase::Settled)
    startRound();
  return {contender(),
          Now == Phase::Probing ? probeLength(Estimate)
                                : stepsLasting(SampleSeconds, Estimate),
          true};
}

} // namespace stencilc::runtime
