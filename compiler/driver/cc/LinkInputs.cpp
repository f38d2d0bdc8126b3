#include "driver/cc/LinkInputs.h"

#include "driver/Files.h"
#include "driver/cc/ObjectFile.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

bool isRegularFile(const fs::path &Path) {
  std::error_code Missing;
  return fs::is_regular_file(Path, Missing);
}

/// Follows the linker's search for `-lNAME` through the folders of `-L`, which
/// come before the system's.
class LibrarySearch {
public:
  explicit LibrarySearch(const Command &Line)
      : IsStatic{Line.has("-static") || Line.has("-static-pie")} {
    for (const Argument &A : Line.Arguments)
      if (matches(A.Text[0], "-L* --library-directory*"))
        Folders.push_back(valueOf(A.Text, "-L"));
  }

  void noteLinkerWord(StringRef Word) {
    if (matches(Word, "-Bstatic -dn -non_shared -static"))
      IsStatic.back() = true;
    else if (matches(Word, "-Bdynamic -dy -call_shared"))
      IsStatic.back() = false;
    else if (Word == "--push-state")
      IsStatic.push_back(IsStatic.back());
    else if (Word == "--pop-state" && IsStatic.size() > 1)
      IsStatic.pop_back();
  }

  std::string find(const std::string &Name) const {
    Words Files = {"lib" + Name + ".so", "lib" + Name + ".a"};
    if (Name.starts_with(':'))
      Files = {Name.substr(1)};
    else if (IsStatic.back())
      Files.erase(Files.begin());
    for (const std::string &Folder : Folders)
      for (const std::string &File : Files)
        if (isRegularFile(fs::path(Folder) / File))
          return fs::path(Folder) / File;
    return "";
  }

private:
  Words Folders;
  std::vector<bool> IsStatic;
};

/// The start of a member's name in a copy of its archive. Two members may have
/// had one name, which a linker's trace would not tell apart.
std::string memberPrefix(size_t Object) {
  return "stencilc-" + std::to_string(Object) + "-";
}

} // namespace

LinkInputs::LinkInputs(const Command &Line) {
  for (const Argument &A : Line.Arguments)
    if (StringRef List = A.Text[0]; List.consume_front("-Wl,"))
      for (StringRef Word : llvm::split(List, ','))
        Pieces.push_back({&A, {Word.str()}, true});
    else if (List == "-Xlinker")
      Pieces.push_back({&A, {A.Text[1]}, true});
    else
      Pieces.push_back({&A, A.Text});
  LibrarySearch Libraries(Line);
  bool IsValue = false;
  for (Piece &P : Pieces) {
    if (!P.IsForLinker && P.From->Kind != ArgumentKind::OtherInput)
      continue;
    const std::string &Word = P.Text[0];
    if (std::exchange(IsValue, matches(Word, "--exclude-libs -R --just-symbols "
                                             "-Map -soname -h -o -T")))
      continue;
    Libraries.noteLinkerWord(Word);
    if (Word.starts_with("-l"))
      P.File = addFile(Libraries.find(valueOf(P.Text, "-l")));
    else if (!Word.starts_with('-'))
      P.File = addFile(Word);
  }
}

std::optional<std::string_view> LinkInputs::load(const std::string &Path) {
  if (!isRegularFile(Path))
    return std::nullopt;
  auto Buffer = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return std::nullopt;
  return Buffers.emplace_back(std::move(*Buffer))->getBuffer();
}

std::optional<size_t> LinkInputs::addFile(const std::string &Path) {
  const std::optional<std::string_view> Bytes = load(Path);
  if (!Bytes)
    return std::nullopt;
  const auto Members = membersOf(*Bytes);
  // Libraries that need each other are often named more than once.
  for (size_t File = 0; Members && File < Paths.size(); ++File)
    if (std::error_code Missing; fs::equivalent(Paths[File], Path, Missing))
      return File;
  std::vector<LinkedObject> Added;
  if (!Members)
    Added.push_back({fs::path(Path).filename(), *Bytes, Paths.size()});
  for (const ArchiveMember &Member :
       Members.value_or(std::vector<ArchiveMember>())) {
    const auto Own = Member.Bytes
                         ? Member.Bytes
                         : load(fs::path(Path).parent_path() / Member.Name);
    if (!Own)
      return std::nullopt;
    Added.push_back(
        {fs::path(Member.Name).filename(), *Own, Paths.size(), true});
  }
  for (LinkedObject &Each : Added) {
    Each.Records = decodeRecords(payloadOf(Each.Bytes));
    Objects.push_back(std::move(Each));
  }
  Paths.push_back(Path);
  return Paths.size() - 1;
}

