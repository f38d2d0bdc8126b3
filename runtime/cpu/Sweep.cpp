#include "cpu/Sweep.h"

#include "core/SweepParts.h"
#include "core/Team.h"
#include "core/Update.h"

#include <cmath>
#include <ranges>
#include <utility>

namespace stencilc::runtime {
namespace {

/// Blocks of the inner axes stream along the outermost one, from its end if
/// they go `Backwards`.
void runBlocked(const Instance &Inst, const stencilc_block &Block, int Stage,
                const SweepShape &Shape, const stencilc_work &Work,
                const Box &Whole, bool Backwards, int Axis = MaxAxes - 1) {
  const stencilc_stage &S = Inst.stages()[Stage];
  if (Axis < 0 || S.locate)
    return runUpdate(Inst, Block, Stage, Work, Whole);
  const Int Size = S.parallel_axes >> Axis & 1 ? Shape.Block[Axis] : Unbounded;
  stencilc_work Part = Work;
  const Int Extent = extentOf(Work.box, Axis);
  const Int Blocks = Extent <= Size ? 1 : ceilDiv(Extent, Size);
  for (Int Number = 0; Number < Blocks; ++Number) {
    const Int Lo =
        Work.box.lo[Axis] + Size * (Backwards ? Blocks - 1 - Number : Number);
    Part.box.lo[Axis] = Lo;
    Part.box.hi[Axis] = std::min(Lo + Size, Work.box.hi[Axis]);
    runBlocked(Inst, Block, Stage, Shape, Part, Whole, Backwards, Axis - 1);
  }
}

/// Counts the stages that this thread sweeps, and returns the first one's
/// number. Odd ones go backwards, so each starts where the one before ended and
/// finds that part of the grid in the cache, even in a loop that is entered on
/// every step.
Int countSweeps(Int Stages) {
  static thread_local Int Swept = 0;
  return std::exchange(Swept, Swept + Stages);
}

bool isOneBlock(const Instance &Inst, int Stage, const SweepShape &Shape) {
  const stencilc_stage &S = Inst.stages()[Stage];
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (Shape.Block[Axis] < extentOf(Inst.Space.Domains[Stage], Axis))
      return false;
  return Inst.update(Stage) && !S.locate && !moves(S) &&
         !Inst.Region->sets_errno && !isEmpty(Inst.Space.Domains[Stage]);
}

/// Whether vectors would save less than the calls of the kernels cost.
bool suitsScalarCode(const Instance &Inst) {
  constexpr Int ShortRow = 7, FewPoints = 24;
  return std::ranges::all_of(Inst.Space.Domains, [&](const Box &Domain) {
    const Int Row = extentOf(Domain, Inst.Region->axes - 1);
    return pointsIn(Domain) <= FewPoints ||
           (Row <= ShortRow && Row * 4 < Inst.Region->vector_bytes);
  });
}

/// On a tiny grid a step is no more than its calls, so it does nothing else.
void sweepWhole(const Instance &Inst, const stencilc_block &Block, Int First,
                Int Count) {
  if (stencilc_time_loop *const TimeLoop = Inst.Region->small_grids.time_loop;
      TimeLoop && !Inst.Divides && suitsScalarCode(Inst))
    return TimeLoop(&Block, Block.parameters, Block.arrays,
                    Inst.Space.Domains.data(), First, First + Count);
  const int Stages = Inst.Region->stage_count;
  stencilc_work Work = {First, Inst.Space.Domains[0], 0, nullptr,
                        Inst.Scratch.of(0)};
  if (Stages == 1) {
    stencilc_kernel *const Kernel = Inst.update(0)->kernel;
    for (; Work.step < First + Count; ++Work.step)
      Kernel(&Block, &Work);
    return;
  }
  for (; Work.step < First + Count; ++Work.step)
    for (int Stage = 0; Stage < Stages; ++Stage) {
      Work.box = Inst.Space.Domains[Stage];
      Inst.update(Stage)->kernel(&Block, &Work);
    }
}

struct alignas(64) Counter {
  Int Count; ///< Left uninitialised, since a team uses few of its counters.

