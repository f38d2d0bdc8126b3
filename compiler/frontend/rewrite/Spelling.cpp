#include "frontend/rewrite/Spelling.h"

#include "frontend/eval/Names.h"
#include "ir/Text.h"

#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>

namespace stencilc::frontend {

using Form = Symbol::Form;
using ir::cat;

std::string uniqueName(const std::string &Prefix, const std::string &Content) {
  constexpr int Digits = 10;
  return cat(Prefix, "_", std::hex, std::setfill('0'), std::setw(Digits),
             llvm::xxh3_64bits(Content) >> (64 - 4 * Digits));
}

namespace {

std::string spellNode(Expr E, const std::vector<std::string> &Of) {
  const char *T = ir::spelling(E->ValueType);
  switch (E->Kind) {
  case Op::Integer:
    if (E->ValueType == Type::I32 && E->Number >= 0)
      return cat(E->Number);
    return cat("(", T, ")", static_cast<uint64_t>(E->Number), "ULL");
  case Op::Real:
    if (std::isnan(E->RealValue))
      return cat("(", T, ")__builtin_nan(\"\")");
    if (std::isinf(E->RealValue))
      return cat("(", T, E->RealValue < 0 ? ")-" : ")", "__builtin_inf()");
    return cat("(", T, ")", std::scientific, std::setprecision(17),
               E->RealValue);
  case Op::Convert:
    return cat("(", T, ")(", Of[0], ")");
  case Op::Select:
    return cat("(", Of[0], " != 0 ? ", Of[1], " : ", Of[2], ")");
  case Op::Call:
    return cat("__builtin_", E->Callee, "(", ir::join(Of), ")");
  case Op::Not:
    return cat("(", Of[0], " == 0)");
  default:
    return Of.size() == 1
               ? cat("(", ir::spelling(E->Kind), Of[0], ")")
               : cat("(", Of[0], " ", ir::spelling(E->Kind), " ", Of[1], ")");
  }
}

/// Writes an expression as nested statement expressions. Only the chosen arm of
/// a selection is evaluated, so each arm has its own.
class ExpressionWriter {
public:
  ExpressionWriter(Expr Root, const std::function<std::string(Expr)> &Leaf,
                   const ir::Location &Where)
      : Leaf(Leaf), Where(Where) {
    for (Expr Part : ir::nodesOf({Root}))
      for (Expr Operand : Part->Operands)
        ++Uses[Operand];
  }

  std::string scope(Expr E) {
    const auto Outer = Named;
    std::string Declarations;
    const std::string Value = write(E, Declarations);
    Named = Outer;
    return Declarations.empty()
               ? Value
               : cat("__extension__({ ", Declarations, Value, "; })");
  }

private:
  /// The parts that are evaluated whenever `E` is, as far as its first tests.
  ExprSet unconditional(Expr E) const {
    ExprSet Found;
    for (std::vector Pending = {E}; !Pending.empty();) {
      Expr Part = Pending.back();
      Pending.pop_back();
      if (!Named.contains(Part) && Found.insert(Part).second)
        Pending.insert(Pending.end(), Part->Operands.begin(),
                       Part->Kind == Op::Select ? Part->Operands.begin() + 1
                                                : Part->Operands.end());
    }
    return Found;
  }

