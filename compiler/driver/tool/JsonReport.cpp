#include "driver/tool/JsonReport.h"

#include "driver/tool/Fpga.h"
#include "driver/tool/Verdict.h"
#include "tiling/Strategy.h"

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

void writeVerdict(json::OStream &Out, const Verdict &V) {
  Out.attribute("verdict", nameOf(V.outcome()));
  Out.attributeArray("obstacles", [&] {
    for (const ir::RejectReason &Why : V.Obstacles)
      Out.object([&] {
        Out.attribute("id", Why.Id);
        writeLocation(Out, Why.Where);
        Out.attribute("cause", text(Why.Cause));
        Out.attribute("remedy", text(Why.Remedy));
      });
  });
}

void writeLoop(json::OStream &Out, const Loop &L, const Verdict &V,
               const char *IfPlanned, const plan::AssumedRun &Run,
               size_t Rank = 0) {
  Out.object([&] {
    if (Rank)
      Out.attribute("rank", Rank);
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
    writeVerdict(Out, V);
  });
}

void writeSuggestions(json::OStream &Out, const std::list<Suggestion> &Offered,
                      bool NearMisses, const plan::AssumedRun &Run) {
  Out.attributeArray(NearMisses ? "near_misses" : "suggestions", [&] {
    size_t Rank = 0;
    for (const Suggestion &S : Offered) {
      ++Rank;
      if (S.isNearMiss() == NearMisses)
        writeLoop(Out, S.Home->withChains(S.Number), S.Gain, "unmarked", Run,
                  Rank);
    }
  });
}

} // namespace

std::string reportAsJson(const std::vector<TranslationUnit> &Units,
                         const std::list<Suggestion> &Offered,
                         const Settings &Options) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  json::OStream Out(Stream, /*IndentSize=*/2);
  Out.object([&] {
    Out.attributeArray("regions", [&] {
      for (const TranslationUnit &U : Units)
        for (size_t Number = 0; Number < U.Loops.size(); ++Number)
          if (U.Parsed.Loops[Number].Kind == frontend::MarkedLoop::Form::Loop)
            writeLoop(Out, U.withChains(Number), judge(U, Number), "optimized",
                      Options.Predicted);
    });
    if (Options.Suggest) {
      writeSuggestions(Out, Offered, /*NearMisses=*/false, Options.Predicted);
      writeSuggestions(Out, Offered, /*NearMisses=*/true, Options.Predicted);
    }
  });
  return Text + "\n";
}

} // namespace stencilc::driver
