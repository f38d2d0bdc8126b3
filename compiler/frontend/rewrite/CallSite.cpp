// At the top of a step the call site passes the parameters to an entry, which
// runs the stages of k steps. The body then runs once more, as the last of
// those steps, with each statement that the entry has done replaced by its
// effects on scalars. `ran` holds the number of the variant that ran, or 0.
//
// Under STENCILC_VERIFY the loop repeats the k steps as written. In the last of
// them `checks` holds the variant's number, and each scalar that the entry has
// a value for is compared with that value and then given it.
#include "frontend/rewrite/CallSite.h"

#include "frontend/eval/Names.h"
#include "frontend/rewrite/Spelling.h"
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

class CallSiteWriter {
public:
  CallSiteWriter(const Model &Site, const std::vector<Declaration> &Locals,
                 const Symbols &Table, const ParsedFile &File, MarkedLoop &Into)
      : Site(Site), Table(Table), File(File), Into(Into),
        Names(Table, Locals, File, Into), FirstRegion(Into.Regions.size()) {
    const std::string Tag =
        cat("_", Site.Whole.Line, FirstRegion ? cat("_", FirstRegion) : "");
    In = "stencilc_in" + Tag;
    Out = "stencilc_out" + Tag;
    Ran = "stencilc_ran" + Tag;
    Checks = "stencilc_checks" + Tag;
    Steps = "stencilc_steps" + Tag;
    Visit = "stencilc_visit" + Tag;
    Names.KnownPage = "stencilc_page" + Tag;
  }

  void write(const std::string &Identity) {
    for (const Variant &Each : Site.Variants) {
      ir::Region &Added = Into.Regions.emplace_back(Each.Region);
      Added.Symbol = uniqueName(cat("stencilc_line", Site.Whole.Line),
                                cat(Identity, Site.Whole.Text.Begin, " ",
                                    Into.Regions.size(), ir::print(Added)));
      Into.Declarations.insert(
          cat("long long ", Added.Symbol, "(void *, const void *, void *);\n"));
    }
    const size_t FirstEdit = Into.Edits.size();
    // The declarations come first, once it is known which are needed.
    Into.Edits.resize(FirstEdit + 2);
    wrap(Site.Body, topOfStep());
    std::map<std::pair<size_t, size_t>,
             std::vector<std::pair<size_t, const Skip *>>>
        BySite;
    for (size_t Number = 0; Number < Site.Variants.size(); ++Number)
      for (const Skip &Each : Site.Variants[Number].Skips)
        BySite[{Each.Place.Text.Begin, ~Each.Place.Text.End}].emplace_back(
            Number, &Each);
    for (const auto &[Key, Skips] : BySite)
      Skips[0].second->Place.TypeName.empty() ? skipStatement(Skips)
                                              : skipExpression(Skips);
    wrap(Site.Whole, declarations());
    std::copy_n(Into.Edits.end() - 2, 2, Into.Edits.begin() + FirstEdit);
    Into.Edits.resize(Into.Edits.size() - 2);
    for (const Edit &Each : std::span(Into.Edits).subspan(FirstEdit))
      Names.checkMacros(Each.Text.substr(0, Each.Text.find("\n#line ")),
                        Each.Offset);
    for (const auto &[Offset, Captures] : Names.Captures)
      Into.Edits.push_back(Captures);
  }

private:
  using Lines = std::vector<std::string>;
  using Skips = std::vector<std::pair<size_t, const Skip *>>;

  /// Puts the statement in braces, after the lines, on its own line and column.
  void wrap(const frontend::Site &Place, const Lines &Before) {
    const size_t Begin = Place.Text.Begin;
    const size_t Start = File.Text.rfind('\n', Begin - 1) + 1;
    std::string Indent = File.Text.substr(Start, Begin - Start);
    std::ranges::replace_if(Indent, [](char C) { return C != '\t'; }, ' ');
    const std::string Margin = File.Text.substr(
        Start, File.Text.find_first_not_of(" \t", Start) - Start);
    std::string Text = "{";
    for (const std::string &Line : Before)
      Text += cat("\n", Margin, "  ", Line);
    Into.Edits.push_back(
        {Begin, 0, cat(Text, "\n#line ", Place.Line, "\n", Indent)});
    Into.Edits.push_back({Place.Text.End, 0, " }"});
  }

  std::string visit(size_t Number) const {
    return Site.Variants.size() > 1 ? cat(Visit, "v", Number + 1) : Visit;
  }

