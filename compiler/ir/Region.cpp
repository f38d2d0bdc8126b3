#include "ir/Region.h"

#include <algorithm>
#include <numeric>

namespace stencilc::ir {

static std::vector<int> cycleOf(const Region &R, int Buffer) {
  std::vector<int> Cycle = {Buffer};
  for (int Next = R.Buffers[Buffer].Successor; Next >= 0 && Next != Buffer;
       Next = R.Buffers[Next].Successor)
    Cycle.push_back(Next);
  return Cycle;
}

bool isScalarInMemory(const Buffer &B) {
  return B.Stride == decltype(B.Stride){} && !B.StepStride && !B.ItemStride &&
         B.Successor < 0;
}

int rotationPeriod(const Region &R) {
  size_t Period = 1;
  for (size_t Buffer = 0; Buffer < R.Buffers.size(); ++Buffer)
    Period = std::lcm(Period, cycleOf(R, Buffer).size());
  return Period;
}

Rotation rotationOf(const Region &R, int Buffer) {
  const std::vector<int> Cycle = cycleOf(R, Buffer);
  const auto First = std::ranges::min_element(Cycle);
  const int Length = Cycle.size();
  return {*First, static_cast<int>(Cycle.end() - First) % Length, Length};
}

int storageAt(const Region &R, int Buffer, int64_t Step) {
  const std::vector<int> Cycle = cycleOf(R, Buffer);
  const auto Length = static_cast<int64_t>(Cycle.size());
  return Cycle[(Step % Length + Length) % Length];
}

bool isWritten(const Region &R, int Buffer) {
  for (int Member : cycleOf(R, Buffer))
    for (const Stage &S : R.Stages)
      for (const Store &Assignment : S.Stores)
        if (Assignment.Element.Buffer == Member)
          return true;
  return false;
}

unsigned variation(const Region &R, Expr E) {
  unsigned Bits = E->Variation;
  if (!(Bits & WithMemory))
    return Bits;
  for (Expr N : nodesOf({E})) {
    if (N->Kind != Op::Load)
      continue;
    const Buffer &From = R.Buffers[N->Element.Buffer];
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (From.Stride[Axis] && N->Element.At[Axis].Kind != Index::Form::Fixed)
        Bits |= WithAxis0 << Axis;
    if (From.ItemStride)
      Bits |= WithItem;
    if (From.StepStride || From.Successor >= 0 ||
        isWritten(R, N->Element.Buffer))
      Bits |= WithStep;
  }
  return Bits;
}

std::vector<Expr> expressionsOf(const Stage &S) {
  std::vector<Expr> Roots;
  for (const Store &Assignment : S.Stores)
    Roots.insert(Roots.end(), {Assignment.Condition, Assignment.Value});
  for (const ReductionUpdate &Term : S.ReductionUpdates)
    Roots.insert(Roots.end(), {Term.Condition, Term.Value});
  std::erase(Roots, nullptr);
  return Roots;
}

std::vector<Access> loadsUnder(const std::vector<Expr> &Roots) {
  std::vector<Access> Loads;
  for (Expr N : nodesOf(Roots))
    if (N->Kind == Op::Load)
      Loads.push_back(N->Element);
  return Loads;
}

std::vector<Access> loadsOf(const Stage &S) {
  return loadsUnder(expressionsOf(S));
}

std::vector<Access> accessesOf(const Stage &S) {
  std::vector<Access> All = loadsOf(S);
  for (const Store &Assignment : S.Stores)
    All.push_back(Assignment.Element);
  return All;
}

std::vector<Access> controlLoadsOf(const Region &R) {
  std::vector<Expr> Roots = R.ExitValues;
  Roots.push_back(R.Steps);
  for (const Guard &G : R.Guards)
    Roots.push_back(G.Holds);
  for (const SyncPoint &P : R.SyncPoints)
    Roots.push_back(P.When);
  for (const HostRead &Read : R.HostReads)
    Roots.push_back(Read.IfWritten.When);
  for (const Reduction &F : R.Reductions)
    Roots.push_back(F.Initial);
  for (const CarriedScalar &C : R.Carried)
    Roots.insert(Roots.end(), {C.Initial, C.Next});
  for (const Exchange &E : R.Exchanges)
    Roots.insert(Roots.end(), {E.Slab, E.Field, E.RowBytes});
  for (const HostRange &Each : R.HostRanges)
    Roots.insert(Roots.end(), {Each.Items, Each.Address, Each.Bytes});
  return loadsUnder(Roots);
}

bool updatesInPlace(const Stage &S) {
  for (const Access &Element : loadsOf(S))
    for (const Store &Assignment : S.Stores)
      if (Assignment.Element.Buffer == Element.Buffer)
        return true;
  return false;
}

} // namespace stencilc::ir
