#include "spectral/Walls.h"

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

void forEachWallCell(const Problem &P,
                     const std::function<void(const Point &)> &Body) {
  for (const Tap &T : P.Taps)
    forEachOutside(P, T.Offset, [&](const Point &X) {
      if (const Point Cell = resolve(P, X + T.Offset); !isInterior(P, Cell))
        Body(Cell);
    });
}

WallSource::WallSource(const Problem &P, const Job &Work) : P(P), Work(Work) {
  if (!P.Drive)
    return;
  Point Halo{};
  std::fill(Halo.begin() + P.FirstAxis, Halo.end(), P.Halo);
  Scratch = Grid(P.Extent + Halo + Halo);
  View = Scratch.view(Halo);
  Exported = exportField(P, View);
  // One call shows which cells the callback stores.
  constexpr double Unset = std::numeric_limits<double>::lowest();
  forEachWallCell(P, [&](const Point &X) { Scratch[X + Halo] = Unset; });
  P.Drive(Work.Context, Work.First, &Exported);
  std::vector<Point> Standing;
  forEachWallCell(P, [&](const Point &X) {
    int Axis = 0;
    while (X[Axis] >= 0 && X[Axis] < P.Extent[Axis])
      ++Axis;
    if (Scratch[X + Halo] == Unset)
      return Standing.push_back(X);
    Driven[Axis][X[Axis] > 0] = true;
    Changing.push_back(&Scratch[X + Halo]);
  });
  std::ranges::sort(Changing);
  Changing.erase(std::ranges::unique(Changing).begin(), Changing.end());
  for (const Point &X : Standing) {
    Alternating Entry{&Scratch[X + Halo], {}};
    bool Differs = false;
    for (int Phase = 0; Phase < Work.period(); ++Phase) {
      Entry.Values[Phase] = Work.Walls[Phase].get(X);
      Differs = Differs || Entry.Values[Phase] != Entry.Values[0];
    }
    *Entry.Cell = Entry.Values[0];
    if (Differs)
      Differing.push_back(Entry);
  }
}

const Field &WallSource::at(int64_t Step) {
  const int Phase = Step % Work.period();
  if (!P.Drive)
    return Work.Walls[Phase];
  for (const Alternating &Entry : Differing)
    *Entry.Cell = Entry.Values[Phase];
  P.Drive(Work.Context, Work.First + Step, &Exported);
  return View;
}

std::vector<Face> makeFaces(const Problem &P, int64_t Steps,
                            const WallSet &Driven, bool Wanted) {
  std::vector<Face> Faces;
  for (int Axis = 0; Axis < Rank; ++Axis)
    for (int Side = 0; Side < 2; ++Side)
      if (P.Walls[Axis][Side] == STENCILC_WALL_FIXED && radius(P, Axis, Side) &&
          Driven[Axis][Side] == Wanted) {
        Point Extent = P.Extent;
        Extent[Axis] = Steps;
        Faces.push_back({Axis, Side, Grid::zeros(Extent)});
      }
  return Faces;
}

void addWall(const Problem &P, const Field &Walls, const Face &To, int64_t Slot,
             Range &Seen) {
  const int Outer = To.Axis == 0 ? 1 : 0, Inner = To.Axis == 2 ? 1 : 2;
  const Point Strides = To.Values.strides();
  const int64_t Length = P.Extent[Inner];
  const bool Strided = Inner >= Walls.FirstAxis + Walls.TableAxes;
  const auto Owns = [&](int Axis, int64_t X) {
    return Axis > To.Axis || (X >= 0 && X < P.Extent[Axis]);
  };
  Range Mine = Seen;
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
          At += Walls.Stride[Inner];
        } else {
          Cell[Inner] = resolve(P, Inner, J + T.Offset[Inner]);
          if (!Owns(Inner, Cell[Inner]))
            continue;
          At = Walls.address(Cell);
        }
        const double Value = Walls.read(At);
        Line[J * Strides[Inner]] += Weight * Value;
        Mine.add(Range{Value, Value});
      }
    }
  }
  Seen = Mine;
}

std::vector<Face> standingFaces(const Problem &P, const Job &Work,
                                const WallSet &Driven, Range &Seen) {
  std::vector<Face> Faces = makeFaces(P, Work.period(), Driven, false);
  for (Face &Wall : Faces) {
    for (int Phase = 0; Phase < Work.period(); ++Phase)
      addWall(P, Work.Walls[Phase], Wall, Phase, Seen);
    Wall.Largest = rangeOf({}, Wall.Values).largest();
  }
  return Faces;
}

} // namespace stencilc::spectral
