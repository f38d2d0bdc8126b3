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
    std::vector<std::string> Stages, Variants;
    Stages.reserve(D.Stages.size());
    for (size_t Number = 0; Number < D.Stages.size(); ++Number)
      Stages.push_back(writeStage(Number));
    Variants.reserve(D.Variants.size());
    for (size_t Number = 0; Number < D.Variants.size(); ++Number)
      Variants.push_back(writeVariant(Number));
    Functions = emitControl(Out, P, D);
    if (IsUnfused)
      Out.line("STENCILC_END_UNFUSED");
    if (usesSpectral(P)) {
      Out.blank();
      emitSkipper(Out, P.Region, *P.Found->Linear, nameOf("skip"),
                  P.Asked.Relaxed);
      Functions.insert("skip");
    }
    writeDescriptor(Stages, Variants);
    emitRegistration(Out, P, nameOf("region"));
    writeEntry();
  }

private:
  std::string nameOf(const std::string &Part) const {
    return cat(R.Symbol, "_", Part);
  }

  std::string writeVariant(size_t Number) {
    constexpr std::array Suffixes = {"", "_fold", "_fold_in_order"};
    constexpr std::array Hows = {Folding::None, Folding::AnyOrder,
                                 Folding::InOrder};
    const stencilc_variant &V = D.Variants[Number];
    const std::string Name =
        nameOf(cat("stage", V.first_stage,
                   V.keeps_divisions ? "_dividing" : Suffixes[V.reductions]));
    const Region &Of = V.keeps_divisions ? P.Region : ForKernels;
    emitKernel(Out,
               {Of, Of.Stages[V.first_stage], D.VariantShapes[Number],
                Hows[V.reductions], !P.Asked.relaxesArithmetic()},
               Name);
    const stencilc_cost &C = V.cost;
    return braced(
        Name, V.first_stage, V.stage_count, V.steps,
        cat("(enum stencilc_reduction_order)", V.reductions), V.keeps_divisions,
        cat("(enum stencilc_layout)", V.layout),
        braced(C.operations, C.accesses, C.bytes, C.lane_bytes, C.rows),
        V.scratch_bytes);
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

  std::string writeStage(size_t Number) {
    const stencilc_stage &S = D.Stages[Number];
    return braced(S.parallel_axes, S.outermost_axis, listOf(S.lo_per_step),
                  listOf(S.hi_per_step),
                  R.Stages[Number].Points ? writeLocate(Number) : "0");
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

  std::string writeHyperplanes() {
    std::vector<std::string> Texts;
    for (const stencilc_hyperplane &H : D.Hyperplanes) {
      const std::string Shifts =
          H.shifts ? nameOf(cat("shifts", Texts.size())) : "0";
      if (H.shifts)
        Out.line("static const int ", Shifts, "[] = {",
                 join(std::span(H.shifts, R.Stages.size())), "};");
      Texts.push_back(
          braced(H.per_step, listOf(H.per_axis), listOf(H.divisor), Shifts));
    }
    return writeTable("struct stencilc_hyperplane", "hyperplanes", Texts,
                      std::identity());
  }

  static std::string spellBound(const stencilc_bound &B) {
    return braced(cat(B.constant, "LL"), B.value);
  }

  static std::string spellAccess(const stencilc_access &A) {
    std::vector<std::string> Indices;
    for (const stencilc_index &At : A.at)
      Indices.push_back(braced(cat("(enum stencilc_boundary)", At.rule),
                               At.offset, spellBound(At.lo),
                               spellBound(At.hi)));
    return braced(A.stage, A.buffer, cat("(enum stencilc_access_kind)", A.kind),
                  A.condition, A.step_offset, braced(join(Indices)));
  }

  void writeDescriptor(const std::vector<std::string> &Stages,
                       const std::vector<std::string> &Variants) {
    const std::string Spreading = emitSpreading(Out, P);
    Out.blank();
    const std::array Tables = {
        writeTable("struct stencilc_stage", "stages", Stages, std::identity()),
        writeTable("struct stencilc_variant", "variants", Variants,
                   std::identity()),
        writeTable("struct stencilc_buffer", "buffers", D.Buffers,
                   [](const stencilc_buffer &B) {
                     return braced(cat("(enum stencilc_type)", B.type),
                                   B.element_size, B.axes, B.written,
                                   B.rotation, B.table_axes, B.row_offset,
                                   B.by_step, B.step_lo, B.step_hi,
                                   cat(B.list_stages, "ULL"),
                                   cat("(enum stencilc_indexing)", B.indexing),
                                   spellBound(B.table_bytes));
                   }),
        writeTable("struct stencilc_access", "accesses", D.Accesses,
                   spellAccess),
        writeTable("struct stencilc_reduction", "reductions", D.Reductions,
                   [](const stencilc_reduction &F) {
                     return braced(cat("(enum stencilc_operator)", F.operation),
                                   cat("(enum stencilc_type)", F.type),
                                   F.order_decides, F.checked_terms,
                                   F.magnitude);
                   }),
        writeTable("struct stencilc_sync_point", "pauses", D.SyncPoints,
                   [](const stencilc_sync_point &Each) {
                     return braced(Each.before_stages, Each.line);
                   }),
        writeHyperplanes()};
    const stencilc_region &G = D.Region;
    auto Braces = Out.initializer("static const struct stencilc_region ",
                                  nameOf("region"));
    auto Field = [&](const char *Name, const auto &...Values) {
      Out.line(join(std::array{cat(Values)...}), ", /* ", Name, " */");
    };
    auto Fn = [&](const char *Name) {
      return Functions.contains(Name) ? nameOf(Name) : "0";
    };
    Field("id", cat(hashOf(cat(print(R), P.Asked.Exact)), "ULL"));
    Field("file, line, axes", stringLiteral(G.file), G.line, G.axes);
    Field("stages", G.stage_count, Tables[0], Fn("bounds"));
    Field("variants", G.variant_count, Tables[1], "STENCILC_VECTOR_BYTES",
          G.sets_errno);
    Field("buffers", G.buffer_count, Tables[2], G.period, Fn("layout"));
    Field("accesses", braced(G.accesses.count, Tables[3],
                             G.accesses.value_count, Fn("evaluate")));
    Field("reductions", G.reduction_count, Tables[4]);
    Field("guards", braced(Fn("check"), G.guards.scalar_count, Fn("held")));
    Field("control",
          braced(Fn("steps"), G.control.carried_count, Fn("start"), Fn("carry"),
                 Fn("reset"), Tables[5], Fn("pause"), Fn("exit"),
                 G.control.waits_for_reductions, G.control.host_reexecutes));
    const stencilc_convergence &C = G.convergence;
    Field(
        "convergence",
        braced(Fn("stops"), C.line, C.has_lookahead, C.lookahead_reduction,
               braced(C.recheck.first_stage, C.recheck.end_stage,
                      C.recheck.doubt_as_written, C.recheck.last_as_written)));
    Field("tiling", braced(G.tiling.hyperplane_count, Tables[6],
                           listOf(G.tiling.least_period), G.tiling.excluded));
    Field("fast_forward", braced(Fn("skip"), G.fast_forward.by_fft,
                                 G.fast_forward.by_chebyshev));
    Field("request",
          braced(G.request.strategy ? stringLiteral(G.request.strategy) : "0",
                 listOf(G.request.tile), G.request.steady));
    Field("threads",
          "{stencilc_run_team, stencilc_max_threads, STENCILC_OPENMP}");
    Field("mpi, fpga", Spreading, OnFpga ? "&" + nameOf("fpga") : "0");
  }

  void writeEntry() {
    Out.blank();
    Out.line("STENCILC_ENTRY stencilc_entry ", R.Symbol, ";");
    auto Body =
        Out.block("long long ", R.Symbol,
                  "(void *visit, const void *parameters, void *exit_values)");
    Out.line("return stencilc_advance_v3(&", nameOf("region"),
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
