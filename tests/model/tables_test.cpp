// Tables, and their CSV files as spreadsheets save them.
#include "support.hpp"

#include "model/load/loader.hpp"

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
             "t,F\n0,-2\n0.5,1234.5\n",
             "t;F\r\n0;-2\r\n0,5;1234,5",
             "t\tF\n0\t-2\n0,5\t1234,5\n",
             "t;F\n0;-2\n0,5;1.234,5\n",
             "\"t\",\"F\"\n\"0\",\"-2\"\n\"0.5\",\"1,234.5\"\n",
             "t,F\n0,-2\n\"0,5\",\"1234,5\"\n",
             "t;F\n0;−2\n0,5;1\u00A0234,5\n",
             "F\nMotor test, run 3\n\n,,\nT,f,note\n0,-2,\"a, \"\"b\"\"\nc\"\n,,\n0.5,1234.5\n\n",
             "sep=;\n f ; T \n-2;0\n1234,5;0,5\n",
             "t (s),F [kN]\n0,-2\n5e-1,+1.2345E3\n",
             "T (S),F (KN)\n0,-2\n0.5,1234.5\n",
             "t,F\n-,kN\n0,-2\n0.5,1234.5\n",
             "t (s) F [ kN ]\n0 -2\n0.5 1234.5\n",
             "# t F\n0   -2\n0.5 1234.5\n",
             "t,f,F\n0,9,-2\n0.5,9,1234.5\n",
             "t, s;F, kN\n0,0;-2\n0,5;1234,5\n",
             "t,s;F,kN\n0,0;-2\n0,5;1234,5\n",
             "\"Test 3\nt,note,F\n0,5\" pipe,-2\n0.5,,1234.5\n",
             "t,F,tags\n0,-2,a;1234567\n0.5,1234.5,b;7654321\n",
             as_utf16("\uFEFFt\tF\r\n0\t-2\r\n0.5\t1234.5\r\n", false)}) {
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
        {"0,1\n1,2\n", "give the column's number"},
        {"", "the file is empty"},
        {"t,F,F\n0,1,2\n1,2,3\n", "two columns"},
        {"t,F (N)\n0,1\n1,2\n", "is in N, but"},
        {"t,F\nms,kN\n0,1\n1,2\n", "is in ms"},
        {"t,F\n0,\n1,NaN\n", "column 'F' has no numbers"},
        {"t,F,note\n0,1\n1,2,\"start\n2,3\n3,4\n", "a.csv:3:5: this quote isn't closed"},
        {"t,F,note\n0,1\n1,2,\"start\n2,3,\"end\n3,4\n", "a.csv:3:5: this quote"},
        {"t;F;note\n0;1;a\n1;2;\"\n2;3;\"\n3;4\n", "a.csv:3:5: this quote"},
        {"t, elapsed;F\n0,0;0\n1,5;10\n", "'elapsed', which is not a known unit"},
        {"t, ms;F, kN\n0,0;0\n1,5;10\n", "is in ms"},
        {"t\tF\n0\t900\n1\t1.250\n", "'1.250' could be 1.25 or 1250"},
        {"t;F\n0;900\n1;1,250\n", "'1,250' could be 1.25 or 1250"},
        {"t (ms) F (kN)\n0 1\n1 2\n", "is in ms"},
        {"t,F\n0,1\n1,#N/A\n", "not a number"},
        {"t,F\n0,1\n1,2\nTotal,3\n", "not a number"},
        {"t,F\n0,1\n1,inf\n", "not a number"},
        {"t,F\n0,1\n0,2\n", "at least 2"},
        {"t,F\n1,1\n0,2\n", "a.csv:3:1: the x values of table push must increase"},
        {"t,F\n0,1\n", "at least 2"},
        {"t\tF\n1\t0\t5\n2\t1\t6\n", "more cells"},
        {"t in s F\n0 1\n1 2\n", "don't match"},
    };
    for (const auto& [input, message] : cases)
        EXPECT_THAT(refusal_of([&] { with_csv(input); }), HasSubstr(message)) << input;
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
        {"F (kgf)", "F", "N", "write unit = \"kg g0\""},
        {"F (KN)", "F (KN)", "N", "write unit = \"kN\""},
        {"time (msec)", "time", "s", "write unit = \"ms\""},
        {"p (bar)", "p", "Pa", "is in bar"},
        {"p [PSI]", "p", "Pa", "write unit = \"psi\""},
        {"T (°C)", "T (°C)", "K", "write unit = \"degC\""},
        {"T (K)", "T", "degC", "is in K"},
        {"F (kn)", "F (kn)", "N", "write unit = \"kN\""},
        {"m (t)", "m", "kg", "tonne"},
        {"F (kN)", "F", "", "gives no unit"},
        {"load (%)", "load", "", "gives no unit"},
        {"F (raw) (kN)", "F (raw) (kN)", "N", "is in kN"},
        {"F (poundal)", "F", "N", "not a known unit"},
        {"F (measured)", "F", "N", "column = \"F (measured)\""},
        {"F\nlbs", "F", "N", "is in lbs"},
    };
    for (const auto& [heading, column, unit, message] : cases)
        EXPECT_THAT(refusal_of([&] { with_heading(heading, column, unit); }), HasSubstr(message)) << heading;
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
    for (const std::string above : {"s,kN", "Test 3", "A,B", "run,1"})
        EXPECT_THAT(with_csv(above + "\nt,F\n0,0\n1,2\n")->warnings, IsEmpty()) << above;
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
        {{"T (°C)", "T", "degC"}, 358.15},
        {{"T (C)", "T", "degC"}, 358.15},
        {{"HÖHE (m)", "Höhe", "m"}, 85},
        {{"Force, A", "Force, A", "N"}, 85},
        {{"time\nsec", "time", "s"}, 85},
    };
    for (const auto& [each, value] : cases) {
        const auto model = with_heading(each.heading, each.column, each.unit);
        EXPECT_DOUBLE_EQ(model->graph.table(0).y.back(), value) << each.heading;
        EXPECT_THAT(model->warnings, IsEmpty()) << each.heading;
    }
}

