#include "frontend/model/Normalise.h"

#include "frontend/model/Blocks.h"
#include "frontend/model/ExtraComponents.h"
#include "frontend/model/FlatLoops.h"
#include "frontend/model/GhostLayers.h"
#include "frontend/model/Pieces.h"
#include "frontend/model/Reindex.h"
#include "frontend/model/RowEnds.h"

#include <algorithm>

namespace stencilc::frontend {

void enterNest(const Nest &Entered, RegionContext &Context) {
  Context.Builder.assume(Entered.Enabled, Entered.Action.Switches);
  Context.Builder.Where = Entered.Action.Where;
}

void forEachLoop(
    std::vector<Nest> &Nests,
    const std::function<void(std::vector<Nest> &, size_t)> &Change) {
  for (size_t Depth = 0; Depth < MaxLoopDepth; ++Depth) {
    std::vector<Nest> Done;
    for (auto First = Nests.begin(); First != Nests.end();) {
      const auto Shares = [&](const Nest &Other) {
        return std::min(First->Loops.size(), Other.Loops.size()) > Depth &&
               std::equal(First->Loops.begin(),
                          First->Loops.begin() + Depth + 1,
                          Other.Loops.begin());
      };
      const auto End = std::find_if_not(First + 1, Nests.end(), Shares);
      std::vector<Nest> Sharing(std::move_iterator{First},
                                std::move_iterator{End});
      if (Sharing[0].Loops.size() > Depth)
        Change(Sharing, Depth);
      std::ranges::move(Sharing, std::back_inserter(Done));
      First = End;
    }
    Nests = std::move(Done);
  }
}

/// Removes the tests that are known to hold. Returns false if one is known to
/// fail. A failure keeps its last test, which is its cause.
static bool dropKnownTests(Effect &Action) {
  const auto Is = [](bool Outcome) {
    return [Outcome](Expr Test) {
      const auto Value = ir::constantOf(bareTest(Test));
      return Value && (*Value != 0) == Outcome;
    };
  };
  if (std::ranges::any_of(Action.When, Is(false)))
    return false;
  if (Action.Kind != Effect::Form::Failure)
    std::erase_if(Action.When, Is(true));
  return true;
}

void copyForPieces(std::vector<Nest> &Sharing, size_t Count,
                   RegionContext &Context,
                   const std::function<void(Nest &, size_t)> &Restrict) {
  const int First = Context.PieceCount + 1;
  Context.PieceCount += Count;
  std::vector<Nest> Copies;
  for (size_t Piece = 0; Piece < Count; ++Piece)
    for (Nest Copy : Sharing) {
      enterNest(Copy, Context);
      Copy.Pieces[First] = First + Piece;
      Restrict(Copy, Piece);
      if (dropKnownTests(Copy.Action))
        Copies.push_back(std::move(Copy));
    }
  Sharing = std::move(Copies);
}

bool mayBeCut(const std::vector<Nest> &Sharing, size_t Depth,
              SymbolTable &Symbols) {
  const NestLoop &Loop = Sharing[0].Loops[Depth];
  return Loop.Stride == 1 &&
         !((depends(Symbols, Loop.Lo) | depends(Symbols, Loop.Hi)) & Varying) &&
         std::ranges::none_of(Sharing, [&](const Nest &Each) {
           return Each.IsBulk && Depth + 1 == Each.Loops.size();
         });
}

void cutLoop(std::vector<Nest> &Sharing, size_t Depth,
             const std::vector<Polynomial> &Cuts, RegionContext &Context,
             const std::function<void(Nest &, size_t)> &Restrict) {
  if (Cuts.empty())
    return;
  copyForPieces(
      Sharing, Cuts.size() + 1, Context, [&](Nest &Copy, size_t Turn) {
        NestLoop &Loop = Copy.Loops[Depth];
        const size_t Piece = Loop.Descending ? Cuts.size() - Turn : Turn;
        Loop.Lo = Piece == 0 ? Loop.Lo : Cuts[Piece - 1];
        Loop.Hi = Piece == Cuts.size() ? Loop.Hi : Cuts[Piece];
        Loop.IsCut = true;
        for (size_t Inner = Depth; Inner < Copy.Loops.size(); ++Inner)
          Copy.Loops[Inner].Piece = Copy.Pieces.rbegin()->second;
        Restrict(Copy, Piece);
      });
}

std::vector<Polynomial> addressesOf(const Nest &Source, SymbolTable &Symbols) {
  std::vector<Polynomial> All;
  Expander Expand(Symbols);
  if (Source.Action.Address)
    All.push_back(Expand.modular(Source.Action.Address));
  for (Expr Part : ir::nodesOf(expressionsOf(Source.Action)))
    if (Part->Kind == Op::Lookup)
      if (Polynomial Address = Expand.modular(Part->Operands[0]);
          std::ranges::find(All, Address) == All.end())
        All.push_back(std::move(Address));
  return All;
}

bool dividesByStride(const std::vector<Nest> &Sharing, size_t Depth,
                     RegionContext &Context) {
  const NestLoop &Loop = Sharing[0].Loops[Depth];
  return std::ranges::any_of(Sharing, [&](const Nest &Each) {
    return Each.Loops.size() > 1 &&
           std::ranges::any_of(
               ir::nodesOf(gridAddressesOf(Each, Context)), [&](Expr Part) {
                 const auto Parts = divisionOf(Part);
                 return Parts && !Parts->IsRemainder &&
                        Polynomial::of(Parts->Divisor) == Loop.Stride &&
                        contains(Parts->Dividend, Loop.Counter);
               });
  });
}

/// Removes each piece of a loop that has one iteration, so that its nests are
/// placed as edges are.
static void dropSingleIterations(std::vector<Nest> &Nests,
                                 RegionContext &Context) {
  std::erase_if(Nests, [](const Nest &Each) {
    return std::ranges::any_of(Each.Loops, [](const NestLoop &Loop) {
      return Loop.IsCut && Loop.Hi == Loop.Lo;
    });
  });
  for (Nest &Each : Nests) {
    ExprMap Values;
    std::erase_if(Each.Loops, [&](const NestLoop &Loop) {
      const bool IsSingle = Loop.IsCut && Loop.Hi == Loop.Lo + 1;
      if (IsSingle)
        Values[Loop.Counter] = Loop.Lo.expr();
      return IsSingle;
    });
    if (Values.empty())
      continue;
    enterNest(Each, Context);
    reindex(Each, Values, Context.Builder, Context.Symbols);
  }
  for (auto Each = Nests.begin(); Each != Nests.end();)
    Each = dropKnownTests(Each->Action) ? Each + 1 : Nests.erase(Each);
}

void normaliseNests(std::vector<Nest> &Nests, RegionContext &Context) {
  separateExtraComponents(Nests, Context);
  splitFlatLoops(Nests, Context);
  if (mergeBlocks(Nests, Context))
    splitFlatLoops(Nests, Context);
  splitByParity(Nests, Context);
  countRows(Nests, Context);
  specialiseGhostDepth(Nests, Context);
  if (!Context.Work.KeepsLoopsWhole) {
    cutAtTests(Nests, Context);
    cutAtRowEnds(Nests, Context);
  }
  dropSingleIterations(Nests, Context);
  for (Nest &Each : Nests) {
    enterNest(Each, Context);
    makeBox(Each, Context.Step, Context.Builder, Context.Symbols);
  }
  if (!Context.Work.KeepsLoopsWhole)
    boundByTests(Nests, Context);
}

} // namespace stencilc::frontend
