stencilc_library(stencilc_frontend ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(stencilc_frontend PUBLIC stencilc_ir
                      PRIVATE stencilc::clang)
set_source_files_properties(ast/Parse.cpp PROPERTIES COMPILE_DEFINITIONS
  STENCILC_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
