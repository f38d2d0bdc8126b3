#include "frontend/model/LoopEnds.h"

#include "frontend/eval/Privatisation.h"
#include "frontend/model/Nests.h"
#include "frontend/model/Sizes.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

/// What the subscripts in the loops with one range say about their axis.
struct AxisEnds {
  Polynomial Lo, Hi;
  /// The last point of each layer that a test picks at the low end.
  std::set<int64_t> Low;
  /// The high end is near this size, and each layer there starts so far from
  /// it.
  std::optional<Polynomial> Size;
  std::set<int64_t> High;
};

class LoopEndFinder {
public:
  LoopEndFinder(const Trace &Step, Recurrences &Evolution, SymbolTable &Symbols,
                Assumptions &Into)
      : Step(Step), Evolution(Evolution), Symbols(Symbols), Into(Into) {}

  void run() {
    for (const Effect &Each : Step.Effects)
      for (Expr Address : addressesOf(Each))
        if (mayTestEdge(Address))
          for (const int Loop : Each.Loops)
            addSubscript(Evolution.resolve(Address), Step.Sweeps[Loop]);
    for (const AxisEnds &Axis : Axes)
      relateBounds(Axis);
  }

private:
  static bool mayTestEdge(Expr Address) {
    return std::ranges::any_of(partsOutsideReads(Address), [](Expr Part) {
      return ir::isComparison(Part->Kind) || Part->Kind == Op::Remainder ||
             Part->Kind == Op::BitAnd;
    });
  }

  Polynomial polynomial(Expr E) { return Expander(Symbols).modular(E); }

  /// The scalar that a value is, but for a constant; or null.
  Expr soleSizeIn(const Polynomial &Value) {
    Expr Size = (Value - Value.constantTerm()).expr();
    Size = Size->Kind == Op::Convert ? Size->Operands[0] : Size;
    if (!Symbols.symbol(Size) || Into.Equal.contains(Size))
      return nullptr;
    if (!Sizes)
      Sizes = sizesOf(Step, Evolution, Symbols);
    return Sizes->contains(Size) ? Size : nullptr;
  }

  /// Assumes that `Named`, if it is one scalar, has a value that does not use
  /// that scalar.
  void equate(const Polynomial &Named, const Polynomial &Value) {
    if (Expr Size = soleSizeIn(Named); Size && !contains(Value.expr(), Size))
      assumeEqual(Size, Value - Named.constantTerm(), Into);
  }

  void addSubscript(Expr Address, const Sweep &Loop) {
    const Polynomial Lo = polynomial(Evolution.resolve(Loop.Lo));
    const Polynomial Hi = polynomial(Evolution.resolve(Loop.Hi));
    if ((depends(Symbols, Lo) | depends(Symbols, Hi)) & Varying ||
        ir::constantOf(Loop.Stride) != 1)
      return;
    const auto Known = std::ranges::find_if(Axes, [&](const AxisEnds &Each) {
      return Each.Lo == Lo && Each.Hi == Hi;
    });
    AxisEnds &Axis = Known != Axes.end() ? *Known : Axes.emplace_back();
    Axis.Lo = Lo, Axis.Hi = Hi;
    const auto FollowsLoop = [&](Expr Part) {
      return (Symbols.depends(Part) & Varying) == Symbols.depends(Loop.Counter);
    };
    for (Expr Part : partsOutsideReads(Address))
      if (ir::isComparison(Part->Kind) && FollowsLoop(Part))
        addTest(Part, Loop.Counter, Axis);
    // A remainder beside the counter itself is the column of a flat index.
    const ExprSet Atoms = polynomial(Address).atoms();
    if (std::ranges::count_if(Atoms, FollowsLoop) == 1)
      addWrap(*std::ranges::find_if(Atoms, FollowsLoop), Loop.Counter, Axis);
  }

  void addTest(Expr Test, Expr Counter, AxisEnds &Axis) {
    const auto Comparison = Expander(Symbols).relation(Test);
    const Polynomial Sign =
        Comparison ? Comparison->Value.coefficient(Counter) : 0;
    if (Sign != 1 && Sign != -1)
      return;
    const Polynomial Root = 0 - Sign * Comparison->Value.with(Counter, 0);
    const int64_t Offset = Root.constantTerm();
    const bool IsOrder = Comparison->Kind == Op::GreaterEqual;
    if (isNear(Root, 0))
      Axis.Low.insert(Offset - (IsOrder && Sign == 1));
    else if (!(depends(Symbols, Root) & Varying))
      addHigh(Root + (IsOrder && Sign == -1), Axis);
  }

  static void addHigh(const Polynomial &Start, AxisEnds &Axis) {
    if (!Axis.Size)
      Axis.Size = Start.constant() ? Start + 1 : Start - Start.constantTerm();
    if (isNear(Start, *Axis.Size))
      Axis.High.insert((Start - *Axis.Size).constantTerm());
  }

  void addWrap(Expr Wrap, Expr Counter, AxisEnds &Axis) {
    while (Wrap->Kind == Op::Convert)
      Wrap = Wrap->Operands[0];
    const bool Masks = Wrap->Kind == Op::BitAnd;
    if ((!Masks && Wrap->Kind != Op::Remainder) ||
        Symbols.depends(Wrap->Operands[1]) & Varying)
      return;
    const Polynomial Shift =
        polynomial(Wrap->Operands[0]) - Polynomial::of(Counter);
    const Polynomial Period = polynomial(Wrap->Operands[1]) + Masks;
    if (Shift.constantTerm() == 0 || depends(Symbols, Shift) & Varying)
      return;
    Axis.Low.insert(0);
    addHigh(Period - 1, Axis);
    if (Masks && Axis.Lo == 0 && Period.constantTerm() == 1) {
      equate(Period, Axis.Hi);
      equate(Shift - Shift.constantTerm(), Axis.Hi);
    }
  }

  /// The grid starts at 0 or at 1, where the outermost layer is. A test of a
  /// point beyond those never holds.
  void relateBounds(const AxisEnds &Axis) {
    Expr Start = soleSizeIn(Axis.Lo);
    if (!Start || contains(Axis.Hi.expr(), Start) ||
        (Axis.Size && contains(Axis.Size->expr(), Start)))
      return;
    const int First = !Axis.Low.contains(0) && Axis.Low.contains(1);
    if (!Axis.Low.empty() || Axis.Size)
      equate(Axis.Lo, First);
    if (Axis.Size)
      equate(Axis.Hi, *Axis.Size + (Axis.High.contains(0) &&
                                    (First || !Axis.High.contains(-1))));
  }

  const Trace &Step;
  Recurrences &Evolution;
  SymbolTable &Symbols;
  Assumptions &Into;
  std::optional<ExprSet> Sizes;
  std::vector<AxisEnds> Axes;
};

} // namespace

std::optional<Assumptions> relateLoopEnds(const Trace &Step,
                                          Recurrences &Evolution,
                                          const Assumptions &Assumed,
                                          SymbolTable &Symbols) {
  Assumptions Revised = Assumed;
  LoopEndFinder(Step, Evolution, Symbols, Revised).run();
  if (Revised.Equal.size() == Assumed.Equal.size())
    return std::nullopt;
  return Revised;
}

} // namespace stencilc::frontend