bool LinkInputs::hasLinkerWord(std::string_view Patterns) const {
  return llvm::any_of(Pieces, [&](const Piece &P) {
    return (P.IsForLinker || P.Text[0] == "-z") &&
           matches(P.Text.back(), Patterns);
  });
}

/// The copy keeps the archive's name, by which --exclude-libs knows it.
std::string LinkInputs::copyOfArchive(size_t File, const Words &Compiler,
                                      Scratch &Files) const {
  const std::string Copy =
      Files.makeFolder() / fs::path(Paths[File]).filename();
  const fs::path Folder = Files.makeFolder();
  const Captured Archiver =
      capture(Compiler + Words{"-print-prog-name=ar"}, Files);
  Words Line = {Archiver.Status ? "ar"
                                : StringRef(Archiver.Output).trim().str(),
                "-qcs", Copy};
  for (size_t Number = 0; Number < Objects.size(); ++Number) {
    const LinkedObject &Member = Objects[Number];
    if (Member.File != File)
      continue;
    Line.push_back(Folder / (memberPrefix(Number) + Member.Name));
    writeFile(Line.back(), Member.Replacement.empty()
                               ? std::string(Member.Bytes)
                               : readFile(Member.Replacement).value_or(""));
  }
  if (const Captured Made = capture(Line, Files); Made.Status)
    throw FatalError("cannot copy '" + Paths[File] + "': " + Made.Output);
  return Copy;
}

Words LinkInputs::argumentsWith(const std::map<size_t, std::string> &Copies,
                                bool WithOutput) const {
  Words Line;
  for (const Piece &P : Pieces)
    if (P.File && Copies.contains(*P.File))
      llvm::append_range(Line, Words{"-Xlinker", Copies.at(*P.File)});
    else if (Compiled.contains(P.From))
      llvm::append_range(Line, Words{"-Xlinker", Compiled.at(P.From)});
    else if (P.IsForLinker)
      llvm::append_range(Line, Words{"-Xlinker", P.Text[0]});
    else if (WithOutput || (P.From->Kind != ArgumentKind::Output &&
                            P.From->Kind != ArgumentKind::Dependency))
      llvm::append_range(Line, P.Text);
  return Line;
}

bool LinkInputs::findLoadedMembers(const Words &Compiler, const Words &Extra,
                                   Scratch &Files) {
  std::map<size_t, std::string> Copies;
  for (const LinkedObject &Each : Objects)
    if (Each.IsMember && !Each.Records.empty() && !Copies.contains(Each.File))
      Copies[Each.File] = copyOfArchive(Each.File, Compiler, Files);
  if (Copies.empty())
    return true;
  // GNU ld names members only for a second -t.
  const Captured Trace =
      capture(Compiler + argumentsWith(Copies, /*WithOutput=*/false) + Extra +
                  Words{"-Wl,-t,-t", "-o", Files.makeFolder() / "trial"},
              Files);
  for (size_t Number = 0; Number < Objects.size(); ++Number)
    if (Copies.contains(Objects[Number].File))
      Objects[Number].IsLoaded =
          StringRef(Trace.Output)
              .contains(memberPrefix(Number) + Objects[Number].Name);
  return Trace.Status == 0;
}

Words LinkInputs::arguments(const Words &Compiler, Scratch &Files) const {
  std::map<size_t, std::string> Copies;
  for (const LinkedObject &Each : Objects)
    if (!Each.Replacement.empty() && !Copies.contains(Each.File))
      Copies[Each.File] = Each.IsMember
                              ? copyOfArchive(Each.File, Compiler, Files)
                              : Each.Replacement;
  return argumentsWith(Copies, /*WithOutput=*/true);
}

} // namespace stencilc::driver::cc
