# The runtime is linked into users' programs by their own compilers, so it is
# built with the oldest GCC and C library that will do.
c_compiler: [gcc]
cxx_compiler: [gxx]
c_compiler_version: [12]
cxx_compiler_version: [12]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
