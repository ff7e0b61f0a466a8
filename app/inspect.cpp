#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "inspect_data.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/images/nifti.hpp"
#include "vivace/io/meshes/describe_mesh.hpp"

namespace vivace::app {
namespace {

namespace fs = std::filesystem;

Json describe_checkpoint(const fs::path& folder) {
    Json manifest = read_manifest(folder);
    Json facts{{"kind", "checkpoint"}, {"shards", manifest["checksums"].size()}};
    for (const char* key : {"format", "version", "task", "position", "state_hash"}) facts[key] = manifest[key];
    return facts;
}

Json describe_image(const Image& scan) {
    Json facts{{"kind", "NIfTI image"}, {"cells", scan.cells}, {"volumes", scan.volumes()}};
    facts["spacing"] = std::array<double, 3>(scan.placement.spacing());
    facts["origin"] = std::array<double, 3>(scan.placement.origin);
    facts["range"] = {std::ranges::min(scan.values), std::ranges::max(scan.values)};
    if (const auto labels = scan.labels(); labels.size() <= 64) {
        for (const auto& [label, voxels] : labels) facts["labels"][std::to_string(label)] = voxels;
    }
    return facts;
}

Json describe(const fs::path& path) {
    if (!fs::exists(path)) throw InputError("{} does not exist.", path.string());
    if (path.filename() == "manifest.json") return describe_checkpoint(path.parent_path());
    if (fs::is_directory(path)) return describe_checkpoint(checkpoint_in(path));
    if (is_mesh_file(path)) return describe_mesh(read_mesh(path));
    if (is_measurement(path)) return describe_measurement(path);
    if (is_nifti_name(path)) return describe_image(read_nifti(path));
    throw InputError(
        "{} is not a kind of file that `inspect` describes: a mesh, an FCS file, a table, a NIfTI image or a "
        "checkpoint. `check` reads a case with all its files, and `import` another program's project.",
        path.string());
}

}  // namespace

Exit inspect_command(const Arguments& arguments, const Launch& /*launch*/) {
    print_facts(describe(arguments.subject), arguments.json);
    return Exit::finished;
}

}  // namespace vivace::app
