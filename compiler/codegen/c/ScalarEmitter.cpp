#include "codegen/c/ScalarEmitter.h"

#include "codegen/c/Address.h"
#include "ir/Errno.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace stencilc::codegen {

using namespace ir;

const char *memberFor(Type T) {
  return T == Type::Pointer ? "p" : isReal(T) ? "f" : "i";
}

std::string identifierFrom(const std::string &Name) {
  constexpr size_t Longest = 24;
  std::string Word;
  for (const unsigned char Letter : Name.substr(0, Longest))
    if (Letter < 128 && std::isalnum(Letter))
      Word += static_cast<char>(Letter);
    else if (!Word.empty() && Word.back() != '_')
      Word += '_';
  return Word;
}

static std::string integerLiteral(Expr E) {
  if (E->Number == INT64_MIN && E->ValueType == Type::I64)
    return "(-9223372036854775807LL - 1)";
  if (E->ValueType == Type::U64)
    return cat(static_cast<uint64_t>(E->Number), "ULL");
  if (E->ValueType == Type::U32)
    return cat(E->Number, "U");
  if (E->ValueType == Type::I64)
    return E->Number < 0 ? cat("(", E->Number, "LL)") : cat(E->Number, "LL");
  if (E->ValueType == Type::I32 && E->Number >= 0)
    return cat(E->Number);
  return cat("((", spelling(E->ValueType), ")", E->Number, ")");
}

static std::string realLiteral(Expr E) {
  const bool Single = E->ValueType == Type::F32;
  const char *Suffix = Single ? "f" : "";
  const double Size = std::fabs(E->RealValue);
  std::string Text = cat("__builtin_inf", Suffix, "()");
  if (std::isnan(Size)) {
    Text = cat("__builtin_nan", Suffix, "(\"\")");
  } else if (std::isfinite(Size)) {
    char Digits[32];
    Text.assign(Digits,
                Single ? std::to_chars(Digits, std::end(Digits),
                                       static_cast<float>(Size))
                             .ptr
                       : std::to_chars(Digits, std::end(Digits), Size).ptr);
    Text += cat(Text.find_first_of(".e") == Text.npos ? ".0" : "", Suffix);
  }
  return std::signbit(E->RealValue) ? cat("(-", Text, ")") : Text;
}

ScalarEmitter::ScalarEmitter(Writer &Out, const Region &R) : Out(Out), R(R) {}

std::vector<Expr> ScalarEmitter::inputsOf(Expr E) const {
  if (E->Kind == Op::Lookup)
    return {E->Operands[0], storage(E->Number)};
  if (E->Kind != Op::Load)
    return E->Operands;
  const Address At = addressOf(R, E->Element);
  if (!At.Column)
    return {At.Row};
  return {At.Row, At.Column};
}

unsigned ScalarEmitter::variationOf(Expr E) const {
  unsigned Bits = E->Variation;
  if (E->Kind == Op::Load)
    for (Expr Input : ScalarEmitter::inputsOf(E))
      Bits |= Input->Variation;
  return Bits;
}

bool mayRaiseFlag(Expr N) {
  return (N->Kind == Op::Convert ||
          (N->Kind >= Op::Add && N->Kind <= Op::NotEqual)) &&
         isReal(N->Operands[0]->ValueType);
}

bool ScalarEmitter::canTrap(Expr E) const {
  if (mayRaiseFlag(E))
    return true;
  switch (E->Kind) {
  case Op::Load:
    return !Harmless.contains(E);
  case Op::Lookup:
    return true;
  case Op::Divide:
  case Op::Remainder:
  case Op::ShiftLeft:
  case Op::ShiftRight:
    return constantOf(E->Operands[1]).value_or(0) <= 0;
  case Op::Call: // It may set errno, and is too slow to run in vain.
    return !E->Callee.starts_with("fabs") && !E->Callee.starts_with("fmax") &&
           !E->Callee.starts_with("fmin");
  default:
    return false;
  }
}

std::string ScalarEmitter::typeOf(Expr E) { return spelling(E->ValueType); }

std::string ScalarEmitter::freshName() { return cat("v", Temporaries++); }

