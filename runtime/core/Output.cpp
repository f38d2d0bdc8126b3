// The output that call sites make for statements that they replace. They cannot
// call the C library themselves, since their file need not declare it.
#include "stencilc/replay.h"

#include <cstdarg>
#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
int stencilc_fprintf(void *file, const char *format, ...) {
  std::va_list Arguments;
  va_start(Arguments, format);
  const int Printed =
      std::vfprintf(static_cast<std::FILE *>(file), format, Arguments);
  va_end(Arguments);
  return Printed;
}

int stencilc_fflush(void *file) {
  return std::fflush(static_cast<std::FILE *>(file));
}
// NOLINTEND(readability-identifier-naming)
