# Both libraries are static and position-independent, so that a user's program
# or shared library needs nothing of ours when it runs.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options($<$<CONFIG:>:-O2>)

stencilc_library(stencilc_runtime core predict tiles)
target_link_libraries(stencilc_runtime PRIVATE stencilc::hwloc Threads::Threads)

stencilc_library(stencilc_spectral spectral)
target_compile_options(stencilc_spectral PRIVATE $<$<CONFIG:>:-O3>)
target_link_libraries(stencilc_spectral PUBLIC stencilc_runtime stencilc::fftw)
