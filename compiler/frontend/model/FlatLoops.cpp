#include "frontend/model/FlatLoops.h"

#include "frontend/model/Normalise.h"
#include "frontend/model/Pieces.h"
#include "frontend/model/Reindex.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stencilc::frontend {
namespace {

/// The rows of a flat index, one of which starts at `Origin`.
struct FlatRows {
  Polynomial Length, Origin;
};

/// A flat index as a row, and a column that is near 0 and may be negative.
struct FlatPlace {
  Polynomial Row;
  int64_t Column = 0;
};

} // namespace

/// Guards that what is not known to be whole rows, or a few elements, is.
static FlatPlace placeOf(const Polynomial &Index, const Polynomial &Length,
                         RegionContext &Context) {
  const Polynomial Row = quotient(Index, Length);
  Polynomial Rest = Index - Row * Length;
  if (isNear(Rest, 0) || (Rest.constant() && Length.constant()))
    return {Row, Rest.constantTerm()};
  const int64_t Column =
      isNear(Rest.constantTerm(), 0) ? Rest.constantTerm() : 0;
  Rest = Rest - Column;
  const Polynomial More = divided(Rest, Length);
  Context.Builder.guard(
      ir::binary(Op::Equal, (More * Length).expr(), Rest.expr()),
      "partial-row");
  return {Row + More, Column};
}

/// Replaces loop `Depth` by one over these rows and one over whole columns. The
/// counters are numbered by depth afterwards.
static void splitAt(Nest &Flat, size_t Depth, const FlatRows &Rows,
                    const Polynomial &Lo, const Polynomial &Hi,
                    RegionContext &Context) {
  const NestLoop Whole = Flat.Loops[Depth];
  Flat.Loops.insert(Flat.Loops.begin() + Depth, Whole);
  ExprMap Values;
  for (size_t Number = 0; Number < Flat.Loops.size(); ++Number) {
    Expr Counter = Context.Symbols.counter(Number);
    Values[std::exchange(Flat.Loops[Number].Counter, Counter)] = Counter;
  }
  NestLoop &Row = Flat.Loops[Depth], &Column = Flat.Loops[Depth + 1];
  Row.Lo = Lo, Row.Hi = Hi;
  Column.Lo = 0, Column.Hi = Rows.Length;
  Values[Whole.Counter] =
      (Rows.Origin + Rows.Length * Polynomial::of(Row.Counter) +
       Polynomial::of(Column.Counter))
          .expr();
  // Loops of one source loop are comparable only if they are split alike.
  Row.Meaning = Column.Meaning = Values[Whole.Counter];
  reindex(Flat, Values, Context.Builder, Context.Symbols, Column.Counter);
}

void splitIntoRows(Nest &Flat, const std::vector<Polynomial> &Lengths,
                   RegionContext &Context) {
  Polynomial Elements = 1;
  for (const Polynomial &Length : Lengths) {
    Context.Builder.require(Length - 1, {}, "empty");
    Elements = Elements * Length;
  }
  for (const Polynomial &Length : Lengths) {
    const NestLoop Whole = Flat.Loops.back();
    const Polynomial Count = divided(Whole.Hi - Whole.Lo, Elements);
    Context.Builder.require(Count * Elements - (Whole.Hi - Whole.Lo), {},
                            "partial-row");
    splitAt(Flat, Flat.Loops.size() - 1, {Elements, Whole.Lo}, 0, Count,
            Context);
    Elements = divided(Elements, Length);
  }
}

