#include "vivace/core/stored_keys.hpp"

#include <nlohmann/json.hpp>

#include "support.hpp"
#include "vivace/core/describe_keys.hpp"
#include "vivace/core/read_keys.hpp"

namespace vivace {
namespace {

struct StoredPart {
    double size = 1, weight = 2;
    void declare(Keys& keys) {
        keys.add("size", size, "");
        keys.add("weight", weight, "");
    }
};

struct StoredWhole {
    double old = 1, added = 5, open = 1;
    StoredPart lone;
    std::vector<StoredPart> parts;
    Named<StoredPart> named;
    void declare(Keys& keys) {
        keys.add("old", old, "");
        keys.add("added", added, "");
        keys.add("open", open, "");
        keys.add("lone", lone, "").shorthand("size");
        keys.add("parts", parts, "").or_single();
        keys.add("named", named, "");
    }
};

TEST(StoredKeys, FillWhatIsLeftOutHoweverTheRestIsSpelled) {
    const Document given("lone = 3\nparts.size = 4\nnamed.b.size = 6", "case.toml");
    const Document stored(R"(old = 9
        gone = 1
        open = 8
        lone = { size = 3, weight = 7 }
        parts = [{ size = 4, weight = 8, lost = 1 }]
        named = { a = { size = 5 }, b = { size = 0, weight = 9 } })",
                          "stored.toml");
    StoredWhole probe;
    const CompletedCase completed = complete_from_stored(
        given, stored, slot_of(probe), [](const std::string& path, const Key&) { return path == "open"; });
    StoredWhole whole;
    read_keys(completed.document, slot_of(whole));
    EXPECT_EQ(resolved(slot_of(whole)), Json::parse(R"({"old": 9, "added": 5, "open": 1,
        "lone": {"size": 3, "weight": 7}, "parts": [{"size": 4, "weight": 8}],
        "named": {"a": {"size": 5, "weight": 2}, "b": {"size": 6, "weight": 9}}})"));
    EXPECT_THAT(completed.retired, testing::ElementsAre("gone", "parts[0].lost"));
}

}  // namespace
}  // namespace vivace
