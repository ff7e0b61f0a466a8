#include "vivace/io/cytometry/fcs.hpp"

#include <algorithm>
#include <cmath>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/scalar.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/numerics/arrays.hpp"
#include "vivace/numerics/dense.hpp"

namespace vivace {
namespace {

using Keywords = std::map<std::string, std::string>;
constexpr std::size_t header_size = 58;

/// With `escapes`, a doubled delimiter stands for itself; without, for an empty value.
std::vector<std::string> split(std::string_view text, char delimiter, bool escapes = false) {
    std::vector<std::string> tokens(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != delimiter) {
            tokens.back() += text[i];
        } else if (escapes && text.substr(i + 1).starts_with(delimiter)) {
            tokens.back() += text[i++];
        } else {
            tokens.emplace_back();
        }
    }
    if (tokens.back().find_first_not_of(std::string_view(" \r\n\0", 4)) == std::string::npos) tokens.pop_back();
    return tokens;
}

Keywords parse_keywords(std::string_view text) {
    const char delimiter = text[0];
    std::vector<std::string> tokens = split(text.substr(1), delimiter, true);
    bool sound = tokens.size() % 2 == 0;
    for (std::size_t i = 0; i < tokens.size(); i += 2) sound = sound && tokens[i].find(delimiter) == std::string::npos;
    if (!sound) tokens = split(text.substr(1), delimiter);
    Keywords keywords;
    for (std::size_t i = 0; i + 1 < tokens.size(); i += 2)
        keywords[lowercase(trimmed(tokens[i]))] = trimmed(tokens[i + 1]);
    return keywords;
}

/// One data set. Its errors are the end of a sentence that starts with the file's name.
class Reader {
public:
    explicit Reader(std::string_view bytes) : bytes_(bytes) {
        if (!bytes.starts_with("FCS")) throw InputError("is not an FCS file, or is damaged: a header is missing.");
        if (bytes.size() < header_size) throw InputError("is truncated within its header.");
        set_.version = bytes.substr(0, 6);
        constexpr std::array versions{"FCS2.0", "FCS3.0", "FCS3.1", "FCS3.2"};
        if (std::ranges::count(versions, set_.version) == 0)
            throw InputError("is {}; export it as FCS 2.0 to 3.2.", excerpt(set_.version));
        const auto [first, last] = header_span(0);
        if (first < std::int64_t{header_size} || last <= first) throw InputError("has a damaged header.");
        if (last - first > std::int64_t{limits::fcs_keyword_bytes})
            throw InputError("has more than {} of keywords.", format_bytes(limits::fcs_keyword_bytes));
        if (last > std::ssize(bytes)) throw InputError("is truncated within its keywords.");
        set_.keywords = parse_keywords(bytes.substr(first, last - first + 1));
        add_supplement(bytes[first]);
    }

    std::int64_t next() const { return parse_number<std::int64_t>(text("$NEXTDATA")).value_or(0); }