/// Splits a loop that the nests share.
static void splitShared(std::vector<Nest> &Sharing, size_t Depth,
                        const FlatRows &Rows, RegionContext &Context) {
  const NestLoop Whole = Sharing[0].Loops[Depth];
  FlatPlace Start, End;
  for (Nest &Each : Sharing) {
    enterNest(Each, Context);
    Context.Builder.require(Rows.Length - 1, {}, "empty");
    Start = placeOf(Whole.Lo - Rows.Origin, Rows.Length, Context);
    End = placeOf(Whole.Hi - Rows.Origin, Rows.Length, Context);
    const Polynomial Lo = Start.Row + (Start.Column > 0),
                     Hi = End.Row - (End.Column < 0);
    for (const int64_t Column : {Start.Column, End.Column})
      if (Column != 0) {
        Context.Builder.require(Rows.Length - std::abs(Column), {}, "empty");
        Context.Builder.require(Hi - Lo, {}, "empty");
      }
    splitAt(Each, Depth, Rows, Lo - (Start.Column != 0), Hi + (End.Column != 0),
            Context);
  }
  const NestLoop Row = Sharing[0].Loops[Depth];
  std::vector<Polynomial> Cuts;
  if (Start.Column != 0)
    Cuts.push_back(Row.Lo + 1);
  if (End.Column != 0)
    Cuts.push_back(Row.Hi - 1);
  const auto InRow = [&](int64_t Column) {
    return Column < 0 ? Rows.Length + Column : Column;
  };
  cutLoop(Sharing, Depth, Cuts, Context, [&](Nest &Copy, size_t Piece) {
    if (Piece == 0 && Start.Column != 0)
      Copy.Loops[Depth + 1].Lo = InRow(Start.Column);
    if (Piece == Cuts.size() && End.Column != 0)
      Copy.Loops[Depth + 1].Hi = InRow(End.Column);
  });
}

/// The longest rows for which the nests take both the row and the column of the
/// counter: a quotient, and a remainder or the quotient's multiple.
static std::optional<FlatRows> rowsByDivision(const std::vector<Nest> &Sharing,
                                              size_t Depth,
                                              SymbolTable &Symbols) {
  const NestLoop &Loop = Sharing[0].Loops[Depth];
  std::vector<Expr> Roots;
  for (const Nest &Each : Sharing) {
    std::ranges::copy(expressionsOf(Each.Action), std::back_inserter(Roots));
    for (const NestLoop &Inner : Each.Loops)
      Roots.insert(Roots.end(), {Inner.Lo.expr(), Inner.Hi.expr()});
  }
  Expander Expand(Symbols);
  std::vector<std::pair<FlatRows, bool>> Uses; // With whether it is a column.
  const auto Note = [&](Expr Part, bool IsColumn) {
    const auto Parts = divisionOf(Part);
    if (!Parts || Symbols.depends(Parts->Divisor) & Varying ||
        (Symbols.depends(Part) & Varying) != Symbols.depends(Loop.Counter))
      return;
    const Polynomial Origin =
        Polynomial::of(Loop.Counter) - Expand.modular(Parts->Dividend);
    if ((Origin == 0 || Origin == Loop.Lo) &&
        ir::constantOf(Parts->Divisor).value_or(3) > 2)
      Uses.push_back({{Expand.modular(Parts->Divisor), Origin},
                      IsColumn || Parts->IsRemainder});
  };
  bool TestsColumn = false;
  for (Expr Part : ir::nodesOf(Roots)) {
    Note(Part, false);
    if (Part->Kind == Op::Select || ir::isComparison(Part->Kind))
      TestsColumn |= Part->Operands[0]->Kind == Op::Remainder;
    if (Part->Kind != Op::Subtract || !isInteger(Part->ValueType) ||
        !(Symbols.depends(Part) & Symbols.depends(Loop.Counter)))
      continue;
    const Polynomial Difference = Expand.modular(Part);
    for (Expr Atom : Difference.atoms())
      if (Difference.coefficient(Loop.Counter) == 1 &&
          typical(Symbols, Difference.coefficient(Atom)) < 0)
        Note(Atom->Kind == Op::Convert ? Atom->Operands[0] : Atom, true);
  }
  const auto Takes = [&](bool Column, const FlatRows &Rows) {
    return std::ranges::any_of(Uses, [&](const auto &Use) {
      return Use.second == Column && Use.first.Origin == Rows.Origin &&
             (exactQuotient(Rows.Length, Use.first.Length) ||
              exactQuotient(Use.first.Length, Rows.Length));
    });
  };
  // A test of the column finds the ends of rows, if the loop covers several.
  const auto HasEdges = [&](const FlatRows &Rows) {
    const auto Count = exactQuotient(Loop.Hi - Loop.Lo, Rows.Length);
    return TestsColumn && Sharing[0].Loops.size() == 1 && Count &&
           !isNear(Rows.Length, 0) && typical(Symbols, *Count) >= 3;
  };
  // Inside another loop, small constants pick colours or entries of a table.
  std::optional<FlatRows> Best;
  for (const auto &[Rows, IsColumn] : Uses)
    if ((Takes(!IsColumn, Rows) || HasEdges(Rows)) &&
        Rows.Length != Loop.Hi - Loop.Lo &&
        (Depth == 0 || !Rows.Length.constant() || Loop.Meaning) &&
        (!Rows.Length.constant() || !(Loop.Hi - Loop.Lo).constant() ||
         exactQuotient(Loop.Hi - Loop.Lo, Rows.Length) ||
         !isNear(Rows.Length, 0)) &&
        (!Best ||
         typical(Symbols, Rows.Length) > typical(Symbols, Best->Length)))
      Best = Rows;
  return Best;
}

