// The separable transform between a grid's points and its modes.
#ifndef STENCILC_SPECTRAL_TRANSFORM_H
#define STENCILC_SPECTRAL_TRANSFORM_H

#include "spectral/LineTransform.h"

namespace stencilc::spectral {

class Transform {
public:
  Transform(const Problem &P, const std::array<Extended, Rank> &Slopes);

  const Basis &axis(int Axis) const { return *Axes[Axis]; }
  ModeBox allModes() const;

  /// Transforms in place, along every axis but `Except`, on which the grid may
  /// have any extent. Modes outside `Modes` are as for LineTransform.
  void apply(Direction Towards, const Grid &Cells, const ModeBox &Modes,
             FftCache &Ffts, int Except = -1);
  /// The modes, along one axis, of data that is 1 everywhere.
  Grid modesOfOnes(int Axis, FftCache &Ffts);
  /// A prediction for `apply` on a whole grid and one thread.
  double seconds(const ModeBox &Modes) const;

private:
  const LineTransform &line(int Axis, const ModeSet &Modes, int64_t Lines,
                            FftCache &Ffts);
  void applyAlong(int Axis, Direction Towards, const Grid &Cells,
                  const ModeBox &Modes, FftCache &Ffts);

  ThreadTeam Team;
  std::array<std::unique_ptr<Basis>, Rank> Axes;
  /// The most recently used transforms of each axis, kept for reuse.
  std::array<std::vector<std::unique_ptr<LineTransform>>, Rank> Recent;
};

} // namespace stencilc::spectral

#endif
