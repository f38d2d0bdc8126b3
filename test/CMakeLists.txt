stencilc_find_package(GTest GoogleTest 1.12 CONFIG)
stencilc_find_package(Python3 Python 3.11)

# stencilc_unit_tests(FOLDER LIBRARY...): the GoogleTest program FOLDER-tests.
function(stencilc_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}-tests ${sources})
  set_target_properties(${folder}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                   ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${folder}-tests PRIVATE $<$<CONFIG:>:-O1>)
  target_link_libraries(${folder}-tests PRIVATE ${ARGN} GTest::gtest_main)
  add_test(NAME ${folder} COMMAND ${folder}-tests)
endfunction()

stencilc_unit_tests(unit stencilc_passes stencilc_runtime stencilc::json)
stencilc_unit_tests(spectral stencilc_passes stencilc_spectral)

# The tests find this build's own tools first, in build/test/bin. LLVM's folder
# cannot come first itself: in a conda environment it also holds a linker that
# does not suit the system's compiler.
file(GLOB tools ${LLVM_TOOLS_BINARY_DIR}/clang* ${LLVM_TOOLS_BINARY_DIR}/llvm-*
     ${LLVM_TOOLS_BINARY_DIR}/ld.lld)
foreach(name FileCheck count not split-file)
  find_program(STENCILC_${name} ${name} REQUIRED NO_DEFAULT_PATH
               PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
  list(APPEND tools ${STENCILC_${name}})
endforeach()
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
foreach(tool ${tools} ${CMAKE_COMMAND} ${CMAKE_CPACK_COMMAND} ${CMAKE_MAKE_PROGRAM})
  cmake_path(GET tool FILENAME name)
  file(CREATE_LINK ${tool} ${CMAKE_CURRENT_BINARY_DIR}/bin/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${Python3_EXECUTABLE} ${CMAKE_CURRENT_BINARY_DIR}/bin/python3 SYMBOLIC)

# conda's Clang has a C library and a libstdc++ of its own. The tests mix its
# objects with those of the system's compiler, so it is turned to the system's.
if(LLVM_HOST_TRIPLE MATCHES "-conda-")
  execute_process(COMMAND cc -dumpmachine OUTPUT_VARIABLE triple
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND cc -print-file-name= OUTPUT_VARIABLE gcc_folder
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(CONFIGURE OUTPUT clang.cfg CONTENT [[
--target=@triple@ --gcc-install-dir=@gcc_folder@
$-Wl,-rpath,@LLVM_LIBRARY_DIR@
]] @ONLY)
  foreach(name clang clang++)
    file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/bin/${name})
    configure_file(clang.in bin/${name} @ONLY)
  endforeach()
endif()

# Tests that configure stencilc again start from this cache.
file(CONFIGURE OUTPUT toolchain.cmake CONTENT [[
set(CMAKE_PREFIX_PATH "@CMAKE_PREFIX_PATH@" CACHE STRING "")
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@" CACHE FILEPATH "")
]])

# build/test/lit PATH... runs the lit tests in some files or folders.
find_program(STENCILC_LIT NAMES lit.py lit REQUIRED
             HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.in lit @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE
               OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
add_test(NAME lit COMMAND ${CMAKE_CURRENT_BINARY_DIR}/lit
                          ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(lit PROPERTIES RUN_SERIAL ON TIMEOUT 3600)
