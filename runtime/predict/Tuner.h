// Tuning on the program's own steps (Malas et al., SISC 2015): the predictor's
// best few configurations each compute some, and the fastest is saved. A search
// goes on from one invocation to the next.
#ifndef STENCILC_RUNTIME_PREDICT_TUNER_H
#define STENCILC_RUNTIME_PREDICT_TUNER_H

#include "predict/Candidates.h"

namespace stencilc::runtime {

/// The winner for this kernel, size and machine, unless the user has fixed part
/// of the choice.
std::optional<Configuration> tunedChoice(const Instance &Inst,
                                         const Request &Asked);

struct Trial {
  Configuration Setting;
  Int Steps = 0;
  int Turn = 0;
};

/// What to time on the next of `Count` steps, if a search is asked for and is
/// not over.
std::optional<Trial> nextTrial(const Instance &Inst, const Request &Asked,
                               Int Count);

void finishTrial(const Instance &Inst, const Request &Asked, const Trial &Done,
                 double Seconds);

} // namespace stencilc::runtime

#endif
