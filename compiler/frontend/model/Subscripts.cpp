// Boundary rules are recognised by what an address does, not by how it is
// spelt. The box is split into its interior and single layers at its faces,
// edges and corners (index-set splitting). Within each sub-box every comparison
// and remainder has a known outcome, so the address is linear there.
#include "frontend/model/Subscripts.h"

#include "frontend/eval/Names.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

constexpr int MaxLayers = 9;
constexpr size_t MaxSubBoxes = 2000;

std::optional<AddressChain> chainOf(Expr Address, Expander &Expand,
                                    SymbolTable &Symbols) {
  const Polynomial Sum = Expand.modular(Address);
  for (Expr Atom : Sum.atoms()) {
    if (!Symbols.isPointer(Atom) || Sum.coefficient(Atom) != 1)
      continue;
    auto Linear = Atom->Kind == Op::Lookup
                      ? chainOf(Atom->Operands[0], Expand, Symbols)
                      : AddressChain{Atom, {}};
    if (Linear)
      Linear->Levels.push_back(Sum - Polynomial::of(Atom));
    return Linear;
  }
  return std::nullopt;
}

bool isLinear(const std::optional<AddressChain> &Address,
              SymbolTable &Symbols) {
  return Address &&
         std::ranges::all_of(Address->Levels, [&](const Polynomial &Level) {
           return std::ranges::all_of(Level.atoms(), [&](Expr Atom) {
             return !(Symbols.depends(Atom) & OnCounters) ||
                    Symbols.symbol(Atom);
           });
         });
}

/// Takes the first table out of the levels if time alone indexes it.
void separateStepEntry(AddressChain &Address, SymbolTable &Symbols) {
  const Polynomial Entry = Address.Levels[0];
  const int64_t Stride = Entry.coefficient(ir::step()).constant().value_or(0);
  if (Address.Levels.size() == 1 || !Stride ||
      depends(Symbols, Entry - Polynomial::of(ir::step()) * Stride) & Varying)
    return;
  Address.StepEntry = Entry;
  Address.Levels.erase(Address.Levels.begin());
}

/// The counters on which a choice or a remainder in `E` depends.
std::vector<Expr> nonlinearCounters(Expr E, const Box &Points,
                                    SymbolTable &Symbols) {
  unsigned Bits = 0;
  for (Expr Part : ir::nodesOf({E}))
    if (Part->Kind == Op::Select || Part->Kind == Op::Remainder ||
        Part->Kind == Op::BitAnd || Part->Kind == Op::Not ||
        ir::isComparison(Part->Kind) || isIndexAbs(Part))
      Bits |= Symbols.depends(Part->Operands[0]) |
              (Part->Kind == Op::Select ? 0 : Symbols.depends(Part));
  std::vector<Expr> Counters;
  for (const auto &[Counter, Range] : Points)
    if (Bits & Symbols.depends(Counter))
      Counters.push_back(Counter);
  return Counters;
}

/// Splits one axis: its interior, its first layers, and then its last layers.
std::vector<Interval> splitIndexSet(const Interval &Range, int Layers) {
  if (Range.First == Range.Last)
    return {Range};
  std::vector<Interval> SubBoxes = {
      {Range.First + Layers, Range.Last - Layers}};
  for (const bool AtFirst : {true, false})
    for (int Layer = 0; Layer < Layers; ++Layer) {
      const Polynomial At = AtFirst ? Range.First + Layer : Range.Last - Layer;
      SubBoxes.push_back({At, At});
    }
  return SubBoxes;
}

/// Splits the box along each of the counters. The interior comes first.
std::vector<Box> splitIndexSet(const std::vector<Expr> &Counters,
                               const Box &Points, int Layers) {
  std::vector<Box> All(1);
  for (Expr Counter : Counters) {
    std::vector<Box> Wider;
    for (const Interval &SubBox : splitIndexSet(Points.at(Counter), Layers))
      for (const Box &Known : All)
        Wider.emplace_back(Known)[Counter] = SubBox;
    All = std::move(Wider);
  }
  return All;
}

/// The linear form of an address in each sub-box.
struct SplitAddress {
  std::vector<Box> SubBoxes;
  std::vector<AddressChain> Chains;
  std::vector<Polynomial> Checks;
  int Layers = 0;
};

