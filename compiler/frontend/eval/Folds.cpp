// Recognises a scalar that a sweep folds values into.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"

namespace stencilc::frontend {
namespace {

using Kind = ir::Reduction::Operator;

/// Takes apart the value that an iteration leaves in the scalar, from the last
/// update back to `Old`, the value that it found there.
struct FoldReader {
  struct Term {
    Expr Value;
    Path When;
    Expr Update;
  };

  Expr Old;
  const std::vector<Fold> &Known;
  Fold Found{};
  bool HasKind = false;
  std::vector<Term> Terms{};
  std::vector<int> Inner{}; ///< Folds of inner sweeps that continue this one.
  Expr Flag = nullptr;      ///< Set if it is only ever given this constant.
  bool FlagIsOred = false;

  bool uses(Expr E) const { return contains(E, Old); }

  bool setKind(Kind New) {
    const bool Agrees = !HasKind || Found.Kind == New;
    HasKind = true;
    Found.Kind = New;
    return Agrees;
  }

  /// The running value, which a `float` scalar widens before use.
  Expr narrow(Expr E) const {
    return E->Kind == Op::Convert && E->Operands[0]->ValueType == Old->ValueType
               ? E->Operands[0]
               : E;
  }

  bool add(Kind As, Expr Whole, Expr Running, Expr Value, const Path &When) {
    Running = narrow(Running);
    if (uses(Value) || Flag || !setKind(As) || !read(Running, When))
      return false;
    Terms.push_back(
        {ir::convert(Value, Old->ValueType), When,
         substitute(Whole, Running, ir::reduced(0, Old->ValueType))});
    return true;
  }

  /// Rounding is monotonic, so it commutes with a maximum; not so with a sum.
  bool readOperation(Expr Whole, const Path &When) {
    const bool Rounds = Whole->Kind == Op::Convert;
    Expr E = Rounds ? Whole->Operands[0] : Whole;
    if (E->Operands.size() != 2 ||
        isReal(E->ValueType) != isReal(Old->ValueType))
      return false;
    const int Side = uses(E->Operands[0]) ? 0 : 1;
    Expr Running = E->Operands[Side], Value = E->Operands[1 - Side];
    if (E->Kind == Op::Add || (E->Kind == Op::Subtract && Side == 0)) {
      if (isReal(E->ValueType) && sizeOf(E->ValueType) < sizeOf(Old->ValueType))
        return false;
      // In `s = s + a + b`, a `float` is not rounded between two `double`
      // terms.
      Found.Regrouped |=
          isReal(E->ValueType) && Whole->ValueType != Old->ValueType;
      return add(Kind::Sum, Whole, Running,
                 E->Kind == Op::Add ? Value : ir::unary(Op::Negate, Value),
                 When);
    }
    Found.SkipsNaN = true;
    const std::optional<Kind> Extreme = extremeTakenBy(E);
    return Extreme && add(*Extreme, Whole, Running, Value, When);
  }

  bool readComparison(Expr Whole, const Path &When) {
    Expr E = Whole->Kind == Op::Convert ? Whole->Operands[0] : Whole;
    if (E->Kind != Op::Select)
      return false;
    Expr Test = bareTest(E->Operands[0]);
    if (Test->Kind < Op::Less || Test->Kind > Op::GreaterEqual)
      return false;
    const int Side = uses(Test->Operands[0]) ? 0 : 1;
    Expr Running = Test->Operands[Side], Value = Test->Operands[1 - Side];
    const int Arm = uses(E->Operands[1]) ? 2 : 1;
    if (narrow(E->Operands[3 - Arm]) != narrow(Running) ||
        ir::convert(Value, E->ValueType) != E->Operands[Arm] ||
        (Value->ValueType != Old->ValueType &&
         !(isReal(Value->ValueType) && isReal(Old->ValueType))))
      return false;
    const bool Greater = Test->Kind >= Op::Greater;
    const bool Strict = Test->Kind == Op::Less || Test->Kind == Op::Greater;
    Found.OrderMatters |= isReal(Old->ValueType) && (Arm == 2 || !Strict);
    return add((Greater == (Side == 1)) == (Arm == 1) ? Kind::Maximum
                                                      : Kind::Minimum,
               Whole, Running, Value, When);
  }

  bool raise(Expr Value, bool Ored, const Path &When) {
    if ((Flag ? Flag != Value || FlagIsOred != Ored : HasKind) || When.empty())
      return false;
    Flag = Value;
    FlagIsOred = Ored;
    Terms.push_back({ir::integer(1, Type::I32), When, nullptr});
    return setKind(Kind::Maximum);
  }

