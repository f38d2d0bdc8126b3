#include "frontend/model/GhostLayers.h"

#include "frontend/eval/Names.h"
#include "frontend/model/Normalise.h"
#include "frontend/model/Pieces.h"

#include <algorithm>

namespace stencilc::frontend {

constexpr int MaxGhostDepth = 4;

/// The size that is the number of a loop's iterations, but for a constant.
static Expr soleSizeOf(const NestLoop &Loop, SymbolTable &Symbols) {
  const Polynomial Extent = Loop.Hi - Loop.Lo;
  const ExprSet Atoms = Extent.atoms();
  if (Atoms.size() != 1 || Extent.coefficient(*Atoms.begin()) != 1)
    return nullptr;
  Expr Size = *Atoms.begin();
  Size = Size->Kind == Op::Convert ? Size->Operands[0] : Size;
  return Symbols.symbol(Size, Symbol::Form::Scalar) &&
                 isInteger(Size->ValueType)
             ? Size
             : nullptr;
}

/// Whether a size adds to the length of some stencil's loop, or is that of its
/// rows; and whether one
/// has it in its start or its subscripts.
static std::pair<bool, bool> usesOf(Expr Size, const std::vector<Nest> &Nests,
                                    SymbolTable &Symbols) {
  Expr Atom = ir::convert(Size, Type::I64);
  bool IsExtent = false, IsOffset = false;
  for (const Nest &Each : Nests) {
    const auto IsCell = [&](Expr Part) {
      return Part->Kind == Op::Lookup && !Symbols.isPointer(Part);
    };
    if (std::ranges::count_if(ir::nodesOf({Each.Action.Value}), IsCell) < 2)
      continue;
    IsOffset |= Each.Action.Address && contains(Each.Action.Address, Size);
    const Polynomial Stored =
        Each.Action.Address ? Expander(Symbols).modular(Each.Action.Address)
                            : 0;
    for (const NestLoop &Loop : Each.Loops) {
      const Polynomial Stride = Stored.coefficient(Loop.Counter);
      IsExtent |= Stride != 0 && Stride.with(Atom, 0) == 0;
      IsExtent |= typical(Symbols, (Loop.Hi - Loop.Lo).coefficient(Atom)) > 0;
      IsOffset |= Loop.Lo.coefficient(Atom) != 0;
    }
  }
  return {IsExtent, IsOffset};
}

/// The array at an address plus its first subscript, and then the subscripts
/// within the rows of a table.
static std::vector<Polynomial> levelsOf(Expr Address, SymbolTable &Symbols) {
  const Polynomial Sum = Expander(Symbols).modular(Address);
  for (Expr Atom : Sum.atoms())
    if (Atom->Kind == Op::Lookup && Symbols.isPointer(Atom)) {
      std::vector<Polynomial> Levels = levelsOf(Atom->Operands[0], Symbols);
      Levels.push_back(Sum.with(Atom, 0));
      return Levels;
    }
  return {Sum};
}

/// Whether the nest reads the array that it stores to in the other direction
/// along the loop; and whether it reads it far away.
static std::pair<bool, bool> copiesAlong(const Nest &Source, Expr Counter,
                                         RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  const std::vector<Polynomial> To = levelsOf(Source.Action.Address, Symbols);
  bool Reflects = false, Shifts = false;
  if (Source.Action.Value->Kind != Op::Lookup &&
      gridAddressesOf(Source, Context).size() > 2)
    return {};
  for (Expr Address : gridAddressesOf(Source, Context)) {
    const std::vector<Polynomial> From = levelsOf(Address, Symbols);
    if (From.size() != To.size() ||
        std::ranges::any_of((From[0] - To[0]).atoms(), [&](Expr Atom) {
          return Symbols.isPointer(Atom) || Symbols.depends(Atom) & OnStep;
        }))
      continue;
    for (size_t Level = 0; Level < To.size(); ++Level) {
      const Polynomial Stride = To[Level].coefficient(Counter);
      Reflects |= Stride != 0 && From[Level].coefficient(Counter) == 0 - Stride;
      Shifts |= !isNear(quotient(From[Level] - To[Level], Stride), 0);
    }
  }
  return {Reflects, Shifts};
}

void specialiseGhostDepth(const std::vector<Nest> &Nests,
                          RegionContext &Context) {
  ExprSet Extents;
  for (const Nest &Each : Nests)
    for (const NestLoop &Loop : Each.Loops) {
      Expr Size = soleSizeOf(Loop, Context.Symbols);
      if (!Size || !Each.Action.Address || Each.IsBulk ||
          Extents.contains(Size))
        continue;
      const auto [Reflects, Shifts] = copiesAlong(Each, Loop.Counter, Context);
      if (!Reflects && !Shifts)
        continue;
      const auto [IsExtent, IsOffset] = usesOf(Size, Nests, Context.Symbols);
      if (IsExtent)
        Extents.insert(Size);
      if (IsExtent || (!Reflects && !IsOffset))
        continue;
      Specialisation Depths{Size,
                            {},
                            refusal(Obstacle::RunTimeOffset, Each.Action.Where,
                                    "how far this copy reaches depends on '" +
                                        nameOf(Context.Symbols, Size) + "'")};
      for (int Depth = 1; Depth <= MaxGhostDepth; ++Depth)
        Depths.Values.push_back(ir::integer(Depth, Size->ValueType));
      Context.AdviceOnRefusal = Depths;
      refuse(Depths.Why);
    }
}

} // namespace stencilc::frontend
