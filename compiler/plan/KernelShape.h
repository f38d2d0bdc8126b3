// How the loops of one stage's kernels are laid out.
#ifndef STENCILC_PLAN_KERNELSHAPE_H
#define STENCILC_PLAN_KERNELSHAPE_H

#include "analysis/Interior.h"
#include "analysis/Parallelism.h"

namespace stencilc::plan {

/// Rows that follow each other along an axis, and are computed at once.
struct RowGroup {
  int Axis = 0, Count = 1;

  bool operator==(const RowGroup &) const = default;
};

struct KernelShape {
  enum class Form {
    Points,  ///< One point at a time.
    Simd,    ///< The same, in a loop that the C compiler may vectorise.
    Lagged,  ///< Several rows at once, each behind the one before.
    Vectors, ///< Explicit vectors along the last axis.
  };
  Form Kind = Form::Points;
  /// The source's order, or the order of storage where that is as good.
  std::vector<ir::Loop> Order;
  /// Where all forms but Points apply; the rest of a row goes point by point.
  analysis::Interior Inside;
  int WidestSize = 8; ///< Bytes in the widest value that varies along a row.
  RowGroup Rows{};
  /// The same for targets with 32 vector registers.
  RowGroup RoomyRows{};
  int64_t RowLag = 0;
  /// Its points can set `errno` to either value, so each reports its own.
  bool NotesErrors = false;
  /// For each point: arithmetic, in additions' worth; elements loaded and
  /// stored; bytes of distinct arrays.
  int Operations = 0, Accesses = 0, Bytes = 0;
};

/// Whether the stage has work in a step whose reductions are not needed.
bool runsInEveryStep(const ir::Stage &S);

KernelShape chooseShape(const ir::Region &R, const ir::Stage &S,
                        const analysis::Parallelism &Freedom, bool KeepsErrno);

/// The stage's work at a point of each row of a group, each row `Lag` columns
/// behind the one before, as the work of a single point. What they share is one
/// node.
ir::Stage jamRows(const ir::Region &R, const ir::Stage &S, const RowGroup &Rows,
                  int64_t Lag = 0);

} // namespace stencilc::plan

#endif
