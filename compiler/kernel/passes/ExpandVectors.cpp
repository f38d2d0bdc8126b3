#include "kernel/passes/ExpandVectors.h"

#include "ir/Text.h"
#include "kernel/Effects.h"
#include "kernel/passes/VectorMacros.h"

namespace stencilc::kernel {
namespace {

constexpr int WidestRegister = 64; ///< In bytes.

/// Expands the expressions of one statement, and appends the statements that
/// must come before it.
class VectorExpander {
public:
  VectorExpander(Block &Out, int LaneBytes) : Out(Out), LaneBytes(LaneBytes) {}

  Expr expand(Expr E) {
    return Rewriter([&](Expr N) { return expandNode(N); })(E);
  }

  Stmt expandAssignment(const Assign &S) {
    if (S.Accumulates)
      return Evaluate{intrinsic("STENCILC_ADD_WIDENED", {S.Target, S.Value})};
    if (isSpaced(S.Target))
      return scatter(S);
    if (!S.Condition)
      return S;
    return Evaluate{intrinsic(
        "STENCILC_STORE" + suffixFor(S.Target),
        {firstLaneOf(S.Target), hold(Out, S.Value), hold(Out, S.Condition)})};
  }

private:
  /// Instructions take a mask if the vector fills a register, or half of one.
  std::string suffixFor(Expr Vector) const {
    const int Size = ir::sizeOf(Vector->ValueType.Element);
    return Size == LaneBytes ? ir::cat(Size) : Size == 4 ? "4_OF8" : "_LANES";
  }

  static bool isSpaced(Expr N) { return N->Kind == Op::Load && N->Number; }

  /// The element of a vector in memory that is in the lane.
  static Expr elementOf(Expr Load, Expr Lane) {
    Node Element = *load(Load->Operands[0], add(Load->Operands[1], Lane),
                         Load->Flags & Mutable);
    Element.Number = Load->Number;
    return intern(std::move(Element));
  }

  static Expr firstLaneOf(Expr Load) {
    return addressOf(elementOf(Load, integer(0)));
  }

  static Expr inLane(Expr Vector, Expr Lane) {
    return subscript(Vector, Lane, scalar(Vector->ValueType.Element));
  }

  Stmt scatter(const Assign &S) {
    Expr Lane = variable("lane", Long);
    const Assign One{
        elementOf(S.Target, Lane), inLane(hold(Out, S.Value), Lane),
        S.Condition ? inLane(hold(Out, S.Condition), Lane) : nullptr};
    For Lanes{Lane, integer(0), lanes(), integer(1), {One}};
    For Unrolled = Lanes;
    Unrolled.Body = {Assign{One.Target, One.Value}};
    Unrolled.Unroll = WidestRegister / LaneBytes;
    Stmt Unmasked = Unrolled;
    if (Block Parts = spread(S.Target, One.Value->Operands[0]); !Parts.empty())
      Unmasked = If{symbol("STENCILC_SPREADS", Int), Parts, {Unrolled}, true};
    if (!S.Condition)
      return Unmasked;
    return If{allOf(One.Condition->Operands[0]), {Unmasked}, {Lanes}};
  }

  /// A scatter as masked stores of whole vectors, on a target with the widest
  /// registers. It is empty if those would be as many as the lanes.
  Block spread(Expr Target, Expr Value) const {
    const int64_t Lanes = WidestRegister / LaneBytes, Spacing = Target->Number;
    const int64_t Size = ir::sizeOf(Value->ValueType.Element);
    if (Spacing >= Lanes || Lanes * Size < 16)
      return {};
    Block Parts;
    for (int64_t Part = 0; Part < Spacing; ++Part) {
      const int64_t Start = std::min(Part * Lanes, (Lanes - 1) * (Spacing - 1));
      uint64_t Bytes = 0;
      for (int64_t Lane = 0; Lane < Lanes; ++Lane)
        if ((Start + Lane) % Spacing == 0)
          Bytes |= ((1ULL << Size) - 1) << (Lane * Size);
      Parts.emplace_back(Evaluate{intrinsic(
          "STENCILC_SPREAD", {integer(LaneBytes, Int), firstLaneOf(Target),
                              Value, integer(Spacing, Int), integer(Start, Int),
                              integer(Bytes, scalar(ir::Type::U64))})});
    }
    return Parts;
  }

