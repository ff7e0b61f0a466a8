#include "vivace/models/tumor/mixture/case.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/comm/partition.hpp"
#include "vivace/models/tumor/equations/fields.hpp"
#include "vivace/models/tumor/equations/sources.hpp"
#include "vivace/models/tumor/mixture/simulation.hpp"
#include "vivace/numerics/blocks/mesh.hpp"

namespace vivace::tumor {
namespace {

std::vector<std::string> field_names() {
    std::vector<std::string> names;
    names.reserve(field_kinds.size());
    for (const FieldKind& kind : field_kinds) names.emplace_back(kind.name);
    return names;
}

}  // namespace

void Time::declare(Keys& keys) {
    keys.add("end", end, "When the run ends.").unit("day").above(0).required();
    keys.add("step", step, "The longest step. Fast flow, growth, death or change in a drug's level shortens it.")
        .unit("day")
        .at_least(1e-8);
}

void Blockade::declare(Keys& keys) {
    keys.add("start", start, "When it begins.").unit("day").at_least(0).required();
    keys.add("end", end, "When it ends.").unit("day").required();
    keys.add("level", level, "From 0, no effect, to 1, no suppression left.").at_least(0).at_most(1);
}

void Blockade::check(Problems& problems) const {
    if (end <= start) problems.add("end", "must be later than the start.");
}

void RadiationFraction::declare(Keys& keys) {
    keys.add("time", time, "When it is given.").unit("day").at_least(0).required();
    keys.add("dose", dose, "Everywhere; or, with a map, where the map is 1 (by default 1 Gy).").unit("Gy").at_least(0);
    keys.add("map", map, "A NIfTI image of the dose, in the scan's coordinates or else the grid's; zero beyond it.");
}

void RadiationFraction::check(Problems& problems) {
    if (!dose && !map) problems.add("", "needs a dose or a map.");
    dose = dose.value_or(1);
}

void Numerics::declare(Keys& keys) {
    keys.add("precision", precision, "By default single if fast, and double for reference.")
        .choices({"single", "double"});
    keys.add("fixed_cycles", fixed_cycles,
             "One multigrid cycle for each solve and two for the pressure; every 64th step converges. By default if "
             "fast, but not in one dimension.");
    keys.add(
        "coarse_solutes", coarse_solutes,
        "Solutes and elasticity on a grid of twice the spacing. By default if fast, where that grid resolves them.");
    keys.add("tolerance", tolerance, "The relative residual at which a solve has converged.").above(0).below(1);
    keys.add("most_cycles", most_cycles, "A solve that needs more has failed.").at_least(1);
    keys.add("solutes_every", solutes_every, "Steps between solves of the solutes.").at_least(1);
    keys.add("elastic_every", elastic_every, "Steps between elastic solves.").at_least(1);
    keys.add("elastic_tolerance", elastic_tolerance, "By default 1e-3 if fast, and 1e-6 for reference.")
        .above(0)
        .below(1);
}

TumorOutput::TumorOutput() : TimedOutput("day", field_names(), {"viable", "dead", "matrix", "blood", "oxygen", "ph"}) {}

void TumorOutput::declare(Keys& keys) {
    TimedOutput::declare(keys);
    keys.add("nifti", nifti, "Whether to write the last fields as NIfTI too. By default if the case has an image.");
}

void MixtureCase::declare(Keys& keys) {
    keys.add("grid", grid, "The box.");
    keys.add("refinement", refinement,
             "Blocks that are fine only where the tissue varies: for a small tumor in a large box.");
    keys.add("time", time, "How long, and in what steps.");
    keys.add("medium", medium, "A spheroid in culture: no vessels, and a medium that holds the blood's levels.");
    keys.add("stirring", stirring,
             "The medium is renewed as by this density of vessels. At 0 only the open walls supply it, so that the box "
             "matters.")
        .at_least(0);
    keys.add("initial", initial, "The tumor at the start: the union of these regions.").or_single();
    declare_start_from(keys);
    constants.declare(keys);
    const auto declare_immune = [this](Keys& inner) {
        constants.immune.declare(inner);
        inner.add("blockade", blockades, "Times under a checkpoint inhibitor. Where they overlap, the highest counts.");
    };
    const auto declare_radiation = [this](Keys& inner) {
        constants.radiation.declare(inner);
        inner.add("fractions", fractions, "The schedule.");
    };
    keys.add_slot("immune", {Slot::Table{declare_immune, [this](Problems& p) { constants.immune.check(p); }}},
                  "T cells.");
    keys.add_slot("radiation", {Slot::Table{declare_radiation, [](Problems&) {}}}, "Radiotherapy.");
    keys.add("drug", drugs, "Cytotoxic drugs. Their death rates add up.");
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
    keys.add("output", output, "What is written, and when.");
}

void MixtureCase::check(Problems& problems) {
    const bool has_image = std::ranges::any_of(initial, [](const Region& region) { return region.image.has_value(); });
    if (grid.lengths.empty() && std::ranges::none_of(initial, &Region::is_mask))
        problems.add("grid.cells", "is missing. Give the voxels along each axis.");
    if (drugs.size() > Exposure::most_drugs) problems.add("drug", "lists more than {} drugs.", Exposure::most_drugs);
    Constants& c = constants;
    for (const auto& [key, value] : {std::pair{"oxygen.host_uptake", &c.oxygen.host_uptake},
                                     {"drug_delivery.host_uptake", &c.drug_delivery.host_uptake},
                                     {"blood.initial", &c.blood.initial},
                                     {"blood.renewal", &c.blood.renewal},
                                     {"lymph.initial", &c.lymph.initial},
                                     {"lymph.renewal", &c.lymph.renewal}}) {
        if (medium && !problems.given(key)) *value = 0;
    }
    double radius = std::numeric_limits<double>::infinity();
    for (const Region& region : initial) {
        if (region.ball) radius = std::min(radius, region.ball->radius);
        if (region.box && !region.box->half.empty()) radius = std::min(radius, std::ranges::min(region.box->half));
    }
    c.interface.fill_defaults(grid.spacing, radius, problems);
    std::ranges::stable_sort(fractions, {}, &RadiationFraction::time);

    const bool fast = accuracy == Accuracy::fast;
    numerics.precision = numerics.precision.value_or(fast ? Precision::single : Precision::full);
    // On a line a cycle gains less, and converging costs next to nothing.
    numerics.fixed_cycles = numerics.fixed_cycles.value_or(fast && grid.dimensions() != 1);
    numerics.coarse_solutes =
        numerics.coarse_solutes.value_or(fast && grid.spacing < 0.0401 && 2 * grid.spacing < 0.55 * shortest_reach());
    numerics.solutes_every = numerics.solutes_every.value_or(1);
    numerics.elastic_every = numerics.elastic_every.value_or(5);
    numerics.elastic_tolerance = numerics.elastic_tolerance.value_or(fast ? 1e-3 : 1e-6);
    output.nifti = output.nifti.value_or(has_image);
    output.settle(time.end, time.step);
}

double MixtureCase::rim_depth() const {
    const Oxygen& o = constants.oxygen;
    return std::sqrt(o.diffusivity / (o.tumor_uptake * (1 - constants.matrix.rest_fraction)));
}

bool MixtureCase::resolves_rim() const {
    const bool needs_oxygen = constants.growth.law != Growth::Law::none || !fractions.empty();
    return !needs_oxygen || std::max(grid.spacing, 2 * constants.interface.tumor_width) <= rim_depth();
}

/// The least length, in mm, over which a solute that growth or death depends on can fall by a factor e.
double MixtureCase::shortest_reach() const {
    const Constants& c = constants;
    const double cells = 1 - c.matrix.rest_fraction;
    const double supply = medium ? stirring * cells : c.blood.initial;
    const auto reach = [&](const auto& solute, double uptake) {
        return std::sqrt(solute.diffusivity / std::max(uptake * cells, solute.vessel_exchange * supply));
    };
    return std::min({reach(c.oxygen, c.oxygen.tumor_uptake), reach(c.glucose, c.glucose.fermentation),
                     reach(c.drug_delivery, c.drug_delivery.tumor_uptake)});
}

void MixtureCase::check_solvable(Problems& problems) const {
    bool any_open = false;
    for (int axis = 0; axis < grid.dimensions(); ++axis) any_open |= grid.is_open(axis, 0) || grid.is_open(axis, 1);
    const bool grows = constants.growth.law != Growth::Law::none;
    if (!any_open && (grows || medium)) {
        problems.add(
            "grid", "has mirrors on every wall, so the {} singular. Make one wall \"open\".",
            grows ? "tissue has nowhere to grow, and the pressure is" : "medium cannot reach it, and the solutes are");
    }
    if (grows && constants.interface.flow_mobility == 0) {
        problems.add("interface.flow_mobility",
                     "is 0, so the tissue cannot make room. That needs growth.law = \"none\".");
    }
    if (medium) return;
    const char* cure = "which makes the solutes singular. For a tumor without vessels set medium = true";
    if (constants.blood.initial == 0) problems.add("blood.initial", "is 0, {}.", cure);
    for (const auto& [name, solute] : {std::pair<const char*, const Exchanged*>{"oxygen", &constants.oxygen},
                                       {"glucose", &constants.glucose},
                                       {"lactate", &constants.lactate},
                                       {"bicarbonate", &constants.bicarbonate},
                                       {"carbon_dioxide", &constants.carbon_dioxide}}) {
        if (solute->vessel_exchange == 0) problems.add(fmt::format("{}.vessel_exchange", name), "is 0, {}.", cure);
    }
    for (std::size_t i = 0; i < grid.box().size(); ++i) {
        if (start_state.at(grid.center_of(grid.box().voxel(i))).vessels > 1e-3) return;
    }
    problems.add("initial", "fills the grid and leaves no blood vessels, {}.", cure);
}

void MixtureCase::read_dose_maps(Problems& problems, Log& log) {
    for (const RadiationFraction& fraction : fractions) {
        if (!fraction.map || dose_maps.contains(*fraction.map)) continue;
        const Image& map = dose_maps[*fraction.map] = read_nifti(*fraction.map);
        const std::string name = fraction.map->string();
        warn_of_header(map, *fraction.map, log);
        if (map.volumes() > 1 || !std::ranges::all_of(map.values, [](float dose) { return dose >= 0; })) {
            problems.add("radiation.fractions", "names {}, which is not one volume of doses from 0 up.", name);
        } else if (dose_at(fraction, grid.center_of(grid.voxel_at(start_state.center()))) == 0) {
            log.warn("{} gives no dose at the tumor's center. Is it in the same coordinates?", name);
        }
    }
}

void MixtureCase::warn_of_settings(Log& log) const {
    const Interface& interface = constants.interface;
    if (interface.stiffness_ratio() > 40) {
        log.warn("the surface tension may ripple the tumor's edge. Raise interface.tumor_mobility to {:.3g}.",
                 interface.tumor_mobility * interface.stiffness_ratio() / 20);
    }
    if (grid.spacing > 2.001 * interface.tumor_width) {
        log.warn(
            "the grid does not resolve the tumor's edge. Raise interface.tumor_width and matrix_width to {:.3g} mm, "
            "or refine the grid.",
            grid.spacing / 2);
    }
    if (!resolves_rim()) {
        log.warn(
            "oxygen reaches {:.2g} mm into the tumor, less than a voxel or twice interface.tumor_width. The viable rim "
            "is not resolved, so the results are qualitative.",
            rim_depth());
    }
}

void MixtureCase::warn_of_idle_therapy(Log& log) const {
    warn_of_late_doses(drugs, time.end, log);
    std::vector<double> times(fractions.size());
    std::ranges::transform(fractions, times.begin(), &RadiationFraction::time);
    warn_of_late_treatment("a fraction of radiation", times, time.end, log);
    times.resize(blockades.size());
    std::ranges::transform(blockades, times.begin(), &Blockade::start);
    warn_of_late_treatment("a blockade", times, time.end, log);
    if (constants.growth.law != Growth::Law::full && (!drugs.empty() || constants.immune.recruitment > 0)) {
        log.warn("drugs and T cells kill nothing unless growth.law is \"full\".");
    }
    if (!blockades.empty() && constants.immune.recruitment == 0) {
        log.warn("the blockade has no T cells to act on, since immune.recruitment is 0.");
    }
}

MemoryNeed MixtureCase::memory(const Context& context) const {
    const double bytes = numerics.precision == Precision::single ? 4 : 8;
    const auto frame = 4 * static_cast<double>(std::max<std::size_t>(output.fields.size(), 5));
    const double t_cells = has_t_cells() ? 2 : 0;
    if (refinement.levels > 0) {  // at the start; it follows the tumor
        const double blocks = std::ceil(1.0 * refinement.first_tree(grid, start_state).size() / context.sharers());
        const double padded = blocks * BlockMesh::block_size(grid.dimensions());
        return {.host = (4 + 4 * bytes) * padded + frame * static_cast<double>(picture.box.size()),
                .device = (42 + t_cells) * bytes * padded};
    }
    const Box own = Partition(grid.cells(), context.sharers()).box(0);
    double padded = own.length(0) + 20;
    for (int axis = 1; axis < grid.dimensions(); ++axis) padded *= own.length(axis) + 5;
    const double halved = std::pow(0.5, grid.dimensions());
    // The tissue and five scratch fields, of which the solutes and the elasticity borrow; those two; the coarser
    // levels.
    const double fields = *numerics.coarse_solutes ? 9 + std::max(5.0, 24 * halved) + 12 * halved : 9 + 16 + 12;
    return {.host = (8 + 2 * bytes + frame) * padded,
            .device = (fields + t_cells + 7.5 * halved / (1 - halved)) * bytes * padded};
}

Plan MixtureCase::prepare(const Context& context, Problems& problems) {
    fail_together(context.ranks, [&] { start_state = InitialTumor(initial, constants, grid, context.log, problems); });
    problems.raise();
    refinement.check_against(grid, problems);
    problems.raise();
    picture = refinement.frame_window(grid);
    Plan plan;
    plan.memory = memory(context);
    require_memory(context, plan.memory, "this case");
    start_state.match_volume(grid, context);
    check_solvable(problems);
    read_dose_maps(problems, context.log);
    warn_of_settings(context.log);
    warn_of_idle_therapy(context.log);
    const Int3 cells = grid.cells();
    plan.sizes = {{"voxels", fmt::format("{} x {} x {}", cells[0], cells[1], cells[2])}};
    if (*output.nifti) {
        for (const std::string& field : output.fields) plan.files.push_back(field + ".nii.gz");
        if (start_state.scan()) plan.files.emplace_back("segmentation.nii.gz");
    }
    return plan;
}

std::unique_ptr<Job> MixtureCase::start(const Context& context) {
    return time_loop(make_simulation(*this, context), time.end, output, context.ranks);
}

std::vector<double> MixtureCase::events() const {
    std::vector<double> times;
    for (const Drug& given : drugs) std::ranges::copy(given.events(), std::back_inserter(times));
    for (const Blockade& blockade : blockades) times.insert(times.end(), {blockade.start, blockade.end});
    for (const RadiationFraction& fraction : fractions) times.push_back(fraction.time);
    std::ranges::sort(times);
    return times;
}

double MixtureCase::blockade_at(double day) const {
    double level = 0;
    for (const Blockade& blockade : blockades) {
        if (blockade.start <= day && day < blockade.end) level = std::max(level, blockade.level);
    }
    return level;
}

double MixtureCase::dose_at(const RadiationFraction& fraction, const Vec3& point) const {
    if (!fraction.map) return *fraction.dose;
    const Image& map = dose_maps.at(*fraction.map);
    const Vec3 index = map.placement.index(grid.placement.world(1 / grid.spacing * (point - grid.center_of({}))));
    return map.box().covers(index) ? *fraction.dose * map.sample(index) : 0;
}

}  // namespace vivace::tumor
