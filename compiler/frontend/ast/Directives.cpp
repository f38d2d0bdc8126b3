#include "frontend/ast/Directives.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

#include <utility>

using namespace clang;

namespace stencilc::frontend {
namespace {

/// The end of the line that holds `Offset`, with its continuations.
size_t endOfLine(StringRef Text, size_t Offset) {
  size_t End = Text.find('\n', Offset);
  while (End != StringRef::npos &&
         Text.take_front(End).rtrim('\r').ends_with("\\"))
    End = Text.find('\n', End + 1);
  return std::min(End, Text.size());
}

class PragmaReader : public PragmaHandler {
public:
  PragmaReader(StringRef Name, Directives &Into)
      : PragmaHandler(Name), Into(Into) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &First) override {
    Pragma Parsed{getName().str(), {}, {}, Into.Tokens.size()};
    SourceLocation Last = First.getLocation();
    std::vector<Token> Rest;
    Token Next;
    for (PP.LexUnexpandedToken(Next); Next.isNot(tok::eod);
         PP.LexUnexpandedToken(Next)) {
      Rest.push_back(Next);
      Last = Next.getLocation();
    }
    const SourceManager &SM = PP.getSourceManager();
    Parsed.Range = {SM.getExpansionLoc(Introducer.Loc),
                    SM.getExpansionRange(Last).getEnd()};
    const Token *Bad = readClauses(PP, Rest, Parsed.Clauses);
    if (Bad) {
      Into.BadPragma = true;
      PP.Diag(*Bad, PP.getDiagnostics().getCustomDiagID(
                        DiagnosticsEngine::Error,
                        "expected a clause such as 'exact' or 'tile(16, 32)' "
                        "in '#pragma stencil'"));
    }
    Into.Pragmas.push_back(std::move(Parsed));
  }

private:
  static std::string argumentText(Preprocessor &PP, const Token &T) {
    if (T.is(tok::identifier))
      if (const MacroInfo *Macro = PP.getMacroInfo(T.getIdentifierInfo()))
        if (Macro->getNumTokens() == 1 &&
            Macro->tokens()[0].is(tok::numeric_constant))
          return PP.getSpelling(Macro->tokens()[0]);
    const std::string Text = PP.getSpelling(T);
    return T.is(tok::string_literal) ? Text.substr(1, Text.size() - 2) : Text;
  }

  /// Returns the first token that does not fit, if any.
  const Token *readClauses(Preprocessor &PP, const std::vector<Token> &Rest,
                           std::vector<Clause> &Clauses) const {
    for (auto At = Rest.begin(); At != Rest.end();) {
      if (At->is(tok::comma)) {
        ++At;
        continue;
      }
      if (!At->getIdentifierInfo())
        return &*At;
      Clause Read{PP.getSpelling(*At), {}, locate(Into, At->getLocation())};
      for (++At; Rest.end() - At > 1 && At->is(tok::minus); At += 2)
        Read.Name += "-" + PP.getSpelling(At[1]);
      if (At != Rest.end() && At->is(tok::l_paren)) {
        const Token *Opening = &*At;
        int Depth = 1;
        for (++At; Depth > 0; ++At) {
          if (At == Rest.end())
            return Opening;
          Depth += At->is(tok::l_paren) - At->is(tok::r_paren);
          if (Depth > 0 && Read.Arguments.empty())
            Read.Arguments.emplace_back();
          if (Depth == 1 && At->is(tok::comma))
            Read.Arguments.emplace_back();
          else if (Depth > 0)
            Read.Arguments.back() += argumentText(PP, *At);
        }
      }
      Clauses.push_back(std::move(Read));
    }
    return nullptr;
  }

