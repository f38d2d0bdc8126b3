#include "frontend/ast/Macros.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace stencilc::frontend {

static bool isReserved(StringRef Name) {
  return Name.starts_with("__") ||
         (Name.size() > 1 && Name[0] == '_' && isupper(Name[1]));
}

std::vector<std::string> userMacros(const Directives &D) {
  const SourceManager &SM = D.PP->getSourceManager();
  std::vector<std::string> Names;
  for (const auto &Entry : D.PP->macros()) {
    const MacroInfo *Macro = D.PP->getMacroInfo(Entry.first);
    if (Macro && !isReserved(Entry.first->getName()) &&
        !SM.isInSystemHeader(Macro->getDefinitionLoc()))
      Names.push_back(Entry.first->getName().str());
  }
  std::ranges::sort(Names);
  return Names;
}

/// The text that a macro expands to, with its parameters' names for arguments.
/// Nothing where compilers might space that text differently.
static std::optional<std::string>
expansionOf(const Directives &D, const IdentifierInfo *Name, int Depth = 0) {
  constexpr int Deepest = 8;
  constexpr size_t Longest = 2000;
  const MacroInfo *Macro = D.PP->getMacroInfo(Name);
  const MacroDirective *Last = D.PP->getLocalMacroDirectiveHistory(Name);
  if (!Macro || !Last || Last->getPrevious() || Depth == Deepest ||
      isReserved(Name->getName()) || Macro->tokens_empty() ||
      Macro->isVariadic() || (Macro->isFunctionLike() && Depth > 0) ||
      D.PP->getSourceManager().isInSystemHeader(Macro->getDefinitionLoc()))
    return std::nullopt;
  std::string Text;
  int Open = 0;
  for (const Token &T : Macro->tokens()) {
    const IdentifierInfo *Word = T.getIdentifierInfo();
    const std::optional<std::string> Part =
        Word && D.PP->getMacroInfo(Word) ? expansionOf(D, Word, Depth + 1)
                                         : D.PP->getSpelling(T);
    Open += T.is(tok::l_paren) - T.is(tok::r_paren);
    if (!Part || Open < 0 || T.isOneOf(tok::hash, tok::hashhash) ||
        Text.size() > Longest)
      return std::nullopt;
    Text += (T.hasLeadingSpace() && !Text.empty() ? " " : "") + *Part;
  }
  return Open ? std::nullopt : std::optional(Text);
}

static std::string useOf(const IdentifierInfo *Name, const MacroInfo &Macro) {
  std::string Arguments;
  for (const IdentifierInfo *Parameter : Macro.params())
    Arguments += (Arguments.empty() ? "" : ",") + Parameter->getName().str();
  return Name->getName().str() +
         (Macro.isFunctionLike() ? "(" + Arguments + ")" : "");
}

/// Whether the macro comes from the user's flags, so that its value is spelt
/// alike under every compiler. One from a system header that -include names
/// does not.
static bool isFromUser(const Directives &D, const IdentifierInfo *Name) {
  const auto Entry = D.Initial.find(Name);
  if (Entry == D.Initial.end() || Name->getName() == "_OPENMP")
    return false;
  const SourceManager &SM = D.PP->getSourceManager();
  const SourceLocation Where = Entry->second->getDefinitionLoc();
  return SM.isWrittenInCommandLineFile(Where) ||
         (!isReserved(Name->getName()) && !SM.isInSystemHeader(Where));
}

static MacroInput inputOf(const Directives &D, const IdentifierInfo *Name) {
  MacroInput Input{Name->getName().str(), D.Initial.contains(Name), {}};
  if (!isFromUser(D, Name))
    return Input;
  const MacroInfo &Macro = *D.Initial.at(Name);
  std::string Text;
  bool IsPlain = Macro.isObjectLike();
  for (const Token &T : Macro.tokens()) {
    IsPlain &= !D.Initial.contains(T.getIdentifierInfo());
    Text += (T.hasLeadingSpace() && !Text.empty() ? " " : "") +
            D.PP->getSpelling(T);
  }
  Input.Value = IsPlain ? Text : expansionOf(D, Name);
  if (Input.Value)
    Input.Name = useOf(Name, Macro);
  return Input;
}

/// Compilers give their own macros, such as `__GNUC__`, different values. A
/// test of those alone must come out the same. One that also needs a file's
/// macros cannot be repeated at the top, so there the values must be the same.
static void addConditions(const Directives &D, const Condition &Test,
                          std::set<std::string> &Into) {
  for (const IdentifierInfo *Name : Test.Expanded) {
    const MacroInfo *Macro = D.PP->getMacroInfo(Name);
    if (!Macro || !isPredefined(D, *Macro) || isFromUser(D, Name))
      continue;
    if (!Test.NamesFilesMacro)
      Into.insert(Test.IsTrue ? Test.Text : "!(" + Test.Text + ")");
    else if (Macro->getNumTokens() == 1 &&
             Macro->tokens()[0].is(tok::numeric_constant))
      Into.insert(Name->getName().str() +
                  " == " + D.PP->getSpelling(Macro->tokens()[0]));
  }
}

