// How the loops of one stage's kernels are laid out.
#ifndef STENCILC_PLAN_KERNELSHAPE_H
#define STENCILC_PLAN_KERNELSHAPE_H

#include "analysis/Interior.h"
#include "analysis/Parallelism.h"
#include "plan/Options.h"

namespace stencilc::plan {

/// Rows that follow each other along an axis, and are computed at once.
struct UnrollAndJam {
  int Axis = 0;
  int Rows = 1, RowsFor32 = 1; ///< With 16 vector registers, and with 32.
  int64_t Lag = 0; ///< The columns by which each trails the one before.
};

struct KernelShape {
  enum class Form {
    Scalar,  ///< One point at a time.
    Simd,    ///< The same, in a loop that the C compiler may vectorise.
    Skewed,  ///< Several rows at once, each behind the one before.
    Vectors, ///< Explicit vectors along the last axis.
  };
  Form Kind = Form::Scalar;
  /// The source's order, or the order of storage where that is as good.
  std::vector<ir::Loop> Order;
  /// Where all forms but Scalar apply; the rest of a row goes point by point.
  analysis::Interior Inside;
  int WidestSize = 8; ///< Bytes in the widest value that varies along a row.
  /// If not 0, a kernel without reductions may have lanes of only so many
  /// bytes, with these stores in place of those `Inside`.
  int NarrowSize = 0;
  std::vector<ir::Store> NarrowStores{};
  /// Its vectors go to the C library's vector functions, which round otherwise.
  bool UsesVectorLibrary = false;
  /// Short rows get a kernel of their own.
  bool ServesShortRows = false;
  /// It has another that overruns its rows: see `stencilc_variant`.
  bool MayOverrun = false;
  UnrollAndJam Jam{};
  /// Its calls can set `errno` to both EDOM and ERANGE. Each point then reports
  /// its error to the runtime, which keeps the last in the source's order.
  bool NotesErrors = false;
  /// For each point: arithmetic, in additions' worth; elements loaded and
  /// stored; bytes of distinct arrays.
  int Operations = 0, Accesses = 0, Bytes = 0;
  /// What vectors spend on gathering and scattering members of structs.
  int Shuffles = 0;
};

/// Whether the stage has work in a step whose reductions are not needed.
bool runsInEveryStep(const ir::Stage &S);

KernelShape chooseShape(const ir::Region &R, const ir::Stage &S,
                        const analysis::Parallelism &Freedom,
                        const Options &Asked);

} // namespace stencilc::plan

#endif