/// Splits off ever more layers, until the address is linear in every sub-box.
std::optional<SplitAddress> linearBySplitting(Expr Address,
                                              const std::vector<Expr> &Counters,
                                              const Box &Points,
                                              SymbolTable &Symbols) {
  for (int Layers = 0; Layers <= MaxLayers; ++Layers) {
    SplitAddress Split{splitIndexSet(Counters, Points, Layers), {}, {}, Layers};
    for (const Box &SubBox : Split.SubBoxes) {
      Expander Expand(Symbols, SubBox, Points);
      const auto Linear = chainOf(Address, Expand, Symbols);
      if (!isLinear(Linear, Symbols) || Split.SubBoxes.size() > MaxSubBoxes)
        break;
      Split.Chains.push_back(*Linear);
      for (const Polynomial &Check : Expand.Checks)
        for (const Polynomial &Corner : atCorners(Check, SubBox))
          Split.Checks.push_back(Corner);
    }
    if (Split.Chains.size() == Split.SubBoxes.size())
      return Split;
  }
  return std::nullopt;
}

AddressChain withCounters(AddressChain Linear, const Box &SubBox) {
  for (Polynomial &Level : Linear.Levels)
    for (const auto &[Counter, Range] : SubBox)
      if (Range.First == Range.Last)
        Level = Level.with(Counter, Range.First);
  return Linear;
}

/// The value of the counter at which the interior's formula gives the address
/// that is used in one of that counter's layers.
std::optional<Polynomial> movedTo(const AddressChain &Middle,
                                  const AddressChain &Layer, Expr Counter) {
  for (size_t Level = 0; Level < Middle.Levels.size(); ++Level)
    if (const Polynomial Stride = Middle.Levels[Level].coefficient(Counter);
        Stride != 0 && Level < Layer.Levels.size())
      return exactQuotient(
          Layer.Levels[Level] - Middle.Levels[Level].with(Counter, 0), Stride);
  return std::nullopt;
}

/// Where the rule moves a counter that is a few layers outside its range.
Polynomial movedBy(const BoundaryRule &Rule, const Polynomial &At) {
  const bool Below = (At - Rule.Inside.First).constant().value_or(0) < 0;
  if (!Below && (At - Rule.Inside.Last).constant().value_or(0) <= 0)
    return At;
  const Polynomial &End = Below ? Rule.Inside.First : Rule.Inside.Last;
  const int Inwards = Below ? 1 : -1;
  switch (Rule.Kind) {
  case ir::Index::Form::Wrapped:
    return At + Inwards * Rule.Period;
  case ir::Index::Form::Mirrored:
    return 2 * End - At;
  case ir::Index::Form::Symmetric:
    return 2 * End - At - Inwards;
  default:
    return End;
  }
}

/// A layer of one counter in which the address is not the interior's.
struct MovedLayer {
  Polynomial At, To;
  bool AtFirst = false;
};

/// The first rule that explains the layers, which run from the outside in.
BoundaryRule ruleFor(const std::vector<MovedLayer> &Layers,
                     const Interval &Range) {
  using enum ir::Index::Form;
  BoundaryRule Rule{.Inside = Range, .Period = 0};
  for (const MovedLayer &Each : Layers) {
    (Each.AtFirst ? Rule.AtFirst : Rule.AtLast) = true;
    (Each.AtFirst ? Rule.Inside.First : Rule.Inside.Last) =
        Each.At + (Each.AtFirst ? 1 : -1);
  }
  for (const ir::Index::Form Kind : {Clamped, Mirrored, Symmetric}) {
    Rule.Kind = Kind;
    if (std::ranges::all_of(Layers, [&](const MovedLayer &Each) {
          return movedBy(Rule, Each.At) == Each.To;
        }))
      return Rule;
  }
  Rule.Kind = Wrapped;
  Rule.Period = (Layers[0].To - Layers[0].At) * (Layers[0].AtFirst ? 1 : -1);
  return Rule;
}

