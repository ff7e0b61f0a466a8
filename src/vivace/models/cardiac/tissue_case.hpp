#pragma once

#include "vivace/engine/case.hpp"
#include "vivace/models/cardiac/monodomain.hpp"
#include "vivace/models/cardiac/tissue.hpp"

namespace vivace::cardiac {

/// A wave in tissue.
class TissueCase final : public Case, public TissueKeys {
public:
    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    // After prepare():
    const Tissue& tissue() const { return tissue_.value(); }
    const std::vector<std::vector<std::int32_t>>& probed_unknowns() const { return probed_; }
    /// Pre-paces the cells, if the case asks for that.
    Membranes membranes(const Context& context) const;

private:
    Mesh load_mesh(const Context& context, Plan& plan, Problems& problems);
    MemoryNeed memory_need(double elements, int corners, const Context& context) const;
    void find_sites(Log& log, Problems& problems);

    std::optional<Tissue> tissue_;
    std::vector<std::vector<std::int32_t>> stimulated_, probed_;
};

}  // namespace vivace::cardiac
