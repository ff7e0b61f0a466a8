#pragma once

// The tumor at time 0: boxes, balls, and a segmented scan or a table of cells.

#include "vivace/models/tumor/setup/placed_mask.hpp"

namespace vivace::tumor {

class InitialTumor {
public:
    /// Each between 0 and 1.
    struct Shares {
        double tumor = 0;    ///< of the space that the matrix leaves
        double dead = 0;     ///< of the tumor
        double vessels = 0;  ///< the density within the tumor, over the host's
    };

    /// Reads the image, if there is one, and centers the grid on its tumor. Cells fill `cell_share` of a tumor's
    /// volume. Throws InputError. Collective.
    InitialTumor(const std::vector<Region>& regions, DiffuseEdge edge, double cell_share, Domain& grid,
                 const Context& context, Problems& problems);

    /// Shifts the edges until the tumor on the grid has the regions' volume, which smoothing has changed. Collective.
    void match_volume(const Domain& grid, const Context& context);

    Shares at(const Vec3& point) const;
    /// How far a point lies beyond all tumor and the tail of its edge; negative within.
    double clearance(const Vec3& point) const;
    /// Of the first region: radii and profiles are measured from it.
    const Vec3& center() const { return center_; }
    /// The size and placement of the image, without its values; null if there is none.
    const Image* scan() const { return mask_ ? &mask_->scan : nullptr; }

private:
    void load_mask(const Region& region, const std::string& key, Domain& grid, const Context& context,
                   Problems& problems);
    /// To a region's edge, which is shifted.
    double distance(const Region& region, const Vec3& point) const;
    double shift_of_shape(const Region& region) const;
    /// All that the shifts depend on, as a key of shared_input().
    Json geometry(Domain grid) const;
    void match_image(const Domain& grid, const Context& context);
    void match_overlaps(const Domain& grid, const Context& context);
    /// By how much to lengthen these distances of a rank's voxels, so that all ranks' hold so many voxels of tumor.
    double matching_shift(const std::vector<float>& distances, double voxels, double reach,
                          const Context& context) const;

    std::vector<Region> regions_;
    std::vector<double> shifts_;  // of their edges, inward
    DiffuseEdge edge_;
    Vec3 center_{};
    std::shared_ptr<const TumorMask> mask_;
    std::shared_ptr<const PlacedMask> placed_;
    double mask_volume_ = 0;  // with the matrix
};

}  // namespace vivace::tumor
