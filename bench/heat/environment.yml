# The peers of row 17. See docs/benchmarks.md.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - sundials 7.*
  - scipy
