#include "invocation/InputAhead.h"

#include "core/Storage.h"

#include <cstdint>
#include <cstring>
#include <cwchar>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

namespace stencilc::runtime {

InputAhead::~InputAhead() {
  for (const Cursor &Each : Cursors)
    if (Each.Private)
      std::fclose(Each.Private);
}

/// Whether the stream's next bytes are those of its file.
static bool followsItsFile([[maybe_unused]] std::FILE *Stream) {
#ifdef __GLIBC__
  // `ungetc` has given it a byte that the file lacks.
  constexpr int InBackup = 0x100;
  return !(Stream->_flags & InBackup) && __freadable(Stream) &&
         !__fpending(Stream) && !std::feof(Stream) && !std::ferror(Stream) &&
         std::fwide(Stream, 0) <= 0;
#else
  return false;
#endif
}

/// Null if the stream cannot be read ahead, or shares its file with one that
/// is.
InputAhead::Cursor *InputAhead::cursorOn(std::FILE *Stream, bool IsOutput) {
  for (Cursor &Each : Cursors)
    if (Each.Original == Stream)
      return Each.IsOutput == IsOutput ? &Each : nullptr;
  struct stat File = {};
  if (!isReadable(reinterpret_cast<uintptr_t>(Stream)) ||
      fstat(fileno(Stream), &File) != 0 ||
      std::ranges::any_of(Cursors, [&](const Cursor &Other) {
        return Other.Device == File.st_dev && Other.Inode == File.st_ino &&
               !(Other.IsOutput && IsOutput);
      }))
    return nullptr;
  // The files in /proc are regular too, but have no size and may change.
  if (!IsOutput &&
      (!S_ISREG(File.st_mode) || File.st_size == 0 || !followsItsFile(Stream)))
    return nullptr;
  Cursor &Added =
      Cursors.emplace_back(Cursor{Stream, IsOutput, File.st_dev, File.st_ino});
  if (IsOutput)
    return &Added;
  Added.Offset = ftello(Stream);
  cookie_io_functions_t Functions{};
  Functions.read = [](void *Cookie, char *Bytes, size_t Size) {
    Cursor &Own = *static_cast<Cursor *>(Cookie);
    const ssize_t Count = pread(fileno(Own.Original), Bytes, Size, Own.Offset);
    Own.Offset += std::max<ssize_t>(Count, 0);
    return Count;
  };
  Added.Private = fopencookie(&Added, "r", Functions);
  return Added.Private ? &Added : nullptr;
}

template <typename T> static T numberAt(const void *Bytes) {
  T Number;
  std::memcpy(&Number, Bytes, sizeof Number);
  return Number;
}

/// Generated code converts an integer to its own type, which restores its sign.
static stencilc_value valueAt(const stencilc_input &Input, const void *Bytes) {
  if (Input.type == STENCILC_DOUBLE)
    return {.f = numberAt<double>(Bytes)};
  if (Input.type == STENCILC_FLOAT)
    return {.f = numberAt<float>(Bytes)};
  return {.i = Input.bytes == 1   ? numberAt<uint8_t>(Bytes)
               : Input.bytes == 2 ? numberAt<uint16_t>(Bytes)
               : Input.bytes == 4 ? numberAt<uint32_t>(Bytes)
                                  : numberAt<Int>(Bytes)};
}

bool InputAhead::read(const Instance &Inst, Int Step, stencilc_value *Carried) {
  const stencilc_host_effects &Host = Inst.Region->host;
  if (Host.input_count == 0)
    return true;
  Streams.resize(Host.input_count);
  Host.streams(&Inst.Block, Step, Streams.data());
  for (int Number = 0; Number < Host.input_count; ++Number) {
    const stencilc_input &Input = Host.inputs[Number];
    if (!Streams[Number].p)
      continue;
    const Cursor *From =
        cursorOn(static_cast<std::FILE *>(Streams[Number].p), !Input.bytes);
    if (!From)
      return false;
    if (From->IsOutput)
      continue;
    stencilc_value Bytes{};
    if ((Input.format ? std::fscanf(From->Private, Input.format, &Bytes)
                      : std::fread(&Bytes, Input.bytes, 1, From->Private)) != 1)
      return false;
    Carried[Input.carried] = valueAt(Input, &Bytes);
  }
  return true;
}

} // namespace stencilc::runtime
