// At the top of a step the call site passes the parameters to an entry, which
// runs the stages of k steps. The body then runs once more, as the last of
// those steps, with each statement that the entry has run replaced by its
// effects on scalars. `ran` holds the number of the version that ran, or 0.
//
// Under STENCILC_VERIFY the loop repeats the k steps as written. In the last of
// them `verify` holds the version's number, and each scalar that the entry has
// a value for is compared with that value and then given it.
#include "frontend/rewrite/CallSite.h"

#include "frontend/eval/Names.h"
#include "frontend/rewrite/Lines.h"
#include "frontend/rewrite/SpareBlocks.h"
#include "frontend/rewrite/Spelling.h"
#include "frontend/rewrite/Splice.h"
#include "frontend/rewrite/TeamMeeting.h"
#include "ir/Printer.h"
#include "ir/Text.h"
#include "stencilc/kernel.h"

#include <algorithm>
#include <span>

namespace stencilc::frontend {
namespace {

using ir::cat;

const char *memberFor(Type T) {
  return T == Type::Pointer ? ".stencilc_p"
         : isReal(T)        ? ".stencilc_f"
                            : ".stencilc_i";
}

/// The symbol of a region's entry, such as `stencilc_loop2_3f9c01d7ab`. The
/// hash tells this compilation from others in the same program. It covers the
/// region, because one source may be compiled with different headers, but no
/// position in the text, because a comment would move that.
std::string entrySymbol(ir::Region R, const ParsedFile &File,
                        const MarkedLoop &Loop) {
  R.Where = {};
  for (ir::Stage &Each : R.Stages)
    Each.Where = {};
  for (ir::SyncPoint &Each : R.SyncPoints)
    Each = {Each.At, Each.When, {}, {}};
  for (ir::HostRead &Each : R.HostReads)
    Each.IfWritten.Where = {};
  const size_t Earlier = Loop.Regions.size();
  return uniqueName(
      cat("stencilc_loop", Loop.Number, Earlier ? cat("_", Earlier + 1) : ""),
      File.Identity + ir::print(R));
}

/// Whether a statement may be put first in the block. A declaration cannot
/// follow it in C89, and some pragmas must start their block.
bool mayPrependTo(const TextSite &Block, std::string_view Text) {
  if (!Block.FirstInnerStatement || Block.FirstToken != Block.Text.Begin)
    return false;
  size_t At = skipComments(Text, Block.FirstToken + 1);
  while (At < *Block.FirstInnerStatement) {
    if (Text.substr(At).starts_with("#pragma omp"))
      At = Text.find('\n', At);
    else if (Text[At] != '\n' && Text[At] != '\r')
      return false;
    At = skipComments(Text, At + 1);
  }
  return true;
}

class CallSiteWriter {
public:
  CallSiteWriter(const CallSiteModel &CallSite,
                 const std::vector<Declaration> &Locals,
                 const SymbolTable &Symbols, const ParsedFile &File,
                 MarkedLoop &Into)
      : CallSite(CallSite), Symbols(Symbols), File(File), Into(Into),
        Names(Symbols, Locals, File, Into), FirstRegion(Into.Regions.size()),
        In(local("in")), Exits(local("out")), Ran(local("ran")),
        Verify(local("verify")), Steps(local("steps")) {
    Names.KnownPage = local("page");
    if (std::ranges::any_of(CallSite.Versions, &Version::IsShared))
      Team = TeamMeeting{local("seat")};
  }

