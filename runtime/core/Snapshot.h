// A copy of the elements that a run of steps may write.
#ifndef STENCILC_RUNTIME_CORE_SNAPSHOT_H
#define STENCILC_RUNTIME_CORE_SNAPSHOT_H

#include "core/Storage.h"

namespace stencilc::runtime {

struct Difference {
  /// Infinite where only one side is a NaN.
  double Largest = 0;
  /// The largest finite magnitude in the arrays.
  double Scale = 0;
};

/// Only elements whose bits differ are ever stored to, since other threads may
/// be reading a wall.
class Snapshot {
public:
  /// False if they do not all exist. Throws `std::bad_alloc`.
  bool take(const Run &R, Int Steps);
  /// Trades contents with the arrays.
  void exchange();
  /// Overwrites the arrays, and returns how far they were from the copy.
  Difference restore();

private:
  template <typename Function> void forEachElement(Function Apply);

  std::vector<Lattice> Parts;
  std::vector<stencilc_scalar> Types; ///< For each part.
  std::vector<char> Copy;
};

} // namespace stencilc::runtime

#endif
