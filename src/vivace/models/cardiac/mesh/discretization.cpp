#include "vivace/models/cardiac/mesh/discretization.hpp"

#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>
#include <limits>
#include <numeric>
#include <set>

#include "vivace/core/text.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace::cardiac {
namespace {

constexpr std::size_t grain = 4096;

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
    : mesh_(std::move(mesh)), scheme_(layout.scheme), fiber_(layout.fiber), sheet_(layout.sheet) {
    if (scheme_ == Scheme::fv && mesh_->corners != 4) {
        problems.add("numerics.scheme", "= \"fv\" needs a volume of tetrahedra, but the mesh has {}. Use \"fem\".",
                     mesh_->element_kind());
    }
    assign_regions(layout, problems);
    problems.raise();
    find_incidence();
    if (mesh_->corners == 4 && layout.finds_faces) find_faces(device, problems);
    problems.raise();
    number_unknowns(device);
}

void Discretization::assign_regions(const TissueLayout& layout, Problems& problems) {
    const std::set<std::int32_t> tags(mesh_->tags.begin(), mesh_->tags.end());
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

    region_edge_.resize(layout.regions.size());
    std::vector<double> counts(layout.regions.size());
    for (std::size_t e = 0; e < mesh_->elements(); ++e) {
        const std::int16_t region = region_of_tag[mesh_->tags[e]];
        const bool bath = layout.regions[region].conducts && !fiber_ && !mesh_->fibers.empty() &&
                          mesh_->fibers[e] == Mesh::Direction{};
        without_fiber_ += bath ? 1 : 0;
        element_region_.push_back(layout.regions[region].conducts && !bath ? region : std::int16_t{-1});
        if (!conducts(e)) continue;
        region_edge_[region] += mesh_->mean_edge(e);
        ++counts[region];
    }
    const double conducting = std::reduce(counts.begin(), counts.end());
    if (conducting == 0)
        return problems.add("region", "leaves no element that conducts{}.",
                            without_fiber_ > 0 ? " and has a fiber" : "");
    mean_edge_ = std::reduce(region_edge_.begin(), region_edge_.end()) / conducting;
    for (std::size_t region = 0; region < counts.size(); ++region)
        region_edge_[region] /= std::max(counts[region], 1.0);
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

void Discretization::find_incidence() {
    const auto for_corners = [&](const auto& visit) {
        for (std::size_t e = 0; e < mesh_->elements(); ++e) {
            if (!conducts(e)) continue;
            for (const std::int32_t node : mesh_->element(e)) visit(node, static_cast<std::int32_t>(e));
        }
    };
    incident_start_.resize(mesh_->points.size() + 1);
    for_corners([&](std::int32_t node, std::int32_t) { ++incident_start_[node + 1]; });
    std::partial_sum(incident_start_.begin(), incident_start_.end(), incident_start_.begin());
    incident_.resize(incident_start_.back());
    std::vector<std::int32_t> next = incident_start_;
    for_corners([&](std::int32_t node, std::int32_t element) { incident_[next[node]++] = element; });
}

void Discretization::find_faces(Device device, Problems& problems) {
    across_.assign(mesh_->elements(), {-1, -1, -1, -1});
    std::uint64_t overlapping = mesh_->elements();
    parallel_for(
        device, mesh_->elements(),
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
        grain);
    if (overlapping == mesh_->elements()) return;
    problems.add("mesh.file",
                 "has overlapping tetrahedra: element {} (counting from 0), at {} mm, is repeated or shares one face "
                 "with two others.",
                 overlapping, format_point(mesh_->centroid(overlapping)));
}

void Discretization::number_unknowns(Device device) {
    const bool volumes = scheme_ == Scheme::fv;
    const auto position = [&](std::size_t id) { return volumes ? mesh_->centroid(id) : mesh_->points[id]; };
    unknown_of_.assign(volumes ? mesh_->elements() : mesh_->points.size(), -1);
    std::vector<std::pair<std::uint64_t, std::int32_t>> order;
    for (std::size_t id = 0; id < unknown_of_.size(); ++id) {
        if (volumes ? conducts(id) : !elements_at(id).empty()) order.emplace_back(0, static_cast<std::int32_t>(id));
    }
    const Bounds bounds = bounds_of(mesh_->points);
    const double side = std::ranges::max(bounds.high - bounds.low);
    parallel_for(
        device, order.size(),
        [&](std::size_t i) { order[i].first = morton_key(position(order[i].second), bounds.low, side); }, grain);
    boost::sort::block_indirect_sort(order.begin(), order.end(), device.threads());

    ids_.resize(order.size());
    positions_.resize(order.size());
    mass_.resize(order.size());
    regions_.resize(order.size());
    parallel_for(
        device, order.size(),
        [&](std::size_t unknown) {
            const std::int32_t id = ids_[unknown] = order[unknown].second;
            unknown_of_[id] = static_cast<std::int32_t>(unknown);
            positions_[unknown] = position(id);
            regions_[unknown] = volumes ? element_region_[id] : region_at(id);
            for (const std::int32_t element : volumes ? std::span(&id, 1) : elements_at(id)) {
                mass_[unknown] += mesh_->measure(element) / (volumes ? 1 : mesh_->corners);
            }
        },
        grain);
}

/// The region whose tag holds most of the node's mass; of equals, the higher tag.
std::uint16_t Discretization::region_at(std::size_t node) const {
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

std::size_t Discretization::count_pieces() const {
    std::size_t pieces = 0;
    std::vector<std::int32_t> parent(unknowns());
    const auto root = [&](std::int32_t at) {
        while (parent[at] != at) at = parent[at] = parent[parent[at]];
        return at;
    };
    for (std::int32_t unknown = 0; unknown < std::ssize(parent); ++unknown) {
        parent[unknown] = unknown;
        ++pieces;
        for_neighbors(unknown, [&](std::int32_t other) {
            if (other >= unknown || root(other) == root(unknown)) return;
            parent[std::max(root(other), root(unknown))] = std::min(root(other), root(unknown));
            --pieces;
        });
    }
    return pieces;
}

}  // namespace vivace::cardiac
