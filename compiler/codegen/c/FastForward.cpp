#include "codegen/c/FastForward.h"

#include "codegen/c/ScalarEmitter.h"

#include <algorithm>
#include <span>

namespace stencilc::codegen {

using namespace analysis;
using namespace ir;

namespace {

/// Combines the leaves of weights in `long double`.
class WeightEmitter final : public ScalarEmitter {
public:
  using ScalarEmitter::ScalarEmitter;

private:
  static bool isWeight(Expr E) {
    return valueOfLeaf(E) ||
           (!E->Operands.empty() && isWeight(E->Operands.back()));
  }
  std::string typeOf(Expr E) override {
    return isWeight(E) ? "long double" : ScalarEmitter::typeOf(E);
  }
  std::string spell(Expr E) override {
    Expr Value = valueOfLeaf(E);
    return Value ? cat("(long double)", Texts.at(Value))
                 : ScalarEmitter::spell(E);
  }
  bool canTrap(Expr E) const override {
    return !valueOfLeaf(E) && ScalarEmitter::canTrap(E);
  }
};

} // namespace

constexpr const char *Unused = " __attribute__((unused))";

static std::vector<Expr> weightsOf(const LinearForm &Form) {
  std::vector<Expr> Weights;
  Weights.reserve(Form.Taps.size());
  for (const Tap &T : Form.Taps)
    Weights.push_back(T.Weight);
  return Weights;
}

static void declareBlock(Writer &Out, const char *From) {
  Out.line("const struct stencilc_block *const block", Unused, " = ", From,
           ";");
}

static void declarePoint(Writer &Out, const Region &R) {
  declareBlock(Out, "context");
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Out.line("const long long x", Axis, Unused, " = point[", Axis, "];");
}

/// The initialiser of a `stencilc_box`.
static std::string boxOf(Writer &Out, const Region &R, const Stage &S) {
  std::vector<Expr> Ends(2 * size_t{MaxAxes});
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    Ends[Axis] = Axis < R.Axes ? S.Domain[Axis].Lo.Start : integer(0);
    Ends[MaxAxes + Axis] = Axis < R.Axes ? S.Domain[Axis].Hi.Start : integer(1);
  }
  const std::vector<std::string> Texts = ScalarEmitter(Out, R).emit(Ends);
  const std::span All(Texts);
  return cat("{{", join(All.first(MaxAxes)), "}, {", join(All.last(MaxAxes)),
             "}}");
}

/// Its temporaries stay in a scope of their own.
static void declareBox(Writer &Out, const Region &R, const Stage &S) {
  Out.line("struct stencilc_box box;");
  auto Scope = Out.block();
  Out.line("const struct stencilc_box found = ", boxOf(Out, R, S), ";");
  Out.line("box = found;");
}

static void emitWeightsAt(Writer &Out, const Region &R, const LinearForm &Form,
                          const std::string &Name) {
  auto Function = Out.block("static void ", Name,
                            "_weights(void *context, const long long *point, "
                            "long double *weights)");
  declarePoint(Out, R);
  const std::vector<std::string> Texts =
      WeightEmitter(Out, R).emit(weightsOf(Form));
  for (size_t Number = 0; Number < Texts.size(); ++Number)
    Out.line("weights[", Number, "] = ", Texts[Number], ";");
}

/// Defines a callback that gives the value of a weight at a point.
static void emitValueAt(Writer &Out, const Region &R, Expr Weight,
                        const std::string &Name) {
  auto Function = Out.block("static double ", Name,
                            "(void *context, const long long *point)");
  declarePoint(Out, R);
  Out.line("return (double)", WeightEmitter(Out, R).emit(Weight), ";");
}

static void emitSourceAt(Writer &Out, const Region &R, const LinearForm &Form,
                         const std::string &Name) {
  emitValueAt(Out, R, Form.Source, Name + "_source");
}

static void emitGainAt(Writer &Out, const Region &R, const LinearForm &Form,
                       const std::string &Name) {
  emitValueAt(Out, R, Form.Gain, Name + "_gain");
}

