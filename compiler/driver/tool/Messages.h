// Diagnostics on standard error, in the form that editors know from compilers.
#ifndef STENCILC_DRIVER_TOOL_MESSAGES_H
#define STENCILC_DRIVER_TOOL_MESSAGES_H

#include "ir/Diagnostic.h"

namespace stencilc::driver {

enum class Severity { Error, Warning, Note, Remark };

bool messagesHaveColor();
/// For messages that reach a terminal by way of stencil-cc.
void forceColor();

void say(Severity Level, const ir::Location &Where, const std::string &Text);

/// Adds an indented line to the last message.
void sayMore(const std::string &Text);

/// The cause, and then its id in brackets.
std::string withId(const ir::RejectReason &Why);

} // namespace stencilc::driver

#endif
