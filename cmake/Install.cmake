# Installation and packages. Every installed file finds the others by a relative
# path, so a prefix can be moved, and the build tree serves as a prefix too.
include(CMakePackageConfigHelpers)

list(JOIN STENCILC_SYSTEM_LIBRARIES " " system_libraries)
list(JOIN STENCILC_MPI_LIBRARIES "," mpi_libraries)
list(JOIN MPI_C_INCLUDE_DIRS " -I" mpi_folders)
set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/stencilc)
configure_file(cmake/stencilcConfig.cmake.in
               ${package_folder}/stencilcConfig.cmake @ONLY)
write_basic_package_version_file(${package_folder}/stencilcConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
configure_file(cmake/stencilc.pc.in lib/pkgconfig/stencilc.pc @ONLY)
if(MPI_FOUND)
  configure_file(cmake/stencilc-mpi.pc.in lib/pkgconfig/stencilc-mpi.pc @ONLY)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  include(${package_folder}/stencilcConfig.cmake)
  return()
endif()

install(TARGETS ${STENCILC_LIBRARIES} ARCHIVE DESTINATION lib)
install(DIRECTORY include/stencilc DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake
                  ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
install(FILES LICENSE DESTINATION share/doc/stencilc RENAME copyright)
if(NOT STENCILC_BUILD_COMPILER)
  return()
endif()

install(TARGETS stencilc stencil-cc stencil-c++ stencilc-train
        RUNTIME DESTINATION bin)
install(DIRECTORY share/stencilc DESTINATION share)
install(FILES docs/man/stencilc.1 docs/man/stencil-cc.1 docs/man/stencil-c++.1
              docs/man/stencilc-train.1 DESTINATION share/man/man1)
install(DIRECTORY docs/ DESTINATION share/doc/stencilc PATTERN man EXCLUDE)

# A .deb can name only Debian's own packages as its dependencies.
if(NOT LLVM_INSTALL_PREFIX MATCHES "^/usr/lib/llvm-")
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The stencilc project")
set(CPACK_PACKAGE_DESCRIPTION
    "One pragma on a time loop gives tiled, vectorised or transform code.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beyond the shared libraries: Clang's built-in headers, and what users' programs
# are compiled and linked with.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libclang-common-${LLVM_VERSION_MAJOR}-dev, g++, libfftw3-dev (>= 3.3.9), libhwloc-dev (>= 2.5)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenmpi-dev, verilator, yosys")
include(CPack)
