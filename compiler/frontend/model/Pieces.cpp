#include "frontend/model/Pieces.h"

#include "frontend/model/Normalise.h"
#include "frontend/model/Reindex.h"

#include <algorithm>

namespace stencilc::frontend {

constexpr size_t MaxCuts = 4;

namespace {

/// A test that holds from `At` upwards, or else only below it.
struct Threshold {
  Polynomial At;
  bool HoldsAbove = false;
  std::vector<Polynomial> Checks; ///< As `Expander::Checks`.
};

} // namespace

std::vector<Expr> gridAddressesOf(const Nest &Source, RegionContext &Context) {
  std::vector<Expr> All;
  if (Source.Action.Address)
    All.push_back(Source.Action.Address);
  for (Expr Part : ir::nodesOf(expressionsOf(Source.Action)))
    if (Part->Kind == Op::Lookup &&
        Context.Evolution.isWritten(Part->Operands[0]))
      All.push_back(Part->Operands[0]);
  return All;
}

/// The dividend of a parity, if it is linear and moves with some counter.
static std::optional<Polynomial> parityOf(Expr E, SymbolTable &Symbols) {
  const auto Bit = E->Kind == Op::Convert ? std::nullopt : residueOf(E);
  if (!Bit || Bit->Modulus != 2 || !(Symbols.depends(E) & OnCounters))
    return std::nullopt;
  Polynomial Dividend = Expander(Symbols).modular(Bit->Dividend);
  for (Expr Atom : Dividend.atoms())
    if (Symbols.depends(Atom) & Varying &&
        ((Atom != ir::step() && !Symbols.symbol(Atom, Symbol::Form::Counter)) ||
         !Dividend.coefficient(Atom).constant()))
      return std::nullopt;
  return Dividend;
}

/// A parity that a subscript or a bound depends on, and that is known once the
/// loops down to `Depth` have their values.
static std::optional<Polynomial>
decisiveParity(const std::vector<Nest> &Sharing, size_t Depth,
               RegionContext &Context) {
  std::vector<Expr> Roots;
  for (const Nest &Each : Sharing) {
    std::ranges::copy(gridAddressesOf(Each, Context),
                      std::back_inserter(Roots));
    for (size_t Inner = Depth + 1; Inner < Each.Loops.size(); ++Inner)
      if (const NestLoop &Loop = Each.Loops[Inner];
          Loop.Stride == 1 || dividesByStride({Each}, Inner, Context))
        Roots.insert(Roots.end(), {Loop.Lo.expr(), Loop.Hi.expr()});
  }
  unsigned Known = 0;
  for (size_t Outer = 0; Outer <= Depth; ++Outer)
    Known |= Context.Symbols.depends(Sharing[0].Loops[Outer].Counter);
  for (Expr Part : ir::nodesOf(Roots))
    if (!(Context.Symbols.depends(Part) & OnCounters & ~Known))
      if (auto Dividend = parityOf(Part, Context.Symbols))
        return Dividend;
  return std::nullopt;
}

/// Restricts a nest to the points at which `Value` has the parity `Odd`.
static void fixParity(Nest &Copy, const Polynomial &Value, int Odd,
                      RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  std::vector<Polynomial> Checks;
  Rewriter Decide([&](Expr E, Rewriter &) -> Expr {
    const auto Dividend = parityOf(E, Symbols);
    const Polynomial Difference = Dividend ? *Dividend - Value : 0;
    if (!Dividend || !exactQuotient(Difference - Difference.constantTerm(), 2))
      return nullptr;
    Expander Expand(Symbols);
    Expand.modular(E->Operands[0]);
    if (residueOf(E)->MayBeNegative)
      Checks.push_back(*Dividend);
    std::ranges::copy(Expand.Checks, std::back_inserter(Checks));
    return ir::integer((Difference.constantTerm() + Odd) & 1, E->ValueType);
  });
  rewriteNest(Copy, std::ref(Decide), Context.Builder, Symbols);
  for (const Polynomial &Check : Checks)
    Context.Builder.require(Check, boxOf(Copy.Loops));
  Copy.Action.When.insert(
      Copy.Action.When.begin(),
      ir::binary(Op::Equal,
                 ir::binary(Op::BitAnd, Value.expr(), ir::integer(1)),
                 ir::integer(Odd)));
}

void splitByParity(std::vector<Nest> &Nests, RegionContext &Context) {
  forEachLoop(Nests, [&](std::vector<Nest> &Sharing, size_t Depth) {
    if (const auto Value = decisiveParity(Sharing, Depth, Context))
      copyForPieces(Sharing, 2, Context, [&](Nest &Copy, size_t Odd) {
        fixParity(Copy, *Value, Odd, Context);
        for (size_t Inner = Depth + 1; Inner < Copy.Loops.size(); ++Inner)
          Copy.Loops[Inner].Piece = Copy.Pieces.rbegin()->second;
      });
  });
}

Expr arrayAt(Expr Address, SymbolTable &Symbols) {
  if (Symbols.isPointer(Address))
    return Address->Kind == Op::Lookup ? arrayAt(Address->Operands[0], Symbols)
                                       : Address;
  Expr Least = nullptr;
  if (Address->Kind == Op::Add || Address->Kind == Op::Subtract ||
      Address->Kind == Op::Select)
    for (Expr Operand : Address->Operands)
      if (Expr Array = arrayAt(Operand, Symbols))
        Least = Least && Least->Id < Array->Id ? Least : Array;
  return Least;
}

static std::optional<Threshold> thresholdOf(Expr Test, Expr Counter,
                                            SymbolTable &Symbols) {
  if ((Symbols.depends(Test) & Varying) != Symbols.depends(Counter))
    return std::nullopt;
  Expander Expand(Symbols);
  const auto Comparison = Expand.relation(Test);
  if (!Comparison || Comparison->Kind != Op::GreaterEqual)
    return std::nullopt;
  const Polynomial Sign = Comparison->Value.coefficient(Counter);
  const Polynomial Rest = Comparison->Value.with(Counter, 0);
  // The bound is evaluated on entry, whatever tests the source makes first.
  const auto MayFail = [](Expr Part) {
    const auto Parts = divisionOf(Part);
    return Part->Kind == Op::Call ||
           (Parts && ir::constantOf(Parts->Divisor) <= 0);
  };
  if ((Sign != 1 && Sign != -1) || depends(Symbols, Rest) & Varying ||
      std::ranges::any_of(ir::nodesOf({Rest.expr()}), MayFail))
    return std::nullopt;
  return Threshold{Sign == 1 ? 0 - Rest : Rest + 1, Sign == 1, Expand.Checks};
}

/// The arrays that `E` reads at every point.
static void addSureArrays(Expr E, std::set<Expr> &Into, ExprSet &Seen,
                          SymbolTable &Symbols) {
  if (!(Symbols.depends(E) & OnRead) || !Seen.insert(E).second)
    return;
  if (E->Kind == Op::Lookup)
    if (Expr Array = arrayAt(E->Operands[0], Symbols))
      Into.insert(Array);
  const bool PicksPoints =
      E->Kind == Op::Select && !(Symbols.depends(E->Operands[0]) & OnRead);
  for (Expr Operand : E->Operands)
    if (!PicksPoints)
      addSureArrays(Operand, Into, Seen, Symbols);
}

/// Where the tests change under which alone some array is read. Near the ends
/// of the loop that matters only for an array that the loop also writes.
static std::vector<Polynomial> neededCuts(const std::vector<Nest> &Sharing,
                                          const NestLoop &Loop,
                                          SymbolTable &Symbols) {
  std::set<Expr> Sure, Stored;
  ExprSet Seen;
  std::vector<Expr> Values;
  for (const Nest &Each : Sharing) {
    Values.push_back(Each.Action.Value);
    Expr Array =
        Each.Action.Address ? arrayAt(Each.Action.Address, Symbols) : nullptr;
    const bool IsTested = std::ranges::any_of(Each.Action.When, [&](Expr Test) {
      return Symbols.depends(Test) & OnCounters;
    });
    if (Array)
      (IsTested ? Stored : Sure).insert(Array);
    if (!IsTested && Each.Action.Value)
      addSureArrays(Each.Action.Value, Sure, Seen, Symbols);
  }
  std::vector<Polynomial> Cuts;
  for (Expr Choice : ir::nodesOf(Values)) {
    if (Choice->Kind != Op::Select || !(Symbols.depends(Choice) & OnRead) ||
        !(Symbols.depends(Choice->Operands[0]) & OnCounters))
      continue;
    if (Expr Test = bareTest(Choice->Operands[0]);
        ir::isComparison(Test->Kind) && Symbols.depends(Test) & OnRead)
      continue;
    std::array<ExprSet, 2> Read;
    for (const int Arm : {0, 1})
      for (Expr Part : ir::nodesOf({Choice->Operands[Arm + 1]}))
        if (Part->Kind == Op::Lookup && !Symbols.isPointer(Part) &&
            !Sure.contains(arrayAt(Part->Operands[0], Symbols)))
          Read[Arm].insert(Part->Operands[0]);
    std::vector<Expr> Differing;
    std::ranges::set_symmetric_difference(
        Read[0], Read[1], std::back_inserter(Differing), ir::ById());
    for (Expr Test : ir::nodesOf({Choice->Operands[0]})) {
      const auto Edge = ir::isComparison(Test->Kind)
                            ? thresholdOf(Test, Loop.Counter, Symbols)
                            : std::nullopt;
      if (Edge && !std::ranges::count(Cuts, Edge->At) &&
          (Edge->At - Loop.Lo).constant().value_or(1) > 0 &&
          (Loop.Hi - Edge->At).constant().value_or(1) > 0 &&
          std::ranges::any_of(Differing, [&](Expr Address) {
            return Stored.contains(arrayAt(Address, Symbols)) ||
                   (!isNear(Edge->At, Loop.Lo) && !isNear(Edge->At, Loop.Hi));
          }))
        Cuts.push_back(Edge->At);
    }
  }
  return Cuts;
}

/// A guess at a cut's place. A size is the grid's if the loop's end has it too,
/// or if another is taken from it, and otherwise it is a layer's thickness.
static double likelyPlace(const Polynomial &Cut, const NestLoop &Loop,
                          SymbolTable &Symbols) {
  constexpr double Thin = 1.0 / 50;
  const bool Subtracts = std::ranges::any_of(Cut.Terms, [](const auto &Term) {
    return !Term.first.empty() && Term.second < 0;
  });
  double Place = Cut.constantTerm();
  for (const auto &[Term, Scale] : Cut.Terms) {
    if (Term.empty())
      continue;
    Polynomial Part;
    Part.add(Term, Scale);
    const bool IsOfGrid =
        Scale > 0 &&
        (Subtracts || std::ranges::any_of(Loop.Hi.atoms(), [&](Expr Size) {
           return contains(Part.expr(), Size) ||
                  (Size->Kind == Op::Convert &&
                   contains(Part.expr(), Size->Operands[0]));
         }));
    Place += typical(Symbols, Part) * (IsOfGrid ? 1 : Thin);
  }
  return Place;
}

/// Replaces the tests that have one outcome throughout a piece.
static void decideInPiece(Nest &Copy, const NestLoop &Whole, size_t Depth,
                          const std::vector<Polynomial> &Cuts, size_t Piece,
                          RegionContext &Context) {
  const NestLoop Loop = Copy.Loops[Depth];
  const Box Points = boxOf(Copy.Loops);
  Context.Builder.require(Loop.Hi - Loop.Lo, {}, "edges-meet");
  Rewriter Decide([&](Expr E, Rewriter &) -> Expr {
    const auto Edge = ir::isComparison(E->Kind)
                          ? thresholdOf(E, Loop.Counter, Context.Symbols)
                          : std::nullopt;
    if (!Edge)
      return nullptr;
    const size_t Number = std::ranges::find(Cuts, Edge->At) - Cuts.begin();
    bool IsAbove = Number < Piece;
    if (Number == Cuts.size()) {
      IsAbove = Piece > 0 && isNear(Edge->At, Whole.Lo);
      const Polynomial Room = IsAbove ? Loop.Lo - Edge->At : Edge->At - Loop.Hi;
      if (Room.constant().value_or(0) < 0 ||
          (!IsAbove && (Piece == Cuts.size() || !isNear(Edge->At, Whole.Hi))))
        return nullptr;
      Context.Builder.require(Room, {}, "edges-meet");
    }
    for (const Polynomial &Check : Edge->Checks)
      Context.Builder.require(Check, Points);
    return ir::integer(IsAbove == Edge->HoldsAbove, Type::I32);
  });
  rewriteEffect(Copy.Action, std::ref(Decide));
}

void cutAtTests(std::vector<Nest> &Nests, RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  forEachLoop(Nests, [&](std::vector<Nest> &Sharing, size_t Depth) {
    if (!mayBeCut(Sharing, Depth, Symbols))
      return;
    const NestLoop Whole = Sharing[0].Loops[Depth];
    std::vector<Polynomial> Cuts = neededCuts(Sharing, Whole, Symbols);
    const auto Place = [&](const Polynomial &Cut) {
      return likelyPlace(Cut, Whole, Symbols);
    };
    std::ranges::sort(Cuts, {}, Place);
    const auto HasNoOrder = [&](const Polynomial &A, const Polynomial &B) {
      return !(A - B).constant() && Place(B) - Place(A) < MaxRadius;
    };
    if (Cuts.empty() || Cuts.size() > MaxCuts ||
        std::ranges::adjacent_find(Cuts, HasNoOrder) != Cuts.end())
      return;
    Context.Work.HasCutLoops = true;
    cutLoop(Sharing, Depth, Cuts, Context, [&](Nest &Copy, size_t Piece) {
      decideInPiece(Copy, Whole, Depth, Cuts, Piece, Context);
    });
  });
}

static ExprSet arraysIn(const Nest &Source, SymbolTable &Symbols) {
  ExprSet Arrays;
  std::vector<Expr> Addresses = {Source.Action.Address};
  for (Expr Part : ir::nodesOf(expressionsOf(Source.Action)))
    if (Part->Kind == Op::Lookup)
      Addresses.push_back(Part->Operands[0]);
  for (Expr Address : Addresses)
    if (Expr Array = Address ? arrayAt(Address, Symbols) : nullptr)
      Arrays.insert(Array);
  return Arrays;
}

/// Whether the nest's loop accesses some array only under the test.
static bool protectsArray(const Nest &Tested, Expr Test,
                          const std::vector<Nest> &Nests,
                          SymbolTable &Symbols) {
  ExprSet Arrays = arraysIn(Tested, Symbols);
  for (const Nest &Other : Nests)
    if (Other.Action.Loops == Tested.Action.Loops &&
        Other.Pieces == Tested.Pieces &&
        Other.Action.Kind != Effect::Form::Failure &&
        std::ranges::count(Other.Action.When, Test) == 0)
      for (Expr Array : arraysIn(Other, Symbols))
        Arrays.erase(Array);
  return !Arrays.empty();
}

/// Returns whether the test has become a bound of one of the nest's loops.
static bool addBound(Nest &Changed, Expr Test, RegionContext &Context) {
  for (NestLoop &Loop : Changed.Loops) {
    const auto Edge = thresholdOf(Test, Loop.Counter, Context.Symbols);
    Polynomial &End = Edge && Edge->HoldsAbove ? Loop.Lo : Loop.Hi;
    if (!Edge || depends(Context.Symbols, End) & Varying || Loop.Stride != 1)
      continue;
    enterNest(Changed, Context);
    for (const Polynomial &Check : Edge->Checks)
      Context.Builder.require(Check, boxOf(Changed.Loops));
    End = simplest((Edge->HoldsAbove ? greater : lesser)(End, Edge->At),
                   Context.Builder, Context.Symbols);
    Context.Work.HasCutLoops = true;
    return true;
  }
  return false;
}

void boundByTests(std::vector<Nest> &Nests, RegionContext &Context) {
  std::vector<PathCondition> Left(Nests.size());
  for (size_t Number = 0; Number < Nests.size(); ++Number) {
    Nest &Each = Nests[Number];
    for (Expr Test : Each.Action.When)
      if (!(Context.Symbols.depends(Test) & OnCounters) ||
          !selectsPoints(Each.Action, Context.Step) ||
          !protectsArray(Each, Test, Nests, Context.Symbols) ||
          !addBound(Each, Test, Context))
        Left[Number].push_back(Test);
  }
  for (size_t Number = 0; Number < Nests.size(); ++Number)
    Nests[Number].Action.When = Left[Number];
}

} // namespace stencilc::frontend