  Directives &Into;
};

/// Takes the place of the handler with which the parser ignores OpenMP.
class OpenMPReader : public PragmaHandler {
public:
  explicit OpenMPReader(Directives &Into) : PragmaHandler("omp"), Into(Into) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &) override {
    Pragma Parsed{"omp",
                  {},
                  PP.getSourceManager().getExpansionLoc(Introducer.Loc),
                  Into.Tokens.size()};
    int Depth = 0;
    Token Next;
    for (PP.Lex(Next); Next.isNot(tok::eod); PP.Lex(Next)) {
      Depth -= Next.is(tok::r_paren);
      if (Depth > 0 && !Parsed.Clauses.empty())
        Parsed.Clauses.back().Arguments.push_back(PP.getSpelling(Next));
      else if (!Next.isOneOf(tok::l_paren, tok::r_paren, tok::comma))
        Parsed.Clauses.push_back(
            {PP.getSpelling(Next), {}, locate(Into, Next.getLocation())});
      Depth += Next.is(tok::l_paren);
    }
    if (!Parsed.Clauses.empty())
      Into.Pragmas.push_back(std::move(Parsed));
  }

private:
  Directives &Into;
};

class Recorder : public PPCallbacks {
public:
  Recorder(Preprocessor &PP, Directives &Into)
      : PP(PP), SM(PP.getSourceManager()), Into(Into), OpenMP(Into) {}

  void FileChanged(SourceLocation At, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind Kind, FileID Previous) override {
    if (Reason == ExitFile && Previous == PP.getPredefinesFileID())
      for (const auto &Entry : PP.macros())
        if (const MacroInfo *Macro = PP.getMacroInfo(Entry.first))
          Into.Initial[Entry.first] = Macro;
    if (Reason == EnterFile && Kind == SrcMgr::C_User)
      if (auto File = SM.getFileEntryRefForID(SM.getFileID(At)))
        Into.Files.push_back(File->getName().str());
  }
  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    const SourceLocation At = SM.getExpansionLoc(Name.getLocation());
    if (!isInStandardHeader(SM, At))
      Into.Expansions.push_back({At, Name.getIdentifierInfo()});
  }
  /// The lexer is about to read the pragma's first word.
  void PragmaDirective(SourceLocation At, PragmaIntroducerKind) override {
    const auto *Reading = static_cast<const Lexer *>(PP.getCurrentLexer());
    if (!Reading)
      return;
    // Handlers are removed by name, and the parser removes this one in the end.
    if (!std::exchange(ReadsOpenMP, true)) {
      PP.RemovePragmaHandler(&OpenMP);
      PP.AddPragmaHandler(&OpenMP);
    }
    const StringRef Buffer = Reading->getBuffer();
    const size_t Begin = Reading->getBufferLocation() - Buffer.data();
    const StringRef Text =
        Buffer.slice(Begin, endOfLine(Buffer, Begin)).ltrim();
    if (Text.starts_with("acc"))
      Into.Pragmas.push_back(
          {"acc", {}, SM.getExpansionLoc(At), Into.Tokens.size()});
    Into.Extended.notePragma(Text, locate(Into, At));
  }
  void If(SourceLocation At, SourceRange Test,
          ConditionValueKind Value) override {
    Open.emplace_back();
    branch(At, Test.getEnd(), Value);
  }
  void Ifdef(SourceLocation At, const Token &Name,
             const MacroDefinition &) override {
    Open.emplace_back();
    branch(At, Name.getLocation());
  }
  void Ifndef(SourceLocation At, const Token &Name,
              const MacroDefinition &Macro) override {
    Ifdef(At, Name, Macro);
  }
  void Elif(SourceLocation At, SourceRange Test, ConditionValueKind Value,
            SourceLocation) override {
    branch(At, Test.getEnd(), Value);
  }
  /// Another compiler, or other flags, may take the branch that was skipped.
  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (isInStandardHeader(SM, Range.getBegin()))
      return;
    const auto [File, Begin] = SM.getDecomposedLoc(Range.getBegin());
    const StringRef Text = SM.getBufferData(File);
    for (size_t At = Begin; At < SM.getFileOffset(Range.getEnd());
         At = endOfLine(Text, At + 1)) {
      StringRef Line = Text.substr(At).ltrim();
      const size_t Offset = Text.size() - Line.size();
      if (!Line.consume_front("#"))
        continue;
      Line = Line.ltrim();
      if (Line.consume_front("define") || Line.consume_front("undef"))
        Into.SkippedDefinitions.push_back(
            {Range.getBegin().getLocWithOffset(Offset - Begin),
             PP.getIdentifierInfo(Line.ltrim().take_while(
                 [](char C) { return isAsciiIdentifierContinue(C); }))});
    }
  }
  void Else(SourceLocation At, SourceLocation) override { branch(At, At); }
  void Endif(SourceLocation At, SourceLocation) override {
    branch(At, At);
    if (!isInStandardHeader(SM, At))
      Into.Conditionals.push_back(std::move(Open.back()));
    Open.pop_back();
  }

