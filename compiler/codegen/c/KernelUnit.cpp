#include "codegen/c/KernelUnit.h"

#include "analysis/Folds.h"
#include "codegen/c/Control.h"
#include "codegen/c/FastForward.h"
#include "codegen/c/Spreading.h"
#include "codegen/c/StageKernel.h"
#include "ir/Printer.h"
#include "plan/Findings.h"

#include <span>

namespace stencilc::codegen {

using namespace ir;

bool usesSpectral(const plan::Plan &P) { return P.Found->Linear.has_value(); }

namespace {

template <typename... Parts> std::string braced(const Parts &...Each) {
  return cat("{", join(std::array{cat(Each)...}), "}");
}

template <typename T, size_t Size> std::string listOf(const T (&Values)[Size]) {
  return cat("{", join(Values), "}");
}

/// FNV-1a, which is the same in every release.
uint64_t hashOf(const std::string &Text) {
  uint64_t Hash = 14695981039346656037ULL;
  for (const unsigned char Byte : Text)
    Hash = (Hash ^ Byte) * 1099511628211ULL;
  return Hash;
}

/// The descriptor is initialised by position, since C and C++ have no other way
/// in common.
class RegionWriter {
public:
  RegionWriter(Writer &Out, const plan::Plan &P, bool OnFpga)
      : Out(Out), P(P), D(P), R(P.Found->Divisions.Inverted), OnFpga(OnFpga) {}

  void write() {
    Out.blank();
    Out.line("/* The region at line ", R.Where.Line, ". */");
    const bool IsUnfused = !R.MayFuse && !P.Asked.relaxesArithmetic();
    if (IsUnfused)
      Out.line("STENCILC_BEGIN_UNFUSED");
    std::vector<std::string> Stages, Dividing;
    Stages.reserve(R.Stages.size());
    for (size_t Number = 0; Number < R.Stages.size(); ++Number)
      Stages.push_back(writeStage(Number, Dividing));
    Functions = emitControl(Out, P, D);
    if (IsUnfused)
      Out.line("STENCILC_END_UNFUSED");
    if (usesSpectral(P)) {
      Out.blank();
      emitSkipper(Out, P.Region, *P.Found->Linear, nameOf("skip"),
                  P.Asked.Relaxed);
      Functions.insert("skip");
    }
    writeDescriptor(Stages, Dividing);
    emitRegistration(Out, P, nameOf("region"));
    writeEntry();
  }

private:
  std::string nameOf(const std::string &Part) const {
    return cat(R.Symbol, "_", Part);
  }

  std::string writeKernel(size_t Number, Folding How, const char *Suffix) {
    std::string Name = nameOf(cat("stage", Number, Suffix));
    emitKernel(Out,
               {ForKernels, ForKernels.Stages[Number], P.Found->Shapes[Number],
                How, !P.Asked.relaxesArithmetic()},
               Name);
    return Name;
  }

  std::string writeLocate(size_t Number) {
    std::string Name = nameOf(cat("stage", Number, "_locate"));
    Out.blank();
    auto Body =
        Out.block("static void ", Name,
                  "(const struct stencilc_block *block, long long item, "
                  "long long *x)");
    Out.line("const long long step = 0;");
    ScalarEmitter Emitter(Out, R);
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Out.line("x[", Axis,
               "] = ", Emitter.emit(R.Stages[Number].Points->Coordinate[Axis]),
               ";");
    return Name;
  }

