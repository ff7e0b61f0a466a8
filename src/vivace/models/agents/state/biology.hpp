#pragma once

// The case's cell types and rules as kernels read them: tables of numbers, with every name turned into an index.

#include <array>

#include "vivace/device/view.hpp"

namespace vivace::agents {

inline constexpr int most_phases = 4;  ///< of a cycle

/// A live cell's phase counts from 0. These follow.
enum Phase : int { apoptotic = most_phases, swelling, lysed, phase_count };

/// A cell's type, phase and flags in one word.
struct Status {
    static constexpr int most_types = 256;
    static constexpr std::uint32_t gone = 1U << 16;      ///< its row is dropped at the next sort
    static constexpr std::uint32_t dividing = 1U << 17;  ///< between the phenotype step and the divisions
    std::uint32_t word;

    VIVACE_INLINE static Status of(int type, int phase) { return {static_cast<std::uint32_t>(type | phase << 8)}; }
    VIVACE_INLINE int type() const { return static_cast<int>(word & 0xFF); }
    VIVACE_INLINE int phase() const { return static_cast<int>(word >> 8 & 0xFF); }
    VIVACE_INLINE bool is_dead() const { return phase() >= apoptotic; }
    VIVACE_INLINE bool is_necrotic() const { return phase() >= swelling; }
    VIVACE_INLINE bool has(std::uint32_t flag) const { return (word & flag) != 0; }
};

/// The behaviors that every case has. Those for each substance, type and custom variable follow.
namespace behavior {
enum Fixed : int {
    phase_exit,
    apoptosis = phase_exit + most_phases,
    necrosis,
    speed,
    bias,
    persistence,
    adhesion,
    repulsion,
    adhesion_distance,
    movable,
    eat_apoptotic,
    eat_necrotic,
    eat_other_dead,
    attack_damage,
    attack_duration,
    damage_rate,
    repair_rate,
    growth_rate,
    fixed_count
};
enum OfSubstance : int { secretion, secretion_target, uptake, net_export, chemotaxis, per_substance };
enum OfType : int { affinity, transform, eat, attack, immunogenicity, per_type };
}  // namespace behavior

struct Numbering {
    int substances = 0, types = 0, customs = 0;

    VIVACE_INLINE int of(behavior::OfSubstance which, int substance) const {
        return behavior::fixed_count + substance * behavior::per_substance + which;
    }
    VIVACE_INLINE int of(behavior::OfType which, int type) const {
        return of(behavior::secretion, substances) + type * behavior::per_type + which;
    }
    VIVACE_INLINE int custom(int variable) const { return of(behavior::affinity, types) + variable; }
    VIVACE_INLINE int behaviors() const { return custom(customs); }
};

struct Signal {
    enum Kind : int {
        pressure,
        volume,
        time,
        damage,
        damage_delivered,
        attacking,
        dead,
        is_apoptotic,
        is_necrotic,
        live_contact,
        dead_contact,
        apoptotic_contact,
        necrotic_contact,
        type_contact,
        substance,
        gradient,
        custom
    };
    Kind kind;
    int index;  ///< of the type, substance or variable

    VIVACE_INLINE bool counts_contacts() const { return kind >= live_contact && kind <= type_contact; }
};

enum class RuleShape { hill, ramp, step };

struct Rule {
    Signal signal;
    RuleShape shape;
    bool increases, applies_to_dead;
    double half_max, power, from, until;
};

/// All of a type's rules for one behavior.
struct Response {
    int behavior;
    int first_rule, end_rule;
    double highest, lowest;
    bool applies_to_dead;
};

enum class Law { quadratic, cortex, spring, none };
enum class VolumeLaw { compartments, linear, constant };

/// How quickly fluid, nuclear solid and cytoplasmic solid approach their goals, in 1/min.
struct VolumeRates {
    double fluid, nuclear, cytoplasm;
};

struct CellType {
    bool pushes;  ///< and is pushed
    double density, mass, adherence;

    VolumeLaw volume_law;
    double fluid, nuclear, cytoplasm;  ///< at the start
    double fluid_fraction;
    std::array<VolumeRates, 4> rates;  ///< live, apoptotic, swelling, lysed
    double rupture, apoptosis_duration, lysed_duration;
    double division_diameter, division_probability;
    int fallback;  ///< what a cell that fails to divide becomes, or -1

    int phases;
    unsigned fixed_phases, doubling_phases, dividing_phases;  ///< a bit for each

    bool may_eat, may_eat_or_attack;
    bool motile, normalizes_gradients, fixed_chemotaxis;
    double step_length, step_cube, sensing_radius;

    int first_response, end_response;

    VIVACE_INLINE double volume() const { return fluid + nuclear + cytoplasm; }
};

/// About the rate at which cells multiply, if `rate_of(phase)` gives the exit rates of their cycle. It is exact for one
/// random phase and for fixed ones, and goes by the variance of the cycle's length between those.
template <class Rates> VIVACE_INLINE double multiplication_rate(const CellType& type, const Rates& rate_of) {
    constexpr double ln2 = 0.6931471805599453;
    double mean = 0;
    double variance = 0;
    for (int phase = 0; phase < type.phases; ++phase) {
        const double rate = rate_of(phase);
        if (rate < 1e-100) return 0;
        mean += 1 / rate;
        if ((type.fixed_phases >> phase & 1) == 0) variance += 1 / (rate * rate);
    }
    return type.phases > 0 ? (ln2 + (1 - ln2) * variance / (mean * mean)) / mean : 0;
}

struct Biology {
    Numbering number;
    View<const CellType> types;
    View<const double> base;  ///< by type, then behavior
    View<const int> column;   ///< by behavior: its per-cell array, or -1 where it is the type's

    View<const Response> responses;
    View<const Rule> rules;

    VIVACE_INLINE double base_of(int type, int behavior) const { return base[type * number.behaviors() + behavior]; }
};

}  // namespace vivace::agents
