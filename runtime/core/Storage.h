// The addresses that a run of steps may access.
#ifndef STENCILC_RUNTIME_CORE_STORAGE_H
#define STENCILC_RUNTIME_CORE_STORAGE_H

#include "core/Instance.h"

#include <cstdint>

namespace stencilc::runtime {

/// Wide enough for any stride times any count.
__extension__ using WideInt = __int128;

struct Dimension {
  Int Stride = 0, Lo = 0, Hi = 1;
};

/// The elements at Base + sum(Stride * index): a whole buffer, or some rows of
/// a table.
struct Lattice {
  WideInt Base = 0;
  int ElementSize = 0;
  bool Written = false;
  /// The axes, time, the list, and one to spare for joining two lattices.
  std::array<Dimension, MaxAxes + 3> Dimensions{};
  WideInt Begin = 0, End = 0;
  bool IsTable = false; ///< It holds the pointers to a buffer's rows.
};

/// Whether the address can be read without a fault. A buffer's footprint is
/// only an upper bound: under a mask the loop may never access its ends, which
/// then need not exist. So code that copies a footprint tests its ends first.
bool isReadable(uintptr_t Address);
inline bool isReadable(const char *Byte) {
  return isReadable(reinterpret_cast<uintptr_t>(Byte));
}

constexpr uintptr_t LeastPage = 4096;

/// Tests tables with a system call for each page, and not twice in a row.
class PageProbe {
public:
  /// Whether `Count` entries, `Stride` bytes apart, are there to be read.
  bool hasEntries(uintptr_t First, Int Stride, Int Count);

private:
  bool hasPage(uintptr_t Address);

  uintptr_t LastPage = -1;
};

/// Whether rows of a table that lie at equal distances form one lattice. It has
/// the same elements, but its range of addresses takes in the gaps.
enum class Rows { Apart, Joined };

/// Appends what `Steps` steps access of a buffer's storage in step 0, and of
/// its tables of rows. Fails if a table is too short, as it may be when a mask
/// keeps the loop from the rows at its ends.
bool addBuffer(const Instance &Inst, int Number, Int Steps,
               std::vector<Lattice> &All, Rows Kept = Rows::Apart);

/// Appends the bytes of a scalar whose address is taken.
void addScalar(const stencilc_scalar &Scalar, std::vector<Lattice> &All);

} // namespace stencilc::runtime

#endif
