cmake_minimum_required(VERSION 3.20)
project(rates C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_executable(other main.c other.c rate.c)
add_executable(mine main.c solve.c ${OWN})
target_compile_definitions(mine PRIVATE R=0.25)
