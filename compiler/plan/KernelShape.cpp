#include "plan/KernelShape.h"

#include "analysis/Unconditional.h"
#include "ir/Affine.h"
#include "ir/Errno.h"
#include "ir/Spacing.h"
#include "plan/Filter.h"
#include "plan/NarrowIntegers.h"
#include "plan/VectorCalls.h"

#include <algorithm>
#include <functional>
#include <set>

namespace stencilc::plan {

using namespace ir;
using Form = KernelShape::Form;

static std::vector<Loop> chooseOrder(const Region &R, const Stage &S,
                                     const analysis::Parallelism &Freedom) {
  std::vector<Loop> Stored, Bound;
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Stored.push_back({Axis, false});
  for (const Loop &L : S.Order)
    if (!Freedom.along(L.Axis))
      Bound.push_back(Stored[L.Axis] = L);
  if (S.Points || std::ranges::is_sorted(Bound, {}, &Loop::Axis))
    return Stored;
  // A parallel loop can move anywhere, and the others must keep their order.
  std::vector<Loop> Order = S.Order;
  if (const int Inner = R.Axes - 1; Freedom.along(Inner)) {
    std::erase_if(Order, [&](const Loop &L) { return L.Axis == Inner; });
    Order.push_back({Inner, false});
  }
  return Order;
}

/// Members of structs must be gathered, which pays only if there is arithmetic
/// to do on them. The two parts of a complex result come from one call only in
/// scalar code, and a loop within a point has no vector form.
static bool suitsVectors(const Region &R, const Stage &S, int Operations) {
  const int Inner = R.Axes - 1;
  int Gathered = 0;
  for (const Access &Element : accessesOf(S))
    if (const Buffer &B = R.Buffers[Element.Buffer];
        B.Stride[Inner] && Element.At[Inner].Kind != Index::Form::Fixed) {
      if (!spacingOf(R, B))
        return false;
      Gathered += spacingOf(R, B) > 1;
    }
  if (Gathered > Operations ||
      std::ranges::any_of(nodesOf(expressionsOf(S)), [](Expr N) {
        return N->Kind == Op::Iterate ||
               (isPartOfComplex(N) &&
                N->Function != MathFunction::ComplexProduct);
      }))
    return false;
  return std::ranges::all_of(S.Stores, [&](const Store &Assignment) {
    return R.Buffers[Assignment.Element.Buffer].Stride[Inner] != nullptr;
  });
}

static int costOfCall(Expr Call, bool UsesVectorLibrary) {
  switch (vectorFormOf(Call->Callee)) {
  case VectorCall::Quiet:
  case VectorCall::Rounding:
    return 2;
  case VectorCall::SquareRoot:
    return 16;
  case VectorCall::LaneByLane:
    break;
  }
  const bool IsPower = Call->Function == MathFunction::Power;
  if (IsPower && !errorsOf(Call)) // A square is a product.
    return 1;
  if (UsesVectorLibrary && libraryFunction(Call->Callee))
    return IsPower ? 120 : 50;
  return 200;
}

static int costOf(Expr N, bool UsesVectorLibrary) {
  if (N->Kind == Op::Divide || N->Kind == Op::Remainder)
    return 10;
  if (isAfter(N) || N->Kind == Op::Final)
    return 0;
  if (N->Kind == Op::Iterate)
    return 200;
  if (N->Function == MathFunction::ComplexProduct)
    return 4;
  if (N->Kind == Op::Call)
    return costOfCall(N, UsesVectorLibrary);
  return !N->Operands.empty();
}

static void countWork(const Region &R, const Stage &S, KernelShape &Shape) {
  const unsigned AlongRow = S.Points ? ~0U : WithAxis0 << (R.Axes - 1);
  std::set<Expr, ById> Varying;
  Shape.WidestSize = 4;
  for (Expr N : nodesOf(expressionsOf(S))) {
    if (N->Operands.empty() ? !(variation(R, N) & AlongRow)
                            : std::ranges::none_of(N->Operands, [&](Expr Of) {
                                return Varying.contains(Of);
                              }))
      continue;
    Varying.insert(N);
    Shape.Operations += costOf(N, Shape.UsesVectorLibrary);
    Shape.Accesses += N->Kind == Op::Load || N->Kind == Op::Lookup;
    if (N->Kind != Op::Counter)
      Shape.WidestSize = std::max(Shape.WidestSize, sizeOf(N->ValueType));
  }
  Shape.Accesses += S.Stores.size();
  for (Expr Value : expressionsOf(S))
    if (!isTruthValue(Value))
      Shape.WidestSize = std::max(Shape.WidestSize, sizeOf(Value->ValueType));
  std::set<std::pair<int, int64_t>> Arrays;
  for (const Access &Element : accessesOf(S))
    if (const Buffer &B = R.Buffers[Element.Buffer];
        std::all_of(B.Stride.begin(), B.Stride.begin() + R.Axes,
                    std::identity()) &&
        Arrays.emplace(Element.Buffer, Element.StepOffset).second)
      Shape.Bytes += sizeOf(B.Element);
  for (const Access &Element : accessesOf(S))
    if (const Buffer &B = R.Buffers[Element.Buffer];
        B.Stride[R.Axes - 1] && spacingOf(R, B) > 1)
      Shape.Shuffles += spacingOf(R, B);
}

/// The distinct elements that `Rows` neighbouring rows along an axis load, and
/// then those that they store to.
static std::vector<Access> accessesOfRows(const Region &R, const Stage &S,
                                          int Axis, int Rows) {
  std::vector<Access> Loads, Stores;
  const std::vector<Access> OfOne = loadsOf(S);
  for (int Row = 0; Row < Rows; ++Row) {
    const auto Moved = [&](Access Element) {
      if (R.Buffers[Element.Buffer].Stride[Axis] &&
          Element.At[Axis].Kind != Index::Form::Fixed)
        Element.At[Axis].Offset += Row;
      return Element;
    };
    for (const Access &Element : OfOne)
      if (!std::ranges::count(Loads, Moved(Element)))
        Loads.push_back(Moved(Element));
    for (const Store &Assignment : S.Stores)
      Stores.push_back(Moved(Assignment.Element));
  }
  Loads.insert(Loads.end(), Stores.begin(), Stores.end());
  return Loads;
}

/// The rows of arrays that some accesses stream through.
static size_t countStreams(const Region &R, const std::vector<Access> &All) {
  std::vector<Access> Rows;
  for (Access Element : All) {
    Element.At[R.Axes - 1] = {};
    if (!std::ranges::count(Rows, Element))
      Rows.push_back(Element);
  }
  return Rows.size();
}

/// Chooses the rows for unroll-and-jam. Rows computed together share loads.
/// With too many, registers run out, and rows a power of two apart evict each
/// other from the first cache. The outermost axis is tried first, since
/// neighbouring rows of one plane find each other's data in that cache anyway.
static UnrollAndJam chooseJam(const Region &R, const Stage &S,
                              const analysis::Parallelism &Freedom,
                              const std::vector<Loop> &Order) {
  constexpr size_t MostAccesses = 40, MostAccessesFor32 = 64;
  const size_t MostStreams = R.Axes == 2 ? 20 : 32;
  const std::vector<Access> Single = accessesOf(S);
  UnrollAndJam Jam;
  for (int Axis = 0; Axis < R.Axes - 1 && Jam.RowsFor32 == 1 &&
                     Single.size() <= MostAccessesFor32;
       ++Axis) {
    if (Order[Axis].Axis != Axis || !Freedom.along(Axis))
      continue;
    Jam.Axis = Axis;
    if (const std::vector<Access> Pair = accessesOfRows(R, S, Axis, 2);
        Pair.size() <= MostAccesses && Pair.size() <= 1.8 * Single.size() &&
        countStreams(R, Pair) <= MostStreams)
      Jam.Rows = Jam.RowsFor32 = 2;
    for (int Rows = 2; Rows <= (R.Axes == 2 ? 4 : 2); Rows *= 2) {
      const std::vector<Access> Jammed = accessesOfRows(R, S, Axis, Rows);
      const size_t Streams = countStreams(R, Jammed);
      if (Streams <= MostStreams &&
          Streams <= 0.85 * Rows * countStreams(R, Single) &&
          Jammed.size() <= MostAccessesFor32)
        Jam.RowsFor32 = Rows;
    }
  }
  return Jam;
}

/// Whether the stage is one colour of a red-black ordering, or has a short
/// stride along its rows.
static bool skipsColumns(const Region &R, const Stage &S) {
  constexpr int64_t LongestStride = 4;
  std::vector<Congruence> Tests = S.Congruences;
  std::erase_if(Tests, std::mem_fn(&Congruence::picksSteps));
  return Tests.size() == 1 && Tests[0].Modulus <= LongestStride &&
         std::abs(Tests[0].PerAxis[R.Axes - 1]) == 1;
}

bool runsInEveryStep(const Stage &S) {
  return !S.Stores.empty() || errorsUnder(expressionsOf(S));
}

/// Finds the narrowest lanes for the stores. A gather needs lanes of four
/// bytes.
static void narrowLanes(const Region &R, const Stage &S, KernelShape &Shape) {
  const bool Gathers =
      skipsColumns(R, S) ||
      std::ranges::any_of(accessesOf(S), [&](const Access &Element) {
        return spacingOf(R, R.Buffers[Element.Buffer]) > 1;
      });
  if (S.Stores.empty() ||
      (!S.ReductionUpdates.empty() && errorsUnder(expressionsOf(S))))
    return;
  for (int Size = Gathers ? 4 : 1; Size < Shape.WidestSize; Size *= 2)
    if (std::optional<std::vector<Store>> Stores = narrowIntegers(R, S, Size)) {
      Shape.NarrowSize = Size;
      Shape.NarrowStores = std::move(*Stores);
      return;
    }
}

/// Whether lanes beyond the rows can do no harm but to raise flags. All that
/// they load must lie between elements that the stage surely accesses.
static bool mayOverrun(const Region &R, const Stage &S,
                       const KernelShape &Shape) {
  const int Inner = R.Axes - 1;
  const std::vector<Access> Certain = analysis::unconditionalAccessesOf(S);
  const auto HasRoom = [&](const Access &Element) {
    const Buffer &B = R.Buffers[Element.Buffer];
    if (!B.Stride[Inner])
      return true;
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (!B.Stride[Axis] || Element.At[Axis].Kind != Index::Form::Plain)
        return false;
    return !B.TableAxes && !B.StepStride && spacingOf(R, B) == 1 &&
           std::ranges::count(Certain, Element);
  };
  const auto IsHarmless = [](Expr N) {
    if (N->Kind == Op::Call)
      return vectorFormOf(N->Callee) == VectorCall::Quiet;
    const bool MayOverflow =
        !isReal(N->ValueType) && isSigned(N->ValueType) &&
        N->Variation & WithMemory &&
        (N->Kind == Op::Add || N->Kind == Op::Subtract ||
         N->Kind == Op::Multiply || N->Kind == Op::Negate ||
         N->Kind == Op::ShiftLeft);
    return !MayOverflow && N->Kind != Op::Lookup && N->Kind != Op::Indirect &&
           N->Kind != Op::Remainder &&
           (N->Kind != Op::Divide || isReal(N->ValueType));
  };
  const auto IsWhole = [&](const Store &Each) {
    return !Each.Condition && sizeOf(Each.Value->ValueType) == Shape.WidestSize;
  };
  return isSweep(R, S) && !S.Stores.empty() && !updatesInPlace(S) &&
         Shape.Inside.Lo.empty() && !Shape.NarrowSize &&
         std::ranges::all_of(S.Stores, IsWhole) &&
         std::ranges::all_of(accessesOf(S), HasRoom) &&
         std::ranges::all_of(nodesOf(expressionsOf(S)), IsHarmless);
}

/// The choices that only a kernel with explicit vectors has.
static void shapeVectors(const Region &R, const analysis::Parallelism &Freedom,
                         KernelShape &Shape) {
  // In a longer point, the ends of a row hardly show.
  constexpr int LongestForShortRows = 160;
  const Stage &S = Shape.Inside.Simplified;
  Shape.Kind = Form::Vectors;
  narrowLanes(R, S, Shape);
  if (skipsColumns(R, S))
    return;
  Shape.ServesShortRows =
      R.Axes > 1 && Shape.Operations + Shape.Accesses <= LongestForShortRows;
  Shape.MayOverrun = Shape.ServesShortRows && mayOverrun(R, S, Shape);
  // Rows do not share loads that each makes under its own mask, nor keep them
  // in registers across a call.
  if (!Shape.UsesVectorLibrary &&
      (S.Stores.empty() ||
       !std::ranges::all_of(S.Stores, std::identity(), &Store::Condition)))
    Shape.Jam = chooseJam(R, S, Freedom, Shape.Order);
}

/// If it `KeepsErrno`, the last error that the source would report must win.
static KernelShape shapeWith(const Region &R, const Stage &S,
                             const analysis::Parallelism &Freedom,
                             bool KeepsErrno, bool UsesVectorLibrary) {
  KernelShape Shape{.Order = chooseOrder(R, S, Freedom),
                    .Inside = {S, {}, {}},
                    .UsesVectorLibrary = UsesVectorLibrary};
  const int Inner = R.Axes - 1;
  const auto &[Lo, Hi] = S.Domain[Inner];
  Shape.NotesErrors =
      KeepsErrno && errorsUnder(expressionsOf(S)) == (DomainError | RangeError);
  const bool IsStrided = skipsColumns(R, S);
  const bool HasRows =
      !Shape.NotesErrors && !S.Points &&
      (IsStrided ||
       std::ranges::all_of(S.Congruences, &Congruence::picksSteps)) &&
      Shape.Order.back().Axis == Inner &&
      (Lo.PerStep != Hi.PerStep ||
       constantDifference(Hi.Start, Lo.Start).value_or(2) > 1);
  if (HasRows && Freedom.along(Inner))
    Shape.Inside = analysis::findInterior(R, S);
  const Stage &Inside = Shape.Inside.Simplified;
  countWork(R, Inside, Shape);
  if (!HasRows)
    return Shape;

  const bool Plain = std::ranges::all_of(loadsOf(Inside), [&](const Access &A) {
    return A.At[Inner].Kind == Index::Form::Plain ||
           A.At[Inner].Kind == Index::Form::Fixed;
  });
  if (Freedom.WholeRows && Plain && suitsVectors(R, Inside, Shape.Operations)) {
    shapeVectors(R, Freedom, Shape);
  } else if (IsStrided) {
    Shape.Inside = {S, {}, {}};
  } else if (Freedom.along(Inner)) {
    Shape.Kind = Form::Simd;
  } else if (Freedom.RowLag) {
    // One row is a chain of dependent operations; several fill the pipelines.
    Shape.Kind = Form::Skewed;
    Shape.Jam = {Inner - 1, 4, 4, Freedom.RowLag};
  }
  return Shape;
}

KernelShape chooseShape(const Region &R, const Stage &S,
                        const analysis::Parallelism &Freedom,
                        const Options &Asked) {
  if (Asked.relaxesArithmetic() && suitsVectorLibrary(S))
    if (KernelShape Shape = shapeWith(R, S, Freedom, false, true);
        Shape.Kind == Form::Vectors)
      return Shape;
  return shapeWith(R, S, Freedom, !Asked.FastMath, false);
}

} // namespace stencilc::plan
