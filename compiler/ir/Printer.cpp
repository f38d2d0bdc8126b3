#include "ir/Printer.h"

#include "ir/Text.h"

#include <charconv>
#include <map>
#include <unordered_map>

namespace stencilc::ir {
namespace {

std::string signedTerm(int64_t Offset, const char *Factor = "") {
  return Offset == 0 ? "" : cat(Offset > 0 ? "+" : "", Offset, Factor);
}

/// The shortest digits that read back as the same value. A NaN gives its bits.
std::string exactReal(Expr E) {
  if (E->RealValue != E->RealValue)
    return cat("nan(0x", std::hex, E->Number, ')');
  std::array<char, 32> Digits{};
  char *const First = Digits.data(), *const Limit = First + Digits.size();
  const std::string Text(
      First, E->ValueType == Type::F32
                 ? std::to_chars(First, Limit, float(E->RealValue)).ptr
                 : std::to_chars(First, Limit, E->RealValue).ptr);
  return Text.find_first_of(".en") == std::string::npos ? Text + ".0" : Text;
}

/// An I64 has no suffix; another integer has one such as "i32" or "u8".
std::string exactInteger(Expr E) {
  const Type T = E->ValueType;
  if (T == Type::I64)
    return cat(E->Number);
  return isSigned(T)
             ? cat(E->Number, 'i', 8 * sizeOf(T))
             : cat(static_cast<uint64_t>(E->Number), 'u', 8 * sizeOf(T));
}

/// Prints expressions. A node that is used twice prints twice, which can grow
/// exponentially, so a long text is cut short or else given a name.
class ExprText {
public:
  /// With `Definitions` the texts are exact, and long ones are defined there.
  ExprText(const Region &R, std::ostream *Definitions)
      : R(R), Definitions(Definitions) {}

  std::string operator()(Expr E) {
    constexpr size_t LongestExact = 400, LongestAbridged = 4000;
    if (!E)
      return "none";
    for (Expr N : nodesOf({E})) {
      if (Texts.contains(N))
        continue;
      std::string Text = spell(N);
      if (Definitions && Text.size() > LongestExact) {
        *Definitions << "  let %" << Defined << " = " << Text << '\n';
        Text = cat('%', Defined++);
      } else if (Text.size() > LongestAbridged) {
        Text = Text.substr(0, LongestAbridged) + "...";
      }
      Texts[N] = std::move(Text);
    }
    return Texts[E];
  }

  std::string operator()(const Access &Element) {
    const Buffer &B = R.Buffers[Element.Buffer];
    std::string Text = B.Name;
    if (B.StepStride)
      Text += cat("[t", signedTerm(Element.StepOffset), "]");
    if (B.ItemStride)
      Text += "[item]";
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (B.Stride[Axis])
        Text += cat("[", spell(Element.At[Axis], Axis), "]");
    return Text;
  }

private:
  std::string spell(const Index &At, int Axis) {
    std::string X = cat("x", Axis, signedTerm(At.Offset));
    if (At.Kind == Index::Form::Plain)
      return X;
    std::string Lo = (*this)(At.Lo);
    if (At.Kind == Index::Form::Fixed)
      return Lo;
    return cat(At.Kind == Index::Form::Clamped     ? "clamp("
               : At.Kind == Index::Form::Wrapped   ? "wrap("
               : At.Kind == Index::Form::Symmetric ? "symmetric("
                                                   : "mirror(",
               X, ", ", Lo, ", ", (*this)(At.Hi), ")");
  }

