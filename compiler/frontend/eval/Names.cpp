#include "frontend/eval/Names.h"

#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

using Form = Symbol::Form;

const Layout *pointeeOf(const Symbols &Table, Expr Root) {
  const Symbol *S = Table.symbol(Root);
  if (!S || S->Kind != Form::Cell)
    return S ? S->Of : nullptr;
  const Layout *Pointer = pathOf(Table, Root).Of;
  return Pointer ? Pointer->Inner : nullptr;
}

/// An empty class may share its address with a member that follows or precedes.
static bool isEmpty(const Layout &Of) {
  return Of.Kind == Layout::Form::Record &&
         std::ranges::all_of(Of.Fields, [](const Layout::Field &Each) {
           return isEmpty(*Each.Of);
         });
}

AccessPath pathOf(const Symbols &Table, Expr CellOrMember) {
  const Symbol &S = *Table.symbol(CellOrMember);
  AccessPath Found;
  const Layout *At = pointeeOf(Table, S.Root);
  int64_t Offset = S.Offset;
  const auto Index = [&](const Layout *Element) {
    if (!Element || (Element->Size == 0 && Offset != 0))
      return At = nullptr;
    const int64_t Size = std::max<int64_t>(Element->Size, 1);
    const int64_t Rest = (Offset % Size + Size) % Size;
    Found.Suffix += ir::cat("[", (Offset - Rest) / Size, "]");
    Found.LastField.clear();
    Offset = Rest;
    return At = Element;
  };
  if (Table.symbol(S.Root, Form::Cell))
    Index(At);
  while (At && At->Kind != Layout::Form::Scalar &&
         !(S.Kind == Form::Member && Offset == 0 && !Found.LastField.empty() &&
           At->Kind == Layout::Form::Array)) {
    if (At->Kind == Layout::Form::Array) {
      Index(At->Inner);
      continue;
    }
    const Layout::Field *Holder = nullptr;
    for (const Layout::Field &Field : At->Fields)
      if (Field.Offset <= Offset && !isEmpty(*Field.Of) &&
          (Offset < Field.Offset + Field.Of->Size || Field.Of->Size == 0))
        Holder = &Field;
    if (!Holder)
      return {};
    Found.Suffix += Holder->Name.empty() ? "" : "." + Holder->Name;
    Found.LastField = Holder->Name;
    Found.Records.push_back(At);
    Found.Nameable &= Holder->Nameable;
    Offset -= Holder->Offset;
    At = Holder->Of;
  }
  if (!At || Offset != 0 || (S.Kind == Form::Cell && At->Scalar != S.ValueType))
    return {};
  Found.Of = At;
  return Found;
}

std::string withSuffix(const std::string &Object, const std::string &Suffix,
                       bool IsReference) {
  if (IsReference && Suffix.starts_with("[0]"))
    return Object + Suffix.substr(3);
  return Suffix.starts_with("[0].") ? Object + "->" + Suffix.substr(4)
                                    : Object + Suffix;
}

std::string nameOf(const Symbols &Table, Expr E) {
  const Symbol *S = Table.symbol(E);
  if (!S || S->Kind == Form::Held) {
    Expr Root = S || E->Kind == Op::Lookup
                    ? Table.rooted(S ? S->Root : E->Operands[0]).Root
                    : nullptr;
    return Root ? nameOf(Table, Root) + "[]" : "a value";
  }
  if (S->Kind == Form::Address)
    return S->Var->Name;
  if (S->Kind != Form::Cell && S->Kind != Form::Member)
    return S->Root ? nameOf(Table, S->Root) : "a value";
  const AccessPath Path = pathOf(Table, E);
  const Variable *Var = Table.variableOf(S->Root);
  std::string Name = withSuffix(nameOf(Table, S->Root),
                                Path.Of ? Path.Suffix : ir::cat("+", S->Offset),
                                Var && Var->IsReference);
  // The library's own members mean nothing to the user.
  return Name.substr(0, std::min(Name.find("._M_"), Name.find("->_M_")));
}

} // namespace stencilc::frontend
