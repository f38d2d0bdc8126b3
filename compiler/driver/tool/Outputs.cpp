#include "driver/tool/Outputs.h"

#include "codegen/svg/Plot.h"
#include "driver/Files.h"
#include "driver/Handover.h"
#include "driver/tool/Fpga.h"

#include <algorithm>

namespace stencilc::driver {

void handOver(const TranslationUnit &Analyzed, const Settings &Options,
              const std::string &Folder) {
  const Generated Result = generate(Analyzed, /*IsKept=*/false);
  writeFile(Folder + "/" + handover::Text, Result.Text);
  if (Result.Kernels.empty())
    return;
  writeFile(Folder + "/" + handover::Kernels, Result.Kernels);
  if (Options.FpgaSim) {
    writeFile(Folder + "/" + handover::Inputs, clusterPath(Options) + '\0');
    handOverDesign(Analyzed, Folder);
  }
  if (std::ranges::any_of(Analyzed.Loops, &Loop::Strict))
    writeFile(Folder + "/" + handover::Strict, "");
}

void writePlot(const std::vector<TranslationUnit> &Units,
               const std::string &Path) {
  std::vector<plan::Plan> Plans;
  for (const TranslationUnit &U : Units)
    std::ranges::move(U.plans(), std::back_inserter(Plans));
  if (Plans.empty())
    throw FatalError("nothing to plot: no loop was optimised");
  writeFile(Path, codegen::plotTiles(Plans));
}

} // namespace stencilc::driver
