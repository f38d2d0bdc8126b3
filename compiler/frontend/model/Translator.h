// From resolved symbolic values to a region's own expressions. It collects the
// parameters, guards, carried scalars and reductions that they need.
#ifndef STENCILC_FRONTEND_MODEL_TRANSLATOR_H
#define STENCILC_FRONTEND_MODEL_TRANSLATOR_H

#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// What translation finds that the stages must provide. When it grows, the
/// region is built again.
struct Demands {
  ExprSet Carried;
  ExprSet Samples; ///< Reads of a grid, outside any sweep, that scalars use.
};

class Translator {
public:
  Translator(const Trace &Step, Recurrences &Time, Symbols &Table,
             Demands &Wanted);

  /// A value that is the same at every point.
  Expr scalar(Expr E) { return Scalars(E); }
  Expr index(const Polynomial &P) { return scalar(P.expr()); }
  Expr pointer(const Polynomial &Address);
  /// Like `scalar`, but with no loads; null if that cannot be.
  Expr fromParameters(Expr E);
  /// The rule for the nodes that mean the same in a stage; null for the rest.
  Expr translate(Expr E, Rewriter &Self);
  Expr parameter(Expr Symbol);
  /// A scalar that passes between steps, given its unresolved next value.
  Expr carry(Expr Cell, Expr Initial);
  /// The number of the reduction that a fold's or a sample's points feed.
  std::optional<int> reductionOf(int Fold) const;
  std::optional<int> reductionOf(Expr Sample) const;

  void guard(Expr Holds, const char *Reason);
  /// Guards that `Fact` is not negative anywhere in the box.
  void require(const Polynomial &Fact, const Box &Over = {},
               const char *Reason = "index-range");
  /// Whether the runtime will see to it that nothing else changes a Cell or a
  /// Held symbol, as far as translation has come.
  bool isGuarded(Expr Scalar) const;
  bool isCarried(Expr Cell) const { return Carried.contains(Cell); }
  bool mayBeAliased(Expr Cell) const;
  /// Adds the guards, and the scalars that pointers could reach.
  void finish();

  ir::Region Region;
  std::vector<Expr> Parameters; ///< The symbol behind each.
  ir::Location Where;           ///< For refusals.
  /// Translates a read of an array that nothing writes, outside any sweep.
  std::function<Expr(Expr)> LoadTable;

private:
  Expr loneScalar(Expr Symbol, Expr Address, Type T);
  Expr reduction(Expr Folded);
  Expr sample(Expr Read);
  void holdScalars();
  void guardDivisors();

  const Trace &Step;
  Recurrences &Time;
  Symbols &Table;
  Demands &Wanted;
  Rewriter Scalars;
  bool MayLoad = true;
  ExprSet Loaded; ///< The scalars that are buffers of their own.
  std::map<Expr, int, ir::ById> Carried, Sampled;
  std::map<int, std::pair<int, Expr>> Reductions; ///< Number and last fold.
  /// For each sum that has a guard, the guard's number and least constant.
  std::map<Expr, std::pair<size_t, int64_t>, ir::ById> Bounded;
};

} // namespace stencilc::frontend

#endif
