#pragma once

#include "vivace/models/agents/setup/compilation.hpp"

namespace vivace::agents {

/// The values that each behavior can take: by a type's base value, its rules and its plug-in, or a file of cells.
class BehaviorRanges {
public:
    explicit BehaviorRanges(const Compilation& compilation) : model_(compilation.model) {
        for (const double base : model_.base) ranges_.push_back({base, base});
        for (const auto& [type, which, value] : compilation.reached) ranges_[model_.place_of(type, which)] += value;
        for (const Group& group : model_.groups) {
            const ListedCells& list = *group.list;
            for (std::size_t k = 0; k < list.behaviors.size(); ++k) {
                for (int type = 0; type < types(); ++type)
                    ranges_[model_.place_of(type, list.behaviors[k])] += list.ranges[k];
            }
        }
    }

    /// In a cell of one type. A file of cells counts for all types.
    double highest(int type, int which) const { return ranges_[model_.place_of(type, which)].high; }

    /// In any cell.
    Extent of(int which) const {
        Extent all;
        for (int type = 0; type < types(); ++type) all += ranges_[model_.place_of(type, which)];
        return all;
    }

    /// In any cell, and toward any type.
    Extent toward_any_type(behavior::OfType which) const {
        Extent all;
        for (int type = 0; type < types(); ++type) all += of(model_.vocabulary.number().of(which, type));
        return all;
    }

private:
    int types() const { return model_.vocabulary.number().types; }

    const CompiledModel& model_;
    std::vector<Extent> ranges_;  // by type, then behavior
};

}  // namespace vivace::agents
