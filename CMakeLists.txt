cmake_minimum_required(VERSION 3.25)
project(stencilc VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A compiler for stencil loops in C and C++")

option(STENCILC_BUILD_COMPILER "Build the compiler, which needs LLVM" ON)
option(STENCILC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STENCILC_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${STENCILC_WERROR})
add_compile_options(-Wall -Wextra)
if(CMAKE_BUILD_TYPE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
   AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # Above -O1, GCC 12 finds an impossible overlap inside `"text" + std::string`.
  add_compile_options(-Wno-restrict)
endif()

# The build tree has the layout of an installed prefix.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
foreach(folder include share)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder}
       ${PROJECT_BINARY_DIR}/${folder} SYMBOLIC)
endforeach()

# stencilc_library(NAME FOLDER...): a static library of the folders' sources.
function(stencilc_library name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(NOT sources)
    set(sources ${PROJECT_BINARY_DIR}/empty.c)
    file(CONFIGURE OUTPUT ${sources} CONTENT "")
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                            ${PROJECT_SOURCE_DIR}/include)
endfunction()

include(cmake/Dependencies.cmake)
add_subdirectory(runtime)
if(STENCILC_BUILD_COMPILER)
  # Most of the time to compile a source goes on the headers of Clang, isl and
  # the standard library, so several sources share one compilation. The runtime
  # keeps its objects apart, so that a program links only those that it uses.
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
  endif()
  add_subdirectory(compiler)
  add_subdirectory(train)
  if(STENCILC_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
    add_subdirectory(bench/cores)
    add_subdirectory(bench/spectral EXCLUDE_FROM_ALL)
  endif()
endif()
include(cmake/Install.cmake)
