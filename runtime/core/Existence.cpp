// The test that a call site makes before it touches a scalar that the loop
// itself may never touch.
#include "core/Storage.h"

#include <cerrno>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void *__asan_region_is_poisoned(void *, size_t);

/// `known_page` remembers the last page that passed, to save a system call.
// NOLINTNEXTLINE(readability-identifier-naming): call sites declare the name.
extern "C" int stencilc_exists(long long *known_page, long long address) {
  constexpr long long LeastPage = 4096;
  const long long Page = address & -LeastPage;
  if (Page == 0)
    return 0;
  // AddressSanitizer knows of each byte.
  if (Page == *known_page && !__asan_region_is_poisoned)
    return 1;
  const int Saved = errno;
  const bool Exists = stencilc::runtime::isReadable(address);
  errno = Saved;
  if (Exists)
    *known_page = Page;
  return Exists;
}
