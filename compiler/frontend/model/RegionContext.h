// What the passes that complete a region share.
#ifndef STENCILC_FRONTEND_MODEL_REGIONCONTEXT_H
#define STENCILC_FRONTEND_MODEL_REGIONCONTEXT_H

#include "frontend/model/Buffers.h"

namespace stencilc::frontend {

/// The region under construction, and the analyses that it is built from.
struct RegionContext {
  const Trace &Step;
  SymbolTable &Symbols;
  Recurrences &Evolution;
  RegionBuilder &Builder;
  Buffers &Arrays;
  Worklist &Work;
  const Assumptions &Assumed;
  /// What the next attempt should do, if this one is refused.
  std::optional<Advice> &AdviceOnRefusal;
  int PieceCount = 0; ///< The pieces that loops have been split into so far.
  /// The domain of the largest sweep. A stage whose accesses do not fix its
  /// position along an axis is put at the start of this domain.
  std::array<Interval, ir::MaxAxes> MainDomain{};
  /// Once the nests are placed, its footprint holds the points of all, and the
  /// elements that the sweeps access.
  BufferShape Hull{};
  /// For each buffer's shape and each `Nest::Enabled`, a shape whose footprint
  /// has only what such nests access. Those elements exist if the test holds.
  std::map<std::pair<const BufferShape *, Expr>, BufferShape> Existing{};
};

} // namespace stencilc::frontend

#endif
