#include "core/Log.h"

#include "core/Machine.h"

#include <cstdio>
#include <cstdlib>

namespace stencilc::runtime {

std::string formatTile(const Configuration &C, int Axes) {
  std::string Text;
  for (int Place = 0; Place <= Axes; ++Place) {
    Text += Place ? "x" : "";
    Text += C.Tile[Place] < Unbounded ? std::to_string(C.Tile[Place]) : "*";
  }
  return Text;
}

stencilc_strategy mainStrategy(const Record &Visit) {
  const auto *Most =
      std::max_element(Visit.Steps.begin() + 1, Visit.Steps.end());
  return *Most ? static_cast<stencilc_strategy>(Most - Visit.Steps.begin())
               : STENCILC_ORIGINAL;
}

void printRegion(const stencilc_region &Region, std::FILE *Out) {
  std::fputs("region=", Out);
  // Spaces and equals signs in the name would read as further pairs.
  for (const unsigned char Letter : std::string_view(Region.file))
    std::fprintf(
        Out, Letter <= ' ' || Letter == '=' || Letter == '%' ? "%%%02X" : "%c",
        Letter);
  std::fprintf(Out, ":%d", Region.line);
}

void printRecord(const stencilc_region &Region, const Record &Visit) {
  const stencilc_strategy Used = mainStrategy(Visit);
  const double Seconds = secondsNow() - Visit.Start;
  const Configuration &C = Visit.Longest;
  const bool Skipped = Used == STENCILC_FFT || Used == STENCILC_CHEBYSHEV;

  // One write, so that the lines of several ranks do not mix.
  char *Line = nullptr;
  size_t Length = 0;
  std::FILE *Out = open_memstream(&Line, &Length);
  if (!Out)
    return;
  std::fputs("stencilc: ", Out);
  printRegion(Region, Out);
  std::fprintf(Out, " strategy=%s", Visit.Fpga.Steps ? "fpga" : nameOf(Used));
  if (Visit.Fpga.Steps) {
    std::fputs(Visit.Fpga.Pairs.c_str(), Out);
    if (Visit.Steps[STENCILC_ORIGINAL])
      std::fprintf(Out, " as-written=%lld", Visit.Steps[STENCILC_ORIGINAL]);
  } else if (Used != STENCILC_ORIGINAL) {
    Int Steps = 0;
    for (const Int Count : Visit.Steps)
      Steps += Count;
    if (!Skipped)
      std::fprintf(Out, " tile=%s", formatTile(C, Region.axes).c_str());
    if (Used == STENCILC_MWD)
      std::fprintf(Out, " group=%d", C.GroupSize);
    std::fprintf(Out, " threads=%d steps=%lld", C.Threads, Steps);
    if (C.Divides)
      std::fputs(" divides=1", Out);
    if (Visit.Trials)
      std::fprintf(Out, " trials=%d", Visit.Trials);
    if (Visit.Tuned)
      std::fputs(" tuned=1", Out);
    if (Visit.Steps[STENCILC_ORIGINAL])
      std::fprintf(Out, " as-written=%lld", Visit.Steps[STENCILC_ORIGINAL]);
  }
  std::fprintf(Out, " seconds=%.6f", Seconds);
  if (Visit.Updates > 0)
    std::fprintf(Out, " updates-per-second=%.4g", Visit.Updates / Seconds);
  if (Visit.Spent.Computing > 0)
    std::fprintf(Out, " compute=%.6f idle=%.6f", Visit.Spent.Computing,
                 Visit.Spent.Idle);
  std::fputs(Visit.Ranks.c_str(), Out);
  if (Visit.LimitLine)
    std::fprintf(Out, " depth-limit=line:%d", Visit.LimitLine);
  if (const stencilc_strategy Wanted = settings().Strategy;
      Wanted != STENCILC_ORIGINAL && !(Region.strategies >> Wanted & 1))
    std::fprintf(Out, " does-not-apply=%s", nameOf(Wanted));
  if (Visit.Reason)
    std::fprintf(Out, " reason=%s", Visit.Reason);
  if (Visit.SkipReason && !Skipped)
    std::fprintf(Out, " not-skipped=%s", Visit.SkipReason);
  std::fputc('\n', Out);
  std::fclose(Out);
  std::fwrite(Line, 1, Length, stderr);
  std::free(Line);
}

} // namespace stencilc::runtime