std::string ScalarEmitter::declare(const std::string &Type,
                                   const std::string &Text) {
  std::string Name = freshName();
  if (Type.ends_with('*'))
    Out.line(Type, "const ", Name, " = ", Text, ";");
  else
    Out.line("const ", Type, " ", Name, " = ", Text, ";");
  return Name;
}

/// GCC folds a call on a constant with correct rounding, which the library may
/// lack. A kernel's branches could show it a constant that the source's do not.
static bool mayBeFoldedInOneArm(Expr Call) {
  const auto Is = [&](const char *Name) {
    return Call->Callee.starts_with(Name);
  };
  const bool Rounds =
      errorsOf(Call)
          ? !Is("sqrt")
          : Is("tanh") || Is("atan") || Is("asinh") || Is("cbrt") || Is("erf");
  return Rounds && std::ranges::count(nodesOf(Call->Operands), Op::Select,
                                      &Node::Kind) > 0;
}

std::string ScalarEmitter::spell(Expr E) {
  const char *T = spelling(E->ValueType);
  std::vector<std::string> Of;
  for (Expr Input : ScalarEmitter::inputsOf(E))
    Of.push_back(Texts.at(Input));
  auto Slot = [&](const std::string &Value) {
    return cat("((", T, ")", Value, ".", memberFor(E->ValueType), ")");
  };
  // Compilers warn about a product or a shift that is used as a truth value.
  auto Truth = [&] {
    return isComparison(E->Operands[0]->Kind) ? Of[0]
                                              : cat("(", Of[0], " != 0)");
  };
  switch (E->Kind) {
  case Op::Integer:
    return integerLiteral(E);
  case Op::Real:
    return realLiteral(E);
  case Op::Parameter:
    return Slot(cat("block->parameters[", E->Number, " /* ",
                    identifierFrom(R.Parameters[E->Number].Name), " */]"));
  case Op::Counter:
    return cat("x", E->Number);
  case Op::Step:
    return "step";
  case Op::Item:
    return "item";
  case Op::Carried:
    return Slot(
        cat("block->carried[step * ", R.Carried.size(), " + ", E->Number, "]"));
  case Op::Reduced:
    return Slot(cat("reduced[", E->Number, "]"));
  case Op::Storage:
    return cat(
        "block->arrays[",
        R.Buffers[E->Number].Successor < 0
            ? ""
            : cat("step % ", rotationPeriod(R), " * ", R.Buffers.size(), " + "),
        E->Number, " /* ", identifierFrom(R.Buffers[E->Number].Name),
        " */].origin");
  case Op::Indirect:
    return cat("(*(stencilc_row const *)", Of[0], ")");
  case Op::Load:
    return cat("((", T, " *)", Of[0], ")[", Of.size() > 1 ? Of[1] : "0", "]");
  case Op::Lookup:
    return cat("(*(", T, " *)(", Of[1], " + ", Of[0], "))");
  case Op::Convert:
    return cat("((", T, ")", Of[0], ")");
  case Op::Not:
    return cat("(!", Truth(), ")");
  case Op::Select:
    return cat("(", Truth(), " ? ", Of[1], " : ", Of[2], ")");
  case Op::Call:
    if (isAfter(E))
      return cat("((void)", Of[0], ", ", Of[1], ")");
    if (mayBeFoldedInOneArm(E))
      Of[0] = cat("STENCILC_UNFOLDED(", spelling(E->Operands[0]->ValueType),
                  ", ", Of[0], ")");
    return cat(E->Callee.starts_with("stencilc_") ? "" : "__builtin_",
               E->Callee, "(", join(Of), ")");
  default:
    return Of.size() == 1
               ? cat("(", spelling(E->Kind), Of[0], ")")
               : cat("(", Of[0], " ", spelling(E->Kind), " ", Of[1], ")");
  }
}

std::string ScalarEmitter::emitLocally(Expr E) {
  auto Outer = Texts;
  std::string Text = emit(E);
  Texts = std::move(Outer);
  return Text;
}

std::string ScalarEmitter::armOf(Expr Selection, int Arm) {
  return Texts.at(Selection->Operands[Arm]);
}

