// Tables, and their CSV files as spreadsheets save them.
#include "support.hpp"

#include "model/loader.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <cmath>
#include <fstream>

namespace stepwell::model {
namespace {

std::shared_ptr<const Model> with_csv(const std::string& csv, const std::string& more = "") {
    const std::string text = "state.x = { start = \"0 N s\", rate = \"push(t)\" }\n[table.push]\n"
                             "x = { unit = \"s\", file = \"a.csv\", column = \"t\" }\n"
                             "y = { unit = \"kN\", file = \"a.csv\", column = \"F\"" +
                             more + " }";
    return build_model(text, "s.toml", {}, [&](const std::filesystem::path&) { return csv; });
}

TEST(Tables, InterpolateAndTreatTheOutsideAsAsked) {
    const auto push = [](const std::string& outside, double t) {
        return rates_at_start(
            *load_text("state.x = { start = 0, rate = \"push(t)\" }\n[table.push]\nx.values = [0, 1, 3]\n"
                       "y.values = [2, 6, 1]\noutside = \"" +
                       outside + "\""),
            t)[0];
    };
    EXPECT_THAT((std::vector{push("error", 0), push("error", 0.25), push("error", 2), push("zero", 3)}),
                ElementsAre(2, 3, 3.5, 1));
    EXPECT_THAT((std::vector{push("hold", -1), push("hold", 4), push("zero", -1), push("zero", 4)}),
                ElementsAre(2, 1, 0, 0));
    EXPECT_TRUE(std::isnan(push("error", 3.001)));
    EXPECT_NEAR(push("error", std::nextafter(3.0, 4.0)), 1, 1e-14);
}

TEST(Tables, ReadCsvAsSpreadsheetsSaveIt) {
    for (const std::string& csv : std::vector<std::string>{
             "t,F\n0,-2\n0.5,1234.5\n", "t;F\r\n0;-2\r\n0,5;1234,5", "t\tF\n0\t-2\n0,5\t1234,5\n",
             "t;F\n0;-2\n0,5;1.234,5\n", "\"t\",\"F\"\n\"0\",\"-2\"\n\"0.5\",\"1,234.5\"\n",
             "t,F\n0,-2\n\"0,5\",\"1234,5\"\n", "t;F\n0;−2\n0,5;1\u00A0234,5\n",
             "F\nMotor test, run 3\n\n,,\nT,f,note\n0,-2,\"a, \"\"b\"\"\nc\"\n,,\n0.5,1234.5\n\n",
             "sep=;\n f ; T \n-2;0\n1234,5;0,5\n", "t (s),F [kN]\n0,-2\n5e-1,+1.2345E3\n",
             "T (S),F (KN)\n0,-2\n0.5,1234.5\n", "t,F\n-,kN\n0,-2\n0.5,1234.5\n",
             "t (s) F [ kN ]\n0 -2\n0.5 1234.5\n", "# t F\n0   -2\n0.5 1234.5\n",
             "t,f,F\n0,9,-2\n0.5,9,1234.5\n", as_utf16("\uFEFFt\tF\r\n0\t-2\r\n0.5\t1234.5\r\n", false)}) {
        std::shared_ptr<const Model> model;
        ASSERT_EQ(refusal_of([&] { model = with_csv(csv); }), "accepted") << csv;
        EXPECT_THAT(model->graph.table(0).x, ElementsAre(0, 0.5)) << csv;
        EXPECT_THAT(model->graph.table(0).y, ElementsAre(-2000, 1'234'500)) << csv;
    }
}

TEST(Tables, RefuseWhatIsAmbiguousOrBroken) {
    const std::vector<Refused> cases{
        {"t,F\n0,1\n1,\"1,234\"\n", "a.csv:3:3: '1,234' could be 1234 or 1.234"},
        {"t;F\n0;1\n1;1.234\n", "could be"},
        {"t,F\n0,1\n0,5,2,5\n", "more cells than the header"},
        {"t;F\n0;1,5\n1;2.5\n", "both decimal points and decimal commas"},
        {"t,force\n0,1\n1,2\n", "the header has 't' and 'force'"},
        {"0,1\n1,2\n", "needs a header row"},
        {"", "header row"},
        {"t,F,F\n0,1,2\n1,2,3\n", "two columns"},
        {"t,F (N)\n0,1\n1,2\n", "is in N, but"},
        {"t,F\nms,kN\n0,1\n1,2\n", "is in ms"},
        {"t,F\n0,1\n1,\n2,3\n", "a.csv:3:1: this row has no value for 'F'"},
        {"t,F\n0,1\n1,2\n2,\n", "a.csv:4:1: table push has 3 x values and 2 y"},
        {"t\tF\n0\t900\n1\t1.250\n", "'1.250' could be 1.25 or 1250"},
        {"t;F\n0;900\n1;1,250\n", "'1,250' could be 1.25 or 1250"},
        {"t (ms) F (kN)\n0 1\n1 2\n", "is in ms"},
        {"t,F\n0,1\n1,#N/A\n", "not a number"},
        {"t,F\n0,1\n1,2\nTotal,3\n", "not a number"},
        {"t,F\n0,1\n1,nan\n", "not a number"},
        {"t,F\n0,1\n0,2\n", "a.csv:3:1: the x values of table push must increase"},
        {"t,F\n0,1\n", "at least 2"},
        {"t\tF\n1\t0\t5\n2\t1\t6\n", "more cells"},
        {"t in s F\n0 1\n1 2\n", "don't match"},
    };
    for (const auto& [input, message] : cases) {
        EXPECT_THAT(refusal_of([&] { with_csv(input); }), HasSubstr(message)) << input;
    }
    EXPECT_THAT(with_csv("t;F\n0;1\n1;1.234\n", ", decimal = \".\"")->graph.table(0).y,
                ElementsAre(1000, 1234));
}

TEST(Tables, FilesAreRelativeToTheScenario) {
    const std::filesystem::path folder =
        std::filesystem::path(testing::TempDir()) / fmt::format("mesures d'été {}", getpid());
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "s.toml") << "state.x = { start = 0, rate = \"f(t)\" }\n[table.f]\n"
                                        "x = { file = \"poussée 1.csv\", column = \"t\" }\ny.values = [4, 6]";
    EXPECT_THAT(refusal_of([&] { load_file(folder / "s.toml"); }), HasSubstr("s.toml:3:14: cannot read"));
    std::ofstream(folder / "poussée 1.csv") << "t\n0\n2\n";
    const auto model = load_scenario((folder / "s.toml").string());
    EXPECT_THAT(rates_at_start(*model, 1), ElementsAre(5));
    EXPECT_THAT(model->files, ElementsAre(folder / "s.toml", folder / "poussée 1.csv"));
    std::filesystem::resize_file(folder / "poussée 1.csv", (64 << 20) + 1);
    EXPECT_THAT(refusal_of([&] { load_file(folder / "s.toml"); }), HasSubstr("limit of 64 MiB"));
    std::filesystem::remove_all(folder);
}

/// A table whose y is the column of this name, in this unit, of a file with this heading over 1 and 85.
std::shared_ptr<const Model> with_heading(const std::string& heading, const std::string& column,
                                          const std::string& unit) {
    const std::string text =
        fmt::format("state.x = {{ start = '0 m', rate = 0 }}\n[table.f]\nx.values = [0, 1]\n"
                    "y = {{ unit = '{}', file = 'a.csv', column = '{}' }}",
                    unit, column);
    return build_model(text, "s.toml", {},
                       [&](const std::filesystem::path&) { return heading + "\n1\n85\n"; });
}

struct HeadingCase {
    std::string heading;
    std::string column;
    std::string unit;
    std::string message{};
};

TEST(Tables, AHeadersUnitIsNeverIgnored) {
    const std::vector<HeadingCase> cases{
        {"F (lbs)", "F", "N", "write unit = \"lbf\""},
        {"F (lbs)", "F (lbs)", "N", "is in lbs"},
        {"F (lb)", "F", "N", "write unit = \"lbf\""},
        {"F (kgf)", "F", "N", "convert the numbers"},
        {"F (KN)", "F (KN)", "N", "write unit = \"kN\""},
        {"time (msec)", "time", "s", "write unit = \"ms\""},
        {"p (bar)", "p", "Pa", "is in bar"},
        {"p [PSI]", "p", "Pa", "lbf/in^2"},
        {"T (°C)", "T (°C)", "K", "is in °C"},
        {"m (t)", "m", "kg", "Mg"},
        {"F (kN)", "F", "", "gives no unit"},
        {"load (%)", "load", "", "gives no unit"},
        {"F (raw) (kN)", "F (raw) (kN)", "N", "is in kN"},
        {"F (poundal)", "F", "N", "not a known unit"},
        {"F (measured)", "F", "N", "column = \"F (measured)\""},
        {"F\nlbs", "F", "N", "is in lbs"},
    };
    for (const auto& [heading, column, unit, message] : cases) {
        EXPECT_THAT(refusal_of([&] { with_heading(heading, column, unit); }), HasSubstr(message)) << heading;
    }
}

TEST(Tables, AUnitAtTheEndOfANameGetsAWarning) {
    for (const HeadingCase& each : std::vector<HeadingCase>{{"F/kN", "F/kN", "N"},
                                                            {"F_kN", "F_kN", "N"},
                                                            {"F in kN", "F in kN", "N"},
                                                            {"F_lbs", "F_lbs", "N"},
                                                            {"v_km_h", "v_km_h", "m/s"},
                                                            {"F\nkN", "F", ""}}) {
        EXPECT_THAT(with_heading(each.heading, each.column, each.unit)->warnings,
                    ElementsAre(HasSubstr("write unit =")))
            << each.heading;
    }
}

TEST(Tables, AnotherUnitAboveTheHeaderGetsAWarning) {
    for (const std::string above : {"s,N", "[s],[N]", "Test 3\ns,N\n"}) {
        EXPECT_THAT(with_csv(above + "\nt,F\n0,0\n1,2\n")->warnings,
                    ElementsAre(HasSubstr("write unit = \"N\"")))
            << above;
    }
    EXPECT_THAT(with_heading("kN\nF", "F", "")->warnings, ElementsAre(HasSubstr("write unit = \"kN\"")));
    for (const std::string above : {"s,kN", "Test 3", "A,B", "run,1"}) {
        EXPECT_THAT(with_csv(above + "\nt,F\n0,0\n1,2\n")->warnings, IsEmpty()) << above;
    }
}

TEST(Tables, AHeaderThatAgreesPassesQuietly) {
    const std::vector<std::pair<HeadingCase, double>> cases{
        {{"F (measured)", "F (measured)", "kN"}, 85'000},
        {{"F(t)", "F(t)", "N"}, 85},
        {{"F (KN)", "F", "kN"}, 85'000},
        {{"F (lbs)", "F", "lbf"}, 85 * 0.45359237 * 9.80665},
        {{"p (bar)", "p", "daN/cm^2"}, 85e5},
        {{"time (Seconds)", "time", "s"}, 85},
        {{"a (m/s2)", "a", "m/s^2"}, 85},
        {{"time (s)", "time", ""}, 85},
        {{"F (kN)", "F (kN)", ""}, 85},
        {{"Cd (-)", "Cd", ""}, 85},
        {{"F_kN", "F_kN", "kN"}, 85'000},
        {{"F_A", "F_A", "N"}, 85},
        {{"v_m_s", "v_m_s", "m/s"}, 85},
        {{"time\nsec", "time", "s"}, 85},
    };
    for (const auto& [each, value] : cases) {
        const auto model = with_heading(each.heading, each.column, each.unit);
        EXPECT_DOUBLE_EQ(model->graph.table(0).y.back(), value) << each.heading;
        EXPECT_THAT(model->warnings, IsEmpty()) << each.heading;
    }
}

TEST(Tables, WhatMayBeOffByAThousandGetsAWarning) {
    EXPECT_THAT(with_csv("t,F,note\n0,0\n1,1,250\n2,900\n")->warnings,
                ElementsAre(HasSubstr("a.csv:3:5: warning: this row has more cells")));
    EXPECT_THAT(with_csv("t,F\n0,0\n1,1.250\n2,900\n")->warnings,
                ElementsAre(HasSubstr("may separate thousands")));
    for (const char* csv : {"t,F,G\n0,0,\n1,1,250\n", "t,F,note\n0,0\n1,1,peak\n", "t,F\n0,2\n1,1.125\n",
                            "t,F\n1.000,1.250\n2.000,9.000\n", "t\tF\n0.5\t900\n1\t1.250\n"}) {
        EXPECT_THAT(with_csv(csv)->warnings, IsEmpty()) << csv;
    }
    EXPECT_THAT(with_csv("t\tF\n0\t900\n1\t1.250\n", ", decimal = \",\"")->graph.table(0).y,
                ElementsAre(900'000, 1'250'000));
}

TEST(Tables, ABackslashInAPathIsNamed) {
    EXPECT_THAT(refusal("state.x = { start = 0, rate = 0 }\n[table.f]\nx.values = [0, 1]\n"
                        R"(y = { file = "data\thrust.csv", column = "F" })"),
                HasSubstr("write / in paths"));
}

} // namespace
} // namespace stepwell::model
