// Lowering a range-based `for`. A call site must name the iterators of a time
// loop, so there the loop is written out as the language defines it:
//
//   for (double dt : steps)   =>   auto &&range = steps;
//     body                         auto at = range.begin(), end = range.end();
//                                  for (; at != end; ++at) {
//                                    double dt = *at;
//                                    body
//                                  }
#include "frontend/ast/Lowering.h"

#include "frontend/ast/Templates.h"
#include "ir/Text.h"

using namespace clang;

namespace stencilc::frontend {

static const VarDecl &declaredBy(const DeclStmt *Group) {
  return *llvm::cast<VarDecl>(Group->getSingleDecl());
}

/// The text that gives the first and the past-the-end iterator; none if a
/// function that is no member does.
static std::optional<std::pair<std::string, std::string>>
iteratorsOf(const CXXForRangeStmt &S, ASTContext &Context) {
  const QualType T =
      declaredBy(S.getRangeStmt()).getType().getNonReferenceType();
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(T))
    return std::pair("stencilc_range",
                     ir::cat("stencilc_range + ", Array->getSExtSize()));
  const Expr *Begin = declaredBy(S.getBeginStmt()).getInit()->IgnoreImplicit();
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Begin);
      Copy && Copy->getNumArgs() == 1)
    Begin = Copy->getArg(0)->IgnoreImplicit();
  if (isa<CXXMemberCallExpr>(Begin))
    return std::pair("stencilc_range.begin()", "stencilc_range.end()");
  return std::nullopt;
}

std::optional<RangeLoopText>
Lowering::textOfRangeLoop(const CXXForRangeStmt &S) {
  const auto Iterators = iteratorsOf(S, Context);
  const auto IsOthers = [](const Pragma *P) { return P->Name != "stencil"; };
  const std::array Tokens = {S.getForLoc(), S.getColonLoc(), S.getRParenLoc()};
  if (!Iterators || S.getInit() || S.getCoawaitLoc().isValid() ||
      llvm::any_of(Tokens, [](SourceLocation At) { return At.isMacroID(); }) ||
      llvm::any_of(pragmasBefore(Preprocessed, S.getForLoc()), IsOthers))
    return std::nullopt;
  // Since C++23 the loop also keeps the temporaries within the range alive.
  if (Context.getLangOpts().CPlusPlus23 &&
      isa<ExprWithCleanups>(declaredBy(S.getRangeStmt()).getInit()))
    return std::nullopt;
  if (isInstantiated(*Current.Function)) {
    const auto Instance = instantiationOf(*Current.Function, Preprocessed);
    if (const auto *Own = std::get_if<Instantiation>(&Instance);
        !Own || Own->IsShared)
      return std::nullopt;
  }
  const Span Head = spanOf({S.getForLoc(), S.getColonLoc()}, Preprocessed);
  const StringRef Text =
      StringRef(Preprocessed.Flat.Text).slice(Head.Begin, Head.End - 1);
  const auto [Keyword, Element] = Text.split('(');
  if (Keyword.trim() != "for" ||
      Element.find_first_of("#\\") != StringRef::npos)
    return std::nullopt;
  const bool IsList =
      isa<CXXStdInitializerListExpr>(S.getRangeInit()->IgnoreImplicit());
  return RangeLoopText{
      Head, *offsetOf(Preprocessed, S.getRParenLoc()),
      ir::cat("auto &&stencilc_range = ", IsList ? "" : "(",
              std::string(Text.count('\n'), '\n')),
      ir::cat(IsList ? "" : ")", "; auto stencilc_at = ", Iterators->first,
              "; auto stencilc_end = ", Iterators->second,
              "; for (; stencilc_at != stencilc_end; ++stencilc_at)"),
      Element.str() + "= *stencilc_at;"};
}

Node *Lowering::rangeLoop(const CXXForRangeStmt &S) {
  const auto Text = &S == Current.Loop ? textOfRangeLoop(S) : std::nullopt;
  for (const auto &[Group, Name] :
       {std::pair(S.getRangeStmt(), "stencilc_range"),
        {S.getBeginStmt(), "stencilc_at"},
        {S.getEndStmt(), "stencilc_end"}}) {
    Current.Locals.Scopes.erase(&declaredBy(Group));
    Variable &Hidden = *variable(declaredBy(Group));
    Hidden.Name = "the iterator";
    if (!Text)
      continue;
    Hidden.Name = Hidden.Spelling = Name;
    Hidden.Scope = spanOf(S.getSourceRange(), Preprocessed);
    Hidden.Escapes = Hidden.IsThreadsOwn = true;
  }
  const bool HadSites = std::exchange(WithSites, false);
  Nodes Parts = {statement(S.getInit()), statement(S.getRangeStmt()),
                 statement(S.getBeginStmt()), statement(S.getEndStmt())};
  Node *Element = statement(S.getLoopVarStmt());
  WithSites = HadSites;
  const auto Body = [&] {
    const Node *Written = statement(S.getBody());
    Node *Step = make(Form::Block, ir::Type::I32, {Element, Written});
    Step->Structural = true;
    if (&S == Current.Loop && Written->Site) {
      Step->Site = Written->Site;
      Step->Site->FirstInnerStatement.reset();
      if (Text)
        Step->Site->RangeLoop = std::make_shared<RangeLoopText>(*Text);
    }
    return Step;
  };
  Node *Test = lower(S.getCond());
  Parts.push_back(loopOf(S, Test, Body, effects(S.getInc())));
  return make(Form::Block, ir::Type::I32, Parts);
}

} // namespace stencilc::frontend