  std::string spell(Expr E) {
    std::vector<std::string> Of;
    Of.reserve(E->Operands.size());
    for (Expr Operand : E->Operands)
      Of.push_back(Texts[Operand]);
    switch (E->Kind) {
    case Op::Integer:
      return Definitions ? exactInteger(E) : cat(E->Number);
    case Op::Real:
      return cat(Definitions ? exactReal(E) : cat(E->RealValue),
                 E->ValueType == Type::F32 ? "f" : "");
    case Op::Parameter:
      return R.Parameters[E->Number].Name;
    case Op::Counter:
      return cat("x", E->Number);
    case Op::Step:
      return Definitions ? "$t" : "t";
    case Op::Item:
      return Definitions ? "$item" : "item";
    case Op::Carried:
      return R.Carried[E->Number].Name;
    case Op::Reduced:
      return R.Reductions[E->Number].Name;
    case Op::Load:
      return (*this)(E->Element);
    case Op::Lookup:
      return cat(R.Buffers[E->Number].Name, "[byte ", Of[0], "]");
    case Op::Indirect:
      return cat("*", Of[0]);
    case Op::Convert:
      return cat("(", spelling(E->ValueType), ")", Of[0]);
    case Op::Select:
      return cat("(", Of[0], " ? ", Of[1], " : ", Of[2], ")");
    case Op::Local:
      return cat("local", E->Number);
    case Op::After:
    case Op::Iterate:
    case Op::Final:
    case Op::Exactly:
    case Op::Assuming:
    case Op::ReductionResult:
      return cat(spelling(E->Kind), "(", join(Of), ")");
    case Op::Call:
      return cat(E->Callee, "(", join(Of), ")");
    default:
      return Of.size() == 1
                 ? cat(spelling(E->Kind), Of[0])
                 : cat("(", Of[0], " ", spelling(E->Kind), " ", Of[1], ")");
    }
  }

  const Region &R;
  std::ostream *Definitions;
  std::unordered_map<Expr, std::string> Texts;
  int Defined = 0;
};

/// Scalars may share a name, as a pointer and the length of its rows do, and
/// may be named like a counter. All but the first get a number.
Region withDistinctNames(Region R) {
  std::map<std::string, int> Uses = {{"x0", 1}, {"x1", 1}, {"x2", 1}};
  const auto Distinguish = [&](auto &Items) {
    for (auto &Item : Items)
      if (const int Earlier = Uses[Item.Name]++)
        Item.Name += cat('\'', Earlier);
  };
  Distinguish(R.Parameters);
  Distinguish(R.Carried);
  Distinguish(R.Reductions);
  Uses.clear();
  Distinguish(R.Buffers);
  return R;
}

const char *flag(bool IsSet, const char *Word) { return IsSet ? Word : ""; }

class RegionText {
public:
  explicit RegionText(const Region &Source)
      : R(withDistinctNames(Source)), Text(R, &Out) {}

  std::string print() {
    printHeading();
    for (const Parameter &P : R.Parameters)
      line("  parameter ", spelling(P.ValueType), ' ', P.Name);
    for (const Guard &G : R.Guards)
      line("  guard ", G.Reason, ' ', Text(G.Holds));
    for (const AddressTakenScalar &Scalar : R.AddressTaken)
      line("  address-taken ", Scalar.Bytes, " bytes at ", Text(Scalar.Address),
           flag(Scalar.Written, " written"));
    for (const Buffer &B : R.Buffers)
      print(B);
    for (const CarriedScalar &C : R.Carried) {
      const std::string Initial = Text(C.Initial);
      line("  carried ", spelling(C.ValueType), ' ', C.Name, " from ", Initial,
           " next ", Text(C.Next));
    }
    for (const Reduction &F : R.Reductions)
      print(F);
    for (const Stage &S : R.Stages)
      print(S);
    printControl();
    printHostEffects();
    return Out.str();
  }

private:
  template <typename... Parts> void line(const Parts &...Each) {
    (Out << ... << Each) << '\n';
  }

  /// The parts, each after its label. Null ones are left out. The order of the
  /// list fixes that of any definitions, as the order of arguments would not.
  std::string
  labelled(std::initializer_list<std::pair<const char *, Expr>> Parts) {
    std::string Joined;
    for (const auto &[Label, E] : Parts)
      if (E)
        Joined += Label + Text(E);
    return Joined;
  }

  void printHeading() {
    static constexpr const char *When[] = {"never", "at-sync-points", "always"};
    line("region line ", R.Where.Line, " axes ", R.Axes, " steps ",
         Text(R.Steps));
    line("  host accesses ", When[static_cast<int>(R.HostAccesses)],
         flag(R.HostReexecutes, " reexecutes"),
         flag(R.HostMayStop, " may-stop"),
         flag(R.CalleeMayStop, " callee-may-stop"));
    if (!R.MayFuse)
      line("  no fused multiply-adds");
  }

