#include "cpu/Chain.h"

#include "chain/Walker.h"
#include "core/Team.h"

#include <cmath>

namespace stencilc::runtime {
namespace {

/// One run of a group's tasks. Only the constructor allocates.
class GroupRun {
public:
  /// `Reduced` is null if the step leaves out its reductions.
  GroupRun(const Instance &Inst, const stencilc_block &Block,
           const chain::Schedule &Plan, const chain::Group &G, Int FirstStep,
           stencilc_value *Reduced)
      : Inst(Inst), Block(Block), Order(Plan.Order), G(G), FirstStep(FirstStep),
        Reduced(Reduced), Count(Inst.Region->reduction_count) {
    size_t MostParts = 0;
    for (const std::vector<chain::Part> &Parts : G.Parts)
      MostParts = std::max(MostParts, Parts.size());
    Walkers.reserve(Order.Bands);
    for (int Thread = 0; Thread < Order.Bands; ++Thread)
      Walkers.emplace_back(Plan.Asked, MostParts);
    if (Reduced)
      startReductions();
  }

  /// Tasks are taken in order, and wait only for earlier ones. So any number of
  /// threads will do.
  void run() {
    std::atomic<int> Taken = 0, Done = 0;
    onTeam(*Inst.Region, Order.Bands, [&](int Thread) {
      for (int Task = Taken++; Task < Order.count(); Task = Taken++) {
        if (!G.Parts[Task].empty()) {
          waitUntil([&] { return isPhaseOpen(Task, Done); });
          runTask(Task, Thread);
          ++Done;
        }
      }
    });
    for (size_t Link = 0; Link < Slots.size(); ++Link)
      if (Slots[Link] >= 0)
        finishReductions(Link);
  }

private:
  /// Whether `Done` counts all the tasks with work in the earlier phases.
  bool isPhaseOpen(int Task, int Done) const {
    return Done >= std::count_if(G.Parts.begin(),
                                 G.Parts.begin() + Order.phaseOf(Task),
                                 [](const auto &Own) { return !Own.empty(); });
  }

  const StageKernels &kernelsOf(int Link) const {
    return Inst.Kernels.Stages[G.Links[Link].Stage];
  }

  stencilc_value *partialOf(int Task, int Link) {
    return Slots.empty() || Slots[Link] < 0
               ? nullptr
               : &Partial[Task * ValuesPerTask + Slots[Link]];
  }

  void runTask(int Task, int Thread) {
    Walkers[Thread].run(G.Parts[Task], [&](int Link, const Box &Points) {
      const auto [Step, Stage] = G.Links[Link];
      stencilc_value *Own = partialOf(Task, Link);
      runKernel(Inst, Block,
                Own ? *kernelsOf(Link).AnyOrder : *Inst.update(Stage),
                {FirstStep + Step, Points, 0, Own, Inst.Scratch.of(Thread)});
    });
  }

  void startReductions() {
    constexpr size_t CacheLine = 64 / sizeof(stencilc_value);
    for (size_t Link = 0; Link < G.Links.size(); ++Link) {
      const bool Reduces = kernelsOf(Link).AnyOrder;
      Slots.push_back(Reduces ? static_cast<int>(ValuesPerTask) : -1);
      ValuesPerTask += Reduces ? Count : 0;
    }
    const size_t Used = ValuesPerTask;
    ValuesPerTask += CacheLine;
    Partial.resize(Order.count() * ValuesPerTask);
    for (int Task = 0; Task < Order.count(); ++Task)
      for (size_t Place = 0; Place < Used; ++Place) {
        const stencilc_reduction &Own = Inst.Region->reductions[Place % Count];
        Partial[Task * ValuesPerTask + Place] = Own.operation == STENCILC_SUM
                                                    ? identityOf(Own)
                                                    : Reduced[Place % Count];
      }
  }

