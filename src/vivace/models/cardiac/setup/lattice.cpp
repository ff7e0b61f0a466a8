#include "vivace/models/cardiac/setup/lattice.hpp"

#include <map>
#include <numeric>
#include <set>

#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/operator/assemble.hpp"

namespace vivace::cardiac {
namespace {

constexpr int period_voxels = 2;
constexpr int block_periods = 3;

int floor_quotient(int a, int b) { return static_cast<int>(std::floor(1.0 * a / b)); }

/// The shortest independent edges at a node, which are a basis of its lattice if it has one. Unit vectors complete
/// that of a flat mesh.
std::array<Vec3, 3> shortest_edges(const Discretization& tissue, std::int32_t node) {
    const Mesh& mesh = tissue.mesh();
    std::vector<Vec3> candidates;
    for (const std::int32_t element : tissue.elements_at(node)) {
        for (const std::int32_t from : mesh.element(element)) {
            for (const std::int32_t to : mesh.element(element)) {
                if (from < to) candidates.push_back(mesh.points[to] - mesh.points[from]);
            }
        }
    }
    std::ranges::stable_sort(candidates, {}, [](const Vec3& edge) { return norm(edge); });
    candidates.insert(candidates.end(), {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}});

    std::array<Vec3, 3> edges{};
    std::vector<Vec3> spanned;  // orthonormal
    for (const Vec3& candidate : candidates) {
        Vec3 rest = candidate;
        for (const Vec3& axis : spanned) rest += -dot(rest, axis) * axis;
        if (spanned.size() == 3 || norm(rest) < 0.3 * norm(candidate)) continue;
        edges.at(spanned.size()) = std::ssize(spanned) < mesh.corners - 1 ? candidate : normalized(rest);
        spanned.push_back(normalized(rest));
    }
    return edges;
}

/// Whether copies of these elements fill space with matching faces: each face, up to a period, belongs to two.
bool tiles_space(const std::vector<std::vector<Int3>>& period) {
    std::map<std::vector<Int3>, int> faces;
    for (const std::vector<Int3>& element : period) {
        for (std::ptrdiff_t corner = 0; corner < std::ssize(element); ++corner) {
            std::vector<Int3> face = element;
            face.erase(face.begin() + corner);
            std::sort(face.begin(), face.end());
            const Int3 first = face[0];
            for (Int3& node : face) {
                for (int k = 0; k < 3; ++k) node[k] -= period_voxels * floor_quotient(first[k], period_voxels);
            }
            ++faces[face];
        }
    }
    return !faces.empty() && std::ranges::all_of(faces, [](const auto& face) { return face.second == 2; });
}

/// As a generated box has it.
std::vector<std::vector<Int3>> usual_period(std::size_t dimensions) {
    const Mesh box = generate_box(std::vector<double>(dimensions, period_voxels), 1);
    std::vector<std::vector<Int3>> period(box.elements());
    for (std::size_t e = 0; e < period.size(); ++e) {
        for (const std::int32_t node : box.element(e)) {
            std::ranges::transform(box.points[node], period[e].emplace_back().begin(),
                                   [](double x) { return static_cast<int>(std::lround(x)); });
        }
    }
    return period;
}

}  // namespace

Lattice::Lattice(const std::array<Vec3, 3>& edges, std::size_t dimensions) : dimensions_(dimensions), edges_(edges) {
    const double volume = dot(edges[0], cross(edges[1], edges[2]));
    for (std::size_t k = 0; k < 3; ++k)
        duals_.at(k) = (1 / volume) * cross(edges.at((k + 1) % 3), edges.at((k + 2) % 3));
}

Vec3 Lattice::coordinates(const Vec3& offset) const {
    return {{dot(duals_[0], offset), dot(duals_[1], offset), dot(duals_[2], offset)}};
}

