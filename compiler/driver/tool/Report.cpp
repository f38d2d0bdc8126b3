#include "driver/tool/Report.h"

#include "driver/Handover.h"
#include "driver/tool/Fpga.h"
#include "driver/tool/Messages.h"
#include "ir/Text.h"
#include "tiling/Strategy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace stencilc::driver {
namespace {

namespace json = llvm::json;

std::vector<std::string> applicableStrategies(const Loop &L) {
  if (!L.Mappings.empty())
    return {"fpga"};
  std::vector<std::string> Names;
  if (!L.Plans.empty())
    for (const plan::Applicability &V : L.Plans[0].Applicable)
      if (!L.whyNot(*V.Subject))
        Names.emplace_back(V.Subject->Name);
  return Names;
}

/// stencil-cc leaves it to the user's compiler to judge the source.
bool diagnoseParseFailure(const frontend::ParsedFile &File,
                          const Settings &Options) {
  const bool IsError =
      Options.Handover.empty() || Options.Strict || File.BadPragma;
  if (IsError) {
    llvm::errs() << File.Diagnostics;
    return false;
  }
  say(Severity::Warning, {File.Path},
      "stencils left as written: Clang cannot parse this file");
  llvm::errs() << firstErrorAsNote(File.Diagnostics);
  return true;
}

void explainSplit(const Loop &L) {
  if (L.Split && !L.Refused) {
    say(Severity::Remark, L.Split->Where,
        "the loop is divided into chains: " + L.Split->Cause + " [" +
            L.Split->Id + "]");
    say(Severity::Note, L.Split->Where, L.Split->Remedy);
  }
}

/// Names a chain and what ends it, or the nests that a loop's chains leave out.
void explainChains(const frontend::MarkedLoop &Marked) {
  for (const ir::RejectReason &Why : Marked.Unmodelled)
    say(Severity::Remark, Why.Where,
        "a loop nest is in no chain: " + Why.Cause + " [" + Why.Id + "]");
  if (Marked.Kind != frontend::MarkedLoop::Form::Chain)
    return;
  const ir::Region &R = Marked.Regions[0];
  say(Severity::Remark, Marked.Where,
      ir::cat(ir::constantOf(R.Steps) == 1 ? "a chain" : "an inner time loop",
              " of ", R.Stages.size(),
              R.Stages.size() == 1 ? " stage" : " stages", ", to line ",
              Marked.LastLine));
  if (const auto &Why = Marked.Barrier)
    say(Severity::Note, Why->Where,
        "the barrier that ends it: " + Why->Cause + " [" + Why->Id + "]");
}

void explain(const Loop &L, const plan::AssumedRun &Run) {
  for (const verilog::Mapping &M : L.Mappings)
    explainDesign(M, Run);
  if (!L.Mappings.empty())
    return;
  for (const plan::Plan &P : L.Plans)
    for (const plan::Remark &R : plan::explain(P, Run))
      say(Severity::Remark, R.Where, R.Text);
}

/// JSON is UTF-8, and a file's name or text need not be.
json::Value text(const std::string &Bytes) {
  return json::isUTF8(Bytes) ? Bytes : json::fixUTF8(Bytes);
}

void writeLocation(json::OStream &Out, const ir::Location &Where) {
  Out.attribute("file", text(Where.File));
  Out.attribute("line", Where.Line);
  Out.attribute("column", Where.Column);
}

void writePlans(json::OStream &Out, const Loop &L) {
  const analysis::Properties &Traits = L.Plans[0].Traits;
  Out.attributeObject("properties", [&] {
    Out.attribute("dimensions", Traits.Dimensions);
    Out.attribute("temporal_order", Traits.TemporalOrder);
    Out.attribute("accuracy_order", Traits.AccuracyOrder);
    Out.attribute("anisotropic", Traits.Anisotropic);
  });
  if (!L.Mappings.empty())
    return;
  Out.attributeObject("excluded", [&] {
    for (const plan::Applicability &V : L.Plans[0].Applicable)
      if (const auto Excluded = L.whyNot(*V.Subject))
        Out.attribute(V.Subject->Name, text(Excluded->Cause));
  });
}

void writeLoop(json::OStream &Out, const Loop &L, const char *IfPlanned,
               const plan::AssumedRun &Run) {
  Out.object([&] {
    writeLocation(Out, L.Where);
    Out.attribute("status", L.Refused                     ? "refused"
                            : L.Plans.empty() && !L.Split ? "original"
                                                          : IfPlanned);
    if (!L.Plans.empty())
      writePlans(Out, L);
    if (!L.Mappings.empty())
      Out.attributeArray("designs", [&] {
        for (const verilog::Mapping &M : L.Mappings)
          reportDesign(Out, M, Run);
      });
    if (L.Refused) {
      Out.attribute("reason", text(L.Refused->Cause));
      Out.attributeObject("refusal", [&] {
        Out.attribute("id", L.Refused->Id);
        writeLocation(Out, L.Refused->Where);
        Out.attribute("remedy", text(L.Refused->Remedy));
      });
    }
    Out.attribute("strategies", applicableStrategies(L));
  });
}

} // namespace

bool diagnose(const TranslationUnit &Analyzed, const Settings &Options) {
  if (Analyzed.Parsed.Failed)
    return diagnoseParseFailure(Analyzed.Parsed, Options);
  bool Passed = Analyzed.Diagnostics.empty();
  for (const auto &[L, Marked] :
       llvm::zip(Analyzed.Loops, Analyzed.Parsed.Loops)) {
    if (const auto &Refused = L.Refused) {
      say(L.Strict ? Severity::Error : Severity::Warning, Refused->Where,
          "stencil left as written: " + Refused->Cause + " [" + Refused->Id +
              "]");
      if (!Refused->Remedy.empty())
        say(Severity::Note, Refused->Where, Refused->Remedy);
      Passed &= !L.Strict;
    }
    // A loop that passes its own MPI messages gets this remark even without
    // --explain, since `stencilc_slab_exchange` would let it be tiled.
    if (Options.Explain || (L.Split && L.Split->Id == "own-exchange"))
      explainSplit(L);
    if (Options.Explain && !L.Refused) {
      explainChains(Marked);
      explain(L, Options.Predicted);
    }
  }
  for (const Diagnostic &M : Analyzed.Diagnostics)
    say(Severity::Error, M.Where, M.Text);
  for (const Loop &L : Analyzed.Suggested) {
    say(Severity::Remark, L.Where,
        "'#pragma stencil' on this loop would offer " +
            llvm::join(applicableStrategies(L), ", "));
    if (Options.Explain)
      explain(L, Options.Predicted);
  }
  return Passed;
}

std::string reportAsJson(const std::vector<TranslationUnit> &Units,
                         const Settings &Options) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  json::OStream Out(Stream, /*IndentSize=*/2);
  Out.object([&] {
    Out.attributeArray("regions", [&] {
      for (const TranslationUnit &U : Units)
        for (size_t Number = 0; Number < U.Loops.size(); ++Number)
          if (U.Parsed.Loops[Number].Kind == frontend::MarkedLoop::Form::Loop)
            writeLoop(Out, U.withChains(Number), "optimized",
                      Options.Predicted);
    });
    if (Options.Suggest)
      Out.attributeArray("suggestions", [&] {
        for (const TranslationUnit &U : Units)
          for (const Loop &L : U.Suggested)
            writeLoop(Out, L, "unmarked", Options.Predicted);
      });
  });
  return Text + "\n";
}

} // namespace stencilc::driver
