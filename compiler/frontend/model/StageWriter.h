// One stage, as the nests that share a frame are added to it.
#ifndef STENCILC_FRONTEND_MODEL_STAGEWRITER_H
#define STENCILC_FRONTEND_MODEL_STAGEWRITER_H

#include "frontend/model/Frames.h"

namespace stencilc::frontend {

/// One access of a stage to a buffer that is written.
struct Touch {
  ir::Access Element;
  const Shape *Of = nullptr;
  std::array<Interval, ir::MaxAxes> Range;
  bool IsStore = false;
  size_t Order = 0;       ///< As in Nest.
  bool IsHoisted = false; ///< Read outside the stage's innermost loop.
  ir::Location Where{};
};

class StageWriter {
public:
  StageWriter(const Nest &First, const Frame &Place, Modelling &With);

  /// Fails, and leaves the stage as it was, if the nest needs a stage of its
  /// own.
  bool add(const Nest &Next, const Frame &Own);
  /// A value that is the same at every point.
  Expr translate(Expr E) { return value(E, Points); }
  /// Notes the cells that the first nest stores to as touched.
  void touchStore();
  Interval rangeOf(const Polynomial &Coordinate, const Box &Where) const;

  ir::Stage Stage;
  Nest First;
  Frame Place;
  std::vector<Touch> Touches;

private:
  Expr value(Expr E, const Box &Where);
  Expr valueNode(Expr E, Rewriter &Self, const Box &Where);
  Expr comparison(Expr E, const Box &Where);
  Expr read(Expr Read, const Box &Where);
  Expr forward(const Touch &Load, Expr Value);
  Touch access(const Subscript &Address, Type Element, bool IsWritten,
               const Box &Where);
  std::optional<Placement> choose(const Subscript &Address, Type Element,
                                  const Box &Where);
  ir::Index indexOf(const Placement &Found, const Subscript &Address, int Axis,
                    const Box &Where, Interval &Range);
  ir::Index fixedIndex(const Placement &Found, int Axis, Interval &Range);
  Subscript subscript(Expr Address, const Box &Where);
  Polynomial onAxes(const Polynomial &P) const;
  void writeDomain();

  Modelling &With;
  Box Points;
  std::map<std::vector<Expr>, Rewriter> ByBox;
  std::vector<size_t> StoreOrders;
  bool Separate = false; ///< A read may meet a store made at the same point.
};

/// Builds the region's buffers and stages. Call it after translating all else,
/// since it drops the folds that nothing uses.
void buildStages(const Demands &Wanted, Modelling &With);

} // namespace stencilc::frontend

#endif
