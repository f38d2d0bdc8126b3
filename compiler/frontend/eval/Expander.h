// C's integer expressions as polynomials, and the facts that this assumes.
#ifndef STENCILC_FRONTEND_EVAL_EXPANDER_H
#define STENCILC_FRONTEND_EVAL_EXPANDER_H

#include "frontend/eval/Polynomial.h"

namespace stencilc::frontend {

/// The first and the last value of a counter.
struct Interval {
  Polynomial First, Last;
  bool operator==(const Interval &) const = default;
};
using Box = std::map<Expr, Interval, ir::ById>;

/// `P` at each corner of the box. Its extremes are among them if it is linear
/// in each counter.
std::vector<Polynomial> atCorners(const Polynomial &P, const Box &Over);

/// A comparison of integers, as `Value >= 0`, `Value == 0` or `Value != 0`.
struct Relation {
  Op Kind = Op::GreaterEqual;
  Polynomial Value;
};

/// `Dividend % Modulus` or `Dividend & (Modulus - 1)`.
struct Residue {
  Expr Dividend = nullptr;
  int64_t Modulus = 2;
  bool MayBeNegative = false; ///< If the dividend is.
};
std::optional<Residue> residueOf(Expr E);

class Expander {
public:
  /// A choice that goes one way throughout `Zone` is made, on a guess about
  /// sizes that becomes a fact.
  explicit Expander(Symbols &Table, Box Zone = {})
      : Table(Table), Zone(std::move(Zone)) {}

  /// The value of `E`.
  Polynomial exact(Expr E);
  /// The value of `E`, modulo the range of its type.
  Polynomial modular(Expr E) { return expand(E).Value; }
  /// Whether `E` is its polynomial as it stands, since it would have undefined
  /// behaviour if it wrapped round.
  bool neverWraps(Expr E) { return expand(E).IsExact; }
  std::optional<Relation> relation(Expr Test);
  std::optional<bool> decide(Expr Test);
  void requireRange(const Polynomial &Value, Type T);

  /// The results are right provided that none of these is negative.
  std::vector<Polynomial> Facts;

private:
  struct Expanded {
    Polynomial Value;
    bool IsExact = true;
  };
  Expanded expand(Expr E);
  Expanded compute(Expr E);
  std::optional<Polynomial> reduce(Expr E);
  std::optional<bool> isNonNegative(const Polynomial &P);
  std::optional<Polynomial> parity(Expr Test);
  bool isInZone(Expr E);

  Symbols &Table;
  Box Zone;
  std::unordered_map<Expr, Expanded> Known;
};

} // namespace stencilc::frontend

#endif
