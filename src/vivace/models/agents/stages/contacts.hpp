#pragma once

#include "vivace/models/agents/mechanics/contacts.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Phagocytosis and attacks.
class ContactsStage final : public Stage {
public:
    static bool is_needed(const CompiledModel& model) { return model.contact_events; }

    void run(Tissue& tissue) override {
        const CompiledModel& model = tissue.model();
        make_room(prey_, tissue.device(), tissue.rows());
        make_room(eater_, tissue.device(), tissue.rows());
        const Contacts contacts{.tissue = tissue.view(),
                                .neighbor_list = tissue.neighbors().view(),
                                .dt = model.dt,
                                .prey = {prey_.view()},
                                .eater = {eater_.view()}};
        const auto spring = static_cast<float>(model.law == Law::quadratic ? model.parameters->attack_spring : 0);
        run_round(tissue, ChooseContacts{contacts}, {contacts.prey, contacts.tissue.cells.target});
        run_round(tissue, ReceiveContacts{contacts, tissue.neighbors().forces(), spring}, {contacts.eater});
        run_round(tissue, ResolveContacts{contacts}, {});
    }

private:
    /// Launches a kernel, and gives the ghosts the links that it has written.
    template <class Kernel>
    static void run_round(Tissue& tissue, const Kernel& kernel, std::initializer_list<Link> written) {
        {
            const Timer timer = tissue.time(Timing::contacts);
            for_each(tissue.device(), tissue.cells().size(), kernel);
        }
        const Timer timer = tissue.time(Timing::halo);
        for (const Link& link : written) tissue.exchange().refresh(link.partner, tissue.cells().size());
    }

    Buffer<std::uint64_t> prey_, eater_;
};

}  // namespace vivace::agents
