# The compiler spends its time inside Clang and isl, so without a build type its
# own code is optimised only as far as is quick to build.
add_compile_options($<$<CONFIG:>:-O1>)

stencilc_library(stencilc_ir ir)

stencilc_library(stencilc_passes analysis passes plan schedule kernel codegen)
target_link_libraries(stencilc_passes PUBLIC stencilc_ir stencilc_runtime stencilc::isl)

foreach(folder codegen frontend driver)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