private:
  /// Records one directive of a conditional, and the names in it. Those are
  /// lexed here, because Clang has no callback for a name that is not a macro.
  void branch(SourceLocation At, SourceLocation Last,
              ConditionValueKind Value = CVK_NotEvaluated) {
    Open.back().Lines.push_back(At);
    if (isInStandardHeader(SM, At))
      return;
    const size_t End = std::max<size_t>(
        SM.getFileOffset(SM.getExpansionRange(Last).getEnd()),
        endOfLine(SM.getBufferData(SM.getFileID(At)), SM.getFileOffset(At)));
    Condition Read{"", Value == CVK_True, {}};
    SourceLocation Reached = At;
    for (auto T = Lexer::findNextToken(At, SM, PP.getLangOpts());
         T && T->isNot(tok::eof) && SM.getFileOffset(T->getLocation()) <= End &&
         T->isNot(tok::hash);
         T = Lexer::findNextToken(T->getLocation(), SM, PP.getLangOpts())) {
      if (!Read.Text.empty() && T->getLocation() != Reached)
        Read.Text += ' ';
      Read.Text += PP.getSpelling(*T);
      Reached = T->getEndLoc();
      if (T->isNot(tok::raw_identifier) || T->getRawIdentifier() == "defined")
        continue;
      const IdentifierInfo *Name = PP.getIdentifierInfo(T->getRawIdentifier());
      Open.back().Tested.insert(Name);
      // A macro that a file has undefined counts too, since it may be defined
      // at the top of the file.
      if (const MacroInfo *Macro = PP.getMacroInfo(Name))
        Read.NamesFilesMacro |= !isPredefined(Into, *Macro);
      else
        Read.NamesFilesMacro |= Name->hadMacroDefinition();
    }
    for (const MacroUse &Use : llvm::reverse(Into.Expansions)) {
      if (Use.Where < At || Reached < Use.Where)
        break;
      Read.Expanded.insert(Use.Name);
    }
    if (Value != CVK_NotEvaluated)
      Open.back().Evaluated.push_back(std::move(Read));
  }

  Preprocessor &PP;
  const SourceManager &SM;
  Directives &Into;
  std::vector<Conditional> Open;
  OpenMPReader OpenMP;
  bool ReadsOpenMP = false;
};

/// Where the text ends that the token at `At` was expanded from.
std::optional<size_t> endOf(const Directives &D, SourceLocation At) {
  const SourceManager &SM = D.PP->getSourceManager();
  const SourceLocation Last = SM.getExpansionRange(At).getEnd();
  const auto Offset = offsetOf(D, Last);
  if (!Offset)
    return std::nullopt;
  return *Offset + Lexer::MeasureTokenLength(Last, SM, D.PP->getLangOpts());
}

/// What follows `pragma`, if the line starts with a pragma in either spelling.
std::optional<StringRef> wordsOfPragma(StringRef Line) {
  if (Line.consume_front("_Pragma"))
    return Line.ltrim(" \t(\"");
  if (!Line.consume_front("#"))
    return std::nullopt;
  Line = Line.ltrim();
  return Line.consume_front("pragma") ? std::optional(Line.ltrim())
                                      : std::nullopt;
}

