#pragma once

#include "vivace/engine/case/batch.hpp"
#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

/// The runs of a sweep, as a population for each kind that can share a kernel.
class CellBatch final : public RunBatch {
public:
    /// The variant is a CellCase that takes the adaptive step.
    void add(const Case& variant) override;
    std::vector<VariantResult> run(const Context& context, bool with_traces) override;

    static Batchable::Sizes sizes_for(const PacedCellKeys& keys);

private:
    struct Group {
        AdaptiveStepping stepping;
        int beats;
        std::vector<Population::Member> members = {};
        std::vector<std::size_t> places = {};  ///< among all variants
    };
    using Likeness = std::tuple<std::string, int, Precision, double, double, double, double>;

    std::map<Likeness, Group> groups_;
    std::size_t count_ = 0;
};

}  // namespace vivace::cardiac
