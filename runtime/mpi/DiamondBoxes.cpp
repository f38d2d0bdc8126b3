#include "mpi/DiamondBoxes.h"

namespace stencilc::runtime::mpi {

std::vector<Int> placeSeparators(const Subdomain &Sub, const Diamonds &D) {
  const Int Rows = Sub.Rows.size();
  // The second tile must not access the halo around the interface.
  const Int Outer = std::max(D.swing() + 2 * D.Margin + 1, D.Spacing);
  const Int Inner = std::max(0LL, (Rows - 2 * Outer) / D.Spacing / 2 * 2);
  const Int First = Inner ? std::max(Outer, Rows / (Inner + 2)) : Rows / 2;
  std::vector<Int> Places = {Sub.Interfaces[0].Peer < 0 ? -Unbounded
                                                        : Sub.Rows.Lo};
  for (Int Number = 0; Number <= Inner; ++Number)
    Places.push_back(Sub.Rows.Lo + First +
                     (Number ? (Rows - 2 * First) * Number / Inner : 0));
  Places.push_back(Sub.Interfaces[1].Peer < 0 ? Unbounded : Sub.Rows.Hi);
  return Places;
}

int DiamondBoxes::fieldOf(Int Step, int Number) const {
  return Sub.Fields[Step % Sub.Fields.size()][Sub.Operations[Number].Exchange];
}

std::vector<tiling::TileDimension> wavefrontsOf(const Subdomain &Sub,
                                                const Diamonds &D) {
  std::vector<tiling::TileDimension> All;
  for (const auto [Axis, Depth] :
       std::span(D.Wavefronts).first(D.WavefrontCount))
    All.push_back({*Sub.Hyperplanes.forward(Axis), Depth});
  return All;
}

DiamondBoxes::Place DiamondBoxes::placeOf(int Which) const {
  if (Which == ThisRank)
    return {&Sub.Own, 0};
  const Interface &Across = Sub.Interfaces[Which == RankAbove];
  return {Across.Neighbour, Across.Shift};
}

/// Boxes are in this rank's coordinates, whichever rank's arrays they store to.
void DiamondBoxes::addBoxes(Int Step, int Number, Range Rows,
                            std::vector<tiling::TileBox> &Boxes) const {
  auto Add = [&](Box Where, Owner To, Owner From) {
    Where = clipped(Where, Axis, Rows);
    if (!isEmpty(Where))
      Boxes.push_back({Where, Step - Steps.Lo, Number, To * Owners + From});
  };
  const int Stage = Sub.Operations[Number].Stage;
  if (Stage >= 0 ? !Sub.Own.Inst.update(Stage) : fieldOf(Step, Number) < 0)
    return;
  if (Stage >= 0)
    Add(Sub.Own.domainAt(Stage, Step), ThisRank, ThisRank);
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
    // Each rank's halo is copied from the rows that the other rank owns.
    const Box &Field = Sub.Own.J.Storages[fieldOf(Step, Number)].Footprint;
    const Int Row = Side ? Sub.Rows.Hi : Sub.Rows.Lo;
    const Owner Lower = Side ? ThisRank : Neighbour,
                Upper = Side ? Neighbour : ThisRank;
    Add(clipped(Field, Axis, {Row - Sub.Halo, Row}), Upper, Lower);
    Add(clipped(Field, Axis, {Row, Row + Sub.Halo}), Lower, Upper);
  }
}

void DiamondBoxes::list(Range Separators, Int Row,
                        std::vector<tiling::TileBox> &Boxes) const {
  const tiling::Hyperplane &Forward = *Sub.Hyperplanes.forward(Axis);
  const tiling::Hyperplane &Backward = *Sub.Hyperplanes.backward(Axis);
  const Range Lowest = Separators + -(D.swing() / 2);
  const Range Own = stepsOfRow(Row, D.Height, Steps);
  Boxes.clear();
  for (Int Step = Own.Lo; Step < Own.Hi; ++Step) {
    const bool Grows = (Step - Steps.Lo) / D.Height < Row;
    const Int Moved = (Step - Steps.Lo) % D.Height * D.Slope;
    for (int Number = 0; Number < std::ssize(Sub.Operations); ++Number) {
      const Int Up = Moved + tiling::shiftOf(Backward, Number);
      const Int Down = D.swing() - Moved - tiling::shiftOf(Forward, Number);
      addBoxes(
          Step, Number,
          {Lowest.Lo + (Grows ? Down : Up), Lowest.Hi + (Grows ? Up : Down)},
          Boxes);
    }
  }
}

void DiamondBoxes::compute(const tiling::TileBox &Next, int Thread) const {
  const Place To = placeOf(Next.Tag / Owners),
              From = placeOf(Next.Tag % Owners);
  const Instance &Inst = To.In->Inst;
  const Int Step = Steps.Lo + Next.Step;
  const Box &B = Next.Points;
  if (const int Stage = Sub.Operations[Next.Stage].Stage; Stage >= 0)
    return runKernel(Inst, Inst.Block, *Inst.update(Stage),
                     {Step, shifted(B, Axis, -To.Shift), 0, nullptr,
                      Inst.Scratch.of(Thread)});
  const int Field = fieldOf(Step, Next.Stage);
  auto Address = [&](Place Of, Int X0, Int X1) {
    const std::array<Int, MaxAxes> At = {X0 - Of.Shift, X1, B.lo[2]};
    return Of.In->J.Storages[Field].addressOf(0, 0, At.data());
  };
  // The cells of a field are consecutive along the last axis that it has.
  const Storage &S = Sub.Own.J.Storages[Field];
  const Int Lines = S.Array.stride[2] ? extentOf(B, 1) : 1;
  const Int Bytes = S.ElementSize * extentOf(B, S.Array.stride[2] ? 2 : 1);
  for (Int X0 = B.lo[0]; X0 < B.hi[0]; ++X0)
    for (Int X1 = B.lo[1]; X1 < B.lo[1] + Lines; ++X1)
      std::memcpy(Address(To, X0, X1), Address(From, X0, X1), Bytes);
}

} // namespace stencilc::runtime::mpi
