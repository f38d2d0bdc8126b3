// The little that stencil-cc reads and writes of object files and archives. An
// object is 64-bit ELF, or the bitcode of Clang's -flto.
#ifndef STENCILC_DRIVER_CC_OBJECTFILE_H
#define STENCILC_DRIVER_CC_OBJECTFILE_H

#include "driver/Record.h"

namespace stencilc::driver::cc {

ObjectSymbols symbolsOf(std::string_view Object);

/// Whether the object has an undefined symbol that starts with `Prefix`. Of one
/// for link-time optimisation, it tells whether there is any such symbol.
bool refersTo(std::string_view Object, std::string_view Prefix);

/// Whether the file is an ELF file for the processor that runs this program.
bool isForThisMachine(const std::string &Path);

/// The object with the payload in a place that linkers leave out of a program,
/// and that `ld -r` keeps. Returns nothing if its format is not known.
std::optional<std::string> withPayload(std::string Object,
                                       const std::string &Payload);

/// What `withPayload` added; empty if there is nothing.
std::string_view payloadOf(std::string_view Object);

struct ArchiveMember {
  std::string Name;
  /// A thin archive holds no bytes, and its names are paths from its folder.
  std::optional<std::string_view> Bytes;
};

/// Returns nothing if the file is not an archive, or is damaged.
std::optional<std::vector<ArchiveMember>> membersOf(std::string_view Archive);

} // namespace stencilc::driver::cc

#endif
