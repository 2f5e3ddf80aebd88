// What indexed scenarios mean, and what is said of their mistakes.
#include "model/load/loader.hpp"
#include "model/support.hpp"
#include "simulation/trial.hpp"

#include <cmath>
#include <numbers>

namespace stepwell::engine::trial {
namespace {

using model::refusal;
using model::Refused;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

/// u is 1, 4, 9, 16, 25.
std::string squares(const std::string& more, const std::string& rest = "") {
    return "[parameters]\nN = 5\n[data.link]\nto = [2, 5, 2]\nw = [0.5, 1, 2]\n"
           "[state.u]\nfor = 'i in 1..N'\nstart = 'i^2'\nrate = 0\n" +
           more + "\n[outputs]\n" + rest + "\n";
}

double output_of(const std::string& formula, const std::string& more = "") {
    return started(squares(more, "it = '" + formula + "'"), fixed("euler", 1, 1)).row().back();
}

TEST(Reductions, HaveTheirTextbookValues) {
    const std::pair<const char*, double> cases[] = {
        {"sum(u[i] for i in 1..N)", 55},
        {"mean(u[i] for i in 1..N if i != 3)", 11.5},
        {"mean(u[i] for i in 1..N if u[i] > 10)", 20.5},
        {"min(abs(u[i] - 10) for i in 1..N)", 1},
        {"max(u[i] for i in 1..N if u[i] < 10)", 9},
        {"sum(1 for i in 1..N, j in i + 1..N)", 10},
        {"sum(u[i] for i in 3..2)", 0},
        {"sum(u[i] for i in 1..0.3 / 0.1)", 14},
        {"max(u[i] for i in 1..N if i > N)", -INFINITY},
        {"sum(link.w[k] * u[link.to[k]] for k in link)", 35},
        {"sum(i * sum(link.w[k] for k in link if link.to[k] == i) for i in 1..N)", 10},
        {"sum(if(i > 1 and u[i - 1] > 3, 1, 0) for i in 1..N)", 3},
        {"sum(sum(u[i] for i in 1..i) for i in 1..2)", 6},
        {"sum([u[i], 1] for i in -1 + 2..2).x", 5},
        {"u[max(link.to[k] for k in link)]", 25},
    };
    for (const auto& [formula, value] : cases)
        EXPECT_EQ(output_of(formula), value) << formula;
}

TEST(Outside, IsAValueOrHoldsOrWraps) {
    const std::string ends = "sum(100 * u[i - 5] + u[i + 2] for i in 4..4)";
    EXPECT_EQ(output_of(ends, "outside = 7"), 707);
    EXPECT_EQ(output_of(ends, "outside = 'if(i < 1, i, 0)'"), -100);
    EXPECT_EQ(output_of(ends, "outside = 'hold'"), 125);
    EXPECT_EQ(output_of(ends, "outside = 'wrap'"), 1601);
    EXPECT_EQ(output_of("sum(u[i] for i in -19..20)", "outside = 'wrap'"), 8 * 55);
    const std::string driven =
        "[state.x]\nfor = 'i in 1..2'\nstart = 0\nacceleration = 0\noutside = 'sin(3*t)'\n"
        "[outputs]\nend = \"x'[0]\"";
    EXPECT_EQ(started(driven, fixed("euler", 1, 1)).row().back(), 3);
}

TEST(Columns, AreNamedAndFoundByTheirIndices) {
    const auto model =
        model::load_text("[state.r]\nfor = 'i in 0..1, j in 2..4'\nstart = '[i, j]'\nacceleration = 0\n"
                         "[outputs]\nf = { for = 'i in -1..0', value = 'r[i + 1, 4].y + i' }\ng = 'f[-1]'");
    ASSERT_EQ(model->columns.size(), 27U);
    EXPECT_EQ(model->columns[3].name(), "r[0,3].y");
    EXPECT_EQ(model->columns[22].name(), "r'[1,4].x");
    EXPECT_EQ(model->columns[24].name(), "f[-1]");
    for (std::size_t i = 0; i < model->columns.size(); ++i)
        EXPECT_EQ(model->find_column(model->columns[i].name()), i);
    for (const char* absent : {"r[2,2].x", "r[0].x", "r[0,2].z", "r[0,2,2].x", "f[", "f[]", "f[0]x", "g[1]"})
        EXPECT_FALSE(model->find_column(absent)) << absent;
    const std::vector<double> row = [&] {
        Simulation run(compile(model), fixed("euler", 1, 1));
        return row_of(run);
    }();
    EXPECT_THAT(std::vector(row.begin() + 24, row.end()), ElementsAre(3, 4, 3));
}

TEST(Mistakes, AreNamedWithTheirElement) {
    const Refused outputs[] = {
        {"sum(u[i + 1] for i in 1..N)", "reads u[6] where i = 5, but there is only u[1..5]"},
        {"sum(if(u[i] > 1, u[i - 1], 0) for i in 1..N)", "reads u[0] where i = 1"},
        {"sum(u[link.to[k] + 1] for k in link)", "reads u[6] where k = 2"},
        {"link.w[0]", "rows count from 1"},
        {"sum(u[i / 2] for i in 2..N)", "an index is 1.5 where i = 3, expected a whole number"},
        {"u[floor(t)]", "changes during the run"},
        {"u", "u has 1 index: write u[i], or take a sum"},
        {"u[1, 1]", "u has 1 index"},
        {"N[1]", "has no indices"},
        {"u[i]", "unknown name 'i'"},
        {"link.x[1]", "link has no column 'x': it has to and w"},
        {"u.x[1]", "a component follows the index"},
        {"sum(u)", "sum needs a range"},
        {"sum(u[i] for i in N)", "write a range with both ends"},
        {"sum(u[i] for i = 1..N)", "expected a range"},
        {"sum(u[i] for i in 1:N)", "expected .. and the range's last value"},
        {"abs(u[i] for i in 1..N)", "`for` follows the one argument of sum"},
        {"min([u[i], 0] for i in 1..N)", "expected a scalar"},
        {"uniform(0, 1)", "can stand only in the start"},
        {"sum(i for i in 1..1e8)", "the limit is 10,000,000"},
        {"sum(i * j for i in 1..1e5, j in 1..1e5)", "more than 1,000,000,000 terms"},
    };
    for (const auto& [formula, message] : outputs)
        EXPECT_THAT(refusal(squares("", "it = '" + formula + "'")), HasSubstr(message)) << formula;
    const Refused files[] = {
        {"for = 'i in 1..0'\nstart = 0\nrate = 0", "the range 1..0 is empty"},
        {"for = 'i in 1..3, j in 1..i'\nstart = 0\nrate = 0", "can't depend on another index"},
        {"for = 'i in 1..1e4, j in 1..1e4'\nstart = 0\nrate = 0", "more than 10,000,000 elements"},
        {"for = 'i in 1..3e6'\nstart = [0, 0]\nacceleration = 0", "more than 10,000,000 scalar"},
        {"for = 'i in 1..3'\nstart = 0\nacceleration = 0\nmass = '2 - i'", "mass of u[2] must be positive"},
        {"for = 'i in 1..3'\nstart = '1 m'\nrate = 0\noutside = '1 s'", "'outside' of u is in s, expected m"},
        {"for = 'i in 1..3'\nstart = '1 m'\nrate = 'sum(u[j] for j in 1..3)'", "is in m, expected m/s"},
        {"for = 'i in 1..3'\nstart = 'normal(0, -1)'\nrate = 0", "sd to be at least 0"},
        {"for = 'i in 1..3'\nstart = 'uniform(3, 1)'\nrate = 0", "high to be at least low"},
        {"start = 0\nrate = 0\noutside = 0", "goes with 'for'"},
        {"start = 0\nrate = 0\n[data.d]\na = [1, 2]\nb = [1]", "b has 1 values, and a has 2"},
        {"for = 'i in 1..3'\nstart = 0\nrate = 0\noutside = 0\n[[event]]\nat = 1\nset = 'u[4] = 1'",
         "past an end"},
        {"for = 'i in 1..3'\nstart = 0\nrate = 0\noutside = 'hold'\n[[event]]\nfor = 'k in 1..3'\nat = 1\n"
         "set = 'u[k + 1] += 1'",
         "past an end"},
        {"for = 'i in 1..3'\nstart = 0\nrate = 0\noutside = 0\n[[event]]\nfor = 'i in 1..3'\nat = 1\nset = "
         "'u[i + 1] = 1'",
         "can't be set (in element [3])"},
    };
    for (const auto& [state, message] : files)
        EXPECT_THAT(refusal("[state.u]\n" + state), HasSubstr(message)) << state;
    EXPECT_THAT(started("[state.u]\nfor = 'i in 1..9'\nstart = '1 / (i - 7)'\nrate = 0", fixed("euler", 1, 1))
                    .message(),
                HasSubstr("the start of u[7] is not finite"));
    EXPECT_THAT(
        finished("[state.u]\nfor = 'i in 1..9'\nstart = 'i'\nrate = 'sqrt(8.5 - u[i])'", fixed("euler", 1, 1))
            .message(),
        HasSubstr("u[9] is not finite"));
}

TEST(Tables, SayWhereALoopReadsThemBeyondAnEnd) {
    const std::string text = "[table.f]\nx.values = [0, 1]\ny.values = [1, 1]\n[state.u]\nfor = 'i in "
                             "1..4'\nstart = 'i/8'\nrate = 'f(u[i])'";
    EXPECT_THAT(finished(text, fixed("euler", 1, 0.25)).message(),
                HasSubstr("the table f is read at 1.125, outside its range"));
}

TEST(Data, ComesFromAFileWithTheUnitsOfItsHeader) {
    const auto starts = [](const std::string& csv, const std::string& more = "") {
        const std::string text = "[data.d]\nfile = 'd.csv'\n" + more +
                                 "\n[state.u]\nfor = 'i in d'\nstart = 'd.x[i]'\nunit = 'm'\nrate = 0";
        return Simulation(compile(model::build_model(text, "s.toml", {}, [&](const auto&) { return csv; })),
                          fixed("euler", 1, 1))
            .state();
    };
    for (const char* csv : {"Name,X (cm)\nA,150\nB,-25\n", "\xEF\xBB\xBFx [m];m [kg]\r\n1,5;\r\n-0,25;2\r\n",
                            "m\tx\nkg\tmm\n1\t1500\n2\t-250\n", "# m x (m)\n1 1.5\n2 -0.25\n"}) {
        EXPECT_THAT(starts(csv), ElementsAre(1.5, -0.25)) << csv;
    }
    EXPECT_THAT(starts("name,x (m)\nMean Machine,2\n\nMeasured twice,\n"), ElementsAre(2));
    EXPECT_THAT(model::refusal_of([&] { starts("x (m),name\n2,A\n2,Total\n"); }), HasSubstr("sums up"));
    EXPECT_THAT(starts("m,y\nkg,cm\n1,150\n", "x = { column = 2 }"), ElementsAre(1.5));
    EXPECT_THAT(model::refusal_of([&] { starts("name,x (m)\nA,\nB,2\n"); }),
                HasSubstr("d.csv:2:1: this row has no numbers"));
    for (const char* csv :
         {"name,x (m)\nA,nan\nB,2\n", "name,kind,x (m)\nA,steel,\nB,wood,2\n", "x (m),name\n1,A\n2,B\n,C\n",
          "x (m),name\n,A\n1,B\n2,C\n", "name,x (m)\nA\nB,1\nC,2\n", "name,x (m)\nA,1\nB,2\n\nC,\n"})
        EXPECT_THAT(model::refusal_of([&] { starts(csv); }), HasSubstr("this row has no numbers")) << csv;
    for (const char* note : {"-----", "#note", "www.example.org", "Source: a table", "\nSource: a table,"})
        EXPECT_THAT(starts(std::string("name,x (m)\nA,1\nB,2\n") + note), ElementsAre(1, 2)) << note;
    EXPECT_THAT(starts("1,150\n2,-25\n", "x = { column = 2, unit = 'cm' }"), ElementsAre(1.5, -0.25));
    EXPECT_THAT(model::refusal_of([&] { starts("m,x (m)\n1,2\n3,\n"); }),
                HasSubstr("row 2 needs a number in column x"));
    EXPECT_THAT(model::refusal_of([&] { starts("1,2\n3,4\n"); }), HasSubstr("no header"));
    EXPECT_THAT(model::refusal_of([&] { starts("name,x (m)\nA,2\nTotal,2\n"); }),
                testing::StartsWith("d.csv:3:1: this row sums up"));
    const Refused rows[] = {{"Grand Total,2\n", "d.csv:3:1: this row sums up"},
                            {"Total,2\nMax,2\n", "d.csv:3:1: this row sums up"},
                            {"B,3\n,5\n", "d.csv:4:1: this row sums up"},
                            {"B,\n", "d.csv:3:1: this row has no numbers"},
                            {"B,NaN\n", "d.csv:3:1: this row has no numbers"},
                            {"B\n", "d.csv:3:1: this row has no numbers"},
                            {"B,,red\n", "d.csv:3:1: this row has no numbers"},
                            {"B,\nC,2\n", "d.csv:3:1: this row has no numbers"}};
    for (const auto& [more, message] : rows) {
        const std::string csv = "name,x (m)\nA,2\n" + std::string(more);
        EXPECT_THAT(model::refusal_of([&] { starts(csv); }), HasSubstr(message));
    }
}

TEST(RandomStarts, HaveTheirMomentsAndFollowTheSeed) {
    const auto model = model::load_text(R"*([state.r]
for = "i in 1..40000"
start = "[uniform(1, 3), normal(5, 2)]"
rate = 0
[outputs]
moments = "mean([(r[i].x - 2)^2, (r[i].y - 5)^2, (r[i].x - 2) * (r[i].y - 5)] for i in 1..40000)")*");
    const auto moments = [&](std::uint64_t seed) {
        Simulation run(compile(model::load_variant(model, {}, seed)), fixed("euler", 1, 1));
        return std::vector(run.row().end() - 3, run.row().end());
    };
    // Each within four of its standard errors.
    EXPECT_THAT(moments(0),
                ElementsAre(DoubleNear(1.0 / 3, 0.006), DoubleNear(4, 0.12), DoubleNear(0, 0.024)));
    EXPECT_NE(moments(1), moments(0));
    EXPECT_EQ(moments(1), moments(1));
}

TEST(Switches, OfEachElementAreLocated) {
    // Element i rises at 1 until t = i/10 and at 3 after it, and the last is fed the least of some lines.
    Simulation run = finished("[state.u]\nfor = 'i in 1..9'\nstart = 0\nrate = 'if(u[i] < i/10, 1, 3)'\n"
                              "[state.y]\nstart = 0\nrate = 'min(i^2/16 - i*t/2 for i in 1..4)'",
                              controlled("dopri5", 1, 1e-6));
    for (int i = 1; i <= 9; ++i)
        EXPECT_NEAR(run.row()[i - 1], 3 - (0.2 * i), 1e-13);
    // Line i is least from (2i - 1)/8 to (2i + 1)/8.
    double area = 0;
    for (int i = 1; i <= 4; ++i) {
        const double from = i == 1 ? 0 : ((2 * i) - 1) / 8.0;
        const double to = std::min(1.0, ((2 * i) + 1) / 8.0);
        area += (to - from) * ((i * i / 16.0) - (i * (from + to) / 4));
    }
    EXPECT_NEAR(run.row()[9], area, 1e-13);
}

TEST(NarrowFeatures, OfEachElementAreFound) {
    Simulation run =
        finished("[state.u]\nfor = 'i in 1..3'\nstart = 0\nrate = 'exp(-((t - 2.1*i) / 0.001)^2)'",
                 controlled("dop853", 10));
    for (const double area : run.row())
        EXPECT_NEAR(area, 0.001 * std::sqrt(std::numbers::pi), 1e-11);
}

TEST(Events, FireForEachElement) {
    Simulation run = finished("[state.y]\nfor = 'i in 1..3'\nstart = 'i^2'\nacceleration = -2\n"
                              "[state.n]\nfor = 'i in 1..3'\nstart = 0\nheld = true\n"
                              "[[event]]\nname = 'hit'\nfor = 'i in 1..3'\nfalls = 'y[i]'\nonce = true\n"
                              "set = [\"y'[i] = -y'[i]\", 'n[i] = 1 + sum(n[j] for j in 1..3)']",
                              controlled("dopri5", 3.5));
    EXPECT_THAT(firing_times(run),
                ElementsAre(DoubleNear(1, 1e-12), DoubleNear(2, 1e-12), DoubleNear(3, 1e-12)));
    EXPECT_THAT(std::vector(run.row().end() - 3, run.row().end()), ElementsAre(1, 2, 4));
}

TEST(Events, SeeAnElementDipFromBehindTheLeast) {
    Simulation run =
        finished("[state.y]\nfor = 'i in 1..3'\nstart = 'if(i == 2, 1e5*0.537^2 - 0.01, i)'\n"
                 "rate = 'if(i == 2, 2e5*(t - 0.537), 0)'\n[[event]]\nfalls = 'min(y[i] for i in 1..3)'",
                 controlled("dop853", 10));
    EXPECT_THAT(firing_times(run), ElementsAre(DoubleNear(0.537 - std::sqrt(1e-7), 1e-10)));
}

TEST(Links, CostOnePassHoweverManyElementsThereAre) {
    // In pairs it would be 10^10 terms.
    Simulation run = finished("[state.u]\nfor = 'i in 1..100000'\nstart = 0\n"
                              "rate = 'sum(k for k in 1..100000 if 100001 - k == i)'",
                              fixed("euler", 1, 1));
    EXPECT_EQ(run.row().front(), 100'000);
    EXPECT_EQ(run.row().back(), 1);
}

} // namespace
} // namespace stepwell::engine::trial
