#include "fuzz/targets.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "fuzz/samples.hpp"
#include "vivace/core/document.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/setting.hpp"
#include "vivace/io/cytometry/cuprocell.hpp"
#include "vivace/io/cytometry/fcs.hpp"
#include "vivace/io/cytometry/procell.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/images/nifti.hpp"
#include "vivace/io/particles/localizations.hpp"
#include "vivace/io/text/table.hpp"

namespace vivace::test {
namespace {

namespace fs = std::filesystem;

void promise(bool kept, const char* what) {
    if (!kept) throw std::logic_error(what);
}

fs::path saved(const fs::path& file, std::string_view bytes) {
    fs::remove(file);  // some file systems force a file to disk when it is written over
    write_file(file, bytes);
    return file;
}

/// For a step whose refusal should not keep the next from being tried.
void perhaps(const std::function<void()>& step) {
    try {
        step();
    } catch (const InputError&) {
        return;
    }
}

void try_fcs(std::string_view bytes, const fs::path& folder) {
    const fs::path file = saved(folder / "events.fcs", bytes);
    FcsDataSet data = read_fcs(file);
    for (const FcsChannel& channel : data.channels)
        promise(channel.values.size() == data.events(), "every channel has every event");
    perhaps([&] { data.channel("C1"); });
    if (data.has_next) perhaps([&] { read_fcs(file, 2); });
    if (!data.spillover().empty()) data.compensate();
}

void check_mesh(const Mesh& mesh) {
    promise(mesh.elements() > 0 && mesh.connectivity.size() == mesh.elements() * mesh.corners, "elements are whole");
    for (const std::int32_t node : mesh.connectivity)
        promise(node >= 0 && node < std::ssize(mesh.points), "indices are in range");
    for (std::size_t e = 0; e < mesh.elements(); ++e)
        promise(std::isnormal(mesh.measure(e)), "no element is flat or endless");
    for (const auto* directions : {&mesh.fibers, &mesh.sheets}) {
        promise(directions->empty() || directions->size() == mesh.elements(), "each element has a direction");
        for (const auto& [x, y, z] : *directions) promise(std::isfinite(0.0 + x + y + z), "directions are finite");
    }
}

void try_node_set(std::string_view bytes, const fs::path& folder) {
    for (const std::int32_t node : read_node_set(saved(folder / "nodes.vtx", bytes), 10))
        promise(node >= 0 && node < 10, "indices are in range");
}

void try_procell(std::string_view bytes, const fs::path& folder) {
    const ProCellProject project = read_procell_project(saved(folder / "project.prc", bytes));
    promise(std::isfinite(project.time) && std::isfinite(project.bins), "settings are finite");
    for (const ProCellProject::Population& population : project.populations) {
        promise(std::isfinite(population.share), "shares are finite");
        promise(population.mean.has_value() == population.sd.has_value(), "a mean comes with an sd");
    }
}

void try_table(std::string_view bytes, const fs::path& folder) {
    const fs::path file = saved(folder / "table.csv", bytes);
    for (const auto shape : {TextTable::Shape::ragged, TextTable::Shape::regular}) {
        const TextTable table(file, shape);
        promise(table.names().empty() || table.names().size() == table.columns(), "each column has a name");
        for (std::size_t column = 0; column < std::min<std::size_t>(table.columns(), 8); ++column) {
            perhaps([&] {
                for (std::size_t row = 0; row < table.rows(); ++row)
                    promise(std::isfinite(table.number(row, column)), "numbers are finite");
            });
        }
    }
    perhaps([&] {
        bytes.size() % 2 == 0 ? void(read_localizations(file, {.pixel_size = 100})) : void(read_cuprocell_types(file));
    });
}

void try_nifti(std::string_view bytes, const fs::path& folder) {
    const Image scan = read_nifti(saved(folder / "scan.nii", bytes));
    promise(scan.volumes() > 0 && scan.values.size() % scan.box().size() == 0, "volumes are whole");
    promise(std::isfinite(norm(scan.placement.origin)), "the image lies somewhere");
    scan.sample({{0.5, 1e9, -1}});
    scan.labels();
}

void try_toml(std::string_view bytes, const fs::path& folder) {
    const std::size_t end = std::min(bytes.find('\f'), bytes.size());
    Document document(bytes.substr(0, end), folder / "case.toml");
    if (end < bytes.size()) document.set(parse_setting(bytes.substr(end + 1)));
    document.where("region[0].tag");
    to_toml(document.root());
}

std::map<std::string, FuzzTarget> all_targets() {
    const std::vector<std::vector<double>> events{{1, 200, 30}, {40, 5, 60000}};
    const std::string linked = fcs_sample(events, 'F', false, "$NEXTDATA/256/");
    std::map<std::string, FuzzTarget> targets{
        {"fcs",
         {try_fcs,
          {fcs_sample(events, 'I', true, "$P1E/4,1/$P2G/2/$P1S/a//b/"),
           fcs_sample(events, 'D', false, "$SPILLOVER/2,C1,C2,1,0.1,0.2,1/$BEGINDATA/0/$ENDDATA/0/"),
           fcs_with_supplement("/$P1G/2/"),
           linked + std::string(256 - linked.size(), ' ') + fcs_sample(events, 'F', true)}}},
        {"procell", {try_procell, {procell_sample(0), procell_sample(2)}}},
        {"table",
         {try_table,
          {"0.25 -1 -1\n0.75 48 12\n", "\uFEFFDay 3\r\nDose;APD90\r\nnM;[ms]\r\n10;1.312,5\r\n;\r\n\"20\";3,5\r\n",
           "# exported\nx [px],y [px],\"Channel\"\n1.5,2,a\n3,4e1,\"b, \"\"c\"\"\"\n",
           "// rules\ntumor\toxygen\tincreases\t0.05\t21.5\n"}}},
        {"nifti",
         {try_nifti,
          {nifti_sample(1, false), nifti_sample(1, true), nifti_sample(2, false),
           deflated(nifti_sample(2, true), true)}}},
        {"toml",
         {try_toml,
          {"model = 'a' # b\ntime.end = \"2 s\"\n[[region]]\ntag = [1, 2.5, { \"a b\" = true }]\n\fregion[0].tag=2",
           "[a.b]\nc = \"\"\"d\n\\u00b5\"\"\"\ne = '''f'''\ng = 1979-05-27\n\fa.h={ i = [inf] }"}}},
        {"vtx", {try_node_set, {"2\nintra\n0\n9\n"}}},
        {"manifest", manifest_target()},
        {"shard", shard_target()}};
    for (const MeshSample& sample : mesh_samples(random_mesh(1, 2))) {
        FuzzTarget& target = targets[sample.format];
        target.read = [format = sample.format](std::string_view bytes, const fs::path& folder) {
            check_mesh(read_mesh_sample(format, bytes, folder).mesh);
        };
        target.seeds.push_back(sample.bytes);
    }
    for (const bool binary : {false, true}) targets["vtk"].seeds.push_back(decorated_vtk(binary));
    return targets;
}

}  // namespace

MeshFile read_mesh_sample(const std::string& format, std::string_view bytes, const fs::path& folder) {
    if (format != "opencarp" && format != "tetgen")
        return read_mesh(saved(folder / (format == "gmsh" ? "mesh.msh" : "mesh." + format), bytes));
    const std::array names = format == "tetgen" ? std::array{"mesh.node", "mesh.ele", "mesh.axi"}
                                                : std::array{"mesh.pts", "mesh.elem", "mesh.lon"};
    for (const char* name : names) {
        const std::string_view text = bytes.substr(0, bytes.find('\f'));
        text.empty() ? void(fs::remove(folder / name)) : void(saved(folder / name, text));
        bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
    }
    return read_mesh(folder / names[0]);
}

const std::map<std::string, FuzzTarget>& fuzz_targets() {
    static const std::map<std::string, FuzzTarget> targets = all_targets();
    return targets;
}

}  // namespace vivace::test
