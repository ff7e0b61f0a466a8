# Everything comes from the system or from a conda environment; nothing is downloaded.

include(FindPlain)

find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)  # 3.4 or 5, and neither accepts a range that holds the other
find_package(fmt REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_plain(Deflate libdeflate.h deflate)
find_plain(Metis metis.h metis)
find_plain(Udunits udunits2.h udunits2)
find_plain(Xxhash xxhash.h xxhash)

# Debian's cpp-httplib is a compiled library, whose header needs the same definitions; conda-forge's is only a header.
find_package(httplib CONFIG QUIET)
set(httplib httplib::httplib)
if(NOT httplib_FOUND)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(Httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  set(httplib PkgConfig::Httplib)
endif()

set(public_libraries fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
set(private_libraries Deflate HDF5::HDF5 Metis pugixml::pugixml tomlplusplus::tomlplusplus Udunits Xxhash ZLIB::ZLIB)
list(APPEND private_libraries Boost::headers Eigen3::Eigen ${CMAKE_DL_LIBS})

find_path(UDUNITS_DATA udunits2.xml PATH_SUFFIXES share/xml/udunits share/udunits REQUIRED)

if(with_cuda)
  find_package(CUDAToolkit REQUIRED)
  list(APPEND private_libraries CUDA::cudart_static)
endif()

set(with_mpi OFF)
if(VIVACE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
  if(MPI_FOUND)
    set(with_mpi ON)
    list(APPEND private_libraries MPI::MPI_CXX)
  endif()
endif()
