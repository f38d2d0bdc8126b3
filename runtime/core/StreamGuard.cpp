// The guard on a C++ stream that the loop writes to between its sweeps. Such
// output comes after the stages of many steps, so it must not throw, nor run
// code of the user's, which could look at the grids.
#include "core/Storage.h"

#include <cstdint>
#include <ostream>
#include <string_view>
#include <typeinfo>

using stencilc::runtime::isReadable;

/// The mangled name of a polymorphic object's class, or nothing if that was
/// compiled without RTTI. By the Itanium ABI, the type precedes the vtable.
static std::string_view classOf(const void *Object) {
  const auto *Type =
      (*static_cast<const std::type_info *const *const *>(Object))[-1];
  return Type ? Type->name() : "";
}

static bool isPlain(const std::ostream &Stream, int Ties) {
  if (Stream.exceptions() != std::ios::goodbit)
    return false;
  if (const std::streambuf *Buffer = Stream.rdbuf()) {
    const std::string_view Name = classOf(Buffer);
    if (!Name.starts_with("St13basic_filebufI") &&
        !Name.starts_with("NSt7__cxx1115basic_stringbufI") &&
        !Name.starts_with("N9__gnu_cxx"))
      return false;
  }
  return !Stream.tie() || (Ties > 0 && isPlain(*Stream.tie(), Ties - 1));
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
int stencilc_stream_is_plain(const void *stream) {
  // A stream that is not there is one that the loop does not use.
  if (!stream || !isReadable(reinterpret_cast<intptr_t>(stream)))
    return 1;
  const intptr_t Table = *static_cast<const intptr_t *>(stream);
  constexpr int MostTies = 4;
  return isReadable(Table - sizeof Table) &&
         isPlain(*static_cast<const std::ostream *>(stream), MostTies);
}
