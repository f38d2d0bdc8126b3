// Expressions with C's types and conversions explicit, in the source's order.
#ifndef STENCILC_IR_EXPR_H
#define STENCILC_IR_EXPR_H

#include "ir/Access.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace stencilc::ir {

enum class Type { I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, Pointer };

bool isReal(Type T);
bool isInteger(Type T);
bool isSigned(Type T);
int sizeOf(Type T);
/// The type as C spells it without any header.
const char *spelling(Type T);

enum class Op {
  // Leaves. `Number` holds the value, the axis, or the place in the region's
  // list.
  Integer,
  Real,
  Parameter,
  Counter, ///< I64: the point's coordinate along an axis.
  Step,    ///< I64: steps since the parameters were read, from 0.
  Item,    ///< I64: the place in a sparse stage's list, from 0.
  Carried, ///< A carried scalar at the top of this step.
  Reduced, ///< A reduction's result in this step.
  Load,
  /// Reads the table in buffer `Number` at a byte offset (I64) that may depend
  /// on anything.
  Lookup,
  // C's operators. The operands of a binary one have one type, but for the
  // count of a shift and for Pointer + I64, which adds bytes. Not and the
  // comparisons give an I32 of 0 or 1.
  Convert,
  Negate,
  Not,
  Complement,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  /// `c ? a : b` for any arithmetic `c`. Only the chosen arm is evaluated.
  Select,
  /// A pure function that the C compiler knows as `__builtin_` + Callee.
  Call,
  Indirect, ///< Pointer: the pointer that is stored at the operand.
  /// C's comma: operand 1, once operand 0 has been evaluated for its `errno`.
  After,
  // A loop within a point. See Iteration.h.
  Local, ///< A leaf: a state of the Iterate round it, at the top of a round.
  Iterate,
  Final,
  // The front end's own operators, which no region may hold. See
  // frontend/eval/Symbols.h.
  Exactly,
  Assuming,
  ReductionResult,
};

/// The functions that passes know the meaning of, whatever their type.
enum class MathFunction {
  Other,
  Abs,
  Maximum,
  Minimum,
  Power,
  SquareRoot,
  // The real or the imaginary part of a complex result. The operands are the
  // parts of the arguments. <stencilc/complex_parts.h> defines the functions.
  ComplexProduct,
  ComplexQuotient,
  ComplexFunction,
};

/// What an expression's value changes with, as a set of bits.
enum Varies : unsigned {
  WithAxis0 = 1,
  WithAnyAxis = 7,
  WithStep = 8,
  WithItem = 16,
  WithCarried = 32,
  WithReduced = 64,
  /// It holds a Load or a Lookup, whose buffer decides the rest: see
  /// `variation` in Region.h.
  WithMemory = 128,
};

struct Node {
  Op Kind = Op::Integer;
  Type ValueType = Type::I64;
  std::vector<Expr> Operands{};
  int64_t Number = 0;
  double RealValue = 0;
  std::string Callee{};
  MathFunction Function = MathFunction::Other; ///< What Callee computes.
  Access Element{};
  bool Truth = false;
  unsigned Variation = 0; ///< Of `Varies`.
  unsigned Id = 0;        ///< Order of creation; greater than any operand's.
};

/// Orders expressions the same way on every run.
struct ById {
  bool operator()(Expr A, Expr B) const { return A->Id < B->Id; }
};

// The builders fold integer constants as C would, and integer identities such
// as x + 0. Real arithmetic is never changed.
Expr integer(int64_t Value, Type T = Type::I64);
Expr real(double Value, Type T = Type::F64);
Expr parameter(int Number, Type T);
Expr counter(int Axis);
Expr step();
Expr item();
Expr carried(int Number, Type T);
Expr reduced(int Number, Type T);
Expr local(int Number, Type T);
Expr load(const Access &Element, Type T);
Expr lookup(int Buffer, Expr ByteOffset, Type T);
Expr convert(Expr Value, Type T);
Expr unary(Op Kind, Expr Value);
Expr binary(Op Kind, Expr Left, Expr Right);
Expr select(Expr Condition, Expr IfTrue, Expr IfFalse);
Expr call(std::string Callee, std::vector<Expr> Arguments, Type T);
/// For After and the operators that follow it. Nothing is folded.
Expr operation(Op Kind, std::vector<Expr> Operands, Type T);
Expr indirect(Expr Address);
/// C's `&&` and `||`, as selections.
Expr both(Expr Left, Expr Right);
Expr either(Expr Left, Expr Right);
inline Expr plus(Expr E, int64_t Amount) {
  return binary(Op::Add, E, integer(Amount));
}

bool isComparison(Op Kind);
/// Whether `E` can only be 0 or 1, by its form.
inline bool isTruthValue(Expr E) { return E->Truth; }
inline bool isPartOfComplex(Expr E) {
  return E->Function >= MathFunction::ComplexProduct;
}
/// The C token of a unary or binary operator, or the name of After or of one
/// that follows it.
const char *spelling(Op Kind);
/// The value of an Integer node.
std::optional<int64_t> constantOf(Expr E);

/// `E` with other operands, folded again.
Expr withOperands(Expr E, std::vector<Expr> Operands);

/// Every node under the roots once, operands first. Null roots are skipped,
/// and the bounds inside an Index are not entered.
std::vector<Expr> nodesOf(const std::vector<Expr> &Roots);

/// Rebuilds `E` from the leaves up. `Change` gets each node with its operands
/// already rebuilt, and returns it or its replacement.
Expr rewrite(Expr E, const std::function<Expr(Expr)> &Change);

} // namespace stencilc::ir

#endif
