// The reductions of many steps that run in tiles. Each call of a kernel gives a
// partial result for its step. They are combined so that the total does not
// depend on which thread ran which tile, or when.
#ifndef STENCILC_RUNTIME_CPU_PARTIALRESULTS_H
#define STENCILC_RUNTIME_CPU_PARTIALRESULTS_H

#include "base/Box.h"
#include "cpu/ReproducibleSum.h"

#include <span>
#include <vector>

namespace stencilc::runtime {

/// A value for each reduction.
using ReductionValues = std::array<stencilc_value, STENCILC_MAX_REDUCTIONS>;

class PartialResults {
public:
  /// `Wanted` says for each step from `First` whether it computes its
  /// reductions. Throws `std::bad_alloc`.
  PartialResults(const stencilc_region &Region, Int First,
                 std::vector<bool> Wanted, int Threads);

  bool isWanted(Int Step) const { return Wanted[Step - Steps.Lo]; }
  /// Gives the values that a kernel starts from.
  void start(ReductionValues &Partial) const {
    std::copy_n(Identities.begin(), Reductions.size(), Partial.begin());
  }
  void add(Int Step, int Thread, const ReductionValues &Partial);
  /// Combines a step's results with the values that its reductions start from.
  void combine(Int Step, ReductionValues &Running) const;

private:
  struct Accumulator {
    ReproducibleSum Sum; ///< For a sum of reals.
    stencilc_value Other;
  };
  size_t placeOf(Int Step, int Thread) const;

  std::span<const stencilc_reduction> Reductions;
  std::vector<bool> Wanted;
  Range Steps;
  int Threads;
  ReductionValues Identities{};
  std::vector<Accumulator> All; ///< By thread, then step, then reduction.
};

inline bool isReal(const stencilc_reduction &Reduction) {
  return Reduction.type == STENCILC_FLOAT || Reduction.type == STENCILC_DOUBLE;
}

} // namespace stencilc::runtime

#endif