  std::string write(Expr E, std::string &Declarations) {
    constexpr size_t Longest = 1 << 13;
    if (Named.contains(E))
      return Named[E];
    if (E->Kind == Op::Parameter || E->Kind == Op::Reduced)
      return Leaf(E);
    if (++Written > Longest)
      refuse("limit", Where, "a scalar has too long a formula to write out");
    std::vector<std::string> Of;
    if (E->Kind == Op::Select) {
      Of.push_back(write(E->Operands[0], Declarations));
      const ExprSet Other = unconditional(E->Operands[2]);
      for (Expr Part : unconditional(E->Operands[1]))
        if (Other.contains(Part) && Uses[Part] > 1)
          write(Part, Declarations);
      Of.insert(Of.end(), {scope(E->Operands[1]), scope(E->Operands[2])});
    } else {
      for (Expr Operand : E->Operands)
        Of.push_back(write(Operand, Declarations));
    }
    std::string Text = spellNode(E, Of);
    // A product in a statement of its own is fused only where any may be.
    if (Of.empty() ||
        (Uses[E] < 2 && !(E->Kind == Op::Multiply && isReal(E->ValueType))))
      return Text;
    Named[E] = cat("stencilc_part", ++Declared);
    Declarations += cat("const ", ir::spelling(E->ValueType), " ", Named[E],
                        " = ", Text, "; ");
    return Named[E];
  }

