// When the loop as written is predicted to be the fastest strategy. This is
// asked on every entry, before anything is bound, so it uses the domains alone.
#ifndef STENCILC_RUNTIME_PREDICT_ORIGINAL_H
#define STENCILC_RUNTIME_PREDICT_ORIGINAL_H

#include "base/Box.h"

#include <span>

namespace stencilc::runtime {

/// The seconds of a step as written, if it is scalar code on one core and its
/// data is in the cache. A domain that grows counts as in the last of `Steps`.
double secondsAsWritten(const stencilc_region &Region,
                        std::span<const Box> Domains, Int Steps);

/// Whether a run that takes this long as written is over before an entry is.
bool isBrieferThanAnEntry(double Seconds);

/// Weighs what the runtime could save in a region against its own fixed costs.
class FixedCosts {
public:
  /// Whether a run that takes this long as written should stay so. It should if
  /// it is briefer than an entry; and until the region's runs together
  /// have taken as long as binding and planning it, which is done only once.
  bool outweigh(double Seconds);

private:
  double Forgone = 0;
};

} // namespace stencilc::runtime

#endif
