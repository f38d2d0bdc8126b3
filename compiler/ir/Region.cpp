#include "ir/Region.h"

#include <numeric>

namespace stencilc::ir {

static std::vector<int> cycleOf(const Region &R, int Buffer) {
  std::vector<int> Cycle = {Buffer};
  for (int Next = R.Buffers[Buffer].Successor; Next >= 0 && Next != Buffer;
       Next = R.Buffers[Next].Successor)
    Cycle.push_back(Next);
  return Cycle;
}

int rotationPeriod(const Region &R) {
  size_t Period = 1;
  for (size_t Buffer = 0; Buffer < R.Buffers.size(); ++Buffer)
    Period = std::lcm(Period, cycleOf(R, Buffer).size());
  return Period;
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
  for (const Contribution &Term : S.Contributions)
    Roots.insert(Roots.end(), {Term.Condition, Term.Value});
  std::erase(Roots, nullptr);
  return Roots;
}

std::vector<Access> loadsOf(const Stage &S) {
  std::vector<Access> Loads;
  for (Expr N : nodesOf(expressionsOf(S)))
    if (N->Kind == Op::Load)
      Loads.push_back(N->Element);
  return Loads;
}

} // namespace stencilc::ir
