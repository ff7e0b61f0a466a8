#include "vivace/models/tumor/equations/constants.hpp"

#include "vivace/core/read_keys.hpp"

namespace vivace::tumor {
namespace {

/// Every rate may change in mid-run.
Key& add_rate(Keys& keys, std::string_view name, double& rate, std::string_view doc) {
    return keys.add(name, rate, doc).unit("1/day").at_least(0).changeable();
}

Key& add_mobility(Keys& keys, std::string_view name, double& mobility, std::string_view doc) {
    return keys.add(name, mobility, doc).unit("mm^2/day").at_least(0);
}

void add_diffusivity(Keys& keys, double& diffusivity) {
    add_mobility(keys, "diffusivity", diffusivity, "In tissue.").above(0);
}

void check_range(Problems& problems, std::string_view name, const Range& range) {
    if (range[0] >= range[1]) problems.add(name, "must list a lower value and then a higher one.");
}

}  // namespace

void Interface::declare(Keys& keys) {
    keys.add("tumor_width", tumor_width,
             "The tumor's edge is about eight times this wide. By default less for a radius below 0.15 mm, but at "
             "least half of grid.spacing.")
        .unit("mm")
        .above(0);
    keys.add("matrix_width", matrix_width, "The same for the matrix, with the same default.").unit("mm").above(0);
    keys.add("cross_width", cross_width, "Couples the gradients of tumor and matrix.").unit("mm").at_least(0);
    keys.add("well_depth", well_depth, "Of the energy that keeps tumor and host apart.").above(0);
    keys.add("tumor_tension", tumor_tension, "Scales the tumor's surface tension.").unit("mm").at_least(0);
    keys.add("matrix_tension", matrix_tension, "The same for the matrix.").unit("mm").at_least(0);
    add_mobility(keys, "tumor_mobility", tumor_mobility,
                 "Of tumor cells against host cells. By default raised where the surface tension needs it.")
        .above(0);
    add_mobility(keys, "matrix_mobility", matrix_mobility, "Of the matrix against host cells.");
    add_mobility(keys, "flow_mobility", flow_mobility, "Of the tissue under solid pressure; 0 turns the flow off.");
}

void Interface::fill_defaults(double spacing, double radius, Problems& problems) {
    constexpr double safe_ratio = 20;
    constexpr double least_radius = 7.5;  // in widths: a smaller tumor stalls
    const auto fitted = [&](double width) { return std::max(std::min(width, radius / least_radius), spacing / 2); };
    if (!problems.given("interface.tumor_width")) tumor_width = fitted(tumor_width);
    if (!problems.given("interface.matrix_width")) matrix_width = fitted(matrix_width);
    const double safe_mobility = flow_mobility * tumor_tension / (safe_ratio * tumor_width);
    if (!problems.given("interface.tumor_mobility")) tumor_mobility = std::max(tumor_mobility, safe_mobility);
    if (cross_width * cross_width > tumor_width * matrix_width) {
        problems.add("interface.cross_width", "is unstable: its square must not exceed tumor_width x matrix_width.");
    }
    if (stiffness_ratio() >= 4 * safe_ratio) {
        problems.add(
            "interface",
            "is unstable: flow_mobility x tumor_tension / (tumor_width x tumor_mobility) is {:.3g}, and should "
            "be 20 at most. Raise tumor_mobility to {:.3g}.",
            stiffness_ratio(), safe_mobility);
    }
}

void Growth::declare(Keys& keys) {
    keys.add("law", law,
             "With greenspan the host supplies oxygen, and the only source is (mitosis x oxygen / its blood level - "
             "apoptosis) x viable. With none there are no sources.")
        .choices({"full", "greenspan", "none"});
    add_rate(keys, "mitosis", mitosis, "The highest rate of division.");
    add_rate(keys, "apoptosis", apoptosis, "The death rate in good conditions.");
    add_rate(keys, "necrosis", necrosis, "What starvation or acid adds to it.");
    add_rate(keys, "lysis", lysis, "At which dead cells are cleared.");
    keys.add("oxygen_half", oxygen_half, "The oxygen level that halves division.").unit("mM").above(0);
    keys.add("glucose_half", glucose_half, "The glucose level that halves it.").unit("mM").above(0);
    keys.add("factor_boost", factor_boost, "By what share the growth factor speeds it up.").at_least(0);
    keys.add("mitosis_ph", mitosis_ph, "Division starts at the first pH, and is full at the second.");
    keys.add("survival_oxygen", survival_oxygen, "Necrosis is full at the first level, and ends at the second.")
        .unit("mM");
    keys.add("survival_glucose", survival_glucose, "The same for glucose.").unit("mM");
    keys.add("survival_ph", survival_ph, "The same for the pH.");
}

void Growth::check(Problems& problems) const {
    check_range(problems, "mitosis_ph", mitosis_ph);
    check_range(problems, "survival_oxygen", survival_oxygen);
    check_range(problems, "survival_glucose", survival_glucose);
    check_range(problems, "survival_ph", survival_ph);
}

void Matrix::declare(Keys& keys) {
    keys.add("rest_fraction", rest_fraction, "Its share of healthy tissue.").at_least(0).below(1);
    keys.add("restoring", restoring, "Of the energy that draws it to that share.").at_least(0);
    add_rate(keys, "deposition", deposition, "By myofibroblasts.");
    keys.add("densest", densest, "The share at which deposition ends.").above(0).at_most(1);
    add_rate(keys, "enzyme_loss", enzyme_loss, "Degradation by the enzyme.");
    add_rate(keys, "dead_loss", dead_loss, "Degradation among dead cells.");
    add_rate(keys, "turnover", turnover, "At which host cells bring it back to rest.");
    keys.add("elastic_weight", elastic_weight, "Of the elastic energy; 0 turns elasticity off.").at_least(0);
    keys.add("lame", lame, "Lame's first modulus of pure matrix.").at_least(0);
    keys.add("shear", shear, "The shear modulus of pure matrix.").above(0);
    keys.add("eigenstrain", eigenstrain, "The strain of pure matrix at rest; negative if it contracts.");
    keys.add("cell_lame", cell_lame, "Lame's first modulus of cells.").at_least(0);
    keys.add("cell_shear", cell_shear, "The shear modulus of cells.").above(0);
    keys.add("cell_eigenstrain", cell_eigenstrain, "The strain of cells at rest.");
}

void Exchanged::declare(Keys& keys) {
    add_diffusivity(keys, diffusivity);
    add_rate(keys, "vessel_exchange", vessel_exchange, "With the blood, at the normal density of vessels.");
    keys.add("blood_level", blood_level, "In the blood, or in the culture medium.").unit("mM").above(0).changeable();
}

void Oxygen::declare(Keys& keys) {
    Exchanged::declare(keys);
    add_rate(keys, "tumor_uptake", tumor_uptake, "By viable tumor cells.");
    add_rate(keys, "host_uptake", host_uptake, "By host cells; 0 by default in medium.");
    keys.add("pressure_per_level", pressure_per_level, "Gives the partial pressure.").unit("mmHg/mM").above(0);
}

void Glucose::declare(Keys& keys) {
    Exchanged::declare(keys);
    add_rate(keys, "fermentation", fermentation, "By viable tumor cells without oxygen.");
    keys.add("aerobic_share", aerobic_share, "The share of that which goes on in ample oxygen.").at_least(0).at_most(1);
    keys.add("oxygen_half", oxygen_half, "The oxygen level that halves the rest.").unit("mM").above(0);
    keys.add("oxygen_per_glucose", oxygen_per_glucose, "Molecules, in respiration.").above(0);
    keys.add("buffer_limit", buffer_limit, "Below this level of bicarbonate, fermentation slows in proportion.")
        .unit("mM")
        .above(0);
}

void Ions::declare(Keys& keys) {
    keys.add("pka", pka, "Of the bicarbonate buffer.");
    keys.add("least_level", least_level, "The floor under bicarbonate and carbon dioxide in the pH.")
        .unit("mM")
        .above(0);
    keys.add("sodium", sodium, "In the plasma.").unit("mM").above(0);
    keys.add("chloride", chloride, "In the plasma.").unit("mM").above(0);
    keys.add("other_anions", other_anions, "Their charge.").unit("mM");
}

void Secreted::declare(Keys& keys) {
    add_diffusivity(keys, diffusivity);
    add_rate(keys, "secretion", secretion, "By viable tumor cells.");
    keys.add("myofibroblast_share", myofibroblast_share, "Secretion by myofibroblasts, relative to that.").at_least(0);
    add_rate(keys, "decay", decay, "Everywhere.").above(0);
}

void AngiogenicFactor::declare(Keys& keys) {
    add_diffusivity(keys, diffusivity);
    add_rate(keys, "secretion", secretion, "By viable tumor cells that lack oxygen.");
    keys.add("hypoxia", hypoxia, "Secretion is full at the first oxygen level, and ends at the second.").unit("mM");
    add_rate(keys, "decay", decay, "Everywhere.").above(0);
    add_rate(keys, "vessel_uptake", vessel_uptake, "By blood vessels.");
    keys.add("half_effect", half_effect, "The level at which vessels sprout at half their rate.").above(0);
}

void AngiogenicFactor::check(Problems& problems) const { check_range(problems, "hypoxia", hypoxia); }

void DrugDelivery::declare(Keys& keys) {
    add_diffusivity(keys, diffusivity);
    add_rate(keys, "vessel_exchange", vessel_exchange, "With the blood, at the normal density of vessels.");
    add_rate(keys, "tumor_uptake", tumor_uptake, "By viable tumor cells.");
    add_rate(keys, "host_uptake", host_uptake, "By host cells; 0 by default in medium.");
}

void Fluid::declare(Keys& keys) {
    keys.add("conductivity", conductivity, "Of the tissue.").unit("mm^2/day/mmHg").above(0);
    keys.add("vessel_pressure", vessel_pressure, "That drives fluid out of the blood vessels.").unit("mmHg");
    keys.add("normal_leak", normal_leak, "Of blood vessels in host tissue.").unit("1/day/mmHg").above(0);
    keys.add("tumor_leak", tumor_leak, "Of blood vessels in the tumor.").unit("1/day/mmHg").above(0);
    keys.add("drainage", drainage, "By lymph vessels.").unit("1/day/mmHg").at_least(0);
}

void Stroma::declare(Keys& keys) {
    add_mobility(keys, "diffusivity", diffusivity, "Of their random motion.");
    add_mobility(keys, "chemotaxis", chemotaxis,
                 "Up the angiogenic factor for vessels, and the growth factor for cells.");
    add_rate(keys, "dead_loss", dead_loss, "Among dead cells.");
}

void Vessels::declare(Keys& keys) {
    Stroma::declare(keys);
    keys.add("initial", initial, "Their density in the host at the start; 1 is normal. 0 by default in medium.")
        .at_least(0);
    add_rate(keys, "sprouting", sprouting, "In ample angiogenic factor.");
    keys.add("capacity", capacity, "The density at which sprouting ends.").above(0);
    add_rate(keys, "renewal", renewal, "At which the host brings their density to 1; 0 by default in medium.");
    add_rate(keys, "crushing", crushing, "In the tumor, under high solid pressure.");
    keys.add("crush_pressure", crush_pressure, "The solid pressure that crushes at half that rate.").above(0);
}

void Myofibroblasts::declare(Keys& keys) {
    Stroma::declare(keys);
    add_rate(keys, "activation", activation, "From host cells, by the growth factor.");
    add_rate(keys, "decay", decay, "Everywhere.");
}

void Immune::declare(Keys& keys) {
    Stroma::declare(keys);
    add_rate(keys, "recruitment", recruitment, "From the blood, by the growth factor. At 0 the tumor goes unseen.");
    add_rate(keys, "decay", decay, "Everywhere.");
    add_rate(keys, "kill", kill, "Of viable cells, by T cells at density 1 under full blockade.");
    keys.add("suppression", suppression, "Without blockade, killing is divided by 1 plus this.").at_least(0);
    keys.add("active_ph", active_ph, "Killing starts at the first pH, and is full at the second.");
}

void Immune::check(Problems& problems) const { check_range(problems, "active_ph", active_ph); }

void Radiation::declare(Keys& keys) {
    keys.add("alpha", alpha, "The linear term of cell killing.").unit("1/Gy").at_least(0).changeable();
    keys.add("beta", beta, "The quadratic term.").unit("1/Gy^2").at_least(0).changeable();
    keys.add("oxygen_enhancement", oxygen_enhancement, "A dose counts this many times less without oxygen.")
        .at_least(1);
    keys.add("oxygen_half", oxygen_half, "The partial pressure that gives half the enhancement.").unit("mmHg").above(0);
}

void Constants::declare(Keys& keys) {
    keys.add("interface", interface, "Adhesion, surface tension and motion.");
    keys.add("growth", growth, "Division and death.");
    keys.add("matrix", matrix, "The extracellular matrix and its elasticity.");
    keys.add("oxygen", oxygen, "Dissolved oxygen.");
    keys.add("glucose", glucose, "Glucose and its fermentation.");
    keys.add("lactate", lactate, "Two from each fermented glucose.");
    keys.add("bicarbonate", bicarbonate, "The buffer that takes up the protons.");
    keys.add("carbon_dioxide", carbon_dioxide, "From respiration and from the buffer.");
    keys.add("ions", ions, "The pH, sodium and chloride.");
    keys.add("growth_factor", growth_factor, "It speeds division, and draws myofibroblasts and T cells.");
    keys.add("angiogenic_factor", angiogenic_factor, "It draws vessels and makes them sprout.");
    keys.add("enzyme", enzyme, "It degrades the matrix.");
    keys.add("drug_delivery", drug_delivery, "How every drug gets from the plasma into the tissue.");
    keys.add("fluid", fluid, "The interstitial fluid.");
    keys.add("blood", blood, "Blood vessels.");
    keys.add("lymph", lymph, "Lymph vessels.");
    keys.add("myofibroblasts", myofibroblasts, "The cells that deposit matrix.");
}

}  // namespace vivace::tumor
