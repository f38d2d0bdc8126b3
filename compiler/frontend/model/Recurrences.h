// How scalars change from step to step: closed forms in Step for inductions and
// rotations, and the clocks that make a value periodic.
#ifndef STENCILC_FRONTEND_MODEL_RECURRENCES_H
#define STENCILC_FRONTEND_MODEL_RECURRENCES_H

#include "frontend/eval/Expander.h"
#include "frontend/model/Advice.h"

namespace stencilc::frontend {

/// A phase in [0, Period) that advances by the same amount in each step.
struct Clock {
  int64_t Period = 2;
  int64_t Advance = 1;
  Expr Initial = nullptr;
};

class Recurrences {
public:
  /// If the code is not repeated, every scalar is invariant. Any member may
  /// refuse because an array's element was taken for a scalar, and then sets
  /// `AdviceOnRefusal`.
  Recurrences(const Trace &Step, bool Repeats, const Assumptions &Given,
              Symbols &Table, std::optional<Advice> &AdviceOnRefusal);

  /// The evaluator takes an element at a constant subscript for a scalar. If
  /// some prove to be in a grid, returns assumptions that say so, and this
  /// object is then of no further use. Call it first.
  std::optional<Assumptions> reclassifyScalars();

  /// Replaces each cell by its closed form or by a Carried symbol, and reads of
  /// what nothing writes by invariants. In the result, a cell stands for its
  /// value in step 0; so nothing may be resolved twice.
  Expr resolve(Expr E) { return (*Resolver)(E); }
  /// Replaces the residues of Step in a resolved value by phase symbols.
  Expr withPhases(Expr E) { return Phaser(E); }

  /// The combined phases of all the clocks found so far, numbered from 0.
  int phaseCount() const;
  int nextPhase(int Phase) const;
  Expr atPhase(Expr E, int Phase);
  /// The value, of those for each phase, that step 0 has.
  Expr initially(const std::vector<Expr> &Values) const;

  /// Whether the step stores to the array that a resolved address lies in.
  bool isWritten(Expr Address);

  /// Whether the memory of a Cell or a Held symbol exists whenever a step runs.
  bool isCertain(Expr Scalar) const;

  std::vector<ir::Guard> Guards; ///< Resolved.
  std::vector<Polynomial> Facts; ///< Resolved; none may be negative.

private:
  /// An array: a root, and how many pointers lead from it to the elements.
  using Array = std::pair<Expr, int>;
  void startResolving();
  Expr resolveNode(Expr E);
  Expr closedForm(Expr Cell);
  Expr permutation(Expr Cell);
  bool isClosed(Expr Cell);
  ExprSet fellowIndices(Expr Cell);
  Expr orbit(Expr Cell, const ExprSet &Apart);
  Expr resolveRead(Expr Read);
  Expr overPhases(Expr E, const std::function<Expr(Expr)> &Each);
  bool agreed(std::vector<Expr> &Values);
  Expr phaseOf(Expr E);
  Expr nextOf(Expr Cell) const;
  std::set<Array> arraysOf(Expr Address);
  void findArrays();
  [[noreturn]] void refuseAsElement(Expr Cell, const ExprSet &Roots);

  const Trace &Step;
  bool Repeats;
  Assumptions Given; ///< With the arrays that have been found since.
  Symbols &Table;
  std::optional<Advice> &AdviceOnRefusal;
  std::optional<Rewriter> Resolver;
  Rewriter Phaser;
  std::vector<Clock> Clocks;
  std::map<std::pair<Expr, int64_t>, int> ClockNumbers;
  ExprMap ClockValues; ///< From a clock's value in terms of Step to its phase.
  std::set<Array> Written, Swept, Indexed;
  ExprSet Resolving;
  ExprSet CertainHeld;
};

/// The expressions in a step's effects and in their loops.
std::vector<Expr> expressionsOf(const Trace &Step);

} // namespace stencilc::frontend

#endif
