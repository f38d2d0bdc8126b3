#include "codegen/c/Spreading.h"

#include "codegen/c/ScalarEmitter.h"
#include "plan/Findings.h"

#include <algorithm>

namespace stencilc::codegen {

using namespace ir;

bool usesMpi(const plan::Plan &P) {
  return P.Asked.Mpi || !P.Region.Exchanges.empty();
}

Region regionForKernels(const plan::Plan &P) {
  Region R = P.Found->Divisions.Inverted;
  for (int Number = 0; Number < std::ssize(R.Buffers) && usesMpi(P); ++Number)
    if (isScalarInMemory(R.Buffers[Number]))
      R.Buffers[Number].Base = storage(Number);
  return R;
}

namespace {

constexpr const char *Block = "(const struct stencilc_block *block";

class SpreadingWriter {
public:
  SpreadingWriter(Writer &Out, const Region &R) : Out(Out), R(R) {}

  std::string write() {
    const bool Slabs = !R.Exchanges.empty();
    const std::array Exchanges = {Slabs ? writePlaces() : "0",
                                  Slabs ? writeExchanges() : "0",
                                  Slabs ? writeSlab() : "0"};
    Out.blank();
    constexpr std::array Looks = {"NEVER", "AT_SYNC_POINTS", "ALWAYS"};
    auto Braces = Out.initializer("static const struct stencilc_mpi ",
                                  nameOf("spreading"));
    Out.line("stencilc_open_", Slabs ? "slabs," : "spread,");
    Out.line(R.Parameters.size(), ", STENCILC_HOST_",
             Looks[static_cast<int>(R.HostAccesses)], ", ", R.Exchanges.size(),
             ",");
    Out.line(join(Exchanges), ",");
    return "&" + nameOf("spreading");
  }

private:
  std::string nameOf(const char *Part) const {
    return cat(R.Symbol, "_", Part);
  }

  template <typename List, typename Function>
  std::string writeNumbers(const char *Part, const List &All, Function Value) {
    std::vector<std::string> Texts;
    Texts.reserve(All.size());
    for (const auto &Each : All)
      Texts.push_back(cat(Value(Each)));
    Out.line("static const int ", nameOf(Part), "[] = {", join(Texts), "};");
    return nameOf(Part);
  }

  std::string writePlaces() {
    Out.blank();
    return writeNumbers("exchange_places", R.Exchanges,
                        [](const Exchange &E) { return E.Place; });
  }

  std::string writeExchanges() {
    Out.blank();
    auto Body = Out.block("static void ", nameOf("exchanges"), Block,
                          ", long long step, struct stencilc_exchange *out)");
    ScalarEmitter Emitter(Out, R);
    for (size_t Number = 0; Number < R.Exchanges.size(); ++Number) {
      const Exchange &E = R.Exchanges[Number];
      const std::vector<std::string> Texts =
          Emitter.emit({E.Slab, E.Field, E.RowBytes});
      Out.line("out[", Number, "].slab = (void *)(", Texts[0], ");");
      Out.line("out[", Number, "].field = (void *)(", Texts[1], ");");
      Out.line("out[", Number, "].row_bytes = ", Texts[2], ";");
    }
    return nameOf("exchanges");
  }

  std::string writeSlab() {
    Expr Slab = R.Exchanges[0].Slab;
    if (Slab->Variation ||
        std::ranges::count(R.Exchanges, Slab, &Exchange::Slab) !=
            std::ssize(R.Exchanges))
      return "0";
    Out.blank();
    auto Body = Out.block("static void *", nameOf("slab"), Block, ")");
    Out.line("return (void *)(", ScalarEmitter(Out, R).emit(Slab), ");");
    return nameOf("slab");
  }

  Writer &Out;
  const Region &R;
};

} // namespace

std::string emitSpreading(Writer &Out, const plan::Plan &P) {
  return usesMpi(P) ? SpreadingWriter(Out, P.Found->Divisions.Inverted).write()
                    : "0";
}

void emitRegistration(Writer &Out, const plan::Plan &P,
                      const std::string &Descriptor) {
  if (!P.Asked.Mpi || !P.Region.Exchanges.empty())
    return;
  Out.blank();
  Out.line("__attribute__((__constructor__(STENCILC_REGISTER_PRIORITY)))");
  auto Body = Out.block("static void ", P.Region.Symbol, "_register(void)");
  Out.line("stencilc_register(&", Descriptor, ");");
}

} // namespace stencilc::codegen
