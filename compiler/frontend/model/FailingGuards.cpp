#include "frontend/model/FailingGuards.h"

#include "frontend/eval/Polynomial.h"
#include "frontend/model/Nests.h"
#include "frontend/model/Sizes.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

/// The elements of a buffer that one access reaches, in step 0.
struct AccessedBox {
  int Buffer = 0;
  const ir::Stage *In = nullptr;
  std::array<Polynomial, ir::MaxAxes> Lo, Hi;
};

class EntryChecker {
public:
  EntryChecker(const Version &Built, const SymbolTable &Symbols)
      : R(Built.Region) {
    for (size_t Number = 0; Number < Built.Parameters.size(); ++Number)
      if (const Variable *Var = Symbols.variableOf(Built.Parameters[Number]);
          Var && Var->KnownValue &&
          !Symbols.isPointer(Built.Parameters[Number]))
        Known[ir::parameter(Number, R.Parameters[Number].ValueType)] =
            ir::integer(*Var->KnownValue, R.Parameters[Number].ValueType);
    for (const ir::Stage &Each : R.Stages)
      if (!Each.Enabled && !Each.Points && Each.Congruences.empty())
        addAccesses(Each);
  }

  std::optional<ir::RejectReason> run() {
    for (const ir::Guard &Each : R.Guards)
      if (ir::constantOf(Rewriter(Known)(Each.Holds)) == 0 ||
          needsTinyGrid(Each.Holds) || contradictsEarlier(Each.Holds))
        return refusal(
            Obstacle::FailingGuard, R.Where,
            Each.Reason == "assertion"
                ? "a check in a sweep fails for the sizes that the source gives"
                : "the run-time check '" + Each.Reason + "' would always fail");
    for (const auto &[Buffer, Boxes] : Accessed)
      if (const AccessedBox *Wide =
              ir::isWritten(R, Buffer) ? leavesRow(Boxes) : nullptr)
        return refusal(Obstacle::RowEnd, Wide->In->Where,
                       "an index of '" + R.Buffers[Wide->Buffer].Name +
                           "' runs past the end of its row");
    for (const auto &[First, Ours] : Accessed)
      for (const auto &[Second, Theirs] : Accessed)
        if (First != Second && ir::isWritten(R, First) &&
            overlap(Ours[0], Theirs[0]))
          return refusal(
              Obstacle::Subscript, Theirs[0].In->Where,
              "this reaches elements of '" + R.Buffers[First].Name +
                  "' that are no near neighbours of the one that it updates");
    return std::nullopt;
  }

private:
  Polynomial polynomial(Expr E) {
    E = E ? Rewriter(Known)(E) : ir::integer(0);
    return multipliedOut(E).value_or(Polynomial::of(E));
  }

  void addAccesses(const ir::Stage &S) {
    for (const ir::Access &Element : ir::accessesOf(S)) {
      const ir::Buffer &B = R.Buffers[Element.Buffer];
      if (B.StepStride || B.ItemStride || B.TableAxes ||
          std::ranges::count(Element.At, ir::Index::Form::Plain,
                             &ir::Index::Kind) != ir::MaxAxes)
        continue;
      AccessedBox Box{Element.Buffer, &S, {}, {}};
      for (int Axis = 0; Axis < R.Axes; ++Axis) {
        const int64_t Offset = Element.At[Axis].Offset;
        Box.Lo[Axis] = polynomial(S.Domain[Axis].Lo.Start) + Offset;
        Box.Hi[Axis] = polynomial(S.Domain[Axis].Hi.Start) + Offset;
        if (const Polynomial Extent = Box.Hi[Axis] - Box.Lo[Axis];
            !Extent.constant() && std::ranges::count(Extents, Extent) == 0)
          Extents.push_back(Extent);
      }
      std::vector<AccessedBox> &Boxes =
          Accessed[ir::rotationOf(R, Element.Buffer).First];
      if (std::ranges::none_of(Boxes, [&](const AccessedBox &Other) {
            return Other.Lo == Box.Lo && Other.Hi == Box.Hi;
          }))
        Boxes.push_back(Box);
    }
  }

  /// What must not be negative, if the guard is an inequality.
  std::optional<Polynomial> slackOf(Expr Holds) {
    if (Holds->Kind != Op::GreaterEqual ||
        Holds->Operands[0]->ValueType != Type::I64)
      return std::nullopt;
    return polynomial(Holds->Operands[0]) - polynomial(Holds->Operands[1]);
  }

  /// Whether it holds only if every sweep is a few points long on some axis.
  bool needsTinyGrid(Expr Holds) {
    const auto Slack = slackOf(Holds);
    return Slack && std::ranges::any_of(Extents, [&](const Polynomial &Extent) {
             return (*Slack + Extent).constant().value_or(INT64_MAX) <= 2;
           });
  }

  /// Whether it bounds a sum from above, below where an earlier guard bounds it
  /// from below.
  bool contradictsEarlier(Expr Holds) {
    const auto Slack = slackOf(Holds);
    if (!Slack)
      return false;
    const int64_t Constant = Slack->constantTerm();
    Slacks[(*Slack - Constant).expr()] = Constant;
    const auto Opposite = Slacks.find((Constant - *Slack).expr());
    return Opposite != Slacks.end() && Constant < -Opposite->second;
  }

