# Each program chooses how it links LLVM, so this library only includes it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stencilc_driver STATIC ${sources})
target_include_directories(stencilc_driver SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
# Clang's table defines thousands of short names.
set_source_files_properties(OptionTable.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(stencilc_driver PUBLIC stencilc_ir stencilc_tiling)

file(GLOB sources CONFIGURE_DEPENDS tool/*.cpp)
add_executable(stencilc ${sources})
target_compile_definitions(stencilc
                           PRIVATE STENCILC_VERSION="${PROJECT_VERSION}")
target_link_libraries(stencilc PRIVATE stencilc_driver stencilc_frontend
                                       stencilc_passes stencilc::clang)
stencilc_link_isl_first(stencilc)

# The wrappers run for every file of a build. Loading the shared libLLVM would
# take longer than many a compilation, so they link the few parts that they use.
file(GLOB sources CONFIGURE_DEPENDS cc/*.cpp)
list(FILTER sources EXCLUDE REGEX "/Main\\.cpp$")
add_library(stencilc_wrapper STATIC ${sources})
target_link_libraries(
  stencilc_wrapper PUBLIC stencilc_driver ${LLVM_LIBRARY_DIR}/libLLVMOption.a
                          ${LLVM_LIBRARY_DIR}/libLLVMSupport.a
                          ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a Threads::Threads
                          ${CMAKE_DL_LIBS})

foreach(wrapper stencil-cc stencil-c++)
  add_executable(${wrapper} cc/Main.cpp)
  target_compile_definitions(
    ${wrapper} PRIVATE STENCILC_IS_CXX_DRIVER=$<STREQUAL:${wrapper},stencil-c++>)
  target_link_libraries(${wrapper} PRIVATE stencilc_wrapper)
  add_dependencies(${wrapper} ${STENCILC_LIBRARIES})
endforeach()

foreach(name gcc-ar gcc-ranlib llvm-ar llvm-ranlib)
  set(archiver ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/stencil-${name})
  configure_file(cc/archiver.sh ${archiver} COPYONLY)
  if(PROJECT_IS_TOP_LEVEL)
    install(PROGRAMS ${archiver} DESTINATION bin)
  endif()
endforeach()
