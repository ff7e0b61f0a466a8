#include <nlohmann/json.hpp>

#include "support.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/meshes/describe_mesh.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace::test {
namespace {

using testing::HasSubstr;

Json sample(const std::string& name) { return describe_mesh(read_mesh(shared_folder() / "data/cardiac" / name)); }

TEST(MeshFiles, SamplesHaveTheirKnownCountsAndVolumes) {
    VIVACE_NEEDS_SHARED();
    struct Known {
        const char* file;
        int nodes, elements;
        double volume;
        int boundary_faces;
    };
    for (const Known& known :
         std::initializer_list<Known>{{"meshes/box_heart.node", 50, 139, 28, 92},
                                      {"meshes/UCSD_heart_decimated_173nodes.ele", 173, 610, 6.40447, 312},
                                      {"meshes/heart_decimation.vtu", 173, 610, 6.40447, 312},
                                      {"meshes/simple_cube_gmsh.msh", 14, 24, 1, 24},
                                      {"meshes/quad_cube_gmsh.msh", 63, 24, 1, 24},
                                      {"meshes/kit_ellipsoid.vtu", 4237, 16592, 3218.5, 5760},
                                      {"meshes/lv_v22_ascii.msh", 2218, 7964, 3231.38087, 3530},
                                      {"meshes/lv_v41_ascii.msh", 2218, 7964, 3231.38087, 3530},
                                      {"meshes/lv_v41_binary.msh", 2218, 7964, 3231.38087, 3530},
                                      {"meshes/lv_legacy.vtk", 2218, 7964, 3231.38087, 3530},
                                      {"carp/lv.pts", 2218, 7964, 3231.38087e9, 3530},
                                      {"carp/block.elem", 27, 40, 1e9, 48},
                                      {"carp/ref_block.vtk", 27, 40, 1e9, 48},
                                      {"carp/ref_block.vtu", 27, 40, 1e9, 48}}) {
        SCOPED_TRACE(known.file);
        const Json facts = sample(known.file);
        EXPECT_EQ(facts["nodes"], known.nodes);
        EXPECT_EQ(facts["elements"], known.elements);
        EXPECT_NEAR(facts["volume"], known.volume, 2e-5 * known.volume);
        EXPECT_EQ(facts["boundary_faces"], known.boundary_faces);
    }
}

TEST(MeshFiles, SamplesKeepTheirTagsSurfacesAndFibers) {
    VIVACE_NEEDS_SHARED();
    for (const char* file : {"meshes/lv_v22_ascii.msh", "meshes/lv_v41_ascii.msh", "meshes/lv_v41_binary.msh"}) {
        EXPECT_EQ(sample(file)["surfaces"]["30"], (Json{{"name", "endo"}, {"triangles", 1231}})) << file;
    }
    EXPECT_EQ(sample("meshes/lv_legacy.vtk")["surfaces"]["40"]["triangles"], 2053);
    EXPECT_EQ(sample("meshes/kit_ellipsoid.vtu")["tags"], (Json{{"31", 16592}}));
    EXPECT_EQ(sample("carp/lv.pts")["tags"], (Json{{"1", 7174}, {"2", 446}, {"3", 344}}));
    EXPECT_EQ(sample("carp/block.ref.smth.pts")["tags"], (Json{{"1", 2608}, {"2", 1694}}));
    EXPECT_EQ(sample("carp/atria.pts")["element_type"], "triangles");
    EXPECT_NEAR(sample("carp/ring.pts")["length"], 480 * 250, 1e-3);
    EXPECT_EQ(sample("meshes/box_heart.node")["sheets"], true);
    const auto folder = shared_folder() / "data/cardiac/carp";
    const Mesh block = read_mesh(folder / "block.pts").mesh;
    for (const char* converted : {"ref_block.vtk", "ref_block.vtu"}) {
        const Mesh mesh = read_mesh(folder / converted).mesh;
        EXPECT_TRUE(mesh.tags == block.tags && mesh.fibers == block.fibers && mesh.sheets == block.sheets) << converted;
    }
    EXPECT_EQ(read_node_set(folder / "block.surf.vtx", 27).size(), 26);
}

TEST(MeshFiles, AFileCutShortIsRefused) {
    VIVACE_NEEDS_SHARED();
    const Scratch scratch;
    for (const std::filesystem::path file :
         {"meshes/lv_v22_ascii.msh", "meshes/lv_v41_binary.msh", "meshes/kit_ellipsoid.vtu", "carp/ref_block.vtk"}) {
        const std::string whole = read_file(shared_folder() / "data/cardiac" / file);
        for (std::size_t tenths = 0; tenths < 10; ++tenths) {
            const auto cut = scratch.write(file.filename(), whole.substr(0, whole.size() * tenths / 10));
            EXPECT_THAT(message_of([&] { read_mesh(cut); }), HasSubstr(file.filename())) << tenths;
        }
    }
}

class OpenCarp : public testing::Test {
protected:
    Mesh read(const std::string& points, const std::string& elements) {
        scratch.write("m.elem", elements);
        return read_mesh(scratch.write("m.pts", points)).mesh;
    }
    std::string complaint(const std::string& points, const std::string& elements) {
        return message_of([&] { read(points, elements); });
    }
    const std::string corners = "4\n0 0 0\n1.5 0 0\n0 1 0\n0 0 1\n";
    const std::string element = "1\nTt 0 1 2 3 7\n";
    Scratch scratch;
};

TEST_F(OpenCarp, FilesAsPeopleSaveThemGiveTheSameMesh) {
    const Mesh clean = read(corners, element);
    for (const char* points : {"\xEF\xBB\xBF"
                               "4\r\n0 0 0\r\n\r\n1.5 0 0\r\n0 1 0\r\n0 0 1",
                               "4,,\r0,0,0\r1.5,0,0\r,,\r0,1,0\r0,0,1\r",
                               "# a heart\n4\n0;0;0\n+15e-1\t0\t0 \n\"0\";\"1\";\"0\"\n0, 0, 1\n"}) {
        const Mesh mesh = read(points, "1\ntt 0 1 2 3.0e0 7");
        EXPECT_TRUE(mesh.points == clean.points && mesh.connectivity == clean.connectivity && mesh.tags == clean.tags)
            << points;
    }
}

TEST_F(OpenCarp, FaultsNameTheirFileAndLine) {
    EXPECT_THAT(complaint("5" + corners.substr(1), element),
                HasSubstr("m.pts:5: the file ends after 4 nodes, but there should be 5"));
    EXPECT_THAT(complaint("3" + corners.substr(1), element), HasSubstr("m.pts:5: there are more rows"));
    EXPECT_THAT(complaint("4000000000000\n0 0 0", element), HasSubstr("m.pts:1: 4000000000000 nodes are announced"));
    EXPECT_THAT(complaint("My heart\n" + corners, element),
                HasSubstr("m.pts:1: expected the number of nodes, but found \"My\""));
    EXPECT_THAT(complaint("1\n1,5 0 0", element), HasSubstr("m.pts:2: a number has a comma"));
    EXPECT_THAT(complaint(corners, "1\nTt 0 1 2 4"),
                HasSubstr("m.elem:2: this element names node 4, but the nodes run from 0 to 3"));
    EXPECT_THAT(complaint(corners, "1\nTt 0 1 2 2"), HasSubstr("m.elem:2: this element is flat"));
    EXPECT_THAT(complaint(corners, "1\nHx 0 1 2 3 0 1 2 3"), HasSubstr("hexahedra (Hx) are not supported"));
    scratch.write("m.lon", "1\n1 0 0\n1 0 0\n");
    EXPECT_THAT(complaint(corners, element), HasSubstr("m.lon:3: there are more rows"));
}

TEST(Csv, UsersTextStaysText) {
    EXPECT_EQ(to_csv({{"time", "=1+1", "a,\"b\""}, {{0.5, std::nan(""), -2}}}),
              "time,'=1+1,\"a,\"\"b\"\"\"\n0.5,,-2\n");
}

}  // namespace
}  // namespace vivace::test