/// The table f, whose axes have these keys beside `file`.
LookupTable table_from(const std::string& file, const std::string& text, const std::string& x,
                       const std::string& y, const std::string& more = "") {
    const std::string scenario =
        fmt::format("state.x = {{ start = '0 m', rate = 0 }}\n[table.f]\nx = {{ file = '{0}'{1} }}\n"
                    "y = {{ file = '{0}'{2} }}\n{3}",
                    file, x, y, more);
    return build_model(scenario, "s.toml", {}, [&](const std::filesystem::path&) { return text; })
        ->graph.table(0);
}

LookupTable by_number(const std::string& csv, const std::string& more = "") {
    return table_from("a.csv", csv, ", column = 1, unit = 's'", ", column = 2, unit = 'N'", more);
}

double read_at(const LookupTable& table, double x) {
    return table.value(x, table.segment(x));
}

TEST(Tables, OneDialectHoldsForAWholeFile) {
    const LookupTable table = table_from("a.csv", "Time, s;Force, N\n0,0;0\n1,5;10\n3,9;0\n",
                                         ", column = 'Time'", ", column = 'Force'");
    EXPECT_THAT(table.x, ElementsAre(0, 1.5, 3.9));
    EXPECT_THAT(table.y, ElementsAre(0, 10, 0));
}

TEST(Tables, AColumnsNumberReadsAFileWithOrWithoutAHeader) {
    for (const char* csv :
         {"0.01,0.33\n0.02,125.5\n", "0.01 , 0.33\n0.02 , 125.5", " 0.01 \t0.33\n0.02   125.5 \n",
          "0.01\t0.33\n0.02\t\t125.5\n", "0,01;0,33\n0,02;125,5\n", "0,01 0,33\n0,02 125,5\n",
          "0,01\t0,33\n0,02\t125,5\n", "0.01,0.33,ok\n0.02,125.5,\n",
          "# thrust, 2 runs\n0.01,0.33\n0.02,125.5\n", "Static test 3\n0.01 0.33\n0.02 125.5\n",
          "Rate,100\nt (s),F (N)\n0.01,0.33\n0.02,125.5\n", "t,F,note\ns,N,\n0.01,0.33,a\n0.02,125.5\n",
          "Time, s;Force, N\n0,01;0,33\n0,02;125,5\n"}) {
        LookupTable table;
        ASSERT_EQ(refusal_of([&] { table = by_number(csv); }), "accepted") << csv;
        EXPECT_THAT(table.x, ElementsAre(0.01, 0.02)) << csv;
        EXPECT_THAT(table.y, ElementsAre(0.33, 125.5)) << csv;
    }
    const std::vector<Refused> cases{
        {"O.1,5\n0.2,6\n0.3,7\n", "a.csv:1:1: 'O.1' in column 1 is not a number"},
        {"0,0\n0,5,8,5\n", "a.csv:2:5: this row has more cells than the first row"},
        {"t,F\n0,5,2,5\n1,5,3,5\n", "more cells than the header"},
        {"0 1 2\n1 3\n2 4 5\n", "a.csv:2:1: this row's cells don't match"},
        {"t (ms),F (N)\n0,1\n1,2\n", "column 1 is in ms"},
        {"t,F\ns,kN\n0,1\n1,2\n", "column 2 is in kN"},
        {"0\n1\n", "column 2 has no numbers: the table has 1 column"},
    };
    for (const auto& [input, message] : cases)
        EXPECT_THAT(refusal_of([&] { by_number(input); }), HasSubstr(message)) << input;
    for (const std::string column : {"0", "1.5", "true", "1e30"}) {
        EXPECT_THAT(
            refusal_of([&] { table_from("a.csv", "0\n1\n", ", column = 1", ", column = " + column); }),
            HasSubstr("a number from 1"));
    }
}

