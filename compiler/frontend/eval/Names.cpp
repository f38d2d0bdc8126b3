#include "frontend/eval/Names.h"

#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

using Form = Symbol::Form;

const Layout *pointeeOf(const SymbolTable &Symbols, Expr Root) {
  const Symbol *S = Symbols.symbol(Root);
  if (!S || S->Kind != Form::Scalar)
    return S ? S->TypeLayout : nullptr;
  const Layout *Pointer = pathOf(Symbols, Root).TypeLayout;
  return Pointer ? Pointer->Inner : nullptr;
}

/// An empty class may share its address with a member that follows or precedes.
static bool isEmpty(const Layout &Object) {
  return Object.Kind == Layout::Form::Record &&
         std::ranges::all_of(Object.Fields, [](const Layout::Field &Each) {
           return isEmpty(*Each.TypeLayout);
         });
}

AccessPath pathOf(const SymbolTable &Symbols, Expr ScalarOrMember) {
  const Symbol &S = *Symbols.symbol(ScalarOrMember);
  AccessPath Route;
  const Layout *At = pointeeOf(Symbols, S.Root);
  int64_t Offset = S.Offset;
  const auto Index = [&](const Layout *Element) {
    if (!Element || (Element->Size == 0 && Offset != 0))
      return At = nullptr;
    const int64_t Size = std::max<int64_t>(Element->Size, 1);
    const int64_t Rest = (Offset % Size + Size) % Size;
    Route.Suffix += ir::cat("[", (Offset - Rest) / Size, "]");
    Route.LastField.clear();
    Offset = Rest;
    return At = Element;
  };
  if (Symbols.symbol(S.Root, Form::Scalar))
    Index(At);
  while (At && At->Kind != Layout::Form::Scalar &&
         !(S.Kind == Form::Member && Offset == 0 && !Route.LastField.empty() &&
           At->Kind == Layout::Form::Array)) {
    if (At->Kind == Layout::Form::Array) {
      Index(At->Inner);
      continue;
    }
    const Layout::Field *Holder = nullptr;
    for (const Layout::Field &Field : At->Fields)
      if (Field.Offset <= Offset && !isEmpty(*Field.TypeLayout) &&
          (Offset < Field.Offset + Field.TypeLayout->Size ||
           Field.TypeLayout->Size == 0))
        Holder = &Field;
    if (!Holder)
      return {};
    Route.Suffix += Holder->Name.empty() ? "" : "." + Holder->Name;
    Route.LastField = Holder->Name;
    Route.Records.push_back(At);
    Route.Nameable &= Holder->Nameable;
    Offset -= Holder->Offset;
    At = Holder->TypeLayout;
  }
  if (!At || Offset != 0 ||
      (S.Kind == Form::Scalar && At->Scalar != S.ValueType))
    return {};
  Route.TypeLayout = At;
  return Route;
}

std::string withSuffix(const std::string &Object, const std::string &Suffix,
                       bool IsReference) {
  if (IsReference && Suffix.starts_with("[0]"))
    return Object + Suffix.substr(3);
  return Suffix.starts_with("[0].") ? Object + "->" + Suffix.substr(4)
                                    : Object + Suffix;
}

std::string nameOf(const SymbolTable &Symbols, Expr E) {
  const Symbol *S = Symbols.symbol(E);
  if (!S || S->Kind == Form::InvariantLoad) {
    Expr Root = S || E->Kind == Op::Lookup
                    ? Symbols.rooted(S ? S->Root : E->Operands[0]).Root
                    : nullptr;
    return Root ? nameOf(Symbols, Root) + "[]" : "a value";
  }
  if (S->Kind == Form::Address)
    return S->Var->Name;
  if (S->Kind != Form::Scalar && S->Kind != Form::Member)
    return S->Root ? nameOf(Symbols, S->Root) : "a value";
  const AccessPath Path = pathOf(Symbols, E);
  const Variable *Var = Symbols.variableOf(S->Root);
  std::string Name =
      withSuffix(nameOf(Symbols, S->Root),
                 Path.TypeLayout ? Path.Suffix : ir::cat("+", S->Offset),
                 Var && Var->IsReference);
  // The library's own members mean nothing to the user.
  return Name.substr(0, std::min(Name.find("._M_"), Name.find("->_M_")));
}

} // namespace stencilc::frontend
