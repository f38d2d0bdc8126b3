// From measurements to a model.
#ifndef STENCILC_TRAIN_FIT_H
#define STENCILC_TRAIN_FIT_H

#include "Measurements.h"
#include "predict/Model.h"

namespace stencilc::train {

runtime::Model fitModel(const Measurements &All);

} // namespace stencilc::train

#endif
