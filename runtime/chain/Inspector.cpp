// Each axis is labelled by itself, so that along it no point comes before one
// that it depends on. Tiles may then run in any lexicographic order of the
// axes, with the links in the source's order inside each.
#include "chain/Schedule.h"
#include "chain/Uses.h"

#include <map>

namespace stencilc::runtime::chain {
namespace {

/// What the links of the current group have done to an array.
struct History {
  /// Along each axis, a label no earlier than any store to the element, and one
  /// no earlier than any access.
  std::array<Labelling, MaxAxes> Stored, Accessed;
  double Bytes = 0; ///< That one pass over it reads.
  bool IsWritten = false;
  Range Shifts{}; ///< Of the sweeps that use it, along the leading axis.
};

/// A link's points along each axis, in order.
using Placement = std::array<std::vector<Piece>, MaxAxes>;

/// Gives neighbours in one task the later of their shifts if those are close,
/// so that an edge does not cut every later sweep into slivers.
void appendPiece(const Piece &Next, std::vector<Piece> &All) {
  constexpr Int Close = 24;
  if (All.empty() || All.back().Value.Task != Next.Value.Task ||
      std::abs(All.back().Value.Shift - Next.Value.Shift) > Close)
    return All.push_back(Next);
  All.back().Points.Hi = Next.Points.Hi;
  All.back().Value.Shift = std::max(All.back().Value.Shift, Next.Value.Shift);
}

/// One piece whose low end comes no earlier than any point of the others.
Piece asOnePiece(const std::vector<Piece> &All, const Tasks &Order) {
  Piece Whole = {{All.front().Points.Lo, All.back().Points.Hi},
                 All.front().Value};
  for (const auto &[Points, Value] : All)
    Whole.Value = {Order.after(Whole.Value.Task, Value.Task, Points.Lo),
                   std::max(Whole.Value.Shift,
                            Points.Hi - 1 + Value.Shift - Whole.Points.Lo)};
  return Whole;
}

class Inspector {
public:
  Inspector(const Instance &Inst, const Shape &Asked)
      : Inst(Inst), Uses(listUses(Inst)),
        Result{Asked,
               {rangeOf(Inst.Space.Hull, Asked.Lead), Asked.Bands},
               {},
               {}} {}

  Schedule run() && {
    const stencilc_recheck &Recheck = Inst.Region->convergence.recheck;
    for (int Step = 0; Step < Result.Asked.Steps; ++Step)
      for (int Stage = 0; Stage < Inst.Region->stage_count; ++Stage) {
        // The stages of a checked sum may have to run again.
        if (Result.Asked.Reduces == Reducing::AsSweeps &&
            Recheck.end_stage > 0 &&
            (Stage == Recheck.first_stage || Stage == Recheck.end_stage))
          endGroup();
        if (!isEmpty(Inst.Space.Domains[Stage]) &&
            (Inst.update(Stage) || Result.Asked.Reduces != Reducing::No))
          add({Step, Stage});
      }
    endGroup();
    return std::move(Result);
  }

private:
  bool reducesAsSweep(int Stage) const {
    return Result.Asked.Reduces == Reducing::AsSweeps &&
           Inst.Kernels.Stages[Stage].reducing();
  }
  bool isParallel(int Stage, int Axis) const {
    return Inst.stages()[Stage].parallel_axes >> Axis & 1;
  }
  Tasks tasksAlong(int Axis) const {
    return Axis == Result.Asked.Lead ? Result.Order : Tasks{};
  }
  /// The stage's points, as a share of the grid.
  double weightOf(int Stage) const {
    return pointsIn(Inst, Stage, 0) / pointsIn(Inst.Space.Hull);
  }
  History &historyOf(const Use &U, Link L) {
    return Arrays[identityOf(Inst, U, L.Step)];
  }

  /// Whether a NaN or a zero can make the stage run again in the source's
  /// order. No later link may then have overwritten what it reads.
  bool mayRunAgain(int Stage) const {
    return reducesAsSweep(Stage) && Inst.Kernels.Stages[Stage].SourceOrder &&
           std::ranges::any_of(
               std::span(Inst.Region->reductions, Inst.Region->reduction_count),
               &stencilc_reduction::order_decides);
  }

