#include "kernel/passes/ValuePlacer.h"

#include "ir/Text.h"
#include "kernel/Effects.h"

#include <algorithm>

namespace stencilc::kernel {

static constexpr size_t LongestInline = 64;

ValuePlacer::Scope::~Scope() {
  for (auto &Log = Placer.History; Log.size() > Outer; Log.pop_back())
    if (const auto [E, IsEarly] = Log.back(); IsEarly)
      Placer.Early.erase(E);
    else
      Placer.Placed.erase(E);
}

void ValuePlacer::remember(Expr E, Expr Replacement) {
  Placed[E] = Replacement;
  History.emplace_back(E, false);
  if (E->has(Mutable))
    PlacedMutable.push_back(E);
  ++NodesPlaced;
}

void ValuePlacer::forgetMutable() {
  for (Expr E : PlacedMutable)
    Placed.erase(E);
  PlacedMutable.clear();
}

bool ValuePlacer::isOverlong() const {
  constexpr size_t MostNodes = 400000;
  return NodesPlaced > MostNodes;
}

/// Each node comes just before its first use, which keeps few values alive.
std::vector<Expr>
ValuePlacer::pendingUnder(const std::vector<Expr> &Roots) const {
  return nodesOf(Roots, [&](Expr E) { return isPlaced(E); });
}

/// Arithmetic on `lanes` counts too. A shuffle needs it as a constant
/// expression, so it must not get a variable.
static bool isConstant(Expr E) {
  return E->Kind == Op::Integer || E->Kind == Op::Real ||
         E->Kind == Op::Symbol ||
         (E->Kind == Op::Binary && E->ValueType == Long && !mayTrap(E) &&
          std::ranges::all_of(E->Operands, isConstant));
}

/// Whether a variable for the value would be no shorter or no faster.
static bool isTrivial(Expr E) {
  const bool HasConstantValue =
      !mayTrap(E) && std::ranges::all_of(E->Operands, isConstant);
  return HasConstantValue || asShifted(E) ||
         E->ValueType.Kind == Type::Form::Named ||
         (E->Kind == Op::Convert && E->ValueType == BytePointer) ||
         (E->Kind == Op::Splat && E->Operands[0]->Kind == Op::Variable);
}

/// Whether an operand must be a variable even if it is used only once. g++
/// looks through a cast to a narrow type, and then refuses to spread the value
/// over narrow lanes. Clang limits how deep a chain of products may nest.
static bool needsVariable(Expr User, Expr Operand) {
  if (User->Kind == Op::Splat || User->Kind == Op::Ramp)
    return ir::sizeOf(User->ValueType.Element) < 4;
  return User->is(ir::Op::Multiply) && Operand->Size > LongestInline;
}

/// A value that is used once stays inside its user. A product under a sum
/// always does, so that the C compiler fuses the two exactly where it would in
/// the source.
void ValuePlacer::placeNode(Block &Out, Expr E, int Uses) {
  if (E->Kind == Op::Final)
    return remember(
        E, Placed.at(E->Operands[1])->Operands[E->Operands[0]->Number]);
  Node Copy = *E;
  Copy.Label.clear();
  for (Expr &Operand : Copy.Operands) {
    Operand = Placed.at(Operand);
    if (needsVariable(E, Operand))
      Operand = hold(Out, Operand);
  }
  Expr Value = intern(std::move(Copy));
  if (const auto Known = Early.find(E); Known != Early.end())
    Value = select(intrinsic("STENCILC_LIKELY", {Known->second.IsKnown}, Int),
                   Known->second.Value, Value);
  const bool IsLong = Value->Size > LongestInline && !E->is(ir::Op::Multiply);
  const bool IsHeld =
      !E->Label.empty() || ((Uses > 1 || IsLong) && !isTrivial(Value));
  remember(E, IsHeld ? hold(Out, Value, E->Label) : Value);
}

/// One branch serves all the selections on a condition, so that their arms
/// share values.
void ValuePlacer::branch(Block &Out, const std::vector<Expr> &Selections) {
  Choose Choice{Placed.at(Selections[0]->Operands[0])};
  for (int Side = 0; Side < 2; ++Side) {
    Choose::Arm &Arm = Choice.Arms[Side];
    for (Expr Selection : Selections)
      Arm.Values.push_back(Selection->Operands[1 + Side]);
    if (isOverlong())
      continue;
    const Scope Inner(*this);
    Arm.IsGuarded = std::ranges::any_of(pendingUnder(Arm.Values), mayRaiseFlag);
    Arm.Values = place(Arm.Body, Arm.Values);
  }
  for (Expr Selection : Selections)
    remember(Selection, Choice.Results.emplace_back(
                            variable(Selection->Label, Selection->ValueType)));
  Out.emplace_back(std::move(Choice));
}

/// A placed loop stands for the list of the final values of its states.
void ValuePlacer::repeat(Block &Out, Expr Loop) {
  const auto [Locals, Initial, Next] = loopPartsOf(Loop);
  std::vector<Expr> States;
  for (Expr First : Initial)
    Out.emplace_back(
        Let{States.emplace_back(variable("state", First->ValueType, Mutable)),
            Placed.at(First)});
  Repeat Rounds{{}, equal(States[0], integer(1, Int))};
  if (!isOverlong()) {
    const Scope Inner(*this);
    for (size_t Number = 0; Number < States.size(); ++Number)
      remember(Locals[Number], hold(Rounds.Body, States[Number]));
    const std::vector<Expr> Values =
        place(Rounds.Body, {Next.begin(), Next.end()});
    for (size_t Number = 0; Number < States.size(); ++Number)
      Rounds.Body.emplace_back(Assign{States[Number], Values[Number]});
  }
  Out.emplace_back(std::move(Rounds));
  for (Expr &State : States)
    State = hold(Out, State);
  remember(Loop, list(States));
}

/// Hoists invariant real arithmetic out of a loop, although the source
/// evaluates it only under a condition. That is safe for operands of moderate
/// size, which raise no flag; for others it is still evaluated in the loop.
///
///   c[i] ? u[i] * (a / b) : 0   =>   known = moderate(a) && moderate(b);
///                                    value = known ? a / b : 0;
///                                    c[i] ? u[i] * (known ? value : a / b) : 0
void ValuePlacer::speculate(Block &Out, Expr E) {
  const auto IsAtHand = [&](Expr Operand) {
    return Operand->ValueType.isScalar() &&
           (isPlaced(Operand) || Early.contains(Operand));
  };
  if (Early.contains(E) || !E->ValueType.isScalar() || !E->ValueType.isReal() ||
      (!mayRaiseFlag(E) && !E->is(ir::Op::Negate)) ||
      !std::ranges::all_of(E->Operands, IsAtHand))
    return;
  Expr IsKnown = nullptr;
  const auto Require = [&](Expr Test) {
    IsKnown = IsKnown ? select(IsKnown, Test, integer(0, Int)) : Test;
  };
  std::vector<Expr> Operands;
  for (Expr Operand : E->Operands) {
    if (!isPlaced(Operand))
      Require(Early.at(Operand).IsKnown);
    Operands.push_back(isPlaced(Operand) ? Placed.at(Operand)
                                         : Early.at(Operand).Value);
    const bool Divides = E->is(ir::Op::Divide) && Operand == E->Operands[1];
    Require(intrinsic(
        ir::cat("stencilc_is_moderate", ir::sizeOf(Operand->ValueType.Element)),
        {Operands.back(), integer(ir::sizeOf(E->ValueType.Element), Int),
         integer(Divides, Int)},
        Int));
  }
  const Speculated Result = {hold(Out, IsKnown, "known"),
                             variable("", E->ValueType)};
  Out.emplace_back(Choose{Result.IsKnown,
                          {Result.Value},
                          {Choose::Arm{{}, {withOperands(E, Operands)}, true},
                           Choose::Arm{{}, {zero(E->ValueType)}}}});
  Early[E] = Result;
  History.emplace_back(E, true);
}

/// `Excluded` is null if the roots are needed here, and otherwise has the nodes
/// that must wait for a later statement.
void ValuePlacer::placeNodes(Block &Out, const std::vector<Expr> &Sure,
                             const std::vector<Expr> &Possible,
                             const Set *Excluded) {
  std::vector<Expr> Roots = Sure;
  Roots.insert(Roots.end(), Possible.begin(), Possible.end());
  const std::vector<Expr> Pending = pendingUnder(Roots);
  const Set Evaluated =
      surelyEvaluated(Sure, [&](Expr E) { return isPlaced(E); });

  // A node is ready if it may be computed here. A selection that is sure to be
  // evaluated is ready even if its arms are not.
  Set Ready;
  const auto IsReady = [&](Expr E) { return isPlaced(E) || Ready.contains(E); };
  for (Expr E : Pending)
    if (!(Excluded && Excluded->contains(E)) &&
        (Evaluated.contains(E) ||
         (!mayTrap(E) && std::ranges::all_of(E->Operands, IsReady))))
      Ready.insert(E);

  // A use by a later statement counts twice, so that the value gets a variable.
  std::unordered_map<Expr, int> Uses;
  for (Expr Root : Roots)
    Uses[Root] += Excluded ? 2 : 1;
  for (Expr E : Pending)
    for (Expr Operand : E->Operands)
      Uses[Operand] += Ready.contains(E) ? 1 : 2;

  // Each round places what needs no further branch, and then those branches.
  for (std::vector<Expr> Left = Pending; !Left.empty();) {
    Set Waiting;
    std::vector<std::vector<Expr>> Branches;
    std::unordered_map<Expr, size_t> BranchOn;
    for (Expr E : Left) {
      if (std::ranges::any_of(E->Operands,
                              [&](Expr Of) { return Waiting.contains(Of); })) {
        Waiting.insert(E);
      } else if (Ready.contains(E) &&
                 std::ranges::all_of(E->Operands, IsReady)) {
        placeNode(Out, E, Uses[E]);
      } else if (Ready.contains(E)) {
        Waiting.insert(E);
        const auto [Entry, IsNew] =
            BranchOn.try_emplace(E->Operands[0], Branches.size());
        (IsNew ? Branches.emplace_back() : Branches[Entry->second])
            .push_back(E);
      }
    }
    for (const std::vector<Expr> &Group : Branches)
      if (Group[0]->Kind == Op::Select)
        branch(Out, Group);
      else
        for (Expr Loop : Group)
          repeat(Out, Loop);
    std::erase_if(Left,
                  [&](Expr E) { return !Waiting.contains(E) || isPlaced(E); });
  }
}

std::vector<Expr> ValuePlacer::place(Block &Out,
                                     const std::vector<Expr> &Roots) {
  placeNodes(Out, Roots, {}, nullptr);
  std::vector<Expr> Result;
  Result.reserve(Roots.size());
  for (Expr Root : Roots)
    Result.push_back(Placed.at(Root));
  return Result;
}

void ValuePlacer::hoist(Block &Out, const std::vector<Expr> &Sure,
                        const std::vector<Expr> &Possible, const Set &Bound) {
  std::vector<Expr> Roots = Sure;
  Roots.insert(Roots.end(), Possible.begin(), Possible.end());
  Set Varying;
  for (Expr E : pendingUnder(Roots))
    if (E->has(Mutable) || E->Kind == Op::Local ||
        (E->Kind == Op::Variable && !Bound.contains(E)) ||
        std::ranges::any_of(E->Operands,
                            [&](Expr Of) { return Varying.contains(Of); }))
      Varying.insert(E);
  placeNodes(Out, Sure, Possible, &Varying);
  for (Expr E : pendingUnder(Roots))
    if (!Varying.contains(E))
      speculate(Out, E);
}

} // namespace stencilc::kernel
