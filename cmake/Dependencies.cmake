# Finds each library once, as a target: stencilc::hwloc, stencilc::json,
# stencilc::fftw, and for the compiler stencilc::isl, stencilc::llvm and stencilc::clang.

# stencilc_import(NAME HEADER LIBRARY...)
function(stencilc_import name header)
  find_path(STENCILC_${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(stencilc::${name} INTERFACE IMPORTED)
  target_include_directories(stencilc::${name}
                             INTERFACE ${STENCILC_${name}_INCLUDE_DIR})
  foreach(library IN LISTS ARGN)
    find_library(STENCILC_${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(stencilc::${name}
                          INTERFACE ${STENCILC_${library}_LIBRARY})
  endforeach()
endfunction()

find_package(Threads REQUIRED)
stencilc_import(hwloc hwloc.h hwloc)
stencilc_import(json nlohmann/json.hpp)
# fftw3_omp would pull GCC's OpenMP library into programs that Clang built.
stencilc_import(fftw fftw3.h fftw3_threads fftw3)

# What a user's program links after the runtime. A folder is named only if the
# linker would not search it anyway.
set(STENCILC_SYSTEM_LIBRARIES "")
foreach(name fftw3_threads fftw3 hwloc)
  cmake_path(GET STENCILC_${name}_LIBRARY PARENT_PATH folder)
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND STENCILC_SYSTEM_LIBRARIES -L${folder})
  endif()
  list(APPEND STENCILC_SYSTEM_LIBRARIES -l${name})
endforeach()
list(APPEND STENCILC_SYSTEM_LIBRARIES -lstdc++ -lm -lpthread)

set(STENCILC_LIBRARIES stencilc_runtime stencilc_spectral)

# The linker's words for --mpi. The other ranks must stop before `main` even if
# every loop was refused, unless the program calls MPI_Init itself.
set(STENCILC_MPI_LIBRARIES "")
find_package(MPI 3.0 QUIET)
if(MPI_FOUND)
  list(APPEND STENCILC_LIBRARIES stencilc_mpi)
  set(STENCILC_MPI_LIBRARIES --undefined=stencilc_open_decomposed --wrap=MPI_Init
                             --wrap=MPI_Init_thread ${MPI_CXX_LIBRARIES})
endif()

if(NOT STENCILC_BUILD_COMPILER)
  return()
endif()

stencilc_import(isl isl/cpp.h isl)

# Clang's package has no version file, so it is looked for beside LLVM's.
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(Clang REQUIRED CONFIG NO_DEFAULT_PATH
             PATHS ${LLVM_LIBRARY_DIR}/cmake/clang)

# libLLVM exports a private copy of isl, so the system's must precede it in a
# program's list of libraries: see stencilc_link_isl_first.
add_library(stencilc::llvm INTERFACE IMPORTED)
target_include_directories(stencilc::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(stencilc::llvm INTERFACE LLVM)

add_library(stencilc::clang INTERFACE IMPORTED)
target_include_directories(stencilc::clang INTERFACE ${CLANG_INCLUDE_DIRS})
target_link_libraries(stencilc::clang INTERFACE clang-cpp stencilc::llvm)

function(stencilc_link_isl_first program)
  target_link_options(
    ${program} PRIVATE
    LINKER:--push-state,--no-as-needed,${STENCILC_isl_LIBRARY},--pop-state)
endfunction()
