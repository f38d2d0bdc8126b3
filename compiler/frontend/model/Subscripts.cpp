// Edges are recognised by what an address does, not by how it is spelt: it is
// expanded once for the middle of each axis and once for each layer at its
// ends, where every comparison and remainder has a known outcome.
#include "frontend/model/Subscripts.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

constexpr int MaxLayers = 9;
constexpr size_t MaxZones = 2000;

std::optional<Chain> chainOf(Expr Address, Expander &Expand, Symbols &Table) {
  const Polynomial Sum = Expand.modular(Address);
  for (Expr Atom : Sum.atoms()) {
    if (!Table.isPointer(Atom) || Sum.coefficient(Atom) != 1)
      continue;
    auto Found = Atom->Kind == Op::Lookup
                     ? chainOf(Atom->Operands[0], Expand, Table)
                     : Chain{Atom, {}};
    if (Found)
      Found->Levels.push_back(Sum - Polynomial::of(Atom));
    return Found;
  }
  return std::nullopt;
}

bool isLinear(const std::optional<Chain> &Found, Symbols &Table) {
  return Found &&
         std::ranges::all_of(Found->Levels, [&](const Polynomial &Level) {
           return std::ranges::all_of(Level.atoms(), [&](Expr Atom) {
             return !(Table.depends(Atom) & OnCounters) || Table.symbol(Atom);
           });
         });
}

/// The counters on which a choice or a remainder in `E` depends.
std::vector<Expr> bentCounters(Expr E, const Box &Points, Symbols &Table) {
  unsigned Bits = 0;
  for (Expr Part : ir::nodesOf({E}))
    if (Part->Kind == Op::Select || Part->Kind == Op::Remainder ||
        Part->Kind == Op::BitAnd || Part->Kind == Op::Not ||
        ir::isComparison(Part->Kind) || isIndexAbs(Part))
      Bits |= Table.depends(Part->Operands[0]) |
              (Part->Kind == Op::Select ? 0 : Table.depends(Part));
  std::vector<Expr> Counters;
  for (const auto &[Counter, Range] : Points)
    if (Bits & Table.depends(Counter))
      Counters.push_back(Counter);
  return Counters;
}

/// The zones of one axis: its middle, its first layers, then its last layers.
std::vector<Interval> zonesOf(const Interval &Range, int Layers) {
  if (Range.First == Range.Last)
    return {Range};
  std::vector<Interval> Zones = {{Range.First + Layers, Range.Last - Layers}};
  for (const bool AtFirst : {true, false})
    for (int Layer = 0; Layer < Layers; ++Layer) {
      const Polynomial At = AtFirst ? Range.First + Layer : Range.Last - Layer;
      Zones.push_back({At, At});
    }
  return Zones;
}

/// All combinations of the counters' zones, with the middle first.
std::vector<Box> zonesOf(const std::vector<Expr> &Counters, const Box &Points,
                         int Layers) {
  std::vector<Box> All(1);
  for (Expr Counter : Counters) {
    std::vector<Box> Wider;
    for (const Interval &Zone : zonesOf(Points.at(Counter), Layers))
      for (const Box &Known : All)
        Wider.emplace_back(Known)[Counter] = Zone;
    All = std::move(Wider);
  }
  return All;
}

struct Zoned {
  std::vector<Box> Zones;
  std::vector<Chain> Chains;
  std::vector<Polynomial> Facts;
  int Layers = 0;
};

/// Tries ever more layers, until the address is linear in every zone.
std::optional<Zoned> byZones(Expr Address, const std::vector<Expr> &Counters,
                             const Box &Points, Symbols &Table) {
  for (int Layers = 0; Layers <= MaxLayers; ++Layers) {
    Zoned Found{zonesOf(Counters, Points, Layers), {}, {}, Layers};
    for (const Box &Zone : Found.Zones) {
      Expander Expand(Table, Zone);
      const auto Linear = chainOf(Address, Expand, Table);
      if (!isLinear(Linear, Table) || Found.Zones.size() > MaxZones)
        break;
      Found.Chains.push_back(*Linear);
      for (const Polynomial &Fact : Expand.Facts)
        for (const Polynomial &Corner : atCorners(Fact, Zone))
          Found.Facts.push_back(Corner);
    }
    if (Found.Chains.size() == Found.Zones.size())
      return Found;
  }
  return std::nullopt;
}

