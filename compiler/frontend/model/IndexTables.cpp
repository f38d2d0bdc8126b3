#include "frontend/model/IndexTables.h"

#include "frontend/eval/Names.h"
#include "frontend/model/Sizes.h"

#include <algorithm>
#include <bit>

namespace stencilc::frontend {
namespace {

/// The most entries at each end of a table that may depart from its line.
constexpr int64_t MaxEdgeEntries = 8;

/// A polynomial, with its value in the trial run.
struct Tried {
  Polynomial Formula;
  int64_t Number = 0;
};

/// The entries that one sweep reads, as the trial run has them.
struct TableSample {
  Polynomial Base; ///< The address of the entry for counter 0.
  Tried Lo, Hi;
  std::vector<int64_t> Entries;
};

class TableFinder {
public:
  TableFinder(const Trace &Step, Recurrences &Evolution, const SetUp &Before,
              SymbolTable &Symbols)
      : Step(Step), Evolution(Evolution), Before(Before), Symbols(Symbols) {}

  /// The formula for a read, or null. Adds to the effect what it assumes.
  Expr formulaOf(Expr Read, Effect &Action) {
    for (const int Loop : Action.Loops)
      if (const auto Sample = sample(Read, Step.Sweeps[Loop]))
        return fit(*Sample, Read, Step.Sweeps[Loop].Counter, Action);
    return nullptr;
  }

private:
  std::optional<Tried> tried(const Polynomial &P) {
    Expr Resolved = Evolution.resolve(P.expr());
    const auto Number = Symbols.depends(Resolved) & Varying
                            ? std::nullopt
                            : Before.numberOf(Resolved, Symbols);
    return Number ? std::optional(Tried{P, *Number}) : std::nullopt;
  }

  std::optional<TableSample> sample(Expr Read, const Sweep &Range) {
    constexpr int64_t MostEntries = 1 << 16;
    const int Size = sizeOf(Read->ValueType);
    Expander Expand(Symbols);
    const Polynomial Address = Expand.modular(Read->Operands[0]);
    if (Address.coefficient(Range.Counter) != Size)
      return std::nullopt;
    const auto Base = tried(Address.with(Range.Counter, 0));
    const auto Lo = tried(Expand.exact(Range.Lo));
    const auto Hi = tried(Expand.exact(Range.Hi));
    if (!Base || !Lo || !Hi || Hi->Number - Lo->Number < 3 ||
        Hi->Number - Lo->Number > MostEntries)
      return std::nullopt;
    Checks = Expand.Checks;
    TableSample Sample{Base->Formula, *Lo, *Hi, {}};
    for (int64_t Index = Lo->Number; Index < Hi->Number; ++Index) {
      const auto Entry = Before.at(Base->Number + Index * Size);
      if (!Entry)
        return std::nullopt;
      Sample.Entries.push_back(Entry->Number);
    }
    return Sample;
  }

  /// A slope is a small constant, or else a size plus a small constant.
  std::optional<Polynomial> slopeOf(int64_t Number) {
    if (std::abs(Number) <= MaxRadius)
      return Number;
    std::optional<Polynomial> Best;
    for (Expr Size : sizesOf(Step, Evolution, Symbols))
      if (const auto Value = Before.numberOf(Size, Symbols);
          Value && std::abs(Number - *Value) <
                       (Best ? std::abs(Best->constantTerm()) : MaxEdgeEntries))
        Best = Polynomial::of(Size) + (Number - *Value);
    return Best;
  }

  /// A value of the counter, counted from the nearer end of its range.
  static std::optional<Polynomial> nearEnd(int64_t Number,
                                           const TableSample &Sample) {
    const Tried &End = 2 * Number < Sample.Lo.Number + Sample.Hi.Number
                           ? Sample.Lo
                           : Sample.Hi;
    if (std::abs(Number - End.Number) > 2 * MaxEdgeEntries)
      return std::nullopt;
    return End.Formula + (Number - End.Number);
  }

