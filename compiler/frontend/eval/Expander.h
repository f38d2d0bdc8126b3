// C's integer expressions as polynomials over the true integers. Where C's
// arithmetic could wrap round, the polynomial is right only under conditions,
// which are collected to become run-time checks:
//
//   (long)(n - 1u) * 8   =>   8 n - 8,   if n - 1 >= 0 and 2^32 - n >= 0
#ifndef STENCILC_FRONTEND_EVAL_EXPANDER_H
#define STENCILC_FRONTEND_EVAL_EXPANDER_H

#include "frontend/eval/Polynomial.h"

namespace stencilc::frontend {

/// The first and the last value of a counter.
struct Interval {
  Polynomial First, Last;
  bool operator==(const Interval &) const = default;
};
/// The range of each loop counter.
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
  bool MayBeNegative = false; ///< It is negative if the dividend is.
};
std::optional<Residue> residueOf(Expr E);

class Expander {
public:
  /// If a test has one outcome throughout `Domain` when the sizes are typical,
  /// that outcome is used, and a check is added for it.
  explicit Expander(SymbolTable &Symbols, Box Domain = {})
      : Symbols(Symbols), Domain(std::move(Domain)) {}
  /// `Part` is a layer or the interior of `Whole`, whose sides are taken to be
  /// long even where typical sizes cancel, as in `last - first`.
  Expander(SymbolTable &Symbols, Box Part, Box Whole)
      : Symbols(Symbols), Domain(std::move(Part)), Whole(std::move(Whole)) {}

  /// The value of `E`.
  Polynomial exact(Expr E);
  /// The value of `E`, modulo the range of its type.
  Polynomial modular(Expr E) { return expand(E).Value; }
  /// Whether `E` equals its polynomial without any check, because wrapping
  /// round would be undefined behaviour.
  bool neverWraps(Expr E) { return expand(E).IsExact; }
  std::optional<Relation> relation(Expr Test);
  /// The outcome of a test, if it is the same throughout the domain.
  std::optional<bool> decide(Expr Test);
  /// Adds the checks that `Value` fits in `T`.
  void requireRange(const Polynomial &Value, Type T);

  /// The results are right provided that none of these is negative.
  std::vector<Polynomial> Checks;

private:
  struct Expanded {
    Polynomial Value;
    bool IsExact = true;
  };
  Expanded expand(Expr E);
  Expanded compute(Expr E);
  std::optional<Polynomial> reduce(Expr E);
  std::optional<Polynomial> nearMultiple(Expr Remainder);
  bool seemsNonNegative(const Polynomial &P);
  std::optional<bool> isNonNegative(const Polynomial &P);
  std::optional<Polynomial> parity(Expr Test);
  bool variesInDomain(Expr E);

  SymbolTable &Symbols;
  Box Domain, Whole;
  std::unordered_map<Expr, Expanded> Known;
};

} // namespace stencilc::frontend

#endif
