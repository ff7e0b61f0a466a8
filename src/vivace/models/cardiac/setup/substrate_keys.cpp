#include "vivace/models/cardiac/setup/substrate_keys.hpp"

#include <algorithm>
#include <set>

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/mesh/heart.hpp"

namespace vivace::cardiac {
namespace {

/// Healthy muscle, a border zone with remodeled currents, and scar. docs/arrhythmia.md has their sources.
std::vector<Region> infarcted_regions() {
    Region healthy;
    healthy.tags = {heart_tag::healthy};
    healthy.velocity = {{0.7, 0.4, 0.4}};
    Region border;
    border.tags = {heart_tag::border, heart_tag::channel};
    border.velocity = {{0.33, 0.33, 0.33}};
    border.cell.scale["gNa"] = 0.38;
    border.cell.scale["gCaL"] = 0.31;
    border.cell.scale["gKr"] = 0.3;
    border.cell.scale["gKs"] = 0.2;
    // Re-entry needs a one-way block. A channel that is the same throughout blocks at both ends or at neither.
    Region mouth = border;
    mouth.tags = {heart_tag::mouth};
    mouth.cell.scale["gCaL"] = 0.75;
    Region scar;
    scar.tags = {heart_tag::scar};
    scar.conducts = false;
    return {healthy, border, scar, mouth};
}

}  // namespace

void Anisotropic::declare_in(Keys& keys, const char* unit) {
    keys.add("along", along, "Along the fibers.").unit(unit).above(0).required();
    keys.add("across", across, "Across them, in the sheet. By default as along.").unit(unit).above(0);
    keys.add("normal", normal, "Normal to the sheet; needs sheets in the mesh. By default as across.")
        .unit(unit)
        .above(0);
}

void Anisotropic::check(Problems& /*problems*/) {
    across = across.value_or(along);
    normal = normal.value_or(*across);
}

void Region::declare(Keys& keys) {
    keys.add("tag", tags, "The tag or tags of its elements. Without one, all that no other region has.").or_single();
    keys.add("conducts", conducts, "False for scar: its elements are left out, and no current crosses its surface.");
    keys.add("cell", cell, "Its cells.").shorthand("type");
    keys.add("diffusivity", diffusivity, "One number, or a table. Give this, a conductivity or a velocity.")
        .shorthand("along");
    keys.add("conductivity", conductivity,
             "The monodomain's. By default that of Niederer et al. 2011: 0.133 along, 0.0176 across.")
        .shorthand("along");
    keys.add("velocity", velocity, "Tunes the diffusivity, so that a plane wave has this speed at the mesh's own size.")
        .shorthand("along");
    keys.add("coupling", coupling,
             "A factor on its diffusivity, after any tuning. At 0 it is a lesion that no current enters.")
        .at_least(0);
    keys.add("layers", layers,
             "The depths in the wall, from 0 inside to 1 outside, where endo cells give way to mid, and mid to epi. "
             "They replace cell.type.")
        .at_least(0)
        .at_most(1);
}

void Region::check(Problems& problems) {
    if (layers && (*layers)[0] > (*layers)[1]) problems.add("layers", "must be in ascending order.");
    if (const auto model = cell.kind().model; layers && !model->description().has_layers)
        problems.add("layers", "are cell types, which {} does not have.", model->description().title);
    const int given = int{diffusivity.has_value()} + int{conductivity.has_value()} + int{velocity.has_value()};
    if (given > 1) problems.add("", "gives more than one of diffusivity, conductivity and velocity; keep one.");
    if (given > 0 || !conducts) return;
    const auto in_series = [](double inside, double outside) { return inside * outside / (inside + outside); };
    conductivity = {{in_series(0.17, 0.62), in_series(0.019, 0.24), in_series(0.019, 0.24)}};
}

std::vector<WallLayer> Region::types() const {
    if (layers) return {WallLayer::endo, WallLayer::mid, WallLayer::epi};
    return {cell.kind().type};
}

void Membrane::declare(Keys& keys) {
    keys.add("surface_to_volume", surface_to_volume, "Membrane area in a volume of tissue.").unit("1/mm").above(0);
    keys.add("capacitance", capacitance, "Of an area of membrane.").unit("uF/mm^2").above(0);
}

void Prepacing::declare(Keys& keys) {
    keys.add("beats", beats, "How many.").at_least(1).required();
    keys.add("period", period, "From one to the next, and from the last to time 0.").unit("ms").above(0);
    keys.add("amplitude", amplitude, "Of each pulse.").unit("pA/pF");
    keys.add("duration", duration, "Of each pulse.").unit("ms").above(0);
    keys.add("adaptive", adaptive,
             "Whether the cells that can do so take the adaptive step. They do unless the case gives time.step or "
             "numerics.method.");
}

void SubstrateKeys::declare(Keys& keys) {
    keys.add("mesh", mesh, "The tissue's shape.").required();
    keys.add("region", regions, "The cells and the coupling of a part of the mesh. Every tag needs a region.");
    keys.add("parameter_map", parameter_maps, "A parameter of the cells that varies from place to place.");
    keys.add("lesion", lesions, "A place that is ablated before the run, and conducts no more than scar.");
    keys.add("membrane", membrane, "What converts conductivities, and currents per volume.");
    keys.add("anatomy", anatomy, "The ventricles' surfaces, for fibers, layers, standard sites and standard leads.");
    keys.add("fibers", fibers, "Make fibers and sheets by rule, in place of the mesh's own.");
    medication.declare(keys);
    keys.add("prepacing", prepacing, "Pace one cell of each region first, and start the region in its state.");
    keys.add("ecg", ecg, "Record a pseudo-ECG.");
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
}

void SubstrateKeys::settle(Accuracy accuracy, double step, Problems& problems) {
    if (prepacing) prepacing->check_timing("prepacing", step, problems);
    if (prepacing) prepacing->accuracy = accuracy;
    if (prepacing && !prepacing->adaptive)
        prepacing->adaptive = !problems.given("time.step") && !problems.given("numerics.method");
    if (fibers && mesh.fiber && !mesh.box) problems.add("fibers", "and mesh.fiber both give the fibers; keep one.");
    if (mesh.heart && !mesh.fiber && !fibers) fibers.emplace();
    if (regions.empty()) {
        regions = mesh.heart ? infarcted_regions() : std::vector<Region>(1);
        for (Region& region : regions) {
            region.cell.check(problems);
            region.check(problems);
        }
    }
    std::vector<CellKind> kinds = cells();
    if (kinds.empty()) kinds = {first_cell()};
    numerics.settle(kinds, accuracy, step, problems);
    const std::vector<const IonicModel*> models = models_of(kinds);
    const auto require_parameter = [&](const std::string& name, const std::string& key) {
        if (std::ranges::none_of(models,
                                 [&](const IonicModel* model) { return model->find_parameter(name).has_value(); }))
            problems.add(key, "{}", models[0]->no_such_parameter(name));
    };
    for (std::size_t i = 0; i < medication.drugs.size(); ++i) {
        for (const auto& [name, block] : medication.drugs[i].block)
            require_parameter(name, fmt::format("drug[{}].block.{}", i, name));
    }
    if (models.size() == 1) medication.check_potencies(*models[0], problems);
    for (std::size_t i = 0; i < parameter_maps.size(); ++i) {
        const std::string& name = parameter_maps[i].name;
        const std::string key = fmt::format("parameter_map[{}].name", i);
        require_parameter(name, key);
        const auto is_same = [&](const ParameterMap& other) { return spelled_alike(other.name, name); };
        if (std::ranges::any_of(std::span(parameter_maps).first(i), is_same))
            problems.add(key, "has an earlier map; keep one.");
    }
}

void SubstrateKeys::follow(const SubstrateKeys& original) {
    if (regions.size() != original.regions.size())
        throw InputError("a change cannot add a region. The case has {}, which count from 0.", original.regions.size());
    for (std::size_t i = 0; i < regions.size(); ++i)
        regions[i].cell_before_changes = original.regions[i].cell_to_tune();
    prepacing.reset();  // the cells go on from where they are
}

std::vector<CellKind> SubstrateKeys::cells() const {
    std::vector<CellKind> cells;
    std::set<decltype(CellKind().identity())> seen;
    for (const Region& region : regions) {
        if (!region.conducts) continue;
        CellKind cell = medication.treated(region.cell.kind());
        for (const WallLayer type : region.types()) {
            cell.type = type;
            if (seen.insert(cell.identity()).second) cells.push_back(cell);
        }
    }
    return cells;
}

std::vector<CellKind> SubstrateKeys::extreme_cells() const {
    std::vector<CellKind> found = cells();
    for (const Region& region : regions) {
        if (!region.conducts) continue;
        for (const auto& [parameter, map, factor] : varied_in(region)) {
            const auto [lowest, highest] = parameter_maps[map].range();
            CellKind cell = medication.treated(region.cell.kind());
            for (const WallLayer type : region.types()) {
                for (const double number : {lowest, highest}) {
                    cell.type = type;
                    cell.parameters[parameter] = factor * number;
                    found.push_back(cell);
                }
            }
        }
    }
    return found;
}

std::vector<MonodomainProblem::Varied> SubstrateKeys::varied_in(const Region& region) const {
    std::vector<MonodomainProblem::Varied> varied;
    for (std::size_t i = 0; i < parameter_maps.size() && region.conducts; ++i) {
        if (const auto effect = parameter_maps[i].effect_on(region.cell, medication, i)) varied.push_back(*effect);
    }
    return varied;
}

CellKind SubstrateKeys::first_cell() const {
    const auto found = std::ranges::find(regions, true, &Region::conducts);
    return (found == regions.end() ? regions.at(0) : *found).cell.kind();
}

}  // namespace vivace::cardiac
