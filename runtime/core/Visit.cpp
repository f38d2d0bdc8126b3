#include "core/Visit.h"

#include "base/Machine.h"
#include "core/Effects.h"
#include "core/Signals.h"
#include "core/Threads.h"
#include "cpu/Lookahead.h"
#include "cpu/Tiles.h"
#include "predict/Tuner.h"

#include <utility>

namespace stencilc::runtime {

const Strategy *forcedStrategy(const stencilc_region &Region) {
  const Strategy *Wanted = settings().Strategy;
  if (Wanted && Wanted != &tiling::AsWritten && appliesTo(Region, *Wanted))
    return Wanted;
  const char *Name = Region.request.strategy;
  return Name ? tiling::findStrategy(Name) : nullptr;
}

Visit::Visit(const stencilc_region &Region) : Shown(Region) {
  Inst.Region = &Region;
  Log.Start = secondsNow();
  Asked = {.Threads = isForkedChild() ? 1 : Region.threads.max_threads(),
           .Forced = forcedStrategy(Region),
           .GroupSize = settings().Group};
  for (int Place = 0; Place <= MaxAxes; ++Place)
    Asked.Tile[Place] = settings().Tile[Place] ? settings().Tile[Place]
                                               : Region.request.tile[Place];
  Skip.From = this;
  Others = openRanks(Region);
  if (Others)
    Asked.Threads = Others->threads(Asked.Threads);
}

Visit::~Visit() {
  if (Others)
    Others->finish(Log);
  if (TeamHoldsSignals)
    holdSignalsOnTeam(*Inst.Region->threads.openmp, false);
  if (Skip.release)
    Skip.release(Skip.cache);
  Shown.finish();
  if (settings().Verify)
    Check.report(*Inst.Region, Log);
  Log.Start += Check.secondsAdded();
  if (settings().Log)
    printRecord(*Inst.Region, Log);
}

Int Visit::decline(const char *Reason) {
  ++Log.Steps[tiling::AsWritten];
  Shown.ran(1);
  if (!Log.Reason)
    Log.Reason = Reason;
  return 0;
}

void Visit::choose(Int Steps, bool Rough) {
  Asked.Rough = Rough;
  Chosen = predict(Inst, Steps, Asked);
  adoptTuned();
  Inst.Divides = Chosen.Best.Divides;
}

void Visit::adoptTuned() {
  if (const std::optional<Configuration> Winner = tunedChoice(Inst, Asked)) {
    Chosen.adopt(*Winner);
    Log.Tuned = true;
  }
}

/// Spends some of the steps on the tuner's trials, and returns how many.
Int Visit::tune(const stencilc_block &Block, Int First, Int Count) {
  const Choice Predicted = Chosen;
  Int Done = 0;
  while (const std::optional<Trial> Next =
             nextTrial(Inst, Asked, Count - Done)) {
    Chosen.adopt(Next->Setting);
    const double Start = secondsNow();
    computeAtOnce(Block, First + Done, Next->Steps);
    finishTrial(Inst, Asked, *Next, secondsNow() - Start);
    Shown.ran(Next->Steps);
    Done += Next->Steps;
    ++Log.Trials;
  }
  Chosen = Predicted;
  adoptTuned();
  if (Done && Log.Tuned)
    Log.Longest = Chosen.Best;
  return Done;
}

void Visit::compute(const stencilc_block &Block, Int First, Int Count) {
  const Int End = First + Count;
  if (settings().Tune && !Spread)
    First += tune(Block, First, Count);
  for (; First < End; First += Count) {
    Count = End - First;
    if (Spread)
      Count = Others->compute(First, Count);
    else
      computeAtOnce(Block, First, Count,
                    Inst.Region->convergence.stops ? 0 : Continued);
    Shown.ran(Count);
  }
}

void Visit::computeAtOnce(const stencilc_block &Block, Int First, Int Count,
                          Int Elapsed) {
  Int Tiled = 0;
  const Configuration &Best = Chosen.Best;
  if (!Best.sweeps() && (Count > 1 || Asked.Forced == Best.Strategy))
    Tiled = computeTiled(Inst, Block, Best, {First, First + Count}, Log.Spent,
                         Elapsed);
  sweep(Inst, Block, shapeOf(Chosen.Sweep), First + Tiled, Count - Tiled);
  Log.Steps[*Best.Strategy] += Tiled;
  Log.Steps[tiling::Sweep] += Count - Tiled;
  if (Count > Log.LongestSteps) {
    Log.LongestSteps = Count;
    Log.Longest = Best;
  }
}

/// Computes a step with its reductions, and returns the part of the grid that
/// decided the witness; or nothing, if the step must run as written.
std::optional<Box> Visit::fold(const stencilc_block &Block, Int Step,
                               stencilc_value *Into) {
  Box Deciding{};
  if (Spread) {
    Others->fold(Step, Into);
  } else {
    auto Now = Reduced;
    callAsProgram(
        0, Step, [&] { Inst.Region->control.reset(&Block, Step, Now.data()); });
    if (!Sums.runStep(
            *Inst.Region, Now.data(),
            [&](int Stage, bool InOrder) {
              const StageKernels &Own = Inst.Kernels.Stages[Stage];
              foldStage(Inst, Block, shapeOf(Chosen.Sweep), Step, Stage,
                        Inst.Space.domainAt(Stage, Step),
                        InOrder ? Own.inSourceOrder() : Own, Now.data(),
                        Deciding);
            },
            [&] { return surelyGoesOn(Inst, Block, Step, Now.data()); }))
      return std::nullopt;
    std::copy_n(Now.begin(), Inst.Region->reduction_count, Into);
  }
  ++Log.Steps[tiling::Sweep];
  Shown.ran(1);
  if (!Spread && Log.LongestSteps == 0) {
    Log.Longest.Threads = Chosen.Sweep.Threads;
    std::ranges::copy(shapeOf(Chosen.Sweep).Block,
                      Log.Longest.Tile.begin() + 1);
    Log.Longest.Tile[0] = 1;
  }
  return Deciding;
}

/// Runs the steps on the region's cluster, if it has one that can.
bool Visit::offload(Int Steps) {
  const stencilc_fpga *Cluster = Inst.Region->fpga;
  if (!Cluster)
    return false;
  const char *Failed = Cluster->run(Inst.Region, &Inst.Block, Steps, &Log.Fpga);
  if (Failed)
    Log.Reason = Failed;
  return !Failed;
}

/// Each step's reductions may end the loop. Steps that a witness shows not to
/// are tiled; the others are swept, and tell where to look for a witness.
Int Visit::runUntilStopped(Int Done, Int Steps) {
  const stencilc_region &Region = *Inst.Region;
  Log.LimitLine = Region.convergence.line;
  while (true) {
    const std::optional<Box> Deciding = fold(Inst.Block, Done, Reduced.data());
    if (!Deciding)
      return Done;
    ++Done;
    if (const ProgramArithmetic Counted;
        Done == Steps ||
        Region.convergence.stops(&Inst.Block, Done - 1, Reduced.data()))
      return Done;
    for (Int Sure = Chosen.Lookahead; Sure && Sure == Chosen.Lookahead;) {
      Sure = stepsThatGoOn(Inst, *Deciding, Done,
                           std::min(Chosen.Lookahead, Steps - Done - 1));
      compute(Inst.Block, Done, Sure);
      Done += Sure;
    }
  }
}

/// Binds and chooses. Returns the steps up to the next pause, or 0.
Int Visit::plan(Int Limit, std::span<const Box> Bounds) {
  const Box Before = Inst.Space.Hull;
  bindDomains(Inst, Bounds);
  const Int Steps = prepare(Limit);
  // Keeping the choice keeps the clock from deciding which kernels run.
  const bool Keeps = Continued && canRun(Inst, *Chosen.Best.Strategy) &&
                     std::ranges::equal(Before.lo, Inst.Space.Hull.lo) &&
                     std::ranges::equal(Before.hi, Inst.Space.Hull.hi);
  if (Steps > 0 && !Keeps) {
    Continued = 0;
    choose(Steps, maySkip(Steps));
  }
  return Steps;
}

/// How many of the steps to compute before control returns.
Int Visit::batchSteps(Int Steps) const {
  // A trap is taken when control returns. If output or a handler can show in
  // which step that was, it must be the very one.
  if (Trapped && (Inst.Region->control.host_reexecutes || hasHandler(SIGFPE)))
    return 1;
  const Configuration &C = Chosen.Best;
  return Batches.steps(Steps, Chosen.StepSeconds, C.sweeps() ? 1 : C.Tile[0]);
}

void Visit::holdSignals(Int Steps) {
  // Seconds that hide the cost of a team's start, and of many system calls.
  constexpr double WorthATeam = 100e-6, WorthAsking = 20e-3;
  // One thread's single step is never further from the scalars than the loop's.
  if (Steps == 1 && Chosen.Best.Threads == 1 && Chosen.Sweep.Threads == 1)
    return;
  const double Seconds = Chosen.StepSeconds * Steps;
  batchSignals().hold();
  if (Seconds > WorthAsking || Inst.Region->fpga)
    batchSignals().releaseUnhandled();
  if (!TeamHoldsSignals && Asked.Threads > 1 && Seconds > WorthATeam)
    TeamHoldsSignals = holdSignalsOnTeam(*Inst.Region->threads.openmp, true);
}

/// Runs one batch of at most `Steps` steps, and returns how many. Other ranks
/// have agreed to compute `Agreed` of them.
Int Visit::run(Int Steps, Int Limit, Int Agreed) {
  const stencilc_region &Region = *Inst.Region;
  const bool Folds = Region.reduction_count > 0;
  if (offload(Steps))
    return Steps;
  Chunk Next{Inst, Asked, Chosen, Steps, Limit};
  Int Done = skip(Steps, Others ? Others->gainOverSkipping(Next) : 1);
  if (std::exchange(Skip.paused, 0))
    return Done;
  const bool Jumped = Done > 0 && skipsSteps(Skip.used);
  if (settings().Tune && !Others && !Region.convergence.stops && !Trapped)
    Done += tune(Inst.Block, Done, Steps - Done - 1);

  Int End =
      std::min(Steps, Done + (Others ? Agreed : batchSteps(Steps - Done)));
  // A jump that left many steps is soon followed by the next.
  if (Jumped && End < Steps && !Region.convergence.stops)
    End = Done + 1;
  Next.Steps = End;
  Spread =
      Others && Others->begin(Next, Jumped ? Skip.used : STENCILC_ORIGINAL);
  Batches.begin(End - Done, End < Steps && !Jumped);
  if (Region.convergence.stops) {
    End = runUntilStopped(Done, End);
  } else {
    compute(Inst.Block, Done, End - Done - Folds);
    if (Folds)
      fold(Inst.Block, End - 1, Reduced.data());
  }
  if (std::exchange(Spread, false))
    Others->end(End, Reduced.data());
  if (Jumped || End < Next.Steps)
    Batches.cancel();
  Continued = End == Next.Steps && End < Steps && !Jumped ? Continued + End : 0;
  return End;
}

Int Visit::advance(const stencilc_value *Parameters, Int Limit,
                   std::span<const Box> Bounds, const Box &Rings, int Traps,
                   stencilc_value *ExitValues) {
  const stencilc_region &Region = *Inst.Region;
  Int Steps = 0;
  Trapped = Traps;
  Shown.expect(Limit);
  // Other ranks may have results that a handler must not miss.
  if (Others && Continued)
    batchSignals().hold();
  try {
    if (Inst.Space.Domains.empty())
      bindRegion(Inst, Region);
    Inst.Block.parameters = Parameters;
    Inst.Space.Periods = Rings;
    Inst.Scratch.reserve(Inst.Kernels.ScratchBytes, Asked.Threads);
    Steps = plan(Limit, Bounds);
  } catch (const std::bad_alloc &) {
    Steps = decline("out-of-memory");
  }
  const Int Agreed =
      Others ? Others->agree(Parameters, Steps ? batchSteps(Steps) : 0) : Steps;
  if (Agreed == 0)
    return 0;

  if (settings().Verify)
    Check.save(Inst, Steps);

  // The arrays change from here on, and nothing below can fail.
  holdSignals(Steps);
  Steps = run(Steps, Limit, Agreed);
  if (Steps == 0) {
    Check.discard();
    return decline("sum-order");
  }
  if (ControlRaised)
    countControl(Steps);
  if (Region.control.exit_values)
    callAsProgram(0, Steps - 1, [&] {
      Region.control.exit_values(&Inst.Block, Steps - 1, Reduced.data(),
                                 ExitValues);
    });
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    Log.Updates +=
        pointsIn(Inst, Stage, Steps / 2) * static_cast<double>(Steps);
  const std::optional<Int> Repeat = Check.rewind(Inst, Steps, Reduced.data());
  if (Repeat)
    raisedHere() = {};
  return Repeat.value_or(Steps);
}

void Visit::resume() {
  Batches.end();
  if (Others && batchSignals().anyPending()) {
    const RuntimeArithmetic Hidden;
    Others->gather();
  }
}

} // namespace stencilc::runtime
