// The guard on a table of indices that the compiler has replaced by a formula.
#include "core/Storage.h"

#include <cerrno>
#include <cstdint>
#include <cstring>

template <typename Entry>
static bool counts(const char *Table, long long Count, uint64_t Value,
                   uint64_t Rise) {
  uint64_t Differences = 0;
  for (long long Index = 0; Index < Count; ++Index, Value += Rise) {
    Entry Found;
    std::memcpy(&Found, Table + Index * sizeof Found, sizeof Found);
    Differences |= static_cast<uint64_t>(static_cast<int64_t>(Found)) ^ Value;
  }
  return Differences == 0;
}

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
int stencilc_table_counts(const void *table, long long size, long long count,
                          long long first, long long rise) {
  // NOLINTEND(readability-identifier-naming)
  if (count <= 0)
    return 1;
  // The loop itself may read some entries only under a condition.
  const auto Begin = reinterpret_cast<uintptr_t>(table);
  const int Saved = errno;
  const bool Exists = stencilc::runtime::PageProbe().hasEntries(
      Begin, size < 0 ? -size : size, count);
  errno = Saved;
  const auto Counts = size == -1   ? counts<int8_t>
                      : size == 1  ? counts<uint8_t>
                      : size == -2 ? counts<int16_t>
                      : size == 2  ? counts<uint16_t>
                      : size == -4 ? counts<int32_t>
                      : size == 4  ? counts<uint32_t>
                                   : counts<int64_t>;
  return Exists && Counts(static_cast<const char *>(table), count, first, rise);
}
