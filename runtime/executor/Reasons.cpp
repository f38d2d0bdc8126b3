#include "executor/Reasons.h"

#include <algorithm>

namespace stencilc::runtime {
namespace {

struct Meaning {
  std::string_view Word, Sentence;
};

constexpr Meaning Meanings[] = {
    {"asked", "STENCILC_STRATEGY asks for that"},
    {"assertion", "an assertion or a check could fail in a sweep"},
    {"counter-range", "the time counter could wrap round or miss its bound"},
    {"divisor", "a divisor is zero, or has no usable inverse"},
    {"edges-meet", "the updates of the grid's edges touch each other"},
    {"empty", "a loop or a row has too few points"},
    {"empty-sweep", "a sweep has no points"},
    {"host-statement",
     "a statement besides the sweeps needs the grid in those steps"},
    {"index-leaves-row", "an index runs from one row into the next"},
    {"index-range", "an index could wrap round or leave its assumed range"},
    {"index-table", "a table of neighbours does not hold the assumed formula"},
    {"input", "the step's input could not be read ahead"},
    {"no-kernel", "no kernel was made for this run's mode, radius, function "
                  "pointer or team"},
    {"other-rank", "another rank could not run these steps"},
    {"out-of-memory", "there was not enough memory"},
    {"overlap", "an array that is written overlaps another that is used"},
    {"partial-row", "a copy or a flat loop does not cover whole rows"},
    {"probe", "these steps were timed for comparison"},
    {"rotation", "the index of a time level is outside its cycle"},
    {"slower", "the optimised steps were timed, and were no faster"},
    {"small", "there is too little work in an entry to gain"},
    {"stream", "the loop writes to a stream that may run the program's code"},
    {"sum-order", "a sum had to be taken in the source's order"},
    {"unequal-sizes", "sizes that were assumed to be equal are not"},
    {"uneven-blocks", "the blocks leave a gap between them, or overlap"},
};

} // namespace

std::string describeReason(std::string_view Reason, int Line,
                           const std::string &Grid) {
  const std::string_view Word = wordOf(Reason);
  const auto *Known = std::ranges::find(Meanings, Word, &Meaning::Word);
  std::string Text(Known == std::end(Meanings) ? "a guard failed"
                                               : Known->Sentence);
  if (Word != Reason)
    Text.append("; the guard that failed is").append(Reason, Word.size() + 1);
  if (Line && Word == "host-statement")
    Text += ", at line " + std::to_string(Line);
  if (!Grid.empty() && (Word == "small" || Word == "slower"))
    Text += ", on a grid of " + Grid;
  return Text.append(" [").append(Word).append("]");
}

} // namespace stencilc::runtime