  /// Whether one task visits the placed points in the source's order.
  bool keepsOrder(Link L) const {
    const Shape &Asked = Result.Asked;
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (Axis != Asked.Lead && Asked.cuts(Axis))
        return false;
    return Asked.Bands == 1 && Placed[Asked.Lead].size() == 1 &&
           Inst.stages()[L.Stage].outermost_axis == 1U << Asked.Lead;
  }

  void add(Link L) {
    const bool InOrder =
        reducesAsSweep(L.Stage) && !Inst.Kernels.Stages[L.Stage].AnyOrder;
    place(L);
    if ((InOrder && !keepsOrder(L)) || fallsBehind(L)) {
      endGroup();
      place(L);
    }
    record(L);
    addParts(L);
    addCost(L);
    Current.Links.push_back(L);
    if (InOrder || fallsBehind(L) || mayRunAgain(L.Stage))
      endGroup();
  }

  /// Sets `Placed` to the earliest labels that follow the group's accesses.
  void place(Link L) {
    for (int Axis = 0; Axis < MaxAxes; ++Axis) {
      const Range Domain = rangeOf(Inst.Space.Domains[L.Stage], Axis);
      std::vector<Piece> &Pieces = Placed[Axis];
      Pieces.clear();
      if (!Result.Asked.cuts(Axis)) {
        Pieces.push_back({Domain, {0, 0}});
        continue;
      }
      const Tasks Order = tasksAlong(Axis);
      Earliest.clear();
      for (int Band = 0; Band < Order.Bands; ++Band)
        Earliest.raise({Domain & Order.band(Band), {Band, 0}}, Order);
      for (const Use &U : Uses[L.Stage])
        follow(historyOf(U, L), U, Axis);
      Earliest.forEach(Domain,
                       [&](const Piece &Next) { appendPiece(Next, Pieces); });
      if (!isParallel(L.Stage, Axis))
        Pieces = {asOnePiece(Pieces, Order)};
    }
  }

  /// A load follows the stores to its element, and a store all the accesses.
  void follow(const History &Past, const Use &U, int Axis) {
    const Tasks Order = tasksAlong(Axis);
    for (const AxisAccess &A : U.Along[Axis])
      (A.Stores ? Past.Accessed : Past.Stored)[Axis].forEach(
          A.Map.image(), [&](const Piece &Elements) {
            Earliest.raise(pointsAccessing(Elements, A.Map), Order);
          });
  }

  /// Whether enough of the grid is out of the cache by the time that the link
  /// reaches it, or is left to one thread, to call for a new group.
  bool fallsBehind(Link L) const {
    constexpr double MostLost = 0.2;
    const Shape &Asked = Result.Asked;
    double Lost = 0;
    for (int Axis = 0; Axis < MaxAxes; ++Axis) {
      const Int Most = Asked.MostSkew * (Axis == Asked.Lead ? 1 : 4);
      const double Extent = extentOf(Inst.Space.Domains[L.Stage], Axis);
      for (const auto &[Points, Value] : Placed[Axis])
        if (Value.Task == Result.Order.last())
          Lost += Asked.Bands * Points.size() / Extent;
        else if (Value.Shift > Most)
          Lost += Points.size() / Extent;
    }
    return Lost * weightOf(L.Stage) > MostLost;
  }

  void record(Link L) {
    for (const Use &U : Uses[L.Stage]) {
      History &Past = historyOf(U, L);
      for (int Axis = 0; Axis < MaxAxes; ++Axis)
        if (Result.Asked.cuts(Axis))
          for (const AxisAccess &A : U.Along[Axis])
            recordAccess(A, Axis, Past);
    }
  }

