// More ways in which people save tables; measurements_test.cpp has the usual ones.

#include "support.hpp"
#include "vivace/io/cytometry/cuprocell.hpp"
#include "vivace/io/text/heading.hpp"

namespace vivace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TextTable table_of(const std::string& text, TextTable::Shape shape = TextTable::Shape::regular) {
    const Scratch scratch;
    return TextTable(scratch.write("table.csv", text), shape);
}

TEST(SavedTables, ACellMayHoldLineBreaks) {
    const TextTable table = table_of("\"time\r\n(h)\",volume,note\r\n1,2,\"lost,\n3,4 left\"\r\n5,x,\r\n7,8,\r\n");
    EXPECT_THAT(table.names(), ElementsAre("time (h)", "volume", "note"));
    ASSERT_EQ(table.rows(), 3);
    EXPECT_EQ(table.text(0, 2), "lost, 3,4 left");
    EXPECT_THAT(message_of([&] { table.number(1, 1); }), HasSubstr("table.csv:5: \"x\" is not a number"));
}

TEST(SavedTables, AStrayQuoteSwallowsNoRow) {
    for (const char* text : {"1,2,\"odd\n3,4,fine\n5,6,\"so so\"\n", "1,2,\"\n3,4,\"\n5,6,\"\n"})
        EXPECT_EQ(table_of(text).rows(), 3) << text;
}

TEST(SavedTables, RowsOfTotalsAreNotData) {
    EXPECT_EQ(table_of("mouse,day,volume\na,1,2.5\nb,2,3.5\nTotal,3,6\nMean:,,3\n").rows(), 2);
    EXPECT_EQ(table_of("10\t5\n20\t7\nSUM\t12\n").rows(), 2);
    EXPECT_EQ(table_of("pool,day,volume\ntotal,1,2.5\ntotal,2,3.5\n").rows(), 2);
}

TEST(SavedTables, BlankCellsHideNeitherTheHeaderNorARow) {
    for (const char* first : {"a,1,2,\nb,2,3,\n", "a,,2,3\nb,1,,\n", ",1,,\nb,1,2,3\n"}) {
        for (const char* rest : {"c,1,2,3\nd,1,2,3\ne,1,2,3\n", "c,1,2,3\nd,1,2,\ne,1,2,\n"}) {
            const TextTable table = table_of(std::string("Plate 2\nwell,day,live,dead\n-,d,mm,\n") + first + rest);
            EXPECT_THAT(table.names(), ElementsAre("well", "day (d)", "live (mm)", "dead")) << first << rest;
            EXPECT_EQ(table.rows(), 5) << first << rest;
        }
    }
}

TEST(SavedTables, BlanksSeparateWordsOnlyIfNothingElseDoes) {
    EXPECT_EQ(table_of("1 2  3 0\n", TextTable::Shape::ragged).columns(), 4);
    EXPECT_EQ(table_of("1 , 2 , 3 , type 1 or 2\n", TextTable::Shape::ragged).text(0, 3), "type 1 or 2");
}

TEST(SavedTables, AHeadingGivesItsUnitInAnyUsualWay) {
    for (const std::string heading : {"x (mm)", "X [MM]", "x_mm", "x/mm", "x in mm", "x mm"}) {
        const TextTable table = table_of("x_sd," + heading + "\n1,2\n");
        EXPECT_EQ(conversion_factor(table, find_quantity(table, "x", "um").value(), "um"), 1000) << heading;
    }
}

TEST(SavedTables, AUnitThatIsGivenTwiceIsNamedOnce) {
    EXPECT_THAT(table_of("time (h),x [mm],y\nh,mm,mm\n1,2,3\n").names(), ElementsAre("time (h)", "x [mm]", "y (mm)"));
}

TEST(SavedTables, ABadFirstRowOfTypesIsNoHeader) {
    const Scratch scratch;
    EXPECT_THAT(message_of([&] { read_cuprocell_types(scratch.write("a.txt", "n/a -1 -1\n0.5 48 12\n0.5 86 26\n")); }),
                HasSubstr("a.txt:2: the row above, which starts with \"n/a\""));
}

TEST(SavedTables, AnotherEncodingIsNamedWhereItMatters) {
    const TextTable table = table_of(
        "Gr\xF6\xDF"
        "e\nday,volume (\xB5l)\n1,2\n");
    EXPECT_EQ(table.number(0, 1), 2);
    EXPECT_THAT(message_of([&] { table.column("volume (\u00B5l)"); }), HasSubstr("save this file as UTF-8"));
    EXPECT_THAT(message_of([] {
                    table_of(
                        std::string("\xFF\xFE"
                                    "1\0\t\0"
                                    "2\0",
                                    8));
                }),
                HasSubstr("is UTF-16"));
}

TEST(SavedTables, MessagesQuoteAnyAlphabet) {
    EXPECT_THAT(message_of([] { table_of("a,b\n1,2\n3,\u043D\u0435\u0442\x1b\n4,5\n").number(1, 1); }),
                HasSubstr("\"\u043D\u0435\u0442?\" is not a number"));
    EXPECT_THAT(table_of("x \uFF08nm\uFF09,y\n1,2\n").names(), ElementsAre("x (nm)", "y"));
}

TEST(SavedTables, APointBesideSemicolonsIsAmbiguousInRaggedTablesToo) {
    EXPECT_THAT(message_of([] { table_of("0;0;0;T cell;2.494\n", TextTable::Shape::ragged).number(0, 4); }),
                HasSubstr("may mark decimals or thousands"));
}

}  // namespace
}  // namespace vivace::test