  /// Writes a stage's kernels, and returns its `stencilc_stage`. Appends the
  /// one that divides, if the region has those.
  std::string writeStage(size_t Number, std::vector<std::string> &Dividing) {
    const Stage &S = R.Stages[Number];
    bool OrderRounds = false, OrderDecides = false, Retakes = false;
    for (const ReductionUpdate &Term : S.ReductionUpdates) {
      const plan::Sums &Sums = P.Found->Summation;
      const plan::Sum::Order Taken = Sums.Each[Term.Reduction].Taken;
      OrderRounds |= Taken == plan::Sum::Order::Source;
      Retakes |= Taken == plan::Sum::Order::Checked && !Sums.DoubtRunsAsWritten;
      OrderDecides |= D.Reductions[Term.Reduction].order_decides != 0;
    }
    const bool Folds = !S.ReductionUpdates.empty() && !OrderRounds &&
                       !(OrderDecides && updatesInPlace(S));
    std::array Functions = {
        plan::runsInEveryStep(S) ? writeKernel(Number, Folding::None, "") : "0",
        Folds ? writeKernel(Number, Folding::AnyOrder, "_fold") : "0",
        OrderRounds || OrderDecides || Retakes
            ? writeKernel(Number, Folding::InOrder, "_fold_in_order")
            : "0",
        S.Points ? writeLocate(Number) : "0"};
    auto Describe = [&](const stencilc_stage &Stage) {
      return braced(join(Functions), Stage.parallel_axes,
                    listOf(Stage.lo_per_step), listOf(Stage.hi_per_step),
                    Stage.operations, Stage.accesses, Stage.bytes,
                    Stage.lane_bytes, Stage.rows);
    };
    std::string Inverting = Describe(D.Stages[Number]);
    if (D.DividingStages.empty())
      return Inverting;
    if (const stencilc_stage &Stage = D.DividingStages[Number];
        Stage.compute && Stage.operations != D.Stages[Number].operations) {
      Functions[0] = nameOf(cat("stage", Number, "_dividing"));
      emitKernel(Out,
                 {P.Region, P.Region.Stages[Number], D.DividingShapes[Number],
                  Folding::None, !P.Asked.relaxesArithmetic()},
                 Functions[0]);
    }
    Dividing.push_back(Describe(D.DividingStages[Number]));
    return Inverting;
  }

  /// Writes an array, and returns its name or a null pointer.
  template <typename List, typename Printer>
  std::string writeTable(const char *Type, const std::string &Part,
                         const List &Entries, Printer Print) {
    if (Entries.empty())
      return "0";
    auto Braces =
        Out.initializer("static const ", Type, " ", nameOf(Part), "[]");
    for (const auto &Entry : Entries)
      Out.line(Print(Entry), ",");
    return nameOf(Part);
  }

  std::string writeFaces(const char *Part,
                         std::span<const stencilc_face> Faces) {
    std::vector<std::string> Texts;
    for (const stencilc_face &F : Faces) {
      const std::string Shifts =
          F.shift ? nameOf(cat(Part, Texts.size())) : "0";
      if (F.shift)
        Out.line("static const int ", Shifts, "[] = {",
                 join(std::span(F.shift, R.Stages.size())), "};");
      Texts.push_back(
          braced(F.per_step, listOf(F.per_axis), listOf(F.cell), Shifts));
    }
    return cat("{", join(Texts, ",\n   "), "}");
  }

