#include "plan/LoopFusion.h"

#include "analysis/Stages.h"
#include "ir/Errno.h"
#include "ir/Spacing.h"
#include "plan/Filter.h"

#include <algorithm>
#include <set>

namespace stencilc::plan {
namespace {

using namespace ir;

class LoopFuser {
public:
  LoopFuser(const Region &R, const std::vector<analysis::Parallelism> &Freedoms,
            const std::vector<KernelShape> &Shapes)
      : R(R), Freedoms(Freedoms), Shapes(Shapes), Inner(R.Axes - 1) {}

  /// The loop from this stage on that saves the most, if any saves enough.
  std::optional<FusedLoop> bestFrom(int First) const;

private:
  bool mayJoin(int Number, int LaneBytes) const;
  std::optional<stencilc_fused_stage> trail(const FusedLoop &Loop) const;
  std::vector<Access> accessesOfLoop(const FusedLoop &Loop, bool Stores) const;
  int countRows(const std::vector<Access> &All, int Axis, int Jammed) const;
  double rowsAlone(int Number) const;
  double shape(FusedLoop &Loop) const;

  const Region &R;
  const std::vector<analysis::Parallelism> &Freedoms;
  const std::vector<KernelShape> &Shapes;
  const int Inner;
};

/// The loop has no ends, edges or gathers, and reports no errors.
bool LoopFuser::mayJoin(int Number, int LaneBytes) const {
  const Stage &S = R.Stages[Number];
  const KernelShape &Shape = Shapes[Number];
  return Shape.Kind == KernelShape::Form::Vectors && Shape.Inside.Lo.empty() &&
         Shape.WidestSize == LaneBytes && !Shape.NarrowSize &&
         !Shape.Shuffles && !Shape.UsesVectorLibrary && S.Congruences.empty() &&
         !Shape.Inside.Simplified.Stores.empty() &&
         !errorsUnder(expressionsOf(S));
}

/// The lags of the stage after the loop's last. It has none if its points
/// depend on each other, or on one of the loop's at a distance that varies.
std::optional<stencilc_fused_stage>
LoopFuser::trail(const FusedLoop &Loop) const {
  const int Number = Loop.FirstStage + Loop.Stages.size();
  if (Freedoms[Number].Axes != (1 << R.Axes) - 1)
    return std::nullopt;
  const Stage &S = R.Stages[Number];
  stencilc_fused_stage Next{.is_in_loop = isSweep(R, S), .lag = {}};
  const std::vector<Access> Own = accessesOf(S);
  for (int Place = 0; Place < std::ssize(Loop.Stages); ++Place) {
    const Stage &Earlier = R.Stages[Loop.FirstStage + Place];
    for (const Access &From : accessesOf(Earlier))
      for (const Access &To : Own) {
        if (From.Buffer != To.Buffer || From.StepOffset != To.StepOffset ||
            !(std::ranges::count(Earlier.Stores, From, &Store::Element) ||
              std::ranges::count(S.Stores, To, &Store::Element)))
          continue;
        for (int Axis = 0; Axis < R.Axes; ++Axis) {
          if (!R.Buffers[To.Buffer].Stride[Axis] ||
              From.At[Axis].Kind != Index::Form::Plain ||
              To.At[Axis].Kind != Index::Form::Plain)
            return std::nullopt;
          Next.lag[Axis] = std::max<long long>(
              Next.lag[Axis], Loop.Stages[Place].lag[Axis] +
                                  To.At[Axis].Offset - From.At[Axis].Offset);
        }
      }
  }
  constexpr int CacheLine = 64, LongestLag = 8; // In rows, or in lines.
  const int Line = CacheLine / Loop.Shape.WidestSize;
  Next.lag[Inner] = (Next.lag[Inner] + Line - 1) / Line;
  if (std::ranges::max(Next.lag) > LongestLag)
    return std::nullopt;
  Next.lag[Inner] *= Line;
  return Next;
}

/// The distinct loads or stores of one iteration.
std::vector<Access> LoopFuser::accessesOfLoop(const FusedLoop &Loop,
                                              bool Stores) const {
  std::vector<Access> Loaded, Stored;
  for (int Place = 0; Place < std::ssize(Loop.Stages); ++Place) {
    if (!Loop.Stages[Place].is_in_loop)
      continue;
    const auto Trailing = [&](Access Element) {
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        if (R.Buffers[Element.Buffer].Stride[Axis])
          Element.At[Axis].Offset -= Loop.Stages[Place].lag[Axis];
      return Element;
    };
    const Stage &S = R.Stages[Loop.FirstStage + Place];
    for (const Access &Element : loadsOf(S))
      if (!std::ranges::count(Loaded, Trailing(Element)) &&
          !std::ranges::count(Stored, Trailing(Element)))
        Loaded.push_back(Trailing(Element));
    for (const Store &Each : S.Stores)
      Stored.push_back(Trailing(Each.Element));
  }
  return Stores ? Stored : Loaded;
}

/// The rows of arrays that `Jammed` neighbouring rows along an axis access.
int LoopFuser::countRows(const std::vector<Access> &All, int Axis,
                         int Jammed) const {
  std::set<std::array<int64_t, 4>> Rows;
  for (const Access &Element : All) {
    const Buffer &B = R.Buffers[Element.Buffer];
    for (int Row = 0; Row < Jammed && B.Stride[Inner]; ++Row) {
      std::array<int64_t, 4> Place = {0, 0, Element.Buffer, Element.StepOffset};
      for (int Outer = 0; Outer < Inner; ++Outer)
        if (B.Stride[Outer])
          Place[Outer] = Element.At[Outer].Offset + (Outer == Axis ? Row : 0);
      Rows.insert(Place);
    }
  }
  return Rows.size();
}

/// For each row of points, the rows that a stage's own kernel brings into the
/// first cache.
double LoopFuser::rowsAlone(int Number) const {
  const UnrollAndJam &Jam = Shapes[Number].Jam;
  return 1.0 *
         countRows(accessesOf(R.Stages[Number]), Jam.Axis, Jam.RowsFor32) /
         Jam.RowsFor32;
}

/// Sets the loop's accesses and its jam, and returns what `rowsAlone` does.
double LoopFuser::shape(FusedLoop &Loop) const {
  constexpr int MostJammedRows = 24;
  std::vector<Access> All = accessesOfLoop(Loop, false);
  std::ranges::copy(accessesOfLoop(Loop, true), std::back_inserter(All));
  Loop.Shape.Accesses = All.size();
  const int Single = countRows(All, 0, 1), Pair = countRows(All, 0, 2);
  const bool Jams = R.Axes > 1 && Pair <= MostJammedRows && Pair < 2 * Single;
  Loop.Shape.Jam = Jams ? UnrollAndJam{0, 2, 2} : UnrollAndJam{};
  return Jams ? Pair / 2.0 : Single;
}

std::optional<FusedLoop> LoopFuser::bestFrom(int First) const {
  // A longer loop waits for its arithmetic, and a wider one loses its rows from
  // the first cache.
  constexpr int MostOperations = 160, MostRows = 32;
  // Its rows have ends to peel, and it jams fewer.
  constexpr double MostShare = 0.7;
  FusedLoop Loop{First};
  Loop.Shape.Kind = KernelShape::Form::Vectors;
  Loop.Shape.Order = Shapes[First].Order;
  Loop.Shape.WidestSize = Shapes[First].WidestSize;
  std::optional<FusedLoop> Best;
  double Alone = 0, MostSaved = 0;
  for (int Number = First;
       Number < std::ssize(R.Stages) && Number < First + STENCILC_MAX_FUSED;
       ++Number) {
    const std::optional<stencilc_fused_stage> Next = trail(Loop);
    if (!Next || (Next->is_in_loop ? !mayJoin(Number, Loop.Shape.WidestSize)
                                   : Number == First))
      break;
    Loop.Stages.push_back(*Next);
    if (!Next->is_in_loop)
      continue;
    Alone += rowsAlone(Number);
    Loop.Shape.Operations += Shapes[Number].Operations;
    const double Together = shape(Loop);
    if (Loop.Shape.Operations > MostOperations || Together > MostRows)
      break;
    if (Number > First && Together <= MostShare * Alone &&
        Alone - Together > MostSaved) {
      MostSaved = Alone - Together;
      Best = Loop;
    }
  }
  return Best;
}

} // namespace

std::vector<FusedLoop>
fuseLoops(const Region &R, const std::vector<analysis::Parallelism> &Freedoms,
          const std::vector<KernelShape> &Shapes) {
  // Each loop is a second copy of its stages' code.
  constexpr size_t MostStages = 64;
  std::vector<FusedLoop> All;
  if (R.Stages.size() > MostStages)
    return All;
  const LoopFuser Fuser(R, Freedoms, Shapes);
  for (int First = 0; First < std::ssize(R.Stages);) {
    const std::optional<FusedLoop> Loop = Fuser.bestFrom(First);
    if (Loop)
      All.push_back(*Loop);
    First += Loop ? Loop->Stages.size() : 1;
  }
  return All;
}

} // namespace stencilc::plan
