# Everything that the command needs, from conda-forge. See docs/install.md.
name: stepwell
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - xsimd >=8.1,<14
  - sleef <4 # its `cinz` functions are being dropped
  - eigen >=3.4,<4
  - tbb-devel
  - tomlplusplus
  - nlohmann_json
  - cli11
  - fmt
  - icu
  - libboost-headers
  - qt6-main
  - libgl-devel
  - font-ttf-dejavu-sans-mono