std::vector<std::string>
ScalarEmitter::emitArms(const std::vector<Expr> &Selections, int Arm) {
  // What arms under different conditions share is repeated, so the text can
  // grow exponentially. The driver refuses far less than this.
  constexpr size_t Overlong = 4 << 20;
  if (Out.text().size() > Overlong)
    return {Selections.size(), "STENCILC_OVERLONG"};
  auto Outer = Texts;
  std::vector<Expr> Arms;
  Arms.reserve(Selections.size());
  for (Expr Selection : Selections)
    Arms.push_back(Selection->Operands[Arm]);
  std::vector<std::string> Result = emit(Arms);
  for (size_t Number = 0; Number < Selections.size(); ++Number)
    Result[Number] = armOf(Selections[Number], Arm);
  Texts = std::move(Outer);
  return Result;
}

std::vector<std::string>
ScalarEmitter::branch(const std::vector<Expr> &Selections) {
  std::vector<std::string> Names;
  Names.reserve(Selections.size());
  for (Expr Selection : Selections)
    Out.line(typeOf(Selection), " ", Names.emplace_back(freshName()), ";");
  for (const int Arm : {1, 2}) {
    auto Braces = Out.block(
        Arm == 1 ? cat("if (", Texts.at(Selections[0]->Operands[0]), " != 0)")
                 : "else");
    if (std::ranges::any_of(Selections, [&](Expr Selection) {
          return std::ranges::any_of(pendingNodes({Selection->Operands[Arm]}),
                                     mayRaiseFlag);
        }))
      Out.line("STENCILC_GUARDED");
    const std::vector<std::string> Values = emitArms(Selections, Arm);
    for (size_t Number = 0; Number < Names.size(); ++Number)
      Out.line(Names[Number], " = ", Values[Number], ";");
  }
  return Names;
}

/// Takes real arithmetic out of a loop although a condition stands over it.
/// Operands of moderate size raise no flag; with others it stays where it is.
///
///   c[i] ? u[i] * (a / b) : 0   =>   known = moderate(a) && moderate(b) && b;
///                                    value = known ? a / b : 0;
///                                    c[i] ? u[i] * (known ? value : a / b) : 0
void ScalarEmitter::precompute(const std::vector<Expr> &Nodes) {
  for (Expr E : Nodes) {
    if (Early.contains(E) || !isReal(E->ValueType) ||
        (!mayRaiseFlag(E) && E->Kind != Op::Negate) ||
        !std::ranges::all_of(E->Operands, [&](Expr Operand) {
          return Texts.contains(Operand) || Early.contains(Operand);
        }))
      continue;
    auto Outer = Texts;
    std::vector<std::string> Tests;
    for (Expr Operand : E->Operands) {
      if (!Outer.contains(Operand)) {
        Tests.push_back(Early[Operand].IsKnown);
        Texts[Operand] = Early[Operand].Value;
      }
      Tests.push_back(cat("stencilc_is_moderate", sizeOf(Operand->ValueType),
                          "(", Texts[Operand], ", ", sizeOf(E->ValueType), ", ",
                          E->Kind == Op::Divide && Operand == E->Operands[1],
                          ")"));
    }
    const std::string IsKnown = declare("int", join(Tests, " && "));
    const std::string Value = freshName();
    Out.line(spelling(E->ValueType), " ", Value, " = 0;");
    {
      auto Braces = Out.block("if (", IsKnown, ")");
      Out.line("STENCILC_GUARDED");
      Out.line(Value, " = ", ScalarEmitter::spell(E), ";");
    }
    Texts = std::move(Outer);
    Early[E] = {IsKnown, Value};
  }
}

/// The nodes without a text, each just before its first use, which keeps few
/// values alive at once.
std::vector<Expr>
ScalarEmitter::pendingNodes(const std::vector<Expr> &Roots) const {
  std::vector<Expr> Order;
  std::set<Expr, ById> Seen;
  const std::function<void(Expr)> Visit = [&](Expr E) {
    if (!E || Texts.contains(E) || !Seen.insert(E).second)
      return;
    for (Expr Input : inputsOf(E))
      Visit(Input);
    Order.push_back(E);
  };
  std::ranges::for_each(Roots, Visit);
  return Order;
}