TEST(Tables, ARowWithAMissingSampleIsSkippedAndCounted) {
    for (const char* csv : {"t,F\n0,\n1,5\n2,7\n3,\n", "t,F\ns,\n0,\n1,5\n2,7\n3\n",
                            "t;F\n0;NaN\n1;5\n;6\n2;7\n", "t\tF\n1\t5\nnan\t-nan\n1.5\t\n2\t7\n"}) {
        for (const LookupTable& table : {by_number(csv), with_csv(csv)->graph.table(0)}) {
            EXPECT_THAT(table.x, ElementsAre(1, 2)) << csv;
            EXPECT_EQ(table.y[1] / table.y[0], 7.0 / 5) << csv;
            EXPECT_EQ(table.missing, 2U) << csv;
        }
    }
    EXPECT_THAT(refusal_of([] { with_heading("F\n0", "F", "N"); }), HasSubstr("2 x values and 3 y values"));
}

TEST(Tables, ARepeatedXIsAJumpFromItsFirstValueToItsLast) {
    const std::string csv = "0,7\n0,0\n1,2\n1,100\n1,4\n2,4\n2,4\n3,6\n3,9\n";
    const auto samples = [](const LookupTable& table) {
        std::vector<double> values{-1, 0, 0.5, 1, 1.5, 2.5, 4};
        std::ranges::transform(values, values.begin(), [&](double x) { return read_at(table, x); });
        return values;
    };
    EXPECT_THAT(samples(by_number(csv, "outside = 'hold'")), ElementsAre(7, 0, 1, 4, 4, 5, 9));
    EXPECT_THAT(samples(by_number(csv, "outside = 'zero'")), ElementsAre(0, 0, 1, 4, 4, 5, 0));
    EXPECT_EQ(read_at(by_number(csv), 3), 6);
    EXPECT_EQ(by_number(csv).rows, 9U);
}

TEST(Tables, AMotorFileIsThrustOverTimeFromTheOrigin) {
    const std::string motor =
        "; a \"comment\nX100 29 120 0 0.06 0.12 Maker\n 0.1 50\n1\t50 ; peak\n1.1 0\n;\n";
    const LookupTable table = table_from("x100.ENG", motor, "", ", unit = 'N'");
    EXPECT_THAT(table.x, ElementsAre(0, 0.1, 1, 1.1));
    EXPECT_THAT(table.y, ElementsAre(0, 50, 50, 0));
    EXPECT_EQ(read_at(table, 2), 0);
    const auto said = [](const std::string& text, const std::string& y) {
        return refusal_of([&] { table_from("a.eng", text, "", y); });
    };
    EXPECT_THAT(said(motor, ", unit = 'kN'"), HasSubstr("thrust is in N"));
    EXPECT_THAT(said(motor + motor, ""), HasSubstr("a.eng:8:1: a second motor"));
    EXPECT_THAT(said(motor + "1.2 0 0\n", ""), HasSubstr("a.eng:7:1: expected a time and a thrust"));
}

TEST(Tables, AHeaderInAnOlderEncodingIsRead) {
    const std::string y = ", column = 'poussée', unit = 'µN'";
    for (const char* csv : {"t;poussée (µN)\n0;0\n1;2\n",
                            "t;pouss\xE9"
                            "e (\xB5N)\n0;0\n1;2\n",
                            "t;poussée (\xB5N)\n0;0\n1;2\n"}) {
        EXPECT_THAT(table_from("a.csv", csv, ", column = 't'", y).y, ElementsAre(0, 2e-6));
    }
}

TEST(Tables, TheDecimalMarkCanBeGiven) {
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
