#pragma once

// Every constant of the equations in docs/tumor.md, in mm, day, mM, Gy and mmHg. They are plain numbers, so kernels
// take them as they are. The defaults are our own choice, and fitted to no data.

#include <array>
#include <cmath>

namespace vivace {
class Keys;
class Problems;
}  // namespace vivace

namespace vivace::tumor {

/// Where a smooth step leaves 0, and where it reaches 1.
using Range = std::array<double, 2>;

struct Interface {
    double tumor_width = 0.02, matrix_width = 0.02, cross_width = 0;
    double well_depth = 0.25;
    double tumor_tension = 0.4, matrix_tension = 0.4;
    double tumor_mobility = 1, matrix_mobility = 0.1, flow_mobility = 1;
    void declare(Keys& keys);
    /// Gives the widths and the tumor's mobility the defaults that suit the grid and the smallest tumor's radius, and
    /// checks that all is stable. `problems` are those of the whole case.
    void fill_defaults(double spacing, double radius, Problems& problems);
    /// The explicit surface force against the implicit relaxation that damps it.
    double stiffness_ratio() const { return flow_mobility * tumor_tension / (tumor_width * tumor_mobility); }
};

struct Growth {
    enum class Law { full, greenspan, none };
    Law law = Law::full;
    double mitosis = 0.5, apoptosis = 0.02, necrosis = 0.5, lysis = 0.15;
    double oxygen_half = 0.01, glucose_half = 0.5, factor_boost = 0.5;
    Range mitosis_ph{6.4, 7.0}, survival_oxygen{0.002, 0.006}, survival_glucose{0.1, 0.3}, survival_ph{6.2, 6.6};
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct Matrix {
    double rest_fraction = 0.2, restoring = 0.05;
    double deposition = 0.6, densest = 0.6, enzyme_loss = 0.1, dead_loss = 0.15, turnover = 0.05;
    double elastic_weight = 0.05;
    double lame = 3, shear = 3, eigenstrain = -0.1;
    double cell_lame = 1, cell_shear = 1, cell_eigenstrain = 0;
    void declare(Keys& keys);
};

/// A solute that passes between the blood and the tissue.
struct Exchanged {
    double diffusivity, vessel_exchange, blood_level;
    void declare(Keys& keys);
};

struct Oxygen : Exchanged {
    double tumor_uptake = 10000, host_uptake = 1000, pressure_per_level = 750;
    void declare(Keys& keys);
};

struct Glucose : Exchanged {
    double fermentation = 200, aerobic_share = 0.3, oxygen_half = 0.01, oxygen_per_glucose = 6, buffer_limit = 2;
    void declare(Keys& keys);
};

struct Ions {
    double pka = 6.1, least_level = 0.01, sodium = 140, chloride = 104, other_anions = 11;
    void declare(Keys& keys);
};

/// A signal between 0 and 1 that cells give off.
struct Secreted {
    double diffusivity, secretion, decay, myofibroblast_share = 0.2;
    void declare(Keys& keys);
};

struct AngiogenicFactor {
    double diffusivity = 2, secretion = 20, decay = 5, vessel_uptake = 1, half_effect = 0.1;
    Range hypoxia{0.01, 0.03};
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct DrugDelivery {
    double diffusivity = 10, vessel_exchange = 100, tumor_uptake = 50, host_uptake = 50;
    void declare(Keys& keys);
};

struct Fluid {
    double conductivity = 0.36, vessel_pressure = 12, normal_leak = 0.2, tumor_leak = 5, drainage = 2;
    void declare(Keys& keys);
};

/// A density that takes up no volume: vessels, myofibroblasts or T cells. Each kind declares the terms that it has.
struct Stroma {
    double diffusivity = 0, chemotaxis = 0, dead_loss = 1;
    double initial = 0, sprouting = 0, capacity = 2, renewal = 0, crushing = 0, crush_pressure = 0.05;
    double activation = 0, recruitment = 0, decay = 0;
    void declare(Keys& keys);
};

struct Vessels : Stroma {
    void declare(Keys& keys);
};

struct Myofibroblasts : Stroma {
    void declare(Keys& keys);
};

struct Immune : Stroma {
    double kill = 2, suppression = 4;
    Range active_ph{6.4, 7.0};
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct Radiation {
    double alpha = 0.3, beta = 0.03, oxygen_enhancement = 3, oxygen_half = 3;
    void declare(Keys& keys);
};

struct Constants {
    Interface interface;
    Growth growth;
    Matrix matrix;
    Oxygen oxygen{{170, 4000, 0.08}};
    Glucose glucose{{20, 200, 5}};
    Exchanged lactate{15, 100, 1}, bicarbonate{16, 110, 24}, carbon_dioxide{120, 4000, 1.2};
    Ions ions;
    Secreted growth_factor{1, 10, 10}, enzyme{0.05, 5, 10};
    AngiogenicFactor angiogenic_factor;
    DrugDelivery drug_delivery;
    Fluid fluid;
    Vessels blood{
        {.diffusivity = 0.002, .chemotaxis = 0.03, .initial = 1, .sprouting = 0.7, .renewal = 0.1, .crushing = 1}};
    Vessels lymph{
        {.diffusivity = 0.001, .chemotaxis = 0.01, .initial = 1, .sprouting = 0.5, .renewal = 0.1, .crushing = 2}};
    Myofibroblasts myofibroblasts{
        {.diffusivity = 0.002, .chemotaxis = 0.01, .dead_loss = 2, .activation = 1, .decay = 0.2}};
    Immune immune{{.diffusivity = 0.003, .chemotaxis = 0.02, .decay = 0.2}};
    Radiation radiation;

    /// In mm: the tail of a flat edge falls by a factor e over this length.
    double tail_length() const {
        return interface.tumor_width / ((1 - matrix.rest_fraction) * std::sqrt(2 * interface.well_depth));
    }

    /// All but `immune` and `radiation`, whose tables also hold a schedule.
    void declare(Keys& keys);
};

}  // namespace vivace::tumor