    FcsDataSet read() && {
        if (const std::string mode = text("$MODE"); !mode.empty() && lowercase(mode) != "l")
            throw InputError("holds histograms ($MODE {}), not a list of events.", excerpt(mode));
        std::string order = text("$BYTEORD");
        std::erase(order, ' ');
        const bool big_endian = order == "4,3,2,1" || order == "2,1";
        if (!big_endian && order != "1,2,3,4" && order != "1,2")
            throw InputError("has the byte order \"{}\", which is neither little- nor big-endian.", excerpt(order));

        if (whole("$PAR", 1) > std::int64_t{limits::fcs_channels})
            throw InputError("has {} channels; at most {} are read.", whole("$PAR", 1), limits::fcs_channels);
        const std::vector<Field> fields = lay_out_event();
        const std::int64_t event_size = fields.back().offset + fields.back().bytes;
        const std::string_view data = find_data(event_size);
        for (const Field& field : fields) {
            const auto key = [&, n = set_.channels.size() + 1](char letter) {
                return text(fmt::format("$P{}{}", n, letter));
            };
            FcsChannel channel{.name = key('N'),
                               .stain = key('S'),
                               .values = {},
                               .voltage = parse_number<double>(key('V')),
                               .gain = parse_number<double>(key('G'))};
            const double range = parse_number<double>(key('R')).value_or(0);
            std::uint64_t mask = ~0ULL >> (64 - field.bits);
            if (range > 1 && range < 0x1p63) {  // the bits above an integer's range are flags
                mask &= std::bit_ceil(static_cast<std::uint64_t>(std::ceil(range))) - 1;
                channel.top = {range - 1, range};
            }
            channel.values.reserve(data.size() / event_size);
            for (std::int64_t at = field.offset; at < std::ssize(data); at += event_size) {
                std::uint64_t bits = 0;
                for (std::int64_t i = 0; i < field.bytes; ++i)
                    bits = bits << 8 | static_cast<unsigned char>(data[at + (big_endian ? i : field.bytes - 1 - i)]);
                channel.values.push_back(field.type == 'i'   ? static_cast<double>(bits & mask)
                                         : field.type == 'd' ? reinterpret<double>(bits)
                                                             : reinterpret<float>(static_cast<std::uint32_t>(bits)));
            }
            for (const std::span<double> values : {std::span<double>(channel.values), std::span<double>(channel.top)})
                scale(values, channel, split(key('E'), ','), range);
            set_.channels.push_back(std::move(channel));
        }
        set_.has_next = next() > 0;
        return std::move(set_);
    }

private:
    struct Span {
        std::int64_t first, last;  // both included
    };

    /// A channel's place within an event.
    struct Field {
        char type;  ///< 'i', 'f' or 'd'
        std::int64_t bits;
        std::int64_t offset = 0, bytes = 0;
    };

    Field field_of(std::int64_t channel) const {
        std::string key = fmt::format("$P{}DATATYPE", channel);
        if (text(key).empty()) key = "$DATATYPE";
        const std::string type = lowercase(text(key));
        if (type != "i" && type != "f" && type != "d")
            throw InputError("has {} \"{}\"; only I, F and D are read, not ASCII.", key, excerpt(text(key)));
        const std::int64_t bits = whole(fmt::format("$P{}B", channel), 1);
        if (bits > 64 || (type != "i" && bits != (type == "f" ? 32 : 64)))
            throw InputError("has {} bits in channel {}, which do not suit its {}.", bits, channel, key);
        return {.type = type[0], .bits = bits};
    }

    /// Some instruments state the bits that they use, such as 10, and pad each value to whole bytes or to a machine
    /// word. The length of the events' segment tells which.
    std::vector<Field> lay_out_event() const {
        std::vector<Field> fields;
        for (std::int64_t n = 1, count = whole("$PAR", 1); n <= count; ++n) fields.push_back(field_of(n));
        const bool is_padded = std::ranges::any_of(fields, [](const Field& field) { return field.bits % 8 != 0; });
        for (const bool to_words : {false, true}) {
            std::int64_t size = 0;
            for (Field& field : fields) {
                const auto bytes = static_cast<std::uint64_t>(field.bits + 7) / 8;
                field.offset = size;
                field.bytes = static_cast<std::int64_t>(to_words ? std::bit_ceil(bytes) : bytes);
                size += field.bytes;
            }
            const auto is_filled = [&](const Span& span) {
                const std::int64_t length = span.last - span.first + 1;
                return length % size <= 1 && length / size == whole("$TOT", 0);
            };
            if (!is_padded || std::ranges::any_of(data_spans(), is_filled)) return fields;
        }
        throw InputError("packs its values into parts of bytes, or is damaged. Export it again, as FCS 3.");
    }

    std::string text(const std::string& key) const {
        const auto found = set_.keywords.find(lowercase(key));
        return found == set_.keywords.end() ? "" : found->second;
    }

    std::int64_t whole(const std::string& key, std::int64_t least) const {
        const auto value = parse_number<std::int64_t>(text(key));
        if (!value || *value < least) throw InputError("has no valid {} (\"{}\").", key, excerpt(text(key)));
        return *value;
    }

