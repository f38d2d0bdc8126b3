// Diagnostics on standard error, in the form that editors know from compilers.
#ifndef STENCILC_DRIVER_TOOL_MESSAGES_H
#define STENCILC_DRIVER_TOOL_MESSAGES_H

#include "ir/Diagnostic.h"

namespace stencilc::driver {

enum class Severity { Error, Warning, Note, Remark };

bool messagesHaveColor();

void say(Severity Level, const ir::Location &Where, const std::string &Text);

} // namespace stencilc::driver

#endif
