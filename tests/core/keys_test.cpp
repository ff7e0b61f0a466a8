#include <nlohmann/json.hpp>

#include "support.hpp"
#include "vivace/core/describe_keys.hpp"
#include "vivace/core/read_keys.hpp"
#include "vivace/core/setting.hpp"

namespace vivace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct Species {
    double radius = 3;
    Named<std::vector<double>> sites;
    void declare(Keys& keys) {
        keys.add("radius", radius, "Its size.").unit("nm").above(0);
        keys.add("sites", sites, "Where it binds.").unit("deg").or_single();
    }
};

struct Parameters {
    enum class Edge { periodic, wall };
    double step = 0;
    int count = 1;
    Edge edge = Edge::wall;
    std::optional<std::array<double, 2>> size;
    std::vector<Species> species;
    Species tracer;

    void declare(Keys& keys) {
        keys.add("step", step, "One step.").unit("ms").above(0).required();
        keys.add("count", count, "How many.").at_least(1);
        keys.add("edge", edge, "What the edge does.").choices({"periodic", "wall"});
        keys.add("size", size, "Of the box.").unit("mm");
        keys.add("species", species, "Kinds.");
        keys.add("tracer", tracer, "One more.").shorthand("radius");
    }
    void check(Problems& problems) const {
        if (edge == Edge::periodic && !size) problems.add("size", "is needed with periodic edges.");
    }
};

Parameters read(const std::string& toml, const std::vector<std::string>& settings = {}) {
    Document document(toml, "case.toml");
    for (const std::string& setting : settings) document.set(parse_setting(setting));
    Parameters parameters;
    read_keys(document, slot_of(parameters));
    return parameters;
}

std::string complaint(const std::string& toml) {
    return message_of([&] { read(toml); });
}

TEST(Units, ConvertWithoutRoundingError) {
    const auto in = [](const char* text, const char* unit) { return value_in(parse_quantity(text), unit); };
    EXPECT_EQ(in("20 us", "ms"), 0.02);
    EXPECT_EQ(in("250µm", "mm"), 0.25);
    EXPECT_EQ(in("10 days", "h"), 240);
    EXPECT_EQ(in("1000 nM", "uM"), 1);
    EXPECT_EQ(in("500 /um^2", "nm^-2"), 5e-4);
    EXPECT_EQ(in("50000 uA/cm^3", "uA/mm^3"), 50);
    EXPECT_EQ(in("2 Hz", "s"), std::nullopt);
    EXPECT_THAT(message_of([] { parse_quantity("1 500 ms"); }), HasSubstr("one number"));
    EXPECT_THAT(message_of([] { parse_quantity("0,02 ms"); }), HasSubstr("decimal point"));
}

TEST(Keys, ReadUnitsChoicesAndShorthands) {
    const Parameters p = read(
        "\xEF\xBB\xBFstep = '20 us'\r\nedge = 'Periodic'\r\nsize = ['1 cm', 2]\r\ntracer = 5\r\n[[species]]\r\nsites = "
        "{ z = 0, a = [1, 2] }");
    EXPECT_EQ(p.step, 0.02);
    EXPECT_EQ(p.edge, Parameters::Edge::periodic);
    EXPECT_EQ(p.size, (std::array{10.0, 2.0}));
    EXPECT_EQ(p.tracer.radius, 5);
    EXPECT_EQ(p.species.at(0).sites.at(0), (std::pair<std::string, std::vector<double>>{"z", {0}}));
}

TEST(Keys, EveryProblemNamesItsLineAndKey) {
    EXPECT_EQ(complaint("\nstpe = 1"), "case.toml:2: stpe is not a known key; did you mean \"step\"?");
    EXPECT_EQ(complaint(""), "case.toml: step is missing. One step.");
    EXPECT_EQ(complaint("step = '2 mm'"),
              "case.toml:1: step = \"2 mm\" is a length; expected a time such as \"2 ms\".");
    EXPECT_EQ(complaint("step = 1\nedge = 'periodic'"), "case.toml: size is needed with periodic edges.");
    EXPECT_THAT(
        complaint("step = nan\ncount = 1.5\nsize = [1]\n[[species]]\nradius = 0"),
        AllOf(HasSubstr(":1: step must be finite"), HasSubstr(":2: count = 1.5 must be a whole number"),
              HasSubstr(":3: size must list 2 values"), HasSubstr(":5: species[0].radius = 0 must be above 0 nm")));
    EXPECT_THAT(complaint("step = 1\n[species]"), HasSubstr("write [[species]]"));
    EXPECT_THAT(complaint("step = 2 ms"), HasSubstr("case.toml:1: this is not valid TOML"));
}

TEST(Keys, SettingsReachIntoListsAndTakeBareWords) {
    const Parameters p = read("step = 1\n[[species]]", {"step=2 s", "species[0].radius=4", "species[1].sites.a=[7]",
                                                        "size=[1,2]", "edge=periodic"});
    EXPECT_EQ(p.step, 2000);
    EXPECT_EQ(p.species.at(0).radius, 4);
    EXPECT_EQ(p.species.at(1).sites.at(0).second.at(0), 7);
    EXPECT_THAT(message_of([] { read("step = 1", {"count=0"}); }), HasSubstr("--set: count = 0 must be at least 1"));
    EXPECT_THAT(message_of([] { read("step = 1", {"species[3].radius=1"}); }), HasSubstr("has no item 3"));
}

TEST(Keys, TheResolvedCaseReadsBackUnchanged) {
    Parameters first = read("step = 0.1\n[[species]]\nsites = { 'a \"b\".c' = 1e-9 }");
    Parameters second = read(to_toml(resolved(slot_of(first))));
    EXPECT_EQ(resolved(slot_of(second)), resolved(slot_of(first)));
    EXPECT_EQ(resolved(slot_of(second))["tracer"]["radius"], 3);
}

TEST(Keys, SchemaAndReferenceFollowTheDeclaration) {
    Parameters parameters;
    const Json schema = json_schema(slot_of(parameters));
    EXPECT_EQ(schema["required"], Json::array({"step"}));
    EXPECT_EQ(schema["properties"]["species"]["items"]["properties"]["radius"]["exclusiveMinimum"], 0);
    EXPECT_THAT(reference_table(slot_of(parameters)),
                HasSubstr("| `species[].radius` | nm | `3.0` | > 0 | Its size. |"));
}

}  // namespace
}  // namespace vivace::test
