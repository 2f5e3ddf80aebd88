# heyoka, REBOUND, and a compiler that is new enough for heyoka's headers. See docs/benchmarks.md.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - heyoka 7.9.*
  - rebound 4.4.*
  - libboost-devel
  - cxx-compiler
  - gxx 15.* # clang-tidy-19 must be able to read its headers
  - cmake >=3.25
  - ninja
  - xsimd >=8.1,<14