/// Where the last pragma in [After, Token) ends that has to stay at the top of
/// its block, as `STDC FP_CONTRACT` does. `After` if there is none.
size_t endOfBlockPragmas(StringRef Text, size_t After, size_t Token) {
  for (size_t At = Text.find('\n', After); At < Token;
       At = endOfLine(Text, At + 1))
    if (const auto Words = wordsOfPragma(Text.substr(At + 1).ltrim(" \t"));
        Words && endOfLine(Text, At + 1) < Token &&
        (Words->starts_with("STDC") || Words->starts_with("clang fp") ||
         Words->starts_with("float_control")))
      After = endOfLine(Text, At + 1);
  return After;
}

/// The first text in [After, Token) that belongs to the statement at Token: a
/// pragma, a macro that expands to none of our tokens, or an `#if` round them.
size_t startOfStatement(const Directives &D, size_t After, size_t Token) {
  const StringRef Text = D.Flat.Text;
  std::vector<size_t> Starts = {Token};
  const size_t Previous = After;
  const size_t Opening = After = endOfBlockPragmas(Text, After, Token);
  for (const Conditional &C : D.Conditionals) {
    const auto First = offsetOf(D, C.Lines.front());
    if (!First || *First > Token || *offsetOf(D, C.Lines.back()) < After)
      continue;
    if (*First >= Opening && holdsOnlyPragmas(D, C)) {
      Starts.push_back(Text.rfind('#', *First));
      continue;
    }
    for (const SourceLocation Line : C.Lines)
      if (*offsetOf(D, Line) < Token)
        After = std::max(After, endOfLine(Text, *offsetOf(D, Line)));
  }
  for (const Pragma &P : D.Pragmas)
    Starts.push_back(offsetOf(D, P.Range.getBegin()).value_or(Token));
  // Other pragmas, such as GCC's ivdep, are known only by their text.
  for (size_t At = Text.find('\n', After); At < Token;
       At = endOfLine(Text, At + 1)) {
    if (const StringRef Line = Text.substr(At).ltrim(); wordsOfPragma(Line))
      Starts.push_back(Text.size() - Line.size());
  }
  std::erase_if(Starts, [&](size_t At) { return At < After || At > Token; });
  // A directive may end a conditional part that holds the previous statement.
  for (const Pragma &P : D.Pragmas)
    if (const size_t At = offsetOf(D, P.Range.getBegin()).value_or(Token);
        P.Name == "omp" && Previous <= At && At < Token &&
        llvm::none_of(
            D.Conditionals,
            [&](const Conditional &C) {
              return llvm::any_of(C.Lines, [&](SourceLocation Line) {
                const size_t Offset = offsetOf(D, Line).value_or(Token);
                return Previous <= Offset && Offset < At;
              });
            }))
      Starts.push_back(At);
  return *std::ranges::min_element(Starts);
}

} // namespace

void record(Preprocessor &PP, Directives &Into) {
  Into.PP = &PP;
  Into.Flat.record(PP);
  for (const char *Name : {"stencil", "scop", "endscop"})
    PP.AddPragmaHandler(new PragmaReader(Name, Into));
  PP.addPPCallbacks(std::make_unique<Recorder>(PP, Into));
  PP.setTokenWatcher([&Into](const Token &T) {
    if (T.isAnnotation())
      return;
    Into.Extended.noteToken(T, Into);
    Into.TokenNumber[T.getLocation()] = Into.Tokens.size();
    Into.Tokens.push_back(T.getLocation());
  });
}

bool holdsOnlyPragmas(const Directives &D, const Conditional &C) {
  const SourceManager &SM = D.PP->getSourceManager();
  const StringRef Text = SM.getBufferData(SM.getFileID(C.Lines.front()));
  const size_t End = SM.getFileOffset(C.Lines.back());
  for (size_t At = endOfLine(Text, SM.getFileOffset(C.Lines.front())); At < End;
       At = endOfLine(Text, At + 1)) {
    StringRef Line = Text.substr(At).ltrim();
    if (Line.starts_with("//"))
      continue;
    if (!Line.consume_front("#"))
      return false;
    Line = Line.ltrim();
    if (!Line.starts_with("pragma") && !Line.starts_with("el") &&
        !Line.starts_with("endif"))
      return false;
  }
  return true;
}