  static Expr allOf(Expr Mask) {
    return intrinsic("STENCILC_ALL", {Mask}, Int);
  }

  /// Most masks are full.
  Expr gatherWhere(Expr Load) {
    Node Unmasked = *Load;
    Unmasked.Flags &= ~Predicated;
    Unmasked.Operands.pop_back();
    Choose Choice{allOf(Load->Operands.back()),
                  {variable("", Load->ValueType)}};
    auto &[Full, Partial] = Choice.Arms;
    Full.Values = {VectorExpander(Full.Body, LaneBytes)
                       .gather(intern(std::move(Unmasked)))};
    Partial.Values = {VectorExpander(Partial.Body, LaneBytes).laneByLane(Load)};
    Out.emplace_back(Choice);
    return Choice.Results[0];
  }

  Expr gather(Expr Load) {
    const Type T = Load->ValueType;
    const std::vector<Expr> Row = {integer(LaneBytes, Int), typeName(T),
                                   firstLaneOf(Load),
                                   integer(Load->Number, Int)};
    if (Load->Number * LaneBytes >= WidestRegister)
      return intrinsic("STENCILC_GATHER_LANES", Row, T);
    Expr Picked = intrinsic("STENCILC_GATHER_FIRST", Row, T);
    for (int64_t Part = 1; Part < Load->Number; ++Part) {
      std::vector<Expr> Arguments = Row;
      Arguments.insert(Arguments.end(),
                       {integer(Part, Int), hold(Out, Picked)});
      Picked = intrinsic("STENCILC_GATHER_PART", Arguments, T);
    }
    return Picked;
  }

  Expr expandNode(Expr N) {
    const Type T = N->ValueType;
    const std::vector<Expr> &Of = N->Operands;
    if (!T.hasLanes())
      return N;
    if (runsLaneByLane(N, LaneBytes))
      return laneByLane(N);
    if (isSpaced(N))
      return N->has(Predicated) ? gatherWhere(N) : gather(N);
    if (N->Kind == Op::Load && N->has(Predicated))
      return convert(intrinsic("STENCILC_LOAD" + suffixFor(N),
                               {firstLaneOf(N), Of.back()}, Opaque),
                     T);
    if (N->Kind == Op::Convert && Of[0]->ValueType.hasLanes())
      return resize(Of[0], T);
    if (N->Kind == Op::Binary && ir::isComparison(N->Operator))
      return resize(compare(N->Operator, Of[0], Of[1],
                            maskOfSize(ir::sizeOf(Of[0]->ValueType.Element))),
                    T);
    if (N->Kind == Op::Select)
      return blend(Of[0], Of[1], Of[2]);
    if (callsMath(N, "fabs"))
      return intrinsic(ir::cat("STENCILC_FABS", ir::sizeOf(T.Element)), Of, T);
    if (callsMath(N, "sqrt"))
      return squareRoot(Of[0]);
    return N->Kind == Op::Call ? extremum(N) : N;
  }

  /// Processors convert to and from reals only by way of wide integers.
  Expr resize(Expr Value, Type To) {
    const Type From = Value->ValueType;
    const int Size = ir::sizeOf(From.Element), Wanted = ir::sizeOf(To.Element);
    if (From.isReal() != To.isReal() && std::min(Size, Wanted) < 4)
      return resize(resize(Value, vector(ir::Type::I32)), To);
    if (Size == Wanted || std::max(Size, Wanted) > LaneBytes ||
        (From.isReal() != To.isReal() && From.Element != ir::Type::I32))
      return convert(Value, To);
    return intrinsic("STENCILC_RESIZE",
                     {integer(LaneBytes, Int), typeName(To), hold(Out, Value)},
                     To);
  }

