#include "spectral/Boundary.h"

namespace stencilc::spectral {

void forEachOutside(const Problem &P, const Point &Offset,
                    const std::function<void(const Point &)> &Body) {
  for (int Axis = 0; Axis < Rank; ++Axis) {
    Point Lo{}, Hi = P.Extent;
    const int64_t Depth = std::min(std::abs(Offset[Axis]), P.Extent[Axis]);
    if (Offset[Axis] > 0)
      Lo[Axis] = Hi[Axis] - Depth;
    else
      Hi[Axis] = Depth;
    if (Depth > 0)
      forEachPoint(Lo, Hi, Body);
  }
}

void forEachDirichletCell(const Problem &P,
                          const std::function<void(const Point &)> &Body) {
  for (const Tap &T : P.Taps)
    forEachOutside(P, T.Offset, [&](const Point &X) {
      if (const Point Cell = resolve(P, X + T.Offset); !isInterior(P, Cell))
        Body(Cell);
    });
}

DirichletValues::DirichletValues(const Problem &P, const Job &Work)
    : P(P), Work(Work) {
  if (!P.DirichletAt)
    return;
  Point Halo{};
  std::fill(Halo.begin() + P.FirstAxis, Halo.end(), P.Halo);
  Scratch = Grid(P.Extent + Halo + Halo);
  View = Scratch.view(Halo);
  Exported = exportField(P, View);
  // Call the callback once, to find out which cells it stores.
  constexpr double Unset = std::numeric_limits<double>::lowest();
  forEachDirichletCell(P, [&](const Point &X) { Scratch[X + Halo] = Unset; });
  P.DirichletAt(Work.Context, Work.First, &Exported);
  std::vector<Point> Constant;
  forEachDirichletCell(P, [&](const Point &X) {
    int Axis = 0;
    while (X[Axis] >= 0 && X[Axis] < P.Extent[Axis])
      ++Axis;
    if (Scratch[X + Halo] == Unset)
      return Constant.push_back(X);
    ChangingSides[Axis][X[Axis] > 0] = true;
    Changing.push_back(&Scratch[X + Halo]);
  });
  std::ranges::sort(Changing);
  Changing.erase(std::ranges::unique(Changing).begin(), Changing.end());
  for (const Point &X : Constant) {
    Alternating Entry{&Scratch[X + Halo], {}};
    bool Differs = false;
    for (int Phase = 0; Phase < Work.period(); ++Phase) {
      Entry.Values[Phase] = Work.Dirichlet[Phase].get(X);
      Differs = Differs || Entry.Values[Phase] != Entry.Values[0];
    }
    *Entry.Cell = Entry.Values[0];
    if (Differs)
      Differing.push_back(Entry);
  }
}

const Field &DirichletValues::at(int64_t Step) {
  const int Phase = Step % Work.period();
  if (!P.DirichletAt)
    return Work.Dirichlet[Phase];
  for (const Alternating &Entry : Differing)
    *Entry.Cell = Entry.Values[Phase];
  P.DirichletAt(Work.Context, Work.First + Step, &Exported);
  return View;
}

std::vector<BoundaryTerm> makeBoundaryTerms(const Problem &P, int64_t Steps,
                                            const SideSet &ChangingSides,
                                            bool TimeDependent) {
  std::vector<BoundaryTerm> BoundaryTerms;
  for (int Axis = 0; Axis < Rank; ++Axis)
    for (int Side = 0; Side < 2; ++Side)
      if (P.Boundaries[Axis][Side] == STENCILC_WALL_FIXED &&
          radius(P, Axis, Side) && ChangingSides[Axis][Side] == TimeDependent) {
        Point Extent = P.Extent;
        Extent[Axis] = Steps;
        BoundaryTerms.push_back({Axis, Side, Grid::zeros(Extent)});
      }
  return BoundaryTerms;
}

void addBoundaryValues(const Problem &P, const Field &Values,
                       const BoundaryTerm &To, int64_t Slot, Range &Seen) {
  const int Outer = To.Axis == 0 ? 1 : 0, Inner = To.Axis == 2 ? 1 : 2;
  const Point Strides = To.Values.strides();
  const int64_t Length = P.Extent[Inner];
  const bool Strided = Inner >= Values.FirstAxis + Values.TableAxes;
  const auto Owns = [&](int Axis, int64_t X) {
    return Axis > To.Axis || (X >= 0 && X < P.Extent[Axis]);
  };
  Range Local = Seen;
  for (const Tap &T : P.Taps) {
    if (T.Offset[To.Axis] != (To.Side ? 1 : -1))
      continue;
    const double Weight = T.Weight;
    const int64_t Margin = std::abs(T.Offset[Inner]);
    Point Cell{};
    Cell[To.Axis] = To.Side ? P.Extent[To.Axis] : -1;
    for (int64_t I = 0; I < P.Extent[Outer]; ++I) {
      Cell[Outer] = resolve(P, Outer, I + T.Offset[Outer]);
      if (!Owns(Outer, Cell[Outer]))
        continue;
      double *Line =
          To.Values.data() + Slot * Strides[To.Axis] + I * Strides[Outer];
      const char *At = nullptr;
      for (int64_t J = 0; J < Length; ++J) {
        // Only the ends of a line can leave the interior.
        if (Strided && J > Margin && J < Length - Margin) {
          At += Values.Stride[Inner];
        } else {
          Cell[Inner] = resolve(P, Inner, J + T.Offset[Inner]);
          if (!Owns(Inner, Cell[Inner]))
            continue;
          At = Values.address(Cell);
        }
        const double Value = Values.read(At);
        Line[J * Strides[Inner]] += Weight * Value;
        Local.add(Range{Value, Value});
      }
    }
  }
  Seen = Local;
}

std::vector<BoundaryTerm> constantBoundaryTerms(const Problem &P,
                                                const Job &Work,
                                                const SideSet &ChangingSides,
                                                Range &Seen) {
  std::vector<BoundaryTerm> BoundaryTerms =
      makeBoundaryTerms(P, Work.period(), ChangingSides, false);
  for (BoundaryTerm &Term : BoundaryTerms) {
    for (int Phase = 0; Phase < Work.period(); ++Phase)
      addBoundaryValues(P, Work.Dirichlet[Phase], Term, Phase, Seen);
    Term.Largest = rangeOf({}, Term.Values).largest();
  }
  return BoundaryTerms;
}

} // namespace stencilc::spectral
