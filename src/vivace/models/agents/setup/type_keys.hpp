#pragma once

// A [type.NAME] table. Its defaults are those of PhysiCell's template project.

#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/agents/state/biology.hpp"

namespace vivace::agents {

/// One of PhysiCell's cycle models. The masks have a bit for each phase.
struct CycleModel {
    const char* name;
    int physicell_code;
    int phases;
    unsigned fixed, doubling, dividing;
    std::array<double, most_phases> exit_rates;
};

inline constexpr std::array<CycleModel, 7> cycle_models{{
    {"none", -1, 0, 0, 0, 0, {}},
    {"live", 5, 1, 0, 0b1, 0b1, {0.00072}},
    {"ki67_basic", 1, 2, 0b10, 0b10, 0b10, {1 / (4.59 * 60), 1 / (15.5 * 60)}},
    {"cycling_quiescent", 7, 2, 0b10, 0b10, 0b10, {1 / (4.59 * 60), 1 / (15.5 * 60)}},
    {"ki67_advanced", 0, 3, 0b110, 0b010, 0b010, {1 / (3.62 * 60), 1 / (13.0 * 60), 1 / (2.5 * 60)}},
    {"flow_cytometry", 2, 3, 0, 0b010, 0b100, {0.00324, 0.00208, 0.00333}},
    {"separated", 6, 4, 0, 0b0010, 0b1000, {0.00335, 0.00208, 0.00417, 0.0167}},
}};

/// The unit of a bare number, where the right one depends on the behavior or the signal that is named.
inline const std::string own_unit = "1";

struct RuleKeys {
    std::string signal;
    std::optional<std::string> increases, decreases;
    Quantity to;
    RuleShape shape = RuleShape::hill;
    std::optional<Quantity> half_max, from, until;
    std::optional<double> power;
    bool dead = false;

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct TypeKeys {
    struct Rates : VolumeRates {
        void declare(Keys& keys);
    };
    struct Force {
        enum class Cutoff { full, largest_diameter };
        Law law = Law::quadratic;
        Cutoff cutoff = Cutoff::full;
        double density = 1, adherence = 0;
        std::optional<double> mass, stiffness;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    struct Volume {
        VolumeLaw law = VolumeLaw::compartments;
        std::optional<double> total, diameter, nucleus;
        double fluid_fraction = 0.75;
        Rates rates{{0.05, 0.0055, 0.0045}};
        void declare(Keys& keys);
        void check(Problems& problems) const;
        double size() const;
    };
    struct Cycle {
        std::optional<std::string> model;
        std::optional<std::vector<int>> fixed;
        void declare(Keys& keys);
    };
    struct Division {
        double diameter = 40, probability = 1;
        std::optional<std::string> fallback;
        void declare(Keys& keys);
    };
    struct Death {
        double apoptosis_duration = 516, lysed_duration = 86400, rupture = 2;
        bool apoptosis_fixed = true, lysed_fixed = true;
        Rates apoptotic{{0.05, 5.83333e-3, 1.66667e-2}};
        Rates swelling{{1.11667e-2, 2.16667e-3, 5.33333e-5}};
        Rates lysed{{8.33333e-4, 2.16667e-3, 5.33333e-5}};
        void declare(Keys& keys);
    };
    struct Motility {
        std::optional<bool> enabled;
        bool normalize_gradients = false, fixed_chemotaxis = false;
        double step_length = 0, step_cube = 0;
        void declare(Keys& keys);
    };

    Force force;
    Volume volume;
    Cycle cycle;
    Division division;
    Death death;
    Motility motility;
    std::optional<double> sensing_radius;
    std::optional<int> id;
    Named<Quantity> set;
    Named<double> custom;
    std::vector<std::string> conserved;
    std::vector<RuleKeys> rules;
    std::optional<std::filesystem::path> rules_file;
    PluginKeys plugin_keys;
    std::optional<Plugin> plugin;  ///< loaded by check()

    void declare(Keys& keys);
    void check(Problems& problems);
    const CycleModel& cycle_model() const;
};

}  // namespace vivace::agents
