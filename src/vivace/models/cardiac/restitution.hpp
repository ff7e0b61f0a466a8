#pragma once

#include "vivace/models/cardiac/cell_case.hpp"

namespace vivace::cardiac {

/// One cell's duration against its rest, with a cell for each interval.
struct RestitutionCase final : Case {
    enum class Kind { s1s2, dynamic };
    struct Protocol : Pulses {
        Protocol() : Pulses{52, 1, 0, 1000, 20} {}
        Kind kind = Kind::s1s2;
        double longest = 1000, shortest = 200, step = 10;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    CellCase::Time time;
    Cell cell;
    Medication medication;
    Protocol protocol;
    Thresholds thresholds;
    CellNumerics numerics;
    Output output;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    bool gains_from_gpu() const override { return false; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;
};

}  // namespace vivace::cardiac
