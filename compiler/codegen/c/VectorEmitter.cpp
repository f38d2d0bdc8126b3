#include "codegen/c/VectorEmitter.h"

#include "ir/Errno.h"

#include <algorithm>
#include <cmath>

namespace stencilc::codegen {

using namespace ir;

std::string vectorType(Type T) {
  return cat(isReal(T) ? "vf" : isSigned(T) ? "vi" : "vu", 8 * sizeOf(T));
}

static std::string bitsType(int Size) { return cat("vi", 8 * Size); }

static std::string converted(const std::string &Vector, const std::string &To) {
  return cat("__builtin_convertvector(", Vector, ", ", To, ")");
}

/// A comparison of vectors, as a mask of integers of that size.
static std::string asMask(const std::string &Comparison, int Size) {
  return cat("STENCILC_MASK(", bitsType(Size), ", ", Comparison, ")");
}

static bool isCounter(Expr E) {
  return E->Kind == Op::Counter ||
         (E->Kind == Op::Convert && E->Operands[0]->Kind == Op::Counter &&
          isInteger(E->ValueType));
}

bool VectorEmitter::isVector(Expr E) const {
  if (const auto Known = Vectors.find(E); Known != Vectors.end())
    return Known->second;
  return Vectors[E] =
             E == counter(R.Axes - 1) || E->Kind == Op::Reduced ||
             std::ranges::any_of(ScalarEmitter::inputsOf(E),
                                 [&](Expr Input) { return isVector(Input); });
}

std::vector<Expr> VectorEmitter::inputsOf(Expr E) const {
  std::vector<Expr> Inputs = ScalarEmitter::inputsOf(E);
  if (isVector(E) && (E->Kind == Op::Load || isCounter(E)))
    Inputs.resize(E->Kind == Op::Load);
  return Inputs;
}

// A vector of truth values is kept as a mask of 0 and -1, in integers as wide
// as the widest element.
std::string VectorEmitter::typeOf(Expr E) {
  if (!isVector(E))
    return ScalarEmitter::typeOf(E);
  return isTruthValue(E) ? bitsType(WidestSize) : vectorType(E->ValueType);
}

std::string VectorEmitter::vectorOf(Expr E) {
  const std::string &Text = Texts.at(E);
  if (!isVector(E))
    return cat("STENCILC_SPLAT(", vectorType(E->ValueType), ", ", Text, ")");
  if (isTruthValue(E))
    return converted("-" + Text, vectorType(E->ValueType));
  return Text;
}

std::string VectorEmitter::maskOf(Expr E) {
  const std::string &Text = Texts.at(E);
  const std::string Bits = bitsType(WidestSize);
  if (!isVector(E))
    return cat("STENCILC_SPLAT(", Bits, ", ", Text, " != 0 ? -1 : 0)");
  return isTruthValue(E) ? Text : asMask(cat(Text, " != 0"), WidestSize);
}

std::string VectorEmitter::resized(const std::string &Mask, int Size) const {
  return Size == WidestSize ? Mask : converted(Mask, bitsType(Size));
}

std::string VectorEmitter::blend(Type T, const std::string &Mask,
                                 const std::string &IfSet,
                                 const std::string &IfClear) {
  const std::string Bits = bitsType(sizeOf(T));
  return cat("STENCILC_BLEND(", vectorType(T), ", ", Bits, ", ",
             declare(Bits, resized(Mask, sizeOf(T))), ", ", IfSet, ", ",
             IfClear, ")");
}

std::string VectorEmitter::choose(Expr E, const std::string &IfTrue,
                                  const std::string &IfFalse) {
  Expr Condition = E->Operands[0];
  // GCC can take the arms of `?:` for vectors of two types, if one is constant.
  if (!isVector(Condition)) {
    std::string Name = freshName();
    Out.line(typeOf(E), " ", Name, " = ", IfFalse, ";");
    Out.line("if (", Texts.at(Condition), " != 0) ", Name, " = ", IfTrue, ";");
    return Name;
  }
  const Type MaskType = WidestSize == 8 ? Type::I64 : Type::I32;
  return blend(isTruthValue(E) ? MaskType : E->ValueType, maskOf(Condition),
               IfTrue, IfFalse);
}

/// The operand of an operation on reals, made harmless in the idle lanes.
std::string VectorEmitter::operandOf(Expr User, Expr Operand) {
  const Type T = Operand->ValueType;
  const bool KeepsNaN = isReal(User->ValueType);
  // C itself spreads a scalar operand over the lanes.
  if (Active.empty() || (KeepsNaN && !isVector(Operand)))
    return Texts.at(Operand);
  if (KeepsNaN) {
    NaNOutside[User] = Active;
    if (NaNOutside[Operand] == Active)
      return Texts.at(Operand);
  }
  if (Operand->Kind == Op::Real && !std::isnan(Operand->RealValue))
    return Texts.at(Operand);
  return cat(KeepsNaN ? "STENCILC_OR_NAN(" : "STENCILC_OR_ZERO(", vectorType(T),
             ", ", bitsType(sizeOf(T)), ", ", resized(Active, sizeOf(T)), ", ",
             vectorOf(Operand), ")");
}

std::string VectorEmitter::addressOfLanes(const Access &Element) {
  const Type T = R.Buffers[Element.Buffer].Element;
  const int64_t Offset = Element.At[R.Axes - 1].Offset;
  return cat("(", spelling(T), " *)", emit(inputsOf(load(Element, T))[0]),
             " + x", R.Axes - 1,
             Offset ? cat(Offset < 0 ? " - " : " + ", std::abs(Offset)) : "");
}

std::string VectorEmitter::spellLoad(Expr E) {
  const std::string Vector = vectorType(E->ValueType);
  const std::string At = addressOfLanes(E->Element);
  if (Active.empty() || !canTrap(E))
    return cat("(*(", Vector, " *)(", At, "))");
  return cat("((", Vector, ")STENCILC_LOAD",
             sizeOf(E->ValueType) == WidestSize ? cat(WidestSize) : "_LANES",
             "(", At, ", ", Active, "))");
}

/// Runs the scalar form of a node in each active lane.
std::string VectorEmitter::laneByLane(Expr E) {
  const auto Outer = Texts;
  for (const auto Operands =
           std::set(E->Operands.begin(), E->Operands.end(), ById());
       Expr Operand : Operands)
    if (isVector(Operand))
      Texts[Operand] =
          declare(vectorType(Operand->ValueType), vectorOf(Operand)) + "[lane]";
  std::string Name = freshName();
  Out.line(vectorType(E->ValueType), " ", Name, " = {0};");
  Out.line("STENCILC_EACH_LANE(", Name, ") ",
           Active.empty() ? "" : cat("if (", Active, "[lane]) "), Name,
           "[lane] = ", ScalarEmitter::spell(E), ";");
  Texts = Outer;
  return Name;
}

std::string VectorEmitter::spellCall(Expr E) {
  const Type T = E->ValueType;
  const int Size = sizeOf(T);
  const std::string Vector = vectorType(T), Suffix = T == Type::F32 ? "f" : "";
  if (isAfter(E))
    return cat("((void)", Texts.at(E->Operands[0]), ", ",
               vectorOf(E->Operands[1]), ")");
  if (E->Callee == "fabs" + Suffix)
    return cat("((", Vector, ")((", bitsType(Size), ")",
               vectorOf(E->Operands[0]), " & ",
               Size == 8 ? INT64_MAX : INT32_MAX, "))");
  if (E->Callee == "sqrt" + Suffix && Size == WidestSize) {
    std::string Name = freshName();
    Out.line(Vector, " ", Name, " = ", operandOf(E, E->Operands[0]), ";");
    Out.line("STENCILC_SQRT", Size, "(", Name, ");");
    return Name;
  }
  if (E->Callee != "fmax" + Suffix && E->Callee != "fmin" + Suffix)
    return laneByLane(E);
  const std::string A = declare(Vector, vectorOf(E->Operands[0]));
  const std::string B = declare(Vector, vectorOf(E->Operands[1]));
  // Unlike a comparison, these functions raise no flag for a NaN.
  const std::string Bits = bitsType(Size);
  const std::string Ordered = declare(
      Bits,
      cat("STENCILC_HIDE(",
          asMask(cat("(", A, " == ", A, ") & (", B, " == ", B, ")"), Size),
          ")"));
  auto Number = [&](const std::string &Of) {
    return cat("STENCILC_OR_ZERO(", Vector, ", ", Bits, ", ", Ordered, ", ", Of,
               ")");
  };
  const char *Beats = E->Callee.starts_with("fmax") ? " > " : " < ";
  return blend(
      T,
      asMask(cat("(", Number(A), Beats, Number(B), ") | (", B, " != ", B, ")"),
             WidestSize),
      A, B);
}

std::string VectorEmitter::spellArithmetic(Expr E) {
  if (E->Operands.size() == 1)
    return cat("(", spelling(E->Kind), vectorOf(E->Operands[0]), ")");
  Expr Left = E->Operands[0], Right = E->Operands[1];
  if (!mayRaiseFlag(E) && (canTrap(E) || Left->ValueType != Right->ValueType))
    return laneByLane(E);
  auto Operand = [&](Expr Of) {
    return isReal(Of->ValueType) ? operandOf(E, Of) : vectorOf(Of);
  };
  const std::string Text =
      cat("(", Operand(Left), " ", spelling(E->Kind), " ", Operand(Right), ")");
  return isComparison(E->Kind) ? asMask(Text, WidestSize) : Text;
}

std::string VectorEmitter::spell(Expr E) {
  if (!isVector(E)) {
    const std::string Text = ScalarEmitter::spell(E);
    return Active.empty() || !canTrap(E)
               ? Text
               : cat("((", typeOf(E), ")(STENCILC_ANY(", Active, ") ? ", Text,
                     " : 0))");
  }
  const std::string Vector = vectorType(E->ValueType);
  if (isCounter(E))
    return cat("(", converted("*(const vi32 *)stencilc_lane_numbers", Vector),
               " + (", spelling(E->ValueType), ")x", R.Axes - 1, ")");
  switch (E->Kind) {
  case Op::Load:
    return spellLoad(E);
  case Op::Lookup:
    return laneByLane(E);
  case Op::Call:
    return spellCall(E);
  case Op::Convert:
    return converted(mayRaiseFlag(E) ? operandOf(E, E->Operands[0])
                                     : vectorOf(E->Operands[0]),
                     Vector);
  case Op::Not:
    return cat("(~", maskOf(E->Operands[0]), ")");
  case Op::Select:
    return choose(E, armOf(E, 1), armOf(E, 2));
  default:
    return spellArithmetic(E);
  }
}

std::string VectorEmitter::armOf(Expr Selection, int Arm) {
  Expr Of = Selection->Operands[Arm];
  if (!isVector(Selection))
    return Texts.at(Of);
  return isTruthValue(Selection) ? maskOf(Of) : vectorOf(Of);
}

std::vector<std::string>
VectorEmitter::branch(const std::vector<Expr> &Selections) {
  Expr Condition = Selections[0]->Operands[0];
  if (!isVector(Condition))
    return ScalarEmitter::branch(Selections);
  const std::string Outer = Active, Bits = bitsType(WidestSize);
  const std::string Mask =
      declare(Bits, cat("STENCILC_HIDE(", maskOf(Condition), ")"));
  const std::string Within = Outer.empty() ? "" : Outer + " & ";
  auto Arms = [&](int Arm, const std::string &Lanes) {
    Active = declare(Bits, Within + Lanes);
    std::vector<std::string> Values = emitArms(Selections, Arm);
    for (size_t Number = 0; Number < Values.size(); ++Number)
      Values[Number] = declare(typeOf(Selections[Number]), Values[Number]);
    Active = Outer;
    return Values;
  };
  std::vector<std::string> Chosen = Arms(1, Mask);
  const std::vector<std::string> IfFalse = Arms(2, "~" + Mask);
  for (size_t Number = 0; Number < Chosen.size(); ++Number) {
    Expr E = Selections[Number];
    Chosen[Number] =
        declare(typeOf(E), choose(E, Chosen[Number], IfFalse[Number]));
  }
  return Chosen;
}

void VectorEmitter::addWidened(const std::string &Running, Expr Term) {
  Out.line("STENCILC_ADD_WIDENED(", Running, ", ", vectorOf(Term), ");");
}

std::string VectorEmitter::holdValue(Expr E) {
  return declare(vectorType(E->ValueType), vectorOf(E));
}

std::string VectorEmitter::holdCondition(Expr E) {
  return declare(bitsType(WidestSize), maskOf(E));
}

void VectorEmitter::store(const Access &Element, const std::string &Value,
                          const std::string &Condition) {
  const Type T = R.Buffers[Element.Buffer].Element;
  const std::string At = addressOfLanes(Element);
  if (Condition.empty())
    return Out.line("*(", vectorType(T), " *)(", At, ") = ", Value, ";");
  Out.line("STENCILC_STORE",
           sizeOf(T) == WidestSize ? cat(WidestSize) : "_LANES", "(", At, ", ",
           Value, ", ", Condition, ");");
}

} // namespace stencilc::codegen
