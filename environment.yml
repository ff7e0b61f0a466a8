# The way without root:  conda env create -f environment.yml && conda activate vivace && make demo
# For a GPU, add cuda-nvcc, cuda-cudart-static and cuda-cccl, or have the CUDA toolkit's nvcc on the PATH.
name: vivace
channels: [conda-forge]
dependencies:
  - c-compiler
  - ccache
  - cli11
  - cmake>=3.25
  - cpp-httplib
  - cxx-compiler
  - eigen
  - fmt
  - gmock
  - gtest
  - gxx=13
  - hdf5
  - libdeflate
  - libboost-devel  # the headers alone come without a CMake package
  - make
  - metis
  - ninja
  - nlohmann_json
  - openmpi
  - plotly
  - pugixml
  - python>=3.11,<3.15  # the tests need Ray, which has no wheels beyond
  - tomlplusplus
  - udunits2
  - xxhash
  - zlib
