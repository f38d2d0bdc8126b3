#include "analysis/Restated.h"

#include "analysis/LinearStore.h"
#include "ir/Affine.h"

#include <algorithm>
#include <utility>

namespace stencilc::analysis {

using namespace ir;

static bool coversBox(const Stage &S) {
  return !S.Points && S.Congruences.empty() &&
         std::ranges::none_of(S.Domain, [](const Range &Of) {
           return Of.Lo.PerStep || Of.Hi.PerStep;
         });
}

static bool isAtPoint(const Access &Element) {
  return Element == Access{Element.Buffer};
}

bool storesItsPoint(const Stage &S) {
  return coversBox(S) && S.Stores.size() == 1 && isAtPoint(S.Stores[0].Element);
}

bool loadsFrom(const std::vector<Expr> &Roots, int Buffer) {
  return std::ranges::count(loadsUnder(Roots), Buffer, &Access::Buffer);
}

static bool storesTo(const Stage &S, int Buffer) {
  return std::ranges::any_of(S.Stores, [&](const Store &Assignment) {
    return Assignment.Element.Buffer == Buffer;
  });
}

static bool combinesCells(const Region &R, const Stage &S) {
  return !S.Stores.empty() && S.Stores.back().Value->Kind != Op::Load &&
         readsState(R, S.Stores.back().Value);
}

void assumeWholeCopies(Restated &Step) {
  Region &R = Step.Region;
  const auto Sweep = std::ranges::find_if(R.Stages, [&](const Stage &S) {
    return coversBox(S) && combinesCells(R, S);
  });
  for (Stage &S : R.Stages) {
    if (Sweep == R.Stages.end() || !storesItsPoint(S) || combinesCells(R, S))
      continue;
    // std::copy first tests that there is something to copy.
    if (Expr &Test = S.Stores[0].Condition; Test && !Test->Variation)
      Step.Requires.push_back(std::exchange(Test, nullptr));
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      const Range &Swept = Sweep->Domain[Axis];
      Range &Own = S.Domain[Axis];
      const auto Margin = constantDifference(Swept.Lo.Start, Own.Lo.Start);
      if (!Margin || *Margin < 0 ||
          constantDifference(Own.Hi.Start, Swept.Lo.Start) ||
          constantDifference(Own.Hi.Start, Swept.Hi.Start))
        continue;
      Expr Guess = binary(Op::Add, Swept.Hi.Start, integer(*Margin));
      Step.Requires.push_back(binary(Op::Equal, Own.Hi.Start, Guess));
      Own.Hi.Start = Guess;
    }
  }
}

void dropPartialSums(Restated &Step) {
  for (Stage &S : Step.Region.Stages)
    if (S.Stores.size() > 1 &&
        std::ranges::all_of(S.Stores, [&](const Store &Assignment) {
          return Assignment.Element == S.Stores.back().Element &&
                 Assignment.Condition == S.Stores.back().Condition;
        }))
      S.Stores.erase(S.Stores.begin(), S.Stores.end() - 1);
}

/// The value that `E` has at another point, a constant distance away.
static Expr shifted(const Region &R, Expr E, const Access &By) {
  return rewrite(E, [&](Expr N) {
    if (N->Kind == Op::Counter)
      return binary(Op::Add, N, integer(By.At[N->Number].Offset));
    if (N->Kind != Op::Load)
      return N;
    Access Moved = N->Element;
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (R.Buffers[Moved.Buffer].Stride[Axis] &&
          Moved.At[Axis].Kind != Index::Form::Fixed)
        Moved.At[Axis].Offset += By.At[Axis].Offset;
    return load(Moved, N->ValueType);
  });
}

/// What a load in stage `User` finds, if one of the stages from `First` on has
/// stored it for that stage alone, from cells that none of them changes.
static Expr fluxAt(const Region &R, size_t First, size_t User,
                   const Access &Element) {
  const Buffer &Scratch = R.Buffers[Element.Buffer];
  if (Scratch.Successor >= 0 || Scratch.StepStride)
    return nullptr;
  const Stage *Maker = nullptr;
  for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
    const Stage &S = R.Stages[Number];
    if (Number != User && loadsFrom(expressionsOf(S), Element.Buffer))
      return nullptr;
    if (!storesTo(S, Element.Buffer))
      continue;
    if (Maker || Number < First || Number >= User || !coversBox(S))
      return nullptr;
    Maker = &S;
  }
  Expr Value = nullptr;
  for (const Store &Assignment : Maker->Stores)
    if (Assignment.Element.Buffer == Element.Buffer) {
      if (Value || Assignment.Condition || !isAtPoint(Assignment.Element))
        return nullptr;
      Value = Assignment.Value;
    }
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    const Range &Made = Maker->Domain[Axis],
                &Used = R.Stages[User].Domain[Axis];
    const Index &At = Element.At[Axis];
    const auto Below = constantDifference(Used.Lo.Start, Made.Lo.Start);
    const auto Above = constantDifference(Made.Hi.Start, Used.Hi.Start);
    if (At.Kind != Index::Form::Plain || !Scratch.Stride[Axis] || !Below ||
        !Above || *Below + At.Offset < 0 || *Above - At.Offset < 0)
      return nullptr;
  }
  return shifted(R, Value, Element);
}

