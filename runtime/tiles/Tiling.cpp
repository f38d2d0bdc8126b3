#include "tiles/Tiling.h"

namespace stencilc::runtime {
namespace {

bool oppose(const Cut &A, const Cut &B) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (A.Face.per_axis[Axis] != -B.Face.per_axis[Axis])
      return false;
  return true;
}

bool isOblique(const Cut &C) {
  return C.Face.per_axis[0] && C.Face.per_axis[1];
}

/// The sum of two opposed faces depends on the step alone. TimeFace opposes
/// itself.
Range stepsOf(const Tiling &T, const TileIndex &Tile, int Stages) {
  Range Steps = Everything;
  for (size_t I = 0; I < T.Cuts.size(); ++I)
    for (size_t J = I; J < T.Cuts.size(); ++J) {
      const Cut &A = T.Cuts[I], &B = T.Cuts[J];
      if (!oppose(A, B))
        continue;
      const auto [LeastA, MostA] = shiftRange(A, Stages);
      const auto [LeastB, MostB] = shiftRange(B, Stages);
      const Int Rate = A.Face.per_step + B.Face.per_step;
      const Int Lo = A.edge(Tile[I]) + B.edge(Tile[J]) - MostA - MostB;
      const Int Hi =
          A.edge(Tile[I] + 1) + B.edge(Tile[J] + 1) - 2 - LeastA - LeastB;
      Steps.Lo = std::max(Steps.Lo, ceilDiv(Lo, Rate));
      Steps.Hi = std::min(Steps.Hi, floorDiv(Hi, Rate) + 1);
    }
  return Steps;
}

/// In cells, a level of an oblique tile has X0 + X1 in `Sum` and X0 - X1 in
/// `Difference`. Each row of cells is one box.
void addCellRows(const Piece &Level, const int *Cell, Range Sum,
                 Range Difference, std::vector<Piece> &Pieces) {
  const Int Last = floorDiv(Sum.Hi + Difference.Hi - 2, 2);
  for (Int Row = ceilDiv(Sum.Lo + Difference.Lo, 2); Row <= Last; ++Row) {
    Piece P = Level;
    clip(P.Where, 0, Row * Cell[0], (Row + 1) * Cell[0]);
    clip(P.Where, 1, std::max(Sum.Lo - Row, Row - Difference.Hi + 1) * Cell[1],
         std::min(Sum.Hi - Row, Row - Difference.Lo + 1) * Cell[1]);
    if (!isEmpty(P.Where))
      Pieces.push_back(P);
  }
}

} // namespace

Tiling Tiling::after(Int Steps) const {
  Tiling Later = *this;
  for (std::vector<Cut> *All : {&Later.Cuts, &Later.Fronts})
    for (Cut &C : *All)
      // A cut in time alone changes no box.
      if (C.Face.shifts)
        C.Origin -= C.Face.per_step * Steps % C.Span;
  return Later;
}

std::pair<Int, Int> shiftRange(const Cut &C, int Stages) {
  if (!C.Face.shifts)
    return {0, 0};
  const auto [Least, Most] =
      std::minmax_element(C.Face.shifts, C.Face.shifts + Stages);
  return {*Least, *Most};
}

void listPieces(const Run &R, const Tiling &T, const TileIndex &Tile, Int First,
                Int Count, std::vector<Piece> &Pieces) {
  const int Stages = R.Region->stage_count;
  std::array<Range, MaxCuts> Faces;
  for (size_t I = 0; I < T.Cuts.size(); ++I)
    Faces[I] = {T.Cuts[I].edge(Tile[I]), T.Cuts[I].edge(Tile[I] + 1)};
  const Range Steps = stepsOf(T, Tile, Stages);
  Pieces.clear();
  for (Int Step = std::max(0LL, Steps.Lo); Step < std::min(Count, Steps.Hi);
       ++Step)
    for (int Stage = 0; Stage < Stages; ++Stage) {
      Piece P{domainAt(R, Stage, First + Step), Step, Stage};
      if (!R.update(Stage) || isEmpty(P.Where))
        continue;
      for (int Axis = 0; Axis < MaxAxes; ++Axis)
        if (T.RingCut[Axis] >= 0) {
          P.Where.lo[Axis] = -Unbounded;
          P.Where.hi[Axis] = Unbounded;
        }
      std::array Diagonal = {Everything, Everything};
      const int *Cell = nullptr;
      for (size_t I = 0; I < T.Cuts.size(); ++I) {
        const Cut &C = T.Cuts[I];
        const int *Normal = C.Face.per_axis;
        const int Axis = Normal[0] ? 0 : Normal[1] ? 1 : 2;
        const Int Moved = C.Face.per_step * Step + C.shift(Stage);
        Range X = {Faces[I].Lo - Moved, Faces[I].Hi - Moved};
        if (Normal[Axis] < 0)
          X = {1 - X.Hi, 1 - X.Lo};
        if (isOblique(C)) {
          Range &Along = Diagonal[Normal[0] != Normal[1]];
          Along = {std::max(Along.Lo, X.Lo), std::min(Along.Hi, X.Hi)};
          Cell = C.Face.divisor;
        } else if (Normal[Axis]) {
          clip(P.Where, Axis, X.Lo, X.Hi);
        }
      }
      if (Cell)
        addCellRows(P, Cell, Diagonal[0], Diagonal[1], Pieces);
      else if (!isEmpty(P.Where))
        Pieces.push_back(P);
    }
}

size_t mostPieces(const Run &R, const Tiling &T, Int Count) {
  const int Stages = R.Region->stage_count;
  // Another tile can be wider by one on each cut, and start between two steps.
  const Range Steps = stepsOf(T, {}, Stages);
  Int Rows = 1;
  for (const Cut &C : T.Cuts)
    if (isOblique(C))
      Rows = std::min(C.Span, extentOf(R.Hull, 0)) + 1;
  return std::clamp(Steps.Hi - Steps.Lo + 3, 1LL, Count) * Stages * Rows;
}

} // namespace stencilc::runtime