/// The offsets, in iterations of the loop, of a nest's accesses from its first.
static std::vector<Polynomial> offsetsAlong(const Nest &Source, Expr Counter,
                                            SymbolTable &Symbols) {
  std::vector<Polynomial> Offsets;
  std::optional<Polynomial> First;
  for (Polynomial Address : addressesOf(Source, Symbols)) {
    const Polynomial Stride = Address.coefficient(Counter);
    for (Expr Atom : Address.atoms())
      if (Symbols.isPointer(Atom) || Symbols.depends(Atom) & Varying)
        Address = Address.with(Atom, 0);
    if (const auto Offset = exactQuotient(Address, Stride)) {
      First = First.value_or(*Offset);
      Offsets.push_back(*Offset - *First);
    }
  }
  return Offsets;
}

/// The distance to the nearest neighbours that are beyond any radius, if the
/// loop is far longer than that or has no known relation to it.
static std::optional<FlatRows>
rowsByNeighbours(const std::vector<Nest> &Sharing, size_t Depth,
                 SymbolTable &Symbols) {
  const NestLoop &Loop = Sharing[0].Loops[Depth];
  const Polynomial Extent = Loop.Hi - Loop.Lo;
  const bool IsAlone = Sharing[0].Action.Loops.size() == 1;
  if (!IsAlone && (Extent == 0 || Extent.Terms.rbegin()->first.size() < 2))
    return std::nullopt;
  std::vector<Polynomial> Far;
  bool HasNear = false;
  for (const Nest &Each : Sharing)
    for (const Polynomial &Offset : offsetsAlong(Each, Loop.Counter, Symbols)) {
      HasNear |= Offset != 0 && isNear(Offset, 0);
      if (!isNear(Offset, 0))
        Far.push_back(typical(Symbols, Offset) < 0 ? 0 - Offset : Offset);
    }
  if (Far.empty())
    return std::nullopt;
  const auto Size = [&](const Polynomial &P) { return typical(Symbols, P); };
  const Polynomial Nearest = std::ranges::min(Far, {}, Size);
  std::erase_if(Far, [&](const Polynomial &P) { return !isNear(P, Nearest); });
  std::ranges::sort(Far, {}, Size);
  Far.erase(std::ranges::unique(Far).begin(), Far.end());
  const Polynomial &Length = Far[Far.size() / 2];
  const Polynomial Count = quotient(Extent, Length);
  const Polynomial Rest = Extent - Count * Length;
  const bool IsMultiple =
      isNear(Rest, 0) && Size(Count) >= 3 &&
      (!Count.constant() || (IsAlone && (HasNear || Loop.Meaning)));
  const bool IsOfOwnSize = IsAlone && HasNear && Count.constant() &&
                           Rest.atoms().size() == 1 && Size(Rest) > MaxRadius &&
                           !Length.atoms().contains(*Rest.atoms().begin()) &&
                           !Length.constant();
  if (!IsMultiple && !IsOfOwnSize)
    return std::nullopt;
  return FlatRows{Length, isNear(Loop.Lo, quotient(Loop.Lo, Length) * Length)
                              ? 0
                              : Loop.Lo};
}

