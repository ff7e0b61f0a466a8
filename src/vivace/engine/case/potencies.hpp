#pragma once

// Tables of how strongly drugs block channels, as safety pharmacology keeps them:
//
//     drug,     Cmax (nM), hERG_IC50 (nM), hERG_h, ICaL_IC50 (nM), ICaL_h
//     alphamol, 20,        35,             0.9,    NA,             NA

#include "vivace/engine/case/drug.hpp"

namespace vivace {

/// One drug of such a table, in uM.
struct PotencyRow {
    Named<Drug::Block> blocks;  ///< of the channels that it has an IC50 for
    std::optional<double> cmax;
};

/// `unit` is that of the concentrations whose headings state none. Throws InputError.
PotencyRow read_potencies(const std::filesystem::path& file, const std::string& drug, const std::string& unit);

}  // namespace vivace
