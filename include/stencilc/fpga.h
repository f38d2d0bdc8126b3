/* How a generated file describes a simulated cluster of FPGAs to the runtime.
 */
#ifndef STENCILC_FPGA_H
#define STENCILC_FPGA_H

#include "region.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A load or a store of a stage, at an offset from its counters. */
struct stencilc_fpga_access {
  int stage, buffer, element_size, is_store;
  long long offset[STENCILC_MAX_AXES];
};

/* The signals of an AXI4-Stream port, low byte first; null where absent. */
struct stencilc_fpga_port {
  unsigned char *tvalid, *tready;
  void *tdata, *tstrb, *tdest, *tuser;
};

/* One design, as Verilator compiled it. */
struct stencilc_fpga_model {
  /* Makes a device, and gives its ports in the order of the module. */
  void *(*create)(struct stencilc_fpga_port *ports);
  /* Lowers the clock and settles the outputs; then raises it. */
  void (*settle)(void *device, int reset);
  void (*tick)(void *device);
  void (*destroy)(void *device);
};

/* A device. Bandwidths are in bytes a cycle, and latencies in cycles. */
struct stencilc_fpga_node {
  int par;
  double memory_bandwidth;
  int memory_latency;
  /* Of the link to the next device. */
  double link_bandwidth;
  int link_latency;
  const struct stencilc_fpga_model *model;
};

/* Its executor runs the steps on the simulated cluster. */
stencilc_executor_factory stencilc_open_fpga;

struct stencilc_fpga {
  stencilc_executor_factory *open; /* The function above. */
  int access_count, node_count, weight_count;
  const struct stencilc_fpga_access *accesses;
  const struct stencilc_fpga_node *nodes;
  /* 1 for a truth value, 32 for a float, 64 for a double; null with no weights.
   */
  const int *weight_bits;
  void (*weights)(const struct stencilc_block *, double *values);
  int latency;   /* Of the data paths. */
  int link_word; /* In bytes; 0 for a design without links. */
  /* The extents that the windows were made for; that of axis 0 is free. */
  long long grid[STENCILC_MAX_AXES];
};

#ifdef __cplusplus
}
#endif

#endif
