// Builds stages from nests. Successive nests with the same loops and the same
// iteration map share a stage, and their addresses become accesses at offsets
// from the stage's point:
//
//   for i0 in [1, n - 1)            stage x0 in [1, n - 1)
//     v[i0] = u[i0 - 1] + ...  =>     v[x0] = u[x0-1] + ...
#ifndef STENCILC_FRONTEND_MODEL_STAGEWRITER_H
#define STENCILC_FRONTEND_MODEL_STAGEWRITER_H

#include "frontend/model/IterationMap.h"

namespace stencilc::frontend {

/// One access of a stage to a buffer that is written.
struct StageAccess {
  ir::Access Element;
  const BufferShape *Shape = nullptr;
  std::array<Interval, ir::MaxAxes> Range;
  bool IsStore = false;
  size_t Order = 0;       ///< As `Nest::Order`.
  bool IsHoisted = false; ///< Read outside the stage's innermost loop.
  ir::Location Where{};
};

class StageWriter {
public:
  StageWriter(const Nest &First, const IterationMap &Map,
              RegionContext &Context);

  /// Fails, and leaves the stage as it was, if the nest needs a stage of its
  /// own.
  bool add(const Nest &Next, const IterationMap &Own);
  /// Translates a value as the stage's points see it.
  Expr translate(Expr E) { return value(E, Points); }
  /// Extends the buffer's footprint by what the first nest stores to.
  void addStoreToFootprint();
  static Interval rangeOf(const Polynomial &Coordinate, const Box &Where);

  ir::Stage Stage;
  Nest First;
  IterationMap Map;
  std::vector<StageAccess> Accesses;

private:
  Expr value(Expr E, const Box &Where);
  Expr valueNode(Expr E, Rewriter &Self, const Box &Where);
  Expr comparison(Expr E, const Box &Where);
  Expr read(Expr Read, const Box &Where);
  Expr forward(const StageAccess &Load, Expr Value);
  StageAccess access(const Subscript &Address, Type Element, bool IsWritten,
                     const Box &Where);
  std::optional<DelinearisedAccess> choose(const Subscript &Address,
                                           Type Element, const Box &Where);
  ir::Index indexOf(const DelinearisedAccess &Located, const Subscript &Address,
                    int Axis, const Box &Where, Interval &Range);
  bool overfillsRow(const DelinearisedAccess &Located, int Axis,
                    const Box &Where) const;
  Polynomial widened(const Polynomial &End, const Polynomial &Unconditional,
                     const Polynomial &Footprint, int Sign);
  ir::Index fixedIndex(const DelinearisedAccess &Located, int Axis,
                       Interval &Range);
  Subscript subscript(Expr Address, const Box &Where);
  Polynomial onAxes(const Polynomial &P) const;
  void writeDomain();

  RegionContext &Context;
  Box Points;
  std::map<std::vector<Expr>, Rewriter> ByBox;
  std::vector<size_t> StoreOrders;
  bool Separate = false; ///< A read may meet a store made at the same point.
};

/// Builds the region's buffers and stages. Call it after all else has been
/// translated, since it leaves out the reductions whose results nothing has
/// used.
void buildStages(const Worklist &Work, RegionContext &Context);

} // namespace stencilc::frontend

#endif
