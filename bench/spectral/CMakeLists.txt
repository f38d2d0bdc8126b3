# The programs behind the tables of docs/fast-forward.md.
add_library(spectral-experiment OBJECT
            ${PROJECT_SOURCE_DIR}/test/spectral/Experiment.cpp)
target_include_directories(spectral-experiment
                           PUBLIC ${PROJECT_SOURCE_DIR}/test/spectral)
target_compile_options(spectral-experiment PUBLIC -O2)
target_link_libraries(spectral-experiment PUBLIC stencilc_spectral)

add_executable(spectral-accuracy Accuracy.cpp)
add_executable(spectral-costs Costs.cpp)
foreach(program spectral-accuracy spectral-costs)
  target_link_libraries(${program} PRIVATE spectral-experiment)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                              ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
