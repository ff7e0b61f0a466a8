#pragma once

// The keys of a case that say what is on the membrane, and the System that they make.

#include "vivace/core/log.hpp"
#include "vivace/core/read_keys.hpp"
#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

struct SystemKeys {
    enum class Preset { tnf_2012, tnf_2012_open };

    struct MembraneKeys {
        std::optional<std::array<double, 2>> size;
        Boundary boundary = Boundary::periodic;
        void declare(Keys& keys);
    };
    struct CountKeys {
        std::array<std::optional<int>, 3> of;
        void declare(Keys& keys);
    };
    struct ForceKeys {
        enum class Torque { fixed, per_count };
        std::optional<double> stiffness, depth, gate;
        std::optional<Torque> torque;
        void declare(Keys& keys);
    };
    struct SpeciesKeys {
        std::string name;
        std::optional<int> count;
        std::optional<double> density;
        double radius = 0, diffusion = 0;
        std::optional<double> rotational_diffusion;
        int chains = 1;
        Named<std::vector<double>> sites;
        void declare(Keys& keys);
        void check(Problems& problems);
    };
    struct RuleKeys {
        std::array<std::string, 2> sites;
        std::optional<double> depth;
        std::optional<Quantity> kd;
        std::optional<double> height;
        double range = 2, half_angle = 20;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    struct MotifKeys {
        std::string name, center, partner;
        int at_least = 1;
        void declare(Keys& keys);
    };

    std::optional<Preset> preset;
    MembraneKeys membrane;
    std::optional<CountKeys> counts;
    ForceKeys forces;
    std::vector<SpeciesKeys> species;
    std::vector<RuleKeys> rules;
    std::vector<MotifKeys> motifs;

    void declare(Keys& keys);
    void check(Problems& problems) const;

    /// Fills in the defaults. With a table of start positions, counts default to 0. Throws InputError.
    System build(bool has_table, Problems& problems, Log& log);
    /// Once the counts are final: `forces.torque` may depend on them.
    void scale_torques(System& system) const;

private:
    System from_preset(bool has_table);
    System from_species(bool has_table, Problems& problems);
    void add_rule(System& system, std::size_t number, Problems& problems, Log& log) const;
    void add_motif(System& system, std::size_t number, Problems& problems, Log& log) const;
};

/// The place of a name in a list, or -1.
int index_of(const std::vector<std::string>& names, const std::string& name);
std::vector<std::string> species_names(const System& system);

/// The contact distance of the species that a rule binds, unless they have several.
std::optional<double> contact_of(const System& system, const Rule& rule);

}  // namespace vivace::receptors