  const std::function<std::string(Expr)> &Leaf;
  const ir::Location &Where;
  std::map<Expr, int, ir::ById> Uses;
  std::map<Expr, std::string, ir::ById> Named;
  size_t Written = 0, Declared = 0;
};

/// The words of generated text, outside its comments.
std::vector<std::string> identifiersIn(std::string Text) {
  for (size_t Open = Text.find("/*"); Open != std::string::npos;
       Open = Text.find("/*", Open))
    Text.replace(Open, Text.find("*/", Open) + 2 - Open, " ");
  std::vector<std::string> Words(1);
  for (const char C : Text + " ")
    if (std::isalnum(static_cast<unsigned char>(C)) || C == '_' || C == '$' ||
        C & 0x80)
      Words.back() += C;
    else if (!Words.back().empty())
      Words.emplace_back();
  return Words;
}

} // namespace

std::string spell(Expr E, const std::function<std::string(Expr)> &Leaf,
                  const ir::Location &Where) {
  return ExpressionWriter(E, Leaf, Where).scope(E);
}

bool Speller::isMacro(const std::string &Name, size_t At) const {
  return std::ranges::any_of(Locals, [&](const Declaration &Each) {
    return Each.IsMacro && Each.Name == Name && Each.Scope.holds(At);
  });
}

void Speller::checkMacros(const std::string &Text, size_t At) const {
  const std::vector<std::string> Words = identifiersIn(Text);
  // Clang writes `bool` only where the macro stands for that type.
  for (const std::string &Word : std::set(Words.begin(), Words.end()))
    if (Word != "bool" && isMacro(Word, At))
      refuse("hidden-variable", Where,
             "the macro '" + Word +
                 "' would change the code that is added here");
}

bool Speller::isVisible(const Variable &Var) const {
  return !Var.Spelling.empty() && Var.Scope.holds(Offset) &&
         !isMacro(Var.Name, Offset) &&
         (Var.Spelling.starts_with("::") ||
          std::ranges::none_of(Locals, [&](const Declaration &Other) {
            return !Other.IsMacro && Other.Name == Var.Name &&
                   Other.Scope.holds(Offset) &&
                   Other.Scope.Begin > Var.Scope.Begin;
          }));
}

/// A variable at file scope that has no name here is reached through a function
/// at the end of its file, or by its name for the linker.
std::string Speller::globalAddress(const Variable &Var) {
  if (Var.GlobalName.empty() || Var.IsReference)
    refuse("hidden-variable", Where, "'" + Var.Name + "' cannot be named here");
  const bool IsOurs =
      Var.StaticIn.empty()
          ? !Var.Spelling.empty() && !isMacro(Var.Name, File.Text.size())
          : Var.StaticIn == File.Path;
  if (!IsOurs && Var.StaticIn.empty()) {
    const std::string Alias = uniqueName("stencilc_global", Var.GlobalName);
    Into.Declarations.insert(
        cat("extern char ", Alias, "[] __asm__(\"", Var.GlobalName, "\");\n"));
    return Alias;
  }
  const std::string Getter =
      uniqueName("stencilc_address", Var.StaticIn + " " + Var.GlobalName);
  const std::string Body =
      cat("(void) { return (char *)&",
          Var.Spelling.empty() ? Var.GlobalName : Var.Spelling, "; }\n");
  if (IsOurs) {
    checkMacros(Body, File.Text.size());
    Into.Declarations.insert(cat("static char *", Getter, "(void);\n"));
    Into.Definitions.insert(cat("static char *", Getter, Body));
  } else {
    const std::string Head = cat("__attribute__((__weak__)) char *", Getter);
    Into.Declarations.insert(Head + "(void);\n");
    Into.Exports[Var.StaticIn].insert(
        cat("#ifdef __cplusplus\nextern \"C\"\n#endif\n", Head,
            "(void);\nchar *", Getter, Body));
    Imports.insert(Getter);
  }
  return Getter + "()";
}

std::optional<std::string> Speller::lvalue(Expr Symbol) {
  const frontend::Symbol &S = *Table.symbol(Symbol);
  if (S.Kind == Form::Address)
    return isVisible(*S.Var) ? std::optional(S.Var->Spelling) : std::nullopt;
  if (S.Kind == Form::Held)
    return std::nullopt;
  const AccessPath Path = pathOf(Table, Symbol);
  const bool Nameable =
      Path.Of && Path.Nameable &&
      std::ranges::none_of(identifiersIn(Path.Suffix), [&](const auto &Name) {
        return isMacro(Name, Offset);
      });
  const auto Object = Nameable ? lvalue(S.Root) : std::nullopt;
  const Variable *Var = Table.variableOf(S.Root);
  const bool ThroughReference =
      Table.symbol(S.Root, Form::Cell) && Var && Var->IsReference;
  if (!Object || (ThroughReference && !Path.Suffix.starts_with("[0]")))
    return std::nullopt;
  return withSuffix(*Object, Path.Suffix, ThroughReference);
}

/// Before a member is reached by its offset. A lambda's captures are written
/// out, so that every compiler puts them in Clang's order.
void Speller::fixLayouts(Expr Symbol) {
  for (const Layout *Record : pathOf(Table, Symbol).Records) {
    if (!Record->CaptureList)
      continue;
    if (Record->CaptureList->empty())
      refuse("hidden-variable", Where,
             "a lambda holds its own copy of a variable, and does not list "
             "all its captures");
    const auto [Begin, End] = Record->CaptureDefault;
    Captures.insert({Begin, {Begin, End - Begin, *Record->CaptureList}});
  }
}

/// The `char *` that a root stands for.
std::string Speller::address(Expr Root) {
  const Symbol &S = *Table.symbol(Root);
  const auto Named = lvalue(Root);
  const Variable *Var = Table.variableOf(Root);
  if (S.Kind == Form::Cell && !(Var && Var->IsReference))
    return "(char *)" + storage(Root);
  if (Named)
    return cat("(char *)", File.IsCxx ? "__builtin_addressof(" : "&(", *Named,
               ")");
  if (S.Kind != Form::Member)
    return globalAddress(*Var);
  fixLayouts(Root);
  return cat("(", address(S.Root), " + ", S.Offset, ")");
}

std::string Speller::storage(Expr Cell) {
  if (const auto Named = lvalue(Cell))
    return *Named;
  const Symbol &S = *Table.symbol(Cell);
  const std::string Alias =
      cat("stencilc_alias_", static_cast<int>(S.ValueType));
  Into.Declarations.insert(cat("typedef ", ir::spelling(S.ValueType), " ",
                               Alias, " __attribute__((__may_alias__));\n"));
  if (S.Kind == Form::Held)
    return cat("*(", Alias, " *)", integerAddress(Cell));
  fixLayouts(Cell);
  return cat("*(", Alias, " *)(", address(S.Root), " + ", S.Offset, ")");
}

/// As an integer, since arithmetic on a pointer to nothing is undefined.
std::string Speller::integerAddress(Expr Scalar) {
  if (const Symbol *Held = Table.symbol(Scalar, Form::Held))
    return spell(
        Held->Root,
        [&](Expr Leaf) {
          return cat("(", ir::spelling(Leaf->ValueType), ")(", value(Leaf),
                     ")");
        },
        Where);
  const auto [Pointer, Bytes] = Table.outermost(Scalar);
  return cat("(long long)", address(Pointer), Bytes ? cat(" + ", Bytes) : "");
}

/// The tests that a symbol's memory exists, and that of the pointers before it.
void Speller::addExistence(Expr Symbol, std::vector<std::string> &Tests) {
  const frontend::Symbol &S = *Table.symbol(Symbol);
  if (S.Root && S.Kind != Form::Held)
    addExistence(S.Root, Tests);
  const bool IsIndirect = S.Kind == Form::Held ||
                          (S.Kind == Form::Cell && !Table.variableOf(Symbol));
  if (!IsIndirect || (Uncertain && !Uncertain->contains(Symbol)))
    return;
  UsesKnownPage = true;
  Into.Declarations.insert("int stencilc_exists(long long *, long long);\n");
  Tests.push_back(
      cat("stencilc_exists(&", KnownPage, ", ", integerAddress(Symbol), ")"));
}

std::string Speller::value(Expr Symbol) {
  std::vector<std::string> Tests;
  addExistence(Symbol, Tests);
  const bool IsAddress =
      Table.isPointer(Symbol) && !Table.symbol(Symbol, Form::Held);
  const std::string Text = IsAddress ? address(Symbol) : storage(Symbol);
  return Tests.empty()
             ? Text
             : cat("(", ir::join(Tests, " && "), " ? ", Text, " : 0)");
}

std::string Speller::assignment(Expr Cell, const std::string &Value,
                                Type ValueType) {
  const std::string Target = storage(Cell);
  const char *Cast = ir::spelling(Cell->ValueType);
  const std::string Converted =
      !Table.isPointer(Cell)
          ? cat("(", File.IsCxx ? "__typeof__(" + Target + ")" : Cast, ")",
                Value)
          : cat(File.IsCxx ? "(__typeof__(" + Target + "))" : "",
                ValueType == Type::Pointer ? "" : "(void *)", Value);
  std::vector<std::string> Tests;
  addExistence(Cell, Tests);
  if (Tests.empty())
    return cat(Target, " = ", Converted);
  // The loop may not have stored to it, and then it need not be writable.
  return cat("__extension__({ __typeof__(", Target,
             ") stencilc_new = ", Converted, "; if (", ir::join(Tests, " && "),
             " && __builtin_memcmp(&(", Target,
             "), &stencilc_new, sizeof stencilc_new) != 0) ", Target,
             " = stencilc_new; })");
}

std::string Speller::sizeCheck(Expr Symbol) {
  const auto Named = lvalue(Symbol);
  const Variable *Var = Table.variableOf(Symbol);
  if (!Named) {
    // A member that is reached by its offset needs its object's layout.
    Expr Root = Table.outermost(Symbol).first;
    return Root != Symbol ? sizeCheck(Root) : "";
  }
  if (Var && Var->IsReference) {
    const Layout *Object = pointeeOf(Table, Symbol);
    return Table.symbol(Symbol, Form::Cell) && Object && Object->Size
               ? cat("sizeof(", *Named, ") == ", Object->Size)
               : "";
  }
  if (!Table.isPointer(Symbol))
    return cat("sizeof(", *Named, ") == ", sizeOf(Symbol->ValueType));
  const Layout *Pointee = pointeeOf(Table, Symbol);
  if (!Pointee || Pointee->Size == 0)
    return "";
  return cat("sizeof(", Table.symbol(Symbol, Form::Cell) ? "*" : "", *Named,
             ") == ", Pointee->Size);
}

} // namespace stencilc::frontend