static void emitWallStore(Writer &Out, const Region &R, const LinearForm &Form,
                          const WallStore &Writer) {
  const Store &Assignment = Form.Stages[Writer.Stage].Stores[Writer.Store];
  Out.line("const long long step", Unused, " = sweep",
           Form.Storage.Sweeps > 1 ? cat(" / ", Form.Storage.Sweeps) : "",
           Writer.Lag ? cat(" - ", Writer.Lag) : "", ";");
  declareBox(Out, R, Form.Stages[Writer.Stage]);
  ScalarEmitter Values(Out, R);
  Values.hoist({Assignment.Value}, {}, WithAnyAxis);
  std::string Loops, Place = "(char *)cells->base";
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    const std::string X = cat("x", Axis);
    const int64_t Offset = Assignment.Element.At[Axis].Offset;
    Loops = cat("for (long long ", X, " = box.lo[", Axis, "]; ", X,
                " < box.hi[", Axis, "]; ++", X, ")");
    if (Axis + 1 < R.Axes)
      Out.line(Loops);
    Place += cat(" + ", Offset ? cat("(", X, " + ", Offset, ")") : X,
                 " * cells->stride[", Axis, "]");
  }
  auto Body = Out.block(Loops);
  Out.line("*(double *)(", Place, ") = ", Values.emit(Assignment.Value), ";");
}

static void emitDrive(Writer &Out, const Region &R, const LinearForm &Form,
                      const std::string &Name) {
  auto Function = Out.block("static void ", Name,
                            "_drive(void *context, long long sweep, "
                            "const struct stencilc_field *cells)");
  declareBlock(Out, "context");
  const LevelStorage &Storage = Form.Storage;
  for (int Sweep = 0; Sweep < Storage.Sweeps; ++Sweep)
    for (const WallStore &Writer : Storage.Driven[Sweep]) {
      auto Scope =
          Storage.Sweeps > 1
              ? Out.block("if (sweep % ", Storage.Sweeps, " == ", Sweep, ")")
              : Out.block();
      emitWallStore(Out, R, Form, Writer);
    }
}

/// `{{low, high}, ...}` over the region's axes.
template <typename T, typename Function>
static std::string wallList(const Region &R, const PerWall<T> &Walls,
                            Function Spell) {
  std::vector<std::string> Axes(R.Axes);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Axes[Axis] =
        cat("{", Spell(Walls[Axis][0]), ", ", Spell(Walls[Axis][1]), "}");
  return cat("{", join(Axes), "}");
}

static void emitProblem(Writer &Out, const Region &R, const LinearForm &Form,
                        const std::string &Name) {
  WeightEmitter Values(Out, R);
  const std::vector<std::string> Weights =
      Form.WeightsVary ? std::vector<std::string>(Form.Taps.size(), "0")
                       : Values.emit(weightsOf(Form));
  const std::string Source =
      Form.Source && !Form.SourceVaries ? Values.emit(Form.Source) : "";
  {
    auto List = Out.initializer("const struct stencilc_tap taps[]");
    for (size_t Number = 0; Number < Weights.size(); ++Number)
      Out.line("{{", join(Form.Taps[Number].Offset), "}, ",
               Form.Taps[Number].Age, ", ", Weights[Number], "},");
  }
  auto Members = Out.initializer("const struct stencilc_problem problem");
  Out.line(".size = sizeof problem, .axes = ", R.Axes, ", .interior = box,");
  Out.line(".walls = ",
           wallList(R, Form.Storage.Walls,
                    [](Wall Kind) {
                      constexpr std::array Names = {"FIXED", "COPY", "MIRROR",
                                                    "PERIODIC"};
                      return cat("STENCILC_WALL_",
                                 Names[static_cast<int>(Kind)]);
                    }),
           ",");
  Out.line(".tap_count = ", Form.Taps.size(), ", .taps = taps,");
  if (!Source.empty())
    Out.line(".source = ", Source, ",");
  if (Form.SourceVaries)
    Out.line(".source_at = ", Name, "_source,");
  if (Form.WeightsVary)
    Out.line(".weights_at = ", Name, "_weights,");
  if (!Form.Storage.Driven.empty())
    Out.line(".drive = ", Name, "_drive,");
}

