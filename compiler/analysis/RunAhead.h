// Evaluating the loop's scalar control, and its stages, ahead: perhaps for
// steps that never come.
#ifndef STENCILC_ANALYSIS_RUNAHEAD_H
#define STENCILC_ANALYSIS_RUNAHEAD_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// The values that are known only once the stages have run: reductions, and the
/// carried scalars that depend on them. All other control can run ahead.
class LateValues {
public:
  explicit LateValues(const ir::Region &R);

  bool hasScalars() const;
  bool isScalar(size_t Number) const { return Scalars[Number]; }
  bool contains(ir::Expr E) const;

private:
  std::vector<bool> Scalars; ///< For each carried scalar.
};

/// `E` with integer divisions that cannot trap: where C leaves one undefined,
/// the divisor is 1.
ir::Expr withTotalDivisions(ir::Expr E);

/// A carried scalar that a step uses, and that depends on a reduction of an
/// earlier step. Null if there is none.
const ir::CarriedScalar *findLateInput(const ir::Region &R);

/// Whether the loop's control reads memory that need not exist for the steps
/// after the last, where a reduction decides which that is.
bool controlReadsPastStop(const ir::Region &R);

/// Whether a step can only start once the reductions of the step before are
/// known, for either of those reasons.
inline bool controlWaits(const ir::Region &R) {
  return findLateInput(R) || controlReadsPastStop(R);
}

/// Why the stages of steps after the loop's last could do harm that restoring
/// the arrays would not undo.
std::optional<ir::NotApplicable> whyNoSpeculation(const ir::Region &R);

} // namespace stencilc::analysis

#endif
