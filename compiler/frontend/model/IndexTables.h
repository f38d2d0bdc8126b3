// Tables that give each row or column its neighbour. A read of one is replaced
// by the formula that the code before the loop seems to fill it with. On entry
// a guard compares the entries with that formula:
//
//   for (i...) left[i] = i - 1;
//   left[0] = n - 1;               u[left[i]]  =>  u[i == 0 ? n - 1 : i - 1]
#ifndef STENCILC_FRONTEND_MODEL_INDEXTABLES_H
#define STENCILC_FRONTEND_MODEL_INDEXTABLES_H

#include "frontend/eval/SetUp.h"
#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// Replaces the reads of the tables that subscript a grid, and lists those in
/// the effects' `Tables`. `Before` is called only if there is such a read.
void replaceIndexTables(Trace &Step, Recurrences &Evolution,
                        const std::function<const SetUp *()> &Before,
                        SymbolTable &Symbols);

/// Adds the guards on the effects' tables, and buffers that the runtime checks
/// no store to reach.
void guardIndexTables(RegionContext &Context);

} // namespace stencilc::frontend

#endif
