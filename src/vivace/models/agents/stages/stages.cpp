#include "vivace/models/agents/stages/stages.hpp"

#include "vivace/models/agents/stages/contacts.hpp"
#include "vivace/models/agents/stages/division.hpp"
#include "vivace/models/agents/stages/exchange.hpp"
#include "vivace/models/agents/stages/forces.hpp"
#include "vivace/models/agents/stages/motion.hpp"
#include "vivace/models/agents/stages/neighbors.hpp"
#include "vivace/models/agents/stages/phenotype.hpp"
#include "vivace/models/agents/stages/plugins.hpp"
#include "vivace/models/agents/stages/substances.hpp"

namespace vivace::agents {

StageList all_stages() {
    static constexpr std::array stages{
        stage<NeighborsBeforePhenotype>(),
        stage<SubstancesBeforeCells>(),
        stage<PluginsStage>(),
        stage<PhenotypeStage>(),
        stage<DivisionStage>(),
        stage<NeighborsBeforeMechanics>(),
        stage<ForcesStage>(),
        stage<ContactsStage>(),  // this and other terms of the force come between the pair forces and the motion
        stage<MotionStage>(),
        stage<ExchangeStage>(),
        stage<SubstancesAfterCells>(),
    };
    return stages;
}

}  // namespace vivace::agents
