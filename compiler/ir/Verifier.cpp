#include "ir/Verifier.h"

#include "ir/Text.h"

#include <set>

namespace stencilc::ir {
namespace {

constexpr unsigned PerStep = WithStep | WithCarried;
constexpr unsigned PerPoint = PerStep | WithAnyAxis | WithItem;

class Verifier {
public:
  explicit Verifier(const Region &R) : R(R) {}

  std::optional<NotApplicable> run() {
    require(R.Axes >= 1 && R.Axes <= MaxAxes, "the number of axes");
    require(!R.Stages.empty(), "the list of stages");
    checkRotation();
    for (const Stage &S : R.Stages)
      for (const Store &Assignment : S.Stores)
        require(within(Assignment.Element.Buffer, R.Buffers), "a store");
    if (Fault)
      return Fault;
    for (const Buffer &B : R.Buffers)
      checkBuffer(B);
    for (const Stage &S : R.Stages)
      checkStage(S);
    checkControl();
    return Fault;
  }

private:
  template <typename T>
  static bool within(int64_t Number, const std::vector<T> &List) {
    return Number >= 0 && Number < std::ssize(List);
  }

  /// Records the first fault.
  bool require(bool Holds, const char *What) {
    if (!Holds && !Fault)
      Fault =
          NotApplicable{cat("the model of the loop is inconsistent in ", What)};
    return Holds;
  }

  bool isWellFormed(Expr N) {
    const std::vector<Expr> &Of = N->Operands;
    switch (N->Kind) {
    case Op::Parameter:
      return within(N->Number, R.Parameters) &&
             R.Parameters[N->Number].ValueType == N->ValueType;
    case Op::Counter:
      return N->Number < R.Axes;
    case Op::Carried:
      return within(N->Number, R.Carried);
    case Op::Reduced:
      return within(N->Number, R.Reductions);
    case Op::Load:
      return isWellFormed(N->Element, N->ValueType);
    case Op::Lookup:
      return within(N->Number, R.Buffers) && R.Buffers[N->Number].LookupBytes &&
             !isWritten(R, N->Number);
    case Op::Select:
      return Of[1]->ValueType == Of[2]->ValueType;
    case Op::Exactly:
    case Op::Assuming:
    case Op::ReductionResult:
      return false;
    case Op::After:
    case Op::Final:
    case Op::Call:
    case Op::ShiftLeft:
    case Op::ShiftRight:
      return true;
    default:
      return Of.size() != 2 || Of[0]->ValueType == Of[1]->ValueType ||
             (N->ValueType == Type::Pointer && Of[1]->ValueType == Type::I64);
    }
  }

  bool isWellFormed(const Access &Element, Type T) {
    if (!within(Element.Buffer, R.Buffers))
      return false;
    for (const Index &At : Element.At) {
      if (At.Kind != Index::Form::Plain)
        checkIndex(At.Lo, "an index");
      if (At.isRedirected())
        checkIndex(At.Hi, "an index");
    }
    return R.Buffers[Element.Buffer].Element == T;
  }

  /// `E` must be well formed, have the type `T` if that is set, and vary with
  /// nothing but `MayVary`.
  void check(Expr E, unsigned MayVary, std::optional<Type> T,
             const char *What) {
    if (!require(E && (!T || E->ValueType == T), What))
      return;
    for (Expr N : nodesOf({E}))
      if (!require(isWellFormed(N), What))
        return;
    require(!(variation(R, E) & ~(MayVary | WithMemory)), What);
  }

  void checkIndex(Expr E, const char *What) { check(E, 0, Type::I64, What); }

  void checkRotation() {
    std::set<int> Taken;
    for (const Buffer &B : R.Buffers) {
      if (B.Successor < 0 ||
          !require(within(B.Successor, R.Buffers), "the rotation"))
        continue;
      const Buffer &Next = R.Buffers[B.Successor];
      require(Taken.insert(B.Successor).second && Next.Successor >= 0 &&
                  Next.Element == B.Element && Next.Stride == B.Stride &&
                  Next.TableAxes == B.TableAxes &&
                  Next.RowOffset == B.RowOffset &&
                  Next.HasStepTable == B.HasStepTable &&
                  Next.StepStride == B.StepStride &&
                  Next.ItemStride == B.ItemStride,
              "the rotation");
    }
  }

  void checkBuffer(const Buffer &B) {
    check(B.Base, 0, Type::Pointer, "a buffer's base");
    for (Expr Bytes : {B.Stride[0], B.Stride[1], B.Stride[2], B.RowOffset,
                       B.StepStride, B.ItemStride, B.LookupBytes})
      if (Bytes)
        checkIndex(Bytes, "a stride");
    require(B.TableAxes >= 0 && B.TableAxes <= R.Axes, "a table of rows");
  }