  Lines call(size_t Number) const {
    return {cat("  ", Steps, " = ", Into.Regions[FirstRegion + Number].Symbol,
                "(", visit(Number), ", ", In, ", ", Out, ");"),
            cat("  ", Ran, " = ", Steps, " > 0 ? ", Number + 1, " : 0;"),
            cat("  ", Checks, " = ", Steps, " < 0 ? ", Number + 1, " : 0;")};
  }

  static void append(Lines &Text, const Lines &More) {
    Text.insert(Text.end(), More.begin(), More.end());
  }

  Lines declarations() const {
    Lines Text;
    size_t Parameters = 1, Exits = 1;
    for (size_t Number = 0; Number < Site.Variants.size(); ++Number) {
      const ir::Region &R = Site.Variants[Number].Region;
      Parameters = std::max(Parameters, R.Parameters.size());
      Exits = std::max(Exits, R.ExitValues.size());
      Text.push_back(
          cat("long long ", visit(Number), "[", STENCILC_VISIT_WORDS,
              "] __attribute__((__cleanup__(stencilc_leave))) = {0};"));
    }
    Text.push_back(cat("union stencilc_passed ", In, "[", Parameters,
                       "] = {{0}}, ", Out, "[", Exits, "] = {{0}};"));
    Text.push_back(
        cat("long long ", Steps, " = 0, ", Ran, " = 0, ", Checks, " = 0",
            Names.UsesKnownPage ? ", " + Names.KnownPage + " = 0;" : ";"));
    return Text;
  }

  std::string valueOf(Expr Value) const {
    const auto Slot = [&](Expr Leaf) {
      const std::string Text =
          cat(Leaf->Kind == Op::Parameter ? In : Out, "[", Leaf->Number, "]",
              memberFor(Leaf->ValueType));
      return Leaf->ValueType == Type::Pointer || Leaf == Value
                 ? Text
                 : cat("(", ir::spelling(Leaf->ValueType), ")", Text);
    };
    return spell(Value, Slot, Names.Where);
  }

  Lines assignments(const Variant &Of, const std::vector<WriteBack> &Writes) {
    Names.Uncertain = &Of.Uncertain;
    Lines Text;
    for (const auto &[Cell, Value] : Writes)
      Text.push_back(Names.assignment(Cell, valueOf(Value), Value->ValueType));
    return Text;
  }

  /// The statement that compares a scalar as written with the entry's value.
  std::string comparison(size_t Number, const std::string &Name, Type T,
                         const std::string &AsWritten, Expr Value) {
    // The names are the user's, but for these characters in a literal operator.
    std::string Label = Name;
    std::erase_if(Label, [](char C) {
      return C == '"' || C == '\\' || C == '?' || C == ' ';
    });
    const bool IsReal = isReal(T);
    const char *Kind = T == Type::F32 ? "float" : IsReal ? "double" : "integer";
    const char *Cast = IsReal ? ir::spelling(T) : "long long";
    Into.Declarations.insert(cat("void stencilc_compare_", Kind,
                                 "(void *, const char *, ", Cast, ", ", Cast,
                                 ");\n"));
    const std::string Narrow =
        IsReal || T == Type::Pointer ? "" : cat("(", ir::spelling(T), ")");
    return cat("stencilc_compare_", Kind, "(", visit(Number), ", \"", Label,
               "\", (", Cast, ")", Narrow, "(", AsWritten, "), (", Cast, ")",
               Narrow, "(", valueOf(Value), "));");
  }

  /// What brings the scalars to the top of the last step that the entry ran.
  Lines catchUp(size_t Number) {
    const Variant &Of = Site.Variants[Number];
    Lines Text = {cat("  if (", Steps, " < -1) {")};
    for (const auto &[Cell, Value] : Of.AtTop)
      // Any other may not have been set yet, as far as a compiler can tell.
      if (std::ranges::count(Of.Parameters, Cell))
        Text.push_back("    " + comparison(Number, nameOf(Table, Cell),
                                           Table.symbol(Cell)->ValueType,
                                           valueOf(parameterFor(Of, Cell)),
                                           Value));
    append(Text, {"  }", cat("  if (", Steps, " > 1 || ", Steps, " < -1) {")});
    for (const std::string &Write : assignments(Of, Of.AtTop))
      Text.push_back(cat("    ", Write, ";"));
    Text.emplace_back("  }");
    return Text;
  }

  static Expr parameterFor(const Variant &Of, Expr Cell) {
    const size_t Number =
        std::ranges::find(Of.Parameters, Cell) - Of.Parameters.begin();
    return ir::parameter(Number, Of.Region.Parameters[Number].ValueType);
  }

