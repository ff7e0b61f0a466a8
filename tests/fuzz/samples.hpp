#pragma once

// Writers for the formats that Vivace only reads. Their files are the fuzzer's seeds, and half of each round trip.

#include <string>
#include <vector>

#include "vivace/io/mesh.hpp"

namespace vivace::test {

/// A strip of tetrahedra with random corners, tags and fibers.
Mesh random_mesh(std::uint64_t seed, int elements);

/// A mesh in one format. The texts of a format's several files are joined by form feeds.
struct MeshSample {
    std::string format, bytes;
    bool has_fibers;
};
/// In each dialect of "gmsh", "vtk", "vtu", "opencarp" and "tetgen".
std::vector<MeshSample> mesh_samples(const Mesh& mesh);

/// A legacy VTK file of one tetrahedron, with the kinds of arrays that a mesh does not need. Its tag, 7, is a color;
/// the array "wall depth" holds 3.
std::string decorated_vtk(bool binary);

/// `type` is 'I', 'F' or 'D'. The channels are named C1, C2, ...; `keywords` are added, as in "$P1G/2/".
std::string fcs_sample(const std::vector<std::vector<double>>& channels, char type, bool big_endian,
                       const std::string& keywords = "");

/// One channel with the events 10 and 20, and `text` as its supplemental segment.
std::string fcs_with_supplement(const std::string& text);

/// An uncompressed image of 2 x 3 x 2 voxels that count from 0, in version 1 or 2 of NIfTI.
std::string nifti_sample(int version, bool big_endian);

/// A project with a quiescent and a dividing population, in Python's protocol 0 or 2.
std::string procell_sample(int protocol);

/// Bytes under zlib, or with gzip's header.
std::string deflated(const std::string& bytes, bool gzip = false);

template <class T> std::string bytes_of(T number, bool big_endian = false) {
    std::string bytes(reinterpret_cast<const char*>(&number), sizeof number);
    return big_endian ? std::string(bytes.rbegin(), bytes.rend()) : bytes;
}

}  // namespace vivace::test
