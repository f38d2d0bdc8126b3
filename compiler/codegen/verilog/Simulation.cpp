#include "codegen/verilog/Simulation.h"

#include "codegen/c/ScalarEmitter.h"
#include "codegen/verilog/Modules.h"

namespace stencilc::verilog {

using codegen::Writer;
using ir::cat;
using ir::join;

static std::string modelFor(const Mapping &M, int Par) {
  return cat("stencilc_model_", M.Region.Symbol, "_", Par);
}

static void writeWeights(Writer &Out, const Mapping &M) {
  const ir::Region &R = M.Region;
  Out.line("static const int ", R.Symbol, "_fpga_weight_bits[] = {",
           join(M.design().WeightBits), "};");
  auto Body = Out.block(
      "static void ", R.Symbol,
      "_fpga_weights(const struct stencilc_block *block, double *out)");
  Out.line("const long long step = 0;");
  codegen::ScalarEmitter Emitter(Out, R);
  for (size_t Id = 0; Id < M.Flow.Weights.size(); ++Id)
    Out.line("out[", Id, "] = ", Emitter.emit(M.Flow.Weights[Id]), ";");
}

std::string emitDescriptor(const Mapping &M) {
  const fpga::Design &D = M.design();
  const std::string Name = M.Region.Symbol + "_fpga";
  Writer Out;
  Out.blank();
  Out.line("/* The cluster for the region at line ", M.Region.Where.Line,
           ". */");
  Out.line("#include <stencilc/fpga.h>");
  for (const int Par : M.pars())
    Out.line("extern const struct stencilc_fpga_model ", modelFor(M, Par), ";");
  {
    auto List = Out.initializer("static const struct stencilc_fpga_access ",
                                Name, "_accesses[]");
    for (const stencilc_fpga_access &A : M.Flow.Accesses)
      Out.line("{",
               join(std::array{A.stage, A.buffer, A.element_size, A.is_store}),
               ", {", join(A.offset), "}},");
  }
  {
    auto List = Out.initializer("static const struct stencilc_fpga_node ", Name,
                                "_nodes[]");
    for (const fpga::Node &N : D.Nodes)
      Out.line("{", N.par, ", ", std::hexfloat, N.memory_bandwidth, ", ",
               N.memory_latency, ", ", N.link_bandwidth, ", ", N.link_latency,
               ", &", modelFor(M, N.par), "},");
  }
  const bool HasWeights = !M.Flow.Weights.empty();
  if (HasWeights)
    writeWeights(Out, M);
  {
    auto Fields = Out.initializer("static const struct stencilc_fpga ", Name);
    Out.line("stencilc_fpga_simulate,");
    Out.line(M.Flow.Accesses.size(), ", ", D.Nodes.size(), ", ",
             D.WeightBits.size(), ", ", Name, "_accesses, ", Name, "_nodes,");
    Out.line(HasWeights ? cat(Name, "_weight_bits, ", Name, "_weights,")
                        : "0, 0,");
    Out.line(D.Latency, ", ", D.LinkWord, ", {", join(D.Grid), "}");
  }
  return Out.text();
}

std::string emitModels(const Mapping &M) {
  Writer Out;
  Out.line("#include <stencilc/verilated.h>");
  for (const int Par : M.pars()) {
    const std::string Class = "V" + M.moduleFor(Par);
    Out.line("#include \"", Class, ".h\"");
    {
      auto Body = Out.block("static void findPorts(", Class,
                            " &Top, stencilc_fpga_port *Port)");
      for (const fpga::Stream &S : streamsOf(M, Par)) {
        const auto Pin = [&](const char *Signal, bool Exists = true) {
          return Exists ? cat("&Top.", S.Name, "_", Signal) : "nullptr";
        };
        Out.line("*Port++ = {",
                 join(std::array{Pin("tvalid"), Pin("tready"),
                                 Pin("tdata", S.Data), Pin("tstrb", S.Strobed),
                                 Pin("tdest", S.Dest), Pin("tuser", S.User)}),
                 "};");
      }
    }
    Out.line("extern \"C\" [[gnu::weak, gnu::visibility(\"hidden\")]] const "
             "stencilc_fpga_model ",
             modelFor(M, Par), " = stencilc::modelOf<", Class,
             ", findPorts>();");
  }
  return Out.text();
}

} // namespace stencilc::verilog
