#pragma once

#include <memory>
#include <utility>

#include "vivace/core/read_keys.hpp"
#include "vivace/device/device.hpp"
#include "vivace/io/mesh.hpp"
#include "vivace/models/cardiac/mesh/tensor.hpp"
#include "vivace/numerics/sparse/groups.hpp"

namespace vivace::cardiac {

/// Cell-centered finite volumes, or linear finite elements with a lumped mass.
enum class Scheme { fv, fem };

/// The elements of one region: those with these tags, or without any, all that no other region has.
struct RegionTags {
    std::vector<int> tags = {};
    bool conducts = true;
};

/// All that the unknowns depend on, beside the mesh.
struct TissueLayout {
    Scheme scheme;
    std::vector<RegionTags> regions = std::vector<RegionTags>(1);
    std::optional<Vec3> fiber = {}, sheet = {};  ///< for all elements, in place of the mesh's own
    bool allows_absent_tags = false;
    bool finds_faces = true;                     ///< which across() and the finite volumes need
    std::optional<Bounds> frame = {};            ///< of the space-filling curve, if not around the mesh's own nodes
    std::span<const std::int32_t> ablated = {};  ///< elements that do not conduct, whatever their region
};

/// How a rank's part of a tissue lies in the whole. The part has the rank's own unknowns and all that their rows read,
/// in the order that they have in the whole, so those rows come out the same to the bit.
struct PlaceInWhole {
    // For each of the part's unknowns:
    std::vector<std::int32_t> ids, numbers, owners;  ///< the user's numbering, the whole's, and its rank
    std::size_t unknowns, places;
    double mass;
};

/// Of each region, in mm^2/ms: along the fibers, across them in the sheet, and normal to the sheet.
using Diffusivities = std::vector<Vec3>;

/// A mesh with its regions, and the unknowns that the scheme puts on its conducting part: one in each tetrahedron,
/// or one at each node. Unknowns are numbered along a space-filling curve, the same on every rank.
class Discretization {
public:
    /// The mesh is in mm. Throws InputError where the layout and the mesh do not fit.
    Discretization(std::shared_ptr<const Mesh> mesh, const TissueLayout& layout, Device device, Problems& problems);

    const Mesh& mesh() const { return *mesh_; }
    const std::shared_ptr<const Mesh>& shared_mesh() const { return mesh_; }
    /// The host's threads that made it.
    Device device() const { return device_; }
    Scheme scheme() const { return scheme_; }
    bool conducts(std::size_t element) const { return element_region_[element] >= 0; }
    bool is_in_region(std::size_t element, std::size_t region) const {
        return std::cmp_equal(element_region_[element], region);
    }
    bool has_fibers() const { return fiber_ || !mesh_->fibers.empty(); }
    bool has_sheets() const { return sheet_ || (!fiber_ && !mesh_->sheets.empty()); }
    /// Not normalized; nothing if the tissue has none.
    std::optional<Vec3> fiber(std::size_t element) const;
    std::optional<Vec3> sheet(std::size_t element) const;
    /// Of an element that conducts.
    Tensor diffusivity(std::size_t element, const Diffusivities& diffusivities) const;
    /// Whether its region has no diffusivity at all, so that its cells live on uncoupled.
    bool insulates(std::size_t element, const Diffusivities& diffusivities) const {
        return diffusivities[element_region_[element]] == Vec3{};
    }
    /// 0 for a region that has no conducting element.
    double mean_edge(std::size_t region) const { return region_edge_.at(region); }

    /// Says that the mesh is only part of the user's.
    void set_place(PlaceInWhole place) { place_ = std::move(place); }
    const std::optional<PlaceInWhole>& place() const { return place_; }
    /// Of the user's whole mesh: each unknown's element or node there, how many of those it has, and its totals.
    const std::vector<std::int32_t>& user_ids() const { return place_ ? place_->ids : ids_; }
    std::size_t user_places() const { return place_ ? place_->places : unknown_of_.size(); }
    std::size_t total_unknowns() const { return place_ ? place_->unknowns : unknowns(); }
    double total_mass() const { return place_ ? place_->mass : total_mass_; }

    std::size_t unknowns() const { return ids_.size(); }
    /// Each unknown's element or node in mesh().
    const std::vector<std::int32_t>& ids() const { return ids_; }
    /// The other way around; -1 where there is none.
    const std::vector<std::int32_t>& unknown_of() const { return unknown_of_; }
    /// Each unknown's number in another tissue on the same mesh; -1 where that has none.
    std::vector<std::int32_t> numbers_in(const Discretization& other) const;
    const std::vector<Vec3>& positions() const { return positions_; }
    const std::vector<double>& mass() const { return mass_; }  ///< a length, area or volume
    const std::vector<std::uint16_t>& regions() const { return regions_; }

    /// The unknowns in a box, its faces included, in ascending order.
    std::vector<std::int32_t> unknowns_in(const Bounds& box) const;
    /// From a point to the nearest unknown.
    double distance_to(const Vec3& point) const;

    /// The conducting elements that have this node.
    std::span<const std::int32_t> elements_at(std::size_t node) const { return incident_[node]; }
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
            for (const std::int32_t node : mesh_->element(element)) visit(unknown_of_[node]);
        }
    }

    double mean_edge() const { return mean_edge_; }
    /// The elements that a zero fiber marks as a bath.
    std::size_t without_fiber() const { return without_fiber_; }
    /// The parts of the conducting tissue between which no wave can pass.
    std::size_t count_pieces() const;

private:
    static constexpr std::size_t clump = 1024;
    void assign_regions(const TissueLayout& layout, Problems& problems);
    void measure_regions(std::size_t regions);
    void find_faces(Problems& problems);
    void number_unknowns(const Bounds& frame);
    std::uint16_t region_at(std::size_t node) const;

    Device device_;
    std::shared_ptr<const Mesh> mesh_;
    Scheme scheme_;
    std::optional<Vec3> fiber_, sheet_;
    std::vector<std::int16_t> element_region_;
    Groups<std::int32_t> incident_;
    std::vector<std::array<std::int32_t, 4>> across_;

    std::vector<std::int32_t> ids_, unknown_of_;
    std::vector<Vec3> positions_;
    std::vector<Bounds> clumps_;  // around each run of `clump` unknowns
    std::vector<double> mass_;
    std::vector<std::uint16_t> regions_;

    std::optional<PlaceInWhole> place_;
    double mean_edge_ = 0, total_mass_ = 0;
    std::vector<double> region_edge_;  // 0 for a region that does not conduct
    std::size_t without_fiber_ = 0;
};

}  // namespace vivace::cardiac
