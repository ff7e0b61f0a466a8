#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/setup/units.hpp"
#include "vivace/models/cardiac/tasks/varp/setup.hpp"

namespace vivace::cardiac {

/// The virtual pacing study: can premature beats start re-entry?
class VarpCase final : public Case {
public:
    void declare(Keys& keys) override { keys_.declare(keys); }
    void check(Problems& problems) override { keys_.settle(accuracy, problems); }
    void migrate_stored(Json& stored) const override { migrate_numerics(stored); }
    const Output& output_keys() const override { return keys_.output; }
    ResultUnits units() const override { return result_units(*keys_.first_cell().model); }
    bool gains_from_gpu() const override { return is_worth_a_gpu(keys_, HUGE_VAL); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    /// After prepare().
    const VarpSetup& setup() const { return setup_.value(); }

private:
    VarpKeys keys_;
    std::optional<VarpSetup> setup_;
};

}  // namespace vivace::cardiac