  void write() {
    if (Team && !std::ranges::all_of(CallSite.Versions, &Version::IsShared))
      refuse(Obstacle::OpenMPTeam, CallSite.Versions[0].Region.Where,
             "an OpenMP team shares this only in some of its modes");
    if (Team)
      Into.Declarations.insert(TeamMeeting::prototypes());
    for (const Version &Each : CallSite.Versions) {
      const std::string Entry = entrySymbol(Each.Region, File, Into);
      Into.Regions.emplace_back(Each.Region).Symbol = Entry;
      Into.Declarations.insert(
          cat("long long ", Entry, "(void *, const void *, void *);\n"));
    }
    // The declarations are outermost, but depend on what the rest has used.
    const size_t Outermost = Into.Wrappers.size();
    Into.Wrappers.emplace_back();
    Into.Wrappers.push_back(roundBody(topOfStep()));
    std::map<std::pair<size_t, size_t>, ByVersion> BySite;
    for (size_t Number = 0; Number < CallSite.Versions.size(); ++Number)
      for (const Replacement &Each : CallSite.Versions[Number].Replacements)
        BySite[{Each.Site.Text.Begin, ~Each.Site.Text.End}].emplace_back(Number,
                                                                         &Each);
    for (const auto &[Key, All] : BySite)
      Into.Wrappers.push_back(All[0].second->Site.TypeName.empty()
                                  ? replaceStatement(All)
                                  : replaceExpression(All));
    Into.Wrappers[Outermost] = roundWhole();
    for (const Wrapper &Each : std::span(Into.Wrappers).subspan(Outermost)) {
      Names.checkMacros(ir::join(Each.Before, "\n"), Each.Begin);
      Names.checkMacros(ir::join(Each.After, "\n"), Each.End);
    }
    for (const auto &[Offset, Captures] : Names.Captures)
      Into.Edits.push_back(Captures);
    if (const auto &Range = CallSite.Body.RangeLoop)
      Into.Edits.insert(
          Into.Edits.end(),
          {{Range->Head.Begin, Range->Head.End - Range->Head.Begin,
            Range->BeforeRange},
           {Range->Close, 1, Range->AfterRange}});
  }

private:
  /// What replaces one statement, in each version that runs it.
  using ByVersion = std::vector<std::pair<size_t, const Replacement *>>;

  std::string local(const char *Name) const {
    return cat("stencilc_", Name, Into.Number);
  }

  std::string invocation(size_t Number) const {
    return cat(local("invocation"),
               CallSite.Versions.size() > 1 ? cat("_", Number + 1) : "");
  }

  /// Indents the lines like the line of the user's that holds `AlignWith`.
  Wrapper wrapper(const TextSite &Round, size_t AlignWith, const Lines &Before,
                  const Lines &After) const {
    constexpr size_t WidestMargin = 32;
    const std::string Margin =
        marginAt(File.Text, AlignWith).substr(0, WidestMargin);
    return {
        Round.Text.Begin, Round.Text.End,           Round.Line,
        Round.EndLine,    indented(Before, Margin), indented(After, Margin)};
  }

  Wrapper roundWhole() const {
    Lines Text = {cat(CallSite.SharesScope ? "" : "{ ",
                      "/* stencilc: the call site of loop ", Into.Number,
                      ", and what it keeps between steps. */")};
    size_t Parameters = 1, ExitValues = 1;
    for (size_t Number = 0; Number < CallSite.Versions.size(); ++Number) {
      const ir::Region &R = CallSite.Versions[Number].Region;
      Parameters = std::max(Parameters, R.Parameters.size());
      ExitValues = std::max(ExitValues, R.ExitValues.size() +
                                            CallSite.Versions[Number].Replays);
      Text.push_back(cat(
          "  long long ", invocation(Number), "[", STENCILC_INVOCATION_WORDS,
          "] __attribute__((__cleanup__(stencilc_leave))) = {0};"));
    }
    append(Text, indented(declareSpares(CallSite, Into)));
    if (std::ranges::any_of(CallSite.Versions, &Version::EndsLoop))
      Text.push_back(cat("  int ", local("ends"), " = 0;"));
    if (Team)
      Text.push_back("  " + Team->declaration());
    Text.push_back(cat("  union stencilc_passed ", In, "[", Parameters,
                       "] = {{0}}, ", Exits, "[", ExitValues, "] = {{0}};"));
    Text.push_back(
        cat("  long long ", Steps, " = 0, ", Ran, " = 0, ", Verify, " = 0",
            Names.UsesKnownPage ? ", " + Names.KnownPage + " = 0;" : ";"));
    return wrapper(CallSite.Whole, CallSite.Whole.FirstToken, Text, ending());
  }

  /// Without a scope of its own, the call site ends its invocations itself.
  Lines ending() const {
    if (!CallSite.SharesScope)
      return {"} /* stencilc: the end of that call site. */"};
    Lines Text = {"/* stencilc: the end of that call site. */"};
    for (size_t Number = 0; Number < CallSite.Versions.size(); ++Number)
      append(Text, {cat("stencilc_leave(", invocation(Number), ");"),
                    cat("__builtin_memset(", invocation(Number), ", 0, sizeof ",
                        invocation(Number), ");")});
    return Text;
  }

