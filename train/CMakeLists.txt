file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stencilc-train ${sources})
target_compile_options(stencilc-train PRIVATE $<$<CONFIG:>:-O1>)
target_compile_definitions(stencilc-train
                           PRIVATE STENCILC_VERSION="${PROJECT_VERSION}")
target_include_directories(stencilc-train SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(
  stencilc-train
  PRIVATE stencilc_runtime stencilc_ir Eigen3::Eigen stencilc::json
          ${LLVM_LIBRARY_DIR}/libLLVMSupport.a
          ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a ${CMAKE_DL_LIBS})
# The kernels that it loads call its own entry, not the runtime's.
foreach(symbol advance_v3 compare_integer swept hold resume leave
               run_on_threads lent_threads)
  target_link_options(
    stencilc-train PRIVATE LINKER:--undefined=stencilc_${symbol}
    LINKER:--export-dynamic-symbol=stencilc_${symbol})
endforeach()
add_dependencies(stencilc-train stencilc)