  /// Combines the tasks' results in order. If only the source's order can tell
  /// the result the link runs again, as the last of its group may.
  void finishReductions(int Link) {
    const StageKernels &Kernels = kernelsOf(Link);
    std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Total;
    bool InDoubt = false;
    for (int Number = 0; Number < Count; ++Number) {
      const stencilc_reduction &Own = Inst.Region->reductions[Number];
      Total[Number] = Reduced[Number];
      for (int Task = 0; Task < Order.count(); ++Task)
        combineInto(Own, partialOf(Task, Link)[Number], Total[Number]);
      InDoubt |= Own.order_decides && !(std::fabs(Total[Number].f) > 0);
    }
    if (InDoubt && Kernels.SourceOrder)
      runKernel(Inst, Block, *Kernels.SourceOrder,
                {FirstStep, Inst.Space.Domains[G.Links[Link].Stage], 0, Reduced,
                 Inst.Scratch.of(0)});
    else
      std::copy_n(Total.begin(), Count, Reduced);
  }

  const Instance &Inst;
  const stencilc_block &Block;
  const chain::Tasks &Order;
  const chain::Group &G;
  const Int FirstStep;
  stencilc_value *const Reduced;
  const int Count;                    ///< Of the reductions.
  std::vector<chain::Walker> Walkers; ///< By thread.
  /// For each link, where its running values start among a task's; or -1.
  std::vector<int> Slots;
  size_t ValuesPerTask = 0;
  std::vector<stencilc_value> Partial;
};

/// False, with nothing computed, if the group is to be swept or memory ran out.
bool runGroup(const Instance &Inst, const stencilc_block &Block,
              const chain::Schedule &Plan, const chain::Group &G, Int FirstStep,
              stencilc_value *Reduced) try {
  if (G.Parts.empty())
    return false;
  const ProgramArithmetic Counted;
  GroupRun(Inst, Block, Plan, G, FirstStep, Reduced).run();
  return true;
} catch (const std::bad_alloc &) {
  return false;
}

std::shared_ptr<const chain::Schedule> scheduleOrNull(const Instance &Inst,
                                                      const Configuration &C,
                                                      Int Steps,
                                                      bool Reduces) try {
  return scheduleFor(Inst, chain::shapeOf(Inst, C, Steps, Reduces));
} catch (const std::bad_alloc &) {
  return nullptr;
}

} // namespace

Int computeChained(const Instance &Inst, const stencilc_block &Block,
                   const Configuration &C, const SweepShape &Swept,
                   Range Steps) {
  constexpr Int Tallest = 256;
  std::shared_ptr<const chain::Schedule> Plan;
  for (Int First = Steps.Lo; First < Steps.Hi; First += Plan->Asked.Steps) {
    const Int Height = std::min({C.Tile[0], Tallest, Steps.Hi - First});
    if (!Plan || Plan->Asked.Steps != Height)
      Plan = scheduleOrNull(Inst, C, Height, false);
    if (!Plan)
      return First - Steps.Lo;
    for (const chain::Group &G : Plan->Groups)
      if (!runGroup(Inst, Block, *Plan, G, First, nullptr))
        for (const auto [Step, Stage] : G.Links)
          sweepStage(Inst, Block, Swept, First + Step, Stage,
                     Inst.Space.Domains[Stage]);
  }
  return Steps.size();
}

ChainedStep::ChainedStep(const Instance &Inst, const stencilc_block &Block,
                         const Configuration &C, Int Step)
    : Inst(Inst), Block(Block), Step(Step),
      Plan(C.Chained ? scheduleOrNull(Inst, C, 1, true) : nullptr) {}

bool ChainedStep::takes(int Stage, stencilc_value *Reduced) {
  if (!Plan)
    return false;
  const std::vector<chain::Group> &Groups = Plan->Groups;
  while (NextGroup < Groups.size() && Groups[NextGroup].Links[0].Stage < Stage)
    ++NextGroup;
  if (NextGroup < Groups.size() && Groups[NextGroup].Links[0].Stage == Stage &&
      runGroup(Inst, Block, *Plan, Groups[NextGroup], Step, Reduced))
    NextStage = Groups[NextGroup].Links.back().Stage + 1;
  return Stage < NextStage;
}

} // namespace stencilc::runtime
