#include "plan/KernelShape.h"

#include "ir/Affine.h"
#include "ir/Errno.h"

#include <algorithm>
#include <set>

namespace stencilc::plan {

using namespace ir;
using Form = KernelShape::Form;

Stage jamRows(const Region &R, const Stage &S, const RowGroup &Rows,
              int64_t Lag) {
  Stage Jammed = S;
  for (int Row = 1; Row < Rows.Count; ++Row) {
    std::array<int64_t, MaxAxes> By{};
    By[Rows.Axis] = Row;
    By[R.Axes - 1] = -Lag * Row;
    auto Move = [&](Access Element) {
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        if (R.Buffers[Element.Buffer].Stride[Axis] &&
            Element.At[Axis].Kind != Index::Form::Fixed)
          Element.At[Axis].Offset += By[Axis];
      return Element;
    };
    const Stage Moved = analysis::rewriteStage(S, [&](Expr N) {
      if (N->Kind == Op::Counter)
        return binary(Op::Add, N, integer(By[N->Number]));
      return N->Kind == Op::Load ? load(Move(N->Element), N->ValueType) : N;
    });
    for (const Store &Assignment : Moved.Stores)
      Jammed.Stores.push_back(
          {Move(Assignment.Element), Assignment.Value, Assignment.Condition});
    for (const ReductionUpdate &Term : Moved.ReductionUpdates)
      if (errorsUnder({Term.Value, Term.Condition}))
        Jammed.ReductionUpdates.push_back(Term);
  }
  return Jammed;
}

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

/// Vector types suit contiguous cells of 4 and 8 bytes. For narrower ones the
/// C compiler does better, since it can undo C's promotions to `int`.
static bool suitsVectors(const Region &R, const Stage &S) {
  const int Inner = R.Axes - 1;
  for (const Access &Element : accessesOf(S))
    if (const Buffer &B = R.Buffers[Element.Buffer];
        B.Stride[Inner] && Element.At[Inner].Kind != Index::Form::Fixed &&
        (constantOf(B.Stride[Inner]) != sizeOf(B.Element) ||
         B.TableAxes == R.Axes))
      return false;
  return std::ranges::all_of(S.Stores, [&](const Store &Assignment) {
    const Buffer &B = R.Buffers[Assignment.Element.Buffer];
    return B.Stride[Inner] && sizeOf(B.Element) >= 4;
  });
}

static int costOf(Expr N) {
  if (N->Kind == Op::Divide || N->Kind == Op::Remainder)
    return 10;
  if (isAfter(N))
    return 0;
  if (N->Kind == Op::Call)
    return N->Callee.starts_with("fabs") || N->Callee.starts_with("fm") ? 2
           : N->Callee.starts_with("sqrt")                              ? 16
                                                                        : 200;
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
    Shape.Operations += costOf(N);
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
}

/// The rows of arrays that a stage streams through.
static size_t countStreams(const Region &R, const Stage &S) {
  std::vector<Access> Rows;
  for (Access Element : accessesOf(S)) {
    Element.At[R.Axes - 1] = {};
    if (!std::ranges::count(Rows, Element))
      Rows.push_back(Element);
  }
  return Rows.size();
}

/// Rows computed together share loads. With too many, registers run out, and
/// rows a power of two apart evict each other from the first cache. Rows of two
/// planes gain most, since a plane's own rows share through that cache anyway.
static void groupRows(const Region &R, const Stage &S,
                      const analysis::Parallelism &Freedom,
                      KernelShape &Shape) {
  constexpr size_t MostAccesses = 40, MostRoomyAccesses = 64;
  const size_t MostStreams = R.Axes == 2 ? 20 : 32;
  for (int Axis = 0; Axis < R.Axes - 1 && Shape.RoomyRows.Count == 1; ++Axis) {
    if (Shape.Order[Axis].Axis != Axis || !Freedom.along(Axis))
      continue;
    if (const size_t Pair = accessesOf(jamRows(R, S, {Axis, 2})).size();
        Pair <= MostAccesses && Pair <= 1.8 * accessesOf(S).size())
      Shape.Rows = Shape.RoomyRows = {Axis, 2};
    for (int Count = 2; Count <= (R.Axes == 2 ? 4 : 2); Count *= 2) {
      const Stage Jammed = jamRows(R, S, {Axis, Count});
      const size_t Streams = countStreams(R, Jammed);
      if (Streams <= MostStreams &&
          Streams <= 0.85 * Count * countStreams(R, S) &&
          accessesOf(Jammed).size() <= MostRoomyAccesses)
        Shape.RoomyRows = {Axis, Count};
    }
  }
}

bool runsInEveryStep(const Stage &S) {
  return !S.Stores.empty() || errorsUnder(expressionsOf(S));
}

KernelShape chooseShape(const Region &R, const Stage &S,
                        const analysis::Parallelism &Freedom, bool KeepsErrno) {
  KernelShape Shape{.Order = chooseOrder(R, S, Freedom), .Inside = {S, {}, {}}};
  const int Inner = R.Axes - 1;
  const auto &[Lo, Hi] = S.Domain[Inner];
  Shape.NotesErrors =
      KeepsErrno && errorsUnder(expressionsOf(S)) == (DomainError | RangeError);
  const bool HasRows = !Shape.NotesErrors && !S.Points &&
                       S.Congruences.empty() &&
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
  if (Freedom.WholeRows && Plain && suitsVectors(R, Inside)) {
    Shape.Kind = Form::Vectors;
    groupRows(R, Inside, Freedom, Shape);
  } else if (Freedom.along(Inner)) {
    Shape.Kind = Form::Simd;
  } else if (Freedom.RowLag) {
    // One row is a chain of dependent operations; several fill the pipelines.
    Shape.Kind = Form::Lagged;
    Shape.Rows = {Inner - 1, 4};
    Shape.RowLag = Freedom.RowLag;
  }
  return Shape;
}

} // namespace stencilc::plan
