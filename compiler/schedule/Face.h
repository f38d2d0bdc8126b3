// Faces: functions of a point and its step that no dependence runs against.
#ifndef STENCILC_SCHEDULE_FACE_H
#define STENCILC_SCHEDULE_FACE_H

#include "analysis/Dependences.h"

namespace stencilc::schedule {

/// h = PerStep * t + sum(PerAxis * floor(x / Cell)) + Shift[stage].
struct Face {
  int PerStep = 1;
  std::array<int, ir::MaxAxes> PerAxis{};
  std::array<int, ir::MaxAxes> Cell = {1, 1, 1};
  std::vector<int> Shift{};
};

/// The face with the given normal in space and the least slope in time, from
/// the dependence distances, after isl has checked it against the relations.
ir::Result<Face> findFace(const ir::Region &R,
                          const analysis::Dependences &Found, Face Normal);

} // namespace stencilc::schedule

#endif
