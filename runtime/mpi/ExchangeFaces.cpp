// Every dependence is between two operations on one rank's arrays, if an
// exchange counts as reading the sender's rows and storing to the receiver's
// halo at the same point. So each rank bounds its own, and the worst of all the
// ranks' bounds gives faces that hold everywhere.
#include "mpi/Exchanges.h"

namespace stencilc::runtime::mpi {
namespace {

/// A distance that no face can follow.
constexpr Int Far = 1 << 20;

struct Touch {
  int Operation = 0, Carrier = 0;
  bool Stores = false;
  Int StepOffset = 0;
  Box Elements{};
  std::array<Range, MaxAxes> Displacement = {Range{0, 1}, {0, 1}, {0, 1}};
};

Touch touchOf(const Job &J, const Access &A, int Number, Int Phase) {
  const Storage &S = J.Storages[J.storageOf(A.Buffer, Phase)];
  Touch Made{Number, J.carrierOf(J.storageOf(A.Buffer, Phase)), A.Stores != 0,
             A.StepOffset};
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    const bool IsShared = Axis > 0 && !S.Array.stride[Axis] && S.ListStage < 0;
    const Index At = IsShared ? Index{STENCILC_FIXED} : A.At[Axis];
    const Range Points = rangeOf(J.Hulls[A.Stage], Axis);
    RowSet Elements;
    Elements.add(At, Points);
    Made.Elements.lo[Axis] = Elements.hull().Lo;
    Made.Elements.hi[Axis] = Elements.hull().Hi;
    Made.Displacement[Axis] = At.Rule == STENCILC_PERIODIC
                                  ? Range{-Far, Far}
                                  : displacementOf(At, Points);
  }
  return Made;
}

std::vector<Touch> touchesIn(const Territory &T, Int Phase) {
  const Job &J = T.Own.J;
  std::vector<Touch> All;
  for (int Number = 0; Number < std::ssize(T.Operations); ++Number) {
    const auto [Stage, Exchange] = T.Operations[Number];
    for (const Access &A : J.Accesses)
      if (A.Stage == Stage &&
          J.Storages[J.carrierOf(J.storageOf(A.Buffer, Phase))].isWritten())
        All.push_back(touchOf(J, A, Number, Phase));
    const int Field = Exchange < 0 ? -1 : T.Fields[Phase][Exchange];
    for (int Side = 0; Side < 2 && Field >= 0; ++Side)
      for (int Above = 0; Above < 2 && T.Seams[Side].Peer >= 0; ++Above) {
        const Int Start = (Side ? T.Rows.Hi : T.Rows.Lo) - (Above ? 0 : T.Halo);
        All.push_back(
            {Number, Field, Above == Side, 0,
             clipped(J.Storages[Field].Reach, 0, {Start, Start + T.Halo})});
      }
  }
  return All;
}

bool conflict(const Touch &A, const Touch &B) {
  Box Both = A.Elements;
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Both = clipped(Both, Axis, rangeOf(B.Elements, Axis));
  return A.Carrier == B.Carrier && (A.Stores || B.Stores) && !isEmpty(Both);
}

/// For each face, the most that its part in space falls from one operation to
/// another, by the steps between them. The last face is the falling one of axis
/// 0.
class Falls {
public:
  static constexpr int FaceCount = MaxAxes + 1;

  Falls(int Operations, int Period)
      : Count(Operations), Gaps(Period + 1),
        Most(size_t{FaceCount} * Gaps * Count * Count, -Far) {}

  void add(const Touch &From, const Touch &To, int Apart) {
    for (int Which = 0; Which < FaceCount; ++Which) {
      const Range A = From.Displacement[Which % MaxAxes];
      const Range B = To.Displacement[Which % MaxAxes];
      Int &Fall = at(Which, Apart, From.Operation, To.Operation);
      Fall =
          std::max(Fall, Which < MaxAxes ? B.Hi - 1 - A.Lo : A.Hi - 1 - B.Lo);
    }
  }

  void forbid(int Axis) { at(Axis, 1, 0, 0) = Far; }

  void agree(const Cluster &Ranks) {
    maximize(Ranks.Ranks, Most.data(), Most.size());
  }

  Face leastSteep(int Which) {
    constexpr int Steepest = 256;
    for (Face F{1}; F.Slope <= Steepest; ++F.Slope)
      if (findShifts(Which, F))
        return F;
    return {};
  }

private:
  Int &at(int Which, int Apart, int From, int To) {
    return Most[((Which * Gaps + Apart) * Count + From) * Count + To];
  }

  /// The least shifts are longest paths, which exist if no cycle gains.
  bool findShifts(int Which, Face &F) {
    F.Shift = {};
    for (int Round = 0; Round <= Count; ++Round) {
      bool Settled = true;
      for (int From = 0; From < Count; ++From)
        for (int To = 0; To < Count; ++To) {
          Int Needed = 0;
          for (Int Apart = 0; Apart < Gaps; ++Apart)
            Needed = std::max(Needed, F.Shift[From] - F.Slope * Apart +
                                          at(Which, Apart, From, To));
          if (Needed >= Far / 2)
            return false;
          Settled &= F.Shift[To] >= Needed;
          F.Shift[To] = std::max<Int>(F.Shift[To], Needed);
        }
      if (Settled)
        return true;
    }
    return false;
  }

  int Count, Gaps;
  std::vector<Int> Most;
};

} // namespace

Faces agreeOnFaces(const Territory &T, const Cluster &Ranks) {
  const int Period = T.Fields.size();
  std::vector<std::vector<Touch>> Touches(Period);
  for (int Phase = 0; Phase < Period; ++Phase)
    Touches[Phase] = touchesIn(T, Phase);
  Falls Found(T.Operations.size(), Period);
  for (int Phase = 0; Phase < Period; ++Phase)
    for (int Apart = 0; Apart <= Period; ++Apart)
      for (const Touch &A : Touches[Phase])
        for (const Touch &B : Touches[(Phase + Apart) % Period])
          if (conflict(A, B) && (Apart > 0 || (A.Operation < B.Operation &&
                                               A.StepOffset == B.StepOffset)))
            Found.add(A, B, Apart);
  const stencilc_region &Region = *T.Own.Inst.Region;
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    for (int Axis = 0; Axis < Region.axes; ++Axis)
      if (T.Own.Inst.update(Stage) &&
          !(Region.stages[Stage].parallel_axes >> Axis & 1))
        Found.forbid(Axis);
  Found.agree(Ranks);
  Faces Agreed{.Falling = Found.leastSteep(MaxAxes)};
  for (int Axis = 0; Axis < Region.axes; ++Axis)
    Agreed.Rising[Axis] = Found.leastSteep(Axis);
  return Agreed;
}

} // namespace stencilc::runtime::mpi