  void recordAccess(const AxisAccess &A, int Axis, History &Past) const {
    const Tasks Order = tasksAlong(Axis);
    for (const auto &[Points, Value] : Placed[Axis]) {
      if ((Points & A.Map.Points).empty())
        continue;
      const Piece Elements =
          elementsAccessed({Points & A.Map.Points, Value}, A.Map);
      Past.Accessed[Axis].raise(Elements, Order);
      if (A.Stores)
        Past.Stored[Axis].raise(Elements, Order);
    }
  }

  /// Adds the product of the pieces along the axes from `Axis` on.
  void addParts(Link L, int Axis = 0, int Task = 0, Part Next = {}) {
    if (Axis == MaxAxes) {
      Next.Link = Current.Links.size();
      Current.Parts.resize(Result.Order.count());
      return Current.Parts[Task].push_back(Next);
    }
    Next.WholeAxes |= isParallel(L.Stage, Axis) ? 0 : 1U << Axis;
    for (const auto &[Points, Value] : Placed[Axis]) {
      setRange(Next.Points, Axis, Points);
      Next.Shift[Axis] = Value.Shift;
      addParts(L, Axis + 1, std::max(Task, Value.Task), Next);
    }
  }

  void addCost(Link L) {
    constexpr double LeastSweep = 0.25;
    const int Lead = Result.Asked.Lead;
    const double Points = pointsIn(Inst, L.Stage, 0);
    Figures &Cost = Result.Cost;
    Cost.Updates += Points;
    for (const auto &[Rows, Value] : Placed[Lead])
      if (Value.Task >= Result.Order.Bands)
        (Value.Task == Result.Order.last() ? Serial : Cost.SeamUpdates) +=
            Points * Rows.size() / extentOf(Inst.Space.Domains[L.Stage], Lead);
    const Int Shift = std::ranges::max(Placed[Lead], {}, [](const Piece &P) {
                        return P.Points.size();
                      }).Value.Shift;
    const bool IsSweep =
        weightOf(L.Stage) > LeastSweep && Shift <= Result.Asked.MostSkew;
    Skew = std::max(Skew, IsSweep ? Shift : 0);
    for (const Use &U : Uses[L.Stage]) {
      History &Past = historyOf(U, L);
      const double Bytes =
          Inst.Region->buffers[U.Buffer].element_size *
          std::min(Points, pointsIn(Inst.Footprints[U.Buffer]));
      Cost.SweptBytes += Bytes * (1 + U.Stores);
      Past.Bytes = std::max(Past.Bytes, Bytes);
      Past.IsWritten |= U.Stores;
      if (IsSweep)
        Past.Shifts = hullOf(Past.Shifts, {Shift, Shift + 1});
    }
  }

  void endGroup() {
    Figures &Cost = Result.Cost;
    double Live = 0;
    for (const auto &[Identity, Past] : Arrays) {
      Cost.Bytes += Past.Bytes * (1 + Past.IsWritten);
      Live += Past.Bytes * Past.Shifts.size() / pointsIn(Inst.Space.Hull);
    }
    Cost.LiveBytes = std::max(Cost.LiveBytes, Live);
    Cost.Skew += Skew;
    // A group of one link is swept, along whichever axis is parallel.
    Cost.SerialUpdates += Current.Links.size() > 1 ? Serial : 0;
    for (const std::vector<Part> &Parts : Current.Parts)
      Result.MostParts = std::max(Result.MostParts, Parts.size());
    if (!Current.Links.empty())
      Result.Groups.push_back(std::move(Current));
    Current = {};
    Arrays.clear();
    Skew = 0;
    Serial = 0;
  }

  const Instance &Inst;
  const std::vector<std::vector<Use>> Uses;
  Schedule Result;

  // Of the current group:
  Group Current;
  std::map<std::pair<int, Int>, History> Arrays;
  Int Skew = 0;
  double Serial = 0; ///< The updates in the last task.

  // Of the current link:
  Labelling Earliest;
  Placement Placed;
};

} // namespace

Schedule inspect(const Instance &Inst, const Shape &Asked) {
  return Inspector(Inst, Asked).run();
}

} // namespace stencilc::runtime::chain
