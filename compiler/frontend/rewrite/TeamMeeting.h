// The text by which the threads of an OpenMP team meet at a call site. See
// `stencilc_share` in stencilc/call_site.h.
#ifndef STENCILC_FRONTEND_REWRITE_TEAMMEETING_H
#define STENCILC_FRONTEND_REWRITE_TEAMMEETING_H

#include "frontend/rewrite/Lines.h"

namespace stencilc::frontend {

/// `Seat` names the call site's variable.
struct TeamMeeting {
  std::string Seat;

  static std::string prototypes();
  std::string declaration() const;
  /// The test that holds in the team's first thread.
  std::string leads() const;
  /// `Calls`, which must call `stencilc_share` once, if a meeting is due.
  Branch whenDue(const Lines &Calls) const;
  /// `Text` between barriers.
  static Lines synchronised(const Lines &Text);
};

} // namespace stencilc::frontend

#endif
