#include "driver/cc/LibrarySearch.h"

#include "driver/cc/Toolchain.h"

namespace stencilc::driver::cc {

namespace fs = std::filesystem;

LibrarySearch::LibrarySearch(const Words &Compiler, const Command &Line,
                             Scratch &Files)
    : Compiler(Compiler), Line(Line), Files(Files),
      IsStatic{linksStatically(Line)} {
  for (const Argument &A : Line.Arguments)
    if (A.Text[0].starts_with("-L"))
      GivenFolders.push_back(valueOf(A.Text, "-L"));
}

void LibrarySearch::noteLinkerWord(std::string_view Word) {
  if (matches(Word, "-Bstatic -dn -non_shared -static"))
    IsStatic.back() = true;
  else if (matches(Word, "-Bdynamic -dy -call_shared"))
    IsStatic.back() = false;
  else if (Word == "--push-state")
    IsStatic.push_back(IsStatic.back());
  else if (Word == "--pop-state" && IsStatic.size() > 1)
    IsStatic.pop_back();
}

std::string LibrarySearch::findIn(const Words &Folders,
                                  const std::string &Name) const {
  Words Names = {"lib" + Name + ".so", "lib" + Name + ".a"};
  if (Name.starts_with(':'))
    Names = {Name.substr(1)};
  else if (IsStatic.back())
    Names.erase(Names.begin());
  for (const fs::path Folder : Folders)
    for (const std::string &File : Names)
      if (std::error_code Missing; fs::is_regular_file(Folder / File, Missing))
        return Folder / File;
  return "";
}

Words LibrarySearch::askForOtherFolders() const {
  const std::vector<Words> Jobs =
      plannedJobs(Compiler,
                  librarySearchFlags(Line) +
                      Line.with(ArgumentKind::LinkerFlag) + Words{"/dev/null"},
                  Files);
  Words Folders;
  bool IsFolder = false;
  for (const std::string &Word : Jobs.empty() ? Words{} : Jobs.back())
    if (std::exchange(IsFolder, matches(Word, "-L --library-path")))
      Folders.push_back(Word);
    else if (!IsFolder && matches(Word, "-L* --library-path=*"))
      Folders.push_back(Word.substr(Word[1] == 'L' ? 2 : Word.find('=') + 1));
  // GNU ld adds these itself.
  return Folders + Words{"/usr/local/lib64", "/usr/local/lib"};
}

std::string LibrarySearch::find(const std::string &Name) {
  if (std::string Path = findIn(GivenFolders, Name); !Path.empty())
    return Path;
  // The system's own libraries hold nothing of ours.
  if (matches(Name, "c m dl rt pthread util stdc++ c++ gcc gcc_s gomp omp"))
    return "";
  if (!OtherFolders)
    OtherFolders = askForOtherFolders();
  return findIn(*OtherFolders, Name);
}

} // namespace stencilc::driver::cc
