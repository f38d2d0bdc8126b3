// The guard on a FILE that the loop writes to between its sweeps. It is apart
// from that on C++ streams, so that a C program links none of those.
#include "core/Storage.h"

#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
int stencilc_file_is_plain(const void *file) {
  // A file that is not there is one that the loop does not use.
  return !file ||
         !stencilc::runtime::isReadable(static_cast<const char *>(file)) ||
         fileno(static_cast<FILE *>(const_cast<void *>(file))) >= 0;
}
