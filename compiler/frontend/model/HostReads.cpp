#include "frontend/model/HostReads.h"

#include "frontend/eval/Names.h"

#include <algorithm>

namespace stencilc::frontend {

void guardHostTables(const std::vector<bool> &IsReplaced, bool Reexecutes,
                     const ExprSet &HostArrays, RegionContext &Context) {
  std::vector<Expr> Stored;
  for (const Effect &Each : Context.Step.Effects)
    if (Each.Address) {
      Stored.push_back(Each.Value);
      Stored.insert(Stored.end(), Each.When.begin(), Each.When.end());
    }
  Stored = ir::nodesOf(Stored);
  for (size_t Number = 0; Number < IsReplaced.size(); ++Number)
    for (const StatementRead &Each : Context.Step.Statements[Number].Reads) {
      Expr Read = Each.Accessed;
      // Unless the loop re-executes its steps, a statement after the stages
      // runs only in the last step, when the arrays are up to date.
      if (IsReplaced[Number] || Read->Kind != Op::Lookup ||
          Context.Symbols.isPointer(Read) ||
          (!Reexecutes && Context.Symbols.readInfo(Read).EffectsBefore ==
                              Context.Step.Effects.size()) ||
          std::ranges::binary_search(Stored, Read, ir::ById()))
        continue;
      if (Expr Base = Context.Symbols.baseOf(Read->Operands[0]);
          Base && HostArrays.contains(Base))
        continue;
      Read = Context.Evolution.resolve(Read);
      if (Read->Kind != Op::Lookup ||
          Context.Evolution.isWritten(Read->Operands[0]))
        continue;
      // This exit value makes the array a buffer of the region. Its test never
      // holds, so the element is not loaded.
      Context.Builder.Where = Each.Where;
      Context.Builder.Region.ExitValues.push_back(
          ir::select(ir::binary(Op::Less, ir::step(), ir::integer(0)),
                     Context.Builder.uniform(Read), zero(Read->ValueType)));
    }
  Context.Builder.Where = Context.Builder.Region.Where;
}

/// The values that a choice among pointers or scalars can have.
static void addChoices(Expr E, std::vector<Expr> &Into) {
  if (E->Kind != Op::Select)
    return Into.push_back(E);
  addChoices(E->Operands[1], Into);
  addChoices(E->Operands[2], Into);
}

/// The Scalar and InvariantLoad symbols that a read stands for in one step or
/// another. Fails if it is behind a pointer that does more than rotate.
static std::optional<std::vector<Expr>> scalarsOf(Expr Accessed,
                                                  RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  std::vector<Expr> Choices;
  if (Accessed->Kind == Op::Lookup) {
    addChoices(Context.Evolution.resolve(Accessed), Choices);
    std::erase_if(Choices, [&](Expr Each) { return !Symbols.symbol(Each); });
    return Choices;
  }
  const Symbol &Scalar = *Symbols.symbol(Accessed);
  addChoices(Context.Evolution.resolve(Scalar.Root), Choices);
  for (Expr &Each : Choices) {
    const Symbol *Root = Symbols.symbol(Each);
    if (!Root || Root->Kind > Symbol::Form::Scalar)
      return std::nullopt;
    Each = Symbols.scalar(Each, Scalar.Offset, Scalar.ValueType);
  }
  return Choices;
}

/// A test that holds at least in the steps that make the read. It leaves out
/// what the entry does not know before it runs a step.
static Expr stepsThatRead(const StatementRead &Read, RegionContext &Context) {
  PathCondition Tests;
  bool IsWhole = true;
  for (Expr Whole : Read.When)
    for (Expr Test : conjunctsOf(Context.Evolution.resolve(Whole))) {
      const bool IsKnown =
          std::ranges::none_of(
              ir::nodesOf({Test}),
              [&](Expr Part) {
                // A test that was left out may be what protects a division.
                if (Part->Kind == Op::Divide || Part->Kind == Op::Remainder)
                  return !IsWhole && !ir::constantOf(Part->Operands[1]);
                const Symbol *S =
                    Context.Symbols.symbol(Part, Symbol::Form::Carried);
                return Part->Kind == Op::Assuming ||
                       (S && !Context.Builder.isCarried(S->Root));
              }) &&
          !(Context.Symbols.depends(Test) & ~(OnScalar | OnStep | OnCarried));
      if (IsKnown)
        Tests.push_back(Test);
      IsWhole &= IsKnown;
    }
  return Tests.empty() ? ir::integer(1, Type::I32)
                       : Context.Builder.uniform(allOf(Tests));
}

Expr addHostReads(const std::vector<bool> &IsReplaced, bool CallsLate,
                  RegionContext &Context) {
  using Moment = ir::SyncPoint::Moment;
  SymbolTable &Symbols = Context.Symbols;
  RegionBuilder &Builder = Context.Builder;
  std::set<std::tuple<Expr, Expr, Moment>> Done;
  for (auto Replaced = IsReplaced.begin(); Replaced != IsReplaced.end();
       ++Replaced) {
    const Moment At = std::count(Replaced, IsReplaced.end(), true) ||
                              !Context.Step.Spares.empty()
                          ? Moment::BeforeStages
                          : Moment::AfterStages;
    const bool PrecedesCall =
        CallsLate && std::count(IsReplaced.begin(), Replaced, true) == 0;
    for (const StatementRead &Each :
         Context.Step.Statements[Replaced - IsReplaced.begin()].Reads) {
      if (*Replaced || Builder.isGuarded(Each.Accessed))
        continue;
      const auto Possible = scalarsOf(Each.Accessed, Context);
      if (!Possible)
        return Symbols.symbol(Each.Accessed)->Root;
      for (Expr Scalar : *Possible) {
        const Symbol &S = *Symbols.symbol(Scalar);
        if (Builder.isGuarded(Scalar) ||
            (S.Kind == Symbol::Form::Scalar && !Builder.mayBeAliased(Scalar)))
          continue;
        Builder.Where = Each.Where;
        Expr When = stepsThatRead(Each, Context);
        if (PrecedesCall)
          When = ir::both(ir::step(), When);
        if (Done.insert({Scalar, When, At}).second)
          Builder.Region.HostReads.push_back(
              {Builder.pointer(
                   Expander(Symbols).modular(ir::plus(S.Root, S.Offset))),
               sizeOf(S.ValueType),
               {At, When, Each.Where,
                "'" + nameOf(Symbols, Scalar) +
                    "', if the steps write to it"}});
      }
    }
  }
  Builder.Where = Builder.Region.Where;
  if (!Builder.Region.HostReads.empty())
    Builder.Region.HostAccesses =
        std::max(Builder.Region.HostAccesses, ir::HostAccess::AtSyncPoints);
  return nullptr;
}

} // namespace stencilc::frontend
