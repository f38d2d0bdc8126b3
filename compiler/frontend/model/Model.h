// The result of modelling a marked loop: its regions, and what their call sites
// must do so that the user's scalars stay right. Search.h says how it is found.
#ifndef STENCILC_FRONTEND_MODEL_MODEL_H
#define STENCILC_FRONTEND_MODEL_MODEL_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// An assignment that the call site makes to one of the user's scalars. In
/// `Value`, Parameter `n` stands for the region's parameter, and Reduced `n`
/// for its exit value.
struct WriteBack {
  Expr Scalar = nullptr;
  Expr Value = nullptr;
};

/// A store or a call that the call site makes for a replaced statement. Its
/// values are as in a WriteBack.
struct HostAction {
  Expr Condition = nullptr; ///< Null if it always happens.
  /// Its text before, between and after the values.
  std::vector<std::string> Text;
  std::vector<Expr> Values;
};

/// A statement whose work the entry has done, and what runs in its place.
struct Replacement {
  TextSite Site;
  ir::Location Where;
  std::vector<WriteBack> Writes;
  Expr Value = nullptr; ///< Its value, if it is an expression.
  /// No other replaced statement can follow it in a step.
  bool IsLast = false;
  /// A value that is not zero if no other replaced statement follows it in this
  /// step. Null where nothing needs to know.
  Expr EndsSweeps = nullptr;
  /// In a team, only its first thread sets any scalar. Otherwise each thread
  /// sets its own, and the first sets those that they share.
  bool ByOneThread = false;
  std::vector<HostAction> Actions{};
  /// If later host code reads what the stages store: the `ir::Stage::Place`
  /// before which they must have done so.
  std::optional<size_t> Reveals{};
};

/// The loop for one set of values of its run-time choices. Most loops have one.
struct Version {
  ir::Region Region;
  PathCondition Conditions;     ///< The tests that select this version.
  std::vector<Expr> Parameters; ///< The symbol of each of the region's.
  /// The scalars behind pointers that the loop may never touch. Their memory
  /// need not exist.
  ExprSet Uncertain;
  /// Brings the scalars to the top of the last step that the entry ran.
  std::vector<WriteBack> AtTop;
  std::vector<Replacement> Replacements;
  /// The user's loop instead goes through every step that the entry ran, to
  /// make its calls that print or read the time.
  bool Reexecutes = false;
  /// Each of those steps has exit values of its own (see Replay.h).
  bool Replays = false;
  /// The entry is called in place of the first replaced statement, so that a
  /// timer round the sweeps measures it.
  bool CallsLate = false;
  bool IsShared = false; ///< Among the threads of a team: see SharedSteps.h.
  /// With any, the entry runs whole steps, and `AtTop` brings the scalars to
  /// the top of the step after them: see WholeSteps.h.
  std::vector<Spare> Spares;
  /// `AtTop` instead brings them to the top of the last of those steps.
  bool RepeatsLastStep = false;
  /// If set, an exit value that says whether the loop ends after those steps.
  Expr EndsLoop = nullptr;

  bool runsWholeSteps() const { return !Spares.empty() && !RepeatsLastStep; }
};

/// One call site.
struct CallSiteModel {
  TextSite Whole; ///< The loop, or a chain's statements.
  TextSite Body;  ///< The entry is called at its top.
  std::vector<Version> Versions;
  /// Some outcome of a run-time choice could not be modelled.
  bool LacksVersion = false;
  /// Set if that is because it has a barrier between its sweeps.
  std::optional<ir::RejectReason> BarrierInSomeMode{};
  /// How many of the versions are for pointers that are equal.
  size_t AliasedVersions = 0;
  /// `Whole` declares names that later code uses, so no braces may enclose it.
  bool SharesScope = false;
};

} // namespace stencilc::frontend

#endif