/// The pending nodes that the roots evaluate whichever arms are chosen.
std::set<Expr, ById>
ScalarEmitter::surelyEvaluated(const std::vector<Expr> &Roots) const {
  using Set = std::set<Expr, ById>;
  std::map<Expr, std::vector<Expr>, ById> InBothArms;
  const std::function<void(Expr, Set &)> Collect = [&](Expr E, Set &Into) {
    if (Texts.contains(E) || !Into.insert(E).second)
      return;
    if (E->Kind != Op::Select) {
      for (Expr Input : inputsOf(E))
        Collect(Input, Into);
      return;
    }
    Collect(E->Operands[0], Into);
    if (!InBothArms.contains(E)) {
      Set IfTrue, IfFalse;
      Collect(E->Operands[1], IfTrue);
      Collect(E->Operands[2], IfFalse);
      std::ranges::set_intersection(IfTrue, IfFalse,
                                    std::back_inserter(InBothArms[E]), ById());
    }
    Into.insert(InBothArms[E].begin(), InBothArms[E].end());
  };
  Set Sure;
  for (Expr Root : Roots)
    Collect(Root, Sure);
  return Sure;
}

void ScalarEmitter::declareNodes(const std::vector<Expr> &Sure,
                                 const std::vector<Expr> &Possible,
                                 unsigned Later) {
  std::vector<Expr> Roots = Sure;
  Roots.insert(Roots.end(), Possible.begin(), Possible.end());
  const std::vector<Expr> Pending = pendingNodes(Roots);
  const std::set<Expr, ById> Evaluated = surelyEvaluated(Sure);

  // A node is ready if it may be computed here. A selection that is sure to be
  // evaluated is ready even if its arms are not.
  std::map<Expr, unsigned, ById> Varies;
  std::set<Expr, ById> Ready;
  auto IsReady = [&](Expr E) { return Texts.contains(E) || Ready.contains(E); };
  for (Expr E : Pending) {
    const std::vector<Expr> Inputs = inputsOf(E);
    const bool Stored =
        E->Kind == Op::Load && Changing.contains(E->Element.Buffer);
    Varies[E] = variationOf(E) | (Stored ? WithAnyAxis | WithItem : 0);
    for (Expr Input : Inputs)
      Varies[E] |= Varies[Input];
    if (!(Varies[E] & Later) &&
        (Evaluated.contains(E) ||
         (!canTrap(E) && std::ranges::all_of(Inputs, IsReady))))
      Ready.insert(E);
  }

  // What is used twice, or later, gets a name. The rest stays inside its user,
  // so that the C compiler may fuse a product and a sum as it would have.
  std::map<Expr, int, ById> Uses;
  for (Expr Root : Roots)
    if (Root)
      Uses[Root] += Later ? 2 : 1;
  for (Expr E : Pending)
    for (Expr Input : inputsOf(E))
      Uses[Input] += Ready.contains(E) ? 1 : 2;

  auto Declare = [&](Expr E) {
    constexpr size_t LongestInline = 200;
    std::string Text = spell(E);
    if (const auto Known = Early.find(E); Known != Early.end())
      Text = cat("(__builtin_expect(", Known->second.IsKnown, ", 1) ? ",
                 Known->second.Value, " : ", Text, ")");
    const bool Trivial = E->Kind == Op::Integer || E->Kind == Op::Real ||
                         E->Kind == Op::Counter || E->Kind == Op::Step ||
                         (E->Kind == Op::Add && constantOf(E->Operands[1]) &&
                          E->Operands[0]->Kind == Op::Counter);
    const bool Named =
        Uses[E] > 1 || (Text.size() > LongestInline && E->Kind != Op::Multiply);
    Texts[E] = Named && !Trivial ? declare(typeOf(E), Text) : Text;
  };

  // Each round declares what needs no further branch, and then writes one
  // branch for all the selections on a condition, whose arms share values.
  for (std::vector<Expr> Left = Pending; !Left.empty();) {
    std::set<Expr, ById> Waiting;
    std::map<Expr, std::vector<Expr>, ById> ByCondition;
    for (Expr E : Left) {
      const std::vector<Expr> Inputs = inputsOf(E);
      if (std::ranges::any_of(Inputs,
                              [&](Expr Of) { return Waiting.contains(Of); })) {
        Waiting.insert(E);
      } else if (Ready.contains(E) && std::ranges::all_of(Inputs, IsReady)) {
        Declare(E);
      } else if (Ready.contains(E)) {
        Waiting.insert(E);
        ByCondition[E->Operands[0]].push_back(E);
      }
    }
    for (const auto &[Condition, Selections] : ByCondition) {
      const std::vector<std::string> Names = branch(Selections);
      for (size_t Number = 0; Number < Names.size(); ++Number)
        Texts[Selections[Number]] = Names[Number];
    }
    std::erase_if(Left, [&](Expr E) {
      return !Waiting.contains(E) || Texts.contains(E);
    });
  }

  if (Later) {
    std::vector<Expr> Unchanging = pendingNodes(Roots);
    std::erase_if(Unchanging, [&](Expr E) { return Varies[E] & Later; });
    precompute(Unchanging);
  }
}

