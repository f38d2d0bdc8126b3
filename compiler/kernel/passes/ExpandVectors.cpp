#include "kernel/passes/ExpandVectors.h"

#include "ir/Text.h"
#include "kernel/Effects.h"
#include "kernel/passes/ExpandCalls.h"
#include "kernel/passes/VectorBuilder.h"

#include <algorithm>

namespace stencilc::kernel {
namespace {

constexpr int WidestRegister = 64; ///< In bytes.

/// What the blocks of one function share.
struct Expansion {
  int LaneBytes = 0;
  Expr RoundsToNearest = nullptr; ///< Set if it uses the vector library.
  VectorBuilder::Definitions Masks{};
  /// The `struct stencilc_table` of each small table, by its address.
  std::vector<std::pair<Expr, Expr>> Tables{};
};

/// Expands the expressions of one statement, and appends the statements that
/// must come before it.
class VectorExpander {
public:
  VectorExpander(Block &Out, Expansion &Shared)
      : Out(Out), Shared(Shared), LaneBytes(Shared.LaneBytes),
        Build(Out, LaneBytes, Shared.Masks) {}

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
    if (S.Condition->ValueType.isScalar())
      return Evaluate{intrinsic(ir::cat("STENCILC_STORE_BITS", LaneBytes),
                                {firstLaneOf(S.Target), S.Value, S.Condition})};
    return Evaluate{maskedAccess("STENCILC_STORE", S.Target,
                                 {hold(Out, S.Value), hold(Out, S.Condition)},
                                 Void)};
  }

private:
  /// The macro that loads or stores elements of this size under a mask.
  Expr maskedAccess(const char *Prefix, Expr Vector,
                    std::vector<Expr> Arguments, Type Result) const {
    const int Size = ir::sizeOf(Vector->ValueType.Element);
    Arguments.insert(Arguments.begin(), firstLaneOf(Vector));
    if (Size >= 4)
      return intrinsic(ir::cat(Prefix, Size, Size == LaneBytes ? "" : "_OF8"),
                       Arguments, Result);
    Arguments.insert(Arguments.begin(),
                     {integer(8LL * Size, Int), integer(LaneBytes, Int)});
    return intrinsic(ir::cat(Prefix, "_NARROW"), Arguments, Result);
  }

  static bool isSpaced(Expr N) { return N->Kind == Op::Load && N->Number; }

  static Expr firstLaneOf(Expr Load) {
    return addressOf(elementOf(Load, integer(0)));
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
    return Build.fastIf(allOf(Load->Operands.back()), Load, [&](Block &Arm) {
      return VectorExpander(Arm, Shared).gather(intern(std::move(Unmasked)));
    });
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
    if (N->Kind == Op::Call)
      return expandCall(Build, N, Shared.RoundsToNearest);
    if (N->Kind == Op::Lookup)
      return lookUp(N);
    if (runsLaneByLane(N))
      return divide(N);
    if (isSpaced(N))
      return N->has(Predicated) ? gatherWhere(N) : gather(N);
    if (N->Kind == Op::Load && N->has(Predicated))
      return convert(maskedAccess("STENCILC_LOAD", N, {Of.back()}, Opaque), T);
    if (N->Kind == Op::Convert && Of[0]->ValueType.hasLanes())
      return Build.resize(Of[0], T);
    if (N->Kind == Op::Binary && ir::isComparison(N->Operator))
      return Build.compare(N->Operator, Of[0], Of[1]);
    return N->Kind == Op::Select ? Build.blend(Of[0], Of[1], Of[2]) : N;
  }

  /// A divisor of zero must trap, and a negative one is rare.
  Expr divide(Expr Division) {
    const Type T = Division->ValueType;
    if (T.Element != ir::Type::I32)
      return Build.laneByLane(Division);
    Expr N = Build.withOperandsHeld(Division);
    Expr Dividend = N->Operands[0], Divisor = N->Operands[1];
    const bool IsUniform = Divisor->Kind == Op::Splat;
    Expr Nothing = integer(0, Int);
    if (!IsUniform)
      Divisor = hold(Out, Build.whereActive(N, Divisor, integer(1, Int)));
    Expr IsPositive =
        IsUniform ? less(Nothing, Divisor->Operands[0])
                  : allOf(Build.compare(ir::Op::Less, splat(Nothing), Divisor));
    return Build.fastIf(IsPositive, N, [&](Block &Arm) {
      Expr Quotient = intrinsic(
          "STENCILC_QUOTIENT",
          {hold(Arm, Dividend), hold(Arm, Divisor), integer(IsUniform, Int)},
          T);
      return N->is(ir::Op::Divide)
                 ? Quotient
                 : subtract(Dividend, multiply(Quotient, Divisor));
    });
  }