/// Whether the stage stores only to arrays that `User` loads and does not
/// store.
static bool feeds(const Stage &S, const Stage &User) {
  return !S.Stores.empty() && S.ReductionUpdates.empty() &&
         std::ranges::all_of(S.Stores, [&](const Store &Assignment) {
           return loadsFrom({User.Stores[0].Value},
                            Assignment.Element.Buffer) &&
                  !storesTo(User, Assignment.Element.Buffer);
         });
}

void inlineFluxes(Restated &Step) {
  Region &R = Step.Region;
  for (size_t User = 1; User < R.Stages.size(); ++User) {
    Stage &Update = R.Stages[User];
    if (!storesItsPoint(Update) || Update.Stores[0].Condition)
      continue;
    size_t First = User;
    while (First > 0 && feeds(R.Stages[First - 1], Update))
      --First;
    Store &Result = Update.Stores[0];
    const int Target = Result.Element.Buffer;
    bool Inlined = First < User && Result.Value->Kind != Op::Load;
    Expr Value = rewrite(Result.Value, [&](Expr N) {
      if (N->Kind != Op::Load)
        return N;
      const int From = N->Element.Buffer;
      Inlined &= From != Target || isAtPoint(N->Element);
      if (std::none_of(&R.Stages[First], &Update,
                       [&](const Stage &S) { return storesTo(S, From); }))
        return N;
      Expr Flux = fluxAt(R, First, User, N->Element);
      Inlined &= Flux != nullptr;
      return Flux ? Flux : N;
    });
    if (!Inlined)
      continue;
    // An update in place goes by way of a scratch array, as its fluxes did.
    const Access Scratch = R.Stages[First].Stores[0].Element;
    const bool InPlace = loadsFrom({Value}, Target);
    if (InPlace && R.Buffers[Scratch.Buffer].Element != Value->ValueType)
      continue;
    Update.ReductionUpdates.clear();
    for (size_t Number = First; Number < User; ++Number) {
      R.Stages[Number] = Update;
      R.Stages[Number].Stores.clear();
    }
    if (InPlace)
      R.Stages[First].Stores = {{Scratch, Value}};
    Result.Value = InPlace ? load(Scratch, Value->ValueType) : Value;
  }
}

static bool liesOutside(const Region &R, const Stage &S, const Stage &Sweep) {
  for (int Axis = 0; Axis < R.Axes && !S.Points; ++Axis) {
    const Range &Own = S.Domain[Axis], &Other = Sweep.Domain[Axis];
    if (constantDifference(Own.Lo.Start, Other.Hi.Start) >= 0 ||
        constantDifference(Other.Lo.Start, Own.Hi.Start) >= 0)
      return true;
  }
  return false;
}

static bool sticksOut(const Region &R, const Stage &S, const Stage &Sweep) {
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    const Range &Own = S.Domain[Axis], &Other = Sweep.Domain[Axis];
    if (constantDifference(Own.Hi.Start, Other.Hi.Start) > 0 ||
        constantDifference(Other.Lo.Start, Own.Lo.Start) > 0)
      return true;
  }
  return false;
}

static bool absorb(Restated &Step, Stage &Sweep, Stage &Patch) {
  const Region &R = Step.Region;
  Store &Into = Sweep.Stores[0];
  if (!storesItsPoint(Patch) || Patch.Stores[0].Element != Into.Element ||
      !Patch.ReductionUpdates.empty() || sticksOut(R, Patch, Sweep) ||
      std::ranges::any_of(loadsOf(Patch), [&](const Access &Element) {
        return isWritten(R, Element.Buffer) && Element != Into.Element;
      }))
    return false;
  Expr Old = load(Into.Element, Into.Value->ValueType);
  const auto After = [&](Expr Root) {
    return rewrite(Root, [&](Expr N) { return N == Old ? Into.Value : N; });
  };
  const Store Change = Patch.Stores[0];
  Expr Value = After(Change.Value);
  if (Change.Condition)
    Value = select(After(Change.Condition), Value, Into.Value);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    for (const bool High : {false, true}) {
      const auto End = High ? &Range::Hi : &Range::Lo;
      Expr Own = (Patch.Domain[Axis].*End).Start;
      Expr Other = (Sweep.Domain[Axis].*End).Start;
      if (constantDifference(Own, Other) == 0)
        continue;
      Step.Requires.push_back(
          binary(High ? Op::LessEqual : Op::GreaterEqual, Own, Other));
      Value =
          select(binary(High ? Op::Less : Op::GreaterEqual, counter(Axis), Own),
                 Value, Into.Value);
    }
  Into.Value = Value;
  Patch.Stores.clear();
  Patch.Domain = Sweep.Domain;
  return true;
}

void absorbPatches(Restated &Step) {
  Region &R = Step.Region;
  for (auto Sweep = R.Stages.begin(); Sweep != R.Stages.end(); ++Sweep) {
    if (!storesItsPoint(*Sweep) || Sweep->Stores[0].Condition ||
        Sweep->Stores[0].Value->Kind == Op::Load ||
        !readsState(R, Sweep->Stores[0].Value))
      continue;
    const int Target = Sweep->Stores[0].Element.Buffer;
    if (loadsFrom({Sweep->Stores[0].Value}, Target))
      continue;
    // A patch may be moved past edges that do not look at the result.
    for (auto Next = Sweep + 1; Next != R.Stages.end(); ++Next)
      if (storesItsPoint(*Next) && liesOutside(R, *Next, *Sweep)
              ? loadsFrom(expressionsOf(*Next), Target)
              : !absorb(Step, *Sweep, *Next))
        break;
  }
}

} // namespace stencilc::analysis