  void writeDescriptor(const std::vector<std::string> &Stages,
                       const std::vector<std::string> &Dividing) {
    const std::string Spreading = emitSpreading(Out, P);
    Out.blank();
    const std::array Tables = {
        writeTable("struct stencilc_stage", "stages", Stages, std::identity()),
        writeTable("struct stencilc_buffer", "buffers", D.Buffers,
                   [](const stencilc_buffer &B) {
                     return braced(B.element_size, B.written, B.successor,
                                   B.table_axes, B.row_offset, B.by_step,
                                   B.step_lo, B.step_hi,
                                   cat(B.list_stages, "ULL"));
                   }),
        writeTable("struct stencilc_reduction", "reductions", D.Reductions,
                   [](const stencilc_reduction &F) {
                     return braced(cat("(enum stencilc_fold)", F.fold),
                                   cat("(enum stencilc_scalar)", F.type),
                                   F.order_decides, F.checked_terms,
                                   F.magnitude);
                   }),
        writeTable("struct stencilc_pause", "pauses", D.SyncPoints,
                   [](const stencilc_pause &Each) {
                     return braced(Each.before_stages, Each.line);
                   })};
    const std::string ElementTypes =
        writeTable("enum stencilc_scalar", "element_types", D.ElementTypes,
                   [](int T) { return cat("(enum stencilc_scalar)", T); });
    const std::string DividingStages = writeTable(
        "struct stencilc_stage", "dividing_stages", Dividing, std::identity());
    const stencilc_region &G = D.Region;
    const std::array Faces = {writeFaces("rising", G.rising),
                              writeFaces("falling", G.falling),
                              writeFaces("oblique", G.oblique)};

    auto Braces = Out.initializer("static const struct stencilc_region ",
                                  nameOf("region"));
    auto Field = [&](const char *Name, const auto &...Value) {
      Out.line(Value..., ", /* ", Name, " */");
    };
    auto Function = [&](const char *Name) {
      Field(Name, Functions.contains(Name) ? nameOf(Name) : "0");
    };
    Field("id", hashOf(cat(print(R), P.Asked.Exact)), "ULL");
    Field("file, line", stringLiteral(G.file), ", ", G.line);
    Field("axes, stages, buffers, period, reductions, carried, held",
          join(std::array{G.axes, G.stage_count, G.buffer_count, G.period,
                          G.reduction_count, G.carried_count, G.held_count}));
    Field("tables", join(Tables));
    Field("strategies", G.strategies);
    Field("forced", "(enum stencilc_strategy)", G.forced);
    Field("steady", G.steady);
    Field("replays, sets_errno", G.replays, ", ", G.sets_errno);
    Field("tile", listOf(G.tile));
    Field("rising", Faces[0]);
    Field("falling", Faces[1]);
    Field("oblique", Faces[2]);
    Field("radius", listOf(G.radius));
    Field("least_ring", listOf(G.least_ring));
    Field("vector_bytes", "STENCILC_VECTOR_BYTES");
    for (const char *Name : {"steps", "check", "bounds", "layout", "held",
                             "start", "carry", "reset", "pause", "stops"})
      Function(Name);
    Field("stops_line", G.stops_line);
    Field("control_waits", G.control_waits);
    Field("witness", G.witness);
    Field("retake",
          braced(G.retake.first_stage, G.retake.end_stage,
                 G.retake.doubt_as_written, G.retake.last_as_written));
    Function("exit");
    Function("skip");
    Field("team, max_threads", "stencilc_run_team, stencilc_max_threads");
    Field("openmp", "STENCILC_OPENMP");
    Field("element_types", ElementTypes);
    Field("fpga", OnFpga ? "&" + nameOf("fpga") : "0");
    Field("dividing_stages", DividingStages);
    Field("spreading", Spreading);
  }

  void writeEntry() {
    Out.blank();
    Out.line("STENCILC_ENTRY stencilc_entry ", R.Symbol, ";");
    auto Body =
        Out.block("long long ", R.Symbol,
                  "(void *visit, const void *parameters, void *exit_values)");
    Out.line("return stencilc_advance_v2(&", nameOf("region"),
             ", visit, parameters, exit_values);");
  }

  Writer &Out;
  const plan::Plan &P;
  const plan::Descriptor D;
  const Region &R;
  const Region ForKernels = regionForKernels(P);
  bool OnFpga;
  std::set<std::string> Functions;
};

} // namespace

std::string emitKernelUnit(const std::vector<plan::Plan> &Plans,
                           const std::string &Clusters) {
  Writer Out;
  Out.line("/* Kernels generated by stencilc. */");
  Out.line("#define STENCILC_GENERATED_FOR ", STENCILC_KERNEL_VERSION);
  Out.line("#include <stencilc/generated.h>");
  if (std::ranges::any_of(Plans, usesSpectral))
    Out.line("#include <stencilc/spectral.h>");
  if (std::ranges::any_of(Plans, usesMpi))
    Out.line("#include <stencilc/spread.h>");
  if (!Clusters.empty())
    Out.line(Clusters);
  for (const plan::Plan &P : Plans)
    RegionWriter(Out, P, !Clusters.empty()).write();
  return Out.text();
}

} // namespace stencilc::codegen
