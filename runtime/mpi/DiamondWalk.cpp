#include "mpi/DiamondWalk.h"

namespace stencilc::runtime::mpi {

std::vector<Int> placeSeparators(const Territory &T, const Diamonds &D) {
  const Int Rows = T.Rows.size();
  // The second tile must keep out of the seam's zone.
  const Int Outer = std::max(D.swing() + 2 * D.Margin + 1, D.Spacing);
  const Int Inner = std::max(0LL, (Rows - 2 * Outer) / D.Spacing / 2 * 2);
  const Int First = Inner ? std::max(Outer, Rows / (Inner + 2)) : Rows / 2;
  std::vector<Int> Places = {T.Seams[0].Peer < 0 ? -Unbounded : T.Rows.Lo};
  for (Int Number = 0; Number <= Inner; ++Number)
    Places.push_back(T.Rows.Lo + First +
                     (Number ? (Rows - 2 * First) * Number / Inner : 0));
  Places.push_back(T.Seams[1].Peer < 0 ? Unbounded : T.Rows.Hi);
  return Places;
}

int DiamondWalk::fieldOf(Int Step, int Number) const {
  return T.Fields[Step % T.Fields.size()][T.Operations[Number].Exchange];
}

std::vector<tiling::TileDimension> wavefrontsOf(const Diamonds &D) {
  std::vector<tiling::TileDimension> All;
  for (const auto [Axis, Depth] : std::span(D.Fronts).first(D.FrontCount)) {
    const Face &Rising = D.Along.Rising[Axis];
    All.push_back({{Rising.Slope, {}, {}, Rising.Shift.data()}, Depth});
    All.back().Plane.per_axis[Axis] = 1;
  }
  return All;
}

DiamondWalk::Place DiamondWalk::placeOf(int Which) const {
  if (Which == ThisRank)
    return {&T.Own, 0};
  const Seam &Across = T.Seams[Which == RankAbove];
  return {Across.Beyond, Across.Shift};
}

/// Boxes are in this rank's coordinates, whichever view they are stored to.
void DiamondWalk::addBoxes(Int Step, int Number, Range Rows) {
  auto Add = [&](Box Where, Owner To, Owner From) {
    Where = clipped(Where, Axis, Rows);
    if (!isEmpty(Where))
      Walker.boxes().push_back(
          {Where, Step - Steps.Lo, Number, To * Owners + From});
  };
  const int Stage = T.Operations[Number].Stage;
  if (Stage >= 0 ? !T.Own.Inst.update(Stage) : fieldOf(Step, Number) < 0)
    return;
  if (Stage >= 0)
    Add(T.Own.domainAt(Stage, Step), ThisRank, ThisRank);
  for (const int Side : {0, 1}) {
    const Owner Neighbour = Side ? RankAbove : RankBelow;
    const Place Other = placeOf(Neighbour);
    if (!Other.In)
      continue;
    if (Stage >= 0) {
      Add(shifted(Other.In->domainAt(Stage, Step), Axis, Other.Shift),
          Neighbour, Neighbour);
      continue;
    }
    // Each view's halo takes the rows that the other holds.
    const Box &Field = T.Own.J.Storages[fieldOf(Step, Number)].Reach;
    const Int Seam = Side ? T.Rows.Hi : T.Rows.Lo;
    const Owner Lower = Side ? ThisRank : Neighbour,
                Upper = Side ? Neighbour : ThisRank;
    Add(clipped(Field, Axis, {Seam - T.Halo, Seam}), Upper, Lower);
    Add(clipped(Field, Axis, {Seam, Seam + T.Halo}), Lower, Upper);
  }
}

Int DiamondWalk::begin(Range Separators, Int Row, int Share, int Shares) {
  const Face &Rising = D.Along.Rising[Axis], &Falling = D.Along.Falling;
  const Range Lowest = Separators + -(D.swing() / 2);
  const Range Own = stepsOf(Row, D.Height, Steps);
  Walker.boxes().clear();
  for (Int Step = Own.Lo; Step < Own.Hi; ++Step) {
    const bool Grows = (Step - Steps.Lo) / D.Height < Row;
    const Int Moved = (Step - Steps.Lo) % D.Height * D.Slope;
    for (int Number = 0; Number < std::ssize(T.Operations); ++Number) {
      const Int Up = Moved + Falling.Shift[Number];
      const Int Down = D.swing() - Moved - Rising.Shift[Number];
      addBoxes(
          Step, Number,
          {Lowest.Lo + (Grows ? Down : Up), Lowest.Hi + (Grows ? Up : Down)});
    }
  }
  return Walker.begin(Share, Shares);
}

void DiamondWalk::run(Int Position) {
  Walker.run(Position, [&](const tiling::TileBox &Next) { runBox(Next); });
}

void DiamondWalk::runBox(const tiling::TileBox &Next) const {
  const Place To = placeOf(Next.Tag / Owners),
              From = placeOf(Next.Tag % Owners);
  const Instance &Inst = To.In->Inst;
  const Int Step = Steps.Lo + Next.Step;
  const Box &B = Next.Points;
  if (const int Stage = T.Operations[Next.Stage].Stage; Stage >= 0)
    return runKernel(Inst, Inst.Block, *Inst.update(Stage),
                     {Step, shifted(B, Axis, -To.Shift), 0, nullptr,
                      Inst.Scratch.of(Thread)});
  const int Field = fieldOf(Step, Next.Stage);
  auto Address = [&](Place Of, Int X0, Int X1) {
    const std::array<Int, MaxAxes> At = {X0 - Of.Shift, X1, B.lo[2]};
    return Of.In->J.Storages[Field].addressOf(0, 0, At.data());
  };
  // The cells of a field are consecutive along the last axis that it has.
  const Storage &S = T.Own.J.Storages[Field];
  const Int Lines = S.Array.stride[2] ? extentOf(B, 1) : 1;
  const Int Bytes = S.ElementSize * extentOf(B, S.Array.stride[2] ? 2 : 1);
  for (Int X0 = B.lo[0]; X0 < B.hi[0]; ++X0)
    for (Int X1 = B.lo[1]; X1 < B.lo[1] + Lines; ++X1)
      std::memcpy(Address(To, X0, X1), Address(From, X0, X1), Bytes);
}

} // namespace stencilc::runtime::mpi
