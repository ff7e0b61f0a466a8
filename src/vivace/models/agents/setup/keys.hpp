#pragma once

// The tables of a case, other than the cell types.

#include "vivace/engine/case/case.hpp"
#include "vivace/models/agents/state/space.hpp"

namespace vivace::agents {

/// Two or three coordinates; z is 0 where it is left out.
Vec3 point_of(const std::vector<double>& coordinates);

struct DomainKeys {
    std::vector<double> min, max;
    double voxel = 20;
    std::optional<int> dimensions;
    std::optional<double> thickness;
    Bounds bounds = Bounds::wall;
    bool soft_wall = false;
    std::optional<Int3> boxes;
    Space space{};

    void declare(Keys& keys);
    void check(Problems& problems);
};

struct TimeKeys {
    double end = 0, step = 0.1;
    std::optional<double> diffusion_step, phenotype_step;
    bool step_is_stated = false;

    void declare(Keys& keys);
    void check(Problems& problems);
};

/// How often `part` goes into `whole`, or 0 if that is no whole number.
int multiple_of(double whole, double part);

/// The largest number up to `most` that goes into `whole`, and at least 1.
int largest_divisor(int whole, double most);

/// The release of PhysiCell that an imported case follows where they differ. 1.13 stands for all before 1.14.
enum class Conventions { physicell_1_14, physicell_1_13 };
inline const std::vector<std::string> convention_names{"physicell-1.14", "physicell-1.13"};

/// Of an event at the rate k within a step: k dt, or what the rates give in continuous time.
enum class Chances { linear, exponential };

enum class Solver { implicit, lod, explicit_ };

struct DirichletKeys {
    static constexpr std::array face_names{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    std::optional<double> all;
    std::array<std::optional<double>, 6> faces;
    std::optional<std::string> drug;
    std::optional<double> per_micromolar;

    void declare(Keys& keys);
    std::optional<double> on(int face) const;
};

struct SubstanceKeys {
    double diffusion = 0, decay = 0, initial = 0;
    std::string unit;
    DirichletKeys dirichlet;
    Solver solver = Solver::implicit;
    std::optional<double> step;

    void declare(Keys& keys);
};

struct BallKeys {
    double radius = 0;
    std::optional<double> spacing;
    std::optional<std::int64_t> count;
    std::vector<double> center{0, 0, 0};
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct LatticeKeys {
    enum class Disorder { random, residues };
    std::vector<int> count;
    double spacing = 0, jitter = 0;
    Disorder disorder = Disorder::random;
    std::vector<double> center{0, 0, 0};
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct RandomBoxKeys {
    std::int64_t count = 0;
    std::optional<std::vector<double>> min, max;
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

/// A [[cells]] table.
struct GroupKeys {
    std::optional<std::string> type;
    std::optional<std::filesystem::path> file;
    std::optional<BallKeys> ball;
    std::optional<LatticeKeys> lattice;
    std::optional<RandomBoxKeys> random_box;
    std::optional<std::vector<std::vector<double>>> points;
    std::optional<double> volume, diameter;

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct NumericsKeys {
    std::optional<double> tolerance;
    bool rules_first = false;
    std::optional<Chances> chances;
    void declare(Keys& keys);
};

struct AgentsOutput : TimedOutput {
    enum class Snapshots { all, some, last, none };
    std::optional<std::vector<std::string>> substances;
    std::optional<Snapshots> cells;

    AgentsOutput() : TimedOutput("min", {}, {}) {}
    void declare(Keys& keys);

    /// About what a cell takes in a table and in cells.vtkhdf.
    static constexpr double cell_bytes = 180;
    /// Whether every cell is written at the output with this number, when there are so many.
    bool writes_cells(std::size_t output, double count) const;
};

}  // namespace vivace::agents
