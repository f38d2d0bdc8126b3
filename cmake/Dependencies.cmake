# Finds each library once, and states its least version. The targets are
# stencilc::hwloc, stencilc::json and stencilc::fftw, and for the compiler
# stencilc::isl, stencilc::llvm and stencilc::clang.
include(${CMAKE_CURRENT_LIST_DIR}/Find.cmake)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  stencilc_lacks(GCC 12 "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

find_package(Threads REQUIRED)
stencilc_import(hwloc hwloc 2.5 HEADER hwloc.h LIBRARIES hwloc
                DECLARES HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING)
stencilc_import(json nlohmann-json 3.11 HEADER nlohmann/json.hpp
                DECLARES NLOHMANN_JSON_NAMESPACE_BEGIN)
# fftw3_omp would pull GCC's OpenMP library into programs that Clang built.
stencilc_import(fftw FFTW 3.3.9 HEADER fftw3.h LIBRARIES fftw3_threads fftw3
                DECLARES planner_nthreads)

# The flags that follow the runtime in a user's program. A library
# outside the system's folders is named by its path, since -L would also change
# where the program's own libraries are found.
set(STENCILC_SYSTEM_LIBRARIES "")
set(run_path "")
foreach(name fftw3_threads fftw3 hwloc)
  cmake_path(GET STENCILC_${name}_LIBRARY PARENT_PATH folder)
  stencilc_is_system_folder(${folder} is_system)
  if(is_system)
    list(APPEND STENCILC_SYSTEM_LIBRARIES -l${name})
  else()
    list(APPEND STENCILC_SYSTEM_LIBRARIES ${STENCILC_${name}_LIBRARY})
    list(APPEND run_path ${folder})
  endif()
endforeach()
list(REMOVE_DUPLICATES run_path)

# A conda environment has a libstdc++ of its own, which its libraries need and
# which is newer than most compilers'. Programs will load that one, so they are
# linked with it too.
find_library(cxx_library stdc++ PATHS ${run_path} NO_DEFAULT_PATH NO_CACHE)
if(cxx_library)
  link_libraries(${cxx_library})
else()
  set(cxx_library -lstdc++)
endif()
list(APPEND STENCILC_SYSTEM_LIBRARIES ${cxx_library} -lm -ldl -lpthread)
foreach(folder IN LISTS run_path)
  if(CMAKE_CROSSCOMPILING)
    list(APPEND STENCILC_SYSTEM_LIBRARIES -Wl,-rpath-link,${folder})
  else()
    list(APPEND STENCILC_SYSTEM_LIBRARIES -Wl,-rpath,${folder})
  endif()
endforeach()

set(STENCILC_LIBRARIES stencilc_runtime stencilc_spectral)

# The linker's words for --mpi. The other ranks must stop before `main` even if
# every loop was refused, unless the program calls MPI_Init itself.
set(STENCILC_MPI_LIBRARIES "")
find_package(MPI 3.0 QUIET)
if(MPI_FOUND)
  list(APPEND STENCILC_LIBRARIES stencilc_mpi)
  set(STENCILC_MPI_LIBRARIES --undefined=stencilc_open_decomposed --wrap=MPI_Init
                             --wrap=MPI_Init_thread ${MPI_CXX_LIBRARIES})
elseif(NOT CMAKE_DISABLE_FIND_PACKAGE_MPI)
  message(NOTICE "MPI 3.0 or later was not found, so stencilc is built without --mpi.")
endif()

if(NOT STENCILC_BUILD_COMPILER)
  return()
endif()

stencilc_import(isl isl 0.25 HEADER isl/cpp.h LIBRARIES isl DECLARES try_user)
stencilc_find_package(Eigen3 Eigen 3.4 NO_MODULE)

# Debian keeps each version in a folder of its own. Clang's package has no
# version file, so it is looked for beside LLVM's.
file(GLOB hints /usr/lib/llvm-19/include/clang /usr/lib/llvm-2?/include/clang)
list(TRANSFORM hints REPLACE /include/clang$ "")
stencilc_find_package(LLVM LLVM 19.1 CONFIG HINTS ${hints})
find_package(Clang QUIET CONFIG NO_DEFAULT_PATH PATHS ${LLVM_LIBRARY_DIR}/cmake/clang)
if(NOT Clang_FOUND)
  stencilc_lacks("the Clang library" 19.1 "there is none in ${LLVM_LIBRARY_DIR}")
endif()
if(LLVM_VERSION_MAJOR GREATER 22)
  message(WARNING "stencilc has been built with LLVM 19 to 22, and this is ${LLVM_VERSION}.")
endif()

# libLLVM may export a private copy of isl, so the system's must precede it in a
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

# Installed programs find the libraries where they are now. CMake would not work
# this out itself for those inside the build folder.
cmake_path(GET STENCILC_isl_LIBRARY PARENT_PATH isl_folder)
foreach(folder ${run_path} ${isl_folder} ${LLVM_LIBRARY_DIR})
  stencilc_is_system_folder(${folder} is_system)
  if(NOT is_system AND NOT folder IN_LIST CMAKE_INSTALL_RPATH)
    list(APPEND CMAKE_INSTALL_RPATH ${folder})
  endif()
endforeach()
