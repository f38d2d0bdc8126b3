#include "frontend/rewrite/TeamMeeting.h"

#include "ir/Text.h"
#include "stencilc/call_site.h"

namespace stencilc::frontend {

static std::string wordOf(const std::string &Seat, stencilc_seat_word Word) {
  return ir::cat(Seat, "[", static_cast<int>(Word), "]");
}

std::string TeamMeeting::prototypes() {
  return "void stencilc_join(void *, void *);\n"
         "long long stencilc_share(void *, long long (*)(void *, const void *, "
         "void *), void *, const void *, int, void *, int);\n";
}

std::string TeamMeeting::declaration() const {
  return ir::cat("long long ", Seat, "[", STENCILC_SEAT_WORDS, "] = {0};");
}

std::string TeamMeeting::leads() const {
  return wordOf(Seat, STENCILC_SEAT_LEADS);
}

Lines TeamMeeting::synchronised(const Lines &Text) {
  Lines Whole = {"#pragma omp barrier"};
  append(Whole, Text);
  if (!Text.empty())
    Whole.push_back(Whole.front());
  return Whole;
}

Branch TeamMeeting::whenDue(const Lines &Calls) const {
  const std::string Skips = wordOf(Seat, STENCILC_SEAT_SKIPS);
  Lines Body = {"/* The team's threads meet, and run the region once. */"};
  append(Body, onlyIf("!" + wordOf(Seat, STENCILC_SEAT_JOINED),
                      {"void *stencilc_host;",
                       "#pragma omp single copyprivate(stencilc_host)",
                       "stencilc_host = " + Seat + ";", "#pragma omp master",
                       leads() + " = 1;",
                       "stencilc_join(" + Seat + ", stencilc_host);"}));
  append(Body, synchronised(Calls));
  return {ir::cat("!", Skips, " || !--", Skips), Body};
}

} // namespace stencilc::frontend