  /// Whether the body is one statement, whose work the entry does.
  bool replacesBody() const {
    return std::ranges::any_of(CallSite.Versions, [&](const Version &Each) {
      return !Each.Replacements.empty() &&
             Each.Replacements[0].Site.Text == CallSite.Body.Text;
    });
  }

  /// Puts `Top` at the start of the body, in new braces only if it needs them.
  Wrapper roundBody(const Lines &Top) const {
    const size_t Loop = CallSite.Whole.FirstToken;
    if (CallSite.Body.Text == CallSite.Whole.Text)
      return wrapper(CallSite.Body, Loop, indented(Top), {});
    if (mayPrependTo(CallSite.Body, File.Text) && !replacesBody()) {
      TextSite Brace = CallSite.Body;
      Brace.Text.End = Brace.FirstToken + 1;
      Brace.EndLine = Brace.Line;
      return wrapper(Brace, *CallSite.Body.FirstInnerStatement, {}, Top);
    }
    Lines Before = {"{"};
    append(Before, indented(Top));
    if (CallSite.Body.RangeLoop)
      Before.push_back("  " + CallSite.Body.RangeLoop->Element);
    return wrapper(CallSite.Body, Loop, Before,
                   {"} /* stencilc: the end of the step. */"});
  }

  /// The call of a version's entry, or else the one that tells the log that no
  /// entry suits this run.
  std::string callOf(size_t Number, bool Suits) const {
    const ir::Region &R = Into.Regions[FirstRegion + Number];
    const std::string From = Suits ? In : "0", To = Suits ? Exits : "0";
    return Team ? cat("stencilc_share(", Team->Seat, ", ", R.Symbol, ", ",
                      invocation(Number), ", ", From, ", ", R.Parameters.size(),
                      ", ", To, ", ", R.ExitValues.size(), ");")
                : cat(R.Symbol, "(", invocation(Number), ", ", From, ", ", To,
                      ");");
  }

  Lines call(size_t Number) const {
    return {cat(Steps, " = ", callOf(Number, true)),
            cat(Ran, " = ", Steps, " > 0 ? ", Number + 1, " : 0;"),
            cat(Verify, " = ", Steps, " < 0 ? ", Number + 1, " : 0;")};
  }

  /// See stencilc/replay.h.
  std::string replayOf(size_t Number) const {
    return cat(Exits, "[", CallSite.Versions[Number].Region.ExitValues.size(),
               "]", memberFor(Type::Pointer));
  }

  std::string parameterSlot(const Version &Chosen, size_t Number) const {
    const ir::Parameter &P = Chosen.Region.Parameters[Number];
    return cat(In, "[", Number, " /* ", P.Name, " */]", memberFor(P.ValueType));
  }

  /// A value in terms of the parameters and the exit values, as C.
  std::string valueOf(const Version &Chosen, Expr Value) const {
    const auto Slot = [&](Expr Leaf) {
      const std::string Text =
          Leaf->Kind == Op::Parameter
              ? parameterSlot(Chosen, Leaf->Number)
              : cat(Exits, "[", Leaf->Number, "]", memberFor(Leaf->ValueType));
      return Leaf->ValueType == Type::Pointer || Leaf == Value
                 ? Text
                 : cat("(", ir::spelling(Leaf->ValueType), ")", Text);
    };
    return spell(Value, Slot, Names.Where);
  }

  /// `End` is ";" for statements, and empty for operands of a comma.
  Lines assignments(const Version &Chosen, const std::vector<WriteBack> &Writes,
                    const char *End = ";", bool ByOneThread = false) {
    Names.Uncertain = &Chosen.Uncertain;
    Lines Text, ByLeader;
    for (const auto &[Scalar, Value] : Writes) {
      const Variable *Var = Symbols.variableOf(Scalar);
      const bool IsOwn = Var && Var->IsThreadsOwn && !ByOneThread;
      (Team && !IsOwn ? ByLeader : Text)
          .push_back(Names.assignment(Scalar, valueOf(Chosen, Value),
                                      Value->ValueType) +
                     End);
    }
    if (Team)
      append(Text, onlyIf(Team->leads(), ByLeader));
    return Text;
  }

