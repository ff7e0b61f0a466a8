#include "vivace/models/tumor/mixture/parameters.hpp"

#include "vivace/models/tumor/equations/fields.hpp"
#include "vivace/models/tumor/equations/sources.hpp"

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

double Time::next_landing(double time) const {
    const auto is_filled = [&](double tenths) { return std::abs(std::remainder(tenths / 10, step)) < time_tolerance; };
    double tenths = 1;
    while (tenths < 10 * std::ceil(step) && !is_filled(tenths)) ++tenths;
    return (std::floor((time + time_tolerance) * 10 / tenths) + 1) * tenths / 10;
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
    keys.add("stride", stride,
             "On a uniform grid, frames and figures show one voxel in so many along each axis. 0 chooses: all of them "
             "if "
             "`every` or `fields` is given, and else as many as let 20 frames fit in 1 GB.")
        .at_least(0)
        .at_most(1000);
}

void Parameters::declare(Keys& keys) {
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
    constants.declare(keys);
    const auto declare_immune = [this](Keys& inner) {
        constants.immune.declare(inner);
        therapy.declare_blockades(inner);
    };
    const auto declare_radiation = [this](Keys& inner) {
        constants.radiation.declare(inner);
        therapy.declare_fractions(inner);
    };
    keys.add_slot("immune", {Slot::Table{declare_immune, [this](Problems& p) { constants.immune.check(p); }}},
                  "T cells.");
    keys.add_slot("radiation", {Slot::Table{declare_radiation, [](Problems&) {}}}, "Radiotherapy.");
    therapy.declare_drugs(keys);
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
    keys.add("output", output, "What is written, and when.");
}

void Parameters::check(Accuracy accuracy, Problems& problems) {
    const bool has_image = std::ranges::any_of(initial, [](const Region& region) { return region.image.has_value(); });
    if (grid.lengths.empty() && std::ranges::none_of(initial, &Region::is_mask))
        problems.add("grid.cells", "is missing. Give the voxels along each axis.");
    if (therapy.drugs.size() > Exposure::most_drugs)
        problems.add("drug", "lists more than {} drugs.", Exposure::most_drugs);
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
    therapy.sort_fractions();
    fill_numerics(accuracy);
    output.nifti = output.nifti.value_or(has_image);
    output.settle(time.end, time.step);
}

void Parameters::fill_numerics(Accuracy accuracy) {
    const bool fast = accuracy == Accuracy::fast;
    numerics.precision = numerics.precision.value_or(fast ? Precision::single : Precision::full);
    // On a line a cycle gains less, and converging costs next to nothing.
    numerics.fixed_cycles = numerics.fixed_cycles.value_or(fast && grid.dimensions() != 1);
    numerics.coarse_solutes =
        numerics.coarse_solutes.value_or(fast && grid.spacing < 0.0401 && 2 * grid.spacing < 0.55 * shortest_reach());
    numerics.solutes_every = numerics.solutes_every.value_or(1);
    numerics.elastic_every = numerics.elastic_every.value_or(5);
    numerics.elastic_tolerance = numerics.elastic_tolerance.value_or(fast ? 1e-3 : 1e-6);
}

double Parameters::rim_depth() const {
    const Oxygen& o = constants.oxygen;
    return std::sqrt(o.diffusivity / (o.tumor_uptake * (1 - constants.matrix.rest_fraction)));
}

bool Parameters::resolves_rim() const {
    const bool needs_oxygen = constants.growth.law != Growth::Law::none || !therapy.fractions.empty();
    return !needs_oxygen || std::max(grid.spacing, 2 * constants.interface.tumor_width) <= rim_depth();
}

/// The least length, in mm, over which a solute that growth or death depends on can fall by a factor e.
double Parameters::shortest_reach() const {
    const Constants& c = constants;
    const double cells = 1 - c.matrix.rest_fraction;
    const double supply = medium ? stirring * cells : c.blood.initial;
    const auto reach = [&](const auto& solute, double uptake) {
        return std::sqrt(solute.diffusivity / std::max(uptake * cells, solute.vessel_exchange * supply));
    };
    return std::min({reach(c.oxygen, c.oxygen.tumor_uptake), reach(c.glucose, c.glucose.fermentation),
                     reach(c.drug_delivery, c.drug_delivery.tumor_uptake)});
}

void Parameters::warn_of_resolution(Log& log) const {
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

void Parameters::warn_of_idle_therapy(Log& log) const {
    therapy.warn_if_late(time.end, log);
    if (constants.growth.law != Growth::Law::full && (!therapy.drugs.empty() || constants.immune.recruitment > 0)) {
        log.warn("drugs and T cells kill nothing unless growth.law is \"full\".");
    }
    if (!therapy.blockades.empty() && constants.immune.recruitment == 0) {
        log.warn("the blockade has no T cells to act on, since immune.recruitment is 0.");
    }
}

}  // namespace vivace::tumor
