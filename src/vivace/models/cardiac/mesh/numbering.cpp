#include "vivace/models/cardiac/mesh/numbering.hpp"

namespace vivace::cardiac {

Numbering::Numbering(const Discretization& tissue, std::span<const std::int32_t> unknowns, const Communicator& ranks)
    : ranks_(ranks),
      device_(tissue.device()),
      on_(tissue.scheme() == Scheme::fv ? FieldInfo::On::cells : FieldInfo::On::points),
      rows_for_(ranks.size()) {
    const std::size_t count = tissue.user_places();
    const std::size_t share = (count + ranks.size() - 1) / ranks.size();
    own_ = run_of(std::min(share * ranks.rank(), count), std::min(share * (ranks.rank() + 1), count));
    const auto id_of = [&](std::size_t row) { return tissue.user_ids()[unknowns[row]]; };
    if (ranks.size() == 1) {
        arrivals_ = tabulate(device_, unknowns.size(), id_of);
        return;
    }
    for (std::int32_t row = 0; row < std::ssize(unknowns); ++row) rows_for_[id_of(row) / share].push_back(row);
    arrivals_ = deliver<std::int32_t>(id_of);
}

}  // namespace vivace::cardiac