  /// The entries must lie on the line `Slope * (i + Shift) + Rest`, but for a
  /// few at the ends, which have the values of other places near an end.
  Expr fit(const TableSample &Sample, Expr Read, Expr Counter, Effect &Action) {
    const std::vector<int64_t> &Entries = Sample.Entries;
    const int64_t Count = std::ssize(Entries), Middle = (Count - 1) / 2;
    const int64_t Rise = Entries[Middle + 1] - Entries[Middle];
    const auto Slope = Rise > 0 ? slopeOf(Rise) : std::nullopt;
    if (!Slope)
      return nullptr;
    const int64_t Start = Entries[Middle] - Rise * (Sample.Lo.Number + Middle);
    const int64_t Rest = (Start % Rise + Rise) % Rise;
    const int64_t Shift = (Start - Rest) / Rise;
    const auto IsOnLine = [&](int64_t Index) {
      return Entries[Index] == Start + Rise * (Sample.Lo.Number + Index);
    };
    int64_t First = Middle, End = Middle;
    while (First > 0 && IsOnLine(First - 1))
      --First;
    while (End < Count && IsOnLine(End))
      ++End;
    if (std::max(First, Count - End) > MaxEdgeEntries ||
        std::max(std::abs(Shift), Rest) > MaxRadius)
      return nullptr;

    const auto OnLine = [&](const Polynomial &At) {
      return (*Slope * At + Rest).expr();
    };
    const int Size = sizeOf(Read->ValueType);
    const Polynomial &Lo = Sample.Lo.Formula, &Hi = Sample.Hi.Formula;
    IndexTable Table{(Sample.Base + Lo * Size).expr(),
                     (Hi - Lo).expr(),
                     Read->ValueType,
                     {}};
    Checks.push_back(Hi - Lo - First - (Count - End));
    for (const Polynomial &Check : Checks)
      for (const Polynomial &Corner :
           atCorners(Check, {{Counter, {Lo, Hi - 1}}}))
        Table.Holds.push_back(
            ir::binary(Op::GreaterEqual, Corner.expr(), ir::integer(0)));
    const auto Require = [&](const Polynomial &From, const Polynomial &Length,
                             Expr Value) {
      Table.Holds.push_back(ir::call(
          "stencilc_table_counts",
          {ir::convert((Sample.Base + From * Size).expr(), Type::Pointer),
           ir::integer(isSigned(Read->ValueType) ? -Size : Size), Length.expr(),
           Value, Slope->expr()},
          Type::I32));
    };
    Require(Lo + First, Hi - Lo - First - (Count - End),
            OnLine(Lo + First + Shift));
    Expr Formula = OnLine(Polynomial::of(Counter) + Shift);
    for (int64_t Index = 0; Index < Count; ++Index) {
      if (Index >= First && Index < End)
        continue;
      const Polynomial At = Index < First ? Lo + Index : Hi - (Count - Index);
      const auto Target = nearEnd((Entries[Index] - Rest) / Rise, Sample);
      if (!Target || (Entries[Index] - Rest) % Rise != 0)
        return nullptr;
      Require(At, 1, OnLine(*Target));
      Formula = ir::select(ir::binary(Op::Equal, Counter, At.expr()),
                           OnLine(*Target), Formula);
    }
    if (Symbols.depends(Evolution.resolve(allOf(Table.Holds))) & Varying)
      return nullptr;
    Action.Tables.push_back(std::move(Table));
    return exactly(Formula, Read->ValueType);
  }

  const Trace &Step;
  Recurrences &Evolution;
  const SetUp &Before;
  SymbolTable &Symbols;
  std::vector<Polynomial> Checks; ///< For the last sample's polynomials.
};

/// The reads of integers that nothing writes, in the subscripts of arrays that
/// are written or have several axes.
ExprSet readsInSubscripts(const Trace &Step, Recurrences &Evolution,
                          SymbolTable &Symbols) {
  std::vector<Expr> Addresses;
  for (const Effect &Each : Step.Effects)
    if (Each.Address)
      Addresses.push_back(Each.Address);
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (Part->Kind == Op::Lookup &&
        Symbols.depends(Part->Operands[0]) & OnRead &&
        (std::popcount(Symbols.depends(Part) & OnCounters) > 1 ||
         Evolution.isWritten(Evolution.resolve(Part->Operands[0]))))
      Addresses.push_back(Part->Operands[0]);
  ExprSet Reads;
  for (Expr Part : ir::nodesOf(Addresses))
    if (Part->Kind == Op::Lookup && isInteger(Part->ValueType) &&
        !Symbols.isPointer(Part) && Symbols.depends(Part) & OnCounters &&
        !Evolution.isWritten(Evolution.resolve(Part->Operands[0])))
      Reads.insert(Part);
  return Reads;
}

} // namespace

void replaceIndexTables(Trace &Step, Recurrences &Evolution,
                        const std::function<const SetUp *()> &Before,
                        SymbolTable &Symbols) {
  const ExprSet Reads = readsInSubscripts(Step, Evolution, Symbols);
  // The tables of a list of points beside the sweeps need no formula.
  size_t Depth = 0;
  for (const Effect &Each : Step.Effects)
    Depth = std::max(Depth, Each.Loops.size());
  for (Effect &Each : Step.Effects) {
    if (Reads.empty() || Each.Loops.size() < Depth)
      continue;
    Rewriter Replace([&](Expr E, Rewriter &) -> Expr {
      if (!Reads.contains(E) || !Before())
        return nullptr;
      return TableFinder(Step, Evolution, *Before(), Symbols)
          .formulaOf(E, Each);
    });
    for (Expr *Part : {&Each.Address, &Each.Value, &Each.Update})
      *Part = Replace(*Part);
    std::ranges::transform(Each.When, Each.When.begin(), std::ref(Replace));
  }
}

static void guardTablesOf(const Effect &Action, RegionContext &Context) {
  RegionBuilder &Builder = Context.Builder;
  const auto Resolved = [&](Expr E) {
    return Expander(Context.Symbols).modular(Context.Evolution.resolve(E));
  };
  for (const IndexTable &Table : Action.Tables) {
    Builder.assume(Context.Evolution.resolve(allOf(Action.Switches)));
    for (Expr Test : Table.Holds)
      Builder.guard(Context.Evolution.resolve(Test), "index-table");
    Expr Root = Context.Symbols.rooted(Table.First).Root;
    ir::Buffer Added{Root ? nameOf(Context.Symbols, Root) : "a table",
                     Table.Element, Builder.pointer(Resolved(Table.First))};
    Added.LookupBytes =
        Builder.index(Resolved(Table.Count) * sizeOf(Table.Element));
    if (std::ranges::none_of(Builder.Region.Buffers,
                             [&](const ir::Buffer &Other) {
                               return Other.Base == Added.Base &&
                                      Other.LookupBytes == Added.LookupBytes;
                             }))
      Builder.Region.Buffers.push_back(Added);
  }
}

void guardIndexTables(RegionContext &Context) {
  for (const Effect &Each : Context.Step.Effects)
    guardTablesOf(Each, Context);
  Context.Builder.assume(nullptr);
}

} // namespace stencilc::frontend