  /// An access that, with some other, spans more than a row of the buffer.
  const AccessedBox *leavesRow(const std::vector<AccessedBox> &Boxes) {
    const ir::Buffer &B = R.Buffers[Boxes[0].Buffer];
    for (int Axis = 1; Axis < R.Axes; ++Axis) {
      const auto Row = exactQuotient(polynomial(B.Stride[Axis - 1]),
                                     polynomial(B.Stride[Axis]));
      if (!Row || *Row == 0 || Row->Terms.rbegin()->second < 0 ||
          Row->constant() == 1)
        continue;
      for (const AccessedBox &Low : Boxes)
        for (const AccessedBox &High : Boxes)
          if ((High.Hi[Axis] - Low.Lo[Axis] - *Row).constant() > 0 &&
              (High.Hi[Axis - 1] - High.Lo[Axis - 1]).constant() != 1)
            return &High;
    }
    return nullptr;
  }

  /// Whether `Shift`, which is in terms of one size at most, is shorter than
  /// the extent whatever that size.
  static bool isWithin(const Polynomial &Shift, const Polynomial &Extent) {
    ExprSet Sizes;
    for (Expr Part : ir::nodesOf({Shift.expr(), Extent.expr()}))
      if (Part->Kind == Op::Parameter)
        Sizes.insert(Part);
    if (Shift == 0 || Sizes.size() > 1)
      return Shift == 0;
    return std::ranges::all_of(std::array{1000, 100'000}, [&](int Size) {
      const auto At = [&](const Polynomial &P) {
        Expr E = P.expr();
        for (Expr Each : Sizes)
          E = substitute(E, Each, ir::integer(Size, Each->ValueType));
        return ir::constantOf(E);
      };
      return At(Shift) && std::abs(*At(Shift)) < At(Extent).value_or(0);
    });
  }

  /// Whether two buffers are one array, and the boxes share an element of it.
  bool overlap(const AccessedBox &A, const AccessedBox &B) {
    for (int Turn = 0; Turn < ir::rotationOf(R, A.Buffer).Length; ++Turn)
      if (overlap(A, R.Buffers[ir::storageAt(R, A.Buffer, Turn)], B))
        return true;
    return false;
  }

  bool overlap(const AccessedBox &A, const ir::Buffer &Ours,
               const AccessedBox &B) {
    const ir::Buffer &Theirs = R.Buffers[B.Buffer];
    if (Ours.Stride != Theirs.Stride)
      return false;
    Polynomial Apart = polynomial(Theirs.Base) - polynomial(Ours.Base);
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      const Polynomial Stride = polynomial(Ours.Stride[Axis]);
      const Polynomial Shift = quotient(Apart, Stride);
      Apart = Apart - Shift * Stride;
      const Polynomial Extent = A.Hi[Axis] - A.Lo[Axis];
      if (!isNear(Extent, B.Hi[Axis] - B.Lo[Axis]) ||
          !isWithin(Shift + B.Lo[Axis] - A.Lo[Axis],
                    lesser(Extent, B.Hi[Axis] - B.Lo[Axis])))
        return false;
    }
    return Apart == 0;
  }

  const ir::Region &R;
  ExprMap Known; ///< The parameters whose values the source gives.
  /// The accesses of the stages that always run, by the buffer that is
  /// first in their rotation.
  std::map<int, std::vector<AccessedBox>> Accessed;
  std::vector<Polynomial> Extents; ///< Of those stages.
  /// For each sum in the guards so far, the c for which `sum + c >= 0`.
  std::map<Expr, int64_t, ir::ById> Slacks;
};

} // namespace

std::optional<ir::RejectReason> whyNeverRuns(const Version &Built,
                                             const SymbolTable &Symbols) {
  return EntryChecker(Built, Symbols).run();
}

bool failsUnder(const ExprMap &Equal, const Version &Built,
                SymbolTable &Symbols) {
  ExprMap Values;
  for (int Number = 0; Expr Symbol : Built.Parameters)
    Values[ir::parameter(Number++, Symbols.symbol(Symbol)->ValueType)] =
        Equal.contains(Symbol) ? Equal.at(Symbol) : Symbol;
  Rewriter InSymbols(Values);
  const auto IsOfSizes = [](Expr Part) {
    return Part->ValueType != Type::Pointer &&
           (!Part->Operands.empty() || Part->Kind == Op::Parameter ||
            Part->Kind == Op::Integer);
  };
  return std::ranges::any_of(Built.Region.Guards, [&](const ir::Guard &Each) {
    const auto Test = std::ranges::all_of(ir::nodesOf({Each.Holds}), IsOfSizes)
                          ? Expander(Symbols).relation(InSymbols(Each.Holds))
                          : std::nullopt;
    const auto Value = Test ? Test->Value.constant() : std::nullopt;
    return Value && ir::constantOf(ir::binary(Test->Kind, ir::integer(*Value),
                                              ir::integer(0))) == 0;
  });
}

} // namespace stencilc::frontend
