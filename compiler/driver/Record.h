// How a source was compiled. Each object that stencil-cc makes carries such a
// record, from which the source can be read and compiled again at link time.
#ifndef STENCILC_DRIVER_RECORD_H
#define STENCILC_DRIVER_RECORD_H

#include "driver/Scan.h"

#include <optional>

namespace stencilc::driver {

/// What the linker sees of an object. Each list is sorted.
struct ObjectSymbols {
  bool AreKnown = false; ///< Not so in an object for link-time optimisation.
  Words Strong{}, Weak{}, Undefined{};
  /// The size of the sections that take effect with no reference to them, such
  /// as the list of constructors.
  uint64_t ListBytes = 0;
};

struct RecordedFile {
  std::string Path;
  uint64_t Hash = 0;
  std::string Text{}; ///< Left out for a library's headers.
};

struct CompileRecord {
  /// It has a marked loop that is to be optimised when linking.
  bool AwaitsLink = false;
  /// No object has been made of it yet: it is a source of the link command.
  bool IsSource = false;
  /// Records that share a number lie in one object, as after `ld -r`.
  uint64_t Object = 0;
  std::string Obstacle{}; ///< Why it cannot be compiled again; empty if it can.
  Words Compiler{};
  std::string Directory{};
  Words Environment{}; ///< NAME=VALUE, for variables that compilers read.
  std::string Source{}, Language{};
  Words Flags{};
  Words Options{}; ///< Those after -Xstencilc.
  /// The source, and its headers but for those in the compiler's own folders.
  std::vector<RecordedFile> Files{};
  ObjectSymbols Symbols{};

  /// The command that compiles it. Its last argument is the source.
  Command command() const;
};

/// Records the compilation of one source of the command, but for its symbols.
CompileRecord recordOf(const Words &Compiler, const Command &Line,
                       const Argument &Source, const ScannedSource &Scanned,
                       Scratch &Files);

/// The record with the build's folder hidden, if a prefix map asks for it.
CompileRecord withoutMappedPrefixes(CompileRecord Compiled);

/// A record whose command reads the very text that was compiled. If a file has
/// since been changed, moved or deleted, it reads copies under `Folder`.
/// Returns nothing if the text is lost.
std::optional<CompileRecord> restore(const CompileRecord &Compiled,
                                     const std::filesystem::path &Folder);

std::string encode(const CompileRecord &Compiled);
/// The records whose encodings are joined in `Bytes`. None if any is damaged,
/// or of another version.
std::vector<CompileRecord> decodeRecords(std::string_view Bytes);

/// While it lives, this process has the record's folder and environment.
class Surroundings {
public:
  explicit Surroundings(const CompileRecord &Compiled);
  Surroundings(const Surroundings &) = delete;
  ~Surroundings();

private:
  std::filesystem::path Directory;
  Words Environment;
};

} // namespace stencilc::driver

#endif