std::vector<MacroInput> targetInputs(const Directives &D, bool UsesPlainChar) {
  const auto MacroOf = [&](const char *Name) -> const MacroInfo * {
    const auto Entry = D.Initial.find(D.PP->getIdentifierInfo(Name));
    return Entry == D.Initial.end() ? nullptr : Entry->second;
  };
  std::vector<MacroInput> Inputs;
  for (const char *Name :
       {"__SIZEOF_LONG__", "__SIZEOF_POINTER__", "__BYTE_ORDER__"})
    if (const MacroInfo *Macro = MacroOf(Name))
      Inputs.push_back({.Name = std::string(Name) +
                                " == " + D.PP->getSpelling(Macro->tokens()[0]),
                        .Value = {},
                        .IsCondition = true});
  if (UsesPlainChar)
    Inputs.push_back(
        {"__CHAR_UNSIGNED__", MacroOf("__CHAR_UNSIGNED__") != nullptr, {}});
  // A build may allow more floating-point freedom than was assumed, but not
  // less.
  if (MacroOf("__FAST_MATH__"))
    Inputs.push_back({"__FAST_MATH__", true, {}});
  if (!D.PP->getLangOpts().RoundingMath)
    Inputs.push_back({"__ROUNDING_MATH__", false, {}});
  return Inputs;
}

std::vector<MacroInput> inputsOf(const Directives &D,
                                 std::vector<SourceRange> Ranges) {
  const SourceManager &SM = D.PP->getSourceManager();
  std::map<StringRef, const IdentifierInfo *> Used;
  std::set<StringRef> Tested;
  std::set<std::string> Conditions;
  // A macro depends in turn on the conditionals round its definition.
  const auto Use = [&](const IdentifierInfo *Name) {
    if (!Used.emplace(Name->getName(), Name).second)
      return;
    for (const MacroDirective *At = D.PP->getLocalMacroDirectiveHistory(Name);
         At; At = At->getPrevious())
      Ranges.emplace_back(At->getLocation());
    for (const MacroUse &Skipped : D.SkippedDefinitions)
      if (Skipped.Name == Name)
        Ranges.emplace_back(Skipped.Where);
  };
  std::set<std::pair<SourceLocation, SourceLocation>> Seen;
  while (!Ranges.empty()) {
    const SourceLocation Begin = SM.getExpansionLoc(Ranges.back().getBegin());
    const SourceLocation End =
        SM.getExpansionRange(Ranges.back().getEnd()).getEnd();
    Ranges.pop_back();
    if (Begin.isInvalid() || isInStandardHeader(SM, Begin) ||
        !Seen.emplace(Begin, End).second)
      continue;
    // Another branch may include another header.
    Ranges.emplace_back(SM.getIncludeLoc(SM.getFileID(Begin)));
    // The places in one file are consecutive, so they compare as numbers.
    for (const MacroUse &Expanded : D.Expansions)
      if (Begin <= Expanded.Where && Expanded.Where <= End)
        Use(Expanded.Name);
    for (const Conditional &C : D.Conditionals)
      if (C.Lines.front() <= End && Begin <= C.Lines.back() &&
          !holdsOnlyPragmas(D, C)) {
        for (const IdentifierInfo *Name : C.Tested) {
          Tested.insert(Name->getName());
          Use(Name);
        }
        for (const Condition &Test : C.Evaluated)
          addConditions(D, Test, Conditions);
      }
  }
  std::vector<MacroInput> Inputs;
  for (const auto &[Text, Name] : Used) {
    const MacroInfo *Macro = D.PP->getMacroInfo(Name);
    // An include guard does not matter. But a header that only gives a macro a
    // default value looks like one, so a macro that is ever expanded is kept.
    if (Macro && Macro->isUsedForHeaderGuard() &&
        std::ranges::count(D.Expansions, Name, &MacroUse::Name) == 0)
      continue;
    if (Tested.contains(Text) || isFromUser(D, Name))
      Inputs.push_back(inputOf(D, Name));
    if (auto Value = expansionOf(D, Name); Value && !D.Initial.contains(Name))
      Inputs.push_back({useOf(Name, *Macro), true, std::move(Value), true});
  }
  for (const std::string &Text : Conditions)
    Inputs.push_back({.Name = Text, .Value = {}, .IsCondition = true});
  return Inputs;
}

} // namespace stencilc::frontend
