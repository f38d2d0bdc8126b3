// A marked loop as regions, with what their call sites have to do.
#ifndef STENCILC_FRONTEND_MODEL_MODEL_H
#define STENCILC_FRONTEND_MODEL_MODEL_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// A value is an expression in which Parameter `n` stands for the region's
/// parameter, and Reduced `n` for its exit value.
struct WriteBack {
  Expr Cell = nullptr;
  Expr Value = nullptr;
};

/// Code that the entry has done the work of, and what stands in its place.
struct Skip {
  Site Place;
  ir::Location Where;
  std::vector<WriteBack> Writes;
  Expr Value = nullptr; ///< If it is an expression.
  bool IsLast = false;  ///< No other skip can follow it in a step.
  /// A value that is not zero if no other skip follows it in this step. Null
  /// where nothing needs to know.
  Expr EndsSweeps = nullptr;
};

struct Variant {
  ir::Region Region;
  Path Conditions;              ///< Of cells: when it applies.
  std::vector<Expr> Parameters; ///< The symbol behind each.
  /// The scalars behind pointers that the loop may never touch. Their memory
  /// need not exist.
  ExprSet Uncertain;
  /// Brings the scalars to the top of the last step that the entry ran.
  std::vector<WriteBack> AtTop;
  std::vector<Skip> Skips;
  /// Instead, the user's loop goes through every step, for its quiet
  /// statements.
  bool Replays = false;
  /// The entry may be called in place of the first skip, where a timer sees it.
  bool CallsLate = false;
};

/// One call site.
struct Model {
  Site Whole; ///< The loop, or the single statement.
  Site Body;  ///< The entry is called at its top.
  std::vector<Variant> Variants;
};

struct LoopModel {
  std::vector<Model> Sites; ///< Empty if it is refused.
  /// Why the loop is not one region: its sweeps are then taken one by one.
  std::optional<ir::RejectReason> Why;
};

} // namespace stencilc::frontend

#endif
