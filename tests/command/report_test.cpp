// The writers, on text and numbers that no ordinary scenario produces.
#include "command/scenarios.hpp"

#include "model/load/load.hpp"
#include "report/csv.hpp"
#include "report/format.hpp"
#include "report/json.hpp"
#include "report/text/text_table.hpp"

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
    while (values.size() < 20000)
        if (const auto value = std::bit_cast<double>(bits()); std::isfinite(value))
            csv.number(values.emplace_back(value)).end_row();
    EXPECT_TRUE(CsvFile(csv.rows()).column("v") == values);
}

TEST(Report, CsvTextIsNeitherStructureNorFormula) {
    report::Csv csv;
    csv.text("a,b").text("say \"x\"").text("two\nlines").text("=1+1").text("r'.x").end_row();
    EXPECT_THAT(CsvFile(csv.rows()).header, ElementsAre("a,b", "say \"x\"", "two\nlines", "'=1+1", "r'.x"));
}

TEST(Report, JsonKeepsOrderAndHasNullForWhatIsNotFinite) {
    const api::Request request{model::load_example("spring"), {{{"method", "backward-euler"}}}};
    api::StabilityResult result = api::stability(request, {});
    ASSERT_EQ(result.methods.at(0).max_step, std::numeric_limits<double>::infinity());
    result.notes = {"\xff"};
    EXPECT_THAT(report::json(result),
                testing::ContainsRegex(R"("status": "ok",.*"max_step": null,.*"\\ufffd")"));
}

TEST(Report, ControlCharactersAndBrokenUtf8AreSpelledOut) {
    EXPECT_EQ(report::printable("é\x1b\r\u009b\xc3"), "é\\x1b\\x0d\\u009b\\xc3");
    EXPECT_EQ(report::printable("\xc0\x9b"), "\\xc0\\x9b"); // an overlong escape
}

TEST(Report, TablesAlignByCellsAndEscapeMarkdown) {
    report::TextTable table({{"name"}, {"value", report::Align::right}});
    table.add_row({"θ", "1"});
    table.add_row({"質量", "<b>|"});
    table.add_remark({"x", "a long remark"});
    EXPECT_EQ(table.text(), "name  value\nθ         1\n質量   <b>|\nx     a long remark\n");
    EXPECT_THAT(table.markdown(), HasSubstr("| 質量 | \\<b\\>\\| |\n"));
}

} // namespace
} // namespace stepwell::test