    static std::int64_t offset(std::string_view digits) {
        return std::max<std::int64_t>(parse_number<std::int64_t>(trimmed(digits)).value_or(0), 0);
    }
    Span header_span(int segment) const {
        return {offset(bytes_.substr(10 + 16 * segment, 8)), offset(bytes_.substr(18 + 16 * segment, 8))};
    }

    /// Optional keywords, such as gains and spillover, may stand in a second segment. Some instruments keep other
    /// things there.
    void add_supplement(char delimiter) {
        const Span span{offset(text("$BEGINSTEXT")), offset(text("$ENDSTEXT"))};
        const bool fits = span.first >= std::int64_t{header_size} && span.first < span.last &&
                          span.last < std::ssize(bytes_) &&
                          span.last - span.first <= std::int64_t{limits::fcs_keyword_bytes};
        if (fits && bytes_[span.first] == delimiter)
            set_.keywords.merge(parse_keywords(bytes_.substr(span.first, span.last - span.first + 1)));
    }

    /// The keywords and the header each say where the events are, and instruments get either wrong.
    std::vector<Span> data_spans() const {
        std::vector<Span> spans{{offset(text("$BEGINDATA")), offset(text("$ENDDATA"))}, header_span(1)};
        std::erase_if(spans, [](const Span& span) { return span.first < std::int64_t{header_size}; });
        return spans;
    }

    std::string_view find_data(std::int64_t event_size) {
        std::vector<Span> spans = data_spans();
        const bool counted = !text("$TOT").empty();
        if (counted && whole("$TOT", 0) == 0) return {};
        if (spans.empty()) throw InputError("does not say where its events are.");
        const std::int64_t events =
            counted ? whole("$TOT", 0) : std::max<std::int64_t>(spans[0].last - spans[0].first + 1, 0) / event_size;
        const auto room = [&](const Span& span) {
            return std::max<std::int64_t>(std::ssize(bytes_) - span.first, 0) / event_size;
        };
        const std::int64_t most = room(std::ranges::max(spans, {}, room));
        if (most < events) throw InputError("is truncated: it announces {} events, and has room for {}.", events, most);
        std::erase_if(spans, [&](const Span& span) { return room(span) < events || span.first > std::ssize(bytes_); });
        if (spans.empty()) return {};
        const auto excess = [&](const Span& span) { return span.last - span.first + 1 - events * event_size; };
        const Span best = std::ranges::min(spans, {}, [&](const Span& span) { return std::abs(excess(span)); });
        if (excess(best) != 0 && excess(best) != 1) {
            set_.warnings.push_back(fmt::format("its {} events take {} bytes, but their segment is said to have {}.",
                                                events, events * event_size, best.last - best.first + 1));
        }
        return bytes_.substr(best.first, events * event_size);
    }

    void scale(std::span<double> values, const FcsChannel& channel, std::vector<std::string> amplifier,
               double range) const {
        amplifier.resize(2);
        const double decades = parse_number<double>(trimmed(amplifier[0])).value_or(0);
        const double lowest = parse_number<double>(trimmed(amplifier[1])).value_or(0);
        if (equal_ignoring_case(channel.name, "time")) {
            const double step = parse_number<double>(text("$TIMESTEP")).value_or(1);
            for (double& value : values) value *= step;
        } else if (decades > 0) {
            if (!(range > 0)) throw InputError("gives no range for its logarithmic channel {}.", excerpt(channel.name));
            for (double& value : values) value = (lowest > 0 ? lowest : 1) * std::pow(10, decades * value / range);
        } else if (channel.gain > 0) {
            for (double& value : values) value /= *channel.gain;
        }
    }

    std::string_view bytes_;
    FcsDataSet set_;
};

}  // namespace