  /// A small table of bytes is kept in registers, and read by shuffles.
  Expr lookUp(Expr Lookup) {
    constexpr int64_t LargestInRegisters = 64;
    if (ir::sizeOf(Lookup->ValueType.Element) != 1 || !Lookup->Number ||
        Lookup->Number > LargestInRegisters ||
        ir::sizeOf(Lookup->Operands[1]->ValueType.Element) != LaneBytes)
      return Build.laneByLane(Lookup);
    Expr N = Build.withOperandsHeld(Lookup);
    Expr Table = N->Operands[0], Bytes = integer(N->Number, Int);
    if (!std::ranges::count(Shared.Tables, Table,
                            &std::pair<Expr, Expr>::first))
      Shared.Tables.emplace_back(
          Table,
          variable("entries", namedType("struct stencilc_table"), Mutable));
    Expr Known =
        std::ranges::find(Shared.Tables, Table, &std::pair<Expr, Expr>::first)
            ->second;
    Expr Offsets =
        hold(Out, convert(N->Operands[1], unsignedLanes(LaneBytes)), "offsets");
    Expr Wanted = hold(Out, Build.activeLanesOf(N), "wanted");
    Expr Result = Build.fastIf(
        intrinsic("STENCILC_HAS_ENTRIES", {Known, Offsets, Wanted}, Int), N,
        [&](Block &Arm) {
          return Build.into(Arm).resize(intrinsic("STENCILC_ENTRIES",
                                                  {Known, Bytes, Offsets},
                                                  Offsets->ValueType),
                                        N->ValueType);
        });
    Out.back().as<Choose>()->Arms[1].Body.emplace_back(Evaluate{intrinsic(
        "STENCILC_READ_ENTRIES", {Known, Table, Bytes, Offsets, Wanted})});
    return Result;
  }

  Block &Out;
  Expansion &Shared;
  int LaneBytes;
  VectorBuilder Build;
};

Block expandBlock(Block Body, Expansion &Shared) {
  Block Out;
  VectorExpander Expander(Out, Shared);
  for (Stmt &S : Body) {
    const Assign *Store = S.as<Assign>();
    for (Expr *E : expressionsOf(S))
      if (!Store || E != &Store->Target)
        *E = Expander.expand(*E);
    if (const Let *Binding = S.as<Let>();
        Binding && Binding->Variable->ValueType.isMask() &&
        !Binding->Variable->has(Mutable))
      Shared.Masks[Binding->Variable] = Binding->Value;
    for (Block *Inner : blocksOf(S))
      *Inner = expandBlock(std::move(*Inner), Shared);
    if (Choose *Choice = S.as<Choose>())
      for (Choose::Arm &Arm : Choice->Arms)
        for (Expr &Value : Arm.Values)
          Value = VectorExpander(Arm.Body, Shared).expand(Value);
    Stmt Expanded = Store && Store->Value->ValueType.hasLanes()
                        ? Expander.expandAssignment(*Store)
                        : std::move(S);
    Out.push_back(std::move(Expanded));
  }
  return Out;
}

} // namespace

void expandVectors(Function &F) {
  if (!F.LaneBytes)
    return;
  Expansion Shared{F.LaneBytes};
  if (F.UsesVectorLibrary) {
    Shared.RoundsToNearest = variable("to_nearest", Int);
    F.Body.insert(F.Body.begin(),
                  Let{Shared.RoundsToNearest,
                      intrinsic("stencilc_rounds_to_nearest", {}, Int)});
  }
  F.Body = expandBlock(std::move(F.Body), Shared);
  for (const auto &[Table, Known] : Shared.Tables)
    F.Body.insert(F.Body.begin(),
                  Let{Known, list({list({list({integer(0, Int)})})})});
}

} // namespace stencilc::kernel
