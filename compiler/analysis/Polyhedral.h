// The polyhedral model of a region: its iteration domains, access relations and
// schedule as isl objects. isl reports errors, and a spent budget, by throwing
// isl::exception.
#ifndef STENCILC_ANALYSIS_POLYHEDRAL_H
#define STENCILC_ANALYSIS_POLYHEDRAL_H

#include "ir/Region.h"

#include <isl/cpp.h>
#include <map>
#include <memory>

namespace stencilc::analysis {

/// An isl context with a budget of operations, which bounds the compile time.
/// It must outlive the isl objects that were made in it.
using IslContext = std::shared_ptr<isl_ctx>;
IslContext makeIslContext();

/// An instance of a stage is the tuple [t, x0, ...] of its step and its point.
/// Each invariant that is not a sum of multiples of others is a parameter.
class PolyhedralModel {
public:
  PolyhedralModel(const ir::Region &R, isl::ctx Context);

  isl::space instanceSpace() const { return Instances; }

  /// An I64 of invariants, Step and Counter as a function of the instance. It
  /// may select on `<`, and must otherwise be affine in Step and Counter.
  isl::pw_aff valueOf(ir::Expr E);

  /// The instances of a stage. A sparse stage's points may lie anywhere.
  isl::set domainOf(const ir::Stage &S);

  /// From an instance to the element [slot, level, x0, ...] that it accesses.
  /// The slot tells apart the arrays of a rotation, and the level those of a
  /// buffer that is indexed by time. A coordinate that the buffer lacks is 0,
  /// so all items of a list count as one element. Only buffers with the same
  /// `ir::rotationOf` have elements in common.
  isl::map accessRelation(const ir::Access &Element);

  /// From an instance to [t, stage, loop counters...], whose lexicographic
  /// order is the source's. All the points of a sparse stage in one step map to
  /// the same tuple.
  isl::multi_aff scheduleOf(int Stage);

private:
  isl::aff affineValueOf(ir::Expr E);

  const ir::Region &R;
  isl::space Instances;
  std::map<ir::Expr, isl::aff, ir::ById> Terms;
};

} // namespace stencilc::analysis

#endif
