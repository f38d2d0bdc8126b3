#include "core/Log.h"

#include "base/Machine.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace stencilc::runtime {

const Strategy &mainStrategy(const Record &Visit) {
  const Strategy *Main = &tiling::AsWritten;
  Int Most = 0;
  for (const Strategy *Each : tiling::strategies())
    if (Each != &tiling::AsWritten && Visit.Steps[*Each] > Most) {
      Main = Each;
      Most = Visit.Steps[*Each];
    }
  return *Main;
}

const char *nameOfMainStrategy(const Record &Visit) {
  return Visit.Fpga.Steps ? "fpga" : mainStrategy(Visit).Name;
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
  const Strategy &Used = mainStrategy(Visit);
  const double Seconds = secondsNow() - Visit.Start;
  const Configuration &C = Visit.Longest;
  const bool Skipped = Used.skipsSteps();
  Line.add(" strategy=%s", nameOfMainStrategy(Visit));
  if (Visit.Fpga.Steps) {
    Line.add("%s", Visit.Fpga.Pairs.c_str());
    if (Visit.Steps[tiling::AsWritten])
      Line.add(" as-written=%lld", Visit.Steps[tiling::AsWritten]);
  } else if (&Used != &tiling::AsWritten) {
    Int Steps = 0;
    for (const Strategy *Each : tiling::strategies())
      Steps += Visit.Steps[*Each];
    if (!Skipped)
      Line.add(" tile=%s", formatTile(C, Region.axes).c_str());
    if (Used.HasThreadGroups)
      Line.add(" group=%d", C.GroupSize);
    Line.add(" threads=%d steps=%lld", C.Threads, Steps);
    if (C.Divides)
      Line.add(" divides=1");
    if (Visit.Trials)
      Line.add(" trials=%d", Visit.Trials);
    if (Visit.Tuned)
      Line.add(" tuned=1");
    if (Visit.Steps[tiling::AsWritten])
      Line.add(" as-written=%lld", Visit.Steps[tiling::AsWritten]);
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
  if (const Strategy *Wanted = settings().Strategy;
      Wanted && !appliesTo(Region, *Wanted))
    Line.add(" does-not-apply=%s", Wanted->Name);
  if (Visit.Reason)
    Line.add(" reason=%s", Visit.Reason);
  if (Visit.SkipReason && !Skipped)
    Line.add(" not-skipped=%s", Visit.SkipReason);
}

} // namespace stencilc::runtime
