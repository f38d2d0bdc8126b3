#include "frontend/eval/Polynomial.h"

#include "frontend/eval/Budget.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace stencilc::frontend {

bool ByDegree::operator()(const Monomial &A, const Monomial &B) const {
  if (A.size() != B.size())
    return A.size() < B.size();
  return std::ranges::lexicographical_compare(A, B, ir::ById());
}

Polynomial Polynomial::of(Expr E) {
  E = ir::convert(E, Type::I64);
  Polynomial P = ir::constantOf(E).value_or(0);
  if (!ir::constantOf(E))
    P.add({E}, 1);
  return P;
}

void Polynomial::add(const Monomial &Term, int64_t Scale) {
  BudgetScope::charge();
  int64_t &Sum = Terms[Term];
  Sum = static_cast<uint64_t>(Sum) + Scale;
  if (Sum == 0)
    Terms.erase(Term);
}

int64_t Polynomial::constantTerm() const {
  return !Terms.empty() && Terms.begin()->first.empty() ? Terms.begin()->second
                                                        : 0;
}

std::optional<int64_t> Polynomial::constant() const {
  if (!Terms.empty() && !Terms.rbegin()->first.empty())
    return std::nullopt;
  return constantTerm();
}

Polynomial Polynomial::coefficient(Expr Atom) const {
  Polynomial Result;
  for (const auto &[Term, Scale] : Terms) {
    Monomial Rest = Term;
    if (const auto At = std::ranges::find(Rest, Atom); At != Rest.end()) {
      Rest.erase(At);
      Result.add(Rest, Scale);
    }
  }
  return Result;
}

Polynomial Polynomial::with(Expr Atom, const Polynomial &Value) const {
  const Polynomial Factor = coefficient(Atom);
  if (Factor == 0)
    return *this;
  return *this - Factor * of(Atom) + Factor.with(Atom, Value) * Value;
}

ExprSet Polynomial::atoms() const {
  ExprSet All;
  for (const auto &[Term, Scale] : Terms)
    All.insert(Term.begin(), Term.end());
  return All;
}

Expr Polynomial::expr() const {
  Expr Sum = ir::integer(0);
  for (const auto &[Term, Scale] : std::views::reverse(Terms)) {
    const bool Subtracts =
        Scale < 0 && Scale != INT64_MIN && !ir::constantOf(Sum);
    Expr Product = ir::integer(Subtracts ? -Scale : Scale);
    for (Expr Atom : Term)
      Product = ir::binary(Op::Multiply, Product, Atom);
    Sum = ir::binary(Subtracts ? Op::Subtract : Op::Add, Sum, Product);
  }
  return Sum;
}

Polynomial operator+(Polynomial A, const Polynomial &B) {
  for (const auto &[Term, Scale] : B.Terms)
    A.add(Term, Scale);
  return A;
}

Polynomial operator-(Polynomial A, const Polynomial &B) {
  for (const auto &[Term, Scale] : B.Terms)
    A.add(Term, 0 - static_cast<uint64_t>(Scale));
  return A;
}

Polynomial operator*(const Polynomial &A, const Polynomial &B) {
  Polynomial Product;
  for (const auto &[Left, X] : A.Terms)
    for (const auto &[Right, Y] : B.Terms) {
      Monomial Term;
      std::ranges::merge(Left, Right, std::back_inserter(Term), ir::ById());
      Product.add(Term, static_cast<uint64_t>(X) * Y);
    }
  return Product;
}

Polynomial quotient(Polynomial Dividend, const Polynomial &Divisor) {
  Polynomial Result;
  if (Divisor == 0)
    return Result;
  const auto &[Lead, LeadScale] = *Divisor.Terms.rbegin();
  while (Dividend != 0) {
    const auto [Term, Scale] = *Dividend.Terms.rbegin();
    if (std::ranges::includes(Term, Lead, ir::ById())) {
      Monomial Rest;
      std::ranges::set_difference(Term, Lead, std::back_inserter(Rest),
                                  ir::ById());
      Polynomial Part;
      if (Scale % LeadScale == 0)
        Part.add(Rest, Scale / LeadScale);
      else if (Term.empty())
        Part = std::llround(static_cast<double>(Scale) / LeadScale - 1e-9);
      else if (Rest.empty())
        Part = std::llround(std::floor(static_cast<double>(Scale) / LeadScale));
      Result = Result + Part;
      Dividend = Dividend - Part * Divisor;
    }
    Dividend.Terms.erase(Term);
  }
  return Result;
}

std::optional<Polynomial> exactQuotient(const Polynomial &Dividend,
                                        const Polynomial &Divisor) {
  Polynomial Result = quotient(Dividend, Divisor);
  if (Divisor == 0 || Result * Divisor != Dividend)
    return std::nullopt;
  return Result;
}

Polynomial divided(const Polynomial &Dividend, const Polynomial &Divisor) {
  return exactQuotient(Dividend, Divisor)
      .value_or(Polynomial::of(
          ir::binary(Op::Divide, Dividend.expr(), Divisor.expr())));
}

Polynomial lesser(const Polynomial &A, const Polynomial &B) {
  if (const auto Difference = (A - B).constant())
    return *Difference < 0 ? A : B;
  return Polynomial::of(
      ir::select(ir::binary(Op::Less, A.expr(), B.expr()), A.expr(), B.expr()));
}

Polynomial greater(const Polynomial &A, const Polynomial &B) {
  if (const auto Difference = (A - B).constant())
    return *Difference > 0 ? A : B;
  return Polynomial::of(
      ir::select(ir::binary(Op::Less, A.expr(), B.expr()), B.expr(), A.expr()));
}

unsigned depends(SymbolTable &Symbols, const Polynomial &P) {
  unsigned Bits = 0;
  for (Expr Atom : P.atoms())
    Bits |= Symbols.depends(Atom);
  return Bits;
}

double typical(SymbolTable &Symbols, const Polynomial &P) {
  Rewriter Sized([&](Expr E, Rewriter &) {
    const bool IsSize = Symbols.symbol(E) && !Symbols.isPointer(E) &&
                        isInteger(E->ValueType) && sizeOf(E->ValueType) > 1;
    return IsSize ? ir::integer(TypicalSize, E->ValueType) : nullptr;
  });
  double Sum = 0;
  for (const auto &[Term, Scale] : P.Terms) {
    double Product = Scale;
    for (Expr Atom : Term)
      Product *= ir::constantOf(Sized(Atom)).value_or(TypicalSize);
    Sum += Product;
  }
  return Sum;
}

} // namespace stencilc::frontend
