#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/setup/units.hpp"
#include "vivace/models/cardiac/tasks/tissue/setup.hpp"

namespace vivace::cardiac {

/// A wave in tissue.
class TissueCase final : public Case {
public:
    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    void migrate_stored(Json& stored) const override { migrate_numerics(stored); }
    const Output& output_keys() const override { return keys_.output; }
    ResultUnits units() const override { return result_units(*keys_.first_cell().model); }
    bool gains_from_gpu() const override { return is_worth_a_gpu(keys_, keys_.time.end / keys_.time.step); }
    Plan prepare(const Context& context, Problems& problems) override;
    /// Hands the set-up to the job, which frees the mesh as soon as it can.
    std::unique_ptr<Job> start(const Context& context) override;
    void follow(const Case& original) override;

    const TissueKeys& keys() const { return keys_; }
    /// Between prepare() and start().
    const TissueSetup& setup() const { return setup_.value(); }

private:
    bool may_be_changed(std::string_view key) const;

    TissueKeys keys_;
    bool follows_ = false;
    std::optional<TissueSetup> setup_;
};

}  // namespace vivace::cardiac
