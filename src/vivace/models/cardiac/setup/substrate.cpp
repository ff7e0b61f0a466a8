#include "vivace/models/cardiac/setup/substrate.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"
#include "vivace/models/cardiac/setup/load_mesh.hpp"
#include "vivace/models/cardiac/setup/mesh_checks.hpp"
#include "vivace/models/cardiac/setup/picked.hpp"
#include "vivace/models/cardiac/setup/prepacing.hpp"
#include "vivace/models/cardiac/setup/sites.hpp"
#include "vivace/models/cardiac/setup/tissue_part.hpp"
#include "vivace/models/cardiac/setup/tuning.hpp"

namespace vivace::cardiac {
namespace {

/// Where a region asks for velocities, those stand in until it is tuned.
Vec3 given_diffusivity(const Region& region, const Membrane& membrane) {
    if (!region.conducts) return {};
    if (region.conductivity) return (1 / membrane.capacitance_per_volume()) * region.conductivity->values();
    return region.diffusivity ? region.diffusivity->values() : region.velocity.value().values();
}

bool has_layers(const SubstrateKeys& keys) {
    return std::ranges::any_of(keys.regions, [](const Region& region) { return region.layers.has_value(); });
}

}  // namespace

bool is_worth_a_gpu(const SubstrateKeys& keys, double steps) {
    std::error_code unknown;
    const double elements =
        keys.mesh.file ? static_cast<double>(file_size(*keys.mesh.file, unknown)) / 10 : generated_elements(keys.mesh);
    const bool volumes = keys.numerics.scheme != Scheme::fem && (!keys.mesh.box || keys.mesh.box->size() == 3);
    const double unknowns = volumes ? elements : elements / 3;
    // A GPU takes about a second to start, and as long for a step of a few thousand unknowns as a core does.
    return unknowns >= 1e4 && unknowns * steps >= 3e8;
}

Substrate::Substrate(SubstrateKeys& keys, Use use, const Context& context, Plan& plan, Problems& problems)
    : keys_(keys), use_(std::move(use)) {
    if (use_.parts == 1 || context.ranks.size() == 1) {
        prepare_whole(context, plan, problems);
        return;
    }
    on_root(context.ranks, [&] { prepare_whole(context.alone(), plan, problems); });
    tell_other_ranks(context.ranks, plan);
    take_part(context, problems);
}

void Substrate::prepare_whole(const Context& context, Plan& plan, Problems& problems) {
    const auto check_size = [&](double elements, int corners) { plan_for(elements, corners, context, plan, problems); };
    LoadedMesh loaded = load_mesh(keys_.mesh, check_size, context, plan.inputs, problems);
    is_from_opencarp_ = loaded.is_from_opencarp;
    const std::string needs = what_needs_anatomy();
    anatomy_ = prepare_once(context, {loaded.mesh.id, values_of(keys_.anatomy), needs.empty()},
                            [&] { return find_anatomy(*loaded.mesh, keys_.anatomy, needs, problems); });
    loaded.mesh = lay_fibers(loaded.mesh, context, problems);
    discretize(loaded.mesh, context, problems);

    const Mesh& shape = tissue().mesh();
    const Bounds bounds = bounds_of(shape.points);
    plan.sizes = {{"mesh", fmt::format("{} {} and {} nodes, from {} to {} mm, mean edge {:.3g} mm", shape.elements(),
                                       shape.element_kind(), shape.points.size(), format_point(bounds.low),
                                       format_point(bounds.high), tissue().mean_edge())},
                  {"unknowns", std::to_string(tissue().unknowns())}};
    warn_of_mesh(tissue_, keys_.regions, diffusivities_, context);
    if (keys_.ecg) place_electrodes(problems);
    for (const ParameterMap& map : keys_.parameter_maps)
        maps_.push_back(map.at_unknowns(tissue(), fmt::format("parameter_map[{}]", maps_.size()), problems));
    problems.raise();
    tune(context, plan, problems);
    for (std::size_t i = 0; i < diffusivities_.size(); ++i)
        diffusivities_[i] = keys_.regions[i].coupling.value_or(1) * diffusivities_[i];
    if (keys_.lesions.empty()) return;
    ablate(ablated_elements(tissue(), keys_.lesions, problems), context, problems);
    plan.sizes.emplace_back("lesions", fmt::format("{} elements", ablated_.size()));
}

void Substrate::ablate(std::span<const std::int32_t> elements, const Context& context, Problems& problems) {
    const Log::Stage stage(context.log, "making the lesions");
    ablated_.insert(ablated_.end(), elements.begin(), elements.end());
    TissueLayout layout = this->layout();
    layout.ablated = ablated_;
    const SharedInput<Discretization> before = tissue_;
    whole_ = tissue_ = prepare_once(context, {before.id, ablated_}, [&] {
        return Discretization(before->shared_mesh(), layout, context.device, problems);
    });
    for (std::vector<double>& map : maps_) map = picked(map, tissue().numbers_in(*before));
}

/// What the root has settled.
void Substrate::tell_other_ranks(const Communicator& ranks, Plan& plan) {
    keys_.numerics.scheme = all_gather(ranks, keys_.numerics.scheme.value_or(Scheme::fv))[0];
    plan.memory = all_gather(ranks, plan.memory)[0];
    diffusivities_ = broadcast(ranks, diffusivities_);
    if (!keys_.ecg) return;
    Named<Vec3>& electrodes = keys_.ecg->electrodes;
    electrodes.resize(all_gather(ranks, electrodes.size())[0]);
    for (auto& [name, place] : electrodes) {
        name = all_gather_text(ranks, name)[0];
        place = all_gather(ranks, place)[0];
    }
}

void Substrate::take_part(const Context& context, Problems& problems) {
    const auto made_from = all_gather(context.ranks, std::array{whole_.id, wall_.id})[0];
    const auto part = prepare_once(context, {made_from, context.ranks.rank(), context.ranks.size()},
                                   [&] { return share_out(whole().get(), depths_, layout(), context, problems); });
    tissue_ = {.value = {part.value, &part->tissue}, .id = part.id};
    depths_ = part->depths;
    maps_.resize(keys_.parameter_maps.size());
    for (std::vector<double>& map : maps_) map = picked(broadcast(context.ranks, map), tissue().place()->numbers);
}

std::vector<std::int32_t> Substrate::located(const std::vector<std::int32_t>& unknowns,
                                             const Communicator& ranks) const {
    if (!tissue().place()) return unknowns;
    const Partition numbering{.owned = {}, .owner = {}, .numbers = tissue().place()->numbers};
    std::vector<std::int32_t> own = broadcast(ranks, unknowns);
    for (std::int32_t& unknown : own) unknown = numbering.unknown_with(unknown);
    return own;
}

std::string Substrate::what_needs_anatomy() const {
    if (keys_.fibers) return "[fibers]";
    if (has_layers(keys_)) return "a region's layers";
    if (keys_.ecg && keys_.ecg->electrodes.empty()) return "an [ecg] without electrodes";
    return use_.needs_anatomy;
}

void Substrate::plan_for(double elements, int corners, const Context& context, Plan& plan, Problems& problems) {
    TissueNumerics& numerics = keys_.numerics;
    if (!numerics.scheme) numerics.scheme = corners == 4 ? Scheme::fv : Scheme::fem;
    const bool volumes = numerics.scheme == Scheme::fv;
    const double share = elements / (volumes || corners == 2 ? 1 : corners == 3 ? 2 : 5) / use_.parts;
    const double matrix = 2 + 16 * (numerics.precision == Precision::single ? 6 : 10);
    const double cells = use_.copies * cell_bytes(keys_.cells(), !keys_.parameter_maps.empty(),
                                                  numerics.precision.value(), use_.kept_beats);
    // A rank's own rows are assembled on the host, at 16 bytes an entry. A part has a rim of its neighbors' elements.
    const double mesh = 170 * elements;
    const bool is_cut = use_.parts > 1;
    plan.memory = {.host = (is_cut ? 0.7 * mesh / use_.parts : mesh) + share * (16 * 16 + matrix),
                   .device = share * (matrix + cells + (keys_.ecg ? sizeof(CurrentSource) : 0)),
                   .root = is_cut ? mesh : 0};
    require_memory(
        context, plan.memory,
        fmt::format("a mesh of {:.3g} elements ({})", elements, keys_.mesh.file ? "mesh.file" : "mesh.spacing"));
    if (elements * corners > std::numeric_limits<std::int32_t>::max())
        problems.add("mesh.spacing", "gives more than the 500 million elements allowed.");
    problems.raise();
}

/// Also finds the depths in the wall, if anything needs them.
SharedInput<Mesh> Substrate::lay_fibers(const SharedInput<Mesh>& mesh, const Context& context, Problems& problems) {
    if (!keys_.fibers && !has_layers(keys_)) return mesh;
    const Anatomy& walls = anatomy().value();
    std::optional<Laplace> assembled;
    const auto laplace = [&]() -> const Laplace& {
        return assembled ? *assembled : assembled.emplace(mesh.value, context.device, problems);
    };
    const Log::Stage stage(context.log, "laying the fibers");
    wall_ = prepare_once(context, {anatomy_.id}, [&] { return wall_coordinates(laplace(), walls); });
    depths_ = wall_->depth;
    if (keys_.fibers) keys_.fibers->settle(walls);
    if (!keys_.fibers || keys_.mesh.fiber) return mesh;
    return prepare_once(context, {wall_.id, values_of(keys_.fibers)},
                        [&] { return with_fibers(laplace(), walls, *wall_, *keys_.fibers, context.device); });
}

TissueLayout Substrate::layout() const {
    TissueLayout layout{.scheme = keys_.numerics.scheme.value(),
                        .regions = {},
                        .fiber = keys_.mesh.fiber,
                        .sheet = keys_.mesh.sheet,
                        .allows_absent_tags = keys_.mesh.heart.has_value()};  // whose scar can be switched off
    for (const Region& region : keys_.regions)
        layout.regions.push_back({.tags = region.tags, .conducts = region.conducts});
    return layout;
}

void Substrate::discretize(const SharedInput<Mesh>& mesh, const Context& context, Problems& problems) {
    const TissueLayout layout = this->layout();
    Json regions = Json::array();
    for (const Region& region : keys_.regions) {
        regions.push_back(std::pair(region.tags, region.conducts));
        diffusivities_.push_back(given_diffusivity(region, keys_.membrane));
    }
    const Log::Stage stage(context.log, "numbering the unknowns");
    whole_ = tissue_ =
        prepare_once(context, {mesh.id, layout.scheme, regions, values_of(layout.fiber), values_of(layout.sheet)},
                     [&] { return Discretization(mesh.value, layout, context.device, problems); });
    check_directions(tissue(), diffusivities_, problems);
    problems.raise();
}

void Substrate::tune(const Context& context, Plan& plan, Problems& problems) {
    Json wanted = Json::array();
    for (const Region& region : keys_.regions)
        wanted.push_back(region.velocity ? Json::array({values_of(region.velocity), values_of(region.cell_to_tune())})
                                         : Json());
    const Log::Stage stage(context.log, "tuning the velocities");
    tuned_ = *prepare_once(context, {tissue_.id, wanted, values_of(keys_.numerics), use_.dt},
                           [&] { return tuned_diffusivities(tissue(), keys_, use_.dt, context.device, problems); });
    for (const auto& [region, found] : tuned_) {
        diffusivities_[region] = found;
        plan.sizes.emplace_back(
            fmt::format("region[{}]", region),
            fmt::format("tuned to {:.4g} mm^2/ms along and {:.4g} across, at a mean edge of {:.3g} mm", found[0],
                        found[1], tissue().mean_edge(region)));
    }
}

void Substrate::place_electrodes(Problems& problems) {
    Named<Vec3>& electrodes = keys_.ecg->electrodes;
    if (electrodes.empty()) electrodes = standard_electrodes(anatomy().value());
    for (const auto& [name, place] : electrodes) {
        if (name == "time") problems.add("ecg.electrodes.time", "needs another name; ecg.csv has that column.");
        if (tissue().distance_to(place) >= tissue().mean_edge()) continue;
        problems.add("ecg.electrodes." + name, "is in the tissue, or within an edge of it. Move it outside.");
    }
}

double Substrate::depth_of(std::size_t unknown) const {
    const std::int32_t id = tissue().ids()[unknown];
    if (tissue().scheme() == Scheme::fem) return depths_[id];
    double sum = 0;
    for (const std::int32_t node : tissue().mesh().element(id)) sum += depths_[node];
    return sum / 4;
}

DiffusionOperator Substrate::diffusion(const Context& context) const {
    const TissueNumerics& numerics = keys_.numerics;
    const Precision precision = numerics.precision.value();
    const Json place = Json::array({context.device.name(), context.ranks.rank(), context.ranks.size()});
    const auto make = [&] {
        return make_stable_operator(tissue(), diffusivities_, numerics, use_.dt, precision, context);
    };
    DiffusionOperator diffusion =
        *prepare_once(context,
                      {tissue_.id, values_of(diffusivities_), values_of(numerics.diffusion_substeps),
                       values_of(numerics.capacity_floor), numerics.growth_check, use_.dt, precision, place},
                      make);
    warn_of_safeguards(diffusion.safeguards, numerics, context.log);
    context.log.note("diffusion: {} sub-step(s), {:.2g}% added capacity", diffusion.safeguards.substeps,
                     100 * diffusion.safeguards.added_capacity);
    return diffusion;
}

Observers Substrate::observers(const LocalRows& rows, const Context& context) const {
    Observers observers{.moments = {rows, tissue(), context}, .ecg = {}};
    if (keys_.ecg) {
        observers.ecg.emplace(*keys_.ecg, FarField(rows, tissue().positions(), context),
                              keys_.membrane.capacitance_per_volume(), use_.dt);
    }
    return observers;
}

MonodomainProblem Substrate::problem(const LocalRows& rows, const Context& context) const {
    MonodomainProblem result;
    result.locate_in(tissue(), rows);
    result.numerics = keys_.numerics;
    result.dt = use_.dt;
    result.thresholds = use_.thresholds;
    result.kept_beats = use_.kept_beats;
    std::vector<std::size_t> first_class, region_of;
    for (const Region& region : keys_.regions) {
        first_class.push_back(result.classes.size());
        CellKind cell = keys_.medication.treated(region.conducts ? region.cell.kind() : keys_.first_cell());
        keys_.medication.warn_of_channels(*cell.model, context.log);
        for (const WallLayer type : region.types()) {
            cell.type = type;
            result.classes.push_back({.cell = cell, .varied = keys_.varied_in(region)});
            region_of.push_back(first_class.size() - 1);
        }
    }
    if (result.classes.size() > std::numeric_limits<std::uint16_t>::max())
        throw InputError("the regions and their layers make more than 65535 kinds of cell.");
    result.cell_class = tabulate(context.device, tissue().unknowns(), [&](std::size_t unknown) {
        const std::uint16_t region = tissue().regions()[unknown];
        const auto& layers = keys_.regions[region].layers;
        const auto layer = layers ? std::ranges::upper_bound(*layers, depth_of(unknown)) - layers->begin() : 0;
        return static_cast<std::uint16_t>(first_class[region] + layer);
    });
    for (const std::vector<double>& map : maps_) result.parameter_maps.push_back(picked(map, rows.unknowns));
    if (!keys_.prepacing) {
        settle_to_potassium(result, context);
        return result;
    }
    const std::vector<std::int32_t> beats = prepace(result, *keys_.prepacing, context);
    for (std::size_t kind = 0; kind < beats.size(); ++kind) {
        if (beats[kind] >= keys_.prepacing->beats) continue;
        context.log.warn("only {} of the {} pre-pacing pulses excited the cell of region[{}].", beats[kind],
                         keys_.prepacing->beats, region_of[kind]);
    }
    return result;
}

double Substrate::mesh_file_bytes() const {
    const Mesh& mesh = whole()->mesh();
    return static_cast<double>(mesh.elements()) * (mesh.fibers.empty() ? 4 : 13) +
           12.0 * static_cast<double>(mesh.points.size());
}

double Substrate::checkpoint_bytes() const {
    constexpr double compression = 0.4;
    return compression * use_.copies * static_cast<double>(tissue().total_unknowns()) *
           cell_bytes(keys_.cells(), !keys_.parameter_maps.empty(), keys_.numerics.precision.value(), use_.kept_beats);
}

Json Substrate::results(const Safeguards& safeguards) const {
    Json results{{"unknowns", tissue().total_unknowns()},
                 {"mean_edge", whole() ? Json(whole()->mean_edge()) : Json()},
                 {"diffusion_substeps", safeguards.substeps},
                 {"added_capacity", safeguards.added_capacity},
                 {"repaired_share", safeguards.repaired_share}};
    if (!ablated_.empty()) results["lesion_volume"] = measure_of(whole()->mesh(), ablated_);
    for (const auto& [region, found] : tuned_)
        results["tuned"].push_back(
            {{"region", region}, {"along", found[0]}, {"across", found[1]}, {"normal", found[2]}});
    return results;
}

}  // namespace vivace::cardiac
