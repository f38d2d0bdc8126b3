#include "frontend/rewrite/Spelling.h"

#include "frontend/eval/Names.h"
#include "frontend/rewrite/Linkage.h"
#include "frontend/source/LocalStatics.h"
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

std::string spellNode(Expr E, const std::vector<std::string> &Operands) {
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
    return cat("(", T, ")(", Operands[0], ")");
  case Op::Select:
    return cat("(", Operands[0], " != 0 ? ", Operands[1], " : ", Operands[2],
               ")");
  case Op::Call:
    return cat("__builtin_", E->Callee, "(", ir::join(Operands), ")");
  case Op::Not:
    return cat("(", Operands[0], " == 0)");
  default:
    return Operands.size() == 1
               ? cat("(", ir::spelling(E->Kind), Operands[0], ")")
               : cat("(", Operands[0], " ", ir::spelling(E->Kind), " ",
                     Operands[1], ")");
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
  /// The parts that are evaluated whenever `E` is: all but the arms of
  /// selections.
  ExprSet unconditional(Expr E) const {
    ExprSet Parts;
    for (std::vector Pending = {E}; !Pending.empty();) {
      Expr Part = Pending.back();
      Pending.pop_back();
      if (!Named.contains(Part) && Parts.insert(Part).second)
        Pending.insert(Pending.end(), Part->Operands.begin(),
                       Part->Kind == Op::Select ? Part->Operands.begin() + 1
                                                : Part->Operands.end());
    }
    return Parts;
  }

  std::string write(Expr E, std::string &Declarations) {
    constexpr size_t Longest = 1 << 13;
    if (Named.contains(E))
      return Named[E];
    if (E->Kind == Op::Parameter || E->Kind == Op::Reduced)
      return Leaf(E);
    if (++Written > Longest)
      refuse(Obstacle::LongStep, Where,
             "a scalar has too long a formula to write out");
    if (isPartOfComplex(E))
      refuse(Obstacle::UnsupportedType, Where,
             "a sweep leaves the result of complex arithmetic in a scalar");
    std::vector<std::string> Operands;
    if (E->Kind == Op::Select) {
      Operands.push_back(write(E->Operands[0], Declarations));
      const ExprSet Other = unconditional(E->Operands[2]);
      for (Expr Part : unconditional(E->Operands[1]))
        if (Other.contains(Part) && Uses[Part] > 1)
          write(Part, Declarations);
      Operands.insert(Operands.end(),
                      {scope(E->Operands[1]), scope(E->Operands[2])});
    } else {
      for (Expr Operand : E->Operands)
        Operands.push_back(write(Operand, Declarations));
    }
    std::string Text = spellNode(E, Operands);
    // A product gets a statement of its own, so that the compiler contracts it
    // with a sum only if its flags allow that across statements.
    if (Operands.empty() ||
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
      refuse(Obstacle::HidingMacro, Where,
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

/// A function's static variable has no name outside its block. So a pointer to
/// it is declared there, in a section of its own, whose bounds the linker
/// names.
std::string Speller::localStaticAddress(const Variable &Var, size_t End) {
  const bool IsOurs = Var.StaticIn == File.Path;
  const std::string Section =
      uniqueName("stencilc_static", cat(IsOurs ? File.Identity : Var.StaticIn,
                                        " ", Var.GlobalName));
  const Edit Pointer = {End, 0,
                        cat(" static const volatile void *const ", Section,
                            " __attribute__((__used__, __section__(\"", Section,
                            "\"))) = &", Var.Name, ";")};
  if (IsOurs)
    Into.Edits.push_back(Pointer);
  else
    Into.Exports[Var.StaticIn].insert(Pointer);
  for (const char *Bound : {"__start_", "__stop_"})
    Into.Declarations.insert(cat("extern char *const ", Bound, Section,
                                 "[] __attribute__((__weak__, "
                                 "__visibility__(\"hidden\")));\n"));
  Imports.insert(cat("(unsigned long)__stop_", Section,
                     " - (unsigned long)__start_", Section,
                     " == sizeof(char *)"));
  return cat("__start_", Section, "[0]");
}

/// See `Variable::InitialisedAt`. A second static variable sets the pointer, so
/// that happens once.
std::string Speller::initialisedAddress(const Variable &Var) {
  const std::string Pointer =
      uniqueName("stencilc_initialised",
                 cat(File.Identity, " ", Var.Name, "@", *Var.InitialisedAt));
  Into.Declarations.insert(cat("static const volatile void *", Pointer, ";\n"));
  Into.Edits.push_back(
      {*Var.InitialisedAt, 0,
       cat(" static const bool ", Pointer,
           "_once __attribute__((__unused__)) = (__atomic_store_n(&", Pointer,
           ", __builtin_addressof(", Var.Name, "), ", __ATOMIC_RELEASE,
           "), true);")});
  return cat("(char *)__atomic_load_n(&", Pointer, ", ", __ATOMIC_ACQUIRE, ")");
}

/// A variable at file scope that has no name here is reached through a function
/// at the end of its file, or by its name for the linker.
std::string Speller::globalAddress(const Variable &Var) {
  if (Var.Code)
    return codeAddress(Var.GlobalName, Into);
  if (Var.InitialisedAt)
    return initialisedAddress(Var);
  if (const auto End = declarationEndOf(Var); End && !Var.IsReference)
    return localStaticAddress(Var, *End);
  if (Var.GlobalName.empty() || Var.IsReference)
    refuse(Obstacle::HiddenVariable, Where,
           "'" + Var.Name + "' cannot be named here");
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
    const std::string Head = cat(
        "__attribute__((__weak__, __visibility__(\"hidden\"))) char *", Getter);
    Into.Declarations.insert(Head + "(void);\n");
    Into.Exports[Var.StaticIn].insert(
        {SIZE_MAX, 0,
         cat("#ifdef __cplusplus\nextern \"C\"\n#endif\n", Head,
             "(void);\nchar *", Getter, Body)});
    Imports.insert(Getter);
  }
  return Getter + "()";
}

std::optional<std::string> Speller::lvalue(Expr Symbol) {
  const frontend::Symbol &S = *Symbols.symbol(Symbol);
  if (S.Kind == Form::Address)
    return isVisible(*S.Var) ? std::optional(S.Var->Spelling) : std::nullopt;
  if (S.Kind == Form::InvariantLoad)
    return std::nullopt;
  const AccessPath Path = pathOf(Symbols, Symbol);
  const bool Nameable =
      Path.TypeLayout && Path.Nameable &&
      std::ranges::none_of(identifiersIn(Path.Suffix), [&](const auto &Name) {
        return isMacro(Name, Offset);
      });
  const auto Object = Nameable ? lvalue(S.Root) : std::nullopt;
  const Variable *Var = Symbols.variableOf(S.Root);
  const bool ThroughReference =
      Symbols.symbol(S.Root, Form::Scalar) && Var && Var->IsReference;
  if (!Object || (ThroughReference && !Path.Suffix.starts_with("[0]")))
    return std::nullopt;
  return withSuffix(*Object, Path.Suffix, ThroughReference);
}

/// Must be called before a member is reached by its offset. It writes out the
/// capture list of any lambda on the way, so that every compiler lays the
/// closure out as Clang does.
void Speller::fixLayouts(Expr Symbol) {
  for (const Layout *Record : pathOf(Symbols, Symbol).Records) {
    if (!Record->CaptureList)
      continue;
    if (Record->CaptureList->empty())
      refuse(Obstacle::LambdaCapture, Where,
             "a lambda holds its own copy of a variable, and does not list "
             "all its captures");
    const auto [Begin, End] = Record->CaptureDefault;
    Captures.insert({Begin, {Begin, End - Begin, *Record->CaptureList}});
  }
}

/// ISO C converts a pointer to a function only through an integer.
static bool mayPointToCode(const SymbolTable &Symbols, Expr Pointer) {
  const Layout *Pointee = pointeeOf(Symbols, Pointer);
  return Pointee && Pointee->Kind == Layout::Form::Other && Pointee->Size == 0;
}

/// The `char *` that a root stands for.
std::string Speller::address(Expr Root) {
  const Symbol &S = *Symbols.symbol(Root);
  const auto Named = lvalue(Root);
  const Variable *Var = Symbols.variableOf(Root);
  if (S.Kind == Form::Scalar && !(Var && Var->IsReference))
    return (mayPointToCode(Symbols, Root) ? "(char *)(unsigned long)"
                                          : "(char *)") +
           storage(Root);
  if (Named)
    return cat("(char *)", File.IsCxx ? "__builtin_addressof(" : "&(", *Named,
               ")");
  if (S.Kind != Form::Member)
    return globalAddress(*Var);
  fixLayouts(Root);
  return cat("(", address(S.Root), " + ", S.Offset, ")");
}

std::string Speller::storage(Expr Scalar) {
  if (const auto Named = lvalue(Scalar))
    return *Named;
  const Symbol &S = *Symbols.symbol(Scalar);
  const std::string Alias =
      cat("stencilc_alias_", static_cast<int>(S.ValueType));
  Into.Declarations.insert(cat("typedef ", ir::spelling(S.ValueType), " ",
                               Alias, " __attribute__((__may_alias__));\n"));
  if (S.Kind == Form::InvariantLoad)
    return cat("*(", Alias, " *)", integerAddress(Scalar));
  fixLayouts(Scalar);
  return cat("*(", Alias, " *)(", address(S.Root), " + ", S.Offset, ")");
}

/// A scalar's address as an integer, since arithmetic on an invalid pointer is
/// undefined.
std::string Speller::integerAddress(Expr Scalar) {
  if (const Symbol *Load = Symbols.symbol(Scalar, Form::InvariantLoad))
    return spell(
        Load->Root,
        [&](Expr Leaf) {
          return cat("(", ir::spelling(Leaf->ValueType), ")(", value(Leaf),
                     ")");
        },
        Where);
  const auto [Pointer, Bytes] = Symbols.outermost(Scalar);
  return cat("(long long)", address(Pointer), Bytes ? cat(" + ", Bytes) : "");
}

/// Adds the tests that a symbol's memory exists, after those for the pointers
/// that lead to it.
void Speller::addExistence(Expr Symbol, std::vector<std::string> &Tests) {
  const frontend::Symbol &S = *Symbols.symbol(Symbol);
  if (S.Root && S.Kind != Form::InvariantLoad)
    addExistence(S.Root, Tests);
  const bool IsIndirect =
      S.Kind == Form::InvariantLoad ||
      (S.Kind == Form::Scalar && !Symbols.variableOf(Symbol));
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
      Symbols.isPointer(Symbol) && !Symbols.symbol(Symbol, Form::InvariantLoad);
  const std::string Text = IsAddress ? address(Symbol) : storage(Symbol);
  return Tests.empty()
             ? Text
             : cat("(", ir::join(Tests, " && "), " ? ", Text, " : 0)");
}

std::string Speller::assignment(Expr Scalar, const std::string &Value,
                                Type ValueType) {
  const std::string Target = storage(Scalar);
  const char *Cast = ir::spelling(Scalar->ValueType);
  const std::string Converted =
      !Symbols.isPointer(Scalar)
          ? cat("(", File.IsCxx ? "__typeof__(" + Target + ")" : Cast, ")",
                Value)
          : cat(File.IsCxx ? "(__typeof__(" + Target + "))" : "",
                ValueType == Type::Pointer ? "" : "(void *)", Value);
  std::vector<std::string> Tests;
  addExistence(Scalar, Tests);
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
  const Variable *Var = Symbols.variableOf(Symbol);
  if (!Named) {
    // A member that is reached by its offset needs its object's layout.
    Expr Root = Symbols.outermost(Symbol).first;
    return Root != Symbol ? sizeCheck(Root) : "";
  }
  if (Var && Var->IsReference) {
    const Layout *Object = pointeeOf(Symbols, Symbol);
    return Symbols.symbol(Symbol, Form::Scalar) && Object && Object->Size
               ? cat("sizeof(", *Named, ") == ", Object->Size)
               : "";
  }
  if (!Symbols.isPointer(Symbol))
    return cat("sizeof(", *Named, ") == ", sizeOf(Symbol->ValueType));
  const Layout *Pointee = pointeeOf(Symbols, Symbol);
  if (!Pointee || Pointee->Size == 0)
    return "";
  return cat("sizeof(", Symbols.symbol(Symbol, Form::Scalar) ? "*" : "", *Named,
             ") == ", Pointee->Size);
}

} // namespace stencilc::frontend
