// How scalars change from step to step. The trace gives each scalar's next
// value; this analysis solves those recurrences in terms of the step number:
//
//   next t = t + 1           =>   t + Step
//   next u = v, next v = u   =>   Step % 2 == 0 ? u : v
//   next dt = dt * 0.9       =>   no closed form: a carried scalar
//
// A value in which that has been done is *resolved*. A *state* is one
// combination of values of the periodic induction variables, such as
// `Step % 2`. Within one state, a rotating pointer is invariant.
#ifndef STENCILC_FRONTEND_MODEL_RECURRENCES_H
#define STENCILC_FRONTEND_MODEL_RECURRENCES_H

#include "frontend/eval/Expander.h"
#include "frontend/model/Advice.h"

namespace stencilc::frontend {

/// A variable in [0, Period) that advances by the same amount in each step,
/// modulo its period.
struct PeriodicInduction {
  int64_t Period = 2;
  int64_t Advance = 1;
  Expr Initial = nullptr;
};

class Recurrences {
public:
  /// If the code is not repeated, every scalar is invariant. Any member may
  /// refuse because an array's element was taken for a scalar, and then sets
  /// `AdviceOnRefusal`.
  Recurrences(const Trace &Step, bool Repeats, const Assumptions &Assumed,
              SymbolTable &Symbols, std::optional<Advice> &AdviceOnRefusal);

  /// The evaluator takes an element at a constant subscript for a scalar. If
  /// some prove to be in a grid, returns assumptions that say so, and this
  /// object is then of no further use. Call it first.
  std::optional<Assumptions> reclassifyScalars();

  /// Replaces each scalar by its closed form or by a Carried symbol, and each
  /// read of memory that nothing writes by an invariant. In the result a scalar
  /// stands for its value in step 0, so nothing may be resolved twice.
  Expr resolve(Expr E) { return (*Resolver)(E); }
  /// Replaces the residues of Step in a resolved value by Periodic symbols. It
  /// may find new periodic induction variables.
  Expr withPeriodicSymbols(Expr E) { return PeriodicRewriter(E); }

  /// The number of states of the periodic induction variables found so far.
  /// States are numbered from 0.
  int stateCount() const;
  int nextState(int State) const;
  Expr inState(Expr E, int State);
  /// Given a value for each state, selects the one for the state of step 0.
  Expr initially(const std::vector<Expr> &Values) const;

  /// Whether the step stores to the array that a resolved address lies in.
  bool isWritten(Expr Address);

  /// Whether the memory of a Scalar or an InvariantLoad symbol is sure to exist
  /// whenever a step runs.
  bool isCertain(Expr Scalar) const;

  /// The conditions for the closed forms, resolved.
  std::vector<ir::Guard> Guards;
  /// More such conditions: none may be negative.
  std::vector<Polynomial> Checks;

private:
  /// An array: a root, and how many pointers lead from it to the elements.
  using Array = std::pair<Expr, int>;
  void startResolving();
  Expr resolveNode(Expr E);
  Expr closedForm(Expr Scalar);
  Expr permutation(Expr Scalar);
  bool isClosed(Expr Scalar);
  ExprSet indicesOfSameArray(Expr Scalar);
  Expr orbit(Expr Scalar, const ExprSet &Apart);
  Expr resolveRead(Expr Read);
  Expr overStates(Expr E, const std::function<Expr(Expr)> &Each);
  bool unifyFields(std::vector<Expr> &Values);
  Expr periodicSymbolOf(Expr E);
  Expr nextOf(Expr Scalar) const;
  std::set<Array> arraysOf(Expr Address);
  void findArrays();
  [[noreturn]] void refuseAsElement(Expr Scalar, const ExprSet &Roots);

  const Trace &Step;
  bool Repeats;
  Assumptions Assumed; ///< With the arrays that have been found since.
  SymbolTable &Symbols;
  std::optional<Advice> &AdviceOnRefusal;
  std::optional<Rewriter> Resolver;
  Rewriter PeriodicRewriter;
  std::vector<PeriodicInduction> Inductions;
  std::map<std::pair<Expr, int64_t>, int> InductionNumbers;
  /// From a periodic variable's value in terms of Step to its symbol.
  ExprMap InductionSymbols;
  /// The arrays that the step stores to, reads at an address that depends on a
  /// counter, and reads at any address that is not a scalar's.
  std::set<Array> Written, Swept, Indexed;
  ExprSet Resolving;
  ExprSet CertainLoads;
};

/// The expressions in a step's effects and in their loops.
std::vector<Expr> expressionsOf(const Trace &Step);
/// The addresses of the array elements that those store to and read.
std::vector<Expr> accessedAddresses(const Trace &Step);

} // namespace stencilc::frontend

#endif
