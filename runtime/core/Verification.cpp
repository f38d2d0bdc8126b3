#include "core/Verification.h"

#include "base/Machine.h"

#include <cstdio>
#include <cstring>
#include <new>

namespace stencilc::runtime {

/// Whether the steps on offer may reach past the end of the user's arrays,
/// because only a reduction says when they stop.
static bool mayOutgrowArrays(const Instance &Inst) {
  const stencilc_region &Region = *Inst.Region;
  return Region.convergence.stops && !Region.control.steps &&
         (std::ranges::any_of(Inst.stages(), moves) ||
          std::any_of(Region.buffers, Region.buffers + Region.buffer_count,
                      [](const stencilc_buffer &B) { return B.by_step; }));
}

void Verification::watchHeld(const Instance &Inst) {
  Held.clear();
  for (int Number = 0; Number < Inst.Region->guards.scalar_count; ++Number) {
    const stencilc_scalar Each =
        Inst.Region->guards.scalar(&Inst.Block, Number);
    const auto *Bytes = static_cast<const char *>(Each.address);
    if (!Each.written && !(Each.host_read & Inst.Block.written_reads) &&
        isReadable(Bytes) && isReadable(Bytes + Each.bytes - 1))
      Held.push_back({Bytes, std::string(Bytes, Each.bytes)});
  }
}

/// Statements between the sweeps see these in every step, but in an optimised
/// run they see them only once all the steps are done.
void Verification::compareHeld() {
  for (const auto &[Address, Bytes] : Held)
    if (std::memcmp(Address, Bytes.data(), Bytes.size()) != 0)
      noteScalar("(taken-to-be-constant)", INFINITY, Agreement::Different);
}

void Verification::noteScalar(const char *Name, double Error,
                              Agreement Judged) {
  ++Scalars;
  Verdict = std::max(Verdict, Judged);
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
      watchHeld(Inst);
      if (Other.take(Inst, Steps))
        Now = Phase::Saved;
      else
        NotCompared = "unknown-size";
    } catch (const std::bad_alloc &) {
      NotCompared = "out-of-memory";
    }
  }
  Mark = secondsNow();
  Added += Mark - Start;
}

std::optional<Int> Verification::rewind(const Instance &Inst, Int Steps,
                                        const stencilc_value *Reduced) {
  if (Now != Phase::Saved)
    return std::nullopt;
  const double Start = secondsNow();
  Pending = Start - Mark;
  const stencilc_region &Region = *Inst.Region;
  Pauses = (Region.control.sync_point &&
            Region.control.sync_point(&Inst.Block, Steps - 1) >= 0) ||
           (Region.convergence.stops &&
            Region.convergence.stops(&Inst.Block, Steps - 1, Reduced));
  Other.exchange();
  Now = Phase::Repeating;
  Repeated = Steps;
  Left = Steps;
  Mark = secondsNow();
  Added += Mark - Start;
  return takeStep();
}

void Verification::settle(const char *Obstacle) {
  Now = Phase::Idle;
  if (Obstacle) {
    NotCompared = Obstacle;
  } else {
    AsWrittenSeconds += secondsNow() - Mark;
    OptimizedSeconds += Pending;
    Compared += Repeated;
    const Difference Found = Other.exchangeAndCompare();
    WorstCell = std::max(WorstCell, Found.WorstCell);
    Verdict = std::max(Verdict, Found.Verdict);
    Largest = std::max(Largest, Found.Largest);
    Relative = std::max(Relative, relativeGap(Found.Largest, Found.Scale));
  }
  Added += secondsNow() - Mark;
}

/// After a pause the arrays may have been changed, or freed. The program then
/// keeps what the loop as written gave it.
void Verification::settleLate() {
  if (Now != Phase::Repeating)
    return;
  if (Left > 0)
    noteScalar("(last-step)", static_cast<double>(Left) / Repeated,
               Agreement::Different);
  settle(Left > 0 ? "stopped-sooner" : Pauses ? "host-statement" : nullptr);
}

std::optional<Int> Verification::takeStep() {
  if (Now != Phase::Repeating || Left == 0) {
    settleLate();
    return std::nullopt;
  }
  compareHeld();
  return --Left == 0 ? -Repeated : 0;
}

void Verification::swept() {
  if (Now == Phase::Repeating && Left == 0)
    settle(nullptr);
}

void Verification::report(const stencilc_region &Region, const Record &Visit) {
  settleLate();
  const bool Ran =
      &mainStrategy(Visit) != &tiling::AsWritten || Visit.Fpga.Steps;
  LogLine Line("verify ", Region);
  Line.add(" used=%s compared-steps=%lld", nameOfMainStrategy(Visit), Compared);
  if (Compared)
    Line.add(" largest-difference=%.3g relative=%.3g worst-cell=%.3g", Largest,
             Relative, WorstCell);
  if (Scalars)
    Line.add(" compared-scalars=%lld worst-scalar=%.3g", Scalars, WorstScalar);
  if (WorstScalarName)
    Line.add(" worst-scalar-name=%s", WorstScalarName);
  if (Compared || Scalars)
    Line.add(" verdict=%s", std::array{"identical", "close",
                                       "different"}[static_cast<int>(Verdict)]);
  if (Compared)
    Line.add(" as-written-seconds=%.6f optimized-seconds=%.6f speedup=%.3g",
             AsWrittenSeconds, OptimizedSeconds,
             AsWrittenSeconds / OptimizedSeconds);
  if (const char *Why = Ran ? NotCompared : Visit.Reason)
    Line.add(" not-compared=%s", Why);
}

} // namespace stencilc::runtime
