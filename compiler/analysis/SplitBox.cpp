#include "analysis/SplitBox.h"

#include "ir/Affine.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

std::vector<BoxPart> SplitBox::all() const {
  std::vector<BoxPart> All(1);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    for (const BoxPart &Known : std::vector(All))
      for (const int Side : {-1, 1})
        All.emplace_back(Known)[Axis] = Side;
  return All;
}

Expr SplitBox::assumption() const {
  Expr All = integer(1, Type::I32);
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Expr Lo = Whole[Axis].Lo.Start, Hi = Whole[Axis].Hi.Start;
    for (const auto &[Low, High] : {std::pair(integer(INT32_MIN), Lo),
                                    std::pair(plus(Lo, LeastSplitExtent), Hi),
                                    std::pair(Hi, integer(INT32_MAX))})
      All = both(All, binary(Op::LessEqual, Low, High));
  }
  return All;
}

Domain SplitBox::domainOf(const BoxPart &Where) const {
  Domain Part = Whole;
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Expr Lo = Whole[Axis].Lo.Start, Hi = Whole[Axis].Hi.Start;
    const std::array Cuts = {Lo, plus(Lo, 1), plus(Hi, -1), Hi};
    Part[Axis] = {{Cuts[Where[Axis] + 1]}, {Cuts[Where[Axis] + 2]}};
  }
  return Part;
}

bool SplitBox::covers(const Stage &S, const BoxPart &Where) const {
  const Domain Part = domainOf(Where);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    if (signAt(counter(Axis), S.Domain[Axis].Lo.Start, Axis,
               Part[Axis].Lo.Start) < 0 ||
        signAt(counter(Axis), S.Domain[Axis].Hi.Start, Axis,
               Part[Axis].Hi.Start) > 0)
      return false;
  return true;
}

/// The sign of `Left - Right` where the axis's counter is `X`.
std::optional<int> SplitBox::signAt(Expr Left, Expr Right, int Axis,
                                    Expr X) const {
  Expr Gap = rewrite(binary(Op::Subtract, Left, Right),
                     [&](Expr N) { return N == counter(Axis) ? X : N; });
  if (const auto Known = constantDifference(Gap, integer(0)))
    return (*Known > 0) - (*Known < 0);
  for (const int Sign : {1, -1}) {
    Expr Extent =
        binary(Op::Subtract, Whole[Axis].Hi.Start, Whole[Axis].Lo.Start);
    if (constantDifference(binary(Op::Multiply, integer(Sign), Gap), Extent) >
        -LeastSplitExtent)
      return Sign;
  }
  return std::nullopt;
}

/// The value of a comparison with a counter, if it is one throughout the part.
std::optional<int64_t> SplitBox::outcome(Op Kind, Expr Left, Expr Right,
                                         const BoxPart &Where) const {
  if (!isInteger(Left->ValueType) || !isSigned(Left->ValueType))
    return std::nullopt;
  Left = convert(Left, Type::I64);
  Right = convert(Right, Type::I64);
  const Affine Gap = toAffine(binary(Op::Subtract, Left, Right));
  int Axis = -1;
  for (const auto &[Part, Coefficient] : Gap.Terms)
    if (Part->Kind == Op::Counter && Axis < 0)
      Axis = Part->Number;
  if (Axis < 0)
    return std::nullopt;
  for (const auto &[Part, Coefficient] : Gap.Terms)
    if (Part != counter(Axis) && (variation(R, Part) & ~WithMemory))
      return std::nullopt;
  // The difference is linear, so it takes only the signs between those at the
  // part's two ends.
  const Range Along = domainOf(Where)[Axis];
  const auto First = signAt(Left, Right, Axis, Along.Lo.Start);
  const auto Last = signAt(Left, Right, Axis, plus(Along.Hi.Start, -1));
  if (!First || !Last || *First * *Last < 0)
    return std::nullopt;
  Expr Result = binary(Kind, integer(*First), integer(0));
  return Result == binary(Kind, integer(*Last), integer(0)) ? constantOf(Result)
                                                            : std::nullopt;
}

Expr SplitBox::decide(Expr E, const BoxPart &Where) const {
  return rewrite(E, [&](Expr N) {
    std::vector<Expr> Of = N->Operands;
    if (isComparison(N->Kind)) {
      const auto Known = outcome(N->Kind, Of[0], Of[1], Where);
      return Known ? integer(*Known, N->ValueType) : N;
    }
    if (N->Kind != Op::Not && N->Kind != Op::Select)
      return N;
    // Coordinates fit in 32 bits, so narrowing one does not make it zero.
    const bool Narrows = Of[0]->Kind == Op::Convert &&
                         Of[0]->Operands[0]->Kind == Op::Counter &&
                         sizeOf(Of[0]->ValueType) >= 4;
    if (const auto Known =
            outcome(Op::NotEqual, Narrows ? Of[0]->Operands[0] : Of[0],
                    integer(0), Where))
      Of[0] = integer(*Known, Type::I32);
    return Of == N->Operands ? N : withOperands(N, Of);
  });
}

std::optional<Index> SplitBox::offsetOf(const Index &At, int Axis,
                                        const BoxPart &Where) const {
  using Form = Index::Form;
  Expr Moved = plus(counter(Axis), At.Offset), X = At.Lo;
  const Range Along = domainOf(Where)[Axis];
  if (At.Kind == Form::Plain)
    return At;
  if (At.Kind != Form::Fixed) {
    const auto Below = outcome(Op::Less, Moved, At.Lo, Where);
    const auto Above = outcome(Op::GreaterEqual, Moved, At.Hi, Where);
    if (!Below || !Above)
      return std::nullopt;
    if (!*Below && !*Above)
      return Index{.Offset = At.Offset};
    Expr End = *Below ? At.Lo : plus(At.Hi, -1);
    Expr Beyond = plus(Along.Lo.Start, At.Offset);
    if (At.Kind == Form::Wrapped)
      X = binary(*Below ? Op::Add : Op::Subtract, Beyond,
                 binary(Op::Subtract, At.Hi, At.Lo));
    else if (At.isReflected())
      X = plus(binary(Op::Add, End, binary(Op::Subtract, End, Beyond)),
               At.Kind == Form::Mirrored ? 0
               : *Below                  ? -1
                                         : 1);
    else
      X = End;
  }
  if (Where[Axis] == 0)
    return std::nullopt;
  Expr Lo = Whole[Axis].Lo.Start, Hi = Whole[Axis].Hi.Start;
  if (constantDifference(X, Where[Axis] < 0 ? plus(Hi, -1) : Lo) == 0)
    return Index{Form::Wrapped, Where[Axis], Lo, Hi};
  if (const auto Offset = constantDifference(X, Along.Lo.Start))
    return Index{.Offset = *Offset};
  return std::nullopt;
}

Expr SplitBox::withOffsets(Expr E, const BoxPart &Where) const {
  bool AllResolved = true;
  Expr Result = rewrite(E, [&](Expr N) {
    if (N->Kind != Op::Load || !isWritten(R, N->Element.Buffer))
      return N;
    Access Element = N->Element;
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      const std::optional<Index> At = offsetOf(Element.At[Axis], Axis, Where);
      AllResolved &= At.has_value();
      Element.At[Axis] = At.value_or(Index{});
    }
    return load(Element, N->ValueType);
  });
  return AllResolved ? Result : nullptr;
}

} // namespace stencilc::analysis