const FcsChannel& FcsDataSet::channel(std::string_view wanted) const {
    wanted = trimmed(wanted);
    std::vector<const FcsChannel*> found;
    for (const FcsChannel& channel : channels) {
        if (equal_ignoring_case(channel.name, wanted) ||
            (!wanted.empty() && equal_ignoring_case(channel.stain, wanted)))
            found.push_back(&channel);
    }
    if (found.size() == 1) return *found[0];
    const std::int64_t number = parse_number<std::int64_t>(wanted).value_or(0);
    if (found.empty() && number >= 1 && number <= std::ssize(channels)) return channels[number - 1];
    std::string choices;
    for (const FcsChannel& channel : channels) {
        if (!found.empty() && std::ranges::find(found, &channel) == found.end()) continue;
        choices += fmt::format("\n  \"{}\"  {}{}", &channel - channels.data() + 1, excerpt(channel.name),
                               channel.stain.empty() ? "" : " (" + excerpt(channel.stain) + ")");
    }
    const std::string fault = wanted.empty()  ? "needs a channel"
                              : found.empty() ? fmt::format("has no channel \"{}\"", wanted)
                                              : fmt::format("has {} channels \"{}\"", found.size(), wanted);
    throw InputError("{} {}. Choose by number, name or stain:{}", file, fault, choices);
}

std::string FcsDataSet::spillover() const {
    for (const char* key : {"$spillover", "spillover", "spill", "$spill"}) {
        if (keywords.contains(key)) return keywords.at(key);
    }
    return "";
}

void FcsDataSet::compensate() {
    const std::vector<std::string> fields = split(spillover(), ',');
    if (fields.empty()) throw InputError("{} has no spillover matrix to compensate with.", file);
    const std::int64_t n = parse_number<std::int64_t>(trimmed(fields[0])).value_or(0);
    if (n < 1 || n > std::ssize(channels) || std::ssize(fields) != 1 + n + n * n)
        throw InputError("{} has a spillover matrix of the wrong size.", file);
    std::vector<std::size_t> members;
    Columns spill(n);  // a column for each detector, with a row for each dye
    for (std::int64_t i = 0; i < n; ++i) {
        const auto named = std::ranges::find(channels, trimmed(fields[1 + i]), &FcsChannel::name);
        members.push_back((named != channels.end() ? &*named : &channel(fields[1 + i])) - channels.data());
        for (std::int64_t j = 0; j < n; ++j)
            spill[j].push_back(parse_number<double>(trimmed(fields[1 + n + i * n + j])).value_or(NAN));
    }
    const std::optional<Columns> unmix = inverse(spill);
    if (!unmix) throw InputError("{} has a spillover matrix that cannot be inverted.", file);
    Columns dyes(n, std::vector<double>(events()));
    for (std::int64_t dye = 0; dye < n; ++dye) {
        for (std::int64_t i = 0; i < n; ++i) add_scaled(dyes[dye], (*unmix)[dye][i], channels[members[i]].values);
    }
    for (std::int64_t dye = 0; dye < n; ++dye) channels[members[dye]].values = std::move(dyes[dye]);
}

bool is_fcs(const std::filesystem::path& file) {
    const std::string start = read_file(file, 5);
    const std::string extension = lowercase(file.extension().string());
    return (start.starts_with("FCS") && start.ends_with('.')) || extension == ".fcs" || extension == ".lmd";
}

FcsDataSet read_fcs(const std::filesystem::path& file, int data_set) {
    const std::string bytes = read_file(file);
    require_room(file, 4 * static_cast<double>(bytes.size()));  // as doubles, from values of two bytes or more
    try {
        std::string_view rest = bytes;
        for (int number = 1; number < data_set; ++number) {
            const std::int64_t next = Reader(rest).next();
            if (next <= 0) throw InputError("has no data set {}, only {}.", data_set, number);
            if (next >= std::ssize(rest)) throw InputError("is truncated before data set {}.", number + 1);
            rest.remove_prefix(next);
        }
        FcsDataSet set = Reader(rest).read();
        set.file = file.string();
        return set;
    } catch (const InputError& error) {
        throw InputError("{} {}", file.string(), error.what());
    }
}

}  // namespace vivace
