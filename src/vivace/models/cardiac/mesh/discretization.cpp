#include "vivace/models/cardiac/mesh/discretization.hpp"

#include <atomic>
#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>
#include <limits>
#include <numeric>
#include <set>

#include "vivace/core/text.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace::cardiac {
namespace {

Vec3 widened(const Mesh::Direction& direction) { return {{direction[0], direction[1], direction[2]}}; }

/// The place of a point along Morton's curve through a cube.
std::uint64_t morton_key(const Vec3& point, const Vec3& low, double side) {
    std::uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis) {
        auto bits = static_cast<std::uint64_t>((point[axis] - low[axis]) / side * 0x1FFFFF);
        for (const auto& [shift, mask] : {std::pair{32, 0x1F00000000FFFFUL},
                                          {16, 0x1F0000FF0000FFUL},
                                          {8, 0x100F00F00F00F00FUL},
                                          {4, 0x10C30C30C30C30C3UL},
                                          {2, 0x1249249249249249UL}}) {
            bits = (bits | bits << shift) & mask;
        }
        key |= bits << axis;
    }
    return key;
}

}  // namespace

Discretization::Discretization(std::shared_ptr<const Mesh> mesh, const TissueLayout& layout, Device device,
                               Problems& problems)
    : device_(device.host()),
      mesh_(std::move(mesh)),
      scheme_(layout.scheme),
      fiber_(layout.fiber),
      sheet_(layout.sheet) {
    if (scheme_ == Scheme::fv && mesh_->corners != 4) {
        problems.add("numerics.scheme", "= \"fv\" needs a volume of tetrahedra, but the mesh has {}. Use \"fem\".",
                     mesh_->element_kind());
    }
    assign_regions(layout, problems);
    problems.raise();
    incident_ = {device_, mesh_->elements(), mesh_->points.size(), [&](std::size_t e, const auto& add) {
                     if (!conducts(e)) return;
                     for (const std::int32_t node : mesh_->element(e)) add(node, static_cast<std::int32_t>(e));
                 }};
    if (mesh_->corners == 4 && layout.finds_faces) find_faces(problems);
    problems.raise();
    number_unknowns(layout.frame ? *layout.frame : bounds_of(mesh_->points));
    total_mass_ = std::accumulate(mass_.begin(), mass_.end(), 0.0);
}

void Discretization::assign_regions(const TissueLayout& layout, Problems& problems) {
    const auto note_tag = [&](std::size_t e, std::vector<std::int32_t>& sorted) {
        const auto place = std::ranges::lower_bound(sorted, mesh_->tags[e]);
        if (place == sorted.end() || *place != mesh_->tags[e]) sorted.insert(place, mesh_->tags[e]);
    };
    const std::vector<std::int32_t> seen = collect<std::int32_t>(device_, mesh_->elements(), note_tag);
    const std::set<std::int32_t> tags(seen.begin(), seen.end());
    std::vector<std::string> tag_names;
    tag_names.reserve(tags.size());
    for (const std::int32_t tag : tags) tag_names.push_back(tag_names.size() < 30 ? std::to_string(tag) : "more");
    tag_names.resize(std::min<std::size_t>(tag_names.size(), 31));
    if (layout.regions.size() > std::numeric_limits<std::int16_t>::max())
        return problems.add("region", "has more items than the 32767 allowed.");

    std::map<std::int32_t, std::int16_t> region_of_tag;
    std::optional<std::int16_t> rest;
    for (const RegionTags& region : layout.regions) {
        const auto index = static_cast<std::int16_t>(&region - layout.regions.data());
        const std::string name = fmt::format("region[{}]", index);
        if (region.tags.empty() && std::exchange(rest, index))
            problems.add(name, "has no tag, like an earlier one; only one may take the rest.");
        for (const int tag : region.tags) {
            if (!tags.contains(tag) && !layout.allows_absent_tags)
                problems.add(name + ".tag", "names {}, which no element has. The mesh has {}.", tag,
                             listed(tag_names, "and"));
            if (!region_of_tag.emplace(tag, index).second)
                problems.add(name + ".tag", "names {}, which already has a region.", tag);
        }
    }
    for (const std::int32_t tag : tags) {
        if (rest) region_of_tag.emplace(tag, *rest);
        if (region_of_tag.contains(tag)) continue;
        return problems.add(
            "region",
            "is missing for the mesh's tag {}. Add a [[region]] with that tag, or one without a tag for all the rest.",
            tag);
    }

    const auto region_of = [&](std::size_t e) { return region_of_tag.find(mesh_->tags[e])->second; };
    const auto is_bath = [&](std::size_t e) {
        return !fiber_ && !mesh_->fibers.empty() && mesh_->fibers[e] == Mesh::Direction{} &&
               layout.regions[region_of(e)].conducts;
    };
    without_fiber_ =
        parallel_sum(device_, mesh_->elements(), [&](std::size_t e) -> std::size_t { return is_bath(e) ? 1 : 0; });
    element_region_ = tabulate(device_, mesh_->elements(), [&](std::size_t e) {
        const std::int16_t region = region_of(e);
        return layout.regions[region].conducts && !is_bath(e) ? region : std::int16_t{-1};
    });
    for (const std::int32_t element : layout.ablated) element_region_[element] = -1;
    measure_regions(layout.regions.size());
    if (std::ranges::none_of(element_region_, [](std::int16_t region) { return region >= 0; }))
        problems.add(layout.ablated.empty() ? "region" : "lesion", "leaves no element that conducts{}.",
                     without_fiber_ > 0 ? " and has a fiber" : "");
}

