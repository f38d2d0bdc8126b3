#include "ir/Printer.h"

#include "ir/Text.h"

#include <unordered_map>

namespace stencilc::ir {

static std::string plus(int64_t Offset) {
  return Offset == 0 ? "" : cat(Offset > 0 ? "+" : "", Offset);
}

static std::string print(const Region &R, const Access &Element) {
  const Buffer &B = R.Buffers[Element.Buffer];
  std::string Text = B.Name;
  if (B.StepStride)
    Text += cat("[t", plus(Element.StepOffset), "]");
  if (B.ItemStride)
    Text += "[item]";
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    if (!B.Stride[Axis])
      continue;
    const Index &At = Element.At[Axis];
    std::string Place = cat("x", Axis, plus(At.Offset));
    if (At.Kind == Index::Form::Fixed)
      Place = print(R, At.Lo);
    else if (At.Kind != Index::Form::Plain)
      Place = cat(At.Kind == Index::Form::Clamped ? "clamp(" : "wrap(", Place,
                  ", ", print(R, At.Lo), ", ", print(R, At.Hi), ")");
    Text += cat("[", Place, "]");
  }
  return Text;
}

static std::string printNode(const Region &R, Expr E,
                             const std::vector<std::string> &Of) {
  switch (E->Kind) {
  case Op::Integer:
    return cat(E->Number);
  case Op::Real:
    return cat(E->RealValue, E->ValueType == Type::F32 ? "f" : "");
  case Op::Parameter:
    return R.Parameters[E->Number].Name;
  case Op::Counter:
    return cat("x", E->Number);
  case Op::Step:
    return "t";
  case Op::Item:
    return "item";
  case Op::Carried:
    return R.Carried[E->Number].Name;
  case Op::Reduced:
    return R.Reductions[E->Number].Name;
  case Op::Load:
    return print(R, E->Element);
  case Op::Lookup:
    return cat(R.Buffers[E->Number].Name, "[byte ", Of[0], "]");
  case Op::Storage:
    return cat("&", R.Buffers[E->Number].Name);
  case Op::Indirect:
    return cat("*", Of[0]);
  case Op::Convert:
    return cat("(", spelling(E->ValueType), ")", Of[0]);
  case Op::Select:
    return cat("(", Of[0], " ? ", Of[1], " : ", Of[2], ")");
  case Op::Call:
    return cat(E->Callee, "(", join(Of), ")");
  default:
    return Of.size() == 1
               ? cat(spelling(E->Kind), Of[0])
               : cat("(", Of[0], " ", spelling(E->Kind), " ", Of[1], ")");
  }
}

std::string print(const Region &R, Expr E) {
  // Shared nodes print once for each use, which can grow exponentially.
  constexpr size_t Longest = 4000;
  if (!E)
    return "none";
  std::unordered_map<Expr, std::string> Texts;
  for (Expr N : nodesOf({E})) {
    std::vector<std::string> Of;
    Of.reserve(N->Operands.size());
    for (Expr Operand : N->Operands)
      Of.push_back(Texts[Operand]);
    const std::string Text = printNode(R, N, Of);
    Texts[N] = Text.size() > Longest ? Text.substr(0, Longest) + "..." : Text;
  }
  return Texts[E];
}

static std::string print(const Region &R, const Bound &B) {
  return print(R, B.Start) + (B.PerStep ? plus(B.PerStep) + "*t" : "");
}

static std::string printCondition(const Region &R, Expr Condition) {
  return Condition ? cat(" if ", print(R, Condition)) : "";
}

static void print(std::ostream &Out, const Region &R, const Buffer &B) {
  Out << "  buffer " << spelling(B.Element) << ' ' << B.Name << " at "
      << print(R, B.Base) << " strides";
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Out << ' ' << print(R, B.Stride[Axis]);
  if (B.TableAxes)
    Out << " tables " << B.TableAxes;
  if (B.StepStride)
    Out << " per-step " << print(R, B.StepStride);
  if (B.ItemStride)
    Out << " per-item " << print(R, B.ItemStride);
  if (B.LookupBytes)
    Out << " bytes " << print(R, B.LookupBytes);
  if (B.Successor >= 0)
    Out << " then " << R.Buffers[B.Successor].Name;
  Out << '\n';
}

static void print(std::ostream &Out, const Region &R, const Stage &S) {
  Out << "  stage";
  if (S.Points) {
    Out << " at " << print(R, S.Points->Count) << " points";
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Out << ' ' << print(R, S.Points->Coordinate[Axis]);
  } else {
    for (const Loop &L : S.Order)
      Out << " x" << L.Axis << (L.Descending ? " down [" : " in [")
          << print(R, S.Domain[L.Axis].Lo) << ", "
          << print(R, S.Domain[L.Axis].Hi) << ')';
  }
  for (const Congruence &C : S.Congruences)
    Out << " where " << C.Modulus << " divides (" << join(C.PerAxis) << ").x"
        << (C.PerStep ? plus(C.PerStep) + "*t" : "") << '+'
        << print(R, C.Constant);
  Out << '\n';
  for (const Store &Assignment : S.Stores)
    Out << "    " << print(R, Assignment.Element) << " = "
        << print(R, Assignment.Value) << printCondition(R, Assignment.Condition)
        << '\n';
  for (const ReductionUpdate &Term : S.ReductionUpdates)
    Out << "    " << R.Reductions[Term.Reduction].Name << " takes "
        << print(R, Term.Value) << printCondition(R, Term.Condition) << '\n';
}

std::string print(const Region &R) {
  static constexpr const char *Folds[] = {"sum", "maximum", "minimum"};
  std::ostringstream Out;
  Out << "region line " << R.Where.Line << " axes " << R.Axes << " steps "
      << print(R, R.Steps) << '\n';
  for (const Parameter &P : R.Parameters)
    Out << "  parameter " << spelling(P.ValueType) << ' ' << P.Name << '\n';
  for (const Guard &G : R.Guards)
    Out << "  guard " << G.Reason << ' ' << print(R, G.Holds) << '\n';
  for (const Buffer &B : R.Buffers)
    print(Out, R, B);
  for (const CarriedScalar &C : R.Carried)
    Out << "  carried " << C.Name << " from " << print(R, C.Initial) << " next "
        << print(R, C.Next) << '\n';
  for (const Reduction &F : R.Reductions)
    Out << "  " << Folds[static_cast<int>(F.Kind)] << ' ' << F.Name << " from "
        << print(R, F.Initial) << (F.NeedsOrderedValues ? " ordered\n" : "\n");
  for (const Stage &S : R.Stages)
    print(Out, R, S);
  for (const Exchange &E : R.Exchanges)
    Out << "  exchange before stage " << E.Place << " of " << print(R, E.Field)
        << " in rows of " << print(R, E.RowBytes) << " on " << print(R, E.Slab)
        << '\n';
  const auto PrintSyncPoint = [&](const SyncPoint &P) {
    Out << "  pause "
        << (P.At == SyncPoint::Moment::BeforeStages ? "before" : "after")
        << printCondition(R, P.When) << " for " << P.What << '\n';
  };
  for (const SyncPoint &P : R.SyncPoints)
    PrintSyncPoint(P);
  for (const HostRead &Read : R.HostReads)
    PrintSyncPoint(Read.IfWritten);
  for (Expr Value : R.ExitValues)
    Out << "  exit " << print(R, Value) << '\n';
  return Out.str();
}

} // namespace stencilc::ir