std::optional<Lattice::Simplex> Lattice::on_lattice(const Mesh& mesh, std::int32_t element, const Vec3& origin) const {
    constexpr double slack = 0.1;  // of a voxel: files round their coordinates
    Simplex simplex;
    for (const std::int32_t node : mesh.element(element)) {
        const Vec3 at = coordinates(mesh.points[node] - origin);
        Int3& nearest = simplex.emplace_back();
        for (std::size_t k = 0; k < 3; ++k) {
            const double whole = k < dimensions_ ? std::clamp(std::round(at[k]), -1e3, 1e3) : 0;
            if (!(std::abs(at[k] - whole) <= slack)) return {};
            nearest[k] = static_cast<int>(whole);
        }
    }
    return simplex;
}

/// The elements whose centers lie in one period, which begins at the voxel of this one.
std::vector<Lattice::Simplex> Lattice::period_at(const Discretization& tissue, std::int32_t element) const {
    const Mesh& mesh = tissue.mesh();
    Vec3 origin = mesh.points[mesh.element(element)[0]];
    const auto center_of = [&](std::int32_t e) {
        return coordinates(mesh.centroid(e) - origin) + Vec3{{0.11, 0.11, 0.11}};  // so that none is on a boundary
    };
    const Vec3 voxel = center_of(element);
    for (std::size_t k = 0; k < dimensions_; ++k) origin += std::floor(voxel[k]) * edges_.at(k);

    std::vector<Simplex> period;
    std::set<std::int32_t> seen{element};
    for (std::vector<std::int32_t> open{element}; !open.empty();) {
        const std::int32_t next = open.back();
        open.pop_back();
        const Vec3 center = center_of(next);
        const std::optional<Simplex> simplex = on_lattice(mesh, next, origin);
        if (!simplex || std::ranges::min(center) < 0 || std::ranges::max(center) >= period_voxels) continue;
        period.push_back(*simplex);
        for (const std::int32_t node : mesh.element(next)) {
            std::ranges::copy_if(tissue.elements_at(node), back_inserter(open),
                                 [&](std::int32_t other) { return seen.insert(other).second; });
        }
    }
    return period;
}

void Lattice::tile(const std::vector<Simplex>& period) {
    Box periods{{0, 0, 0}, {1, 1, 1}};
    for (std::size_t k = 0; k < dimensions_; ++k) periods.end[k] = block_periods;
    std::map<Int3, std::int32_t> numbers;
    block_.corners = static_cast<int>(dimensions_) + 1;
    periods.each([&](const Int3& copy) {
        for (const Simplex& simplex : period) {
            block_.tags.push_back(0);
            for (Int3 node : simplex) {
                for (int k = 0; k < 3; ++k) node[k] += period_voxels * copy[k];
                const auto [number, is_new] = numbers.emplace(node, numbers.size());
                if (is_new) block_.points.push_back(node[0] * edges_[0] + node[1] * edges_[1] + node[2] * edges_[2]);
                block_.connectivity.push_back(number->second);
            }
        }
    });
}

std::optional<Lattice> Lattice::find(const Discretization& tissue, std::span<const std::int32_t> sample) {
    constexpr std::size_t attempts = 32;  // since an element may lie too near a surface to show a period
    const Mesh& mesh = tissue.mesh();
    std::optional<Lattice> found;
    for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
        const std::int32_t seed = sample[(2 * attempt + 1) * sample.size() / (2 * attempts)];
        Lattice lattice(shortest_edges(tissue, mesh.element(seed)[0]), mesh.corners - 1);
        const auto fits = [&](std::int32_t element) {
            return lattice.on_lattice(mesh, element, mesh.points[mesh.element(element)[0]]).has_value();
        };
        if (!std::ranges::all_of(sample, fits)) return {};
        if (const std::vector<Simplex> period = lattice.period_at(tissue, seed); tiles_space(period)) {
            lattice.tile(period);
            return lattice;
        }
        found = std::move(lattice);
    }
    if (found) found->tile(usual_period(found->dimensions_));  // the region is too thin to show a whole period
    return found;
}

Vec3 Lattice::wave_vector(const Int3& planes) const {
    return (1.0 / period_voxels) * (planes[0] * duals_[0] + planes[1] * duals_[1] + planes[2] * duals_[2]);
}