void Discretization::measure_regions(std::size_t regions) {
    struct Edges {
        double sum = 0, count = 0;
        void operator+=(const Edges& other) { *this = {sum + other.sum, count + other.count}; }
        double mean() const { return sum / std::max(count, 1.0); }
    };
    const std::size_t elements = mesh_->elements();
    std::vector<std::vector<Edges>> parts(std::min<std::size_t>(elements / light_grain + 1, 128));
    parallel_for(device_, parts.size(), [&](std::size_t part) {
        std::vector<Edges> own(regions);
        for (std::size_t e = elements * part / parts.size(), end = elements * (part + 1) / parts.size(); e < end; ++e) {
            if (conducts(e)) own[element_region_[e]] += {mesh_->mean_edge(e), 1};
        }
        parts[part] = std::move(own);
    });
    Edges all;
    for (std::size_t region = 0; region < regions; ++region) {
        Edges own;
        for (const std::vector<Edges>& part : parts) own += part[region];
        region_edge_.push_back(own.mean());
        all += own;
    }
    mean_edge_ = all.mean();
}

std::optional<Vec3> Discretization::fiber(std::size_t element) const {
    return fiber_ || mesh_->fibers.empty() ? fiber_ : widened(mesh_->fibers[element]);
}

std::optional<Vec3> Discretization::sheet(std::size_t element) const {
    return fiber_ || sheet_ || mesh_->sheets.empty() ? sheet_ : widened(mesh_->sheets[element]);
}

Tensor Discretization::diffusivity(std::size_t element, const Diffusivities& diffusivities) const {
    const Vec3& d = diffusivities[element_region_[element]];
    Tensor tensor{{{{{d[1], 0, 0}}, {{0, d[1], 0}}, {{0, 0, d[1]}}}}};
    if (d[0] == d[1] && d[2] == d[1]) return tensor;
    const Vec3 along = fiber(element).value_or(Vec3{{1, 0, 0}});
    tensor.add_outer((d[0] - d[1]) / dot(along, along), along);
    if (d[2] == d[1]) return tensor;
    const Vec3 normal = cross(along, sheet(element).value());
    if (dot(normal, normal) > 0) tensor.add_outer((d[2] - d[1]) / dot(normal, normal), normal);
    return tensor;
}

void Discretization::find_faces(Problems& problems) {
    across_.assign(mesh_->elements(), {-1, -1, -1, -1});
    std::uint64_t overlapping = mesh_->elements();
    parallel_for(
        device_, mesh_->elements(),
        [&](std::size_t e) {
            if (!conducts(e)) return;
            const auto own = mesh_->element(e);
            for (int corner = 0; corner < 2; ++corner) {  // every face has one of the first two corners
                for (const std::int32_t other : elements_at(own[corner])) {
                    unsigned shared = 0;
                    for (const std::int32_t node : mesh_->element(other)) {
                        for (int k = 0; k < 4; ++k) shared |= (own[k] == node ? 1U : 0U) << k;
                    }
                    if (std::popcount(shared) < 3 || static_cast<std::size_t>(other) == e) continue;
                    std::int32_t& neighbor = across_[e][std::countr_one(shared) % 4];
                    if (shared == 15 || (neighbor >= 0 && neighbor != other)) atomic_min(overlapping, e);
                    neighbor = other;
                }
            }
        },
        light_grain);
    if (overlapping == mesh_->elements()) return;
    problems.add("mesh.file",
                 "has overlapping tetrahedra: element {} (counting from 0), at {} mm, is repeated or shares one face "
                 "with two others.",
                 overlapping, format_point(mesh_->centroid(overlapping)));
}