  /// The statement that compares a scalar as written with the entry's value.
  std::string comparison(size_t Number, const std::string &Name, Type T,
                         const std::string &AsWritten, Expr Value) {
    // These can occur in the name of an operator, and not in a string literal.
    std::string Label = Name;
    std::erase_if(Label, [](char C) {
      return C == '"' || C == '\\' || C == '?' || C == ' ';
    });
    const bool IsReal = isReal(T);
    const char *Kind = T == Type::F32 ? "float" : IsReal ? "double" : "integer";
    const char *Wide = IsReal ? ir::spelling(T) : "long long";
    Into.Declarations.insert(cat("void stencilc_compare_", Kind,
                                 "(void *, const char *, ", Wide, ", ", Wide,
                                 ");\n"));
    const bool Narrows = isInteger(T) && T != Type::I64;
    const std::string Cast =
        cat("(", Wide, ")", Narrows ? cat("(", ir::spelling(T), ")") : "");
    return cat("stencilc_compare_", Kind, "(", invocation(Number), ", \"",
               Label, "\", ", Cast, AsWritten, ", ", Cast,
               valueOf(CallSite.Versions[Number], Value), ");");
  }

  /// What brings the scalars to the top of the last step that the entry ran.
  Lines catchUp(size_t Number) {
    const Version &Chosen = CallSite.Versions[Number];
    if (!Chosen.Spares.empty()) {
      Lines Text = {
          Chosen.RepeatsLastStep
              ? "/* The last of the steps that it ran runs again. */"
              : "/* Move the scalars on, past the steps that it ran. */"};
      append(Text,
             Chosen.RepeatsLastStep
                 ? onlyIf(Steps + " > 1", assignments(Chosen, Chosen.AtTop))
                 : assignments(Chosen, Chosen.AtTop));
      append(Text, {resume(Number) + ";", Ran + " = 0;"});
      if (Chosen.EndsLoop)
        append(Text, onlyIf(valueOf(Chosen, Chosen.EndsLoop) + " != 0",
                            {Steps + " = 0;", local("ends") + " = 1;"}));
      return onlyIf(Steps + " > 0", Text);
    }
    Lines Comparisons, Text;
    for (const auto &[Scalar, Value] : Chosen.AtTop)
      // Any other may not have been set yet, as far as a compiler can tell.
      if (const auto Slot = std::ranges::find(Chosen.Parameters, Scalar);
          Slot != Chosen.Parameters.end())
        Comparisons.push_back(comparison(
            Number, nameOf(Symbols, Scalar), Symbols.symbol(Scalar)->ValueType,
            parameterSlot(Chosen, Slot - Chosen.Parameters.begin()), Value));
    if (!Comparisons.empty())
      Text.emplace_back("/* Only under STENCILC_VERIFY, where the count is "
                        "negative. */");
    append(Text, onlyIf(Steps + " < -1", Comparisons));
    if (!Chosen.AtTop.empty())
      Text.emplace_back(
          "/* Move the scalars on to the last of the steps that it ran. */");
    append(Text, onlyIf(cat(Steps, " > 1 || ", Steps, " < -1"),
                        assignments(Chosen, Chosen.AtTop)));
    return Text;
  }

  /// A step that is only re-executed needs just the parameters from which its
  /// replaced statements compute their results.
  Lines passParameters(const Version &Chosen, bool IsReexecuted) {
    std::vector<Expr> Results;
    for (const Replacement &Each : Chosen.Replacements) {
      Results.push_back(Each.Value);
      for (const HostAction &Action : Each.Actions) {
        Results.push_back(Action.Condition);
        Results.insert(Results.end(), Action.Values.begin(),
                       Action.Values.end());
      }
      for (const WriteBack &Write : Each.Writes)
        Results.push_back(Write.Value);
    }
    std::set<int64_t> InResults;
    for (Expr Part : ir::nodesOf(Results))
      if (Part->Kind == Op::Parameter)
        InResults.insert(Part->Number);
    Names.Uncertain = &Chosen.Uncertain;
    Lines Text;
    for (size_t Number = 0; Number < Chosen.Parameters.size(); ++Number) {
      if (IsReexecuted && !InResults.contains(Number))
        continue;
      const Type T = Chosen.Region.Parameters[Number].ValueType;
      Text.push_back(cat(
          parameterSlot(Chosen, Number), " = ",
          isInteger(T) && (File.IsCxx || T == Type::U64) ? "(long long)" : "",
          Names.value(Chosen.Parameters[Number]), ";"));
    }
    return Text;
  }

