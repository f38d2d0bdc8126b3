find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED)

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

# build/test/lit PATH... runs the lit tests in some files or folders.
find_file(STENCILC_LIT lit.py REQUIRED NO_DEFAULT_PATH
          PATHS ${LLVM_INSTALL_PREFIX}/build/utils/lit)
configure_file(lit.in lit @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE
               OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
add_test(NAME lit COMMAND ${CMAKE_CURRENT_BINARY_DIR}/lit
                          ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(lit PROPERTIES RUN_SERIAL ON TIMEOUT 1500)