void splitFlatLoops(std::vector<Nest> &Nests, RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  // The loops that have been split. Another with much the same range is split
  // like them, though its own accesses do not say how.
  std::vector<std::pair<NestLoop, FlatRows>> Examples;
  const auto RowsOf = [&](const std::vector<Nest> &Sharing, size_t Depth) {
    auto Rows = rowsByDivision(Sharing, Depth, Symbols);
    Rows = Rows ? Rows : rowsByNeighbours(Sharing, Depth, Symbols);
    const NestLoop &Loop = Sharing[0].Loops[Depth];
    for (const auto &[Other, Known] : Examples)
      if (!Rows && Sharing[0].Loops.size() == 1 && isNear(Loop.Lo, Other.Lo) &&
          isNear(Loop.Hi, Other.Hi))
        Rows = Known;
    return Rows;
  };
  for (size_t Known = SIZE_MAX;
       std::exchange(Known, Examples.size()) != Examples.size();)
    forEachLoop(Nests, [&](std::vector<Nest> &Sharing, size_t Depth) {
      const NestLoop &Loop = Sharing[0].Loops[Depth];
      if (Loop.Stride != 1 || depends(Symbols, Loop.Lo) & Varying ||
          depends(Symbols, Loop.Hi) & Varying ||
          (Loop.Hi - Loop.Lo).constant().value_or(2) < 2 ||
          std::ranges::any_of(Sharing, [&](const Nest &Each) {
            return Each.Loops.size() == MaxLoopDepth ||
                   (Each.IsBulk && Depth + 1 == Each.Loops.size());
          }))
        return;
      if (const auto Rows = RowsOf(Sharing, Depth)) {
        Examples.emplace_back(Loop, *Rows);
        splitShared(Sharing, Depth, *Rows, Context);
      }
    });
}

/// The iterations of a loop with a stride.
static Polynomial tripsOf(const NestLoop &Loop, RegionContext &Context) {
  const Polynomial Span = Loop.Hi - Loop.Lo;
  const Polynomial Whole = quotient(Span, Loop.Stride);
  const Polynomial Rest = Span - Whole * Loop.Stride;
  if (!isNear(Rest, 0))
    return divided(Span + Loop.Stride - 1, Loop.Stride);
  const int64_t Extra = Rest.constantTerm();
  const Polynomial Room = Loop.Stride - (Extra > 0 ? Extra : 1 - Extra);
  if (Room.constant().value_or(0) < 0)
    return divided(Span + Loop.Stride - 1, Loop.Stride);
  Context.Builder.require(Room, {}, "empty");
  return Whole + (Extra > 0);
}

/// Whether a loop with a constant stride steps through rows: an inner loop runs
/// through the elements in between, or another nest has rows of that length.
static bool stepsByRows(const std::vector<Nest> &Sharing, size_t Depth,
                        const std::vector<Polynomial> &RowBytes,
                        SymbolTable &Symbols) {
  const NestLoop &Loop = Sharing[0].Loops[Depth];
  for (const Nest &Each : Sharing)
    for (const Polynomial &Address : addressesOf(Each, Symbols)) {
      const Polynomial Bytes = Address.coefficient(Loop.Counter);
      if (Bytes != 0 &&
          (std::ranges::count(RowBytes, Bytes * Loop.Stride) ||
           std::any_of(Each.Loops.begin() + Depth + 1, Each.Loops.end(),
                       [&](const NestLoop &Inner) {
                         return Address.coefficient(Inner.Counter) == Bytes;
                       })))
        return true;
    }
  return false;
}

