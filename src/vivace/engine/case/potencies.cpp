#include "vivace/engine/case/potencies.hpp"

#include <algorithm>
#include <regex>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/text/heading.hpp"

namespace vivace {
namespace {

struct PotencyColumn {
    enum class Kind { other, drug, cmax, ic50, hill };
    Kind kind = Kind::other;
    std::string channel;
    QuantityColumn quantity;

    bool is_like(const PotencyColumn& other) const {
        return kind == other.kind && equal_ignoring_case(channel, other.channel);
    }
};

/// "hERG_IC50", "IC50 hERG (nM)", "hERG_IC50_nM", "hERG Hill"
PotencyColumn potency_column(const std::string& title, std::size_t index) {
    using enum PotencyColumn::Kind;
    static const std::regex unit_last("(.*)[ _]((?:[pnum]|µ|μ)M)", std::regex::icase);
    static const std::regex channel_first(
        "(.+?)[ _.-]+(ic50|n?h|n|(?:hill[ _]?)?(?:slope|coef|coeff|coefficient)|hill)", std::regex::icase);
    static const std::regex channel_last("(ic50|n?h|hill|slope)[ _.-]+(.+)", std::regex::icase);
    Heading heading = split_heading(title);
    if (heading.name.size() > 200) return {};
    std::smatch parts;
    if (heading.unit.empty() && std::regex_match(heading.name, parts, unit_last)) heading = {parts[1], parts[2]};
    // In any letter case, a prefix and an M are a molarity, and no length.
    if (heading.unit.size() > 1 && lowercase(heading.unit).ends_with('m')) {
        heading.unit = lowercase(heading.unit);
        heading.unit.back() = 'M';
    }
    const QuantityColumn quantity{index, heading.unit};
    const auto of_channel = [&](const std::string& measure, const std::string& channel) {
        return PotencyColumn{equal_ignoring_case(measure, "ic50") ? ic50 : hill, channel, quantity};
    };
    if (std::regex_match(heading.name, parts, channel_first)) return of_channel(parts[2], parts[1]);
    if (std::regex_match(heading.name, parts, channel_last)) return of_channel(parts[1], parts[2]);
    const std::string name = lowercase(heading.name);
    if (name == "cmax" || name == "therapeutic" || name == "eftpc" || name == "etpc") return {cmax, "", quantity};
    return {name == "drug" || name == "compound" || name == "name" ? drug : other, "", quantity};
}

class PotencyTable {
public:
    using Kind = PotencyColumn::Kind;

    PotencyTable(const std::filesystem::path& file, std::string unit) : table_(file), unit_(std::move(unit)) {
        for (std::size_t i = 0; i < table_.names().size(); ++i) {
            PotencyColumn column = potency_column(table_.names()[i], i);
            if (column.kind == Kind::other) continue;
            if (const PotencyColumn* earlier = find(column.kind, column.channel)) {
                throw InputError(R"({}: the columns "{}" and "{}" mean the same. Keep one of them.)",
                                 table_.where_header(), title_of(*earlier), title_of(column));
            }
            columns_.push_back(std::move(column));
        }
        if (std::ranges::count(columns_, Kind::ic50, &PotencyColumn::kind) == 0)
            throw InputError("{}: no column holds IC50s. Head one as in \"hERG_IC50 (nM)\".", table_.where_header());
        for (const PotencyColumn& column : columns_) {
            if (column.kind != Kind::hill || find(Kind::ic50, column.channel) != nullptr) continue;
            throw InputError(R"({}: "{}" has no column of IC50s.)", table_.where_header(), title_of(column));
        }
        refuse_unread_hill_columns();
    }

    PotencyRow of(const std::string& drug) const {
        const std::size_t row = row_of(drug);
        PotencyRow found{.blocks = {}, .cmax = value(row, find(Kind::cmax))};
        for (const PotencyColumn& column : columns_) {
            const std::optional<double> ic50 = column.kind == Kind::ic50 ? value(row, &column) : std::nullopt;
            if (!ic50) continue;
            const double hill = value(row, find(Kind::hill, column.channel)).value_or(1);
            found.blocks.emplace_back(column.channel, Drug::Block{*ic50, hill});
        }
        return found;
    }

private:
    const std::string& title_of(const PotencyColumn& column) const { return table_.names()[column.quantity.index]; }

    /// A column that is named after a channel without Hill coefficients may well be those.
    void refuse_unread_hill_columns() const {
        for (const PotencyColumn& column : columns_) {
            if (column.kind != Kind::ic50 || find(Kind::hill, column.channel) != nullptr) continue;
            for (const std::string& title : table_.names()) {
                const std::string name = lowercase(title);
                if (potency_column(title, 0).kind != Kind::other || name.find("ic50") != std::string::npos ||
                    !name.starts_with(lowercase(column.channel)))
                    continue;
                throw InputError(
                    R"({}: "{}" is not understood. If it holds Hill coefficients, head it "{}_h"; or else remove it.)",
                    table_.where_header(), title, column.channel);
            }
        }
    }

    const PotencyColumn* find(Kind kind, const std::string& channel = "") const {
        const PotencyColumn wanted{kind, channel, {}};
        const auto found = std::ranges::find_if(columns_, std::bind_front(&PotencyColumn::is_like, &wanted));
        return found == columns_.end() ? nullptr : &*found;
    }

    std::size_t row_of(const std::string& drug) const {
        const PotencyColumn* named = find(Kind::drug);
        std::vector<std::string> names;
        std::optional<std::size_t> found;
        for (std::size_t row = 0; row < table_.rows(); ++row) {
            names.push_back(table_.text(row, named != nullptr ? named->quantity.index : 0));
            if (!equal_ignoring_case(names.back(), trimmed(drug))) continue;
            if (found) throw InputError(R"({}: "{}" has a row already.)", table_.where(row), drug);
            found = row;
        }
        if (!found)
            throw InputError(R"({}: there is no drug "{}"; {})", table_.where_header(), drug, suggestion(drug, names));
        return *found;
    }

    /// Nothing if there is no such column, or if the cell says that nothing was measured.
    std::optional<double> value(std::size_t row, const PotencyColumn* column) const {
        constexpr std::array blanks{"", "na", "n/a", "nan", "-"};
        if (column == nullptr) return {};
        QuantityColumn quantity = column->quantity;
        if (std::ranges::count(blanks, lowercase(table_.text(row, quantity.index))) > 0) return {};
        const double number = table_.number(row, quantity.index);
        if (number <= 0) {
            throw InputError(R"({}: "{}" must be above 0. Leave it empty if there is none.)", table_.where(row),
                             title_of(*column));
        }
        if (column->kind == Kind::hill) return number;
        if (!quantity.unit.empty()) return number * conversion_factor(table_, quantity, "uM");
        if (unit_.empty()) {
            throw InputError("{}: \"{}\" states no unit. Add one, as in \"{} (nM)\", or give potencies.unit.",
                             table_.where_header(), title_of(*column), title_of(*column));
        }
        const std::optional<double> factor = value_in(parse_quantity("1 " + unit_), "uM");
        if (!factor) throw InputError(R"(its unit "{}" is no concentration such as nM.)", unit_);
        return number * *factor;
    }

    TextTable table_;
    std::string unit_;
    std::vector<PotencyColumn> columns_;
};

}  // namespace

PotencyRow read_potencies(const std::filesystem::path& file, const std::string& drug, const std::string& unit) {
    return PotencyTable(file, unit).of(drug);
}

}  // namespace vivace