  /// The test under which a version's entry is called.
  std::string applies(size_t Number) {
    // Most steps of a loop that is brief enough to notice make no call.
    const std::string Countdown = invocation(Number) + "[0]";
    Lines Tests = {
        cat("__builtin_expect(!", Countdown, " || !--", Countdown, ", 0)")};
    // The loop itself may test the conditions in another order, so no memory
    // behind a pointer is known to exist.
    Names.Uncertain = nullptr;
    const auto Typed = [&](Expr Leaf) {
      return cat("(", ir::spelling(Leaf->ValueType), ")", Names.value(Leaf));
    };
    for (Expr Test : CallSite.Versions[Number].Conditions)
      Tests.push_back(spell(Test, Typed, Names.Where) + " != 0");
    append(Tests, reserveSpares(CallSite.Versions[Number], Names));
    Tests.insert(Tests.begin(), Names.Imports.begin(), Names.Imports.end());
    Tests.insert(Tests.begin(), Into.Preconditions.begin(),
                 Into.Preconditions.end());
    return ir::join(Tests, " && ");
  }

  /// Adds to `Sizes` the conditions on the types of the parameters.
  Branch enter(size_t Number, std::set<std::string> &Sizes) {
    const Version &Chosen = CallSite.Versions[Number];
    Lines Body;
    if (Chosen.Reexecutes)
      Body.push_back(cat("stencilc_hold(", invocation(Number), ");"));
    append(Body, passParameters(Chosen, false));
    for (Expr Symbol : Chosen.Parameters)
      Sizes.insert(Names.sizeCheck(Symbol));
    const std::string Test = applies(Number);
    append(Body, Chosen.CallsLate ? Lines{cat(Ran, " = -", Number + 1,
                                              "; /* It is called below. */")}
                                  : call(Number));
    append(Body, catchUp(Number));
    return {Test, Body};
  }

  Branch runAsWritten() const {
    Lines Body = {Ran + " = 0;"}, Untried;
    if (CallSite.Versions[0].Conditions.empty() && Names.Imports.empty() &&
        Into.Preconditions.empty() && CallSite.Versions[0].Spares.empty() &&
        !Team)
      return {"", Body};
    for (size_t Number = 0; Number < CallSite.Versions.size(); ++Number)
      Untried.push_back(cat("!", invocation(Number), "[0]"));
    Body.emplace_back("/* Tell the log that no entry suits this run. */");
    const Lines Call = {callOf(0, false)};
    append(Body, Team ? Call : onlyIf(ir::join(Untried, " && "), Call));
    return {"", Body};
  }

  /// An entry that runs whole steps is called again at once.
  Lines untilNoSteps(const Lines &Calls) const {
    Lines Text = Calls;
    if (std::ranges::all_of(CallSite.Versions, &Version::runsWholeSteps)) {
      Text = {"do {", "  " + Steps + " = 0;"};
      append(Text, indented(Calls));
      Text.push_back("} while (" + Steps + " > 0);");
    }
    if (std::ranges::any_of(CallSite.Versions, &Version::EndsLoop))
      append(Text, onlyIf(local("ends"), {"break;"}));
    return Text;
  }

