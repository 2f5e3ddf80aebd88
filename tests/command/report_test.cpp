// The writers, on text and numbers that no ordinary scenario produces.
#include "command/scenarios.hpp"

#include "report/csv.hpp"
#include "report/format.hpp"
#include "report/table.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <random>

namespace stepwell::test {
namespace {

TEST(Report, NumbersForPeople) {
    EXPECT_EQ(report::number(104.109125), "104.109");
    EXPECT_EQ(report::number(-0.0), "0");
    EXPECT_EQ(report::number(1.5e-7), "1.5e-7");
    EXPECT_EQ(report::number(2624.3, 3), "2624");
    EXPECT_EQ(report::number(9.6e11), "9.6e11");
    EXPECT_EQ(report::seconds(1.0 / 60), "16.7 ms");
    EXPECT_EQ(report::counted(1, "step") + ", " + report::counted(1234567, "step"),
              "1 step, 1,234,567 steps");
}

TEST(Report, EveryFiniteDoubleReadsBackFromCsv) {
    std::mt19937_64 bits(1); // NOLINT(cert-msc51-cpp)
    std::vector<double> values;
    report::Csv csv;
    csv.text("v").end_row();
    while (values.size() < 20000) {
        if (const auto value = std::bit_cast<double>(bits()); std::isfinite(value))
            csv.number(values.emplace_back(value)).end_row();
    }
    EXPECT_TRUE(CsvFile(csv.rows()).column("v") == values);
}

TEST(Report, CsvTextIsNeitherStructureNorFormula) {
    report::Csv csv;
    csv.header(std::vector<std::string>{"a,b", "say \"x\"", "two\nlines", "=1+1", "r'.x"});
    EXPECT_THAT(CsvFile(csv.rows()).header, ElementsAre("a,b", "say \"x\"", "two\nlines", "'=1+1", "r'.x"));
}

TEST(Report, JsonKeepsOrderAndHasNullForWhatIsNotFinite) {
    const Json json = Json::Object{{"z", std::numeric_limits<double>::infinity()}, {"a", "\xff"}};
    EXPECT_EQ(json.dump(), "{\n  \"z\": null,\n  \"a\": \"\\ufffd\"\n}");
}

TEST(Report, ControlCharactersAndBrokenUtf8AreSpelledOut) {
    EXPECT_EQ(report::printable("é\x1b\r\u009b\xc3"), "é\\x1b\\x0d\\u009b\\xc3");
    EXPECT_EQ(report::printable("\xc0\x9b"), "\\xc0\\x9b"); // an overlong escape
}

TEST(Report, TablesAlignByCellsAndEscapeMarkdown) {
    report::Table table({{"name"}, {"value", report::Align::right}});
    table.add_row({"θ", "1"});
    table.add_row({"質量", "<b>|"});
    table.add_remark({"x", "a long remark"});
    EXPECT_EQ(table.text(), "name  value\nθ         1\n質量   <b>|\nx     a long remark\n");
    EXPECT_THAT(table.markdown(), HasSubstr("| 質量 | \\<b\\>\\| |\n"));
}

} // namespace
} // namespace stepwell::test
