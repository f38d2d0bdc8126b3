#include "codegen/module/Mpi.h"

#include "codegen/module/Builder.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::codegen {

using namespace kernel;

static constexpr Type AnyPointer = namedType("void *");

static Expr defineExchanges(Module &Out, const ir::Region &R) {
  if (R.Exchanges.empty())
    return nullptr;
  Expr Calls = parameterOf("struct stencilc_exchange *", "calls");
  Routine Exchanges(R, "exchanges", Void,
                    {blockParameter(), stepParameter(), Calls},
                    "The arguments of a step's halo exchanges.");
  for (size_t Number = 0; Number < R.Exchanges.size(); ++Number) {
    const ir::Exchange &Call = R.Exchanges[Number];
    Expr Entry = subscript(Calls, integer(Number));
    Exchanges.add(Assign{member(Entry, "slab"),
                         convert(Exchanges.Lower(Call.Slab), AnyPointer)});
    Exchanges.add(Assign{member(Entry, "field"),
                         convert(Exchanges.Lower(Call.Field), AnyPointer)});
    Exchanges.add(
        Assign{member(Entry, "row_bytes"), Exchanges.Lower(Call.RowBytes)});
  }
  return Exchanges.defineIn(Out);
}

static Expr defineSlab(Module &Out, const ir::Region &R) {
  ir::Expr Common = R.Exchanges.empty() ? nullptr : R.Exchanges[0].Slab;
  if (!Common || Common->Variation ||
      std::ranges::count(R.Exchanges, Common, &ir::Exchange::Slab) !=
          std::ssize(R.Exchanges))
    return nullptr;
  Routine Slab(R, "slab", AnyPointer, {blockParameter()},
               "The slab that all the exchanges belong to.");
  Slab.add(Return{convert(Slab.Lower(Common), AnyPointer)});
  return Slab.defineIn(Out);
}

static Expr stageMask(unsigned long long Stages) {
  return Stages ? integer(Stages, scalar(ir::Type::U64)) : nullptr;
}

static Expr defineExchangeTilings(Module &Out, const plan::Descriptor &D) {
  const size_t Operations = D.Stages.size() + D.ExchangePlaces.size();
  const auto Describe = [&](const stencilc_exchange_tiling &Tiling) {
    const size_t Number = &Tiling - D.ExchangeTilings.data();
    return record(
        {{"boundary_stages", stageMask(Tiling.boundary_stages)},
         {"hyperplane_count", number(Tiling.hyperplane_count)},
         {"hyperplanes",
          defineHyperplanes(Out, ir::cat("tiling", Number, "_hyperplanes"),
                            D.ExchangeHyperplanes[Number], Operations)}});
  };
  return defineTable(Out, "struct stencilc_exchange_tiling", "exchange_tilings",
                     eachOf(D.ExchangeTilings, Describe));
}

Expr defineMpi(Module &Out, const ir::Region &R, const plan::Descriptor &D) {
  if (!D.Mpi)
    return nullptr;
  Expr Value = record(
      {{"open", symbol(R.Exchanges.empty() ? "stencilc_open_decomposed"
                                           : "stencilc_open_slabs")},
       {"parameter_count", number(D.Mpi->parameter_count)},
       {"host_access",
        enumerator(D.Mpi->host_access,
                   {"HOST_NEVER", "HOST_AT_SYNC_POINTS", "HOST_ALWAYS"})},
       {"exchange_count", number(D.Mpi->exchange_count)},
       {"exchange_places",
        defineTable(Out, "int", "exchange_places",
                    eachOf(D.ExchangePlaces,
                           [](int Place) { return integer(Place); }))},
       {"exchanges", defineExchanges(Out, R)},
       {"slab", defineSlab(Out, R)},
       {"exchange_buffers",
        defineTable(Out, "unsigned char", "exchange_buffers",
                    eachOf(D.ExchangeBuffers,
                           [](int Overlaps) { return integer(Overlaps); }))},
       {"idle_stages", stageMask(D.Mpi->idle_stages)},
       {"tiling_count", number(D.Mpi->tiling_count)},
       {"tilings", defineExchangeTilings(Out, D)}});
  return addressOf(defineConstant(Out, "struct stencilc_mpi", "mpi", Value));
}

void defineRegistration(Module &Out, const plan::Descriptor &D,
                        Expr Descriptor) {
  if (!D.Mpi || D.Mpi->exchange_count)
    return;
  Out.emplace_back(Function{
      .Name = symbol("register", Opaque, InModule),
      .Kind = Function::Linkage::Constructor,
      .Body = {Evaluate{
          intrinsic("stencilc_register", {addressOf(Descriptor)})}},
      .Description = "Lets the ranks that serve rank 0 find the region."});
}

} // namespace stencilc::codegen
