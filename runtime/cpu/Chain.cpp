#include "cpu/Chain.h"

#include "core/Team.h"

#include <cmath>

namespace stencilc::runtime {
namespace {

/// The running values of the reductions, for each task and link of a group.
class GroupReductions {
public:
  /// `Reduced` has the values before the group.
  GroupReductions(const Instance &Inst, const chain::Group &G,
                  const stencilc_value *Reduced)
      : Reductions(Inst.Region->reductions, Inst.Region->reduction_count),
        Tasks(G.Parts.size()) {
    constexpr size_t CacheLine = 64 / sizeof(stencilc_value);
    std::vector<stencilc_value> OfTask;
    for (const chain::Link &Each : G.Links) {
      const bool Reduces = Inst.Kernels.Stages[Each.Stage].AnyOrder;
      Slots.push_back(Reduces ? static_cast<int>(OfTask.size()) : -1);
      for (size_t Number = 0; Reduces && Number < Reductions.size(); ++Number)
        OfTask.push_back(Reductions[Number].operation == STENCILC_SUM
                             ? identityOf(Reductions[Number])
                             : Reduced[Number]);
    }
    OfTask.resize(OfTask.size() + CacheLine);
    ValuesPerTask = OfTask.size();
    for (int Task = 0; Task < Tasks; ++Task)
      Values.insert(Values.end(), OfTask.begin(), OfTask.end());
  }

  /// Null for a link without reductions.
  stencilc_value *of(int Task, int Link) {
    return Slots[Link] < 0 ? nullptr
                           : &Values[Task * ValuesPerTask + Slots[Link]];
  }

