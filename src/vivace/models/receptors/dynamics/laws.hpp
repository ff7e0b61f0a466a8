#pragma once

// The two force laws. Each gives the constants of a pair of species once, and from them the forces at any separation.
// That takes two stages, so that a CPU can overlap each for several batches: the pair's orientation, and then its
// forces.

#include "vivace/models/receptors/dynamics/column.hpp"

namespace vivace::receptors {

struct System;

/// From a pair's first particle to its second.
template <class Real, int N> struct Polar {
    Batch<Real, N> distance, inverse;
    Angles<N> direction;
};

template <class Real, int N> struct Separation : Polar<Real, N> {
    Batch<Real, N> x, y;  ///< the unit vector

    VIVACE_INLINE void measure(const Batch<Real, N>& dx, const Batch<Real, N>& dy) {
        // The last term is lost in rounding, but for particles on one spot. Those feel no force, and part by diffusion.
        this->distance = sqrt(multiply_add(dx, dx, multiply_add(dy, dy, sizeof(Real) == 4 ? 1e-8 : 1e-18)));
        this->inverse = reciprocal(this->distance);
        x = dx * this->inverse;
        y = dy * this->inverse;
    }
    VIVACE_INLINE void find_direction() { this->direction = bearing(x, y); }
};

template <class Real, int N>
VIVACE_INLINE Separation<Real, N> separation(const Batch<Real, N>& dx, const Batch<Real, N>& dy) {
    Separation<Real, N> apart;
    apart.measure(dx, dy);
    apart.find_direction();
    return apart;
}

/// In kT/nm and kT/rad, on the first particle and on the second.
template <class Real, int N> struct Forces {
    std::array<Batch<Real, N>, 2> along;  ///< the separation
    Batch<Real, N> across;                ///< to its left on the first particle, and to its right on the second
    std::array<Batch<Real, N>, 2> torque;
};

/// Braun et al. (2012), with the well repaired. With u = (contact / r)^6, a particle feels depth (u^2 - 2u) if its
/// partner's site faces it, and depth u^2 otherwise. A cubic torque turns its own nearest site toward the partner.
/// The forces are not reciprocal, so there is no energy.
template <class Precise> struct GatedLaw {
    using Real = Precise;
    static constexpr bool is_gradient = false;  ///< of an energy: its forces are opposite, and balance its torques
    static constexpr int noise_bits = 3;        ///< in single precision. Its well is gentle on the scale of a step.

    Real depth, contact, cutoff, inverse_cutoff, bond_distance;
    // By 3 * own species + partner's species:
    Column<std::uint32_t> sites, offset;  ///< how many sites fit the partner, and the angle of one
    Column<Real> gate, torque;
    Column<std::int32_t> rule;

    GatedLaw(const System& system, Columns& columns);

    template <int N> struct Constants {
        std::array<Angles<N>, 2> sites;
        Angles<N> offset;
        std::array<Batch<Real, N>, 2> gate, torque;
        Indices<N> rule;
    };

    template <int N> VIVACE_INLINE Constants<N> constants(const Indices<N>& first, const Indices<N>& second) const {
        const Indices<N> forth = first * 3 + second;
        const Indices<N> back = second * 3 + first;
        return {{sites[forth], sites[back]},
                offset[forth],
                {gate[forth], gate[back]},
                {torque[forth], torque[back]},
                rule[forth]};
    }

    template <int N> struct Orientation {
        Batch<Real, N> own, other;  ///< the misalignment of the nearest site, from -1 to 1 halfway to its neighbors
        Batch<Real, N> u;
    };

    template <int N>
    VIVACE_INLINE void orient(Orientation<N>& orientation, const Constants<N>& pair, const Polar<Real, N>& apart,
                              const Angles<N>& first, const Angles<N>& second) const {
        const Angles<N> direction = apart.direction - pair.offset;
        orientation.own = signed_value<Real>((direction - first) * pair.sites[0]) * 0x1p-31;
        orientation.other = signed_value<Real>((direction + half_turn - second) * pair.sites[1]) * 0x1p-31;
        orientation.u = cube(square(min(apart.inverse * contact, 100)));  // so that a float cannot overflow
    }

    /// Returns the rule that the pair is bonded by, or -1.
    template <int N>
    VIVACE_INLINE Indices<N> forces(Forces<Real, N>& forces, const Constants<N>& pair, const Polar<Real, N>& apart,
                                    const Orientation<N>& orientation) const {
        const auto [own, other, u] = orientation;
        const auto own_open = abs(own) <= pair.gate[0];
        const auto other_open = abs(other) <= pair.gate[1];
        const auto scale = select(apart.distance < cutoff, apart.inverse * (12 * depth), 0) * u;
        const auto fade = max(multiply_add(apart.distance, -inverse_cutoff, 1), 0);
        forces.along[0] = scale * select(other_open, 1 - u, -u);
        forces.along[1] = scale * select(own_open, u - 1, u);
        forces.across = 0;
        forces.torque[0] = fade * pair.torque[0] * own * multiply_add(-own, own, 1);
        forces.torque[1] = fade * pair.torque[1] * other * multiply_add(-other, other, 1);
        return select(own_open & other_open & (apart.distance < bond_distance), pair.rule, -1);
    }
};

/// Our own smooth law for soft discs with patches, after the square wells of Kern and Frenkel (2003). In kT,
/// U = stiffness max(0, 1 - r/contact)^2 - depth w(r) G^2 G'^2, where w = (1 - X^2)^2 falls
/// to 0 over the rule's range, and a site's alignment G = 1 - (1 - cos(tilt)) / (1 - cos(half angle)) over its width.
/// A species' sites do not overlap, so at most one on each side can face the other particle.
template <class Precise> struct PatchyLaw {
    using Real = Precise;
    static constexpr bool is_gradient = true;
    static constexpr int noise_bits = 8;  ///< a patch's edge is some kT a step, and 3 bits would bind too much

    Real stiffness;
    int most_sites, site_kinds;
    // By species:
    Column<Real> radius;
    Column<std::int32_t> first_site, last_site;
    // By site. Site 0 is the absence of one.
    Column<std::uint32_t> site_angle, site_half_width;
    Column<std::int32_t> site_kind;
    // By pair of kinds. Where there is no rule, the depth is 0.
    Column<std::int32_t> rule;
    Column<Real> depth, inverse_range, inverse_versine;

    PatchyLaw(const System& system, Columns& columns);

    template <int N> struct Constants {
        Batch<Real, N> contact, spring;
        std::array<Indices<N>, 2> first_site, last_site;
    };

    template <int N> VIVACE_INLINE Constants<N> constants(const Indices<N>& first, const Indices<N>& second) const {
        const auto contact = radius[first] + radius[second];
        return {contact,
                2 * stiffness / square(contact),
                {first_site[first], first_site[second]},
                {last_site[first], last_site[second]}};
    }

    /// The site that covers a direction in the particle's own frame.
    template <int N>
    VIVACE_INLINE Indices<N> facing(const Angles<N>& direction, Indices<N> site, const Indices<N>& last) const {
        Indices<N> found = 0;
        for (int tried = 0; tried < most_sites; ++tried, site = min(site + 1, last)) {
            const Angles<N> tilt = direction - site_angle[site];
            found = select(min(tilt, -tilt) < site_half_width[site], site, found);
        }
        return found;
    }

    template <int N> struct Orientation {
        Indices<N> kinds;
        std::array<Angles<N>, 2> tilt;  ///< of the sites that face each other
    };

    template <int N>
    VIVACE_INLINE void orient(Orientation<N>& orientation, const Constants<N>& pair, const Polar<Real, N>& apart,
                              const Angles<N>& first, const Angles<N>& second) const {
        const Angles<N> forth = apart.direction - first;
        const Angles<N> back = apart.direction + half_turn - second;
        const Indices<N> own_site = facing(forth, pair.first_site[0], pair.last_site[0]);
        const Indices<N> other_site = facing(back, pair.first_site[1], pair.last_site[1]);
        orientation.kinds = site_kind[own_site] * site_kinds + site_kind[other_site];
        orientation.tilt[0] = forth - site_angle[own_site];
        orientation.tilt[1] = back - site_angle[other_site];
    }

    template <int N>
    VIVACE_INLINE Indices<N> forces(Forces<Real, N>& forces, const Constants<N>& pair, const Polar<Real, N>& apart,
                                    const Orientation<N>& orientation) const {
        const Indices<N>& kinds = orientation.kinds;
        const auto own_tilt = tilt_of<Real>(orientation.tilt[0]);
        const auto other_tilt = tilt_of<Real>(orientation.tilt[1]);
        const auto narrowness = inverse_versine[kinds];
        const auto own = max(multiply_add(-own_tilt.versine, narrowness, 1), 0);
        const auto other = max(multiply_add(-other_tilt.versine, narrowness, 1), 0);

        const auto gap = apart.distance - pair.contact;
        const auto steepness = inverse_range[kinds];
        const auto x = min(max(gap * steepness, 0), 1);
        const auto root_w = multiply_add(-x, x, 1);
        const auto well = 2 * depth[kinds] * root_w * own * other;
        const auto slope = multiply_add(2 * well * x * steepness, own * other, pair.spring * min(gap, 0));
        const auto turning = well * root_w * narrowness;
        const auto own_torque = turning * other * own_tilt.sine;
        const auto other_torque = turning * own * other_tilt.sine;
        forces.along[0] = slope;
        forces.along[1] = -slope;
        forces.across = (own_torque + other_torque) * apart.inverse;
        forces.torque[0] = own_torque;
        forces.torque[1] = other_torque;
        return select((x < 1) & (own > 0) & (other > 0), rule[kinds], -1);
    }
};

template <class Real> struct Interaction : Forces<Real, 1> { Indices<1> bond; };

/// Both stages, for one pair.
template <class Law, class Real = typename Law::Real>
VIVACE_INLINE Interaction<Real> forces_between(const Law& law, std::array<int, 2> species, const Polar<Real, 1>& apart,
                                               std::array<std::uint32_t, 2> angles) {
    const auto pair = law.template constants<1>(species[0], species[1]);
    typename Law::template Orientation<1> orientation;
    law.template orient<1>(orientation, pair, apart, angles[0], angles[1]);
    Interaction<Real> found;
    found.bond = law.template forces<1>(found, pair, apart, orientation);
    return found;
}

}  // namespace vivace::receptors
