stencilc_library(stencilc_frontend ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(stencilc_frontend PUBLIC stencilc_ir
                      PRIVATE stencilc::clang)
target_compile_definitions(stencilc_frontend PRIVATE
  STENCILC_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# `Expr` is Clang's in ast/ and ours elsewhere, so the two are compiled apart.
# Each other folder is apart too, which keeps two cores busy.
get_target_property(sources stencilc_frontend SOURCES)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_target_properties(stencilc_frontend PROPERTIES UNITY_BUILD_MODE GROUP)
