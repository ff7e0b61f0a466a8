#include "vivace/models/receptors/system/system.hpp"

#include <algorithm>
#include <cmath>

namespace vivace::receptors {

Vec2 Membrane::between(Vec2 from, Vec2 to) const {
    const auto shortest = [&](double displacement, double side) {
        return periodic() && std::abs(displacement) > side / 2 ? std::remainder(displacement, side) : displacement;
    };
    return {shortest(to.x - from.x, size[0]), shortest(to.y - from.y, size[1])};
}

Vec2 Membrane::inside(Vec2 point) const {
    const auto fold = [&](double x, double side) {
        return periodic() ? x - side * std::floor(x / side) : std::abs(std::remainder(x, 2 * side));
    };
    return {fold(point.x, size[0]), fold(point.y, size[1])};
}

int System::particles() const {
    int total = 0;
    for (const Species& one : species) total += one.count;
    return total;
}

std::vector<int> System::species_of_particles() const {
    std::vector<int> list;
    for (int s = 0; s < kinds(); ++s) list.insert(list.end(), species[s].count, s);
    return list;
}

bool System::binds(const Rule& rule, int a, int b) const {
    for (const Species::Site& first : species[a].sites) {
        for (const Species::Site& second : species[b].sites) {
            if (rule.joins(first.kind, second.kind)) return true;
        }
    }
    return false;
}

double System::cutoff(int a, int b) const {
    if (gated) return gated->cutoff;
    double range = 0;
    for (const Rule& rule : rules) range = std::max(range, binds(rule, a, b) ? rule.range : 0);
    return contact(a, b) + range;
}

double System::cutoff() const {
    double largest = 0;
    for (int a = 0; a < kinds(); ++a) {
        for (int b = 0; b <= a; ++b) {
            if (species[a].count > 0 && species[b].count > 0) largest = std::max(largest, cutoff(a, b));
        }
    }
    return largest;
}

double System::half_angle(int kind) const {
    double widest = 0;
    for (const Rule& rule : rules) {
        if (rule.kinds[0] == kind || rule.kinds[1] == kind) widest = std::max(widest, rule.half_angle);
    }
    return widest;
}

System tnf_2012() {
    // The paper's mu = 0.094 and zeta = 2887, with its unit square taken as 10 um and its unit of time as 1 s.
    constexpr double diffusion = 0.8836;
    constexpr double rotation = 0.0736459;
    enum Kind { self, monomer, dimer, ligand };
    System system;
    system.membrane.size = {10000, 10000};
    system.site_kinds = {"self", "monomer", "dimer", "ligand"};
    system.species = {
        {"monomer", 192, 3, diffusion, rotation, 1, {{monomer, 0}, {self, pi}}},
        {"dimer", 2688, 3, diffusion, rotation, 2, {{dimer, 0}, {dimer, pi}}},
        {"ligand", 2880, 3, diffusion, rotation, 0, {{ligand, 0}, {ligand, 120 * degree}, {ligand, 240 * degree}}}};
    system.rules = {
        {"monomer-monomer", {self, self}}, {"monomer-ligand", {monomer, ligand}}, {"dimer-ligand", {dimer, ligand}}};
    system.motifs = {{"signal_competent", 1, 2, 2}};
    system.gated.emplace();
    return system;
}

}  // namespace vivace::receptors
