// Indented lines, for SystemVerilog, Graphviz and the C++ that wraps a design.
#ifndef STENCILC_CODEGEN_VERILOG_WRITER_H
#define STENCILC_CODEGEN_VERILOG_WRITER_H

#include "ir/Text.h"

namespace stencilc::verilog {

class Writer {
public:
  /// Closes its braces when it goes out of scope.
  class [[nodiscard]] Block {
  public:
    Block(Writer &Out, const char *Closing) : Out(Out), Closing(Closing) {
      ++Out.Depth;
    }
    Block(const Block &) = delete;
    ~Block() {
      --Out.Depth;
      Out.line(Closing);
    }

  private:
    Writer &Out;
    const char *Closing;
  };

  template <typename... Parts> void line(const Parts &...Each) {
    Text.append(2 * Depth, ' ');
    Text += ir::cat(Each..., '\n');
  }

  void blank() { Text += '\n'; }

  /// `head {`, and later `}`.
  template <typename... Parts> Block block(const Parts &...Head) {
    line(Head..., sizeof...(Head) ? " {" : "{");
    return {*this, "}"};
  }

  const std::string &text() const { return Text; }

private:
  std::string Text;
  size_t Depth = 0;
};

} // namespace stencilc::verilog

#endif
