stencilc_library(stencilc_ir ir)
