#include "driver/cc/LinkInputs.h"

#include "driver/cc/LibrarySearch.h"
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

/// The words of a linker script, some of which may name objects and libraries.
/// None if the file is no text.
Words wordsOfScript(StringRef Bytes) {
  constexpr size_t LongestScript = 1 << 20;
  if (Bytes.size() > LongestScript || Bytes.contains('\0'))
    return {};
  llvm::SmallVector<StringRef> Parts;
  llvm::SplitString(Bytes, Parts, " \t\r\n(),\"");
  return {Parts.begin(), Parts.end()};
}

bool namesOutput(const Argument &A) {
  return A.Kind == ArgumentKind::Output || A.Kind == ArgumentKind::Dependency ||
         (A.Kind == ArgumentKind::Flag &&
          (classify(A.Text).Uses & WritesSideFile));
}

/// The start of a member's name in a copy of its archive. Two members may have
/// had one name, which a linker's trace would not tell apart.
std::string memberPrefix(size_t Object) {
  return "stencilc-" + std::to_string(Object) + "-";
}

} // namespace

LinkInputs::LinkInputs(const Words &Compiler, const Command &Line,
                       Scratch &Files)
    : Compiler(Compiler), Line(Line), Files(Files) {
  const auto AddForLinker = [&](const Argument &From, StringRef Given) {
    for (const std::string &Word : expandResponseFiles({Given.str()}))
      Pieces.push_back({&From, {Word}, true});
  };
  for (const Argument &A : Line.Arguments)
    if (StringRef List = A.Text[0]; List.consume_front("-Wl,"))
      for (StringRef Word : llvm::split(List, ','))
        AddForLinker(A, Word);
    else if (List == "-Xlinker")
      AddForLinker(A, A.Text[1]);
    else
      Pieces.push_back({&A, A.Text});
  LibrarySearch Search(Compiler, Line, Files);
  bool IsValue = false;
  for (Piece &P : Pieces) {
    if (!P.IsForLinker && P.From->Kind != ArgumentKind::OtherInput)
      continue;
    const std::string &Word = P.Text[0];
    if (std::exchange(IsValue, matches(Word, "--exclude-libs -R --just-symbols "
                                             "-Map -soname -h -o -T")))
      continue;
    Search.noteLinkerWord(Word);
    if (Word.starts_with("-l"))
      P.File = addFile(Search.find(valueOf(P.Text, "-l")));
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

bool LinkInputs::callRuntime() const {
  const auto Calls = [](std::string_view Bytes) {
    return refersTo(Bytes, "stencilc_");
  };
  const Command Empty;
  LinkInputs Named(Compiler, Empty, Files);
  LibrarySearch Search(Compiler, Line, Files);
  for (const LinkedObject &Each : Objects) {
    if (Calls(Each.Bytes))
      return true;
    for (const std::string &Word : wordsOfScript(Each.Bytes))
      Named.addFile(Word.starts_with("-l") ? Search.find(Word.substr(2))
                                           : Word);
  }
  return llvm::any_of(Named.Objects, [&](const LinkedObject &Each) {
    return Calls(Each.Bytes);
  });
}

bool LinkInputs::hasLinkerWord(std::string_view Patterns) const {
  return llvm::any_of(Pieces, [&](const Piece &P) {
    return (P.IsForLinker || P.Text[0] == "-z") &&
           matches(P.Text.back(), Patterns);
  });
}

/// The copy keeps the archive's name, by which --exclude-libs knows it.
std::string LinkInputs::copyOfArchive(size_t File) const {
  const std::string Copy =
      Files.makeFolder() / fs::path(Paths[File]).filename();
  const fs::path Folder = Files.makeFolder();
  const Captured Archiver =
      capture(Compiler + Words{"-print-prog-name=ar"}, Files);
  Words Archive = {Archiver.Status ? "ar"
                                   : StringRef(Archiver.Output).trim().str(),
                   "-qcs", Copy};
  for (size_t Number = 0; Number < Objects.size(); ++Number) {
    const LinkedObject &Member = Objects[Number];
    if (Member.File != File)
      continue;
    Archive.push_back(Folder / (memberPrefix(Number) + Member.Name));
    writeFile(Archive.back(), Member.Replacement.empty()
                                  ? std::string(Member.Bytes)
                                  : readFile(Member.Replacement).value_or(""));
  }
  if (const Captured Made = capture(Archive, Files); Made.Status)
    throw FatalError("cannot copy '" + Paths[File] + "': " + Made.Output);
  return Copy;
}

Words LinkInputs::argumentsWith(const std::map<size_t, std::string> &Copies,
                                bool WithOutput) const {
  Words All;
  for (const Piece &P : Pieces)
    if (P.File && Copies.contains(*P.File))
      llvm::append_range(All, Words{"-Xlinker", Copies.at(*P.File)});
    else if (Compiled.contains(P.From))
      llvm::append_range(All, Words{"-Xlinker", Compiled.at(P.From)});
    else if (P.IsForLinker)
      llvm::append_range(All, Words{"-Xlinker", P.Text[0]});
    else if (WithOutput || !namesOutput(*P.From))
      llvm::append_range(All, P.Text);
  // In a command that names the C library itself, as libtool's do for C++, the
  // runtime must come before it.
  const auto Libc = llvm::find(llvm::reverse(All), "-lc");
  All.insert(namesOwnLibraries(Line) && Libc != All.rend()
                 ? std::prev(Libc.base())
                 : All.end(),
             Libraries.begin(), Libraries.end());
  return All;
}

bool LinkInputs::findLoadedMembers(const Words &Extra) {
  std::map<size_t, std::string> Copies;
  for (const LinkedObject &Each : Objects)
    if (Each.IsMember && !Each.Records.empty() && !Copies.contains(Each.File))
      Copies[Each.File] = copyOfArchive(Each.File);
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

Words LinkInputs::arguments() const {
  std::map<size_t, std::string> Copies;
  for (const LinkedObject &Each : Objects)
    if (!Each.Replacement.empty() && !Copies.contains(Each.File))
      Copies[Each.File] =
          Each.IsMember ? copyOfArchive(Each.File) : Each.Replacement;
  return argumentsWith(Copies, /*WithOutput=*/true);
}

} // namespace stencilc::driver::cc