  /// Combines a link's results with `Reduced`, in the order of the tasks. It
  /// refuses if the link `HasSourceOrder`, and only that can tell the result.
  bool combine(int Link, bool HasSourceOrder, stencilc_value *Reduced) {
    std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Total;
    for (size_t Number = 0; Number < Reductions.size(); ++Number) {
      Total[Number] = Reduced[Number];
      for (int Task = 0; Task < Tasks; ++Task)
        combineInto(Reductions[Number], of(Task, Link)[Number], Total[Number]);
      if (HasSourceOrder && Reductions[Number].order_decides &&
          !(std::fabs(Total[Number].f) > 0))
        return false;
    }
    std::copy_n(Total.begin(), Reductions.size(), Reduced);
    return true;
  }

private:
  std::span<const stencilc_reduction> Reductions;
  int Tasks;
  std::vector<int> Slots; ///< Where a link's values start among a task's.
  size_t ValuesPerTask = 0;
  std::vector<stencilc_value> Values;
};

/// Calls `Run(Runner, Group, FirstStep)` for each group of each band of steps,
/// and returns the steps that ran before memory ran out.
template <typename Function>
Int forEachGroup(const Instance &Inst, const Configuration &C, Range Steps,
                 chain::Reducing Reduces, const Function &Run) {
  constexpr Int Tallest = 256;
  std::optional<GroupRunner> Runner;
  for (Int First = Steps.Lo, Height; First < Steps.Hi; First += Height) {
    Height = std::min({C.Tile[0], Tallest, Steps.Hi - First});
    try {
      if (!Runner || Runner->schedule().Asked.Steps != Height)
        Runner.emplace(Inst, chain::shapeOf(Inst, C, Height, Reduces));
    } catch (const std::bad_alloc &) {
      return First - Steps.Lo;
    }
    for (const chain::Group &G : Runner->schedule().Groups)
      Run(*Runner, G, First);
  }
  return Steps.size();
}

} // namespace

GroupRunner::GroupRunner(const Instance &Inst, const chain::Shape &Asked)
    : Region(*Inst.Region), Plan(scheduleFor(Inst, Asked)) {
  Walkers.reserve(Asked.Bands);
  for (int Thread = 0; Thread < Asked.Bands; ++Thread)
    Walkers.emplace_back(Asked, Plan->MostParts);
}

// Tasks are taken in order, and wait only for earlier ones. So any number of
// threads will do.
void GroupRunner::run(const chain::Group &G, Kernel Compute,
                      std::span<StageFuser> Fusers) {
  const chain::Tasks &Order = Plan->Order;
  std::atomic<int> Taken = 0, Done = 0;
  onTeam(Region, Order.Bands, [&](int Thread) {
    for (int Task = Taken++; Task < Order.count(); Task = Taken++) {
      if (G.Parts[Task].empty())
        continue;
      const auto Earlier =
          std::count_if(G.Parts.begin(), G.Parts.begin() + Order.phaseOf(Task),
                        [](const auto &Parts) { return !Parts.empty(); });
      waitUntil([&] { return Done >= Earlier; });
      Walkers[Thread].run(G.Parts[Task], [&](int Link, const Box &Points) {
        Compute(Task, Link, Points, Thread);
      });
      if (!Fusers.empty())
        Fusers[Thread].finish();
      ++Done;
    }
  });
}

Int computeChained(const Instance &Inst, const stencilc_block &Block,
                   const Configuration &C, const SweepShape &Swept,
                   Range Steps) {
  std::vector<StageFuser> Fusers;
  try {
    Fusers = makeFusers(Inst, Block, C.Threads);
  } catch (const std::bad_alloc &) {
    return 0;
  }
  const auto Run = [&](GroupRunner &Runner, const chain::Group &G, Int First) {
    if (const auto [Step, Stage] = G.Links[0]; G.Links.size() == 1)
      return sweepStage(Inst, Block, Swept, First + Step, Stage,
                        Inst.Space.Domains[Stage]);
    Runner.run(
        G,
        [&](int, int Link, const Box &Points, int Thread) {
          const auto [Step, Stage] = G.Links[Link];
          Fusers[Thread].add(First + Step, Stage, Points);
        },
        Fusers);
  };
  return forEachGroup(Inst, C, Steps, chain::Reducing::No, Run);
}

Int runChained(const Instance &Inst, const Configuration &C, Range Steps,
               bool Reduce, tiling::BoxKernel Compute) {
  const auto Run = [&](GroupRunner &Runner, const chain::Group &G, Int First) {
    Runner.run(G, [&](int, int Link, const Box &Points, int Thread) {
      Compute(First + G.Links[Link].Step, G.Links[Link].Stage, Points, Thread);
    });
  };
  return forEachGroup(
      Inst, C, Steps,
      Reduce ? chain::Reducing::InAnyOrder : chain::Reducing::No, Run);
}

ChainedStep::ChainedStep(const Instance &Inst, const stencilc_block &Block,
                         const Configuration &C, Int Step)
    : Inst(Inst), Block(Block), Step(Step) {
  try {
    if (C.Chained)
      Runner.emplace(Inst,
                     chain::shapeOf(Inst, C, 1, chain::Reducing::AsSweeps));
  } catch (const std::bad_alloc &) {
    Runner.reset();
  }
}

bool ChainedStep::run(const chain::Group &G, stencilc_value *Reduced) try {
  GroupReductions Partial(Inst, G, Reduced);
  std::vector<StageFuser> Fusers =
      makeFusers(Inst, Block, Runner->schedule().Asked.Bands);
  const ProgramArithmetic Counted;
  Runner->run(
      G,
      [&](int Task, int Link, const Box &Points, int Thread) {
        const int Stage = G.Links[Link].Stage;
        const stencilc_variant *Reducing =
            Inst.Kernels.Stages[Stage].reducing();
        if (Reducing) {
          stencilc_value *Own = Partial.of(Task, Link);
          Fusers[Thread].finish();
          runKernel(
              Inst, Block, *Reducing,
              {Step, Points, 0, Own ? Own : Reduced, Inst.Scratch.of(Thread)});
        } else if (Inst.update(Stage)) {
          Fusers[Thread].add(Step, Stage, Points);
        }
      },
      Fusers);
  for (size_t Link = 0; Link < G.Links.size(); ++Link) {
    const int Stage = G.Links[Link].Stage;
    // A link that may have to run again is the last of its group.
    if (const stencilc_variant *InOrder =
            Inst.Kernels.Stages[Stage].SourceOrder;
        Partial.of(0, Link) && !Partial.combine(Link, InOrder, Reduced))
      runKernel(
          Inst, Block, *InOrder,
          {Step, Inst.Space.Domains[Stage], 0, Reduced, Inst.Scratch.of(0)});
  }
  return true;
} catch (const std::bad_alloc &) {
  return false;
}

bool ChainedStep::takes(int Stage, stencilc_value *Reduced) {
  if (!Runner)
    return false;
  const std::vector<chain::Group> &Groups = Runner->schedule().Groups;
  while (NextGroup < Groups.size() && Groups[NextGroup].Links[0].Stage < Stage)
    ++NextGroup;
  if (NextGroup < Groups.size())
    if (const chain::Group &G = Groups[NextGroup];
        G.Links[0].Stage == Stage && G.Links.size() > 1 && run(G, Reduced))
      NextStage = G.Links.back().Stage + 1;
  return Stage < NextStage;
}

} // namespace stencilc::runtime