  void checkDomain(const Stage &S) {
    std::set<int> Looped;
    for (const Loop &L : S.Order)
      if (L.Axis >= 0 && L.Axis < R.Axes)
        Looped.insert(L.Axis);
    require(S.Points ||
                (std::ssize(Looped) == R.Axes && std::ssize(S.Order) == R.Axes),
            "a stage's loop order");
    if (S.Points)
      checkIndex(S.Points->Count, "a list of points");
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      if (S.Points) {
        check(S.Points->Coordinate[Axis], WithItem, Type::I64,
              "a list of points");
        continue;
      }
      checkIndex(S.Domain[Axis].Lo.Start, "a bound");
      checkIndex(S.Domain[Axis].Hi.Start, "a bound");
    }
    for (const Congruence &C : S.Congruences) {
      checkIndex(C.Constant, "a congruence");
      require(C.Modulus > 1, "a congruence");
    }
  }

  void checkStage(const Stage &S) {
    checkDomain(S);
    if (S.Enabled)
      check(S.Enabled, 0, {}, "an optional stage");
    for (Expr E : expressionsOf(S))
      check(E, S.Points ? PerPoint : PerPoint & ~WithItem, {}, "a stage");
    for (const Store &Assignment : S.Stores) {
      require(Assignment.Value &&
                  isWellFormed(Assignment.Element, Assignment.Value->ValueType),
              "a store");
      for (const Index &At : Assignment.Element.At)
        require(At.Kind == Index::Form::Plain, "a store");
    }
    for (const ReductionUpdate &Term : S.ReductionUpdates) {
      if (!require(within(Term.Reduction, R.Reductions), "a reduction"))
        continue;
      const Reduction &Into = R.Reductions[Term.Reduction];
      check(Term.Value, PerPoint, Into.ValueType, "a reduction");
      if (Into.NeedsOrderedValues || Term.Update)
        check(Term.Update, PerPoint | WithReduced, Into.ValueType,
              "a reduction");
    }
  }

  /// Control runs ahead of the stages, so it must not read what they write.
  void checkScalar(Expr E, unsigned MayVary, std::optional<Type> T,
                   const char *What) {
    check(E, MayVary, T, What);
    for (Expr N : nodesOf({E}))
      require(Fault || N->Kind != Op::Load || !isWritten(R, N->Element.Buffer),
              What);
  }

  /// Guards run before the arrays are known, so can only load scalars in
  /// memory.
  void checkGuard(const Guard &G) {
    checkScalar(G.Holds, WithStep, {}, "a guard");
    for (Expr N : nodesOf({G.Holds}))
      require(Fault || (N->Kind != Op::Lookup &&
                        (N->Kind != Op::Load ||
                         isScalarInMemory(R.Buffers[N->Element.Buffer]))),
              "a guard");
  }

  void checkControl() {
    if (R.Steps)
      checkIndex(R.Steps, "the step count");
    for (const Guard &G : R.Guards)
      checkGuard(G);
    for (const Reduction &F : R.Reductions)
      checkScalar(F.Initial, PerStep, F.ValueType, "a reduction");
    for (const CarriedScalar &C : R.Carried) {
      check(C.Initial, 0, C.ValueType, "a carried scalar");
      checkScalar(C.Next, PerStep | WithReduced, C.ValueType,
                  "a carried scalar");
    }
    for (const SyncPoint &P : R.SyncPoints)
      checkScalar(P.When,
                  P.At == SyncPoint::Moment::AfterStages ? PerStep | WithReduced
                                                         : PerStep,
                  {}, "a synchronisation point");
    for (const HostRead &Read : R.HostReads)
      checkScalar(Read.IfWritten.When, PerStep, {}, "a synchronisation point");
    for (const Exchange &E : R.Exchanges)
      for (Expr Argument : {E.Slab, E.Field, E.RowBytes})
        checkScalar(rewrite(Argument,
                            [](Expr N) {
                              // The field may be written as `u[0]`, the first
                              // pointer of a table of rows. Only that pointer's
                              // address is checked.
                              return N->Kind == Op::Indirect ? N->Operands[0]
                                                             : N;
                            }),
                    PerStep, Type::I64, "an exchange");
    for (const HostRange &Each : R.HostRanges) {
      checkScalar(Each.Items, PerStep, Type::I64, "a host range");
      checkScalar(Each.Address, PerStep | WithItem, Type::Pointer,
                  "a host range");
      checkScalar(Each.Bytes, PerStep | WithItem, Type::I64, "a host range");
    }
    for (const HostInput &Each : R.HostInputs)
      checkScalar(Each.Stream, WithStep, Type::Pointer, "an input");
    for (Expr Value : R.ExitValues)
      check(Value, PerStep | WithReduced, {}, "an exit value");
  }

  const Region &R;
  std::optional<NotApplicable> Fault;
};

} // namespace

std::optional<NotApplicable> verify(const Region &R) {
  return Verifier(R).run();
}

} // namespace stencilc::ir