std::optional<Int3> Lattice::planes_across(const Vec3& direction) const {
    constexpr int highest = 4;
    constexpr double near_enough = 0.997;  // the cosine of 4.4 degrees
    Box indices{{0, 0, 0}, {1, 1, 1}};
    for (std::size_t k = 0; k < dimensions_; ++k) {
        indices.first[k] = -highest;
        indices.end[k] = highest + 1;
    }
    Int3 best{};
    std::pair<double, double> best_merit{0, 0};
    indices.each([&](const Int3& planes) {
        if (std::gcd(planes[0], std::gcd(planes[1], planes[2])) != 1) return;
        const Vec3 vector = wave_vector(planes);
        const std::pair merit{std::min(dot(normalized(vector), normalized(direction)), near_enough), -norm(vector)};
        if (merit <= best_merit) return;
        best = planes;
        best_merit = merit;
    });
    return best_merit.first > std::sqrt(0.5) ? std::optional(best) : std::nullopt;
}

Lattice::Chain Lattice::fold(const Discretization& block, const Diffusivities& diffusivities, const Int3& planes,
                             double length, Device device) const {
    constexpr int ticks = 4 * period_voxels;  // in a period: nodes and the centers of tetrahedra lie on whole ticks
    struct Place {
        Int3 site, period;
        int height;  ///< in ticks of the planes' spacing
    };
    const auto place_of = [&](std::int32_t unknown) {
        const Vec3 at = coordinates(block.positions()[unknown]);
        Place place{};
        for (int k = 0; k < 3; ++k) {
            const auto tick = static_cast<int>(std::lround(at[k] * ticks / period_voxels));
            place.period[k] = floor_quotient(tick, ticks);
            place.site[k] = tick - ticks * place.period[k];
            place.height += planes[k] * tick;
        }
        return place;
    };
    Int3 middle{};
    std::fill_n(middle.begin(), dimensions_, block_periods / 2);
    std::vector<std::int32_t> sites;
    std::map<Int3, int> site_numbers;
    for (std::int32_t unknown = 0; unknown < std::ssize(block.positions()); ++unknown) {
        if (place_of(unknown).period != middle) continue;
        site_numbers.emplace(place_of(unknown).site, sites.size());
        sites.push_back(unknown);
    }

    // Each row of the middle period, with its columns as a site and a number of planes further on.
    struct Link {
        int site, planes_on;
        double value;
    };
    std::vector<std::vector<Link>> links(sites.size());
    const SparseMatrix rows = assemble(block, diffusivities, sites, {}, device);
    for (std::size_t site = 0; site < sites.size(); ++site) {
        const int own = floor_quotient(place_of(sites[site]).height, ticks);
        for (const SparseMatrix::Entry& entry : rows[site]) {
            const Place other = place_of(entry.column);
            links[site].push_back(
                {site_numbers.at(other.site), floor_quotient(other.height, ticks) - own, entry.value});
        }
    }

    const double spacing = 1 / norm(wave_vector(planes));
    const auto layers = static_cast<int>(std::ceil(length / spacing));
    const auto count = static_cast<int>(sites.size());
    std::vector<std::int32_t> unknowns(sites.size() * layers);
    std::iota(unknowns.begin(), unknowns.end(), 0);
    const auto add_row = [&](std::int32_t unknown, SparseMatrix::Builder& row) {
        for (const Link& link : links[unknown % count])
            row.add(std::clamp(unknown / count + link.planes_on, 0, layers - 1) * count + link.site, link.value);
    };
    Chain chain{coupling_rows(device, unknowns, add_row), {}, {}};
    for (int layer = 0; layer < layers; ++layer) {
        for (const std::int32_t site : sites) {
            const int height = place_of(site).height;
            chain.mass.push_back(block.mass()[site]);
            chain.distance.push_back(spacing * (layer + 1.0 * height / ticks - floor_quotient(height, ticks)));
        }
    }
    return chain;
}

}  // namespace vivace::cardiac