  /// A step that is only replayed needs just those that its skips use.
  void addParameters(const Variant &Of, bool InReplay, Lines &Text) {
    std::vector<Expr> Values;
    for (const Skip &Each : Of.Skips) {
      Values.push_back(Each.Value);
      for (const WriteBack &Write : Each.Writes)
        Values.push_back(Write.Value);
    }
    std::set<int64_t> Replayed;
    for (Expr Part : ir::nodesOf(Values))
      if (Part->Kind == Op::Parameter)
        Replayed.insert(Part->Number);
    Names.Uncertain = &Of.Uncertain;
    for (size_t Number = 0; Number < Of.Parameters.size(); ++Number) {
      if (InReplay && !Replayed.contains(Number))
        continue;
      const Type T = Of.Region.Parameters[Number].ValueType;
      Text.push_back(cat(
          "  ", In, "[", Number, "]", memberFor(T), " = ",
          isInteger(T) && (File.IsCxx || T == Type::U64) ? "(long long)" : "",
          Names.value(Of.Parameters[Number]), ";"));
    }
  }

  /// Tells the log, unless the variant that applies has declined.
  std::string noteMissingVariant() const {
    Lines Untried;
    for (size_t Number = 0; Number < Site.Variants.size(); ++Number)
      Untried.push_back(cat("!", visit(Number), "[0]"));
    return cat("  if (", ir::join(Untried, " && "), ") ",
               Into.Regions[FirstRegion].Symbol, "(", visit(0), ", 0, 0);");
  }

  Lines topOfStep() {
    Names.Offset = Site.Body.Text.Begin;
    Names.Where = Site.Variants[0].Region.Where;
    Lines Text = {Checks + " = 0;"};
    std::set<std::string> Sizes;
    const char *Else = "";
    for (size_t Number = 0; Number < Site.Variants.size(); ++Number) {
      const Variant &Each = Site.Variants[Number];
      if (!Each.Replays)
        continue;
      Text.push_back(cat(Else, "if (", Ran, " == ", Number + 1, " && --", Steps,
                         " > 0) {"));
      addParameters(Each, true, Text);
      Else = "} else ";
    }
    for (size_t Number = 0; Number < Site.Variants.size(); ++Number) {
      const Variant &Each = Site.Variants[Number];
      Lines Body, Tests = {cat("!", visit(Number), "[0]")};
      if (Each.Replays)
        Body.push_back(cat("  stencilc_hold(", visit(Number), ");"));
      addParameters(Each, false, Body);
      for (Expr Symbol : Each.Parameters)
        Sizes.insert(Names.sizeCheck(Symbol));
      // The loop itself may test them in another order.
      Names.Uncertain = nullptr;
      for (Expr Test : Each.Conditions)
        Tests.push_back(spell(
                            Test,
                            [&](Expr Leaf) {
                              return cat("(", ir::spelling(Leaf->ValueType),
                                         ")", Names.value(Leaf));
                            },
                            Names.Where) +
                        " != 0");
      Tests.insert(Tests.begin(), Names.Imports.begin(), Names.Imports.end());
      Tests.insert(Tests.begin(), Into.Preconditions.begin(),
                   Into.Preconditions.end());
      Text.push_back(cat(Else, "if (", ir::join(Tests, " && "), ") {"));
      append(Text, Body);
      append(Text, Each.CallsLate
                       ? Lines{cat("  ", Ran, " = -", Number + 1, ";")}
                       : call(Number));
      if (!Each.AtTop.empty())
        append(Text, catchUp(Number));
      Else = "} else ";
    }
    Text.insert(Text.end(), {"} else {", cat("  ", Ran, " = 0;")});
    if (!Site.Variants[0].Conditions.empty() || !Names.Imports.empty() ||
        !Into.Preconditions.empty())
      Text.push_back(noteMissingVariant());
    Text.emplace_back("}");
    // Code that ran as written may have freed the page.
    if (Names.UsesKnownPage)
      Text.insert(Text.begin(), Names.KnownPage + " = 0;");
    Sizes.erase("");
    if (!Sizes.empty())
      Text.insert(Text.begin(), cat("(void)sizeof(char[",
                                    ir::join(Sizes, " && "), " ? 1 : -1]);"));
    return Text;
  }