Chain withCounters(Chain Linear, const Box &Zone) {
  for (Polynomial &Level : Linear.Levels)
    for (const auto &[Counter, Range] : Zone)
      if (Range.First == Range.Last)
        Level = Level.with(Counter, Range.First);
  return Linear;
}

/// The value that the counter would need for the middle's address to be the one
/// in a zone that is a layer of this counter alone.
std::optional<Polynomial> movedTo(const Chain &Middle, const Chain &Layer,
                                  Expr Counter) {
  for (size_t Level = 0; Level < Middle.Levels.size(); ++Level)
    if (const Polynomial Stride = Middle.Levels[Level].coefficient(Counter);
        Stride != 0 && Level < Layer.Levels.size())
      return exactQuotient(
          Layer.Levels[Level] - Middle.Levels[Level].with(Counter, 0), Stride);
  return std::nullopt;
}

/// Guesses each edge from the outermost layers, then checks it in every zone.
std::optional<std::map<Expr, Edge, ir::ById>>
edgesOf(const Zoned &Found, const Box &Points, Symbols &Table) {
  std::map<Expr, Edge, ir::ById> Edges;
  const Chain &Middle = Found.Chains[0];
  size_t Unit = 1;
  for (const auto &[Counter, Unused] : Found.Zones[0]) {
    const Interval &Range = Points.at(Counter);
    const size_t Count = zonesOf(Range, Found.Layers).size();
    for (size_t Place = 1; Place < Count; ++Place) {
      const bool AtFirst = Place <= static_cast<size_t>(Found.Layers);
      const Polynomial &At = Found.Zones[Place * Unit].at(Counter).First;
      const auto To = movedTo(
          Middle,
          withCounters(Found.Chains[Place * Unit], {{Counter, {At, At}}}),
          Counter);
      if (!To || *To == At)
        continue;
      Edge &Guess =
          Edges.insert({Counter, {.Inside = Range, .Period = 0}}).first->second;
      (AtFirst ? Guess.AtFirst : Guess.AtLast) = true;
      (AtFirst ? Guess.Inside.First : Guess.Inside.Last) =
          At + (AtFirst ? 1 : -1);
      if (*To != At + (AtFirst ? 1 : -1) &&
          typical(Table, (*To - At) * (AtFirst ? 1 : -1)) > Found.Layers * 2) {
        Guess.Kind = ir::Index::Form::Wrapped;
        Guess.Period = (*To - At) * (AtFirst ? 1 : -1);
      }
    }
    Unit *= Count;
  }
  for (size_t Place = 1; Place < Found.Zones.size(); ++Place) {
    Box Moved = Found.Zones[Place];
    for (const auto &[Counter, Guess] : Edges) {
      Polynomial At = Moved[Counter].First;
      if (At != Moved[Counter].Last)
        continue;
      const bool Wraps = Guess.Kind == ir::Index::Form::Wrapped;
      if ((At - Guess.Inside.First).constant().value_or(0) < 0)
        At = Wraps ? At + Guess.Period : Guess.Inside.First;
      else if ((At - Guess.Inside.Last).constant().value_or(0) > 0)
        At = Wraps ? At - Guess.Period : Guess.Inside.Last;
      Moved[Counter] = {At, At};
    }
    if (withCounters(Middle, Moved) !=
        withCounters(Found.Chains[Place], Found.Zones[Place]))
      return std::nullopt;
  }
  if (std::ranges::any_of(Edges, [](const auto &Entry) {
        return Entry.second.AtFirst && Entry.second.AtLast &&
               Entry.second.Kind == ir::Index::Form::Wrapped;
      }))
    return std::nullopt;
  return Edges;
}

} // namespace

bool isLinear(const Subscript &Found, Symbols &Table) {
  return std::ranges::all_of(
      Found.Phases[0].Levels, [&](const Polynomial &Level) {
        return std::ranges::all_of(Level.atoms(), [&](Expr Atom) {
          return !(Table.depends(Atom) & Varying) ||
                 ((Atom == ir::step() ||
                   Table.symbol(Atom, Symbol::Form::Counter)) &&
                  !(depends(Table, Level.coefficient(Atom)) & Varying));
        });
      });
}

