#include "frontend/eval/Spares.h"

#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

constexpr size_t MaxSpares = 32;
constexpr int64_t PointerBytes = 8, LimitOffset = 2 * PointerBytes;

/// The call site's variables, which are the same for every loop.
struct SpareVariables {
  Layout Member, Triple;
  std::array<Variable, MaxSpares> All;

  SpareVariables() {
    Member.Kind = Layout::Form::Scalar;
    Member.Scalar = Type::Pointer;
    Member.Size = PointerBytes;
    Triple.Kind = Layout::Form::Record;
    for (const char *Name :
         {"stencilc_first", "stencilc_last", "stencilc_limit"}) {
      Triple.Fields.push_back({Name, Triple.Size, &Member});
      Triple.Size += PointerBytes;
    }
    for (size_t Number = 0; Number < MaxSpares; ++Number) {
      Variable &Each = All[Number];
      Each.Name = Each.Spelling = ir::cat("stencilc_spare", Number);
      Each.TypeLayout = &Triple;
      Each.Scope = {0, SIZE_MAX};
      Each.Escapes = true;
    }
  }
};

Expr pointerOf(const Spare &Block, int64_t Offset, SymbolTable &Symbols) {
  return Symbols.scalar(Symbols.address(*Block.Var), Offset, Type::Pointer);
}

/// The scalars that end the step with this value.
std::vector<Expr> holdersOf(Expr Value, const Trace &Step) {
  std::vector<Expr> Holders;
  for (const auto &[Scalar, Next] : Step.Next)
    if (Next == Value)
      Holders.push_back(Scalar);
  return Holders;
}

/// Vectors own their blocks, and only a vector holds a block's limit. So the
/// limits pass from the spare along a chain of vectors, and the last of those
/// has lost its block: a destructor or an assignment has freed it.
void settleVector(Spare &Block, Trace &Step, SymbolTable &Symbols) {
  Expr Own = pointerOf(Block, LimitOffset, Symbols), Lost = Own;
  for (size_t Links = 0; Links <= Step.Next.size(); ++Links) {
    const std::vector<Expr> Holders = holdersOf(Lost, Step);
    if (Holders.empty())
      break;
    Lost = Holders[0];
  }
  const Symbol &Limit = *Symbols.symbol(Lost);
  for (int64_t Offset = 0; Offset <= LimitOffset; Offset += PointerBytes) {
    Expr Old = Symbols.scalar(Limit.Root, Limit.Offset - LimitOffset + Offset,
                              Type::Pointer);
    Step.Freed.erase(Old);
    if (Lost != Own)
      Step.Next[pointerOf(Block, Offset, Symbols)] = Old;
  }
}

/// The call site must ask the allocator for the size of the old block, so that
/// has to be the very block that this step frees.
void settleBlock(Spare &Block, Trace &Step, SymbolTable &Symbols) {
  Expr Own = pointerOf(Block, 0, Symbols);
  if (Block.Array || Step.Freed.erase(Own))
    return;
  // A block to which no pointer outlives the step is leaked, and so a
  // temporary.
  if (std::ranges::none_of(Step.Next, [&](const auto &Entry) {
        return partsOutsideReads(Entry.second).contains(Own);
      }))
    return;
  for (Expr Holder : holdersOf(Own, Step))
    if (std::ranges::none_of(Step.SideExits, &SideExit::LeavesLoop) &&
        Step.Freed.erase(Holder)) {
      Step.Next[Own] = Block.TradesWith = Holder;
      return;
    }
  refuse(Obstacle::ScratchArray, Block.Where,
         "the step neither frees this block, nor the one that it replaces");
}

} // namespace

Expr addSpare(Trace &Step, Expr Bytes, const Node &Allocation,
              SymbolTable &Symbols) {
  static const SpareVariables Variables;
  if (Step.Spares.size() == MaxSpares)
    refuse(Obstacle::ManyAllocations, Allocation.Where,
           ir::cat("a step allocates more than ", MaxSpares, " arrays"));
  if (Symbols.depends(Bytes) & ~OnScalar)
    refuse(Obstacle::ScratchArray, Allocation.Where,
           "the size of this array is not known when the step starts");
  const Variable &Var = Variables.All[Step.Spares.size()];
  Step.Spares.push_back({.Var = &Var,
                         .Bytes = Bytes,
                         .IsVector = Allocation.AllocatesVector,
                         .Array = Allocation.Var,
                         .Where = Allocation.Where});
  return Symbols.address(Var);
}

void freeBlock(Trace &Step, Expr Block, const Node &Free,
               SymbolTable &Symbols) {
  if (Free.FreesOnlyTemporary &&
      std::ranges::none_of(Step.Spares, [&](const Spare &Each) {
        return pointerOf(Each, 0, Symbols) == Block;
      }))
    refuse(Obstacle::ScratchArray, Free.Where,
           "the size of the array that this deletes is not known");
  Step.Freed.insert({Block, Free.Where});
}

Expr spareFor(const Variable &Array, const Trace &Step, SymbolTable &Symbols) {
  const auto Block =
      std::find_if(Step.Spares.rbegin(), Step.Spares.rend(),
                   [&](const Spare &Each) { return Each.Array == &Array; });
  return Block == Step.Spares.rend() ? nullptr : pointerOf(*Block, 0, Symbols);
}

bool needsSpare(const Variable &Local) {
  constexpr int64_t MostBytesAsScalars = 256;
  const Layout &Object = *Local.TypeLayout;
  return Local.Bytes || (Object.Kind == Layout::Form::Array &&
                         Object.Size > MostBytesAsScalars && !Local.Constant &&
                         Object.Inner->Size > 1);
}

void settleSpares(Trace &Step, SymbolTable &Symbols) {
  for (Spare &Block : Step.Spares)
    (Block.IsVector ? settleVector : settleBlock)(Block, Step, Symbols);
  if (!Step.Freed.empty())
    refuse(Obstacle::ScratchArray, Step.Freed.begin()->second,
           "the step frees a block, and allocates none in its place");
}

} // namespace stencilc::frontend
