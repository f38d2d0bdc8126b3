#include "codegen/verilog/Dataflow.h"

#include "codegen/verilog/Pattern.h"
#include "ir/Errno.h"
#include "ir/Obstacles.h"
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

/// The latency in cycles, which must match the operator's module in
/// share/stencilc/fpga.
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

/// Lowers one stage's expressions to pipelined operators. Throws a RejectReason
/// for an expression that has no operator.
class DataPathBuilder {
public:
  DataPathBuilder(const Region &R, int Number, Dataflow &Flow)
      : R(R), S(R.Stages[Number]), Number(Number), Flow(Flow) {}

  DataPath build() {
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
  [[noreturn]] void reject(const std::string &What, Obstacle Kind) const {
    throw refusal(Kind, S.Where, "a data path has no operator for " + What);
  }

  void record(const Access &A, bool IsStore) {
    Flow.Accesses.push_back({Number,
                             A.Buffer,
                             sizeOf(R.Buffers[A.Buffer].Element),
                             IsStore,
                             {A.At[0].Offset, A.At[1].Offset, A.At[2].Offset}});
  }

  int add(Form Kind, int Bits, std::vector<int> Inputs, int Detail = 0) {
    Operation O{Kind, Bits, std::move(Inputs), Detail};
    for (const int Input : O.Inputs)
      O.StartCycle = std::max(O.StartCycle, P.Operations[Input].ReadyCycle);
    O.ReadyCycle = O.StartCycle + latencyOf(O);
    P.Operations.push_back(O);
    return P.Operations.size() - 1;
  }

  int tap(Expr E) {
    record(E->Element, /*IsStore=*/false);
    const int Id = add(Form::Tap, bitsOf(E), {}, E->Element.Buffer);
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      P.Operations[Id].Offset[Axis] =
          E->Element.At[Axis].Offset - S.Stores[0].Element.At[Axis].Offset;
    return Id;
  }

  int weight(Expr E) {
    const size_t Id = std::ranges::find(Flow.Weights, E) - Flow.Weights.begin();
    if (Id == Flow.Weights.size())
      Flow.Weights.push_back(E);
    return add(Form::Weight, bitsOf(E), {}, Id);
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
      reject(cat("the call to '", E->Callee, "'"), Obstacle::FpgaCall);
    // As in C, the result is the other operand if one is NaN.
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

  /// Lowers a comparison or a logical operation. Other integer arithmetic is
  /// rejected.
  int lowerInteger(Expr E) {
    static const std::map<Op, int> Relations = {
        {Op::Less, Below},    {Op::LessEqual, Below | Same},
        {Op::Greater, Above}, {Op::GreaterEqual, Above | Same},
        {Op::Equal, Same},    {Op::NotEqual, Below | Above | Unordered}};
    const std::vector<Expr> &Operands = E->Operands;
    if (isComparison(E->Kind) && isReal(Operands[0]->ValueType))
      return compare(Operands[0], Operands[1], Relations.at(E->Kind));
    if (E->Kind == Op::Not)
      return add(Form::Not, 1, {truthOf(Operands[0])});
    if (E->Kind == Op::Convert && isTruthValue(Operands[0]))
      return valueOf(Operands[0]);
    if (E->Kind == Op::Select && isTruthValue(E))
      return add(
          Form::Select, 1,
          {truthOf(Operands[0]), valueOf(Operands[1]), valueOf(Operands[2])});
    if ((E->Kind == Op::NotEqual || E->Kind == Op::Equal) &&
        constantOf(Operands[1]) == 0)
      return E->Kind == Op::Equal ? add(Form::Not, 1, {truthOf(Operands[0])})
                                  : truthOf(Operands[0]);
    for (Expr Part : nodesOf({E}))
      if (Part->Kind == Op::Counter)
        reject(cat("the counter along axis ", Part->Number, ", in '",
                   print(R, E), "'"),
               Obstacle::FpgaIntegers);
    reject(cat("the integer arithmetic in '", print(R, E), "'"),
           Obstacle::FpgaIntegers);
  }

  int lower(Expr E) {
    static const std::map<Op, Form> Arithmetic = {
        {Op::Negate, Form::Negate},
        {Op::Add, Form::Add},
        {Op::Subtract, Form::Subtract},
        {Op::Multiply, Form::Multiply},
        {Op::Divide, Form::Divide}};
    const std::vector<Expr> &Operands = E->Operands;
    if (isInvariant(R, E) && (isReal(E->ValueType) || isTruthValue(E)))
      return weight(E);
    if (!(variation(R, E) & WithAnyAxis) && !isInvariant(R, E))
      throw refusal(
          Obstacle::FpgaChangingWeight, S.Where,
          cat("the weight '", print(R, E), "' changes from step to step"));
    if (E->Kind == Op::Lookup)
      reject(cat("the table '", R.Buffers[E->Number].Name, "'"),
             Obstacle::FpgaSmallArray);
    if (E->Kind == Op::Final)
      reject("a loop within a point", Obstacle::FpgaPointLoop);
    if (!isReal(E->ValueType))
      return lowerInteger(E);
    switch (E->Kind) {
    case Op::Load:
      return tap(E);
    case Op::After:
    case Op::Call:
      return call(E);
    case Op::Convert:
      return conversion(E);
    case Op::Select:
      return add(
          Form::Select, bitsOf(E),
          {truthOf(Operands[0]), valueOf(Operands[1]), valueOf(Operands[2])});
    default:
      std::vector<int> Inputs(Operands.size());
      std::ranges::transform(Operands, Inputs.begin(),
                             [&](Expr Each) { return valueOf(Each); });
      return add(Arithmetic.at(E->Kind), bitsOf(E), Inputs);
    }
  }

  int valueOf(Expr E) {
    if (!Ids.contains(E))
      Ids[E] = lower(E);
    return Ids[E];
  }

  const Region &R;
  const Stage &S;
  int Number;
  Dataflow &Flow;
  DataPath P;
  std::map<Expr, int, ById> Ids;
};

/// Inserts delays, so that each operation's operands arrive in the same cycle
/// and all results leave after `Latency` cycles.
void balance(DataPath &P, int Latency) {
  const auto Need = [&](int Id, int Cycle) {
    Operation &O = P.Operations[Id];
    const auto At = std::ranges::lower_bound(O.DelayedUses, Cycle);
    if (O.Kind != Form::Weight && Cycle > O.ReadyCycle &&
        (At == O.DelayedUses.end() || *At != Cycle))
      O.DelayedUses.insert(At, Cycle);
  };
  for (const Operation &O : P.Operations)
    for (const int Input : O.Inputs)
      Need(Input, O.StartCycle);
  for (const Result &Each : P.Results)
    Need(Each.Operation, Latency);
}

} // namespace

std::variant<Dataflow, RejectReason> findDataflow(const Region &R) {
  if (const std::optional<RejectReason> Rejection = checkPattern(R))
    return *Rejection;
  Dataflow Flow;
  try {
    for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage)
      Flow.Paths.push_back(DataPathBuilder(R, Stage, Flow).build());
  } catch (const RejectReason &Rejection) {
    return Rejection;
  }

  std::vector<int> Successors(R.Buffers.size());
  for (size_t Buffer = 0; Buffer < R.Buffers.size(); ++Buffer)
    Successors[Buffer] = storageAt(R, Buffer, 1);
  fpga::Design &D = Flow.Design;
  D = fpga::describe(R.Axes, Flow.Accesses, Successors);
  if (D.Reads.empty())
    return refusal(Obstacle::FpgaNothingToStream, R.Where,
                   "the sweeps read no array");
  constexpr size_t MostArrays = 256;
  if (R.Buffers.size() > MostArrays)
    return refusal(Obstacle::FpgaChannels, R.Where,
                   cat("the loop has more than ", MostArrays, " arrays"));
  for (Expr Weight : Flow.Weights)
    D.WeightBits.push_back(bitsOf(Weight));
  for (const DataPath &P : Flow.Paths)
    for (const Operation &O : P.Operations)
      D.Latency = std::max(D.Latency, O.ReadyCycle);
  for (DataPath &P : Flow.Paths)
    balance(P, D.Latency);
  return Flow;
}

} // namespace stencilc::verilog
