#include "codegen/verilog/Dataflow.h"

#include "codegen/verilog/Pattern.h"
#include "ir/Errno.h"
#include "ir/Printer.h"
#include "ir/Text.h"

#include <algorithm>
#include <map>

namespace stencilc::verilog {

using namespace ir;
using Form = Operation::Form;

const char *nameOf(Form Kind) {
  constexpr std::array Names = {"tap",    "weight", "negate",   "absolute",
                                "not",    "add",    "subtract", "multiply",
                                "divide", "widen",  "narrow",   "compare",
                                "select"};
  return Names[static_cast<int>(Kind)];
}

namespace {

enum Relation { Below = 1, Same = 2, Above = 4, Unordered = 8 };

/// As the operators' files state.
int latencyOf(const Operation &O) {
  switch (O.Kind) {
  case Form::Add:
  case Form::Subtract:
    return 5;
  case Form::Multiply:
    return 6;
  case Form::Divide:
    return O.Bits == 32 ? 31 : 60;
  case Form::Narrow:
    return 2;
  case Form::Widen:
  case Form::Compare:
  case Form::Select:
    return 1;
  default:
    return 0;
  }
}

int bitsOf(Expr E) {
  return isReal(E->ValueType) ? 8 * sizeOf(E->ValueType) : 1;
}

/// Its functions throw a RejectReason.
class PathBuilder {
public:
  PathBuilder(const Region &R, int Number, Dataflow &Whole)
      : R(R), S(R.Stages[Number]), Number(Number), Whole(Whole) {}

  Path build() {
    for (auto Each = S.Stores.begin(); Each != S.Stores.end(); ++Each) {
      const auto Overwrites = [&](const Store &Later) {
        return Later.Element == Each->Element;
      };
      if (std::any_of(Each + 1, S.Stores.end(), Overwrites))
        continue;
      P.Results.push_back({Each->Element.Buffer, valueOf(Each->Value)});
      record(Each->Element, /*IsStore=*/true);
    }
    return P;
  }

private:
  [[noreturn]] void refuse(const std::string &What, const char *Remedy) const {
    throw RejectReason{"fpga-pattern", S.Where,
                       "a data path has no operator for " + What, Remedy};
  }

  void record(const Access &A, bool IsStore) {
    Whole.Accesses.push_back(
        {Number,
         A.Buffer,
         sizeOf(R.Buffers[A.Buffer].Element),
         IsStore,
         {A.At[0].Offset, A.At[1].Offset, A.At[2].Offset}});
  }

  int add(Form Kind, int Bits, std::vector<int> Inputs, int Detail = 0) {
    Operation O{Kind, Bits, std::move(Inputs), Detail};
    for (const int Input : O.Inputs)
      O.Starts = std::max(O.Starts, P.Operations[Input].Ready);
    O.Ready = O.Starts + latencyOf(O);
    P.Operations.push_back(O);
    return P.Operations.size() - 1;
  }

  int tap(Expr E) {
    record(E->Element, /*IsStore=*/false);
    const int Place = add(Form::Tap, bitsOf(E), {}, E->Element.Buffer);
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      P.Operations[Place].Offset[Axis] =
          E->Element.At[Axis].Offset - S.Stores[0].Element.At[Axis].Offset;
    return Place;
  }

  int weight(Expr E) {
    const size_t Place =
        std::ranges::find(Whole.Weights, E) - Whole.Weights.begin();
    if (Place == Whole.Weights.size())
      Whole.Weights.push_back(E);
    return add(Form::Weight, bitsOf(E), {}, Place);
  }

  int compare(Expr A, Expr B, int Relations) {
    return add(Form::Compare, 1, {valueOf(A), valueOf(B)}, Relations);
  }

  int truthOf(Expr E) {
    if (isTruthValue(E))
      return valueOf(E);
    if (isInvariant(R, E))
      return valueOf(unary(Op::Not, unary(Op::Not, E)));
    if (isReal(E->ValueType))
      return compare(E, real(0, E->ValueType), Below | Above | Unordered);
    return valueOf(E);
  }

  int call(Expr E) {
    if (isAfter(E))
      return valueOf(E->Operands[1]);
    std::string Name = E->Callee;
    if (E->ValueType == Type::F32 && Name.ends_with('f'))
      Name.pop_back();
    if (Name == "fabs")
      return add(Form::Absolute, bitsOf(E), {valueOf(E->Operands[0])});
    if (Name != "fmax" && Name != "fmin")
      refuse(cat("the call to '", E->Callee, "'"),
             "use only + - * /, comparisons, fabs, fmin and fmax on the grid");
    // A NaN loses to a number.
    Expr A = E->Operands[0], B = E->Operands[1];
    return valueOf(
        select(either(binary(Name == "fmax" ? Op::Greater : Op::Less, A, B),
                      binary(Op::NotEqual, B, B)),
               A, B));
  }

  int conversion(Expr E) {
    Expr From = E->Operands[0];
    if (isReal(From->ValueType))
      return add(E->ValueType == Type::F64 ? Form::Widen : Form::Narrow,
                 bitsOf(E), {valueOf(From)});
    return add(Form::Select, bitsOf(E),
               {valueOf(From), valueOf(real(1, E->ValueType)),
                valueOf(real(0, E->ValueType))});
  }