  Lines topOfStep() {
    Names.Offset = CallSite.Body.Text.Begin;
    Names.Where = CallSite.Versions[0].Region.Where;
    std::vector<Branch> Branches;
    for (size_t Number = 0; Number < CallSite.Versions.size(); ++Number) {
      if (!CallSite.Versions[Number].Reexecutes)
        continue;
      Lines Body = {Steps + "--; /* This step's sweeps have run already. */"};
      if (CallSite.Versions[Number].Replays) {
        Into.Declarations.insert("void stencilc_replay(void *, void *);\n");
        Body.push_back(
            cat("stencilc_replay(", replayOf(Number), ", ", Exits, ");"));
      }
      append(Body, passParameters(CallSite.Versions[Number], true));
      Branches.push_back(
          {cat(Ran, " == ", Number + 1, " && ", Steps, " > 1"), Body});
    }
    std::set<std::string> Sizes;
    std::vector<Branch> Entries;
    Entries.reserve(CallSite.Versions.size() + 1);
    for (size_t Number = 0; Number < CallSite.Versions.size(); ++Number)
      Entries.push_back(enter(Number, Sizes));
    Entries.push_back(runAsWritten());
    if (Team)
      Entries = {Team->whenDue(ifChain(Entries)), {"", {Ran + " = 0;"}}};
    Branches.insert(Branches.end(), Entries.begin(), Entries.end());
    Sizes.erase("");
    Lines Text;
    if (!Sizes.empty())
      Text = {
          "/* This fails to compile if a type has changed its size. */",
          cat("(void)sizeof(char[", ir::join(Sizes, " && "), " ? 1 : -1]);")};
    // Code that ran as written may have freed the page.
    if (Names.UsesKnownPage)
      Text.push_back(Names.KnownPage + " = 0;");
    append(Text, {Verify + " = 0;",
                  "/* The entry runs the sweeps of some steps, and returns "
                  "their count, or 0. */"});
    if (Team)
      append(Text, onlyIf(Ran, TeamMeeting::synchronised({})));
    append(Text, untilNoSteps(ifChain(Branches)));
    return Text;
  }

  /// What follows a statement that ran as written. `Result` names the value of
  /// one that is an expression.
  Lines verification(const ByVersion &All, const std::string &Result = "") {
    Lines Text;
    for (const auto &[Number, Each] : All) {
      const Version &Chosen = CallSite.Versions[Number];
      Names.Uncertain = &Chosen.Uncertain;
      Lines Body;
      for (const auto &[Scalar, Value] : Each->Writes)
        Body.push_back(comparison(Number, nameOf(Symbols, Scalar),
                                  Symbols.symbol(Scalar)->ValueType,
                                  Names.value(Scalar), Value));
      if (Each->Value)
        append(Body, {comparison(Number, cat("line-", Each->Where.Line),
                                 Each->Value->ValueType, Result, Each->Value),
                      cat(Result, " = (", Each->Site.TypeName, ")",
                          valueOf(Chosen, Each->Value), ";")});
      append(Body, assignments(Chosen, Each->Writes));
      const Lines Swept = {cat("stencilc_swept(", invocation(Number), ");")};
      if (Expr Ends = Each->EndsSweeps; Ends && !ir::constantOf(Ends))
        append(Body, onlyIf(valueOf(Chosen, Ends) + " != 0", Swept));
      else if (ir::constantOf(Ends).value_or(0) != 0)
        append(Body, Swept);
      append(Text, onlyIf(cat(Verify, " == ", Number + 1), Body));
    }
    return Text;
  }

  /// The expression that tells the runtime that the scalars have caught up.
  std::string resume(size_t Number) const {
    const std::string Call = cat("stencilc_resume(", invocation(Number), ")");
    return CallSite.Versions[Number].Reexecutes
               ? cat("(", Steps, " == 1 ? ", Call, " : (void)0)")
               : Call;
  }

  std::string spelled(const Version &Chosen, const HostAction &Action) {
    if (Action.Text[0].starts_with("(void)stencilc_"))
      Into.Declarations.insert(
          "int stencilc_fprintf(void *, const char *, ...),"
          " stencilc_fflush(void *);\n");
    std::string Text = Action.Text[0];
    for (size_t Place = 0; Place < Action.Values.size(); ++Place)
      Text += valueOf(Chosen, Action.Values[Place]) + Action.Text[Place + 1];
    return Action.Condition ? cat("(", valueOf(Chosen, Action.Condition),
                                  " != 0 ? ", Text, " : (void)0)")
                            : Text;
  }

