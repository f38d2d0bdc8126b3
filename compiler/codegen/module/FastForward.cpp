#include "codegen/module/FastForward.h"

#include "codegen/module/Builder.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::codegen {
namespace {

using namespace kernel;

class FastForwardBuilder {
public:
  FastForwardBuilder(Module &Out, const ir::Region &R,
                     const analysis::LinearForm &Form, bool Relaxed)
      : Out(Out), R(R), Form(Form), Storage(Form.Storage), Relaxed(Relaxed) {
    for (const analysis::Tap &Each : Form.Taps)
      Weights.push_back(Each.Weight);
  }

  Expr define() {
    Expr Request =
        parameterOf("struct stencilc_fast_forward_request *", "request");
    Routine Skip(R, "skip", Long, {Request}, "");
    Skip.add(Return{
        intrinsic("stencilc_skip_steps", {Request, defineDescriber()}, Long)});
    return Skip.defineIn(Out);
  }

private:
  static Expr contextParameter() { return parameterOf("void *", "context"); }
  static Expr pointParameter() {
    return parameterOf("const long long *", "point");
  }
  static Expr cellsParameter() {
    return parameterOf("const struct stencilc_field *", "cells");
  }
  static Expr sizeOf(std::string_view Type) {
    return intrinsic("sizeof", {typeName(namedType(Type))}, Opaque);
  }

  Expr defineWeightsAt() {
    Expr Result = parameterOf("long double *", "weights");
    Routine At(R, "weights_at", Void,
               {contextParameter(), pointParameter(), Result},
               "The stencil's weights at a point.");
    Point All;
    for (size_t Number = 0; Number < Weights.size(); ++Number)
      All.Assignments.push_back(
          {subscript(Result, integer(Number)), At.Lower(Weights[Number])});
    At.add(All);
    return At.defineIn(Out);
  }

  Expr defineValueAt(const char *Name, ir::Expr Value,
                     const char *Description) {
    Routine At(R, Name, Double, {contextParameter(), pointParameter()},
               Description);
    At.add(Return{convert(At.Lower(Value), Double)});
    return At.defineIn(Out);
  }

  /// The loop nest of one store to time-dependent Dirichlet cells. It stores to
  /// `cells`, in place of the user's array.
  Expr defineBoundaryStore(const ir::BoundaryStore &Which, size_t Number) {
    constexpr int CellsBuffer = -1;
    const ir::Stage &S = Form.Stages[Which.Stage];
    const ir::Store &Assignment = S.Stores[Which.Store];
    Expr Cells = cellsParameter();
    Routine Store(R, ir::cat("boundary", Number), Void,
                  {blockParameter(), stepParameter(), Cells},
                  "The values that a step gives to part of the boundary.");
    Buffer &Into = Store.F.Buffers[CellsBuffer] = {
        "cell",
        convert(member(Cells, "base", namedType("void *")), BytePointer)};
    Node Target{.Kind = Op::Element,
                .ValueType = Double,
                .Number = CellsBuffer,
                .Flags = Mutable};
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      Into.Dimensions.push_back(
          {subscript(member(Cells, "stride"), integer(Axis), Long)});
      Target.Operands.push_back(
          add(Store.Leaves.Counters[Axis], Assignment.Element.At[Axis].Offset));
    }
    Stmt Nest = Point{
        {{intern(Target), convert(Store.Lower(Assignment.Value), Double)}}};
    for (int Axis = R.Axes - 1; Axis >= 0; --Axis)
      Nest = For{Store.Leaves.Counters[Axis],
                 Store.Lower(S.Domain[Axis].Lo.Start),
                 Store.Lower(S.Domain[Axis].Hi.Start),
                 integer(1),
                 {Nest}};
    Store.add(Nest);
    return Store.defineIn(Out);
  }

  /// Defines the callback for time-dependent Dirichlet values. The spectral
  /// library numbers sweeps, and one step of the loop may have several.
  Expr defineDrive() {
    Expr Sweep = variable("sweep", Long), Cells = cellsParameter();
    Routine Drive(R, "drive", Void, {contextParameter(), Sweep, Cells},
                  "The Dirichlet values that a sweep reads.");
    Expr PerStep = integer(Storage.Sweeps);
    const bool HasOne = Storage.Sweeps == 1;
    Expr Step = HasOne ? Sweep : binary(ir::Op::Divide, Sweep, PerStep);
    size_t Stores = 0;
    for (int Number = 0; Number < Storage.Sweeps; ++Number)
      for (const ir::BoundaryStore &Each : Storage.TimeDependent[Number]) {
        const Stmt Call =
            Evaluate{callOf(defineBoundaryStore(Each, Stores++),
                            {Drive.Leaves.Block, add(Step, -Each.Lag), Cells})};
        Drive.add(HasOne ? Call
                         : If{equal(remainder(Sweep, PerStep), integer(Number)),
                              {Call}});
      }
    return Drive.defineIn(Out);
  }

  /// `{{low, high}, ...}` over the region's axes.
  template <typename PerSide, typename Function>
  Expr bothEnds(const PerSide &Values, Function Describe) const {
    return list(eachOf(std::span(Values).first(R.Axes), [&](const auto &Ends) {
      return list(eachOf(Ends, Describe));
    }));
  }

