#pragma once

#include "vivace/models/cardiac/monodomain/monodomain.hpp"

namespace vivace::cardiac {

template <class Real> class Stepper;

/// One of several futures of a tissue that lies whole on one rank, for a protocol that tries them all. A copy goes on
/// by itself on the same device, and shares the matrix.
class Branch {
public:
    static constexpr int most_together = 4;

    /// The tissue in its initial state.
    Branch(const DiffusionOperator& diffusion, MonodomainProblem problem, const Context& context);
    Branch(const Branch& original);
    Branch(Branch&& other) noexcept;
    Branch& operator=(Branch&& other) noexcept;
    ~Branch();

    Monodomain& tissue();
    const Monodomain& tissue() const;

    /// Replaces a stimulus's pulses, while neither the old nor the new ones act.
    void set_pulses(std::size_t stimulus, const Pulses& pulses);
    /// As in BeatMaps.
    void restart_count(int beats);
    /// Like the tissue's state(), under another table's name. The step is the caller's to keep.
    void list(Archive& archive, const std::string& table, std::int64_t step);

    /// Advances copies of one tissue that are at the same step, on one read of the matrix. Each gets the bits that it
    /// would alone.
    static void advance_together(std::span<Branch> branches, double until);

private:
    std::variant<std::unique_ptr<Stepper<float>>, std::unique_ptr<Stepper<double>>> stepper_;
};

}  // namespace vivace::cardiac
