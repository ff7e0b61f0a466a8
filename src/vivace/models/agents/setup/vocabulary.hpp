#pragma once

#include <string>
#include <vector>

#include "vivace/core/json.hpp"
#include "vivace/models/agents/state/biology.hpp"

namespace vivace::agents {

/// The names of a case's types, signals and behaviors, which are PhysiCell's. Letter case and repeated blanks are free.
/// For an unknown name the look-ups throw InputError, with the end of a sentence.
class Vocabulary {
public:
    Vocabulary() = default;
    /// PhysiCell `before_1_14` meant an attack's damage by "damage rate".
    Vocabulary(std::vector<std::string> substances, std::vector<std::string> types, std::vector<std::string> customs,
               bool before_1_14);

    const Numbering& number() const { return number_; }
    const std::vector<std::string>& substances() const { return substances_; }
    const std::vector<std::string>& types() const { return types_; }
    const std::vector<std::string>& customs() const { return customs_; }
    /// All that it was made from, for the key of a shared input.
    Json key() const;

    int type(std::string_view name) const;
    Signal signal(std::string_view name) const;
    /// A few names stand for several behaviors.
    std::vector<int> behaviors(std::string_view name) const;
    const std::string& behavior_name(int behavior) const { return behavior_names_[behavior]; }

    double default_of(int behavior) const { return defaults_[behavior]; }
    /// Empty for a plain number, and where it depends on the case's own units.
    const std::string& unit_of(int behavior) const { return units_[behavior]; }
    /// Throws InputError unless the behavior can have this value.
    void check_value(int behavior, double value) const;

private:
    template <class Meaning> struct NameTable {
        std::vector<std::string> names;
        std::vector<Meaning> meanings;
        void add(std::string name, Meaning meaning) {
            names.push_back(std::move(name));
            meanings.push_back(std::move(meaning));
        }
    };
    void name_behaviors();
    void name_signals();

    Numbering number_;
    bool before_1_14_ = false;
    std::vector<std::string> substances_, types_, customs_, behavior_names_, units_;
    std::vector<double> defaults_;
    NameTable<Signal> signals_;
    NameTable<std::vector<int>> behaviors_;
};

}  // namespace vivace::agents
