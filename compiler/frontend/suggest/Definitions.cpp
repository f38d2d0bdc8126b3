#include "frontend/suggest/Definitions.h"

#include <algorithm>

namespace stencilc::frontend::outline {

size_t sharedFolders(const std::string &A, const std::string &B) {
  return std::count(A.begin(), std::ranges::mismatch(A, B).in1, '/');
}

Definitions::Definitions(const std::vector<File> &Files) : Files(Files) {
  std::set<std::string> AddressTaken;
  for (const File &Each : Files)
    AddressTaken.insert(Each.AddressTaken.begin(), Each.AddressTaken.end());
  for (size_t Number = 0; Number < Files.size(); ++Number)
    for (const Function &F : Files[Number].Functions) {
      ByName.emplace(F.LinkName, Definition{Number, &F});
      if (F.IsVirtual || AddressTaken.contains(F.LinkName))
        BySignature[F.Signature].insert(F.LinkName);
      if (F.LinkName == "main")
        Programs.insert(Number);
    }
}

std::vector<Definition> Definitions::named(const std::string &LinkName,
                                           size_t Caller) const {
  std::vector<Definition> Visible;
  for (auto [Next, End] = ByName.equal_range(LinkName); Next != End; ++Next)
    if (const Definition &D = Next->second;
        D.File == Caller || D.Code->IsExported || D.Code->IsVirtual)
      Visible.push_back(D);
  std::ranges::stable_sort(Visible, std::greater(), [&](const Definition &D) {
    const std::string &Path = Files[D.File].Path;
    return std::tuple(D.File == Caller, !Programs.contains(D.File),
                      sharedFolders(Path, Files[Caller].Path),
                      -std::ranges::count(Path, '/'), -std::ssize(Path));
  });
  return Visible;
}

std::vector<Definition> Definitions::calledBy(const Call &Site,
                                              size_t Caller) const {
  const auto Indirect = BySignature.find(Site.Callee);
  std::vector<Definition> Targets;
  for (const std::string &Name :
       Indirect == BySignature.end() ? std::set{Site.Callee} : Indirect->second)
    if (const std::vector<Definition> All = named(Name, Caller); !All.empty())
      Targets.push_back(All[0]);
  return Targets;
}

} // namespace stencilc::frontend::outline
