// Units, dimensions, and values on the command line.
#include "support.hpp"

#include "model/load/values.hpp"

#include <numbers>
#include <tuple>

namespace stepwell::model {
namespace {

double parameter(const std::string& text) {
    return load_text("parameters.p = \"" + text + "\"\nstate.x = { start = 0, rate = 0 }")
        ->parameter_scalars[0]
        .value;
}

/// A scenario with units, to which keys of [state.x] and further sections can be added.
std::string dimensioned(const std::string& rest) {
    return "[parameters]\nk = \"4 N/m\"\nm = \"2 kg\"\ng = \"10 m/s^2\"\nn = 2\n[state.x]\n" + rest;
}

std::string unit_of(const std::string& text, const std::string& column) {
    const auto model = load_text(text);
    return model->columns[model->find_column(column).value()].unit.text;
}

TEST(Units, QuantitiesAreExactInSi) {
    const std::vector<std::pair<std::string, double>> cases{
        {"40 N/m", 40},
        {"16ms", 0.016},
        {"16.7 ms", 0.0167},
        {"1/60 s", 1.0 / 60},
        {"0.2 1/s", 0.2},
        {"-2 km", -2000},
        {"3 g", 0.003},
        {"2 min", 120},
        {"1 year", 31'557'600},
        {"1 au", 149'597'870'700},
        {"1 mi", 1609.344},
        {"180 deg", std::numbers::pi},
        {"180°", std::numbers::pi},
        {"5 \u00B5m", 5e-6},
        {"5 \u03BCm", 5e-6},
        {"5 um", 5e-6},
        {"2 g/cm^3", 2000},
        {"1 kJ/(kg K)", 1000},
        {"−9.81\u00A0m·s⁻²", -9.81},
        {"6.67×10⁻¹¹ N m²/kg²", 6.67e-11},
        {"4 k\u2126", 4000},
        {"2 hm^(1/2)", 20},
        {"1e3 m/s/s", 1000},
        {"2 * 3[km] - 1[m]", 5999},
    };
    for (const auto& [text, expected] : cases)
        EXPECT_EQ(parameter(text), expected) << text;
    EXPECT_DOUBLE_EQ(parameter("60 mph"), parameter("88 ft/s"));
    EXPECT_DOUBLE_EQ(parameter("12 in"), parameter("1 ft"));
    EXPECT_DOUBLE_EQ(parameter("1 lbf"), parameter("1[lb] * 9.80665[m/s^2]"));
    EXPECT_DOUBLE_EQ(parameter("60 rpm"), 2 * std::numbers::pi);
}

TEST(Units, DerivedUnitsHaveTheirDefinitions) {
    for (const auto& [name, definition] :
         std::vector<std::pair<const char*, const char*>>{{"N", "kg m/s^2"},
                                                          {"J", "N m"},
                                                          {"W", "J/s"},
                                                          {"Pa", "N/m^2"},
                                                          {"C", "A s"},
                                                          {"V", "W/A"},
                                                          {"F", "C/V"},
                                                          {"ohm", "V/A"},
                                                          {"S", "1/ohm"},
                                                          {"Wb", "V s"},
                                                          {"T", "Wb/m^2"},
                                                          {"H", "Wb/A"},
                                                          {"Hz", "1/s"},
                                                          {"L", "dm^3"},
                                                          {"Gy", "J/kg"},
                                                          {"kat", "mol/s"},
                                                          {"lx", "lm/m^2"}}) {
        EXPECT_EQ(parse_unit(name).dimension, parse_unit(definition).dimension) << name;
        EXPECT_EQ(parse_unit(name).factor, parse_unit(definition).factor) << name;
    }
    EXPECT_NE(parse_unit("px").dimension, parse_unit("m").dimension);
}

TEST(Units, MistakesSuggestTheSpelling) {
    const std::vector<Refused> cases{
        {"1 sec", "did you mean 's'"},
        {"1 Kg", "did you mean 'kg'"},
        {"60 hz", "did you mean 'Hz'"},
        {"60 fps", "'Hz' or 'ft/s'"},
        {"5 degrees", "'deg'"},
        {"1 m/s2", "s^2"},
        {"1 J/kg K", "needs parentheses"},
        {"9,81 m/s^2", "decimal point"},
        {"20 celsius", "'degC'"},
        {"2 knots", "'kn'"},
        {"2 torr", "'Torr'"},
        {"1 m^(1/0)", "divided by zero"},
        {"1 Ym^99", "too large"},
        {"1/0 s", "finite"},
        {"[0, -9.81] m/s^2", "in brackets after each number"},
        {"1/m", "unknown name 'm'"},
    };
    for (const auto& [input, message] : cases)
        EXPECT_THAT(refusal_of([&] { parameter(input); }), HasSubstr(message)) << input;
}

TEST(Units, AnUnknownOneGetsNoHintOfAnotherKind) {
    for (const char* text :
         {"1 barn", "1 rod", "1 gal", "1 erg", "1 kgf", "1 dyn", "1 Btu", "1 mil", "1 lbs", "1 ton"}) {
        EXPECT_THAT(refusal_of([&] { parameter(text); }),
                    testing::AllOf(HasSubstr("unknown unit"), testing::Not(HasSubstr("did you mean"))));
    }
}

// The usual conversion factors, to seven digits.
TEST(Units, CustomaryOnesHaveTheirPublishedSizes) {
    const std::vector<std::tuple<const char*, double, const char*>> cases{
        {"bar", 1e5, "Pa"},         {"mbar", 100, "Pa"},        {"atm", 1.01325e5, "Pa"},
        {"psi", 6.894757e3, "Pa"},  {"Torr", 1.333224e2, "Pa"}, {"mmHg", 1.333224e2, "Pa"},
        {"MeV", 1.602177e-13, "J"}, {"kWh", 3.6e6, "J"},        {"kcal", 4184, "J"},
        {"uM", 1e-3, "mol/m^3"},    {"%", 0.01, "1"},           {"%/h", 0.01 / 3600, "1/s"},
        {"ppm", 1e-6, "1"},         {"tonne", 1000, "kg"},      {"kn", 5.144444e-1, "m/s"},
        {"nmi", 1852, "m"},         {"yd", 0.9144, "m"},        {"oz", 2.834952e-2, "kg"},
        {"hp", 7.456999e2, "W"},    {"g0", 9.80665, "m/s^2"},   {"pc", 3.085678e16, "m"},
        {"ly", 9.460730e15, "m"},   {"week", 604'800, "s"},     {"rev", 6.283185, "1"},
    };
    for (const auto& [unit, size, si] : cases) {
        EXPECT_NEAR(parameter(std::string("1 ") + unit), size, 5e-7 * size) << unit;
        EXPECT_EQ(parse_unit(unit).dimension, parse_unit(si).dimension) << unit;
    }
    const auto own = load_text("parameters = { M = 2, g0 = 3, bar = 5, degC = 7 }\n"
                               "state.x = { start = 0, rate = '2 * M * g0 * bar * degC' }");
    EXPECT_THAT(rates_at_start(*own), ElementsAre(420));
}

TEST(Units, WithTwoReadingsAreRefusedWhereNothingElseWouldCatchThem) {
    const auto said = [](const std::string& state) {
        return refusal("parameters = { a = '2 g', k = '5 ms^-1' }\n[state.x]\n" + state);
    };
    for (const char* state :
         {"start = 0\nacceleration = '2 g'", "start = [0, 0]\nacceleration = '[0, -3 * a]'"}) {
        EXPECT_THAT(said(state), HasSubstr("grams or standard gravity")) << state;
    }
    for (const char* state :
         {"start = 0\nrate = '5 ms^-1'", "start = 0\nrate = 'k'",
          "start = 0\nvelocity = '5 ms⁻¹'\nacceleration = 0", "start = 0\nacceleration = '9.8 ms^-2'"}) {
        EXPECT_THAT(said(state), HasSubstr("milliseconds or metres and seconds")) << state;
    }
    for (const char* state : {"start = 0\nacceleration = '2 g0'", "start = 0\nrate = '5 m s^-1'",
                              "start = 0\nrate = 'k * (1 - x)'", "start = 0\nrate = 'k - k * x'",
                              "start = 0\nunit = '1'\nrate = 'k'"}) {
        EXPECT_EQ(said(state), "accepted") << state;
    }
    EXPECT_THAT(said("start = '0 m'\nacceleration = '2 g'"), HasSubstr("standard gravity is g0"));
}

TEST(Units, TimeUnitIsThatOfTAndOfVelocities) {
    const std::string text = "state.x = { start = '1 au', unit = 'au', acceleration = 0 }\n"
                             "state.y = { start = '1 m', acceleration = 0 }\n[run]\ntime_unit = 'year'\n";
    const auto model = load_text(text);
    EXPECT_EQ(model->shown_time.shown(2 * 31'557'600), 2);
    EXPECT_EQ(unit_of(text, "x'"), "au/year");
    EXPECT_EQ(unit_of(text, "y'"), "m/year");
    EXPECT_DOUBLE_EQ(model->columns[3].unit.shown(1), 31'557'600);
    EXPECT_THAT(load_text(text + "duration = 10")->warnings, ElementsAre(HasSubstr("\"10 year\"")));
    EXPECT_THAT(refusal(dimensioned("start = 0\nrate = 0\n[run]\ntime_unit = 'm'")),
                HasSubstr("a unit of time"));
}

TEST(Units, APowerOfTenIsPartOfTheNumber) {
    EXPECT_EQ(parameter("5.97×10^24 kg"), 5.97e24);
    EXPECT_EQ(parameter("6.674 * 10^-11 m"), 6.674e-11);
    EXPECT_EQ(parameter("2*10^3 + 1"), 2001);
}

TEST(Units, AdviceFitsTheMistake) {
    const auto said = [](const char* text) { return refusal_of([&] { parameter(text); }); };
    for (const char* slip : {"9.81 m/s2", "1 sec", "1 J/kg K", "20 °C/s"})
        EXPECT_THAT(said(slip), testing::Not(HasSubstr("to multiply"))) << slip;
    EXPECT_THAT(said("2 t"), testing::AllOf(HasSubstr("'tonne'"), HasSubstr("write 2 * ...")));
    EXPECT_THAT(said("2 m + 1"), HasSubstr("as in 2[m]"));
    EXPECT_THAT(said("2*m"), HasSubstr("\"2 m\""));
    EXPECT_THAT(said("2/s"), HasSubstr("\"2 1/s\""));
}

TEST(Units, UsersNamesDoNotAffectThem) {
    const auto model = load_text(dimensioned("start = \"3 m\"\nrate = \"2[m/s] * m / 1[kg]\""));
    EXPECT_THAT(rates_at_start(*model), ElementsAre(4));
}

TEST(Dimensions, AnErrorShowsThePlaceTheLineAndWhatWasExpected) {
    EXPECT_EQ(refusal(dimensioned("start = \"1 m\"\nacceleration = \"x'\"")),
              "s.toml:8:17: acceleration of x is in m/s, expected m/s^2\n"
              "    acceleration = \"x'\"\n"
              "                    ^");
}

TEST(Dimensions, AreCheckedThroughout) {
    const std::vector<Refused> cases{
        {"g + x", "this term is in m, expected m/s^2"},
        {"-9.81", "give the number its unit"},
        {"g * sin(x)", "expected no unit"},
        {"g * exp(t)", "is in s, expected no unit"},
        {"if(x > 1, g, 0)", "has no unit, expected m"},
        {"max(g, x)", "in m,"},
        {"g * (x^n)", "constant fraction"},
        {"0 * x", "is in m, expected m/s^2"},
        {"2 g", "to multiply by your g"},
        {"g * floor(x)", "expected no unit"},
        {"1 px/s^2", "px/s^2, expected m/s^2"},
    };
    for (const auto& [input, message] : cases) {
        EXPECT_THAT(refusal(dimensioned("start = \"1 m\"\nacceleration = \"" + input + "\"")),
                    HasSubstr(message))
            << input;
    }
    for (const std::string text :
         {"0", "if(x > 0, -g, 0)", "max(0, g) + 0", "sqrt(k/m)^2 * (x^3)^(1/3)", "[0, g].y", "f(0)"}) {
        EXPECT_EQ(refusal(dimensioned("start = \"1 m\"\nacceleration = \"" + text +
                                      "\"\n[define]\n\"f(d)\" = \"k/m * d\"")),
                  "accepted");
    }
}

TEST(Dimensions, AStateThatStartsAtZeroTakesOneFromItsUnitEquationOrAssignments) {
    EXPECT_EQ(unit_of(dimensioned("start = 0\nrate = 0\nunit = \"km\""), "x"), "km");
    EXPECT_EQ(unit_of(dimensioned("start = 0\nacceleration = \"-k/m * x + g\""), "x'"), "m/s");
    EXPECT_EQ(unit_of(dimensioned("start = 0\nacceleration = \"-k/m * x\""), "x"), "");
    EXPECT_EQ(unit_of(dimensioned("start = 0\nrate = \"x^2 / 1[m s]\""), "x"), "m");
    EXPECT_EQ(unit_of(dimensioned("start = 0\nrate = \"y\"\n[state.y]\nstart = 0\nrate = \"g\""), "x"), "m");
    EXPECT_EQ(unit_of(dimensioned("start = 0\nheld = true\n[[event]]\nat = 1\nset = \"x = m * g\""), "x"),
              "N");
    EXPECT_THAT(refusal(dimensioned("start = 0\nrate = 0\n[outputs]\ny = \"x + 1[m]\"")),
                HasSubstr("in m, expected no unit"));
    EXPECT_THAT(refusal("parameters = { z = 0, y = \"z + 1[m]\" }\nstate.x = { start = 0, rate = 0 }"),
                HasSubstr("expected no unit"));
}

TEST(Dimensions, ResultsAreInSiUnlessAUnitIsSet) {
    const std::string text =
        dimensioned("start = \"2 km\"\nacceleration = \"g\"\n[state.y]\nstart = \"2 km\"\nacceleration = 0\n"
                    "unit = \"ft\"\n[outputs]\nwork = \"m * g * x\"");
    EXPECT_EQ(unit_of(text, "x"), "m");
    EXPECT_EQ(unit_of(text, "y'"), "ft/s");
    EXPECT_EQ(unit_of(text, "work"), "J");
    EXPECT_THAT(refusal("state.a = { start = 60, rate = 0, unit = \"deg\" }"), HasSubstr("write \"60 deg\""));
    EXPECT_THAT(refusal(dimensioned("start = \"1 s\"\nrate = 0\nunit = \"m\"")),
                HasSubstr("is in s, expected m"));
}

TEST(Options, TimesAreSecondsFrequenciesOrExpressions) {
    for (const char* name : {"spring", "energy"}) {
        const auto model = load_example(name);
        EXPECT_EQ(parse_interval(*model, "0.05", "--step"), 0.05);
        EXPECT_EQ(parse_interval(*model, "16ms", "--step"), 0.016);
        EXPECT_EQ(parse_interval(*model, "60 Hz", "--step"), 1.0 / 60);
        EXPECT_EQ(parse_interval(*model, "1/60", "--step"), 1.0 / 60);
        EXPECT_EQ(parse_time(*model, "-2min", "--duration"), -120);
        EXPECT_EQ(parse_value(*model, "1ms", model->time_unit, "--within"), 0.001);
        for (const char* bad :
             {"0", "-1", "1 m", "0 Hz", "60 rpm", "3 deg", "nan", "1/0", "", "t", "[1, 2]"}) {
            EXPECT_THAT(refusal_of([&] { parse_interval(*model, bad, "--step"); }), StartsWith("--step"))
                << bad;
        }
        EXPECT_THAT(refusal_of([&] { parse_time(*model, "60 Hz", "--duration"); }),
                    HasSubstr("expected a time"));
    }
    const auto angle = load_text("state.a = { start = 0, acceleration = 0, unit = \"deg\" }");
    EXPECT_EQ(parse_value(*angle, "180 deg/s", angle->columns[1].unit, "--within"), std::numbers::pi);
    const auto spring = load_example("spring");
    EXPECT_EQ(parse_time(*spring, "sqrt(m/k)", "--duration", parse_set(*spring, "k=4")), 0.5);
}

TEST(Options, ABareNumberIsRefusedWhereTheFileUsesAnotherUnit) {
    const auto model = load_example("projectile");
    const auto set = [&](const char* text) { return parse_set(*model, text).at(0).value; };
    EXPECT_EQ(set("speed=30"), 30);
    EXPECT_EQ(set(" speed = 36 km/h"), 10);
    EXPECT_EQ(set("angle=45deg"), std::numbers::pi / 4);
    EXPECT_EQ(set("angle=0.5rad"), 0.5);
    EXPECT_EQ(set("angle=0"), 0);
    EXPECT_THAT(refusal_of([&] { set("angle=0.7854"); }),
                HasSubstr("angle is in deg: write 0.7854deg or 0.7854rad"));
    EXPECT_THAT(refusal_of([&] { set("speed=3kg"); }), HasSubstr("is in kg, expected m/s"));
    EXPECT_THAT(refusal_of([&] { set("sped=3"); }), HasSubstr("did you mean 'speed'"));
    EXPECT_THAT(refusal_of([&] { set("speed"); }), HasSubstr("NAME=VALUE"));
    const auto wheel = load_text("parameters.w = '60 rpm'\nstate.x = { start = 0, rate = 'w' }");
    EXPECT_THAT(refusal_of([&] { parse_set(*wheel, "w=1Hz"); }), HasSubstr("w is in rpm"));
    EXPECT_THAT(refusal_of([&] { set("speed=3*drag"); }), HasSubstr("is in 1/s, expected m/s"));
    EXPECT_THAT(refusal_of([&] { set("speed=2,5"); }), HasSubstr("decimal point"));
}

TEST(Options, OverridesReachWhatIsDefinedFromThem) {
    const auto model = load_text(
        "[parameters]\nb = \"2 * w.y\"\nw = [1, 2]\n[state.x]\nstart = 0\nrate = 0\n[run]\nduration = \"b\"");
    EXPECT_EQ(model->run.duration, 4);
    EXPECT_EQ(run_defaults(*model, parse_set(*model, "w=[5, 6]")).duration, 12);
    EXPECT_EQ(run_defaults(*model, parse_set(*model, "w.y=7")).duration, 14);
    EXPECT_EQ(run_defaults(*model, parse_set(*model, "b=1")).duration, 1);
}

TEST(Options, ASetValueReadsParametersAsTheOthersSetThem) {
    const auto model =
        load_text("parameters = { a = '2 km', b = '1 km', c = 'a / 2' }\nstate.x = { start = 0, rate = 0 }");
    const auto with = [&](const std::vector<std::string>& sets, const std::vector<Override>& varied = {}) {
        return parameter_values(*model, parse_sets(*model, sets, varied));
    };
    EXPECT_THAT(with({"b=3*a"}), ElementsAre(2000, 6000, 1000));
    EXPECT_THAT(with({"b=3*c", "a=4m"}), ElementsAre(4, 6, 2));
    EXPECT_THAT(with({"a=2*a"}), ElementsAre(4000, 1000, 2000));
    EXPECT_THAT(refusal_of([&] { with({"a=b", "b=c"}); }), HasSubstr("in a circle"));
    EXPECT_THAT(refusal_of([&] { with({"b=c"}, {{.parameter = 0}}); }),
                HasSubstr("depends on a, which is varied"));
}

TEST(Options, TolerancesGoByState) {
    const auto model = load_example("projectile");
    EXPECT_THAT(parse_atol(*model, "1e-6"), testing::Each(1e-6));
    EXPECT_THAT(parse_atol(*model, "r'.y=2cm/s,r=1mm"), ElementsAre(0.001, 0.001, 0.001, 0.02));
    EXPECT_THAT(parse_atol(*model, "r'=1"), ElementsAre(0, 0, 1, 1));
    EXPECT_THAT(refusal_of([&] { parse_atol(*model, "r=1s"); }), HasSubstr("expected m"));
    EXPECT_THAT(refusal_of([&] { parse_atol(*model, "height=1"); }), HasSubstr("not an integrated state"));
    EXPECT_THAT(split_list("a, max(1,2) ,[3,4]", "--vary"), ElementsAre("a", "max(1,2)", "[3,4]"));
}

} // namespace
} // namespace stepwell::model
