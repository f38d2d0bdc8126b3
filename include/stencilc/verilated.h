// Makes a `stencilc_fpga_model` of a class that Verilator generated.
#ifndef STENCILC_VERILATED_H
#define STENCILC_VERILATED_H

#include "fpga.h"

#include <verilated.h>

namespace stencilc {

struct VerilatedSetting : VerilatedContext {
  VerilatedSetting() {
    threads(1);
    // Registers start at random, so that one that lacks a reset shows.
    randReset(2);
    randSeed(1);
  }
};

template <typename Module, void FindPorts(Module &, stencilc_fpga_port *)>
constexpr stencilc_fpga_model modelOf() {
  struct Device {
    VerilatedSetting Setting;
    Module Top{&Setting};
  };
  return {[](stencilc_fpga_port *Ports) -> void * {
            auto *Made = new Device;
            FindPorts(Made->Top, Ports);
            return Made;
          },
          [](void *Self, int Reset) {
            Module &Top = static_cast<Device *>(Self)->Top;
            Top.reset = Reset;
            Top.clk = 0;
            Top.eval();
          },
          [](void *Self) {
            Module &Top = static_cast<Device *>(Self)->Top;
            Top.clk = 1;
            Top.eval();
          },
          [](void *Self) {
            // A model's parts find their context through the thread.
            Verilated::threadContextp(&static_cast<Device *>(Self)->Setting);
            delete static_cast<Device *>(Self);
          }};
}

} // namespace stencilc

#endif
