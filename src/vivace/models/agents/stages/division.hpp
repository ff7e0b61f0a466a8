#pragma once

#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Divides the cells that the phenotype has marked. If that would exhaust the memory, it pauses the step instead.
class DivisionStage final : public Stage {
public:
    explicit DivisionStage(const Tissue& tissue) : mothers_(tissue.device()) {}

    void run(Tissue& tissue) override;
    bool can_pause() const override { return true; }

private:
    /// Returns whether there was room.
    bool divide(Tissue& tissue);
    /// Why some rank has no room for its births, or nothing. Collective.
    std::string find_shortage(Tissue& tissue, std::size_t births);

    GrowingList<std::int32_t> mothers_;
    Buffer<Birth> births_;
    double rows_with_room_ = 0;
};

}  // namespace vivace::agents
