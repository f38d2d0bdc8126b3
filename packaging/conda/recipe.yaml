# Build with: rattler-build build --recipe packaging/conda --channel conda-forge
context:
  version: 0.1.0
  llvm: 22

package:
  name: stencilc
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  # A cluster's MPI is its own, so the package has none.
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_PREFIX_PATH=$PREFIX -DSTENCILC_BUILD_TESTS=OFF
      -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
  host:
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - libclang-cpp ${{ llvm }}.*
    - isl >=0.25
    - fftw >=3.3.9 nompi*
    - libhwloc >=2.5
    - libstdcxx
    - nlohmann_json >=3.11
    - eigen 3.4.*
  run:
    # Clang's built-in headers.
    - clang-${{ llvm }}
    - ${{ pin_compatible('isl', upper_bound='x.x') }}

tests:
  - requirements:
      run:
        - ${{ compiler('c') }}
    files:
      source:
        - examples/
    script:
      - stencilc --version | grep -F "stencilc ${{ version }}"
      - STENCILC_CC=$CC stencil-cc -O2 -Xstencilc=--strict examples/heat_plate.c -o heat -lm
      - STENCILC_LOG=1 ./heat plate.out 2>&1 | grep strategy=fft

about:
  summary: A compiler for stencil loops in C and C++
  description: One pragma on a time loop gives tiled, vectorised or transform code.
  license: MIT
  license_file: LICENSE
