#include "frontend/ast/FlatText.h"

#include "frontend/rewrite/Lines.h"
#include "ir/Text.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"

#include <utility>

using namespace clang;

namespace stencilc::frontend {

class FlatText::Recorder : public PPCallbacks {
public:
  Recorder(const SourceManager &SM, FlatText &Into) : SM(SM), Into(Into) {}

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Written,
                          bool IsAngled, CharSourceRange Name,
                          OptionalFileEntryRef Header, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    Last = nullptr;
    if (Kind != SrcMgr::C_User)
      return;
    const auto [File, Begin] = SM.getDecomposedLoc(Hash);
    const StringRef Rest = SM.getBufferData(File).substr(Begin);
    const size_t End = Name.getEnd().isFileID()
                           ? SM.getFileOffset(Name.getEnd())
                           : Begin + Rest.split('\n').first.size();
    Last = &Into.Directives[File].emplace_back(Directive{Begin, End});
    const StringRef Folder = llvm::sys::path::parent_path(SM.getFilename(Hash));
    Last->IsBeside =
        !IsAngled && Header &&
        Header->getName() ==
            ((Folder.empty() ? "." : Folder) + "/" + Written).str();
  }

  void FileChanged(SourceLocation At, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    if (Directive *Including = std::exchange(Last, nullptr);
        Including && Reason == EnterFile)
      Including->Entered = SM.getFileID(At);
  }

  void FileSkipped(const FileEntryRef &, const Token &,
                   SrcMgr::CharacteristicKind) override {
    Last = nullptr;
  }

  /// Notes the pragmas that have a meaning only in a header.
  void PragmaDirective(SourceLocation Hash,
                       PragmaIntroducerKind Kind) override {
    if (Kind != PIK_HashPragma || SM.isWrittenInMainFile(Hash))
      return;
    const auto [File, Begin] = SM.getDecomposedLoc(Hash);
    const StringRef Line = SM.getBufferData(File).substr(Begin);
    StringRef Rest = Line.split("pragma").second.ltrim(" \t");
    if (Rest.consume_front("GCC") || Rest.consume_front("clang"))
      Rest = Rest.ltrim(" \t");
    Last = nullptr;
    if (Rest.consume_front("once") || Rest.consume_front("system_header"))
      Into.Directives[File].push_back(
          {Begin, Begin + Line.size() - Rest.size()});
  }

private:
  const SourceManager &SM;
  FlatText &Into;
  Directive *Last = nullptr; ///< The `#include` that is being carried out.
};

void FlatText::record(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<Recorder>(PP.getSourceManager(), *this));
}

void FlatText::build(const SourceManager &SM, const Dialect &Build) {
  const FileID Main = SM.getMainFileID();
  append(SM, Main,
         !Build.Predefined.contains("__clang__") &&
             !SM.getFilename(SM.getLocForStartOfFile(Main)).contains('/'));
}

void FlatText::append(const SourceManager &SM, FileID File, bool DropsDot) {
  const StringRef Own = SM.getBufferData(File);
  const bool IsMain = File == SM.getMainFileID();
  size_t Done = !IsMain && Own.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  const auto CopyUpTo = [&](size_t End) {
    const SourceLocation At = SM.getComposedLoc(File, Done);
    const PresumedLoc Presumed = SM.getPresumedLoc(At);
    StringRef Name = Presumed.getFilename();
    if (DropsDot)
      Name.consume_front("./");
    if (!IsMain || Done)
      Text += ir::cat("#line ", Presumed.getLine(), " ",
                      stringLiteral(Name.str()), "\n");
    if (IsMain && Done)
      Includes.back().Length = Text.size() - Includes.back().Offset;
    Offsets[{File, Done}] = Text.size();
    Locations[Text.size()] = At;
    Text += Own.slice(Done, End);
  };
  for (const Directive &Each : Directives[File]) {
    CopyUpTo(Each.Begin);
    if (IsMain)
      Includes.push_back(
          {Text.size(), 0, Own.slice(Each.Begin, Each.End).str()});
    if (Each.Entered.isValid()) {
      append(SM, Each.Entered, DropsDot && Each.IsBeside);
      // The header's last line may be unfinished, or end in a backslash.
      Text += Text.ends_with('\n') && !Text.ends_with("\\\n") ? "" : "\n\n";
    }
    Done = Each.End;
  }
  CopyUpTo(Own.size());
}

std::optional<size_t> FlatText::offsetOf(FileID File, size_t InFile) const {
  auto Stretch = Offsets.upper_bound({File, InFile});
  if (Stretch == Offsets.begin())
    return std::nullopt;
  --Stretch;
  if (Stretch->first.first != File)
    return std::nullopt;
  return Stretch->second + InFile - Stretch->first.second;
}

SourceLocation FlatText::locationOf(size_t Offset) const {
  const auto &[Start, At] = *std::prev(Locations.upper_bound(Offset));
  return At.getLocWithOffset(Offset - Start);
}

} // namespace stencilc::frontend