/// Guesses each counter's rule from its own layers, and then checks the guesses
/// in every sub-box.
std::optional<std::map<Expr, BoundaryRule, ir::ById>>
boundariesOf(const SplitAddress &Split, const Box &Points,
             SymbolTable &Symbols) {
  std::map<Expr, BoundaryRule, ir::ById> Boundaries;
  const AddressChain &Middle = Split.Chains[0];
  size_t Radix = 1;
  for (const auto &[Counter, Unused] : Split.SubBoxes[0]) {
    const Interval &Range = Points.at(Counter);
    const size_t Count = splitIndexSet(Range, Split.Layers).size();
    std::vector<MovedLayer> Layers;
    for (size_t Index = 1; Index < Count; ++Index) {
      const Polynomial &At = Split.SubBoxes[Index * Radix].at(Counter).First;
      const auto To = movedTo(
          Middle,
          withCounters(Split.Chains[Index * Radix], {{Counter, {At, At}}}),
          Counter);
      if (To && *To != At)
        Layers.push_back({At, *To, Index <= static_cast<size_t>(Split.Layers)});
    }
    Radix *= Count;
    if (Layers.empty())
      continue;
    const BoundaryRule &Rule = Boundaries[Counter] = ruleFor(Layers, Range);
    if (Rule.Kind == ir::Index::Form::Wrapped &&
        typical(Symbols, Rule.Period) <= Split.Layers * 2)
      return std::nullopt;
  }
  for (size_t Index = 1; Index < Split.SubBoxes.size(); ++Index) {
    Box Moved = Split.SubBoxes[Index];
    for (const auto &[Counter, Rule] : Boundaries)
      if (Interval &Layer = Moved[Counter]; Layer.First == Layer.Last)
        Layer.First = Layer.Last = movedBy(Rule, Layer.First);
    if (withCounters(Middle, Moved) !=
        withCounters(Split.Chains[Index], Split.SubBoxes[Index]))
      return std::nullopt;
  }
  if (std::ranges::any_of(Boundaries, [](const auto &Entry) {
        return Entry.second.AtFirst && Entry.second.AtLast &&
               Entry.second.Kind == ir::Index::Form::Wrapped;
      }))
    return std::nullopt;
  return Boundaries;
}

} // namespace

bool isLinear(const Subscript &Address, SymbolTable &Symbols) {
  return std::ranges::all_of(
      Address.ByState[0].Levels, [&](const Polynomial &Level) {
        return std::ranges::all_of(Level.atoms(), [&](Expr Atom) {
          return !(Symbols.depends(Atom) & Varying) ||
                 ((Atom == ir::step() ||
                   Symbols.symbol(Atom, Symbol::Form::Counter)) &&
                  !(depends(Symbols, Level.coefficient(Atom)) & Varying));
        });
      });
}

ir::RejectReason whyNotAffine(const Subscript &Address,
                              const ir::Location &Where, SymbolTable &Symbols) {
  const AddressChain &First = Address.ByState[0];
  const std::string Array = "'" + nameOf(Symbols, First.Root) + "'";
  for (const Polynomial &Level : First.Levels)
    for (Expr Part : ir::nodesOf({Level.expr()}))
      if (Part->Kind == Op::Lookup && Symbols.depends(Part) & OnCounters)
        return refusal(Obstacle::IndirectAccess, Where,
                       Array + " is indexed by values from '" +
                           nameOf(Symbols, Part) + "'");
  return refusal(Obstacle::Subscript, Where,
                 "the subscripts of " + Array +
                     (isLinear(Address, Symbols)
                          ? " do not follow the counters of the loops round "
                            "it, one for each axis"
                          : " are not loop counters plus constants"));
}

Subscript subscriptOf(Expr Address, const Box &Points, Recurrences &Evolution,
                      std::vector<Polynomial> &Checks, SymbolTable &Symbols,
                      const ir::Location &Where) {
  Symbols.requireKnown(Address);
  Address = Evolution.withPeriodicSymbols(Address);
  Subscript Parsed;
  std::map<Expr, AddressChain, ir::ById> Known;
  for (int State = 0; State < Evolution.stateCount(); ++State) {
    Expr Now = Evolution.inState(Address, State);
    if (!Known.contains(Now)) {
      Expander Expand(Symbols);
      auto Linear = chainOf(Now, Expand, Symbols);
      std::map<Expr, BoundaryRule, ir::ById> Boundaries;
      if (!isLinear(Linear, Symbols))
        if (const auto SubBoxes = linearBySplitting(
                Now, nonlinearCounters(Now, Points, Symbols), Points, Symbols))
          if (const auto Recognised =
                  boundariesOf(*SubBoxes, Points, Symbols)) {
            Linear = SubBoxes->Chains[0];
            Expand.Checks = SubBoxes->Checks;
            Boundaries = *Recognised;
          }
      if (!Linear || (State > 0 && Boundaries != Parsed.Boundaries))
        refuse(Obstacle::MovingPointers, Where,
               "which array this accesses varies from point to point");
      separateStepEntry(*Linear, Symbols);
      Checks.insert(Checks.end(), Expand.Checks.begin(), Expand.Checks.end());
      Parsed.Boundaries = Boundaries;
      Known[Now] = *Linear;
    }
    Parsed.ByState.push_back(Known[Now]);
  }
  return Parsed;
}

