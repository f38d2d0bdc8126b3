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

void DiamondWalk::addPieces(Int Step, int Number, Range Rows) {
  auto Add = [&](Box Where, Place To, Place From) {
    Where = clipped(Where, Axis, Rows);
    if (!isEmpty(Where))
      Pieces[0].push_back({Where, Step, Number, To, From});
  };
  const Place Own = {&T.Own, 0};
  const int Stage = T.Operations[Number].Stage;
  if (Stage >= 0 ? !T.Own.R.update(Stage) : fieldOf(Step, Number) < 0)
    return;
  if (Stage >= 0)
    Add(T.Own.domainAt(Stage, Step), Own, {});
  for (const int Side : {0, 1}) {
    const Place Other = {T.Seams[Side].Beyond, T.Seams[Side].Shift};
    if (!Other.In)
      continue;
    if (Stage >= 0) {
      Add(shifted(Other.In->domainAt(Stage, Step), Axis, Other.Shift), Other,
          {});
      continue;
    }
    // Each view's halo takes the rows that the other holds.
    const Box &Field = T.Own.J.Storages[fieldOf(Step, Number)].Reach;
    const Int Seam = Side ? T.Rows.Hi : T.Rows.Lo;
    const Place Lower = Side ? Own : Other, Upper = Side ? Other : Own;
    Add(clipped(Field, Axis, {Seam - T.Halo, Seam}), Upper, Lower);
    Add(clipped(Field, Axis, {Seam, Seam + T.Halo}), Lower, Upper);
  }
}

Range DiamondWalk::begin(Range Separators, Int Row, int Slice, int Slices) {
  const Face &Rising = D.Along.Rising[Axis], &Falling = D.Along.Falling;
  const Range Lowest = Separators + -(D.swing() / 2);
  const Range Own = stepsOf(Row, D.Height, Steps);
  Pieces[0].clear();
  for (Int Step = Own.Lo; Step < Own.Hi; ++Step) {
    const bool Grows = (Step - Steps.Lo) / D.Height < Row;
    const Int Moved = (Step - Steps.Lo) % D.Height * D.Slope;
    for (int Number = 0; Number < std::ssize(T.Operations); ++Number) {
      const Int Up = Moved + Falling.Shift[Number];
      const Int Down = D.swing() - Moved - Rising.Shift[Number];
      addPieces(
          Step, Number,
          {Lowest.Lo + (Grows ? Down : Up), Lowest.Hi + (Grows ? Up : Down)});
    }
  }
  const Range Positions = D.FrontCount ? positionsOf(0) : Range{0, 1};
  if (Slices > 1)
    keepSlice(Slice, Slices);
  return Positions;
}

void DiamondWalk::keepSlice(int Slice, int Slices) {
  double Total = 0, Before = 0;
  for (const Piece &P : Pieces[0])
    Total += pointsIn(P.Where);
  size_t Kept = 0;
  for (const Piece &P : Pieces[0]) {
    if (std::min<int>(Before / Total * Slices, Slices - 1) == Slice)
      Pieces[0][Kept++] = P;
    Before += pointsIn(P.Where);
  }
  Pieces[0].resize(Kept);
}

/// How far a piece trails the first one along a front.
Int DiamondWalk::lagOf(const Piece &P, int Depth) const {
  const Face &Rising = D.Along.Rising[D.Fronts[Depth].Axis];
  return Rising.Slope * (P.Step - Steps.Lo) + Rising.Shift[P.Number];
}

Range DiamondWalk::positionsOf(int Depth) const {
  const auto [Along, Size] = D.Fronts[Depth];
  Range Met = {Unbounded, -Unbounded};
  for (const Piece &P : Pieces[Depth]) {
    const Range Own = rangeOf(P.Where, Along) + lagOf(P, Depth);
    Met = {std::min(Met.Lo, Own.Lo), std::max(Met.Hi, Own.Hi)};
  }
  return Met.empty() ? Range{}
                     : Range{floorDiv(Met.Lo, Size), ceilDiv(Met.Hi, Size)};
}

void DiamondWalk::runBlock(int Depth, Int Position) {
  if (!D.FrontCount) {
    for (const Piece &P : Pieces[0])
      runPiece(P);
    return;
  }
  const auto [Along, Size] = D.Fronts[Depth];
  const bool Innermost = Depth + 1 == D.FrontCount;
  if (!Innermost)
    Pieces[Depth + 1].clear();
  for (const Piece &Whole : Pieces[Depth]) {
    const Range Block =
        (Range{0, Size} + (Position * Size - lagOf(Whole, Depth))) &
        rangeOf(Whole.Where, Along);
    if (Block.empty())
      continue;
    Piece P = Whole;
    P.Where = clipped(P.Where, Along, Block);
    Innermost ? runPiece(P) : Pieces[Depth + 1].push_back(P);
  }
  const Range Inner = Innermost ? Range{} : positionsOf(Depth + 1);
  for (Int Next = Inner.Lo; Next < Inner.Hi; ++Next)
    runBlock(Depth + 1, Next);
}

void DiamondWalk::runPiece(const Piece &P) const {
  const Run &R = P.To.In->R;
  if (const int Stage = T.Operations[P.Number].Stage; Stage >= 0)
    return runKernel(R, R.Block, *R.update(Stage),
                     {P.Step, shifted(P.Where, Axis, -P.To.Shift), 0, nullptr,
                      R.Scratch.of(Thread)});
  const int Field = fieldOf(P.Step, P.Number);
  const Box &B = P.Where;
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
      std::memcpy(Address(P.To, X0, X1), Address(P.From, X0, X1), Bytes);
}

} // namespace stencilc::runtime::mpi
