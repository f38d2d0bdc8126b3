// Calls of `stencilc_slab_exchange` as operations inside a diamond.
//
// The rank that owns the halo around an interface has both ranks' arrays there,
// their own halos included, and an exchange is a copy between the two. So the
// diamond does exactly what the two ranks would have done, with each one's
// parameters, whatever they load or store in their halos.
//
// The compiler derives the hyperplanes (compiler/schedule/Exchanges.h). It
// cannot know which arrays an exchange moves, so its assumptions are checked
// here.
#ifndef STENCILC_RUNTIME_MPI_EXCHANGES_H
#define STENCILC_RUNTIME_MPI_EXCHANGES_H

#include "mpi/Diamonds.h"
#include "mpi/Slab.h"

namespace stencilc::runtime::mpi {

/// The stages and the exchanges, in the order in which a step runs them.
std::vector<Operation> operationsOf(const stencilc_region &Region);

struct ExchangedFields {
  /// For each step of the rotation and each exchange, the field's storage; -1
  /// if that step does not make the call.
  std::vector<std::vector<int>> Storages;
  Range Rows; ///< The rows that the slab owns, in the region's coordinates.
};

/// Adds a storage to the job for each field that `Steps` steps exchange. False
/// if the fields are not arrays of the region's rows, or do not repeat with its
/// buffers.
bool findFields(const Instance &Inst, Int Steps, const stencilc_slab &Slab,
                Job &J, ExchangedFields &Exchanged);

/// Whether, in every step of the rotation, each exchanged field overlaps only
/// the buffers that the compiler's hyperplanes assume.
bool fieldsAreAsAssumed(const stencilc_region &Region, const Job &J,
                        const ExchangedFields &Exchanged);

/// The number of the first of the region's exchange tilings whose boundary
/// stages access no row that this rank exchanges. All later ones hold too.
int firstTilingThatHolds(const stencilc_region &Region, const Job &J,
                         const ExchangedFields &Exchanged,
                         const stencilc_slab &Slab);

} // namespace stencilc::runtime::mpi

#endif
