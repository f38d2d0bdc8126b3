// Evaluation that goes on past obstacles, in order to find the rest of them.
// Code that is refused is noted, and its value is replaced by a stand-in:
//
//   v[i] = u[i] + rand();     =>   v[i] = u[i] + s1;     'rand' is noted
//   w[pick(i)] = 0;           =>   nothing               'pick' is noted
//
// An access whose address holds a stand-in is left out, so that no consequence
// of one obstacle is taken for another. model/Diagnosis.h drives the search.
#ifndef STENCILC_FRONTEND_EVAL_WAIVERS_H
#define STENCILC_FRONTEND_EVAL_WAIVERS_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// An obstacle that evaluation has passed.
struct MetObstacle {
  ir::RejectReason Why;
  PathCondition When; ///< The tests that lead to it.
  bool InSweep = false;
  int ReductionId = -1; ///< The reduction that it waits for, if any.
};

/// Whether it is a sweep that needs a reduction over an earlier one.
bool waitsForWholeGrid(const ir::RejectReason &Why);

/// Whether a user would take the two for one obstacle. One change removes all
/// the uses of a type, for example, wherever they are.
bool isSameObstacle(const ir::RejectReason &A, const ir::RejectReason &B);

class Waivers {
public:
  explicit Waivers(SymbolTable &Symbols) : Symbols(Symbols) {}

  /// Whether it is one of `Known`.
  bool covers(const ir::RejectReason &Why) const;
  /// Whether one of `Known` is about the access or the loop at this place.
  bool coversShapeAt(const ir::Location &Where) const;
  bool hasMet(const std::string &Id) const;

  /// An arbitrary value for `Origin`. If it `Varies`, it is like one that is
  /// read from a grid, and otherwise like a parameter.
  Expr standIn(const Node *Origin, Type T, bool Varies);
  bool hasStandIn(Expr E) const;

  /// Notes that a store to the array has been left out. So are all its other
  /// accesses from now on, since it would seem to be a constant table.
  void loseArray(Expr Base);
  bool isLost(Expr Base) const { return LostArrays.contains(Base); }
  /// Whether an array has been lost since the last call. The step must then be
  /// evaluated again.
  bool takeRevision();

  /// The obstacles that have been found so far. They are passed in any code,
  /// and even if only the model of the step would refuse them.
  std::vector<ir::RejectReason> Known;
  /// What the latest evaluation has passed, in order.
  std::vector<MetObstacle> Met;
  /// The loops round sweeps that are no axes of a grid: inner iterations, and
  /// loops over patches or blocks. Their bodies are evaluated once.
  std::map<const Node *, Obstacle> OuterLoops;
  /// The jumps that end sweeps early. They are noted, and not taken.
  std::map<ir::Location, ir::RejectReason> EarlyExits;
  bool NeedsTeam = false; ///< See `Assumptions::IsShared`.

private:
  SymbolTable &Symbols;
  std::map<std::tuple<const Node *, Type, bool>, Expr> ByOrigin;
  ExprSet StandIns, LostArrays;
  bool IsRevised = false;
};

} // namespace stencilc::frontend

#endif
