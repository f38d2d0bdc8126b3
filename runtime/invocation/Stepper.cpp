#include "invocation/Stepper.h"

#include <cmath>
#include <new>

namespace stencilc::runtime {

constexpr unsigned ReadsReductions = STENCILC_KEPT | STENCILC_TESTED;

unsigned Stepper::demandAt(Int Step) const {
  const stencilc_region &Region = *Host.Inst.Region;
  // Ranks must make the same calls, whatever their parameters.
  if (Current != &Cpu || !Region.control.demand)
    return Region.convergence.stops ? STENCILC_TESTED | STENCILC_MAY_STOP : 0;
  // The last step of a batch gives the exit values. Any may be the last if the
  // next may have to run as written.
  const bool MayBeLast =
      Step + 1 == End || Region.convergence.recheck.doubt_as_written;
  return Region.control.demand(&Host.Inst.Block, Step) |
         (MayBeLast ? STENCILC_KEPT : 0);
}

/// Whether the user's loop must get some sum in the source's order.
bool Stepper::keepsOrder() const {
  const stencilc_region &Region = *Host.Inst.Region;
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    if (const StageKernels &Own = Host.Inst.Kernels.Stages[Stage];
        Own.SourceOrder && !Own.AnyOrder)
      return true;
  return Region.convergence.recheck.end_stage > 0;
}

/// How many steps from `First` need no reductions. The last is not among them.
Int Stepper::stepsUnread(Int First) const {
  const stencilc_region &Region = *Host.Inst.Region;
  if (!Region.control.demand)
    return End - First - (Region.reduction_count > 0);
  Int Step = First;
  while (Step + 1 < End && !(demandAt(Step) & ReadsReductions))
    ++Step;
  return Step - First;
}

/// Whether another step is sure to follow one with these reductions, in
/// whatever order they were taken.
bool Stepper::goesOn(Int Step, unsigned Demand,
                     const stencilc_value *Reduced) const {
  const Instance &Inst = Host.Inst;
  const auto Stops = Inst.Region->convergence.stops;
  if (!Stops || !(Demand & STENCILC_MAY_STOP))
    return true;
  return Demand & STENCILC_TESTED
             ? surelyGoesOn(Inst, Inst.Block, Step, Reduced)
             : !Stops(&Inst.Block, Step, Reduced);
}

/// Runs the control after a step, and returns whether the batch goes on.
bool Stepper::finishStep(Int Step, const stencilc_value *Reduced) {
  Instance &Inst = Host.Inst;
  const stencilc_control &Control = Inst.Region->control;
  const auto Stops = Inst.Region->convergence.stops;
  bool GoesOn = Step + 1 < End;
  if (GoesOn && (Stops || Control.settle))
    callAsProgram(0, Step, [&] {
      GoesOn = !Stops || !Stops(&Inst.Block, Step, Reduced);
      if (GoesOn && Control.settle)
        Control.settle(&Inst.Block, Step, Reduced,
                       &Inst.Carried[(Step + 1) * Control.carried_count]);
    });
  if (!GoesOn && Step + 1 < End)
    Host.Log.LimitLine = Inst.Region->convergence.line;
  return GoesOn;
}

/// Runs the control of steps that need no reductions, up to one that stops the
/// loop. Returns how many came before that.
Int Stepper::stepsThatGoOn(Range Steps) {
  if (!Host.Inst.Region->control.demand)
    return Steps.size();
  Int Step = Steps.Lo;
  while (Step < Steps.Hi && finishStep(Step, Host.Reduced.data()))
    ++Step;
  return Step - Steps.Lo;
}

void Stepper::noteReductions(Int Step) try {
  Recorder.keep(Step, Host.Reduced.data());
  if (Tiles)
    Trend.observe(*Host.Inst.Region, Elapsed + Step, Host.Reduced.data());
} catch (const std::bad_alloc &) {
  Trend = {};
}

/// Computes steps without their reductions.
void Stepper::compute(Range Steps) {
  WriteLog &Stores = Recorder.stores();
  if (!Stores.empty() && hasTimeTiles(Host) && Steps.size() > 1) {
    const Int Tiled = tileObserved(Host, Steps, nullptr, Stores);
    countTiled(Host, Tiled);
    Steps.Lo += Tiled;
  }
  while (!Steps.empty()) {
    const Int Ran = Stores.empty()
                        ? Current->run(Steps)
                        : sweepObserved(Host, Steps.Lo, nullptr, Stores);
    Host.Meter.ran(Ran);
    Steps.Lo += Ran;
  }
}

/// Computes one step with its reductions, unless it must run as written.
bool Stepper::reduce(Int Step) {
  WriteLog &Stores = Recorder.stores();
  if (Host.Inst.Region->reduction_count == 0) {
    compute({Step, Step + 1});
    return true;
  }
  if (Stores.empty() ? !Current->reduce(Step, Host.Reduced.data())
                     : !sweepObserved(Host, Step, Host.Reduced.data(), Stores))
    return false;
  Host.Meter.ran(1);
  noteReductions(Step);
  return true;
}

/// Computes the steps that the look-ahead shows not to end the loop, and
/// returns how many.
Int Stepper::lookAhead(Int First) {
  const Int Most = Host.Chosen.Lookahead;
  Int Step = First;
  for (Int Sure = Most; Sure && Sure == Most; Step += Sure) {
    Sure = Current->lookAhead({Step, std::min(Step + Most, End - 1)});
    compute({Step, Step + Sure});
  }
  return Step - First;
}

static bool orderMayDecide(const stencilc_region &Region) {
  return std::ranges::any_of(
      std::span(Region.reductions, Region.reduction_count),
      &stencilc_reduction::order_decides);
}

/// Follows the control with extrapolated reductions, up to a step that is
/// likely to run alone.
Stepper::Band Stepper::planBand(Int First) {
  Instance &Inst = Host.Inst;
  const stencilc_region &Region = *Inst.Region;
  const bool IsForced = Host.Asked.Forced == Host.Chosen.Best.Strategy;
  // A checkpoint costs a few sweeps, and a band that is undone costs its own
  // time. Both must be small beside the steps that have gone well so far.
  constexpr Int Longest = 1024, LeastUndoable = 4;
  const Int Least = IsForced ? 2 : LeastUndoable;
  const Int Calm = Elapsed + First - LastUndone;
  const Int Undoable = !Region.convergence.may_speculate || HasNoCheckpoint ||
                               Calm < Least << std::min(Mistakes, 20)
                           ? 0
                           : 3 * Calm + (IsForced ? 16 : 0);
  const bool KeepsOrder = keepsOrder();
  const bool AnyMayBeUndone =
      orderMayDecide(Region) || (KeepsOrder && Region.control.settle);
  Band Next;
  ReductionValues Guess{};
  for (Int Step = First; Step < std::min(End - KeepsOrder, First + Longest);
       ++Step) {
    const unsigned Demand = demandAt(Step);
    const bool MayBeUndone =
        Next.MayBeUndone || AnyMayBeUndone || Demand & STENCILC_MAY_STOP;
    if (Demand & STENCILC_IN_ORDER || (MayBeUndone && Step - First >= Undoable))
      break;
    if (MayBeUndone && Step + 1 < End) {
      // It is cheaper to end a little too soon than to go back.
      Trend.guess(Region, Elapsed + Step + (Step - First) / 8, Guess.data());
      if (Trend.hasTrend() && !goesOn(Step, Demand, Guess.data()))
        break;
      if (Region.control.settle)
        Region.control.settle(
            &Inst.Block, Step, Guess.data(),
            &Inst.Carried[(Step + 1) * Region.control.carried_count]);
    }
    Next.MayBeUndone = MayBeUndone;
    Next.Reduces.push_back(Demand & ReadsReductions);
  }
  if (std::ssize(Next.Reduces) < (Next.MayBeUndone ? Least : 2))
    Next.Reduces.clear();
  return Next;
}

/// Whether no other order could give another maximum or minimum.
static bool isOrderIrrelevant(const stencilc_region &Region,
                              const ReductionValues &Reduced) {
  for (int Number = 0; Number < Region.reduction_count; ++Number)
    if (Region.reductions[Number].order_decides &&
        !(std::fabs(Reduced[Number].f) > 0))
      return false;
  return true;
}

/// Runs the control of steps that have been tiled, and returns how many stand.
Int Stepper::acceptSteps(Range Steps, const PartialResults &Partial) {
  const Instance &Inst = Host.Inst;
  const stencilc_region &Region = *Inst.Region;
  ReductionValues Reduced{};
  for (Int Step = Steps.Lo; Step < Steps.Hi; ++Step) {
    const unsigned Demand = demandAt(Step);
    const bool Reduces = Partial.isWanted(Step) && Region.reduction_count > 0;
    if (Reduces) {
      callAsProgram(0, Step, [&] {
        Region.control.reset(&Inst.Block, Step, Reduced.data());
      });
      Partial.combine(Step, Reduced);
    }
    if (Demand & STENCILC_IN_ORDER ||
        (Reduces && !isOrderIrrelevant(Region, Reduced)) ||
        (Step + 1 < End && !goesOn(Step, Demand, Reduced.data())))
      return Step - Steps.Lo;
    if (Reduces) {
      std::copy_n(Reduced.begin(), Region.reduction_count,
                  Host.Reduced.begin());
      noteReductions(Step);
    }
    finishStep(Step, Reduced.data());
  }
  return Steps.size();
}

/// Tiles some steps with their reductions, and returns how many stand.
Int Stepper::runBand(Int First) try {
  const Band Next = planBand(First);
  if (Next.Reduces.empty())
    return 0;
  const int Threads = Host.Chosen.Best.Threads;
  PartialResults Partial(*Host.Inst.Region, First, Next.Reduces, Threads);
  Range Steps = {First, First + std::ssize(Next.Reduces)};
  if (Next.MayBeUndone && !Saved.save(Host.Inst, Steps, Threads)) {
    HasNoCheckpoint = true;
    return 0;
  }
  const Effects Before = raisedHere();
  Steps.Hi = First + tileObserved(Host, Steps, &Partial, Recorder.stores());
  const Effects InTiles = std::exchange(raisedHere(), Before);
  Int Accepted = acceptSteps(Steps, Partial);
  if (Accepted == Steps.size()) {
    raisedHere().merge(InTiles);
    countTiled(Host, Accepted);
    return Accepted;
  }
  ++Mistakes;
  LastUndone = Elapsed + First + Accepted;
  Host.Log.Undone += Steps.size() - Accepted;
  Saved.restore(Host.Inst, Threads);
  const Int Tiled = tileObserved(Host, {First, First + Accepted}, &Partial,
                                 Recorder.stores());
  countTiled(Host, Tiled);
  compute({First + Tiled, First + Accepted});
  return Accepted;
} catch (const std::bad_alloc &) {
  return 0;
}

Int Stepper::run(Executor &On, Range Steps) {
  // A step's own pass over the grids does not show beside so many tiled ones.
  constexpr Int ManyUnread = 48;
  const stencilc_region &Region = *Host.Inst.Region;
  Current = &On;
  End = Steps.Hi;
  Tiles = &On == &Cpu && Region.control.demand && hasTimeTiles(Host) &&
          !Host.Chosen.Lookahead;
  if (Region.convergence.stops && !Tiles)
    Host.Log.LimitLine = Region.convergence.line;
  Int Step = Steps.Lo;
  while (Step < End) {
    const Int Unread = stepsUnread(Step);
    if (Tiles && Unread < ManyUnread && Step + Unread + 1 < End)
      if (const Int Tiled = runBand(Step)) {
        Step += Tiled;
        continue;
      }
    const Int Sure = stepsThatGoOn({Step, Step + Unread});
    compute({Step, Step + Sure});
    Step += Sure;
    if (Step == End || !reduce(Step))
      break;
    ++Step;
    if (!finishStep(Step - 1, Host.Reduced.data()))
      break;
    Step += lookAhead(Step);
  }
  Elapsed += Step;
  return Step;
}

} // namespace stencilc::runtime
