#pragma once

#include <map>

#include "vivace/engine/case/batch.hpp"
#include "vivace/study/workers/case_snapshot.hpp"

namespace vivace {

/// Gives the variants of a case one after another, and reads as few of them as it can. One that differs from an earlier
/// one only in numbers that the task lets be set in place (see Batchable) is that one, with the numbers set.
class VariantReader {
public:
    /// Of a variant that has just been read. It returns the warnings.
    using Prepare = std::function<std::vector<std::string>(LoadedCase& loaded)>;

    struct Variant {
        LoadedCase loaded;
        std::vector<std::string> warnings = {};
    };

    /// `common` are the settings of all variants, before their own of the `keys`.
    VariantReader(const CaseSnapshot& snapshot, Settings common, std::vector<std::string> keys, Prepare prepare);

    /// For a list with a value for each key. The variant is valid until the next call. Throws as CaseSnapshot::load().
    Variant& read(const Json& values);

private:
    struct Place {
        double* number;
        Key key;
    };
    struct Known {
        Variant variant;
        const Batchable* task = nullptr;
        std::map<std::size_t, Place> places = {};  ///< by the number of their key
    };

    static void find_places(const Slot& slot, const Key& key, const std::string& path,
                            const std::function<void(const std::string&, Place)>& found);
    /// Returns false if one of the values cannot be.
    bool set_in_place(Known& known, const Json& values) const;
    Known load(const Json& values) const;
    /// The values that are not set in place, as text.
    std::string name_of(const Json& values) const;

    const CaseSnapshot& snapshot_;
    Settings common_;
    std::vector<std::string> keys_;
    Prepare prepare_;
    std::vector<bool> in_place_;  // of each key, once a variant has been read
    std::map<std::string, Known> known_;
};

}  // namespace vivace
