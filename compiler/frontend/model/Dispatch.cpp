#include "frontend/model/Dispatch.h"

#include "frontend/eval/Names.h"

#include <algorithm>
#include <ranges>

namespace stencilc::frontend {

/// Whether a value is made of scalars that the step leaves alone, by operators
/// that cannot fail.
static bool staysFixed(Expr E, const Trace &Step, SymbolTable &Symbols) {
  return Symbols.depends(E) == OnScalar &&
         std::ranges::all_of(ir::nodesOf({E}), [&](Expr Part) {
           if (const Symbol *S = Symbols.symbol(Part))
             return !Step.changes(Part) &&
                    (!S->Root || !Symbols.depends(S->Root) ||
                     staysFixed(S->Root, Step, Symbols));
           return Part->Kind != Op::Divide && Part->Kind != Op::Remainder &&
                  !isCallLike(Part);
         });
}

/// For `table[mode](...)`: a version for each entry of the table.
static std::optional<Specialisation>
specialiseEntry(Expr Address, const ir::RejectReason &Why, const Trace &Step,
                SymbolTable &Symbols) {
  constexpr int64_t MostEntries = 16;
  Expr Root = Symbols.rooted(Address).Root;
  std::vector<Expr> Indices = ir::nodesOf({Address});
  std::erase_if(Indices, [&](Expr Part) {
    return Part == Root || !Symbols.symbol(Part);
  });
  const Layout *Table = Root ? pointeeOf(Symbols, Root) : nullptr;
  if (!Table || Table->Kind != Layout::Form::Array || !Table->Inner->Size ||
      Indices.size() != 1 || !isInteger(Indices[0]->ValueType) ||
      !staysFixed(Indices[0], Step, Symbols))
    return std::nullopt;
  Specialisation Entries{Indices[0], {}, Why};
  for (int64_t Entry = 0;
       Entry < std::min(Table->Size / Table->Inner->Size, MostEntries); ++Entry)
    Entries.Values.push_back(ir::integer(Entry, Indices[0]->ValueType));
  return Entries.Values.empty() ? std::nullopt : std::optional(Entries);
}

static std::optional<Specialisation> specialiseCallee(const IndirectCall &Call,
                                                      const Trace &Step,
                                                      SymbolTable &Symbols) {
  Expr Pointer = Call.Pointer;
  if (Pointer->Kind == Op::Lookup)
    return specialiseEntry(Pointer->Operands[0], Call.Why, Step, Symbols);
  if (Pointer->Kind == Op::Select &&
      staysFixed(Pointer->Operands[0], Step, Symbols))
    return Specialisation{bareTest(Pointer->Operands[0]), {}, Call.Why};
  if (!Symbols.symbol(Pointer, Symbol::Form::Scalar) ||
      !staysFixed(Pointer, Step, Symbols) || Call.Candidates.empty())
    return std::nullopt;
  Specialisation Targets{Pointer, Call.Candidates, Call.Why};
  if (!Call.When.empty())
    Targets.Values.insert(Targets.Values.begin(), ir::integer(0));
  return Targets;
}

Advice resolveIndirectCall(const Trace &Step, const Assumptions &Assumed,
                           SymbolTable &Symbols) {
  const IndirectCall &Call = Step.IndirectCalls.front();
  const auto Versions = specialiseCallee(Call, Step, Symbols);
  // A call that only some steps make, such as one for output, needs no version.
  for (Expr Test : std::views::reverse(Call.When))
    if (!Call.InSweep && !Assumed.SideExitTests.contains(Test) &&
        !(Versions && staysFixed(Test, Step, Symbols)))
      return Assumed.withSideExit(Test, Call.Why);
  if (!Versions)
    refuse(Call.Why);
  return *Versions;
}

} // namespace stencilc::frontend
