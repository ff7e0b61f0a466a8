#include "vivace/models/cardiac/setup/substrate.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/mesh/heart.hpp"
#include "vivace/models/cardiac/setup/sites.hpp"
#include "vivace/models/cardiac/setup/trial_beats.hpp"
#include "vivace/models/cardiac/setup/tuning.hpp"

namespace vivace::cardiac {
namespace {

/// A few cells are quicker on a CPU than on a GPU, and give the same bits there. Returns how often each was excited.
std::vector<std::int32_t> prepace(MonodomainProblem& tissue, const Prepacing& pacing, const CellNumerics& numerics,
                                  Log& log) {
    MonodomainProblem cells;
    for (const MonodomainProblem::Class& kind : tissue.classes) cells.classes.push_back({kind.cell, kind.initial, {0}});
    cells.stimuli = {pacing};
    cells.numerics = {numerics.method, numerics.precision, 1};
    cells.dt = tissue.dt;
    cells.thresholds = tissue.thresholds;
    log.note("pre-pacing for {} beats", pacing.beats);
    const auto paced = make_single_cells(cells, {Device::cpu(), serial(), log});
    const double end = pacing.beats * pacing.period;
    while (paced->steps() < step_at(end, cells.dt)) paced->advance(end);
    for (std::size_t kind = 0; kind < tissue.classes.size(); ++kind) tissue.classes[kind].initial = paced->cell(kind);
    return paced->activations();
}

bool has_layers(const SubstrateKeys& keys) {
    return std::ranges::any_of(keys.regions, [](const Region& region) { return region.layers.has_value(); });
}

}  // namespace

Substrate::Substrate(SubstrateKeys& keys, Use use, const Context& context, Plan& plan, Problems& problems)
    : keys_(keys), use_(std::move(use)) {
    keys.first_cell().require(context.device);
    check_time_step(keys.cells(), keys.numerics, use_.dt, problems);
    problems.raise();
    Mesh mesh = load_mesh(context, plan, problems);
    anatomy_ = find_anatomy(mesh, keys.anatomy, what_needs_anatomy(), problems);
    if (keys.fibers || has_layers(keys))
        depths_ = lay_fibers(mesh, anatomy_.value(), keys.fibers, context.device, problems);
    const Mesh& shape = tissue_.emplace(std::move(mesh), keys, context.device, problems).mesh();

    const Bounds bounds = bounds_of(shape.points);
    plan.sizes = {{"mesh", fmt::format("{} {} and {} nodes, from {} to {} mm, mean edge {:.3g} mm", shape.elements(),
                                       shape.element_kind(), shape.points.size(), format_point(bounds.low),
                                       format_point(bounds.high), tissue().mean_edge())},
                  {"unknowns", std::to_string(tissue().unknowns())}};
    tissue().warn(keys, context.log);
    for (const Drug& drug : keys.medication.drugs) {
        if (drug.block.empty() || drug.level(keys.medication.time) == 0)
            context.log.warn("the drug \"{}\" has no effect: it blocks nothing, or its level at drug_time is 0.",
                             drug.name);
    }
    if (keys.ecg) place_electrodes(problems);
    problems.raise();
    tune(context, plan, problems);
}

std::string Substrate::what_needs_anatomy() const {
    if (keys_.fibers) return "[fibers]";
    if (has_layers(keys_)) return "a region's layers";
    if (keys_.ecg && keys_.ecg->electrodes.empty()) return "an [ecg] without electrodes";
    return use_.needs_anatomy;
}

MemoryNeed Substrate::memory_need(double elements, int corners) const {
    const TissueNumerics& numerics = keys_.numerics;
    const bool volumes = numerics.scheme == Scheme::fv;
    const double share = elements / (volumes || corners == 2 ? 1 : corners == 3 ? 2 : 5) / use_.parts;
    const double matrix = 2 + 16 * (numerics.precision == Precision::single ? 6 : 10);
    const double cells = use_.copies * cell_bytes(keys_.first_cell(), numerics.precision.value(), use_.kept_beats);
    // During set-up every rank holds the whole mesh. Its own rows are assembled on the host at 16 bytes an entry.
    return {170 * elements + share * (16 * 16 + matrix),
            share * (matrix + cells + (keys_.ecg ? sizeof(CurrentSource) : 0))};
}

Mesh Substrate::load_mesh(const Context& context, Plan& plan, Problems& problems) {
    MeshKeys& mesh = keys_.mesh;
    const auto plan_for = [&](double elements, int corners) {
        if (!keys_.numerics.scheme) keys_.numerics.scheme = corners == 4 ? Scheme::fv : Scheme::fem;
        plan.memory = memory_need(elements, corners);
        require_memory(
            context, plan.memory,
            fmt::format("a mesh of {:.3g} elements ({})", elements, mesh.file ? "mesh.file" : "mesh.spacing"));
        if (elements * corners > std::numeric_limits<std::int32_t>::max())
            problems.add("mesh.spacing", "gives more than the 500 million elements allowed.");
        problems.raise();
    };
    if (!mesh.file) {
        plan_for(generated_elements(mesh), mesh.box ? static_cast<int>(mesh.box->size()) + 1 : 4);
        if (mesh.heart) return generate_heart(*mesh.heart, mesh.spacing.value());
        if (!mesh.box) return generate_ventricle(mesh.ventricle.value(), mesh.spacing.value());
        Mesh box = generate_box(*mesh.box, mesh.spacing.value());
        if (mesh.fiber_turn) turn_fibers(box, mesh.box->back(), *mesh.fiber_turn);
        return box;
    }
    std::error_code unreadable;  // which the reader will explain
    if (const auto bytes = std::filesystem::file_size(*mesh.file, unreadable); !unreadable) {
        require_memory(context, {3 * static_cast<double>(bytes), 0}, "reading " + mesh.file->string());
    }
    MeshFile file = read_mesh(
        *mesh.file, {mesh.tag_array.value_or(""), mesh.fiber_array.value_or(""), mesh.sheet_array.value_or("")});
    plan.inputs = file.files;
    is_from_opencarp_ = file.format == "openCARP";
    if (!mesh.unit && file.unit.empty()) {
        const Bounds bounds = bounds_of(file.mesh.points);
        problems.add("mesh.unit",
                     "is missing. A {} file does not say its unit of length; this mesh is {} of them in size. Add unit "
                     "= \"mm\", \"cm\" or \"um\".",
                     file.format, format_point(bounds.high - bounds.low));
    }
    plan_for(static_cast<double>(file.mesh.elements()), file.mesh.corners);
    mesh.unit = mesh.unit.value_or(file.unit);
    const double millimeters = value_in({1, *mesh.unit}, "mm").value();
    for (Vec3& point : file.mesh.points) point = millimeters * point;
    return std::move(file.mesh);
}

void Substrate::tune(const Context& context, Plan& plan, Problems& problems) {
    tuned_ = tuned_diffusivities(tissue(), keys_, use_.dt, context.device, problems);
    for (const auto& [region, found] : tuned_) {
        tissue_->set_diffusivity(region, found);
        plan.sizes.emplace_back(
            fmt::format("region[{}]", region),
            fmt::format("tuned to {:.4g} mm^2/ms along and {:.4g} across, at a mean edge of {:.3g} mm", found[0],
                        found[1], tissue().mean_edge(region)));
    }
}

void Substrate::place_electrodes(Problems& problems) {
    Named<Vec3>& electrodes = keys_.ecg->electrodes;
    if (electrodes.empty()) electrodes = standard_electrodes(anatomy_.value());
    for (const auto& [name, place] : electrodes) {
        if (name == "time") problems.add("ecg.electrodes.time", "needs another name; ecg.csv has that column.");
        if (norm(tissue().positions()[nearest_unknowns(tissue(), place)[0]] - place) >= tissue().mean_edge()) continue;
        problems.add("ecg.electrodes." + name, "is in the tissue, or within an edge of it. Move it outside.");
    }
    ecg_.emplace(*keys_.ecg, keys_.membrane.capacitance_per_volume(), use_.dt);
}

double Substrate::depth_of(std::size_t unknown) const {
    const std::int32_t id = tissue().ids()[unknown];
    if (tissue().scheme() == Scheme::fem) return depths_[id];
    double sum = 0;
    for (const std::int32_t node : tissue().mesh().element(id)) sum += depths_[node];
    return sum / 4;
}

MonodomainProblem Substrate::problem(const Context& context) const {
    MonodomainProblem result;
    result.dt = use_.dt;
    result.thresholds = use_.thresholds;
    result.kept_beats = use_.kept_beats;
    std::vector<std::size_t> first_class, region_of;
    for (const Region& region : keys_.regions) {
        first_class.push_back(result.classes.size());
        CellKeys cell = keys_.medication.treated(region.conducts ? region.cell : keys_.first_cell());
        for (const CellKeys::Type type : region.types()) {
            cell.type = type;
            result.classes.push_back({cell, cell.initial_state(), {}});
            region_of.push_back(first_class.size() - 1);
        }
    }
    if (result.classes.size() > std::numeric_limits<std::uint16_t>::max())
        throw InputError("the regions and their layers make more than 65535 kinds of cell.");
    for (std::size_t unknown = 0; unknown < tissue().unknowns(); ++unknown) {
        const std::uint16_t region = tissue().regions()[unknown];
        const auto& layers = keys_.regions[region].layers;
        const auto layer = layers ? std::ranges::upper_bound(*layers, depth_of(unknown)) - layers->begin() : 0;
        result.cell_class.push_back(static_cast<std::uint16_t>(first_class[region] + layer));
    }
    if (!keys_.prepacing) return result;
    const std::vector<std::int32_t> beats = prepace(result, *keys_.prepacing, keys_.numerics, context.log);
    for (std::size_t kind = 0; kind < beats.size(); ++kind) {
        if (beats[kind] >= keys_.prepacing->beats) continue;
        context.log.warn("only {} of the {} pre-pacing pulses excited the cell of region[{}].", beats[kind],
                         keys_.prepacing->beats, region_of[kind]);
    }
    return result;
}

Json Substrate::results(const Safeguards& safeguards) const {
    Json results{{"unknowns", tissue().unknowns()},
                 {"mean_edge", tissue().mean_edge()},
                 {"diffusion_substeps", safeguards.substeps},
                 {"added_capacity", safeguards.added_capacity},
                 {"repaired_share", safeguards.repaired_share}};
    for (const auto& [region, found] : tuned_)
        results["tuned"].push_back(
            {{"region", region}, {"along", found[0]}, {"across", found[1]}, {"normal", found[2]}});
    return results;
}

}  // namespace vivace::cardiac
