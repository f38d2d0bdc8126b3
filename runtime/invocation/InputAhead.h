// Reads ahead the values that host code will take from files, without moving
// the program's streams. The user's loop makes its own calls when it goes
// through the steps again, and so finds the same values.
#ifndef STENCILC_RUNTIME_INVOCATION_INPUTAHEAD_H
#define STENCILC_RUNTIME_INVOCATION_INPUTAHEAD_H

#include "core/Instance.h"

#include <cstdio>
#include <list>
#include <sys/types.h>

namespace stencilc::runtime {

class InputAhead {
public:
  InputAhead() = default;
  InputAhead(const InputAhead &) = delete;
  ~InputAhead();

  /// Puts the next step's input among its carried scalars. Fails if one of the
  /// step's reads would, or if its value cannot be known, as from a pipe.
  /// Throws `std::bad_alloc`.
  bool read(const Instance &Inst, Int Step, stencilc_value *Carried);

private:
  /// One of the program's streams.
  struct Cursor {
    std::FILE *Original = nullptr;
    bool IsOutput = false;
    dev_t Device = 0;
    ino_t Inode = 0;
    off_t Offset = 0;
    std::FILE *Private = nullptr; ///< Reads the file from `Offset`.
  };
  Cursor *cursorOn(std::FILE *Stream, bool IsOutput);

  std::list<Cursor> Cursors;
  std::vector<stencilc_value> Streams;
};

} // namespace stencilc::runtime

#endif
