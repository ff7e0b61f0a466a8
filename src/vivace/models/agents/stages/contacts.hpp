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
        make_room(is_chosen_, tissue.device(), tissue.rows());
        const Contacts contacts{.tissue = tissue.view(),
                                .neighbor_list = tissue.neighbors().view(),
                                .dt = model.dt,
                                .prey = {prey_.view()},
                                .eater = {eater_.view()},
                                .is_chosen = tissue.has_ghosts() ? View<std::uint8_t>() : is_chosen_.view()};
        const Appender<std::int32_t> actors = no_actors_yet(tissue);
        const auto spring = static_cast<float>(model.law == Law::quadratic ? model.parameters->attack_spring : 0);
        Neighbors& neighbors = tissue.neighbors();
        run_round(tissue, {contacts.prey, contacts.tissue.cells.target}, ClearContacts{contacts, actors},
                  ChooseContacts{contacts, actors});
        run_round(tissue, {contacts.eater}, ReceiveContacts{contacts, neighbors.forces(), spring});
        run_round(tissue, {}, ResolveContacts{contacts},
                  ShowMeals{contacts, neighbors.bodies(), neighbors.anchors(), neighbors.traits()});
    }

private:
    Appender<std::int32_t> no_actors_yet(Tissue& tissue) {
        if (!tissue.device().is_gpu()) return {};
        make_room(actors_, tissue.device(), tissue.cells().size());
        make_room(actor_count_, tissue.device(), 1);
        actor_count_.zero();
        return {.items = actors_.view(),
                .count = actor_count_.view().data(),
                .room = static_cast<std::int64_t>(actors_.size())};
    }

    /// Launches kernels, and gives the ghosts the links that they have written.
    template <class... Kernels>
    static void run_round(Tissue& tissue, std::initializer_list<Link> written, const Kernels&... kernels) {
        {
            const Timer timer = tissue.time(Timing::contacts);
            (for_each(tissue.device(), tissue.cells().size(), kernels), ...);
        }
        if (!tissue.has_ghosts()) return;
        const Timer timer = tissue.time(Timing::halo);
        for (const Link& link : written) tissue.exchange().refresh(link.partner, tissue.cells().size());
    }

    Buffer<std::uint64_t> prey_, eater_;
    Buffer<std::uint8_t> is_chosen_;
    Buffer<std::int32_t> actors_;
    Buffer<std::int64_t> actor_count_;
};

}  // namespace vivace::agents
