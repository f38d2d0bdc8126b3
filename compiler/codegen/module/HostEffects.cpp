#include "codegen/module/HostEffects.h"

#include "analysis/RunAhead.h"
#include "codegen/module/Builder.h"
#include "codegen/module/Storage.h"
#include "ir/Text.h"
#include "plan/Descriptor.h"

namespace stencilc::codegen {

using namespace kernel;

static Expr defineRanges(Module &Out, const ir::Region &R) {
  const auto Describe = [&](const ir::HostRange &Each) {
    const std::string Name = ir::cat("range", &Each - R.HostRanges.data());
    using analysis::withTotalDivisions;
    return record(
        {{"written", number(Each.Written)},
         {"items",
          defineValues(Out, R, Name + "_items", {stepParameter()},
                       {withTotalDivisions(Each.Items)},
                       "How many ranges a statement accesses in a step.")},
         {"place", defineValues(Out, R, Name + "_place",
                                {stepParameter(), variable("item", Long)},
                                {withTotalDivisions(Each.Address),
                                 withTotalDivisions(Each.Bytes)},
                                "The address and the size of one.")}});
  };
  return defineTable(Out, "struct stencilc_host_range", "host_ranges",
                     eachOf(R.HostRanges, Describe));
}

static Expr defineInputs(Module &Out, const ir::Region &R) {
  const auto Describe = [&](const ir::HostInput &Each) {
    if (Each.Carried < 0)
      return record({{"bytes", integer(0)}});
    const ir::Type T = R.Carried[Each.Carried].ValueType;
    return record(
        {{"format", Each.Format.empty() ? nullptr : string(Each.Format)},
         {"type", typeConstant(plan::describeType(T))},
         {"bytes", number(sizeOf(T))},
         {"carried", number(Each.Carried)}});
  };
  return defineTable(Out, "struct stencilc_input", "inputs",
                     eachOf(R.HostInputs, Describe));
}

Expr defineHostEffects(Module &Out, const ir::Region &R) {
  if (!R.HostUsesReductions)
    return nullptr;
  std::vector<ir::Expr> Streams;
  Streams.reserve(R.HostInputs.size());
  for (const ir::HostInput &Each : R.HostInputs)
    Streams.push_back(analysis::withTotalDivisions(Each.Stream));
  const auto PlaceOf = [](const ir::Stage &S) { return integer(S.Place); };
  return record(
      {{"replays", integer(1)},
       {"exit_count", number(R.ExitValues.size())},
       {"range_count", number(R.HostRanges.size())},
       {"ranges", defineRanges(Out, R)},
       {"places", defineTable(Out, "int", "places", eachOf(R.Stages, PlaceOf))},
       {"input_count", number(R.HostInputs.size())},
       {"inputs", defineInputs(Out, R)},
       {"streams", defineValues(Out, R, "streams", {stepParameter()}, Streams,
                                "The files that a step uses.")}});
}

} // namespace stencilc::codegen
