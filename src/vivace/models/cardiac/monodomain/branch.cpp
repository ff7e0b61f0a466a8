#include "vivace/models/cardiac/monodomain/branch.hpp"

#include "vivace/models/cardiac/monodomain/shared_matrix_pass.hpp"
#include "vivace/models/cardiac/monodomain/stepper.hpp"

namespace vivace::cardiac {
namespace {

static_assert(Branch::most_together == SharedMatrixPass<Diffuse<float>>::most);

/// Runs a kernel of each tissue's over all rows, on one read of the matrix.
template <class Real, class Make> void sweep_together(const std::vector<Stepper<Real>*>& tissues, const Make& make) {
    if (tissues.empty()) return;
    Diffusion<Real>& diffusion = tissues[0]->diffusion();
    if (tissues.size() == 1) return diffusion.sweep(tissues[0]->multirate().field(), make(*tissues[0]));
    SharedMatrixPass<decltype(make(*tissues[0]))> pass{};
    for (Stepper<Real>* each : tissues) pass.kernels.at(pass.count++) = make(*each);
    for_each(diffusion.device(), diffusion.rows().size(), pass);
}

/// Without macro-steps, the matrix is shared in every sub-step of diffusion.
template <class Real> void diffuse_together(const std::vector<Stepper<Real>*>& tissues) {
    for (int substep = 0; substep < tissues[0]->substeps(); ++substep) {
        sweep_together(tissues, [](Stepper<Real>& each) {
            return Diffuse<Real>{.matrix = each.diffusion().view(),
                                 .from = each.multirate().field().view(),
                                 .to = each.multirate().scratch().view()};
        });
        for (Stepper<Real>* each : tissues) each->multirate().swap_fields();
    }
    for (Stepper<Real>* each : tissues) each->mark_diffused();
}

template <class Real> void advance_in_lockstep(const std::vector<Stepper<Real>*>& tissues, double until) {
    for (Stepper<Real>* each : tissues) each->resume();
    std::vector<Stepper<Real>*> beginning;  // a macro-step
    for (std::int64_t left = tissues[0]->steps_toward(until, tissues.size()); left > 0; --left) {
        beginning.clear();
        for (Stepper<Real>* each : tissues) {
            if (each->step_cells()) beginning.push_back(each);
        }
        sweep_together(beginning, [](Stepper<Real>& each) { return each.macro_step(); });
        for (Stepper<Real>* each : beginning) each->multirate().begin_macro_step();
        if (tissues.size() > 1 && !tissues[0]->multirate().is_on()) diffuse_together(tissues);
    }
    for (Stepper<Real>* each : tissues) each->pause();
}

}  // namespace

Branch::Branch(const DiffusionOperator& diffusion, MonodomainProblem problem, const Context& context)
    : stepper_(make_stepper(diffusion, std::move(problem), context.alone())) {}

Branch::Branch(const Branch& original) {
    const auto copy = [&]<class Own>(const std::unique_ptr<Own>& stepper) {
        stepper_ = std::make_unique<Own>(*stepper);
    };
    std::visit(copy, original.stepper_);
}

Branch::Branch(Branch&& other) noexcept = default;
Branch& Branch::operator=(Branch&& other) noexcept = default;
Branch::~Branch() = default;

Monodomain& Branch::tissue() {
    return std::visit([](const auto& stepper) -> Monodomain& { return *stepper; }, stepper_);
}

const Monodomain& Branch::tissue() const {
    return std::visit([](const auto& stepper) -> const Monodomain& { return *stepper; }, stepper_);
}

void Branch::set_pulses(std::size_t stimulus, const Pulses& pulses) {
    std::visit([&](const auto& stepper) { stepper->set_pulses(stimulus, pulses); }, stepper_);
}

void Branch::restart_count(int beats) {
    std::visit([&](const auto& stepper) { stepper->restart_count(beats); }, stepper_);
}

void Branch::list(Archive& archive, const std::string& table, std::int64_t step) {
    std::visit([&](const auto& stepper) { stepper->list(archive, table, step); }, stepper_);
}

void Branch::advance_together(std::span<Branch> branches, double until) {
    const auto in_precision = [&]<class Own>(const std::unique_ptr<Own>& /*first*/) {
        std::vector<Own*> tissues;
        tissues.reserve(branches.size());
        for (Branch& branch : branches) tissues.push_back(std::get<std::unique_ptr<Own>>(branch.stepper_).get());
        advance_in_lockstep(tissues, until);
    };
    std::visit(in_precision, branches.front().stepper_);
}

}  // namespace vivace::cardiac
