#include "previews.hpp"

#include <numeric>

#include "cases.hpp"
#include "vivace/core/edit_toml.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/output/surface_mesh.hpp"
#include "vivace/engine/run.hpp"
#include "vivace/io/images/nifti.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/mesh/heart.hpp"
#include "vivace/models/proliferation/cytometry/acquisition.hpp"

namespace vivace::app::serve {
namespace {

Document document_of(const Json& about) {
    return {about.at("text").get<std::string>(), inside(about.at("path").get<std::string>())};
}

fs::path input_of(const Document& document, const Json& name) {
    const fs::path file = (document.folder() / name.get<std::string>()).lexically_normal();
    input_inside(file);
    return file.lexically_proximate(fs::current_path());
}

template <class Part> Part read_part(const Json& table, const Document& whole) {
    Part part;
    read_keys(Document(to_toml(table), whole.folder() / "case.toml"), slot_of(part));
    return part;
}

Mesh generated(const cardiac::MeshKeys& keys, const Context& context) {
    require_memory(context, {100 * cardiac::generated_elements(keys), 0}, "this mesh");
    if (keys.heart) return cardiac::generate_heart(*keys.heart, keys.spacing.value());
    return keys.box ? cardiac::generate_box(*keys.box, keys.spacing.value())
                    : cardiac::generate_ventricle(keys.ventricle.value(), keys.spacing.value());
}

}  // namespace

Json preview_mesh(const Json& about, const Context& context) {
    const Document document = document_of(about);
    const Json table = document.root().value("mesh", Json::object());
    if (table.contains("file")) input_of(document, table["file"]);
    const auto keys = read_part<cardiac::MeshKeys>(table, document);
    MeshFile file = keys.file ? read_mesh(*keys.file, {keys.tag_array.value_or(""), "", ""})
                              : MeshFile{generated(keys, context), "", "mm", {}, {}};
    Mesh& mesh = file.mesh;
    const std::string unit = keys.unit.value_or(file.unit);
    const double millimeters = unit.empty() ? 1 : value_in({1, unit}, "mm").value();
    for (Vec3& point : mesh.points) point = millimeters * point;

    std::map<std::int32_t, std::size_t> sizes;
    for (const std::int32_t tag : mesh.tags) ++sizes[tag];
    const SurfaceMesh surface_mesh = surface_mesh_of(mesh, Walls::between_regions);
    Layer::Frame tags;
    for (const std::int32_t element : surface_mesh.elements)
        tags.values.push_back(static_cast<float>(mesh.tags[element]));
    return {{"scene", to_json({"", "", surface_mesh.scene(mesh, unit.empty() ? "unit not given" : "mm")})},
            {"tags", tags.values},
            {"regions", sizes},
            {"kind", mesh.element_kind()},
            {"edge", mesh.mean_edge(mesh.elements() / 2)}};
}

Json preview_labels(const Json& about, const Context& /*context*/) {
    const fs::path file = input_of(document_of(about), about.at("file"));
    const Image scan = read_nifti(file);
    const auto labels = scan.labels();
    if (labels.empty() || labels.size() > 255)
        throw InputError("{} has {} values other than 0, so it is not a segmentation.", file.string(), labels.size());
    const auto label_at = [&](const Int3& at) {
        const float value = scan.values[scan.box().number(at)];
        return std::isfinite(value) ? std::lround(value) : 0;
    };
    Int3 low = scan.cells, high{};
    scan.box().each([&](const Int3& at) {
        for (int axis = 0; axis < 3 && label_at(at) != 0; ++axis)
            low[axis] = std::min(low[axis], at[axis]), high[axis] = std::max(high[axis], at[axis] + 1);
    });
    constexpr int most_voxels = 96, margin = 3;
    std::array<std::vector<int>, 3> kept;
    for (int axis = 0; axis < 3; ++axis) {
        const int first = std::max(low[axis] - margin, 0), end = std::min(high[axis] + margin, scan.cells[axis]);
        for (int i = first; i < end; i += (end - first - 1) / most_voxels + 1) kept[axis].push_back(i);
    }
    Json voxels = Json::array();
    for (const int z : kept[2]) {
        for (const int y : kept[1]) {
            for (const int x : kept[0]) voxels.push_back(label_at({x, y, z}));
        }
    }
    return {{"labels", labels},
            {"indices", kept},
            {"spacing", std::array<double, 3>(scan.placement.spacing())},
            {"voxels", voxels}};
}

Json preview_events(const Json& about, const Context& /*context*/) {
    const Document document = document_of(about);
    Json table = Json::object();
    for (const char* key : {"compensate", "data_set", "gate"}) {
        if (document.root().contains(key)) table[key] = document.root()[key];
    }
    const auto acquisition = read_part<proliferation::Acquisition>(table, document);
    FcsDataSet data = read_fcs(input_of(document, about.at("file")), acquisition.data_set);
    if (acquisition.compensate) data.compensate();

    std::vector<std::size_t> kept(data.events());
    std::iota(kept.begin(), kept.end(), 0);
    Json answer{{"counts", Json::array({kept.size()})}, {"kept", Json::array()}};
    for (const proliferation::Gate& gate : acquisition.gates) {
        gate.apply(data, kept);
        answer["counts"].push_back(kept.size());
    }
    for (const FcsChannel& channel : data.channels)
        answer["channels"].push_back({{"name", channel.name}, {"stain", channel.stain}});

    const std::size_t stride = data.events() / 20'000 + 1;
    for (std::size_t i = 0; i < data.events(); i += stride)
        answer["kept"].push_back(std::ranges::binary_search(kept, i));
    std::size_t fallback = 0;
    for (const char* axis : {"x", "y"}) {
        const std::string wanted = about.value(axis, "");
        const FcsChannel& channel =
            wanted.empty() ? data.channels[fallback % data.channels.size()] : data.channel(wanted);
        ++fallback;
        Json values = Json::array();
        for (std::size_t i = 0; i < data.events(); i += stride) values.push_back(channel.values[i]);
        answer[axis] = {{"name", channel.name}, {"values", values}};
    }
    return answer;
}

Json preview_outcome(const Json& about, const Context& context) {
    LoadedCase loaded =
        load_confined(edited(about.at("text"), about.value("edits", Json())), about.at("path").get<std::string>());
    struct Confined final : Sink {
        void admit(LoadedCase& /*loaded*/, const Plan& plan, RunRecord& /*record*/) override {
            for (const fs::path& input : plan.inputs) input_inside(input);
        }
    } memory;
    context.stop.request_after(30);
    const RunResult result = run(loaded, context, memory);
    if (!result.finished) throw InputError("this case takes too long to preview. Run it instead.");
    Json answer = page_data(result.outcome);
    answer["resolved"] = loaded.resolved();
    return answer;
}

}  // namespace vivace::app::serve
