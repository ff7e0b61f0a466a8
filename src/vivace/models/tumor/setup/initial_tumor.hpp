#pragma once

// The tumor at time 0: boxes, balls, and a segmented scan or a table of cells.

#include "vivace/engine/context.hpp"
#include "vivace/models/tumor/equations/constants.hpp"
#include "vivace/models/tumor/grid/domain.hpp"

namespace vivace::tumor {

struct Cuboid {
    std::vector<double> center, half;
    void declare(Keys& keys);
};

struct Ball {
    std::vector<double> center;
    double radius = 0;
    void declare(Keys& keys);
};

struct Labels {
    std::vector<int> viable, dead;
    void declare(Keys& keys);
};

/// An [[initial]] table.
struct Region {
    std::optional<Cuboid> box;
    std::optional<Ball> ball;
    std::optional<std::filesystem::path> image, cells;
    std::optional<Labels> labels;
    double dead = 0, vessels = 0;

    bool is_mask() const { return image || cells; }

    void declare(Keys& keys);
    void check(Problems& problems) const;

    // Of a box or a ball.
    Vec3 center() const;
    /// Half its length along each axis.
    Vec3 half() const;
    /// To its surface; negative within.
    double distance(const Vec3& point) const;
    /// Of all points whose distance is below `offset`.
    double volume(double offset) const;
};

class InitialTumor {
public:
    /// Each between 0 and 1.
    struct Shares {
        double tumor = 0;    ///< of the space that the matrix leaves
        double dead = 0;     ///< of the tumor
        double vessels = 1;  ///< of the host's density
    };

    InitialTumor() = default;
    /// Reads the image, if there is one, and centers the grid on its tumor.
    InitialTumor(const std::vector<Region>& regions, const Constants& constants, Domain& grid, Log& log,
                 Problems& problems);

    /// Shifts the edges until the tumor on the grid has the regions' volume, which smoothing has changed. Collective.
    void match_volume(const Domain& grid, const Context& context);

    Shares at(const Vec3& point) const;
    /// How far a point lies beyond all tumor and the tail of its edge; negative within.
    double clearance(const Vec3& point) const;
    /// Of the first region: radii and profiles are measured from it.
    const Vec3& center() const { return center_; }
    /// The size and placement of the image, without its values.
    const std::optional<Image>& scan() const { return scan_; }

private:
    void read_image(const Region& region, const std::string& key, Domain& grid, Log& log, Problems& problems);
    /// `dead_shares`, if there are any, stand in for the dead labels.
    void adopt(Image scan, const Labels& labels, const std::vector<float>& dead_shares, Domain& grid,
               Problems& problems);
    /// To a region's edge, which is shifted.
    double distance(const Region& region, const Vec3& point) const;
    double distance_in_image(const Vec3& point) const;
    double shift_of_shape(const Region& region) const;
    void match_image(const Domain& grid, const Context& context);
    void match_overlaps(const Domain& grid, const Context& context);
    /// By how much to lengthen these distances of a rank's voxels, so that all ranks' hold so many voxels of tumor.
    double matching_shift(const std::vector<float>& distances, double voxels, double reach,
                          const Context& context) const;
    double inside(double distance) const { return (1 - std::tanh(steepness_ * distance)) / 2; }

    std::vector<Region> regions_;
    std::vector<double> shifts_;  // of their edges, inward
    double steepness_ = 0;
    Vec3 center_{};
    std::optional<Image> scan_;
    Image distance_, dead_;  // around the image's tumor, placed in the grid's own coordinates
    double volume_ = 0;
};

}  // namespace vivace::tumor
