#include "executor/Log.h"

#include "base/Machine.h"
#include "executor/Reasons.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace stencilc::runtime {

const Strategy &mainStrategy(const Record &Log) {
  const Strategy *Main = &tiling::AsWritten;
  Int Most = 0;
  for (const Strategy *Each : tiling::strategies())
    if (Each != &tiling::AsWritten && Log.Steps[*Each] > Most) {
      Main = Each;
      Most = Log.Steps[*Each];
    }
  return *Main;
}

const char *nameOfMainStrategy(const Record &Log) {
  return Log.Device ? Log.Device : mainStrategy(Log).Name;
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

void LogLine::addReason(const char *Key, const char *Reason) {
  add(" %s=%.*s", Key, static_cast<int>(wordOf(Reason).size()), Reason);
}

void printRecord(const stencilc_region &Region, const Record &Log) {
  // Such an invocation says nothing about the strategy that the region has.
  if (Log.Probes && Log.Updates == 0 && !Log.Reason)
    return LogLine("probe ", Region)
        .add(" probes=%lld seconds=%.6f", Log.Probes, secondsNow() - Log.Start);
  LogLine Line("", Region);
  const Strategy &Used = mainStrategy(Log);
  const double Seconds = secondsNow() - Log.Start;
  const Configuration &C = Log.Longest;
  const bool Skipped = Used.skipsSteps();
  Line.add(" strategy=%s", nameOfMainStrategy(Log));
  if (Log.Device) {
    Line.add("%s", Log.DevicePairs.c_str());
    if (Log.Steps[tiling::AsWritten])
      Line.add(" as-written=%lld", Log.Steps[tiling::AsWritten]);
  } else if (&Used != &tiling::AsWritten) {
    Int Steps = Log.Probes;
    for (const Strategy *Each : tiling::strategies())
      Steps += Log.Steps[*Each];
    if (!Skipped)
      Line.add(" tile=%s", formatTile(C, Region.axes).c_str());
    if (Used.HasThreadGroups)
      Line.add(" group=%d", C.GroupSize);
    Line.add(" threads=%d steps=%lld", C.Threads, Steps);
    if (C.Divides)
      Line.add(" divides=1");
    if (Log.Undone)
      Line.add(" undone=%lld", Log.Undone);
    if (Log.Trials)
      Line.add(" trials=%d", Log.Trials);
    if (Log.Tuned)
      Line.add(" tuned=1");
    if (Log.Steps[tiling::AsWritten])
      Line.add(" as-written=%lld", Log.Steps[tiling::AsWritten]);
  }
  Line.add(" seconds=%.6f", Seconds);
  const double Updates = Log.Updates + Log.UpdatesAsWritten;
  if (Log.Updates > 0)
    Line.add(" updates-per-second=%.4g", Updates / Seconds);
  if (Log.UpdatesAtRest > 0)
    Line.add(" at-rest=%.3f", Log.UpdatesAtRest / Updates);
  if (Log.Times.Computing > 0)
    Line.add(" compute=%.6f idle=%.6f", Log.Times.Computing, Log.Times.Idle);
  Line.add("%s", Log.Ranks.c_str());
  if (Log.LimitLine)
    Line.add(" depth-limit=line:%d", Log.LimitLine);
  if (const Strategy *Wanted = settings().Strategy;
      Wanted && !appliesTo(Region, *Wanted))
    Line.add(" does-not-apply=%s", Wanted->Name);
  if (Log.Reason)
    Line.addReason("reason", Log.Reason);
  if (Log.SkipReason && !Skipped)
    Line.add(" not-skipped=%s", Log.SkipReason);
  if (Log.Probes)
    Line.add(" probes=%lld", Log.Probes);
}

} // namespace stencilc::runtime