  void printHostEffects() {
    if (R.HostUsesReductions)
      line("  replay, with reductions if ", Text(R.HostUsesReductions));
    for (const HostRange &Each : R.HostRanges)
      line(Each.Written ? "  host writes" : "  host reads",
           labelled({{" ", Each.Items},
                     {" ranges at ", Each.Address},
                     {" bytes ", Each.Bytes}}));
    for (const HostInput &Each : R.HostInputs)
      line(Each.Carried < 0 ? "  host output to " : "  host input from ",
           Text(Each.Stream));
  }

  void print(const Buffer &B) {
    std::string Shape = Text(B.Base) + " strides";
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Shape += ' ' + Text(B.Stride[Axis]);
    line("  buffer ", spelling(B.Element), ' ', B.Name, " at ", Shape,
         B.TableAxes ? cat(" tables ", B.TableAxes) : "",
         B.HasStepTable ? " step-table" : "",
         labelled({{" row-offset ", B.RowOffset},
                   {" per-step ", B.StepStride},
                   {" per-item ", B.ItemStride},
                   {" bytes ", B.LookupBytes}}),
         B.Successor >= 0 ? " then " + R.Buffers[B.Successor].Name : "");
  }

  void print(const Reduction &F) {
    static constexpr const char *Kinds[] = {"sum", "maximum", "minimum"};
    line("  ", Kinds[static_cast<int>(F.Kind)], ' ', spelling(F.ValueType), ' ',
         F.Name, " from ", Text(F.Initial),
         flag(F.NeedsOrderedValues, " ordered"),
         flag(F.Regrouped, " regrouped"), flag(F.AnyOrder, " any-order"),
         flag(F.IsBound, " bound"));
  }

  std::string domainOf(const Stage &S) {
    std::string Domain;
    if (S.Points) {
      Domain = cat(" at ", Text(S.Points->Count), " points");
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Domain += ' ' + Text(S.Points->Coordinate[Axis]);
    } else {
      for (const auto &[Axis, Descending] : S.Order) {
        const auto &[Lo, Hi] = S.Domain[Axis];
        Domain += cat(" x", Axis, Descending ? " down [" : " in [",
                      Text(Lo.Start), signedTerm(Lo.PerStep, "*$t"));
        Domain += cat(", ", Text(Hi.Start), signedTerm(Hi.PerStep, "*$t"), ')');
      }
    }
    for (const Congruence &C : S.Congruences)
      Domain += cat(" where ", C.Modulus, " divides (", join(C.PerAxis), ").x",
                    signedTerm(C.PerStep, "*$t"), '+', Text(C.Constant));
    return Domain;
  }

  void print(const Stage &S) {
    line("  stage", domainOf(S), labelled({{" if ", S.Enabled}}));
    for (const Store &Assignment : S.Stores)
      line("    ", Text(Assignment.Element),
           labelled(
               {{" = ", Assignment.Value}, {" if ", Assignment.Condition}}));
    for (const ReductionUpdate &Term : S.ReductionUpdates)
      line("    ", R.Reductions[Term.Reduction].Name,
           labelled({{" takes ", Term.Value},
                     {" if ", Term.Condition},
                     {" as ", Term.Update}}));
  }

  std::string describe(const SyncPoint &P) {
    return cat("sync-point ",
               P.At == SyncPoint::Moment::BeforeStages ? "before" : "after",
               labelled({{" if ", P.When}}), " for ", P.What);
  }

  void printControl() {
    for (const Exchange &E : R.Exchanges)
      line("  exchange before stage ", E.Place,
           labelled({{" of ", E.Field},
                     {" in rows of ", E.RowBytes},
                     {" on ", E.Slab}}));
    for (const SyncPoint &P : R.SyncPoints)
      line("  ", describe(P));
    for (const HostRead &Read : R.HostReads) {
      const std::string Address = Text(Read.Address);
      line("  host reads ", Read.Bytes, " bytes at ", Address,
           ", if written a ", describe(Read.IfWritten));
    }
    for (Expr Value : R.ExitValues)
      line("  exit ", Text(Value));
  }

  const Region R;
  std::ostringstream Out;
  ExprText Text;
};

} // namespace

std::string print(const Region &R) { return RegionText(R).print(); }

std::string print(const Region &R, Expr E) { return ExprText(R, nullptr)(E); }

} // namespace stencilc::ir
