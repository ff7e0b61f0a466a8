#include "vivace/core/document.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "support.hpp"
#include "vivace/core/json_text.hpp"
#include "vivace/core/text.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::test {
namespace {

using testing::HasSubstr;

std::string repeated(std::string_view text, std::size_t times) { return replaced(std::string(times, '.'), ".", text); }

std::string fault_in(const std::string& toml) {
    return message_of([&] { return Document(toml, "case.toml"); });
}

std::string random_name(RandomStream& random) {
    constexpr std::array pieces{"a", "B", " ", ".", "\"", "'", "\\", "#", "=", "[", "\n", "\x01", "\x7f", "\u00B5"};
    std::string name;
    for (std::size_t left = random() % 4; left > 0; --left) name += pieces[random() % pieces.size()];
    return name;
}

Json random_tree(RandomStream& random, int depth) {
    const std::size_t kind = depth == 0 ? 5 : random() % (depth < 4 ? 8 : 4);
    if (kind == 0) return random() % 2 == 0;
    if (kind == 1) return static_cast<std::int64_t>(random()) - (1L << 31);
    if (kind == 2) return std::ldexp(random.uniform() - 0.5, static_cast<int>(random() % 200) - 100);
    if (kind == 3) return random_name(random);
    Json tree = kind == 4 ? Json::array() : Json::object();
    for (std::size_t left = random() % 5; left > 0; --left) {
        const Json item = random_tree(random, depth + 1);
        kind == 4 ? tree.push_back(item) : void(tree[random_name(random)] = item);
    }
    return tree;
}

TEST(Documents, AnyTreeSurvivesTomlJsonAndCbor) {
    for (int seed = 0; seed < 200; ++seed) {
        RandomStream random(seed, 0);
        const Json tree = random_tree(random, 0);
        const Json read = Document(to_toml(tree), "case.toml").root();  // with the tables after the other keys
        EXPECT_EQ(Json::diff(tree, read).dump(), "[]") << to_toml(tree);
        EXPECT_EQ(parse_json(tree.dump()).dump(), tree.dump());
        EXPECT_EQ(parse_cbor(Json::to_cbor(tree)).dump(), tree.dump());
    }
}

TEST(Documents, WindowsTextIsTheSame) {
    EXPECT_EQ(Document("\uFEFF# a\r\n\r\n[time]\r\nend = 2\r\n", "case.toml").root().dump(), R"({"time":{"end":2}})");
}

TEST(Documents, ASyntaxErrorNamesItsLikelyCause) {
    for (const auto& [line, advice] : {std::pair{"end = \u201C2 s\u201D", "curly quotes"},
                                       {"end\u00A0= 2", "typographic"},
                                       {"low = \u22122", "typographic"},
                                       {"file = \"C:\\Users\\me.csv\"", "paths with /"},
                                       {"step = 0,5", "decimal point"},
                                       {"wall = True", "lower case"},
                                       {"# in \xB5m", "Save it as UTF-8"},
                                       {"end = 2 s", "go in quotes"}}) {
        const std::string message = fault_in(fmt::format("a = 1\n{}\nb = 2\n", line));
        EXPECT_THAT(message, HasSubstr(advice)) << line;
    }
    EXPECT_THAT(fault_in("a = 1\rb = 2\r"), HasSubstr("end in CR alone"));
    EXPECT_THAT(fault_in(std::string("\xFF\xFE"
                                     "a\0=\0",
                                     6)),
                HasSubstr("Save it as UTF-8"));
}

TEST(Documents, NestingIsLimitedButNotDotsInText) {
    const std::string dots(100, '.');
    EXPECT_EQ(fault_in(fmt::format("a = '{0}' # {0}\nb = \"\\\"{0}\"\nc = '''\n'{0}''''\nd = [{1}]", dots,
                                   repeated("0.5,", 100))),
              "");
    EXPECT_EQ(fault_in(repeated("a.", 63) + "a = 1"), "");
    for (const std::string& toml : {repeated("a.", 64) + "a = 1", "[" + repeated("','.", 100'000) + "a]",
                                    "a = " + repeated("[", 70) + repeated("]", 70)})
        EXPECT_THAT(fault_in(toml), HasSubstr("nested more than 64 deep"));
    EXPECT_FALSE(parse_json(repeated("[", 64) + repeated("]", 64)).is_discarded());
    EXPECT_TRUE(parse_json(repeated("[", 65) + repeated("]", 65)).is_discarded());
    EXPECT_TRUE(parse_cbor(std::vector<std::uint8_t>(1'000'000, 0x81)).is_discarded());
}

}  // namespace
}  // namespace vivace::test
