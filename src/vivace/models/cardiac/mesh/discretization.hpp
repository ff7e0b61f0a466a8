#pragma once

#include <utility>

#include "vivace/engine/context.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

/// A symmetric 3 x 3 matrix, by rows.
struct Tensor : std::array<Vec3, 3> {
    Vec3 operator*(const Vec3& v) const { return {{dot((*this)[0], v), dot((*this)[1], v), dot((*this)[2], v)}}; }
    void add_outer(double weight, const Vec3& v) {
        for (int row = 0; row < 3; ++row) (*this)[row] += (weight * v[row]) * v;
    }
};

/// A mesh with its regions, and the unknowns that the scheme puts on its conducting part: one in each tetrahedron,
/// or one at each node. Unknowns are numbered along a space-filling curve, the same on every rank.
class Discretization {
public:
    /// The mesh is in mm. Throws InputError where the keys and the mesh do not fit.
    Discretization(Mesh mesh, const SubstrateKeys& keys, Device device, Problems& problems);

    const Mesh& mesh() const { return mesh_; }
    Scheme scheme() const { return scheme_; }
    bool conducts(std::size_t element) const { return element_region_[element] >= 0; }
    bool is_in_region(std::size_t element, std::size_t region) const {
        return std::cmp_equal(element_region_[element], region);
    }
    /// Not normalized; nothing if the tissue has none.
    std::optional<Vec3> fiber(std::size_t element) const;
    std::optional<Vec3> sheet(std::size_t element) const;
    Tensor diffusivity(std::size_t element) const;
    /// For a region that asks for a velocity: along, across and normal. It has none until then.
    void set_diffusivity(std::size_t region, const Vec3& diffusivity) { diffusivities_.at(region) = diffusivity; }
    /// 0 for a region that has no conducting element.
    double mean_edge(std::size_t region) const { return region_edge_.at(region); }

    std::size_t unknowns() const { return ids_.size(); }
    /// Each unknown's element or node, in the user's numbering.
    const std::vector<std::int32_t>& ids() const { return ids_; }
    /// The other way around; -1 where there is none.
    const std::vector<std::int32_t>& unknown_of() const { return unknown_of_; }
    const std::vector<Vec3>& positions() const { return positions_; }
    const std::vector<double>& mass() const { return mass_; }  ///< a length, area or volume
    const std::vector<std::uint16_t>& regions() const { return regions_; }

    /// The conducting elements that have this node.
    std::span<const std::int32_t> elements_at(std::size_t node) const {
        return {incident_.data() + incident_start_[node], incident_.data() + incident_start_[node + 1]};
    }
    /// In a volume, the conducting element across the face opposite each corner; -1 on the surface.
    const std::array<std::int32_t, 4>& across(std::size_t element) const { return across_[element]; }

    /// Calls `visit(unknown)` for the nearest neighbors, some more than once.
    template <class Visit> void for_neighbors(std::size_t unknown, const Visit& visit) const {
        if (scheme_ == Scheme::fv) {
            for (const std::int32_t element : across(ids_[unknown])) {
                if (element >= 0) visit(unknown_of_[element]);
            }
            return;
        }
        for (const std::int32_t element : elements_at(ids_[unknown])) {
            for (const std::int32_t node : mesh_.element(element)) visit(unknown_of_[node]);
        }
    }

    double mean_edge() const { return mean_edge_; }
    /// Says what is suspect: the unit, the resolution, elements without fibers, pieces that do not touch.
    void warn(const SubstrateKeys& keys, Log& log) const;

private:
    void assign_regions(const SubstrateKeys& keys, Problems& problems);
    void find_incidence();
    void find_faces(Device device, Problems& problems);
    void number_unknowns(Device device);
    std::uint16_t region_at(std::size_t node) const;
    std::size_t count_pieces() const;

    Mesh mesh_;
    Scheme scheme_;
    std::optional<Vec3> fiber_, sheet_;
    std::vector<Vec3> diffusivities_;  // of each region: along, across, normal
    std::vector<std::int16_t> element_region_;
    std::vector<std::int32_t> incident_start_, incident_;
    std::vector<std::array<std::int32_t, 4>> across_;

    std::vector<std::int32_t> ids_, unknown_of_;
    std::vector<Vec3> positions_;
    std::vector<double> mass_;
    std::vector<std::uint16_t> regions_;

    double mean_edge_ = 0;
    std::vector<double> region_edge_;  // 0 for a region that does not conduct
    std::size_t without_fiber_ = 0;
};

}  // namespace vivace::cardiac
