#include "analysis/Properties.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace stencilc::analysis {

using namespace ir;

static bool isCopy(const Store &Assignment) {
  return Assignment.Value->Kind == Op::Load;
}

/// For each buffer, a number that it shares with the other levels of its field:
/// those it trades places with, or is copied to or from.
static std::vector<int> findFields(const Region &R) {
  std::vector<int> Field(R.Buffers.size());
  std::iota(Field.begin(), Field.end(), 0);
  auto Unite = [&](int A, int B) {
    std::ranges::replace(Field, int(Field[A]), int(Field[B]));
  };
  for (int Buffer = 0; Buffer < std::ssize(R.Buffers); ++Buffer)
    Unite(Buffer, storageAt(R, Buffer, 1));
  for (const Stage &S : R.Stages)
    for (const Store &Assignment : S.Stores)
      if (isCopy(Assignment))
        Unite(Assignment.Element.Buffer, Assignment.Value->Element.Buffer);
  return Field;
}

static int64_t distanceBetween(const Access &From, const Access &To) {
  int64_t Farthest = 0;
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (From.At[Axis].Kind != Index::Form::Fixed)
      Farthest = std::max(Farthest,
                          std::abs(From.At[Axis].Offset - To.At[Axis].Offset));
  return Farthest;
}

/// Whether a per-point array scales or selects the state.
static bool hasPointWeights(const Region &R, Expr Value) {
  std::set<Expr, ById> State, Weights;
  for (Expr N : nodesOf({Value})) {
    const bool Written = N->Kind == Op::Load && isWritten(R, N->Element.Buffer);
    auto AnyIn = [&](const std::set<Expr, ById> &Set) {
      return std::ranges::any_of(N->Operands,
                                 [&](Expr Of) { return Set.contains(Of); });
    };
    if (AnyIn(State) && AnyIn(Weights) &&
        (N->Kind == Op::Multiply || N->Kind == Op::Divide))
      return true;
    if (Written || AnyIn(State))
      State.insert(N);
    else if (AnyIn(Weights) ||
             (N->Kind == Op::Load && variation(R, N) & WithAnyAxis))
      Weights.insert(N);
  }
  return false;
}

Properties findProperties(const Region &R) {
  Properties P{.Dimensions = R.Axes};
  const std::vector<int> Field = findFields(R);
  for (const Stage &S : R.Stages)
    for (const Store &Assignment : S.Stores) {
      if (S.Points || isCopy(Assignment))
        continue;
      std::set<std::pair<int, int64_t>> Levels;
      bool OwnPast = false, AnyPast = false;
      for (Expr N : nodesOf({Assignment.Value, Assignment.Condition})) {
        if (N->Kind != Op::Load || !isWritten(R, N->Element.Buffer))
          continue;
        const int64_t Away = distanceBetween(N->Element, Assignment.Element);
        P.AccuracyOrder = std::max<int>(P.AccuracyOrder, 2 * Away);
        AnyPast |= Away == 0;
        if (Field[N->Element.Buffer] != Field[Assignment.Element.Buffer])
          continue;
        Levels.insert({N->Element.Buffer, N->Element.StepOffset});
        OwnPast |= Away == 0;
      }
      // Half steps pass one field back and forth between two arrays.
      const int Order = Levels.empty() ? AnyPast : OwnPast * Levels.size();
      P.TemporalOrder = std::max(P.TemporalOrder, Order);
      P.Anisotropic |= hasPointWeights(R, Assignment.Value);
    }
  return P;
}

} // namespace stencilc::analysis
