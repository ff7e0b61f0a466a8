#pragma once

#include "vivace/models/cardiac/setup/units.hpp"
#include "vivace/models/cardiac/tasks/cell/case.hpp"

namespace vivace::cardiac {

/// One cell's duration against its rest, with a cell for each interval.
struct RestitutionCase final : SingleCellCase {
    enum class Kind { s1s2, dynamic };
    struct Protocol : Pulses {
        Protocol() : Pulses{52, 1, 0, 1000, 20} {}
        Kind kind = Kind::s1s2;
        double longest = 1000, shortest = 200, step = 10;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    Protocol protocol;
    Output output;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

private:
    void declare_pulses(Keys& keys) override;
};

}  // namespace vivace::cardiac
