#pragma once

#include <filesystem>
#include <vector>

#include "vivace/core/document.hpp"

namespace vivace {

/// Each input's checksum, by its path. A results folder counts by the hash of its state.
Json input_checksums(const std::vector<std::filesystem::path>& inputs);

/// What must be the same for a run to resume: each value of the resolved case outside [output], by its key's path.
/// Files count by their content, so that they may move.
Json fingerprint(const Json& resolved, const Json& checksums);

/// The files, and the keys that the case gives itself. A later release that adds a key leaves this the same.
Json without_defaults(const Json& fingerprint, const Document& document);

/// Throws InputError, naming the first difference, unless the case is the stored one or that with a later end.
/// `free_keys`, and the keys within them, may differ too.
/// A key that the stored case lacks and this one leaves at its default is no difference: a later release added it.
void require_same_case(const Json& stored, const Json& current, const Document& document,
                       const std::vector<std::string>& free_keys);

}  // namespace vivace
