#include "vivace/models/agents/model.hpp"

#include "vivace/models/agents/benchmarks.hpp"
#include "vivace/models/agents/case.hpp"

namespace vivace::agents {

Model model() {
    return {
        "agents",
        "How a tissue of individual cells grows and organizes.",
        {{"simulate", "Follows cells that move, grow, divide, die and exchange substances.", make_case<AgentsCase>}},
        benchmarks()};
}

}  // namespace vivace::agents
