#include "frontend/ast/IdlePragmas.h"

#include "ir/Obstacles.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"

namespace stencilc::frontend {
namespace {

/// A handler without a name gets the pragmas that no other takes.
class MisspellingWatcher : public clang::PragmaHandler {
public:
  explicit MisspellingWatcher(Directives &Into) : Into(Into) {}

  void HandlePragma(clang::Preprocessor &PP,
                    clang::PragmaIntroducer /*Introducer*/,
                    clang::Token &First) override {
    if (!First.getIdentifierInfo() ||
        PP.getSourceManager().isInSystemHeader(First.getLocation()))
      return;
    const llvm::StringRef Name = First.getIdentifierInfo()->getName();
    if (Name.edit_distance_insensitive("stencil") <= 1)
      Into.Misspelt.push_back(
          {Name.str(), {}, locate(Into, First.getLocation())});
  }

private:
  Directives &Into;
};

} // namespace

void watchForMisspeltPragmas(clang::Preprocessor &PP, Directives &Into) {
  PP.AddPragmaHandler(new MisspellingWatcher(Into));
}

std::vector<ir::RejectReason>
misplacedPragmas(const Directives &D, const std::set<const Pragma *> &Claimed) {
  std::vector<ir::RejectReason> All;
  All.reserve(D.Misspelt.size());
  for (const Clause &Each : D.Misspelt)
    All.push_back(refusal(ir::Obstacle::MisspeltPragma, Each.Where,
                          "'#pragma " + Each.Name + "' marks nothing"));
  for (const Pragma &P : D.Pragmas)
    if (P.Name == "stencil" && !Claimed.contains(&P))
      All.push_back(
          D.PP->getSourceManager().isInSystemHeader(P.Range.getBegin())
              ? refusal(ir::Obstacle::IncludedFile,
                        locate(D, P.Range.getBegin()),
                        "'#pragma stencil' marks nothing: a system header is "
                        "not rewritten")
              : refusal(ir::Obstacle::MisplacedPragma,
                        locate(D, P.Range.getBegin()),
                        "'#pragma stencil' marks nothing: no loop follows it"));
  return All;
}

std::vector<Scop> scopsOf(const Directives &D) {
  std::vector<Scop> All;
  for (const Pragma &P : D.Pragmas) {
    const clang::SourceLocation At = P.Range.getBegin();
    const std::optional<size_t> Offset = offsetOf(D, At);
    if (!Offset || !D.PP->getSourceManager().isWrittenInMainFile(At))
      continue;
    if (P.Name == "scop")
      All.push_back({locate(D, At), {*Offset, SIZE_MAX}});
    else if (P.Name == "endscop" && !All.empty())
      All.back().Text.End = std::min(All.back().Text.End, *Offset);
  }
  return All;
}

} // namespace stencilc::frontend