bool isPredefined(const Directives &D, const MacroInfo &Macro) {
  return Macro.isBuiltinMacro() ||
         D.PP->getSourceManager().getFileID(Macro.getDefinitionLoc()) ==
             D.PP->getPredefinesFileID();
}

ir::Location locate(const Directives &D, SourceLocation At) {
  const SourceManager &SM = D.PP->getSourceManager();
  const PresumedLoc Presumed = SM.getPresumedLoc(SM.getFileLoc(At));
  if (Presumed.isInvalid())
    return {};
  return {Presumed.getFilename(), Presumed.getLine(), Presumed.getColumn()};
}

std::optional<size_t> offsetOf(const Directives &D, SourceLocation At) {
  const SourceManager &SM = D.PP->getSourceManager();
  const auto [File, Offset] = SM.getDecomposedExpansionLoc(At);
  return D.Flat.offsetOf(File, Offset);
}

size_t offsetOrInclusion(const Directives &D, SourceLocation At) {
  const SourceManager &SM = D.PP->getSourceManager();
  At = SM.getExpansionLoc(At);
  while (At.isValid() && !offsetOf(D, At))
    At = SM.getIncludeLoc(SM.getFileID(At));
  return At.isValid() ? *offsetOf(D, At) : 0;
}

std::optional<TextSite> siteOf(const Directives &D, SourceRange Range,
                               bool TakeSemicolon) {
  const SourceManager &SM = D.PP->getSourceManager();
  const auto First = D.TokenNumber.find(Range.getBegin());
  const auto Final = D.TokenNumber.find(Range.getEnd());
  const auto Begin = offsetOf(D, Range.getBegin());
  if (!Begin || First == D.TokenNumber.end() || Final == D.TokenNumber.end())
    return std::nullopt;
  const size_t Last = Final->second + TakeSemicolon;
  const auto End = endOf(D, D.Tokens[Last]);
  const size_t After = endOf(D, D.Tokens[First->second - 1]).value_or(*Begin);
  if (!End || After > *Begin ||
      offsetOf(D, D.Tokens[Last + 1]).value_or(*End) < *End)
    return std::nullopt;
  const size_t Start = startOfStatement(D, After, *Begin);
  const auto LineAt = [&](size_t Offset) {
    return SM.getPresumedLineNumber(D.Flat.locationOf(Offset));
  };
  const SourceLocation Previous = D.Tokens[First->second - 1];
  const bool IsInBlock =
      Previous.isFileID() &&
      StringRef("{};").contains(*SM.getCharacterData(Previous)) &&
      llvm::all_of(pragmasBefore(D, Range.getBegin()), [&](const Pragma *P) {
        return offsetOf(D, P->Range.getBegin()) >= Start;
      });
  return TextSite{
      {Start, *End}, *Begin, LineAt(Start), LineAt(*End), IsInBlock};
}

std::vector<const Pragma *> pragmasBefore(const Directives &D,
                                          SourceLocation At) {
  std::vector<const Pragma *> Before;
  for (const Pragma &P : D.Pragmas)
    if (P.NextToken < D.Tokens.size() && D.Tokens[P.NextToken] == At)
      Before.push_back(&P);
  return Before;
}

std::vector<Edit> hidePragmas(const Directives &D) {
  std::vector<Edit> Edits;
  for (const Pragma &P : D.Pragmas) {
    const auto Begin = offsetOf(D, P.Range.getBegin());
    const auto End = endOf(D, P.Range.getEnd());
    if (P.Name == "omp" || P.Name == "acc" || !Begin || !End ||
        (!Edits.empty() && Edits.back().Offset == *Begin))
      continue;
    // A macro that also expands to code has to stay.
    if (offsetOf(D, D.Tokens[P.NextToken]) == Begin ||
        (P.NextToken > 0 && offsetOf(D, D.Tokens[P.NextToken - 1]) == Begin))
      continue;
    const StringRef Text = StringRef(D.Flat.Text).slice(*Begin, *End);
    Edits.push_back(
        {*Begin, Text.size(),
         "/* " + P.Name + " */" + std::string(Text.count('\n'), '\n')});
  }
  return Edits;
}

} // namespace stencilc::frontend
