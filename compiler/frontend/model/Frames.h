// Where a nest lies among the region's axes.
#ifndef STENCILC_FRONTEND_MODEL_FRAMES_H
#define STENCILC_FRONTEND_MODEL_FRAMES_H

#include "frontend/model/Buffers.h"

namespace stencilc::frontend {

/// What the passes that build stages share.
struct Modelling {
  const Trace &Step;
  Symbols &Table;
  Recurrences &Time;
  Translator &Out;
  Buffers &Arrays;
  /// The domain of the main sweep, where a stage with no place of its own goes.
  std::array<Interval, ir::MaxAxes> Main{};
};

struct Frame {
  /// The point that an iteration stands for. Along each axis it is a counter or
  /// its negation, plus an invariant; or else it is the same for a whole sweep.
  Coordinates Position;
  /// The same point. It differs where Position is a flat index, one that runs
  /// along the last axis through many rows of the lengths `Rows`.
  Coordinates Point;
  Coordinates Rows;
  std::array<Expr, ir::MaxAxes> Counter{};
  Expr Item = nullptr; ///< The counter, in a sparse stage.
  bool operator==(const Frame &) const = default;
};

struct Reference {
  Expr Address = nullptr;
  Type Element = Type::F64;
  ir::Location Where;
};

/// The element that a nest stores to, then those of arithmetic type it reads.
std::vector<Reference> referencesOf(const Nest &Of, const Symbols &Table);

/// Makes reads of mirrored edges linear, and splits a flat loop into rows.
void prepare(Nest &Changed, Modelling &With);

/// Finds the nest's frame, and the buffer that it stores to if that is new. A
/// sparse nest's loop is changed to count items.
Frame frameOf(Nest &Placed, Modelling &With);

/// The frame at a placement, with a flat index spread over the rows.
Frame frameAt(const Placement &Found, Modelling &With);

/// How far coordinates are from where the sweeps touch a buffer; 0 at an edge.
double remoteness(const Placement &Found, const Box &Points, Modelling &With);

} // namespace stencilc::frontend

#endif