/// Whether `B` is, along every axis, at or beyond `A` in the same array.
static bool isAtOrBeyond(const Region &R, const Access &A, const Access &B) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    const Index &From = A.At[Axis], &To = B.At[Axis];
    if (From != To &&
        (From.Kind != Index::Form::Plain || To.Kind != Index::Form::Plain ||
         Axis < R.Buffers[A.Buffer].TableAxes || To.Offset < From.Offset))
      return false;
  }
  return A.Buffer == B.Buffer && A.StepOffset == B.StepOffset;
}

void ScalarEmitter::enterStage(const Stage &S) {
  std::vector<Expr> Roots;
  std::vector<Access> Touched;
  for (const Store &Assignment : S.Stores) {
    Changing.insert(Assignment.Element.Buffer);
    Roots.push_back(Assignment.Condition ? Assignment.Condition
                                         : Assignment.Value);
    if (!Assignment.Condition)
      Touched.push_back(Assignment.Element);
  }
  for (Expr E : surelyEvaluated(Roots))
    if (E->Kind == Op::Load)
      Touched.push_back(E->Element);
  // An element between two that the point touches anyway is there to be read.
  for (const Access &Element : loadsOf(S))
    if (std::ranges::any_of(
            Touched,
            [&](const Access &A) { return isAtOrBeyond(R, A, Element); }) &&
        std::ranges::any_of(
            Touched,
            [&](const Access &B) { return isAtOrBeyond(R, Element, B); }) &&
        variationOf(load(Element, R.Buffers[Element.Buffer].Element)) &
            WithAnyAxis)
      Harmless.insert(load(Element, R.Buffers[Element.Buffer].Element));
}

void ScalarEmitter::hoist(const std::vector<Expr> &Sure,
                          const std::vector<Expr> &Possible, unsigned Later) {
  declareNodes(Sure, Possible, Later);
}

std::vector<std::string> ScalarEmitter::emit(const std::vector<Expr> &Roots) {
  declareNodes(Roots, {}, 0);
  std::vector<std::string> Result;
  Result.reserve(Roots.size());
  for (Expr Root : Roots)
    Result.push_back(Texts.at(Root));
  return Result;
}

std::string ScalarEmitter::emit(Expr E) { return emit(std::vector{E})[0]; }

std::string ScalarEmitter::place(const Access &Element) {
  Expr Load = load(Element, R.Buffers[Element.Buffer].Element);
  emit(ScalarEmitter::inputsOf(Load));
  return ScalarEmitter::spell(Load);
}

void ScalarEmitter::addWidened(const std::string &Running, Expr Term) {
  Out.line(Running, " += (double)", Texts.at(Term), ";");
}

std::string ScalarEmitter::holdValue(Expr E) {
  return declare(typeOf(E), Texts.at(E));
}

void ScalarEmitter::store(const Access &Element, const std::string &Value,
                          const std::string &Condition) {
  const std::string Place = place(Element);
  Out.line(Condition.empty() ? "" : cat("if (", Condition, " != 0) "), Place,
           " = ", Value, ";");
}

} // namespace stencilc::codegen
