#pragma once

// What is simulated: discs with oriented binding sites on a flat membrane. Units are nm, us, kT and radians.

#include <array>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "vivace/core/vec2.hpp"

namespace vivace::receptors {

inline constexpr double pi = std::numbers::pi;
inline constexpr double degree = pi / 180;

enum class Boundary { periodic, reflecting };

struct Pose : Vec2 {
    double angle = 0;
};

/// A rectangle with a corner at the origin.
struct Membrane {
    std::array<double, 2> size{};
    Boundary boundary = Boundary::periodic;

    double area() const { return size[0] * size[1]; }
    bool periodic() const { return boundary == Boundary::periodic; }
    /// The shortest displacement from one point to another.
    Vec2 between(Vec2 from, Vec2 to) const;
    /// The point, wrapped or mirrored onto the membrane.
    Vec2 inside(Vec2 point) const;
};

struct Species {
    struct Site {
        int kind;  ///< among System::site_kinds
        double angle;
    };
    std::string name;
    int count = 0;
    double radius = 0, diffusion = 0, rotational_diffusion = 0;
    int chains = 1;  ///< that a microscope would count in one particle
    std::vector<Site> sites = {};
};

/// Two kinds of site that bind.
struct Rule {
    std::string name;
    std::array<int, 2> kinds{};
    double depth = 0, range = 0, half_angle = 0;

    bool joins(int a, int b) const { return (kinds[0] == a && kinds[1] == b) || (kinds[0] == b && kinds[1] == a); }
};

/// A particle of one species that is bonded to enough of another.
struct Motif {
    std::string name;
    int center = 0, partner = 0, at_least = 1;
};

/// The constants of the force law of Braun et al. (2012), whose species are monomer, dimer and ligand.
struct Gated {
    double depth = 6;
    double cutoff = 10;
    double bond_distance = 7.5;
    double gate = 60 * degree;
    std::array<double, 3> torque{1e4 / 192, 1e4 / 2688, 1e4 / 2880};  ///< toward a partner of each species
};

/// One replica. Its particles are numbered by species, in this order.
struct System {
    Membrane membrane;
    std::vector<Species> species;
    std::vector<std::string> site_kinds;
    std::vector<Rule> rules;
    std::vector<Motif> motifs;
    double stiffness = 200;
    std::optional<Gated> gated;  ///< in place of the patchy law

    int kinds() const { return static_cast<int>(species.size()); }
    int particles() const;
    std::vector<int> species_of_particles() const;

    double contact(int a, int b) const { return species[a].radius + species[b].radius; }
    /// Whether the rule binds some site of one species to some site of the other.
    bool binds(const Rule& rule, int a, int b) const;
    /// The distance beyond which two species do not feel each other; and the largest among those present.
    double cutoff(int a, int b) const;
    double cutoff() const;
    /// The widest half-angle among the rules that name a kind of site.
    double half_angle(int kind) const;
};

/// The paper's system, with its counts and box.
System tnf_2012();

}  // namespace vivace::receptors
