#include "frontend/model/HostReads.h"

#include <algorithm>

namespace stencilc::frontend {

void guardHostTables(const std::vector<bool> &Skipped, bool Replays,
                     Modelling &With) {
  std::vector<Expr> Stored;
  for (const Effect &Each : With.Step.Effects)
    if (Each.Address) {
      Stored.push_back(Each.Value);
      Stored.insert(Stored.end(), Each.When.begin(), Each.When.end());
    }
  Stored = ir::nodesOf(Stored);
  for (size_t Number = 0; Number < Skipped.size(); ++Number)
    for (const UnitRead &Each : With.Step.Units[Number].Reads) {
      Expr Read = Each.Place;
      // Without replay, a unit after the stages runs only when they are done.
      if (Skipped[Number] || Read->Kind != Op::Lookup ||
          With.Table.isPointer(Read) ||
          (!Replays &&
           With.Table.reading(Read).Stamp == With.Step.Effects.size()) ||
          std::ranges::binary_search(Stored, Read, ir::ById()))
        continue;
      Read = With.Time.resolve(Read);
      if (Read->Kind != Op::Lookup || With.Time.isWritten(Read->Operands[0]))
        continue;
      // An exit value that is never loaded names the storage, and no more.
      With.Out.Where = Each.Where;
      With.Out.Region.ExitValues.push_back(
          ir::select(ir::binary(Op::Less, ir::step(), ir::integer(0)),
                     With.Out.scalar(Read), zero(Read->ValueType)));
    }
  With.Out.Where = With.Out.Region.Where;
}

/// The values that a choice among pointers or scalars can have.
static void addChoices(Expr E, std::vector<Expr> &Into) {
  if (E->Kind != Op::Select)
    return Into.push_back(E);
  addChoices(E->Operands[1], Into);
  addChoices(E->Operands[2], Into);
}

/// The Cell and Held symbols that a read stands for in one step or another.
static std::vector<Expr> scalarsOf(Expr Place, Assumptions &Given,
                                   Modelling &With) {
  Symbols &Table = With.Table;
  std::vector<Expr> Found;
  if (Place->Kind == Op::Lookup) {
    addChoices(With.Time.resolve(Place), Found);
    std::erase_if(Found, [&](Expr Each) { return !Table.symbol(Each); });
    return Found;
  }
  const Symbol &Cell = *Table.symbol(Place);
  addChoices(With.Time.resolve(Cell.Root), Found);
  for (Expr &Each : Found) {
    const Symbol *Root = Table.symbol(Each);
    if (Root && Root->Kind <= Symbol::Form::Cell) {
      Each = Table.cell(Each, Cell.Offset, Cell.ValueType);
    } else {
      Given.Arrays.insert(Cell.Root);
      throw Retry{};
    }
  }
  return Found;
}

void guardHostScalars(const std::vector<bool> &Skipped, bool,
                      Assumptions &Given, Modelling &With) {
  Symbols &Table = With.Table;
  Translator &Out = With.Out;
  ExprSet Done;
  for (size_t Number = 0; Number < Skipped.size(); ++Number)
    for (const UnitRead &Each : With.Step.Units[Number].Reads) {
      if (Skipped[Number] || Out.isGuarded(Each.Place))
        continue;
      for (Expr Scalar : scalarsOf(Each.Place, Given, With)) {
        const Symbol &S = *Table.symbol(Scalar);
        if (Out.isGuarded(Scalar) || !Done.insert(Scalar).second ||
            (S.Kind == Symbol::Form::Cell && !Out.mayBeAliased(Scalar)))
          continue;
        Out.Where = Each.Where;
        Out.Region.Held.push_back(
            {Out.pointer(Expander(Table).modular(ir::plus(S.Root, S.Offset))),
             sizeOf(S.ValueType)});
      }
    }
  Out.Where = Out.Region.Where;
}

} // namespace stencilc::frontend