Subscript subscriptOf(Expr Address, const Box &Points, Recurrences &Time,
                      std::vector<Polynomial> &Facts, Symbols &Table,
                      const ir::Location &Where) {
  Table.requireKnown(Address);
  Address = Time.withPhases(Address);
  Subscript Made;
  std::map<Expr, Chain, ir::ById> Known;
  for (int Phase = 0; Phase < Time.phaseCount(); ++Phase) {
    Expr Now = Time.atPhase(Address, Phase);
    if (!Known.contains(Now)) {
      Expander Expand(Table);
      auto Found = chainOf(Now, Expand, Table);
      std::map<Expr, Edge, ir::ById> Edges;
      if (!isLinear(Found, Table))
        if (const auto Zones =
                byZones(Now, bentCounters(Now, Points, Table), Points, Table))
          if (const auto Recognised = edgesOf(*Zones, Points, Table)) {
            Found = Zones->Chains[0];
            Expand.Facts = Zones->Facts;
            Edges = *Recognised;
          }
      if (!Found || (Phase > 0 && Edges != Made.Edges))
        refuse("subscript", Where,
               "which array this is varies within the step");
      Facts.insert(Facts.end(), Expand.Facts.begin(), Expand.Facts.end());
      Made.Edges = Edges;
      Known[Now] = *Found;
    }
    Made.Phases.push_back(Known[Now]);
  }
  return Made;
}

Expr readByLayers(Expr Read, const Box &Points, Translator &Out,
                  Symbols &Table) {
  Expr Address = Read->Operands[0];
  const std::vector<Expr> Counters = bentCounters(Address, Points, Table);
  if (Counters.empty() || Table.depends(Address) & OnCarried)
    return nullptr;
  // Only the offsets are taken apart, since the root may rotate.
  const auto InZone = [&](const Box &Zone) -> Expr {
    Expander Expand(Table, Zone);
    bool Decided = true;
    Expr Linear = Rewriter([&](Expr E, Rewriter &Self) -> Expr {
      if (!(Table.depends(E) & OnCounters))
        return E;
      if (E->Kind != Op::Select && E->Kind != Op::Remainder && !isIndexAbs(E))
        return nullptr;
      const Polynomial Value = Expand.modular(E);
      Decided &= Value != Polynomial::of(E);
      return Decided ? ir::convert(Self(Value.expr()), E->ValueType) : E;
    })(Address);
    for (const Polynomial &Fact :
         Decided ? Expand.Facts : std::vector<Polynomial>())
      for (const Polynomial &Corner : atCorners(Fact, Zone))
        Out.require(Corner, Points);
    return Decided ? Linear : nullptr;
  };
  for (int Layers = 1; Layers <= MaxLayers; ++Layers) {
    const std::vector<Box> Zones = zonesOf(Counters, Points, Layers);
    Expr Middle = Zones.size() <= MaxZones ? InZone(Zones[0]) : nullptr;
    Expr Result = Middle ? ir::withOperands(Read, {Middle}) : nullptr;
    for (size_t Place = 1; Result && Place < Zones.size(); ++Place) {
      Expr Linear = InZone(Zones[Place]);
      if (Linear == Middle)
        continue;
      std::vector<Expr> Tests;
      for (const auto &[Counter, Range] : Zones[Place]) {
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

bool holdsThroughout(Expr Test, const Box &Points, Translator &Out,
                     Symbols &Table) {
  Expander Whole(Table);
  const auto Found = Whole.relation(Test);
  if (!Found || Found->Kind != Op::GreaterEqual)
    return false;
  const std::vector<Expr> Counters =
      bentCounters(Found->Value.expr(), Points, Table);
  for (int Layers = 0; Layers <= MaxLayers; ++Layers) {
    std::vector<Polynomial> Facts;
    bool Linear = true;
    for (const Box &Zone : zonesOf(Counters, Points, Layers)) {
      Expander Expand(Table, Zone);
      const Polynomial Value = Expand.relation(Test)->Value;
      Linear = isLinear(Chain{nullptr, {Value}}, Table);
      if (!Linear)
        break;
      Expand.Facts.push_back(Value);
      for (const Polynomial &Fact : Expand.Facts)
        for (const Polynomial &Corner : atCorners(Fact, Zone))
          Facts.push_back(Corner);
    }
    if (!Linear)
      continue;
    for (const Polynomial &Fact : Facts)
      Out.require(Fact, Points, "assertion");
    return true;
  }
  return false;
}

} // namespace stencilc::frontend
