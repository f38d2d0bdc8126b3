// Finds the likely time loops of a project in the outlines of its files.
//
// A time loop repeats sweeps, its counter does not pick their points, and the
// results of some stencil in it come back to that stencil's inputs. That rules
// out loops over space, and those that initialise or write out a grid.
//
//   for (shot ...) {            repeats the next loop, and has no stencil
//     for (t ...) {             the time loop
//       advect(u, v);
//       for (it ...)            an inner iteration, which is doubtful
//         relax(p);
//       for (i ...) for (j ...)
//         while (...)           inside one point: never offered
#ifndef STENCILC_FRONTEND_SUGGEST_TIMELOOPS_H
#define STENCILC_FRONTEND_SUGGEST_TIMELOOPS_H

#include "frontend/suggest/Definitions.h"

namespace stencilc::frontend::outline {

struct LikelyLoop {
  Definition In;
  ir::Location Where;
  double Score = 0; ///< The work of a step, weighted by other signs.
  /// It is worth offering only if it proves to be a time loop as a whole.
  bool IsDoubtful = false;
  std::vector<const Loop *> Inner{}; ///< The time loops directly inside it.
  const Loop *Code = nullptr;
};

/// The likeliest first. A loop that is marked, holds one that is or lies in one
/// is left out.
std::vector<LikelyLoop> findTimeLoops(const std::vector<File> &Files,
                                      const Definitions &Linked);

} // namespace stencilc::frontend::outline

#endif
