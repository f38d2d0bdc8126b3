// The objects and archives that a link command names, and the same command with
// some of their objects replaced. The user's files are only read.
#ifndef STENCILC_DRIVER_CC_LINKINPUTS_H
#define STENCILC_DRIVER_CC_LINKINPUTS_H

#include "driver/Record.h"

#include <llvm/Support/MemoryBuffer.h>

#include <map>

namespace stencilc::driver::cc {

/// An object of the command, or a member of one of its archives.
struct LinkedObject {
  std::string Name; ///< The last part of its path.
  std::string_view Bytes;
  size_t File = 0; ///< Which of the command's files holds it.
  bool IsMember = false;
  std::vector<CompileRecord> Records{};
  bool IsLoaded = true;      ///< The linker takes it into the program.
  std::string Replacement{}; ///< The path of an object to link in its place.
};

class LinkInputs {
public:
  /// Finds the files on the command line, after `-Wl,`, and for `-l`.
  LinkInputs(const Words &Compiler, const Command &Line, Scratch &Files);

  std::vector<LinkedObject> Objects;
  /// The paths of the objects to link in place of the command's sources.
  std::map<const Argument *, std::string> Compiled;
  Words Libraries; ///< The arguments that add the runtime.

  /// Whether some object calls the runtime, or a linker script names one that
  /// does.
  bool callRuntime() const;

  /// Sets `IsLoaded` by the linker's own trace of a trial link, if some record
  /// is in an archive. Returns false if that link fails.
  bool findLoadedMembers(const Words &Extra);

  /// The command's arguments, with the replacements made.
  Words arguments() const;

  /// Whether one of the words for the linker matches one of the patterns.
  bool hasLinkerWord(std::string_view Patterns) const;

private:
  /// A word that reaches the linker, or an argument that does not.
  struct Piece {
    const Argument *From = nullptr;
    Words Text;
    bool IsForLinker = false; ///< It followed `-Wl,` or `-Xlinker`.
    std::optional<size_t> File{};
  };

  std::optional<size_t> addFile(const std::string &Path);
  std::optional<std::string_view> load(const std::string &Path);
  std::string copyOfArchive(size_t File) const;
  Words argumentsWith(const std::map<size_t, std::string> &Copies,
                      bool WithOutput) const;

  const Words &Compiler;
  const Command &Line;
  Scratch &Files;
  std::vector<Piece> Pieces;
  Words Paths; ///< Of the objects and archives.
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Buffers;
};

} // namespace stencilc::driver::cc

#endif
