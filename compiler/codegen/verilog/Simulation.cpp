#include "codegen/verilog/Simulation.h"

#include "codegen/module/Builder.h"
#include "codegen/verilog/Modules.h"
#include "codegen/verilog/Writer.h"

namespace stencilc::verilog {

using ir::cat;
using ir::join;

static std::string modelFor(const Mapping &M, int Par) {
  return cat("stencilc_model_", M.Region.Symbol, "_", Par);
}

static kernel::Expr defineWeights(kernel::Module &Out, const Mapping &M) {
  if (M.Flow.Weights.empty())
    return nullptr;
  kernel::Expr Values = codegen::parameterOf("double *", "weights");
  codegen::Routine Weights(M.Region, "fpga_weights", kernel::Void,
                           {kernel::blockParameter(), Values},
                           "The invariants that the devices are given.");
  for (size_t Place = 0; Place < M.Flow.Weights.size(); ++Place)
    Weights.add(kernel::Assign{subscript(Values, kernel::integer(Place)),
                               Weights.Lower(M.Flow.Weights[Place])});
  return Weights.defineIn(Out);
}

kernel::Module lowerCluster(const Mapping &M) {
  using codegen::defineTable, codegen::eachOf, codegen::number, codegen::record;
  const fpga::Design &D = M.design();
  const auto ModelOf = [&](int Par) {
    return kernel::symbol(modelFor(M, Par),
                          kernel::namedType("struct stencilc_fpga_model"));
  };
  const auto DescribeAccess = [](const stencilc_fpga_access &A) {
    return record({{"stage", kernel::integer(A.stage)},
                   {"buffer", kernel::integer(A.buffer)},
                   {"element_size", number(A.element_size)},
                   {"is_store", number(A.is_store)},
                   {"offset", codegen::numbers<const long long>(A.offset)}});
  };
  const auto DescribeNode = [&](const fpga::Node &N) {
    return record({{"par", number(N.par)},
                   {"memory_bandwidth", kernel::real(N.memory_bandwidth)},
                   {"memory_latency", number(N.memory_latency)},
                   {"link_bandwidth", kernel::real(N.link_bandwidth)},
                   {"link_latency", number(N.link_latency)},
                   {"model", addressOf(ModelOf(N.par))}});
  };
  kernel::Module Out;
  for (const int Par : M.pars())
    Out.emplace_back(kernel::Global{ModelOf(Par)});
  kernel::Expr Cluster = record(
      {{"open", kernel::symbol("stencilc_open_fpga")},
       {"access_count", number(M.Flow.Accesses.size())},
       {"node_count", number(D.Nodes.size())},
       {"weight_count", number(D.WeightBits.size())},
       {"accesses",
        defineTable(Out, "struct stencilc_fpga_access", "fpga_accesses",
                    eachOf(M.Flow.Accesses, DescribeAccess))},
       {"nodes", defineTable(Out, "struct stencilc_fpga_node", "fpga_nodes",
                             eachOf(D.Nodes, DescribeNode))},
       {"weight_bits", defineTable(Out, "int", "fpga_weight_bits",
                                   eachOf(D.WeightBits, number))},
       {"weights", defineWeights(Out, M)},
       {"latency", number(D.Latency)},
       {"link_word", number(D.LinkWord)},
       {"grid", kernel::list(eachOf(D.Grid, [](int64_t Extent) {
          return kernel::integer(Extent);
        }))}});
  codegen::defineConstant(Out, "struct stencilc_fpga", "fpga", Cluster,
                          "The cluster that runs the steps.");
  return Out;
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
