#include "frontend/model/HostReads.h"

#include "frontend/eval/Names.h"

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
/// Fails if it is behind a pointer that does not just rotate.
static std::optional<std::vector<Expr>> scalarsOf(Expr Place, Modelling &With) {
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
    if (!Root || Root->Kind > Symbol::Form::Cell)
      return std::nullopt;
    Each = Table.cell(Each, Cell.Offset, Cell.ValueType);
  }
  return Found;
}

/// A test that holds at least in the steps that make the read. It leaves out
/// what the entry does not know before it runs a step.
static Expr stepsThatRead(const UnitRead &Read, Modelling &With) {
  Path Tests;
  bool IsWhole = true;
  for (Expr Whole : Read.When)
    for (Expr Test : conjunctsOf(With.Time.resolve(Whole))) {
      const bool IsKnown =
          std::ranges::none_of(
              ir::nodesOf({Test}),
              [&](Expr Part) {
                // A test that was left out may be what protects a division.
                if (Part->Kind == Op::Divide || Part->Kind == Op::Remainder)
                  return !IsWhole && !ir::constantOf(Part->Operands[1]);
                const Symbol *S =
                    With.Table.symbol(Part, Symbol::Form::Carried);
                return Part->Kind == Op::Assuming ||
                       (S && !With.Out.isCarried(S->Root));
              }) &&
          !(With.Table.depends(Test) & ~(OnCell | OnStep | OnCarried));
      if (IsKnown)
        Tests.push_back(Test);
      IsWhole &= IsKnown;
    }
  return Tests.empty() ? ir::integer(1, Type::I32)
                       : With.Out.scalar(allOf(Tests));
}

Expr addHostReads(const std::vector<bool> &Skipped, bool CallsLate,
                  Modelling &With) {
  using Moment = ir::SyncPoint::Moment;
  Symbols &Table = With.Table;
  Translator &Out = With.Out;
  std::set<std::tuple<Expr, Expr, Moment>> Done;
  for (auto Unit = Skipped.begin(); Unit != Skipped.end(); ++Unit) {
    const Moment At = std::count(Unit, Skipped.end(), true)
                          ? Moment::BeforeStages
                          : Moment::AfterStages;
    const bool PrecedesCall =
        CallsLate && std::count(Skipped.begin(), Unit, true) == 0;
    for (const UnitRead &Each : With.Step.Units[Unit - Skipped.begin()].Reads) {
      if (*Unit || Out.isGuarded(Each.Place))
        continue;
      const auto Possible = scalarsOf(Each.Place, With);
      if (!Possible)
        return Table.symbol(Each.Place)->Root;
      for (Expr Scalar : *Possible) {
        const Symbol &S = *Table.symbol(Scalar);
        if (Out.isGuarded(Scalar) ||
            (S.Kind == Symbol::Form::Cell && !Out.mayBeAliased(Scalar)))
          continue;
        Out.Where = Each.Where;
        Expr When = stepsThatRead(Each, With);
        if (PrecedesCall)
          When = ir::both(ir::step(), When);
        if (Done.insert({Scalar, When, At}).second)
          Out.Region.HostReads.push_back(
              {Out.pointer(Expander(Table).modular(ir::plus(S.Root, S.Offset))),
               sizeOf(S.ValueType),
               {At, When, Each.Where,
                "'" + nameOf(Table, Scalar) + "', if the steps write to it"}});
      }
    }
  }
  Out.Where = Out.Region.Where;
  if (!Out.Region.HostReads.empty())
    Out.Region.HostAccesses =
        std::max(Out.Region.HostAccesses, ir::HostAccess::AtSyncPoints);
  return nullptr;
}

} // namespace stencilc::frontend
