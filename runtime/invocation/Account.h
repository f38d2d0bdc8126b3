// Follows an invocation's turns for the log and the summary. Steps as written
// never pass through the runtime, so they are counted from what is left of the
// call site's countdown when the next turn begins.
#ifndef STENCILC_RUNTIME_INVOCATION_ACCOUNT_H
#define STENCILC_RUNTIME_INVOCATION_ACCOUNT_H

#include "invocation/Invocation.h"
#include "invocation/Summary.h"

namespace stencilc::runtime {

class Account {
public:
  /// The parameters are those of the first call of the entry, or null.
  Account(const stencilc_region &Region, const stencilc_value *Parameters);

  /// At each call of the entry but the first.
  void endTurn(Int Countdown);
  /// The guards hold, and at most `Limit` steps remain. The domains must stay
  /// as they are until the turn has ended.
  void noteDomains(std::span<const Box> Domains, Int Limit);
  void noteReason(const char *Why) { Reason = Why; }
  /// When the entry returns. `Current` is null if it has had nothing to run.
  void noteResult(const Invocation *Current, Int Countdown);
  /// When the loop is left. This also finishes `Current`.
  void close(Invocation *Current, Int Countdown);

private:
  double countAsWritten(Int Countdown);
  std::array<Int, MaxAxes> gridSizes() const;

  const stencilc_region &Region;
  Visit Stay;
  std::span<const Box> Domains; ///< The last that were known; or empty.
  Int Limit = Unbounded;
  const char *Reason = nullptr;
  Int Granted = 0; ///< The steps that this turn may run as written.
  Int Unsized = 0; ///< Those that ran before any domains were known.
  double OptimizedUpdates = 0, UpdatesAsWritten = 0;
};

} // namespace stencilc::runtime

#endif