  /// The expressions that stand for a statement which the entry has run.
  Lines standIn(size_t Number, const Replacement &Each, const char *End) {
    Names.Offset = Each.Site.Text.Begin;
    Names.Where = Each.Where;
    Lines Text = assignments(CallSite.Versions[Number], Each.Writes, End,
                             Each.ByOneThread);
    for (const HostAction &Action : Each.Actions)
      Text.push_back(spelled(CallSite.Versions[Number], Action) + End);
    if (Each.Reveals) {
      Into.Declarations.insert("void stencilc_reveal(void *, int);\n");
      Text.push_back(cat("stencilc_reveal(", replayOf(Number), ", ",
                         *Each.Reveals, ")", End));
    }
    if (Each.IsLast)
      Text.push_back(resume(Number) + End);
    return Team ? TeamMeeting::synchronised(Text) : Text;
  }

  Wrapper replaceStatement(const ByVersion &All) {
    Lines Before, NotRun;
    std::vector<Branch> Branches;
    for (const auto &[Number, Each] : All) {
      const Version &Chosen = CallSite.Versions[Number];
      if (Chosen.CallsLate && Each == Chosen.Replacements.data())
        append(Before, onlyIf(cat(Ran, " == -", Number + 1), call(Number)));
      if (const Lines Body = standIn(Number, *Each, ";"); Body.empty())
        NotRun.push_back(cat(Ran, " != ", Number + 1));
      else
        Branches.push_back({cat(Ran, " == ", Number + 1), Body});
    }
    Branches.push_back({ir::join(NotRun, " && "), {}});
    Before.emplace_back("/* The statement as written runs only if the entry "
                        "has not done its work. */");
    append(Before, ifChain(Branches));
    // The last branch's body is the user's statement.
    Lines After = {Before.back()};
    Before.pop_back();
    append(After, verification(All));
    const TextSite &Site = All[0].second->Site;
    const bool NeedsBraces = !Site.IsInBlock && Site.Text != CallSite.Body.Text;
    if (NeedsBraces || Site.Text == CallSite.Whole.Text) {
      Before = indented(Before);
      After = indented(After);
    }
    if (NeedsBraces) {
      Before.insert(Before.begin(), "{");
      After.emplace_back("}");
    }
    return wrapper(Site, Site.FirstToken, Before, After);
  }

  Wrapper replaceExpression(const ByVersion &All) {
    const TextSite &Site = All[0].second->Site;
    const std::string Cast = "(" + Site.TypeName + ")";
    Lines Before = {Cast + "( /* The entry's result if it ran, and otherwise "
                           "the expression as written. */"};
    for (const auto &[Number, Each] : All) {
      Lines Parts = standIn(Number, *Each, "");
      Parts.push_back(
          Cast + (Each->Value ? valueOf(CallSite.Versions[Number], Each->Value)
                              : "0"));
      Before.push_back(
          cat("  ", Ran, " == ", Number + 1, " ? (", ir::join(Parts), ") :"));
    }
    const Lines Comparisons = verification(All, "stencilc_result");
    if (Comparisons.empty()) {
      Before.push_back(cat("  ", Cast, "("));
      return wrapper(Site, Site.FirstToken, indented(Before), {"  ))"});
    }
    const bool HasValue = Site.TypeName != "void";
    append(Before,
           {"  __extension__({",
            cat("    ", HasValue ? Site.TypeName + " stencilc_result = " : "",
                Cast, "(")});
    Lines After = {"    );"};
    append(After, indented(Comparisons, "    "));
    if (HasValue)
      After.emplace_back("    stencilc_result;");
    After.emplace_back("  }))");
    return wrapper(Site, Site.FirstToken, indented(Before), indented(After));
  }

  const CallSiteModel &CallSite;
  const SymbolTable &Symbols;
  const ParsedFile &File;
  MarkedLoop &Into;
  Speller Names;
  std::optional<TeamMeeting> Team;
  size_t FirstRegion;
  /// The names of the call site's variables.
  std::string In, Exits, Ran, Verify, Steps;
};

} // namespace

std::optional<ir::RejectReason>
addCallSite(const CallSiteModel &CallSite,
            const std::vector<Declaration> &Locals, const SymbolTable &Symbols,
            const ParsedFile &File, MarkedLoop &Into) {
  const auto Written = catchRejection([&] {
    CallSiteWriter(CallSite, Locals, Symbols, File, Into).write();
    return std::monostate();
  });
  if (const auto *Rejected = std::get_if<Rejection>(&Written))
    return Rejected->Why;
  return std::nullopt;
}

} // namespace stencilc::frontend
