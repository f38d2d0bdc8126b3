#include "frontend/rewrite/Spelling.h"

#include "frontend/eval/Names.h"
#include "ir/Text.h"

#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace stencilc::frontend {

using Form = Symbol::Form;
using ir::cat;

std::string uniqueName(const std::string &Prefix, const std::string &Content) {
  return cat(Prefix, "_", std::hex, llvm::xxh3_64bits(Content) >> 16);
}

std::string spell(Expr E, const std::function<std::string(Expr)> &Leaf) {
  std::vector<std::string> Of;
  Of.reserve(E->Operands.size());
  for (Expr Operand : E->Operands)
    Of.push_back(spell(Operand, Leaf));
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
  case Op::Parameter:
  case Op::Reduced:
    return Leaf(E);
  case Op::Convert:
    return cat("(", T, ")", Of[0]);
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

bool Speller::isVisible(const Variable &Var) const {
  return !Var.Spelling.empty() && Var.Scope.holds(Offset) &&
         (Var.Spelling.starts_with("::") ||
          std::ranges::none_of(Locals, [&](const Declaration &Other) {
            return Other.Name == Var.Name && Other.Scope.holds(Offset) &&
                   Other.Scope.Begin > Var.Scope.Begin;
          }));
}

/// A variable at file scope that has no name here is reached through a function
/// at the end of its file, or by its name for the linker.
std::string Speller::globalAddress(const Variable &Var) {
  if (Var.GlobalName.empty() || Var.IsReference)
    refuse("hidden-variable", Where, "'" + Var.Name + "' cannot be named here");
  const bool IsOurs = !Var.Spelling.empty() || Var.StaticIn == File.Path;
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
  const AccessPath Path = pathOf(Table, Symbol);
  const auto Object = Path.Of && Path.Nameable ? lvalue(S.Root) : std::nullopt;
  const Variable *Var = Table.variableOf(S.Root);
  const bool ThroughReference =
      Table.symbol(S.Root, Form::Cell) && Var && Var->IsReference;
  if (!Object || (ThroughReference && !Path.Suffix.starts_with("[0]")))
    return std::nullopt;
  return withSuffix(*Object, Path.Suffix, ThroughReference);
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
  if (S.Kind == Form::Member)
    return cat("(", address(S.Root), " + ", S.Offset, ")");
  return globalAddress(*Var);
}

std::string Speller::storage(Expr Cell) {
  if (const auto Named = lvalue(Cell))
    return *Named;
  const Symbol &S = *Table.symbol(Cell);
  const std::string Alias =
      cat("stencilc_alias_", static_cast<int>(S.ValueType));
  Into.Declarations.insert(cat("typedef ", ir::spelling(S.ValueType), " ",
                               Alias, " __attribute__((__may_alias__));\n"));
  return cat("*(", Alias, " *)(", address(S.Root), " + ", S.Offset, ")");
}

std::string Speller::value(Expr Symbol) {
  std::string Text =
      Table.isPointer(Symbol) ? address(Symbol) : storage(Symbol);
  for (Expr Root = Table.symbol(Symbol)->Root; Root;
       Root = Table.symbol(Root)->Root) {
    const Variable *Var = Table.variableOf(Root);
    if (Table.symbol(Root, Form::Cell) &&
        !(Var && (Var->IsReference || Var->Spelling == "this")))
      Text = cat("(", storage(Root), " ? ", Text, " : 0)");
  }
  return Text;
}

std::string Speller::assignment(Expr Cell, const std::string &Value,
                                Type ValueType) {
  const std::string Target = storage(Cell);
  const char *Cast = ir::spelling(Cell->ValueType);
  if (!Table.isPointer(Cell))
    return cat(Target, " = (", File.IsCxx ? "__typeof__(" + Target + ")" : Cast,
               ")", Value);
  return cat(Target, " = ", File.IsCxx ? "(__typeof__(" + Target + "))" : "",
             ValueType == Type::Pointer ? "" : "(void *)", Value);
}

std::string Speller::sizeCheck(Expr Symbol) {
  const auto Named = lvalue(Symbol);
  const Variable *Var = Table.variableOf(Symbol);
  if (!Named || (Var && Var->IsReference))
    return "";
  if (!Table.isPointer(Symbol))
    return cat("sizeof(", *Named, ") == ", sizeOf(Symbol->ValueType));
  const Layout *Pointee = pointeeOf(Table, Symbol);
  if (!Pointee || Pointee->Size == 0)
    return "";
  return cat("sizeof(", Table.symbol(Symbol, Form::Cell) ? "*" : "", *Named,
             ") == ", Pointee->Size);
}

} // namespace stencilc::frontend
