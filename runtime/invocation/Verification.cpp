#include "invocation/Verification.h"

#include "base/Machine.h"

#include <cstdio>
#include <cstring>
#include <new>

namespace stencilc::runtime {

/// Whether the steps on offer may reach past the end of the user's arrays,
/// because only a reduction says when they stop.
static bool mayOutgrowArrays(const Instance &Inst) {
  return Inst.Region->convergence.stops && !Inst.Region->control.steps &&
         growsWithTime(Inst);
}

void Verification::watchScalars(const Instance &Inst) {
  WatchedScalars.clear();
  for (int Number = 0; Number < Inst.Region->guards.scalar_count; ++Number) {
    const stencilc_scalar Each =
        Inst.Region->guards.scalar(&Inst.Block, Number);
    const auto *Bytes = static_cast<const char *>(Each.address);
    if (!Each.written && !(Each.host_read & Inst.Block.written_reads) &&
        isReadable(Bytes) && isReadable(Bytes + Each.bytes - 1))
      WatchedScalars.push_back({Bytes, std::string(Bytes, Each.bytes)});
  }
}

/// Statements between the sweeps see these in every step, but in an optimised
/// run they see them only once all the steps are done.
void Verification::compareWatched() {
  for (const auto &[Address, Bytes] : WatchedScalars)
    if (std::memcmp(Address, Bytes.data(), Bytes.size()) != 0)
      noteScalar("(taken-to-be-constant)", INFINITY, Agreement::Different);
}

void Verification::noteScalar(const char *Name, double Error, Agreement Level) {
  ++Scalars;
  Overall = std::max(Overall, Level);
  if (Error > WorstScalar) {
    WorstScalar = Error;
    WorstScalarName = Name;
  }
}

void Verification::save(const Instance &Inst, Int Steps) {
  const double Start = secondsNow();
  if (Inst.Region->request.steady) {
    NotCompared = "steady";
  } else if (mayOutgrowArrays(Inst)) {
    NotCompared = "unknown-size";
  } else {
    try {
      watchScalars(Inst);
      if (Copy.take(Inst, Steps))
        State = Phase::Saved;
      else
        NotCompared = "unknown-size";
    } catch (const std::bad_alloc &) {
      NotCompared = "out-of-memory";
    }
  }
  PhaseStart = secondsNow();
  Added += PhaseStart - Start;
}

std::optional<Int> Verification::rewind(const Instance &Inst, Int Steps,
                                        const stencilc_value *Reduced) {
  if (State != Phase::Saved)
    return std::nullopt;
  const double Start = secondsNow();
  PendingSeconds = Start - PhaseStart;
  HostRunsNext = hostRunsAfter(Inst, Steps - 1, Reduced);
  Copy.exchange();
  State = Phase::Repeating;
  Repeated = Steps;
  Left = Steps;
  PhaseStart = secondsNow();
  Added += PhaseStart - Start;
  return takeStep();
}

void Verification::endRepetition(const char *WhyNot) {
  State = Phase::Idle;
  if (WhyNot) {
    NotCompared = WhyNot;
  } else {
    AsWrittenSeconds += secondsNow() - PhaseStart;
    OptimizedSeconds += PendingSeconds;
    Compared += Repeated;
    const Difference Gap = Copy.exchangeAndCompare();
    WorstCell = std::max(WorstCell, Gap.WorstCell);
    Overall = std::max(Overall, Gap.Overall);
    Largest = std::max(Largest, Gap.Largest);
    Relative = std::max(Relative, relativeGap(Gap.Largest, Gap.Scale));
  }
  Added += secondsNow() - PhaseStart;
}

/// After host code has run, the arrays may have been changed, or freed. The
/// program then keeps what the loop as written gave it.
void Verification::endRepetitionLate() {
  if (State != Phase::Repeating)
    return;
  if (Left > 0)
    noteScalar("(last-step)", static_cast<double>(Left) / Repeated,
               Agreement::Different);
  endRepetition(Left > 0       ? "stopped-sooner"
                : HostRunsNext ? "host-statement"
                               : nullptr);
}

std::optional<Int> Verification::takeStep() {
  if (State != Phase::Repeating || Left == 0) {
    endRepetitionLate();
    return std::nullopt;
  }
  compareWatched();
  return --Left == 0 ? -Repeated : 0;
}

void Verification::swept() {
  if (State == Phase::Repeating && Left == 0)
    endRepetition(nullptr);
}

void Verification::report(const stencilc_region &Region, const Record &Log) {
  endRepetitionLate();
  const bool Ran = &mainStrategy(Log) != &tiling::AsWritten || Log.Device;
  LogLine Line("verify ", Region);
  Line.add(" used=%s compared-steps=%lld", nameOfMainStrategy(Log), Compared);
  if (const Int AsWritten = Log.Steps[tiling::AsWritten]; Ran && AsWritten)
    Line.add(" as-written=%lld", AsWritten);
  if (Compared)
    Line.add(" largest-difference=%.3g relative=%.3g worst-cell=%.3g", Largest,
             Relative, WorstCell);
  if (Scalars)
    Line.add(" compared-scalars=%lld worst-scalar=%.3g", Scalars, WorstScalar);
  if (WorstScalarName)
    Line.add(" worst-scalar-name=%s", WorstScalarName);
  if (Compared || Scalars)
    Line.add(" verdict=%s", std::array{"identical", "close",
                                       "different"}[static_cast<int>(Overall)]);
  if (Compared)
    Line.add(" as-written-seconds=%.6f optimized-seconds=%.6f speedup=%.3g",
             AsWrittenSeconds, OptimizedSeconds,
             AsWrittenSeconds / OptimizedSeconds);
  if (const char *Why = Ran ? NotCompared : Log.Reason)
    Line.addReason("not-compared", Why);
}

} // namespace stencilc::runtime