static std::string fieldOf(const Region &R, int Number) {
  const Buffer &B = R.Buffers[Number];
  const std::string Array = cat("block->arrays[", Number, "]");
  std::vector<std::string> Strides(R.Axes);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Strides[Axis] = cat(Array, ".stride[", Axis, "]");
  return cat("{", Array, ".origin, {", join(Strides), "}, sizeof(",
             spelling(B.Element), "), ", B.TableAxes, ", ", B.RowOffset, "}");
}

static void emitState(Writer &Out, const Region &R,
                      const LevelStorage &Storage) {
  {
    auto List = Out.initializer("const struct stencilc_field walls[]");
    for (const int Buffer : Storage.WallBuffers)
      Out.line(fieldOf(R, Buffer), ",");
  }
  auto Members = Out.initializer("const struct stencilc_state state");
  Out.line(".size = sizeof state, .context = (void *)block,");
  Out.line(".current = ", fieldOf(R, Storage.Current), ",");
  if (Storage.Previous)
    Out.line(".previous = ", fieldOf(R, *Storage.Previous), ",");
  Out.line(".wall_count = ", Storage.WallBuffers.size(), ", .walls = walls,");
}

static void emitLoop(Writer &Out, const Region &R, const LinearForm &Form,
                     const std::string &Name, bool Relaxed) {
  const LevelStorage &Storage = Form.Storage;
  const std::string Steps = R.Steps ? ScalarEmitter(Out, R).emit(R.Steps) : "0";
  auto Members = Out.initializer("const struct stencilc_loop loop");
  Out.line(".size = sizeof loop, .problem = &problem, .state = &state,");
  Out.line(".sweeps = ", Storage.Sweeps, ", .period = ", rotationPeriod(R),
           ", .warm_up = ", Storage.WarmUp, ", .cool_down = ", Storage.CoolDown,
           ",");
  Out.line(".least_extent = ", Storage.LeastExtent, ", .ghosts = ",
           wallList(R, Storage.Ghosts, [](bool Kept) { return int(Kept); }),
           ",");
  if (std::ranges::none_of(nodesOf(weightsOf(Form)),
                           [](Expr E) { return E->Kind == Op::Select; }))
    Out.line(".reads_all = 1,");
  if (Form.Change)
    Out.line(".reduction_count = ", R.Reductions.size(),
             ", .change = ", *Form.Change, ",");
  Out.line(".relaxed = ", int(Relaxed),
           ", .host_may_stop = ", int(R.HostMayStop), ", .steps_left = ", Steps,
           ",");
  Out.line(".gain_at = ", Name, "_gain,");
}

static void emitDescriber(Writer &Out, const Region &R, const LinearForm &Form,
                          const std::string &Name, bool Relaxed) {
  auto Function = Out.block("static void ", Name,
                            "_describe(const struct stencilc_block *block, "
                            "struct stencilc_attempt *attempt)");
  for (Expr Test : Form.Requires) {
    auto Scope = Out.block();
    Out.line("if (", ScalarEmitter(Out, R).emit(Test), " == 0) return;");
  }
  declareBox(Out, R, Form.Stages[Form.Stage]);
  emitProblem(Out, R, Form, Name);
  emitState(Out, R, Form.Storage);
  auto Scope = Out.block();
  emitLoop(Out, R, Form, Name, Relaxed);
  Out.line("stencilc_skip_loop(attempt, &loop);");
}

void emitSkipper(Writer &Out, const Region &R, const LinearForm &Form,
                 const std::string &Name, bool Relaxed) {
  using Emitter = decltype(&emitDrive);
  for (const auto &[Needed, Emit] :
       {std::pair<bool, Emitter>{Form.WeightsVary, emitWeightsAt},
        {Form.SourceVaries, emitSourceAt},
        {!Form.Storage.Driven.empty(), emitDrive},
        {true, emitGainAt}})
    if (Needed) {
      Emit(Out, R, Form, Name);
      Out.blank();
    }
  emitDescriber(Out, R, Form, Name, Relaxed);
  Out.blank();
  auto Function =
      Out.block("static long long ", Name, "(struct stencilc_skip *offer)");
  Out.line("return stencilc_skip_steps(offer, ", Name, "_describe);");
}

} // namespace stencilc::codegen