/// Whether each iteration stores to several channels of a cell, and no sweep
/// takes that array's elements one by one.
static bool stepsByCells(const std::vector<Nest> &Sharing, const NestLoop &Loop,
                         const std::set<Expr> &ByElements,
                         SymbolTable &Symbols) {
  std::vector<Polynomial> Stores;
  for (const Nest &Each : Sharing)
    if (Each.Action.Address &&
        !ByElements.contains(arrayAt(Each.Action.Address, Symbols)))
      Stores.push_back(Expander(Symbols).modular(Each.Action.Address));
  return std::ranges::any_of(Stores, [&](const Polynomial &Address) {
    const Polynomial Bytes = Address.coefficient(Loop.Counter);
    return Bytes != 0 && std::ranges::count(Stores, Address + Bytes) > 0;
  });
}

/// The arrays that some nest with the most loops runs through with no stride.
static std::set<Expr> arraysByElements(const std::vector<Nest> &Nests,
                                       RegionContext &Context) {
  size_t Most = 0;
  for (const Nest &Each : Nests)
    Most = std::max(Most, Each.Loops.size());
  std::set<Expr> Arrays;
  for (const Nest &Each : Nests)
    if (Each.Loops.size() == Most && Each.Loops.back().Stride == 1)
      for (Expr Address : gridAddressesOf(Each, Context))
        Arrays.insert(arrayAt(Address, Context.Symbols));
  return Arrays;
}

/// The bytes by which the outer loops of nests advance their addresses.
static std::vector<Polynomial> rowBytesOf(const std::vector<Nest> &Nests,
                                          SymbolTable &Symbols) {
  std::vector<Polynomial> All;
  for (const Nest &Each : Nests)
    for (const Polynomial &Address : addressesOf(Each, Symbols))
      for (const NestLoop &Loop : Each.Loops)
        if (const Polynomial Bytes =
                Address.coefficient(Loop.Counter) * Loop.Stride;
            Each.Loops.size() > 1 &&
            (Loop.Stride == 1 || !isNear(Loop.Stride, 0)) &&
            !std::ranges::count(All, Bytes))
          All.push_back(Bytes);
  return All;
}

void countRows(std::vector<Nest> &Nests, RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  if (std::ranges::all_of(Nests, [](const Nest &Each) {
        return std::ranges::all_of(
            Each.Loops, [](const NestLoop &Loop) { return Loop.Stride == 1; });
      }))
    return;
  const std::vector<Polynomial> RowBytes = rowBytesOf(Nests, Symbols);
  const std::set<Expr> ByElements = arraysByElements(Nests, Context);
  forEachLoop(Nests, [&](std::vector<Nest> &Sharing, size_t Depth) {
    const NestLoop Whole = Sharing[0].Loops[Depth];
    if (Whole.Stride == 1 || depends(Symbols, Whole.Stride) & Varying ||
        depends(Symbols, Whole.Hi - Whole.Lo) & Varying)
      return;
    // Two stores at every second point are as likely a loop unrolled by hand.
    const Polynomial Span = Whole.Hi - Whole.Lo;
    const bool MayBeCells =
        Depth + 1 == Sharing[0].Loops.size() &&
        (Whole.Stride != 2 || (!Span.constant() && exactQuotient(Span, 2)));
    if (Whole.Stride.constant() && !dividesByStride(Sharing, Depth, Context) &&
        !(Whole.Stride != 2 &&
          stepsByRows(Sharing, Depth, RowBytes, Symbols)) &&
        !(MayBeCells && stepsByCells(Sharing, Whole, ByElements, Symbols)))
      return;
    for (Nest &Each : Sharing) {
      enterNest(Each, Context);
      NestLoop &Loop = Each.Loops[Depth];
      const Polynomial Trips = tripsOf(Whole, Context);
      const Polynomial Lowest = Whole.Descending
                                    ? Whole.Hi - 1 - (Trips - 1) * Whole.Stride
                                    : Whole.Lo;
      Loop.Lo = 0, Loop.Hi = Trips, Loop.Stride = 1;
      Loop.Meaning =
          (Lowest + Whole.Stride * Polynomial::of(Loop.Counter)).expr();
      reindex(Each, {{Loop.Counter, Loop.Meaning}}, Context.Builder, Symbols);
    }
  });
}

} // namespace stencilc::frontend
