// Translates resolved symbolic values into a region's own expressions, and adds
// to the region the parameters, guards, carried scalars and reductions that
// they need. The symbol for `grid->rows`, for example, becomes a parameter, and
// `assuming(n - 1 >= 0, x)` becomes `x` and a guard.
#ifndef STENCILC_FRONTEND_MODEL_REGIONBUILDER_H
#define STENCILC_FRONTEND_MODEL_REGIONBUILDER_H

#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// The carried scalars and the reads of grids that translation has found to be
/// needed. If more carried scalars are found, the region is built again.
struct Worklist {
  ExprSet Carried;
  /// The reads of a grid outside any sweep whose values scalars use.
  ExprSet Samples;
  /// The places in the step (`ir::Stage::Place`) where replayed code looks at a
  /// grid.
  std::set<int> WatchedPlaces;
  /// The switches of the effect that is being translated, for a refusal.
  PathCondition Switches;
  /// Some loop has been cut or bounded at a test (see Pieces.h). If that is
  /// refused, the region is built again with the tests left in the kernels.
  bool HasCutLoops = false, KeepsLoopsWhole = false;
};

class RegionBuilder {
public:
  RegionBuilder(const Trace &Step, Recurrences &Evolution, SymbolTable &Symbols,
                Worklist &Work);

  /// Translates a value that is the same at every point.
  Expr uniform(Expr E);
  Expr index(const Polynomial &P) { return uniform(P.expr()); }
  Expr pointer(const Polynomial &Address);
  /// Like `uniform`, but using only parameters and no loads; null if that is
  /// impossible.
  Expr fromParameters(Expr E);
  /// A Rewriter's rule for the nodes that are translated alike inside and
  /// outside a stage. Returns null for any other.
  Expr translate(Expr E, Rewriter &Self);
  Expr parameter(Expr Symbol);
  /// Makes a carried scalar of one that has no closed form.
  Expr carry(Expr Scalar, Expr Initial);
  /// The number of the region's reduction for one of the trace's, or for a
  /// sampled read; none if nothing uses its result.
  std::optional<int> reductionOf(int ReductionId) const;
  std::optional<int> reductionOf(Expr Sample) const;

  /// The guards that are added from now on serve a stage with these switches,
  /// and need hold only if the resolved test `Enabled` does. Returns its
  /// translation. Null stands for a test that always holds.
  Expr assume(Expr Enabled, const PathCondition &Switches = {});
  const PathCondition &switches() const { return Work.Switches; }
  void guard(Expr Holds, const char *Reason);
  /// Guards that `Check` is not negative anywhere in the box.
  void require(const Polynomial &Check, const Box &Over = {},
               const char *Reason = "index-range");
  /// Whether the runtime will check that nothing else changes a Scalar or an
  /// InvariantLoad symbol, going by what has been translated so far.
  bool isGuarded(Expr Scalar) const;
  bool isCarried(Expr Scalar) const { return Carried.contains(Scalar); }
  bool mayBeAliased(Expr Scalar) const;
  /// Adds the remaining guards, and lists the address-taken scalars. `Premises`
  /// are the values that only the call site tests, once for many steps.
  void finish(const std::vector<Expr> &Premises);

  ir::Region Region;
  ExprMap Inputs;               ///< The carried scalar of each Input symbol.
  std::vector<Expr> Parameters; ///< The symbol of each of the region's.
  ir::Location Where;           ///< For refusals.
  /// Translates a read of an array that nothing writes, outside any sweep.
  std::function<Expr(Expr)> LoadTable;

private:
  Expr scalarInMemory(Expr Symbol, Expr Address, Type T);
  Expr reduction(Expr Folded);
  Expr sample(Expr Read);
  Expr underPremise(Expr Holds);
  void listAddressTaken(const std::vector<Expr> &Premises);
  void guardDivisors();

  const Trace &Step;
  Recurrences &Evolution;
  SymbolTable &Symbols;
  Worklist &Work;
  Rewriter UniformValues;
  bool MayLoad = true;
  Expr Premise = nullptr; ///< As `assume` returned it.
  ExprMap PremiseTests;   ///< The translation of each part of a premise.
  /// The guards that have a premise. Their divisors have guards already.
  ExprSet Conditional;
  /// The entry loads an integer or a pointer that an absent stage might lack.
  bool LoadsOnEntry = false;
  ExprSet Loaded; ///< The scalars that are buffers of their own.
  std::map<Expr, int, ir::ById> Carried, Sampled;
  /// For each of the trace's reductions: the number of the region's, and the
  /// value that is its result.
  std::map<int, std::pair<int, Expr>> ReductionNumbers;
  /// For each premise and each sum that has a lower bound: the guard's number,
  /// and the least constant c for which `sum + c >= 0` is required.
  std::map<std::pair<Expr, Expr>, std::pair<size_t, int64_t>> Bounded;
};

} // namespace stencilc::frontend

#endif