  Expr blend(Expr Condition, Expr IfTrue, Expr IfFalse) {
    const Type T = IfTrue->ValueType;
    if (Condition->ValueType.isMask())
      return masked("STENCILC_BLEND",
                    hold(Out,
                         resize(Condition, maskOfSize(ir::sizeOf(T.Element))),
                         "mask"),
                    {IfTrue, IfFalse});
    // GCC can take the arms of `?:` for vectors of two types, if one is
    // constant.
    Expr Result = variable("", T);
    Out.emplace_back(
        Choose{Condition,
               {Result},
               {Choose::Arm{{}, {IfTrue}}, Choose::Arm{{}, {IfFalse}}}});
    return Result;
  }

  Expr squareRoot(Expr Value) {
    Expr Root = variable("root", Value->ValueType, Mutable);
    append(Out,
           {Let{Root, Value},
            Evaluate{intrinsic(ir::cat("STENCILC_SQRT", LaneBytes), {Root})}});
    return Root;
  }

  /// Unlike a comparison, `fmax` and `fmin` raise no flag for a NaN.
  Expr extremum(Expr Call) {
    Expr A = hold(Out, Call->Operands[0]), B = hold(Out, Call->Operands[1]);
    const Type Mask = maskOfSize(ir::sizeOf(A->ValueType.Element));
    Expr Ordered =
        hold(Out,
             hidden(binary(ir::Op::BitAnd, compare(ir::Op::Equal, A, A, Mask),
                           compare(ir::Op::Equal, B, B, Mask))),
             "ordered");
    Expr Wins =
        compare(callsMath(Call, "fmax") ? ir::Op::Greater : ir::Op::Less,
                masked("STENCILC_OR_ZERO", Ordered, {A}),
                masked("STENCILC_OR_ZERO", Ordered, {B}), Mask);
    return blend(
        binary(ir::Op::BitOr, Wins, compare(ir::Op::NotEqual, B, B, Mask)), A,
        B);
  }

  Expr laneByLane(Expr N) {
    Expr Lane = variable("lane", Long);
    Node Scalar = *N;
    Scalar.ValueType = scalar(N->ValueType.Element);
    Scalar.Flags &= ~Predicated;
    for (Expr &Operand : Scalar.Operands)
      if (Operand->Kind == Op::Splat)
        Operand = Operand->Operands[0];
      else if (Operand->ValueType.hasLanes())
        Operand = inLane(hold(Out, Operand), Lane);
    Expr IsActive = N->has(Predicated) ? Scalar.Operands.back() : nullptr;
    Scalar.Operands.resize(Scalar.Operands.size() - N->has(Predicated));

    Expr Result = variable("", N->ValueType, Mutable);
    Expr Value = isSpaced(N) ? elementOf(N, Lane) : intern(std::move(Scalar));
    Block Lanes = {For{Lane,
                       integer(0),
                       lanes(),
                       integer(1),
                       {Assign{inLane(Result, Lane), Value, IsActive}}}};
    if (IsActive)
      Lanes = {If{intrinsic("STENCILC_ANY", {N->Operands.back()}, Int),
                  std::move(Lanes)}};
    Out.emplace_back(Let{Result, list({integer(0, Int)})});
    append(Out, std::move(Lanes));
    return Result;
  }

  Block &Out;
  int LaneBytes;
};

Block expandBlock(Block Body, int LaneBytes) {
  Block Out;
  VectorExpander Expander(Out, LaneBytes);
  for (Stmt &S : Body) {
    const Assign *Store = S.as<Assign>();
    for (Expr *E : expressionsOf(S))
      if (!Store || E != &Store->Target)
        *E = Expander.expand(*E);
    for (Block *Inner : blocksOf(S))
      *Inner = expandBlock(std::move(*Inner), LaneBytes);
    if (Choose *Choice = S.as<Choose>())
      for (Choose::Arm &Arm : Choice->Arms)
        for (Expr &Value : Arm.Values)
          Value = VectorExpander(Arm.Body, LaneBytes).expand(Value);
    Stmt Expanded = Store && Store->Value->ValueType.hasLanes()
                        ? Expander.expandAssignment(*Store)
                        : std::move(S);
    Out.push_back(std::move(Expanded));
  }
  return Out;
}

} // namespace

void expandVectors(Function &F) {
  if (F.LaneBytes)
    F.Body = expandBlock(std::move(F.Body), F.LaneBytes);
}

} // namespace stencilc::kernel
