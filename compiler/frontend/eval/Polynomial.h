// Polynomials with integer coefficients, for addresses and loop bounds. Their
// variables, called atoms, are I64 expressions that are not looked into: a
// size, a counter, or something like `n / 2`. The address of `u[i][j + 1]` is
//
//   u + 8 n i + 8 j + 8
//
// from which `coefficient(i)` gives the stride 8 n.
#ifndef STENCILC_FRONTEND_EVAL_POLYNOMIAL_H
#define STENCILC_FRONTEND_EVAL_POLYNOMIAL_H

#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

/// A product of atoms, in the order of their ids.
using Monomial = std::vector<Expr>;

/// Orders monomials by degree first, so that a polynomial's last term is its
/// leading term.
struct ByDegree {
  bool operator()(const Monomial &A, const Monomial &B) const;
};

struct Polynomial {
  std::map<Monomial, int64_t, ByDegree> Terms; ///< No coefficient is zero.

  Polynomial(int64_t Constant = 0) { add({}, Constant); }
  /// A constant, or else one atom.
  static Polynomial of(Expr E);
  void add(const Monomial &Term, int64_t Scale);
  bool operator==(const Polynomial &) const = default;

  std::optional<int64_t> constant() const;
  int64_t constantTerm() const;
  /// `Q`, where this is `Q * Atom` plus terms without Atom.
  Polynomial coefficient(Expr Atom) const;
  /// The polynomial with `Value` substituted for `Atom`.
  Polynomial with(Expr Atom, const Polynomial &Value) const;
  ExprSet atoms() const;
  Expr expr() const;
};

Polynomial operator+(Polynomial A, const Polynomial &B);
Polynomial operator-(Polynomial A, const Polynomial &B);
Polynomial operator*(const Polynomial &A, const Polynomial &B);

/// The quotient by long division. A quotient of constants is rounded to the
/// nearest, and one of like terms, such as 4 n by 9 n, is rounded down.
Polynomial quotient(Polynomial Dividend, const Polynomial &Divisor);
std::optional<Polynomial> exactQuotient(const Polynomial &Dividend,
                                        const Polynomial &Divisor);
/// Rounds towards zero, as C does.
Polynomial divided(const Polynomial &Dividend, const Polynomial &Divisor);
Polynomial lesser(const Polynomial &A, const Polynomial &B);
Polynomial greater(const Polynomial &A, const Polynomial &B);

unsigned depends(SymbolTable &Symbols, const Polynomial &P);

constexpr int64_t TypicalSize = 1000;
/// The polynomial's value when every size is `TypicalSize`. This only guides a
/// choice among models, all of which are checked at run time.
double typical(SymbolTable &Symbols, const Polynomial &P);

} // namespace stencilc::frontend

#endif
