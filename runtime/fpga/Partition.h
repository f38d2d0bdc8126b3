// The part of the grid that each device holds, and where it lies in memory.
#ifndef STENCILC_RUNTIME_FPGA_PARTITION_H
#define STENCILC_RUNTIME_FPGA_PARTITION_H

#include "fpga/Design.h"

namespace stencilc::fpga {

/// Rows of elements that cross a link. With no rows, nothing does.
struct Halo {
  Int First = 0, Length = 0, Rows = 0;
};

enum Side { Left, Right };

/// A slab of the grid along axis 0. All its arrays have one layout.
struct Slab {
  Int Par = 1;
  Box Own{};
  Box WithHalos{}; ///< Boundary cells included.
  Point Strides{};
  Int Origin = 0;   ///< The element of the first point held, after padding.
  Int Elements = 0; ///< In each array.
  std::vector<Box> Domains{}; ///< Of each pass, within `Own`.

  Int Beats = 0; ///< In a pass.
  /// The beats from an element's request until its new value leaves. Each
  /// channel that is read runs `Ahead` of the results by at most that.
  Int Lead = 0;
  std::vector<Int> Ahead{};
  /// After beat `Head`, a pass neither reads the left halo nor writes what the
  /// left neighbour needs. Before `Tail` the same holds on the right.
  Int Head = 0, Tail = 0;
  std::array<bool, 2> Linked{};
  std::array<Halo, 2> Sent{}, Received{};

  Int elementAt(const Point &X) const;
};

/// Cuts the stages' domains among the first `Count` devices, in proportion to
/// their speed (Eq. 4). Uses fewer if a slab would be thinner than a halo.
std::vector<Slab> partition(const Design &D, std::span<const Box> Domains,
                            size_t Count);

/// Whether the slab's rows and planes fit the line buffers.
bool fitsWindows(const Design &D, const Slab &S);

} // namespace stencilc::fpga

#endif
