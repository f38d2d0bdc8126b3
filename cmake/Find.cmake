# Ways to find a dependency that fail with one clear message.

function(stencilc_lacks title least finding)
  message(FATAL_ERROR
          "stencilc needs ${title} ${least} or later, but ${finding}. Name the prefix of a "
          "suitable one in CMAKE_PREFIX_PATH, or let scripts/build install it.")
endfunction()

# stencilc_find_package(PACKAGE TITLE LEAST [OPTION...])
#
# As find_package, but any later version will do, whatever the package thinks.
macro(stencilc_find_package package title least)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    stencilc_lacks(${title} ${least} "none was found")
  elseif(${package}_VERSION VERSION_LESS ${least})
    unset(${package}_DIR CACHE)
    stencilc_lacks(${title} ${least} "version ${${package}_VERSION} was found")
  endif()
endmacro()

# stencilc_import(NAME TITLE LEAST HEADER FILE DECLARES WORD [LIBRARIES NAME...])
#
# Makes the target stencilc::NAME for a library that has no CMake package. Not
# every header states its version, so WORD is a name that is new in version LEAST.
function(stencilc_import name title least)
  cmake_parse_arguments(PARSE_ARGV 3 its "" "HEADER;DECLARES" LIBRARIES)
  find_path(STENCILC_${name}_INCLUDE_DIR ${its_HEADER})
  set(folder ${STENCILC_${name}_INCLUDE_DIR})
  if(NOT folder)
    stencilc_lacks(${title} ${least} "${its_HEADER} was not found")
  endif()
  file(STRINGS ${folder}/${its_HEADER} lines REGEX ${its_DECLARES} LIMIT_COUNT 1)
  if(NOT lines)
    unset(STENCILC_${name}_INCLUDE_DIR CACHE)
    stencilc_lacks(${title} ${least} "${folder}/${its_HEADER} is older")
  endif()

  add_library(stencilc::${name} INTERFACE IMPORTED)
  target_include_directories(stencilc::${name} INTERFACE ${folder})
  foreach(library IN LISTS its_LIBRARIES)
    find_library(STENCILC_${library}_LIBRARY ${library})
    if(NOT STENCILC_${library}_LIBRARY)
      stencilc_lacks(${title} ${least} "lib${library} was not found")
    endif()
    target_link_libraries(stencilc::${name} INTERFACE ${STENCILC_${library}_LIBRARY})
  endforeach()
endfunction()

# Whether every linker and loader of the system searches the folder. The build's
# own compiler cannot say, since users' programs may be linked by another.
function(stencilc_is_system_folder folder result)
  string(REGEX MATCH "^(/usr)?/lib(64)?(/[^/]+-linux-[^/]+)?$" match ${folder})
  set(${result} "${match}" PARENT_SCOPE)
endfunction()
