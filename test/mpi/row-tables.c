// Rows with an offset known at run time are spread. A table that time indexes
// is not, and gives the same results.
// RUN: %same-on-ranks --exact --strict --spread %S/../nests/offsets-in-rows.c \
// RUN:   -- RANKS=2 90 57 6 6 | FileCheck %s
// RUN: %same-on-ranks --exact %S/../nests/table-of-levels.c \
// RUN:   -- RANKS=2 0 300 23 99 | FileCheck %s --check-prefix=LEVELS
// CHECK: strategy=partial-diamond {{.*}} ranks=2
// LEVELS: not-spread=storage