  std::atomic_ref<Int> value() { return std::atomic_ref(Count); }
};

/// Whether `Value` takes the place of a running maximum or minimum.
bool beats(const stencilc_reduction &Reduction, stencilc_value Value,
           stencilc_value Running) {
  if (Reduction.operation == STENCILC_MINIMUM)
    std::swap(Value, Running);
  if (Reduction.type == STENCILC_SIGNED)
    return Value.i > Running.i;
  if (Reduction.type == STENCILC_UNSIGNED)
    return static_cast<unsigned long long>(Value.i) >
           static_cast<unsigned long long>(Running.i);
  return Value.f > Running.f;
}

/// Reduces a stage in slabs, each with running values of its own, and combines
/// them in order. Returns false, with `Reduced` unchanged, if only the source's
/// order can tell the result.
bool reduceInSlabs(const Instance &Inst, const stencilc_block &Block, int Stage,
                   const SweepShape &Shape, Int Step, const Box &Domain,
                   const StageKernels &Kernels, stencilc_value *Reduced,
                   Box &Deciding) {
  constexpr Int MostSlabs = 128, LeastPoints = 2048;
  const stencilc_region &Region = *Inst.Region;
  const stencilc_stage &S = Inst.stages()[Stage];
  const int Count = Region.reduction_count;
  const int Axis = axisToSplit(S, Domain, 8);
  const Int Slabs =
      Axis < 0 ? 1
               : std::clamp<Int>(pointsIn(Domain) / LeastPoints, 1,
                                 std::min(MostSlabs, extentOf(Domain, Axis)));
  auto SlabAt = [&](Int Slab) {
    return partOf(Domain, std::max(Axis, 0), Slab, Slabs);
  };
  using Values = std::array<stencilc_value, STENCILC_MAX_REDUCTIONS>;
  std::array<Values, MostSlabs> Partial;
  const Int Threads = std::min<Int>(Shape.Threads, Slabs);
  std::array<std::atomic_flag, MostSlabs> Taken{};
  onTeam(Region, Threads, [&](int Thread) {
    for (Int Turn = 0; Turn < Slabs; ++Turn) {
      const Int Slab = (Slabs * Thread / Threads + Turn) % Slabs;
      if (Taken[Slab].test_and_set())
        continue;
      for (int Number = 0; Number < Count; ++Number) {
        const stencilc_reduction &Reduction = Region.reductions[Number];
        Partial[Slab][Number] = Reduction.operation == STENCILC_SUM
                                    ? identityOf(Reduction)
                                    : Reduced[Number];
      }
      runKernel(Inst, Block, *Kernels.AnyOrder,
                {Step, SlabAt(Slab), 0, Partial[Slab].data(),
                 Inst.Scratch.of(Thread)});
    }
  });

  Values Total;
  for (int Number = 0; Number < Count; ++Number) {
    const stencilc_reduction &Reduction = Region.reductions[Number];
    Total[Number] = Reduced[Number];
    for (Int Slab = 0; Slab < Slabs; ++Slab) {
      if (Region.convergence.has_lookahead &&
          Number == Region.convergence.lookahead_reduction &&
          beats(Reduction, Partial[Slab][Number], Total[Number]))
        Deciding = SlabAt(Slab);
      combineInto(Reduction, Partial[Slab][Number], Total[Number]);
    }
    if (Kernels.SourceOrder && Reduction.order_decides &&
        !(std::fabs(Total[Number].f) > 0))
      return false;
  }
  std::copy_n(Total.begin(), Count, Reduced);
  return true;
}

/// Runs `Stages` stages one after another, starting at a stage of a step.
void runStages(const Instance &Inst, const stencilc_block &Block,
               const SweepShape &Shape, Int Step, int FirstStage, Int Stages,
               const Box *Only = nullptr) {
  const int Threads = std::min(Shape.Threads, MostSweepParts);
  // A thread takes its own parts first, which keeps them in its cache, and then
  // any that nobody has taken, so a slow or missing thread holds little up.
  const int Parts = partsOfSweep(Inst, Threads), Each = Parts / Threads;
  std::array<Counter, MostSweepParts> Taken;
  std::fill_n(Taken.begin(), Parts, Counter{});
  Counter Done{};
  const Int FirstSweep = countSweeps(Stages);
  onTeam(*Inst.Region, Threads, [&](int Thread) {
    Int Now = Step;
    int Stage = FirstStage;
    for (Int Turn = 0; Turn < Stages; ++Turn) {
      const stencilc_stage &S = Inst.stages()[Stage];
      const Box Domain = Only ? *Only : Inst.Space.domainAt(Stage, Now);
      const bool Backwards = (FirstSweep + Turn) % 2;
      for (int Offset = 0; Offset < Parts; ++Offset) {
        // Another thread's parts are taken from the end that it reaches last.
        const int Place = Backwards == (Offset < Each)
                              ? Each - 1 - Offset % Each
                              : Offset % Each;
        const int Part = (Thread + Offset / Each) % Threads * Each + Place;
        Int Expected = Turn;
        if (Taken[Part].value().load(std::memory_order_relaxed) != Turn ||
            !Taken[Part].value().compare_exchange_strong(Expected, Turn + 1))
          continue;
        const Box Share = shareOf(S, Domain, Part, Parts);
        if (Inst.update(Stage) && !isEmpty(Share))
          runBlocked(Inst, Block, Stage, Shape,
                     {Now, Share, 0, nullptr, Inst.Scratch.of(Thread)}, Domain,
                     Backwards);
        ++Done.value();
      }
      waitUntil([&] { return Done.value() >= (Turn + 1) * Parts; });
      if (++Stage == Inst.Region->stage_count) {
        Stage = 0;
        ++Now;
      }
    }
  });
}

} // namespace

stencilc_value identityOf(const stencilc_reduction &Reduction) {
  const bool Real =
      Reduction.type == STENCILC_FLOAT || Reduction.type == STENCILC_DOUBLE;
  return Real ? stencilc_value{.f = -0.0} : stencilc_value{.i = 0};
}

void combineInto(const stencilc_reduction &Reduction, stencilc_value Value,
                 stencilc_value &Running) {
  if (Reduction.operation != STENCILC_SUM) {
    if (beats(Reduction, Value, Running) ||
        (Reduction.order_decides && std::isnan(Value.f)))
      Running = Value;
  } else if (Reduction.type == STENCILC_DOUBLE ||
             Reduction.type == STENCILC_FLOAT) {
    Running.f += Value.f;
  } else {
    Running.i = static_cast<unsigned long long>(Running.i) + Value.i;
  }
}

void sweep(const Instance &Inst, const stencilc_block &Block,
           const SweepShape &Shape, Int First, Int Count) {
  if (Shape.Threads > 1)
    return runStages(Inst, Block, Shape, First, 0,
                     Count * Inst.Region->stage_count);
  const ProgramArithmetic Counted;
  if (std::ranges::all_of(
          std::views::iota(0, Inst.Region->stage_count),
          [&](int Stage) { return isOneBlock(Inst, Stage, Shape); }))
    return sweepWhole(Inst, Block, First, Count);
  for (Int Step = First; Step < First + Count; ++Step)
    for (int Stage = 0; Stage < Inst.Region->stage_count; ++Stage)
      if (const Box Domain = Inst.Space.domainAt(Stage, Step);
          Inst.update(Stage) && !isEmpty(Domain))
        runBlocked(Inst, Block, Stage, Shape,
                   {Step, Domain, 0, nullptr, Inst.Scratch.of(0)}, Domain,
                   countSweeps(1) % 2);
}

void sweepStage(const Instance &Inst, const stencilc_block &Block,
                const SweepShape &Shape, Int Step, int Stage,
                const Box &Points) {
  runStages(Inst, Block, Shape, Step, Stage, 1, &Points);
}

void reduceStage(const Instance &Inst, const stencilc_block &Block,
                 const SweepShape &Shape, Int Step, int Stage,
                 const Box &Points, const StageKernels &Kernels,
                 stencilc_value *Reduced, Box &Deciding) {
  const ProgramArithmetic Counted;
  if (isEmpty(Points))
    return;
  if (!Kernels.reducing())
    sweepStage(Inst, Block, Shape, Step, Stage, Points);
  else if (!Kernels.AnyOrder ||
           !reduceInSlabs(Inst, Block, Stage, Shape, Step, Points, Kernels,
                          Reduced, Deciding))
    runKernel(Inst, Block, *Kernels.SourceOrder,
              {Step, Points, 0, Reduced, Inst.Scratch.of(0)});
}

} // namespace stencilc::runtime