Expr readByLayers(Expr Read, const Box &Points, RegionBuilder &Builder,
                  SymbolTable &Symbols) {
  Expr Address = Read->Operands[0];
  const std::vector<Expr> Counters =
      nonlinearCounters(Address, Points, Symbols);
  if (Counters.empty() || Symbols.depends(Address) & OnCarried)
    return nullptr;
  // Only the offsets are taken apart, since the root may rotate.
  const auto InSubBox = [&](const Box &SubBox) -> Expr {
    Expander Expand(Symbols, SubBox, Points);
    bool Decided = true;
    Expr Linear = Rewriter([&](Expr E, Rewriter &Self) -> Expr {
      if (!(Symbols.depends(E) & OnCounters))
        return E;
      if (E->Kind != Op::Select && E->Kind != Op::Remainder && !isIndexAbs(E))
        return nullptr;
      const Polynomial Value = Expand.modular(E);
      Decided &= Value != Polynomial::of(E);
      return Decided ? ir::convert(Self(Value.expr()), E->ValueType) : E;
    })(Address);
    for (const Polynomial &Check :
         Decided ? Expand.Checks : std::vector<Polynomial>())
      for (const Polynomial &Corner : atCorners(Check, SubBox))
        Builder.require(Corner, Points);
    return Decided ? Linear : nullptr;
  };
  for (int Layers = 1; Layers <= MaxLayers; ++Layers) {
    const std::vector<Box> SubBoxes = splitIndexSet(Counters, Points, Layers);
    Expr Middle =
        SubBoxes.size() <= MaxSubBoxes ? InSubBox(SubBoxes[0]) : nullptr;
    Expr Result = Middle ? ir::withOperands(Read, {Middle}) : nullptr;
    for (size_t Index = 1; Result && Index < SubBoxes.size(); ++Index) {
      Expr Linear = InSubBox(SubBoxes[Index]);
      if (Linear == Middle)
        continue;
      std::vector<Expr> Tests;
      for (const auto &[Counter, Range] : SubBoxes[Index]) {
        Expr First = Range.First.expr();
        Tests.push_back(
            Range.First == Range.Last
                ? ir::binary(Op::Equal, Counter, First)
                : ir::both(
                      ir::binary(Op::GreaterEqual, Counter, First),
                      ir::binary(Op::LessEqual, Counter, Range.Last.expr())));
      }
      Result = Linear ? ir::select(allOf(Tests),
                                   ir::withOperands(Read, {Linear}), Result)
                      : nullptr;
    }
    if (Result)
      return Result;
  }
  return nullptr;
}

bool holdsThroughout(Expr Test, const Box &Points, RegionBuilder &Builder,
                     SymbolTable &Symbols) {
  Expander Whole(Symbols);
  const auto Comparison = Whole.relation(Test);
  if (!Comparison || Comparison->Kind != Op::GreaterEqual)
    return false;
  const std::vector<Expr> Counters =
      nonlinearCounters(Comparison->Value.expr(), Points, Symbols);
  for (int Layers = 0; Layers <= MaxLayers; ++Layers) {
    std::vector<Polynomial> Checks;
    bool Linear = true;
    for (const Box &SubBox : splitIndexSet(Counters, Points, Layers)) {
      Expander Expand(Symbols, SubBox, Points);
      const Polynomial Value = Expand.relation(Test)->Value;
      Linear = isLinear(AddressChain{nullptr, {Value}}, Symbols);
      if (!Linear)
        break;
      Expand.Checks.push_back(Value);
      for (const Polynomial &Check : Expand.Checks)
        for (const Polynomial &Corner : atCorners(Check, SubBox))
          Checks.push_back(Corner);
    }
    if (!Linear)
      continue;
    for (const Polynomial &Check : Checks)
      Builder.require(Check, Points, "assertion");
    return true;
  }
  return false;
}

} // namespace stencilc::frontend