  /// An integer is an error unless it is a truth value.
  int lowerInteger(Expr E) {
    static const std::map<Op, int> Relations = {
        {Op::Less, Below},    {Op::LessEqual, Below | Same},
        {Op::Greater, Above}, {Op::GreaterEqual, Above | Same},
        {Op::Equal, Same},    {Op::NotEqual, Below | Above | Unordered}};
    const std::vector<Expr> &Of = E->Operands;
    if (isComparison(E->Kind) && isReal(Of[0]->ValueType))
      return compare(Of[0], Of[1], Relations.at(E->Kind));
    if (E->Kind == Op::Not)
      return add(Form::Not, 1, {truthOf(Of[0])});
    if (E->Kind == Op::Convert && isTruthValue(Of[0]))
      return valueOf(Of[0]);
    if (E->Kind == Op::Select && isTruthValue(E))
      return add(Form::Select, 1,
                 {truthOf(Of[0]), valueOf(Of[1]), valueOf(Of[2])});
    if ((E->Kind == Op::NotEqual || E->Kind == Op::Equal) &&
        constantOf(Of[1]) == 0)
      return E->Kind == Op::Equal ? add(Form::Not, 1, {truthOf(Of[0])})
                                  : truthOf(Of[0]);
    for (Expr Part : nodesOf({E}))
      if (Part->Kind == Op::Counter)
        refuse(cat("the counter along axis ", Part->Number, ", in '",
                   print(R, E), "'"),
               "keep values that depend on the place in an array");
    refuse(cat("the integer arithmetic in '", print(R, E), "'"),
           "keep such values in an array of float or double");
  }

  int lower(Expr E) {
    static const std::map<Op, Form> Arithmetic = {
        {Op::Negate, Form::Negate},
        {Op::Add, Form::Add},
        {Op::Subtract, Form::Subtract},
        {Op::Multiply, Form::Multiply},
        {Op::Divide, Form::Divide}};
    const std::vector<Expr> &Of = E->Operands;
    if (isInvariant(R, E) && (isReal(E->ValueType) || isTruthValue(E)))
      return weight(E);
    if (!(variation(R, E) & WithAnyAxis) && !isInvariant(R, E))
      throw RejectReason{
          "fpga-pattern", S.Where,
          cat("the weight '", print(R, E), "' changes from step to step"),
          "make it constant while the marked loop runs"};
    if (E->Kind == Op::Lookup)
      refuse(cat("the table '", R.Buffers[E->Number].Name, "'"),
             "keep the weights in an array that covers the grid");
    if (!isReal(E->ValueType))
      return lowerInteger(E);
    switch (E->Kind) {
    case Op::Load:
      return tap(E);
    case Op::Call:
      return call(E);
    case Op::Convert:
      return conversion(E);
    case Op::Select:
      return add(Form::Select, bitsOf(E),
                 {truthOf(Of[0]), valueOf(Of[1]), valueOf(Of[2])});
    default:
      std::vector<int> Inputs(Of.size());
      std::ranges::transform(Of, Inputs.begin(),
                             [&](Expr Each) { return valueOf(Each); });
      return add(Arithmetic.at(E->Kind), bitsOf(E), Inputs);
    }
  }

  int valueOf(Expr E) {
    if (!Places.contains(E))
      Places[E] = lower(E);
    return Places[E];
  }

  const Region &R;
  const Stage &S;
  int Number;
  Dataflow &Whole;
  Path P;
  std::map<Expr, int, ById> Places;
};

/// Makes each operand wait for the others, and the results for `Latency`.
void balance(Path &P, int Latency) {
  const auto Need = [&](int Place, int Cycle) {
    Operation &O = P.Operations[Place];
    const auto At = std::ranges::lower_bound(O.Delayed, Cycle);
    if (O.Kind != Form::Weight && Cycle > O.Ready &&
        (At == O.Delayed.end() || *At != Cycle))
      O.Delayed.insert(At, Cycle);
  };
  for (const Operation &O : P.Operations)
    for (const int Input : O.Inputs)
      Need(Input, O.Starts);
  for (const Result &Each : P.Results)
    Need(Each.Operation, Latency);
}

} // namespace

std::variant<Dataflow, RejectReason> findDataflow(const Region &R) {
  if (const std::optional<RejectReason> Wrong = checkPattern(R))
    return *Wrong;
  Dataflow Flow;
  try {
    for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage)
      Flow.Paths.push_back(PathBuilder(R, Stage, Flow).build());
  } catch (const RejectReason &Wrong) {
    return Wrong;
  }

  std::vector<int> Successors(R.Buffers.size());
  for (size_t Buffer = 0; Buffer < R.Buffers.size(); ++Buffer)
    Successors[Buffer] = storageAt(R, Buffer, 1);
  fpga::Design &D = Flow.Design;
  D = fpga::describe(R.Axes, Flow.Accesses, Successors);
  if (D.Reads.empty())
    return RejectReason{"fpga-pattern", R.Where, "the sweeps read no array",
                        "remove the pragma"};
  constexpr size_t MostArrays = 256;
  if (R.Buffers.size() > MostArrays)
    return RejectReason{"fpga-pattern", R.Where,
                        cat("the loop has more than ", MostArrays, " arrays"),
                        "split it into several"};
  for (Expr Weight : Flow.Weights)
    D.WeightBits.push_back(bitsOf(Weight));
  for (const Path &P : Flow.Paths)
    for (const Operation &O : P.Operations)
      D.Latency = std::max(D.Latency, O.Ready);
  for (Path &P : Flow.Paths)
    balance(P, D.Latency);
  return Flow;
}

} // namespace stencilc::verilog
