#include "support.hpp"
#include "vivace/io/cytometry/fcs.hpp"
#include "vivace/io/cytometry/pickle.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> numbers_of(const std::string& text) {
    const Scratch scratch;
    const TextTable table(scratch.write("table.txt", text));
    std::vector<double> numbers;
    for (std::size_t i = 0; i < table.rows() * table.columns(); ++i)
        numbers.push_back(table.number(i / table.columns(), i % table.columns()));
    return numbers;
}

TEST(TextTables, ReadTheSameHoweverTheyWereSaved) {
    for (const char* text :
         {"-1.5\t0\n2.25\t1000\n", "-1.5,0\r\n2.25,1.0e+03", "-1,5;0\r2,25;1.000\r", "  -1.5   0\n 2.25 1,000\n",
          "\uFEFFMouse 3, day 10\n\nlevel;count\n\u22121,5;0\n;\n2,25;1000;\n\n", "\"-1,5\",\"0\"\n\"2,25\",\"1000\"\n",
          "# exported\n,\"a \"\"b\"\"\",c\n,-1.5,0\n,2.25,1000\n", "-1.5|0\n2.25|1 000\n"}) {
        EXPECT_THAT(numbers_of(text), ElementsAre(-1.5, 0, 2.25, 1000)) << text;
    }
    EXPECT_THAT(numbers_of("1 000,5\t2 000\n3 000\t4\n"), ElementsAre(1000.5, 2000, 3000, 4));
}

TEST(TextTables, JoinUnitsToTheHeaderAndKeepARowWithARemark) {
    const Scratch scratch;
    const TextTable table(
        scratch.write("table.txt", "Title\nDose;APD90;Note\nnM;[ms];\n10;312,97;ok\n100;334,5;\n300;350;\n"));
    EXPECT_THAT(table.names(), ElementsAre("Dose (nM)", "APD90 (ms)", "Note"));
    EXPECT_EQ(table.number(0, 1), 312.97);
}

TEST(TextTables, FindTheNameOfASingleColumn) {
    const Scratch scratch;
    for (const auto& [text, name] : {std::pair{"APD,\n318,\n322,\n", "APD"},
                                     {"APD;\r\n318;\r\n322;\r\n", "APD"},
                                     {"APD\n-\n318\n322\n", "APD"},
                                     {"APD\n[ms]\n318\n322\n", "APD (ms)"},
                                     {"Title\nV\n318\n322\n", "V"}}) {
        EXPECT_THAT(TextTable(scratch.write("table.txt", text)).names(), ElementsAre(name)) << text;
        EXPECT_THAT(numbers_of(text), ElementsAre(318, 322)) << text;
    }
}

TEST(TextTables, NameTheLineOfWhatCannotBeRead) {
    for (const auto& [text, message] : {std::pair{"1\t2\n\n3\tNaN\n", ":3: \"NaN\" is not a number"},
                                        {"1\t2\n2\t3\n4\n", ":3: column 2 is empty"},
                                        {"1\t2,500\n", "may mark decimals or thousands"},
                                        {"1.5\t2\n2.5\t3\n3,5\t4\n", ":3: \"3,5\" has another decimal mark"},
                                        {"a,b\nn/a,1\n2,3\n4,5\n", ":2: \"n/a\" is not a number"},
                                        {"6;640\n12;1.280\n", "may mark decimals or thousands"},
                                        {"just words\n", "no rows of numbers"},
                                        {"", "no rows of numbers"}}) {
        EXPECT_THAT(message_of([text = text] { numbers_of(text); }), HasSubstr(message));
    }
}

TEST(Fcs, ReadsEveryInstrumentsFile) {
    VIVACE_NEEDS_SHARED();
    const auto folder = shared_folder() / "data/proliferation";
    const TextTable table(folder / "reference/fcs_expected.csv");
    ASSERT_GT(table.rows(), 150);
    FcsDataSet data;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const auto number = [&](const char* column) { return table.number(row, table.column(column)); };
        if (number("channel") == 1)
            data = read_fcs(folder / table.text(row, 0), static_cast<int>(number("dataset")) + 1);
        const FcsChannel& channel = data.channels.at(static_cast<std::size_t>(number("channel")) - 1);
        EXPECT_EQ(data.events(), number("events")) << table.where(row);
        EXPECT_EQ(channel.name, table.text(row, table.column("name"))) << table.where(row);
        EXPECT_NEAR(sum_of(channel.values), number("scaled_sum"), 1e-8 * std::abs(number("scaled_sum")))
            << table.where(row);
    }
}

TEST(Fcs, Compensates) {
    VIVACE_NEEDS_SHARED();
    FcsDataSet data = read_fcs(shared_folder() / "data/proliferation/fcs/bd_fortessa_3.0.fcs");
    data.compensate();
    EXPECT_NEAR(sum_of(data.channel("fitc-a").values), 17140.6108, 2e-4);
    EXPECT_NEAR(sum_of(data.channel("9").values), 571999.638, 6e-3);
}

TEST(Fcs, AFileCutAnywhereIsRefused) {
    VIVACE_NEEDS_SHARED();
    const Scratch scratch;
    const std::string whole = read_file(shared_folder() / "data/proliferation/fcs/accuri_c6_3.1.fcs");
    for (const std::size_t size : {20, 100, 3000, 50000})
        EXPECT_THAT(message_of([&] { read_fcs(scratch.write("cut.fcs", whole.substr(0, size))); }),
                    HasSubstr("truncated"));
}

TEST(Pickles, CallsAreOnlyNotedAndDamageIsFound) {
    const std::string call = "cbuiltins\nprint\n(S'a\\\\b'\nF1.5\ntR.";
    const Pickle pickle(call);
    EXPECT_EQ(pickle.root().items.at(0)->text, "print");
    EXPECT_EQ(pickle.root().items.at(1)->items.at(0)->text, "a\\b");
    for (std::size_t size = 0; size < call.size(); ++size)
        EXPECT_THAT(message_of([&] { Pickle(call.substr(0, size)).root(); }), HasSubstr("damaged"));
}

}  // namespace
}  // namespace vivace::test