  bool read(Expr E, Path When) {
    if (E == Old)
      return true;
    if (ir::constantOf(E))
      return raise(E, false, When);
    if (!uses(E))
      return false;
    const std::vector<Expr> &Of = E->Operands;
    if (const auto Id = foldOf(E)) {
      Inner.push_back(*Id);
      return !Flag && setKind(Known[*Id].Kind) && read(Of[1], When);
    }
    if (E->Kind == Op::BitOr && Of[0] == Old &&
        (ir::isComparison(bareTest(Of[1])->Kind))) {
      When.push_back(Of[1]);
      return raise(ir::integer(1, E->ValueType), true, When);
    }
    if (E->Kind != Op::Select || uses(Of[0]))
      return readComparison(E, When) || readOperation(E, When);
    // The flag of an inner sweep becomes this sweep's.
    if (const auto Id = foldOf(Of[0])) {
      const bool Ored = Of[1]->Kind == Op::BitOr;
      Inner.push_back(*Id);
      const size_t Before = Terms.size();
      const bool Raised =
          Of[2] == Old && !uses(Ored ? Of[1]->Operands[1] : Of[1]) &&
          Known[*Id].Name.empty() &&
          raise(Ored ? Of[1]->Operands[1] : Of[1], Ored, {Of[0]});
      Terms.resize(Before);
      return Raised;
    }
    // The arms share the updates that came before the branch.
    for (const int Arm : {1, 2})
      if (Expr Shared = Of[3 - Arm];
          Shared != Old && uses(Shared) && contains(Of[Arm], Shared)) {
        When.push_back(Arm == 1 ? Of[0] : negation(Of[0]));
        return read(Shared, {When.begin(), When.end() - 1}) &&
               read(substitute(Of[Arm], Shared, Old), When);
      }
    Path Otherwise = When;
    When.push_back(Of[0]);
    Otherwise.push_back(negation(Of[0]));
    return read(Of[1], When) && read(Of[2], Otherwise);
  }
};

} // namespace

/// Returns the scalar's value after the open sweep, or null if it is no fold.
Expr Evaluator::fold(const Node &N, Expr Cell, Expr Initial) {
  FoldReader Reader{Table.previous(Cell, At.Loops.size() - 1), Result.Folds};
  if (Table.isPointer(Cell) || !Reader.read(Now.Cells[Cell], {}))
    return nullptr;
  const int Id = Result.Folds.size();
  Fold &Found = Reader.Found;
  Found.Name = Reader.Flag ? "" : nameOf(Table, Cell);
  for (const FoldReader::Term &Each : Reader.Terms) {
    // A row's own sum or extreme is folded in: so are its points, then.
    if (const auto Row = foldOf(Each.Value);
        Row && Result.Folds[*Row].Kind == Found.Kind && Each.When.empty() &&
        !Result.Folds[*Row].IsSample && !Result.Folds[*Row].OrderMatters) {
      Expr Start = Each.Value->Operands[1];
      const bool Sums = Found.Kind == Kind::Sum;
      if (Sums ? Start == zero(Start->ValueType) : Table.depends(Start) == 0) {
        Reader.Inner.push_back(*Row);
        Found.Regrouped |= Sums && isReal(Start->ValueType);
        if (!Sums)
          Initial = substitute(substitute(Each.Update, Each.Value, Start),
                               ir::reduced(0, Start->ValueType), Initial);
        continue;
      }
    }
    Effect &Added = record(Effect::Form::ReductionUpdate, N);
    Added.When.insert(Added.When.end(), Each.When.begin(), Each.When.end());
    Added.Value = Each.Value;
    Added.Update = Each.Update;
    Added.Fold = Id;
  }
  for (const int Inner : Reader.Inner) {
    Found.OrderMatters |= Result.Folds[Inner].OrderMatters;
    Found.SkipsNaN |= Result.Folds[Inner].SkipsNaN;
    Found.Regrouped |= Result.Folds[Inner].Regrouped;
    for (Effect &Each : Result.Effects)
      Each.Fold = Each.Fold == Inner ? Id : Each.Fold;
    Result.Folds[Inner].IsAbsorbed = true;
  }
  Result.Folds.push_back(Found);
  if (!Reader.Flag)
    return folded(Id, Initial);
  return ir::select(folded(Id, zero(Type::I32)),
                    Reader.FlagIsOred
                        ? ir::binary(Op::BitOr, Initial, Reader.Flag)
                        : Reader.Flag,
                    Initial);
}

} // namespace stencilc::frontend