void Discretization::number_unknowns(const Bounds& frame) {
    const bool volumes = scheme_ == Scheme::fv;
    const auto position = [&](std::size_t id) { return volumes ? mesh_->centroid(id) : mesh_->points[id]; };
    unknown_of_.assign(volumes ? mesh_->elements() : mesh_->points.size(), -1);
    const std::vector<std::int32_t> used = indices_where(
        device_, unknown_of_.size(), [&](std::size_t id) { return volumes ? conducts(id) : !elements_at(id).empty(); });
    const double side = std::ranges::max(frame.high - frame.low);
    auto order = tabulate(device_, used.size(), [&](std::size_t i) {
        return std::pair(morton_key(position(used[i]), frame.low, side), used[i]);
    });
    boost::sort::block_indirect_sort(order.begin(), order.end(), device_.threads());

    ids_.resize(order.size());
    positions_.resize(order.size());
    mass_.resize(order.size());
    regions_.resize(order.size());
    parallel_for(
        device_, order.size(),
        [&](std::size_t unknown) {
            const std::int32_t id = ids_[unknown] = order[unknown].second;
            unknown_of_[id] = static_cast<std::int32_t>(unknown);
            positions_[unknown] = position(id);
            regions_[unknown] = volumes ? element_region_[id] : region_at(id);
            for (const std::int32_t element : volumes ? std::span(&id, 1) : elements_at(id)) {
                mass_[unknown] += mesh_->measure(element) / (volumes ? 1 : mesh_->corners);
            }
        },
        light_grain);
    clumps_.resize((unknowns() + clump - 1) / clump);
    parallel_for(device_, clumps_.size(), [&](std::size_t i) {
        clumps_[i] = bounds_of(std::span(positions_).subspan(i * clump, std::min(clump, unknowns() - i * clump)));
    });
}

std::vector<std::int32_t> Discretization::numbers_in(const Discretization& other) const {
    return tabulate(device_, unknowns(), [&](std::size_t unknown) { return other.unknown_of()[ids_[unknown]]; });
}

std::vector<std::int32_t> Discretization::unknowns_in(const Bounds& box) const {
    const auto meets = [&](const Bounds& other) {
        return std::min(std::ranges::min(other.high - box.low), std::ranges::min(box.high - other.low)) >= 0;
    };
    return collect<std::int32_t>(device_, clumps_.size(), [&](std::size_t i, std::vector<std::int32_t>& found) {
        if (!meets(clumps_[i])) return;
        for (std::size_t unknown = i * clump; unknown < std::min((i + 1) * clump, unknowns()); ++unknown) {
            if (meets({positions_[unknown], positions_[unknown]})) found.push_back(static_cast<std::int32_t>(unknown));
        }
    });
}

double Discretization::distance_to(const Vec3& point) const {
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t first = 0; first < unknowns(); first += clump)
        least = std::min(least, norm(positions_[first] - point));
    for (std::size_t i = 0; i < clumps_.size(); ++i) {
        Vec3 nearest{};
        for (int axis = 0; axis < 3; ++axis)
            nearest[axis] = std::clamp(point[axis], clumps_[i].low[axis], clumps_[i].high[axis]);
        if (norm(nearest - point) >= least) continue;
        for (std::size_t unknown = i * clump; unknown < std::min((i + 1) * clump, unknowns()); ++unknown)
            least = std::min(least, norm(positions_[unknown] - point));
    }
    return least;
}

/// The region whose tag holds most of the node's mass; of equals, the higher tag.
std::uint16_t Discretization::region_at(std::size_t node) const {
    const std::int16_t first = element_region_[elements_at(node)[0]];
    if (std::ranges::all_of(elements_at(node), [&](std::int32_t e) { return element_region_[e] == first; }))
        return first;
    std::map<std::int32_t, std::pair<double, std::int16_t>> by_tag;
    for (const std::int32_t element : elements_at(node)) {
        auto& [mass, region] = by_tag[mesh_->tags[element]];
        mass += mesh_->measure(element);
        region = element_region_[element];
    }
    std::pair<double, std::int16_t> most{0, 0};
    for (const auto& [tag, share] : by_tag) {
        if (share.first >= most.first * (1 - 1e-6)) most = share;
    }
    return most.second;
}

/// By a union-find that threads share. A root only ever comes to point at a lower one, so no cycle can form.
std::size_t Discretization::count_pieces() const {
    std::vector<std::int32_t> parents(unknowns());
    std::iota(parents.begin(), parents.end(), 0);
    const auto parent = [&](std::int32_t at) { return std::atomic_ref(parents[at]); };
    const auto root = [&](std::int32_t at) {
        for (std::int32_t up = parent(at).load(); up != at; up = parent(at).load()) {
            const std::int32_t above = parent(up).load();
            if (above != up) parent(at).store(above, std::memory_order_relaxed);
            at = above;
        }
        return at;
    };
    const auto join = [&](std::size_t unknown) {
        auto own = static_cast<std::int32_t>(unknown);
        for_neighbors(unknown, [&](std::int32_t other) {
            if (std::cmp_greater_equal(other, unknown)) return;
            while ((own = root(own)) != (other = root(other))) {
                std::int32_t higher = std::max(own, other);
                parent(higher).compare_exchange_strong(higher, std::min(own, other));
            }
        });
    };
    parallel_for(device_, unknowns(), join, light_grain);
    return parallel_sum(device_, unknowns(),
                        [&](std::size_t i) -> std::size_t { return std::cmp_equal(parents[i], i) ? 1 : 0; });
}

}  // namespace vivace::cardiac