  Expr interior(Lowering &Lower) const {
    std::vector<Expr> Lo(ir::MaxAxes, integer(0)), Hi(ir::MaxAxes, integer(1));
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      Lo[Axis] = Lower(Form.Stages[Form.Stage].Domain[Axis].Lo.Start);
      Hi[Axis] = Lower(Form.Stages[Form.Stage].Domain[Axis].Hi.Start);
    }
    return record({{"lo", list(Lo)}, {"hi", list(Hi)}});
  }

  Expr declareProblem(Routine &In) {
    const std::vector<Expr> Taps =
        eachOf(Form.Taps, [&](const analysis::Tap &Each) {
          return record(
              {{"offset", list(eachOf(std::span(Each.Offset).first(R.Axes),
                                      [](int64_t By) { return integer(By); }))},
               {"age", number(Each.Age)},
               {"weight", Form.WeightsVary ? nullptr : In.Lower(Each.Weight)}});
        });
    const auto DescribeBoundary = [](auto Kind) {
      return enumerator(
          static_cast<int>(Kind),
          {"WALL_FIXED", "WALL_COPY", "WALL_MIRROR", "WALL_PERIODIC"});
    };
    constexpr std::string_view Type = "struct stencilc_problem";
    Expr Value = record(
        {{"size", sizeOf(Type)},
         {"axes", number(R.Axes)},
         {"interior", interior(In.Lower)},
         {"walls", bothEnds(Storage.Boundaries, DescribeBoundary)},
         {"tap_count", number(Taps.size())},
         {"taps", Taps.empty() ? nullptr
                               : declareLocal(In, "struct stencilc_tap", "taps",
                                              list(Taps), Taps.size())},
         {"source", Form.SourceVaries ? nullptr : In.Lower(Form.Source)},
         {"source_at", Form.SourceVaries
                           ? defineValueAt("source_at", Form.Source,
                                           "The source term at a point.")
                           : nullptr},
         {"weights_at", Form.WeightsVary ? defineWeightsAt() : nullptr},
         {"drive", Storage.TimeDependent.empty() ? nullptr : defineDrive()}});
    return declareLocal(In, Type, "problem", Value);
  }

  Expr declareState(Routine &In) const {
    const auto FieldOf = [&](int Number) {
      const ir::Buffer &B = R.Buffers[Number];
      Expr Array =
          subscript(member(In.Leaves.Block, "arrays"), integer(Number));
      std::vector<Expr> Strides(R.Axes);
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Strides[Axis] = subscript(member(Array, "stride"), integer(Axis));
      return record({{"base", member(Array, "origin")},
                     {"stride", list(Strides)},
                     {"element_size", number(ir::sizeOf(B.Element))},
                     {"table_axes", number(B.TableAxes)},
                     {"row_offset",
                      B.RowOffset ? member(Array, "row_offset") : nullptr}});
    };
    const std::vector<Expr> Dirichlet =
        eachOf(Storage.DirichletBuffers, FieldOf);
    constexpr std::string_view Type = "struct stencilc_state";
    Expr Value = record(
        {{"size", sizeOf(Type)},
         {"current", FieldOf(Storage.Current)},
         {"previous", Storage.Previous ? FieldOf(*Storage.Previous) : nullptr},
         {"wall_count", number(Dirichlet.size())},
         {"walls", Dirichlet.empty()
                       ? nullptr
                       : declareLocal(In, "struct stencilc_field", "dirichlet",
                                      list(Dirichlet), Dirichlet.size())},
         {"context", convert(In.Leaves.Block, namedType("void *"))}});
    return declareLocal(In, Type, "state", Value);
  }

  Expr declareLoop(Routine &In) {
    const bool ReadsAll =
        std::ranges::count(ir::nodesOf(Weights), ir::Op::Select,
                           &ir::Node::Kind) == 0;
    constexpr std::string_view Type = "struct stencilc_loop";
    Expr Value = record(
        {{"size", sizeOf(Type)},
         {"problem", addressOf(declareProblem(In))},
         {"state", addressOf(declareState(In))},
         {"sweeps", number(Storage.Sweeps)},
         {"period", number(ir::rotationPeriod(R))},
         {"warm_up", number(Storage.WarmUp)},
         {"cool_down", number(Storage.CoolDown)},
         {"least_extent", number(Storage.LeastExtent)},
         {"ghosts",
          bothEnds(Storage.Ghosts, [](bool Kept) { return integer(Kept); })},
         {"reads_all", number(ReadsAll)},
         {"reduction_count", number(Form.Change ? R.Reductions.size() : 0)},
         {"change", number(Form.Change.value_or(0))},
         {"relaxed", number(Relaxed)},
         {"host_may_stop", number(R.HostMayStop)},
         {"steps_left", In.Lower(R.Steps)},
         {"gain_at",
          defineValueAt("gain_at", Form.Gain,
                        "A bound on a point's partial results, as a multiple "
                        "of the largest cell.")}});
    return declareLocal(In, Type, "loop", Value);
  }

  Expr defineDescriber() {
    Expr Attempt = parameterOf("struct stencilc_attempt *", "attempt");
    Routine Describe(R, "describe", Void, {blockParameter(), Attempt},
                     "The step as a linear operator, from which many steps can "
                     "be taken at once.");
    for (ir::Expr Assumed : Form.Assumptions)
      Describe.add(If{unary(ir::Op::Not, Describe.Lower(Assumed)), {Return{}}});
    Describe.add(Evaluate{intrinsic(
        "stencilc_skip_loop", {Attempt, addressOf(declareLoop(Describe))})});
    return Describe.defineIn(Out);
  }

  Module &Out;
  const ir::Region &R;
  const analysis::LinearForm &Form;
  const analysis::LevelStorage &Storage;
  bool Relaxed;
  std::vector<ir::Expr> Weights;
};

} // namespace

Expr defineFastForwarder(Module &Out, const ir::Region &R,
                         const analysis::LinearForm &Form, bool Relaxed) {
  return FastForwardBuilder(Out, R, Form, Relaxed).define();
}

} // namespace stencilc::codegen
