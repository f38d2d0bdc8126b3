#include "kernel/passes/PlaceValues.h"

#include "kernel/passes/ValuePlacer.h"

#include <algorithm>
#include <span>
#include <utility>

namespace stencilc::kernel {
namespace {

/// The expressions inside some loops: those that are evaluated in any box that
/// has a point, and those that may be.
struct LoopContents {
  std::vector<Expr> Sure, Possible;

  void add(Stmt &S, bool IsSure) {
    if (const Point *Work = S.as<Point>()) {
      std::ranges::copy(valuesOf(*Work),
                        std::back_inserter(IsSure ? Sure : Possible));
      for (const Assign &Each : Work->Assignments)
        std::ranges::copy(Each.Target->Operands, std::back_inserter(Possible));
    }
    const For *Loop = S.as<For>();
    const If *Test = S.as<If>();
    if (Loop)
      Possible.insert(Possible.end(), {Loop->Begin, Loop->End});
    const bool Always = Loop ? !Loop->SkipsPoints : Test && Test->IsStatic;
    for (Block *Inner : blocksOf(S))
      for (Stmt &Each : *Inner)
        add(Each, IsSure && Always);
  }
};

/// Whether the statement is a loop over points, or chooses such loops by the
/// target.
bool loopsOverPoints(Stmt &S) {
  if (!S.as<For>() && !(S.as<If>() && S.as<If>()->IsStatic))
    return false;
  bool HasPoint = false;
  for (Block *Inner : blocksOf(S))
    forEach<Point>(*Inner, [&](Point &) { HasPoint = true; });
  return HasPoint;
}

class StatementPlacer {
public:
  explicit StatementPlacer(const Function &F)
      : Bound(F.Parameters.begin(), F.Parameters.end()) {}

  bool isOverlong() const { return Values.isOverlong(); }

  /// `Counter` is that of the loop whose body this is, or null.
  Block placeBlock(Block Body, Expr Counter = nullptr) {
    const ValuePlacer::Scope Inner(Values);
    const std::unordered_set<Expr> Outer = Bound;
    Bound.insert(Counter);
    Block Out, Comments;
    for (auto Next = Body.begin(); Next != Body.end(); ++Next) {
      // A comment stays with its statement, after what is hoisted for that.
      if (Next->as<Comment>()) {
        Comments.push_back(std::move(*Next));
        continue;
      }
      if (loopsOverPoints(*Next))
        hoistFrom({Next, Body.end()}, Out);
      append(Out, std::exchange(Comments, {}));
      placeStatement(std::move(*Next), Out);
      Values.forgetMutable();
    }
    Bound = Outer;
    return Out;
  }

private:
  /// Loops that follow each other cover one box, and share its invariants.
  void hoistFrom(std::span<Stmt> Rest, Block &Out) {
    LoopContents Contents;
    for (Stmt &S : Rest)
      if (loopsOverPoints(S))
        Contents.add(S, true);
    Values.hoist(Out, Contents.Sure, Contents.Possible, Bound);
  }

  void placeAll(Block &Out, const std::vector<Expr *> &Parts) {
    std::vector<Expr> Roots;
    Roots.reserve(Parts.size());
    for (const Expr *Part : Parts)
      Roots.push_back(*Part);
    Roots = Values.place(Out, Roots);
    for (size_t Number = 0; Number < Parts.size(); ++Number)
      *Parts[Number] = Roots[Number];
  }

  void placeStatement(Stmt S, Block &Out) {
    if (Assign *Single = S.as<Assign>())
      return placePoint({{*Single}}, Out);
    if (Point *Work = S.as<Point>())
      return placePoint(std::move(*Work), Out);
    if (const If *Test = S.as<If>(); !Test || !Test->IsStatic)
      placeAll(Out, expressionsOf(S));
    Values.forgetMutable();
    const For *Loop = S.as<For>();
    for (Block *Inner : blocksOf(S))
      *Inner = placeBlock(std::move(*Inner), Loop ? Loop->Counter : nullptr);
    if (const Let *Binding = S.as<Let>())
      Bound.insert(Binding->Variable);
    Out.push_back(std::move(S));
  }

  void placePoint(Point Work, Block &Out) {
    std::vector<Expr *> Parts = expressionsOf(Work);
    for (Assign &Each : Work.Assignments)
      std::erase(Parts, &Each.Target);
    placeAll(Out, Parts);
    for (Expr Value : Work.Discarded)
      hold(Out, Value, "discarded");

    // Accumulators go first, since no other value depends on them. Values that
    // follow a store to an array are held, since they may read that array.
    const auto IsStore = [](const Assign &Each) {
      return Each.Target->Kind == Op::Load;
    };
    const auto Stores =
        std::ranges::stable_partition(Work.Assignments, std::not_fn(IsStore));
    if (Stores.size() > 1)
      for (Assign &Each : Stores) {
        Each.Value = hold(Out, Each.Value);
        Each.Condition = Each.Condition ? hold(Out, Each.Condition) : nullptr;
      }
    for (Assign &Each : Work.Assignments) {
      Each.Target =
          withOperands(Each.Target, Values.place(Out, Each.Target->Operands));
      Out.emplace_back(Each);
    }
  }

  ValuePlacer Values;
  std::unordered_set<Expr> Bound;
};

} // namespace

void placeValues(Function &F) {
  StatementPlacer Placer(F);
  F.Body = Placer.placeBlock(std::move(F.Body));
  F.IsOverlong = Placer.isOverlong();
}

} // namespace stencilc::kernel
