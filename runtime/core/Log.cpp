#include "core/Log.h"

#include "core/Machine.h"

#include <cstdarg>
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

const char *nameOfMainStrategy(const Record &Visit) {
  return Visit.Fpga.Steps ? "fpga" : nameOf(mainStrategy(Visit));
}

LogLine::LogLine(const char *Kind, const stencilc_region &Region)
    : Out(open_memstream(&Text, &Length)) {
  add("stencilc: %sregion=", Kind);
  // Spaces and equals signs in the name would read as further pairs.
  for (const unsigned char Letter : std::string_view(Region.file))
    add(Letter <= ' ' || Letter == '=' || Letter == '%' ? "%%%02X" : "%c",
        Letter);
  add(":%d", Region.line);
}

LogLine::~LogLine() {
  add("\n");
  if (Out && std::fclose(Out) == 0 && Text)
    std::fwrite(Text, 1, Length, stderr);
  std::free(Text);
}

void LogLine::add(const char *Format, ...) {
  std::va_list Values;
  va_start(Values, Format);
  if (Out)
    std::vfprintf(Out, Format, Values);
  va_end(Values);
}

void printRecord(const stencilc_region &Region, const Record &Visit) {
  LogLine Line("", Region);
  const stencilc_strategy Used = mainStrategy(Visit);
  const double Seconds = secondsNow() - Visit.Start;
  const Configuration &C = Visit.Longest;
  const bool Skipped = Used == STENCILC_FFT || Used == STENCILC_CHEBYSHEV;
  Line.add(" strategy=%s", nameOfMainStrategy(Visit));
  if (Visit.Fpga.Steps) {
    Line.add("%s", Visit.Fpga.Pairs.c_str());
    if (Visit.Steps[STENCILC_ORIGINAL])
      Line.add(" as-written=%lld", Visit.Steps[STENCILC_ORIGINAL]);
  } else if (Used != STENCILC_ORIGINAL) {
    Int Steps = 0;
    for (const Int Count : Visit.Steps)
      Steps += Count;
    if (!Skipped)
      Line.add(" tile=%s", formatTile(C, Region.axes).c_str());
    if (Used == STENCILC_MWD)
      Line.add(" group=%d", C.GroupSize);
    Line.add(" threads=%d steps=%lld", C.Threads, Steps);
    if (C.Divides)
      Line.add(" divides=1");
    if (Visit.Trials)
      Line.add(" trials=%d", Visit.Trials);
    if (Visit.Tuned)
      Line.add(" tuned=1");
    if (Visit.Steps[STENCILC_ORIGINAL])
      Line.add(" as-written=%lld", Visit.Steps[STENCILC_ORIGINAL]);
  }
  Line.add(" seconds=%.6f", Seconds);
  if (Visit.Updates > 0)
    Line.add(" updates-per-second=%.4g", Visit.Updates / Seconds);
  if (Visit.Spent.Computing > 0)
    Line.add(" compute=%.6f idle=%.6f", Visit.Spent.Computing,
             Visit.Spent.Idle);
  Line.add("%s", Visit.Ranks.c_str());
  if (Visit.LimitLine)
    Line.add(" depth-limit=line:%d", Visit.LimitLine);
  if (const stencilc_strategy Wanted = settings().Strategy;
      Wanted != STENCILC_ORIGINAL && !appliesTo(Region, Wanted))
    Line.add(" does-not-apply=%s", nameOf(Wanted));
  if (Visit.Reason)
    Line.add(" reason=%s", Visit.Reason);
  if (Visit.SkipReason && !Skipped)
    Line.add(" not-skipped=%s", Visit.SkipReason);
}

} // namespace stencilc::runtime
