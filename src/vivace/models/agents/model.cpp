#include "vivace/models/agents/model.hpp"

#include <nlohmann/json.hpp>

#include "vivace/models/agents/case.hpp"
#include "vivace/models/agents/physicell/import.hpp"

namespace vivace::agents {

Model model() {
    const auto from_physicell = [](const std::filesystem::path& file, const Json& /*wishes*/, Log& log) {
        return import_case(file, log);
    };
    return {"agents",
            "How a tissue of individual cells grows and organizes.",
            {{"simulate", "Follows cells that move, grow, divide, die and exchange substances.", make_case<AgentsCase>,
              /*revision=*/1}},
            {{".xml", from_physicell}}};
}

}  // namespace vivace::agents
