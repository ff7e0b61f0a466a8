// What the formats' own descriptions allow, beyond their plainest files.

#include <cmath>

#include "fuzz/samples.hpp"
#include "support.hpp"
#include "vivace/io/cytometry/fcs.hpp"
#include "vivace/io/images/nifti.hpp"
#include "vivace/io/meshes/read_mesh.hpp"

namespace vivace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* gmsh_nodes = "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n";

Mesh gmsh_2_mesh(const std::string& sections) {
    const Scratch scratch;
    const std::string start = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n";
    return read_mesh(scratch.write("a.msh", start + gmsh_nodes + sections)).mesh;
}

TEST(Dialects, Gmsh2RepeatsAnElementForEachOfItsGroups) {
    const std::string triangle = "1 2 2 7 1 1 2 3\n2 2 2 8 1 1 2 3\n";
    const Mesh solid =
        gmsh_2_mesh("$Elements\n4\n" + triangle + "3 4 2 5 1 1 2 3 4\n4 4 2 6 1 1 2 3 4\n$EndElements\n");
    EXPECT_THAT(solid.tags, ElementsAre(5));
    for (const int label : {7, 8}) EXPECT_THAT(solid.surfaces.at(label).triangles, ElementsAre(0, 1, 2));
    EXPECT_THAT(gmsh_2_mesh("$Elements\n2\n" + triangle + "$EndElements\n").tags, ElementsAre(7));
}

TEST(Dialects, GmshNamesHoldAnyLetters) {
    const Mesh mesh = gmsh_2_mesh(
        "$PhysicalNames\n1\n2 7 \"zone 1,2 #3\"\n$EndPhysicalNames\n"
        "$Elements\n2\n1 2 1 7 1 2 3\n2 4 0 1 2 3 4\n$EndElements\n");
    EXPECT_EQ(mesh.surfaces.at(7).name, "zone 1,2 #3");
}

TEST(Dialects, GmshSectionsThatAreNotReadAreNamed) {
    EXPECT_THAT(message_of([] { gmsh_2_mesh(gmsh_nodes); }), HasSubstr("a.msh:11: there is a second $Nodes"));
    EXPECT_THAT(message_of([] { gmsh_2_mesh("$ParametricNodes\n"); }), HasSubstr("parametric coordinates"));
}

TEST(Dialects, LegacyVtkMayHoldColorsStringsBitsAndMetadata) {
    const Scratch scratch;
    for (const bool binary : {false, true}) {
        const auto file = scratch.write("a.vtk", decorated_vtk(binary));
        EXPECT_THAT(read_mesh(file).mesh.tags, ElementsAre(7)) << binary;
        EXPECT_THAT(read_mesh(file, {"wall depth", "", ""}).mesh.tags, ElementsAre(3)) << binary;
    }
}

TEST(Dialects, FcsKeywordsMayStandInASupplement) {
    const Scratch scratch;
    const auto events = [&](const std::string& supplement) {
        return read_fcs(scratch.write("a.fcs", fcs_with_supplement(supplement))).channel("C1").values;
    };
    EXPECT_THAT(events("/$P1G/2/$P1N/other/"), ElementsAre(5, 10));
    EXPECT_THAT(events("PK/$P1G/2/"), ElementsAre(10, 20));
}

/// Two events of two channels.
FcsDataSet fcs_of(const std::string& version, const std::string& keywords, const std::string& events) {
    const std::string text = "/$BYTEORD/1,2,3,4/$PAR/2/$TOT/2/$P1N/A/$P2N/B/" + keywords;
    const std::size_t first = 58 + text.size();
    const std::string header =
        fmt::format("{:10}{:8}{:8}{:8}{:8}{:8}{:8}", version, 58, first - 1, first, first + events.size() - 1, 0, 0);
    const Scratch scratch;
    return read_fcs(scratch.write("a.fcs", header + text + events));
}

TEST(Dialects, AnFcsChannelMayHaveItsOwnType) {
    const std::string events = bytes_of(std::uint16_t{7}) + bytes_of(1.5) + bytes_of(std::uint16_t{9}) + bytes_of(2.5);
    for (const char* version : {"FCS3.1", "FCS3.2"}) {
        const FcsDataSet data = fcs_of(version, "$DATATYPE/I/$P1B/16/$P2B/64/$P2DATATYPE/D/", events);
        EXPECT_THAT(data.channel("A").values, ElementsAre(7, 9));
        EXPECT_THAT(data.channel("B").values, ElementsAre(1.5, 2.5));
    }
}

TEST(Dialects, FcsIntegersMayBePaddedButNotPacked) {
    const std::string keywords = "$DATATYPE/I/$P1B/10/$P2B/20/SPILLOVER/2,A,B,1,0.5,0,1/";
    const std::string event = bytes_of(std::uint16_t{0x8000 + 1000}) + bytes_of(std::uint32_t{70000});
    for (const std::size_t size : {5, 6}) {
        FcsDataSet data = fcs_of("FCS2.0", keywords, event.substr(0, size) + event.substr(0, size));
        data.compensate();
        EXPECT_THAT(data.channel("A").values, ElementsAre(1000, 1000));
        EXPECT_THAT(data.channel("B").values, ElementsAre(69500, 69500));
    }
    EXPECT_THAT(message_of([&] { fcs_of("FCS2.0", keywords, std::string(8, 'x')); }), HasSubstr("packs its values"));
}

TEST(Dialects, NiftiMayLeaveItsOffsetAndItsInterceptUnset) {
    const Scratch scratch;
    const std::string bytes = nifti_sample(1, false).replace(108, 12, bytes_of(0.F) + bytes_of(2.F) + bytes_of(NAN));
    EXPECT_THAT(read_nifti(scratch.write("a.nii", bytes)).values,
                ElementsAre(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22));
}

}  // namespace
}  // namespace vivace::test