  /// What follows a statement that ran as written. `Result` names the value of
  /// one that is an expression.
  std::string verification(const Skips &All, const std::string &Result = "") {
    std::string Text;
    for (const auto &[Number, Each] : All) {
      const Variant &Of = Site.Variants[Number];
      Names.Uncertain = &Of.Uncertain;
      Lines Parts;
      for (const auto &[Cell, Value] : Each->Writes)
        Parts.push_back(comparison(Number, nameOf(Table, Cell),
                                   Table.symbol(Cell)->ValueType,
                                   Names.value(Cell), Value));
      if (Each->Value)
        append(Parts, {comparison(Number, cat("line-", Each->Where.Line),
                                  Each->Value->ValueType, Result, Each->Value),
                       cat(Result, " = (", Each->Place.TypeName, ")",
                           valueOf(Each->Value), ";")});
      for (const std::string &Write : assignments(Of, Each->Writes))
        Parts.push_back(Write + ";");
      if (Expr Ends = Each->EndsSweeps) {
        const std::string Call = cat("stencilc_swept(", visit(Number), ");");
        Parts.push_back(
            ir::constantOf(Ends).value_or(0)
                ? Call
                : cat("if (", valueOf(Ends), " != 0) { ", Call, " }"));
      }
      if (!Parts.empty())
        Text += cat(" if (", Checks, " == ", Number + 1, ") { ",
                    ir::join(Parts, " "), " }");
    }
    return Text;
  }

  /// The expression that tells the runtime that the scalars have caught up.
  std::string resume(size_t Number) const {
    const std::string Call = cat("stencilc_resume(", visit(Number), ")");
    return Site.Variants[Number].Replays
               ? cat("(", Steps, " == 1 ? ", Call, " : (void)0)")
               : Call;
  }

  void skipStatement(const Skips &All) {
    Lines Text;
    for (const auto &[Number, Each] : All)
      if (Site.Variants[Number].CallsLate &&
          Each == &Site.Variants[Number].Skips[0]) {
        Text.push_back(cat("if (", Ran, " == -", Number + 1, ") {"));
        append(Text, call(Number));
        Text.emplace_back("}");
      }
    const char *Else = "";
    for (const auto &[Number, Each] : All) {
      Names.Offset = Each->Place.Text.Begin;
      Names.Where = Each->Where;
      Text.push_back(cat(Else, "if (", Ran, " == ", Number + 1, ") {"));
      for (const std::string &Write :
           assignments(Site.Variants[Number], Each->Writes))
        Text.push_back(cat("  ", Write, ";"));
      if (Each->IsLast)
        Text.push_back(cat("  ", resume(Number), ";"));
      Else = "} else ";
    }
    // The inner braces keep the call from seeming to be in the sweep's loop.
    const std::string After = verification(All);
    Text.emplace_back(After.empty() ? "} else {" : "} else { {");
    wrap(All[0].second->Place, Text);
    Into.Edits.back().Text += After.empty() ? "}" : After + " }}";
  }

  void skipExpression(const Skips &All) {
    const frontend::Site &Place = All[0].second->Place;
    const std::string Cast = "(" + Place.TypeName + ")";
    std::string Text = Cast + "(";
    for (const auto &[Number, Each] : All) {
      Names.Offset = Place.Text.Begin;
      Names.Where = Each->Where;
      Lines Parts = assignments(Site.Variants[Number], Each->Writes);
      if (Each->IsLast)
        Parts.push_back(resume(Number));
      Parts.push_back(Cast + (Each->Value ? valueOf(Each->Value) : "0"));
      Text += cat(Ran, " == ", Number + 1, " ? (", ir::join(Parts), ") : ");
    }
    std::string Open, Close;
    if (const std::string After = verification(All, "stencilc_result");
        !After.empty()) {
      const bool Yields = Place.TypeName != "void";
      Open = cat("__extension__({ ",
                 Yields ? Place.TypeName + " stencilc_result = " : "");
      Close = cat(";", After, Yields ? " stencilc_result;" : "", " })");
    }
    Into.Edits.push_back({Place.Text.Begin, 0, cat(Text, Open, Cast, "(")});
    Into.Edits.push_back({Place.Text.End, 0, cat(")", Close, ")")});
  }

  const Model &Site;
  const Symbols &Table;
  const ParsedFile &File;
  MarkedLoop &Into;
  Speller Names;
  size_t FirstRegion;
  std::string In, Out, Ran, Checks, Steps, Visit;
};

} // namespace

void addCallSite(const Model &Site, const std::string &Identity,
                 const std::vector<Declaration> &Locals, const Symbols &Table,
                 const ParsedFile &File, MarkedLoop &Into) {
  CallSiteWriter(Site, Locals, Table, File, Into).write(Identity);
}

} // namespace stencilc::frontend
