// degC and degF: values get their offset, and differences never do.
#include "support.hpp"

#include "model/load/values.hpp"

namespace stepwell::model {
namespace {

const std::string room = "[parameters]\nT0 = { value = '20 degC', min = -10, max = '50 degF' }\n"
                         "[state.T]\nstart = '90 degC'\nunit = 'degC'\nrate = '(T0 - T) / 1[s]'\n";

double kelvins(const std::string& text) {
    const auto model = load_text("parameters.p = '" + text + "'\nstate.x = { start = 0, rate = 0 }");
    EXPECT_EQ(model->parameters[0].unit.dimension, parse_unit("K").dimension) << text;
    return model->parameter_scalars[0].value;
}

TEST(Temperatures, AreAbsoluteHoweverTheyAreSpelled) {
    for (const char* text :
         {"90 degC", "90 deg C", "90°C", "90 ° C", "90 ℃", "194 degF", "194 °F", "194 deg F", "363.15 °K",
          "90[degC]", "80[°C] + 10[K]", "max(90[degC], -5[degC])"}) {
        EXPECT_DOUBLE_EQ(kelvins(text), 363.15) << text;
    }
    for (const char* text : {"-40 degC", "-40 degF", "-40[degF]"})
        EXPECT_DOUBLE_EQ(kelvins(text), 233.15) << text;
    EXPECT_DOUBLE_EQ(kelvins("30[degC] - 20[degC]"), 10);
}

TEST(Temperatures, AreShownAsTheyWereWritten) {
    for (const char* text : {"degC", "degF"}) {
        const Unit unit = parse_unit(text);
        for (const double value : {-40.0, 0.0, 0.1, 68.0, 98.6})
            EXPECT_EQ(unit.shown(unit.in_si(value)), value) << text;
    }
    const auto model = load_text(room + "[state.U]\nstart = '32 degF'\nunit = 'degF'\nacceleration = 0");
    EXPECT_EQ(model->columns.back().unit.text, "K/s");
    EXPECT_DOUBLE_EQ(model->parameters[0].slider->low, 263.15);
    EXPECT_DOUBLE_EQ(model->parameters[0].slider->high, 283.15);
    EXPECT_EQ(load_text("parameters.d = '30[degC] - 20[degC]'\nstate.x = { start = 0, rate = 0 }")
                  ->parameters[0]
                  .unit.text,
              "K");
}

TEST(Temperatures, ToleranceBoundsAndSpreadsHaveNoOffset) {
    const auto model = load_text(room + "[run]\natol = { T = '9e-12 degF' }\n"
                                        "[[plot]]\nname = 'e'\nkind = 'error'\ny_range = [1e-6, '2 degC']\n"
                                        "[[plot]]\nname = 'v'\ny_range = [0, '2 degC']");
    EXPECT_THAT(model->run.atol, ElementsAre(DoubleEq(5e-12)));
    EXPECT_THAT(parse_atol(*model, "T=0.1degC"), ElementsAre(0.1));
    EXPECT_EQ(parse_parameter_value(*model, 0, "2 °C", "--vary", Measure::difference), 2);
    EXPECT_EQ(model->plots[0].y_range->low, 1e-6);
    EXPECT_EQ(model->plots[0].y_range->high, 2);
    EXPECT_EQ(model->plots[1].y_range->low, 273.15);
}

TEST(Temperatures, AreRefusedWhereADifferenceMayBeMeant) {
    const std::string event = "[[event]]\nat = 1\nset = ";
    const std::vector<Refused> cases{
        {"[define]\na = '2 degC/s'", "stands alone"},
        {"[define]\na = '4 J/(kg deg C)'", "stands alone"},
        {"[define]\na = '2 * 20[degC]'", "a difference in K"},
        {"[define]\na = 'T + 5[degC]'", "a difference in K"},
        {"[define]\na = 'T + T0'", "a difference in K"},
        {event + "'T += 5 degC'", "a difference in K"},
        {event + "'T -= 5 degC'", "a difference in K"},
        {event + "'T = T - T0'", "a difference in K"},
        {"[outputs]\na = { value = 'T - T0', unit = 'degF' }", "a is a difference of temperatures"},
        {"[outputs]\na = { value = '[T, T0]', unit = 'degC' }", "a is a vector"},
        {"[state.U]\nstart = 0\nrate = 0\nunit = 'degC'", "write \"0 degC\""},
        {event + "['T += 5 K', 'T = T0', 'T = T - 5[K]', 'T = 30 degC']", "accepted"},
        {"[outputs]\na = { value = '(T + T0) / 2', unit = 'degC' }\nb = 'T - T0'", "accepted"},
    };
    for (const auto& [input, message] : cases)
        EXPECT_THAT(refusal(room + input), HasSubstr(message)) << input;
    const auto model = load_text(room);
    EXPECT_THAT(refusal_of([&] { parse_set(*model, "T0=0"); }), HasSubstr("write 0degC or 0K"));
    EXPECT_EQ(parse_set(*model, "T0=-5degC").at(0).value, 268.15);
}

} // namespace
} // namespace stepwell::model
