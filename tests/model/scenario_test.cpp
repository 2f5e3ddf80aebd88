// The parts of a scenario file.
#include "support.hpp"

#include "model/file_text.hpp"
#include "model/text.hpp"

#include <cmath>

namespace stepwell::model {
namespace {

const std::string ball =
    "[parameters]\ng = \"10 m/s^2\"\n[state.r]\nstart = [\"0 m\", \"5 m\"]\nacceleration = \"[0, -g]\"\n";

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), &Named::name);
    return names;
}

template <class Entry>
std::vector<std::string> names_of(const Strips<Entry>& entries) {
    std::vector<std::string> names;
    for (const Entry& entry : entries)
        names.push_back(entry.name());
    return names;
}

void expect_refusals(const std::string& before, const std::vector<Refused>& cases) {
    for (const auto& [input, message] : cases) {
        EXPECT_THAT(refusal(before + input),
                    testing::AllOf(testing::ContainsRegex("^s.toml:[0-9]+:[0-9]+: "), HasSubstr(message)))
            << input;
    }
}

TEST(Scenario, ColumnsAreInFileOrderAndScalarsByKind) {
    const auto model = load_text(R"(
        state.z = { start = 1, rate = "a" }
        state.r = { start = [2, 3], velocity = [4, 5], acceleration = "-r * n" }
        state.n = { start = 6, held = true }
        state.a = { start = 7, acceleration = "z" }
        outputs = { w = "2 * r", b = "w.x" })");
    EXPECT_THAT(names_of(model->columns),
                ElementsAre("z", "r.x", "r.y", "r'.x", "r'.y", "n", "a", "a'", "w.x", "w.y", "b"));
    EXPECT_THAT(names_of(model->integrated), ElementsAre("r.x", "r.y", "a", "r'.x", "r'.y", "a'", "z"));
    EXPECT_THAT(rates_at_start(*model), ElementsAre(4, 5, 0, -12, -18, 1, 7));
    EXPECT_FALSE(model->forces_read_velocity);
    EXPECT_TRUE(load_example("damped")->forces_read_velocity);
}

TEST(Scenario, NamesComeInAnyOrderAndMayShadowBuiltIns) {
    const auto model = load_text(R"*(
        [define]
        "twice(t)" = "sin(t)"
        "sin(x)" = "x * pi"
        [parameters]
        pi = "ω - 1"
        "ω" = 3
        [state.x]
        start = "twice(5)"
        rate = "twice([x, 1]).x")*");
    EXPECT_THAT(rates_at_start(*model), ElementsAre(20));
    ASSERT_EQ(model->functions.size(), 4U); // each for a scalar and for a vector
    EXPECT_EQ(model->functions.back().body.shape.width, 2U);
    EXPECT_TRUE(model->parameters[0].derived);
}

TEST(Scenario, SlidersAreInTheValuesUnit) {
    const Parameter perigee = load_example("orbit")->parameters[1];
    EXPECT_EQ(perigee.unit.text, "km");
    EXPECT_EQ(perigee.slider->low, 6.5e6);
    EXPECT_EQ(perigee.slider->high, 2e7);
}

TEST(Scenario, ExactSolutionsReachVelocitiesAndOutputs) {
    const auto model = load_example("energy");
    std::vector<NodeId> exact;
    for (const Column& column : model->columns)
        exact.push_back(column.exact.value());
    EXPECT_THAT(at_start(*model, exact, 2), ElementsAre(DoubleEq(std::cos(2)), DoubleEq(-std::sin(2)),
                                                        DoubleEq(-std::sin(2)), DoubleEq(0.5)));
    EXPECT_FALSE(load_example("pendulum")->columns.back().exact);
}

TEST(Scenario, SwitchesKnowTheirText) {
    const auto model =
        load_text("[state.x]\nstart = 1\nrate = \"\"\"\n1 + \\\n  \\u0032 * if(x > 0, -1, 1)\"\"\"");
    ASSERT_EQ(model->switches.size(), 1U);
    EXPECT_EQ(model->switches.begin()->second.text, "x > 0");
    EXPECT_EQ(model->switches.begin()->second.place, (Place{5, 15}));
}

TEST(Scenario, MistakesInNamesAndKeys) {
    expect_refusals("", {
                            {"", "has no state"},
                            {"format = 2\nnews = 1", "format 2"},
                            {"duration = 1", "belongs in [run]"},
                            {"[state]\nstart = 1", "[state.NAME]"},
                            {"[state.x]\nrate = 1", "needs 'start'"},
                            {"[state.x]\nstart = 1\nacceleraton = 1", "did you mean 'acceleration'"},
                            {"[state.x]\nstart = 1", "one of acceleration, rate, held, zero or inertia"},
                            {"state.x = { start = 1, rate = 1, held = true }", "both"},
                            {"state.x = { start = 1, rate = 1, velocity = 1 }", "goes with 'acceleration'"},
                            {"state.x = { start = nan, rate = 1 }", "finite"},
                            {"state.x = { start = \"sqrt(-1)\", rate = 1 }", "not a number"},
                            {"state.x = { start = \"t\", rate = 1 }", "may read only parameters"},
                            {"state.t = { start = 1, rate = 1 }", "reserved"},
                            {"state.x = { start = 1, rate = 1, exact = \"x\" }", "only t and parameters"},
                            {"state.x = { start = [1, 2], rate = 1 }", "a scalar, expected a vector of 2"},
                            {"state.x = { start = 1, rate = \"2 1/s\" }", "plain numbers"},
                        });
    expect_refusals("state.x = { start = 1, rate = 1 }\n",
                    {
                        {"parameters.x = 1", "'x' is defined twice (it is a state on line 1)"},
                        {"parameters.drag-rate = 1", "can't be a name"},
                        {"parameters = { a = \"b\", b = \"a + 1\" }", "in a circle (a -> b -> a)"},
                        {"define.\"f(a)\" = \"f(a)\"", "in a circle"},
                        {"define.d = \"x\"\nparameters.a = \"d\"", "'d' changes during the run"},
                        {"define.\"f(a)\" = \"b\"", "unknown name 'b'"},
                        {"define = { \"f(a)\" = \"a.x\", d = \"f(1)\" }", "where d calls f"},
                        {"parameters.a = true", "1 or 0"},
                        {"parameters.a = { value = 1, min = 2 }", "needs 'max'"},
                        {"parameters.a = { value = 1, min = 2, max = 1 }", "lower"},
                        {"run.dt = 1", "did you mean 'step'"},
                        {"run.method = \"verlett\"", "did you mean 'verlet'"},
                        {"run.step = 0", "positive"},
                        {"run.step = \"x\"", "only parameters"},
                        {"run.columns = [\"y\"]", "unknown column"},
                        {"run.fixed = \"true\"", "without quotes"},
                        {"run.precision = \"half\"", "'double' or 'float'"},
                        {"run.atol = -1", "negative"},
                        {"[event]\nat = 1", "[[event]]"},
                    });
}

TEST(Scenario, RunHoldsTheDefaults) {
    const RunDefaults run = load_text(ball + R"(
        [run]
        method = ["RK45", "Symplectic_Euler"]
        step = ["60 Hz", 0.5]
        duration = "-1 min"
        start = 2
        every = "100 ms"
        columns = ["t", "r", "r'.x", "r.error"]
        precision = "float"
        atol = { r = "1 cm", "r'.y" = 3 }
        fixed = true)")
                                ->run;
    EXPECT_THAT(run.methods, ElementsAre("dopri5", "semi-implicit-euler"));
    EXPECT_THAT(run.steps, ElementsAre(1.0 / 60, 0.5));
    EXPECT_THAT((std::vector{*run.duration, run.start, *run.every}), ElementsAre(-60, 2, 0.1));
    EXPECT_FALSE(run.rtol);
    EXPECT_THAT(run.atol, ElementsAre(0.01, 0.01, 0.01, 3));
    EXPECT_EQ(run.columns.size(), 4U);
    EXPECT_TRUE(run.single_precision && run.fixed);
}

TEST(Scenario, EventsHaveTriggersGuardsAndAssignments) {
    const auto model = load_text(ball + R"(
        [[event]]
        name = "hop"
        falls = "r.y - 1[m]"
        when = "t > 1[s]"
        set = ["r'.y = 3 m/s", "r *= 2"]
        [[event]]
        every = "4 Hz"
        [[event]]
        at = [1, "2 min"]
        stop = true)");
    const std::vector<Event>& events = model->events;
    EXPECT_THAT(names_of(events), ElementsAre("hop", "event 2", "event 3"));
    EXPECT_THAT(at_start(*model, events[0].values[0].nodes), ElementsAre(4));
    EXPECT_THAT(at_start(*model, events[0].when->nodes, 2), ElementsAre(1));
    EXPECT_EQ(events[0].set[0].first, 3U);
    EXPECT_THAT(at_start(*model, events[0].set[1].value.nodes), ElementsAre(0, 10));
    EXPECT_THAT(at_start(*model, events[1].values[0].nodes), ElementsAre(0.25));
    EXPECT_THAT(at_start(*model, events[2].values[1].nodes), ElementsAre(120));
    EXPECT_TRUE(events[0].log && !events[1].log && events[2].stop);
    EXPECT_FALSE(model->depends_on_step());
    EXPECT_TRUE(load_example("damping-per-tick")->depends_on_step());
    expect_refusals(ball + "[[event]]\n", {
                                              {"stop = true", "needs one of"},
                                              {"at = 1\nevery = 1", "both"},
                                              {"falls = \"r.y < 0\"", "not a condition"},
                                              {"falls = \"r\"", "expected a scalar"},
                                              {"at = \"r.x / 1[m/s]\"", "held states"},
                                              {"every = -1", "positive"},
                                              {"at = 1\nset = \"g = 0\"", "held = true"},
                                              {"at = 1\nset = \"r.x == 0\"", "expected an assignment"},
                                              {"at = 1\nset = \"r.x = t\"", "is in s, expected m"},
                                              {"at = 1\nwhen = \"r.x\"", "expected a condition"},
                                              {"at = 1\nname = \"g\"", "defined twice"},
                                          });
}

TEST(Scenario, ContactsHaveOneObstacle) {
    const auto model = load_text(ball + R"*(
        radius = "10 cm"
        [[contact]]
        name = "ground"
        body = "r"
        plane = { point = [0, "1 m"], normal = [0, 2] }
        two_sided = true
        restitution = 0.5
        detection = "end-of-step"
        [outputs]
        down = "if(touching(ground), 1, 0)")*");
    const Contact& ground = model->contacts.at(0);
    EXPECT_THAT(at_start(*model, ground.first.nodes), ElementsAre(0, 1));
    EXPECT_THAT(at_start(*model, model->states[0].radius->nodes), ElementsAre(0.1));
    EXPECT_TRUE(ground.two_sided && !ground.swept && !ground.friction);
    const std::string plane = "plane = { point = [0, 0], normal = [0, 1] }\n";
    expect_refusals(
        ball + "[[contact]]\nbody = \"r\"\n",
        {
            {plane, "needs 'restitution'"},
            {plane + "restitution = 1.5", "between 0 and 1"},
            {"restitution = 1", "needs one of"},
            {plane + "restitution = 1\nfriction = -1", "negative"},
            {"restitution = 1\nwith = \"r\"", "twice"},
            {"restitution = 1\nwith = \"g\"", "not a state with an acceleration"},
            {"restitution = 1\nplane = { point = [0, 0], normal = [0, 0] }", "normal is zero"},
            {"restitution = 1\nplane = { point = \"r\", normal = [0, 1] }", "only t and parameters"},
            {"restitution = 1\nsphere = { center = [0, 0], radius = 1 }", "expected m"},
            {"restitution = 1\nwall = { from = [0, 0], to = [0, 0] }", "no length"},
        });
}

TEST(Scenario, PlotsAndScenesAreComputedFromRows) {
    const auto energy = load_example("energy");
    const Plot& bare = energy->plots.back();
    EXPECT_THAT(*bare.size, ElementsAre(256, 256));
    EXPECT_EQ(bare.colors.at(2), (Color{80, 120, 255}));
    EXPECT_TRUE(bare.points && !bare.frame && bare.y_range->high == 2);
    EXPECT_EQ(energy->plots[1].curves.at(0).y.label, "x'");

    const auto pendulum = load_example("pendulum");
    RowEvaluator bob(*pendulum, pendulum->scene->bodies.at(0).at,
                     parameter_values(*pendulum, std::vector<Override>{{0, 2}}));
    EXPECT_THAT(bob(0, std::vector{0.5, 0.0, 0.0}),
                ElementsAre(DoubleEq(2 * std::sin(0.5)), DoubleEq(-2 * std::cos(0.5)), 0));

    EXPECT_THAT(load_text(ball + "[[plot]]\nname = \"a\"\n[scene]")->plots[0].curves, testing::SizeIs(2));
    expect_refusals(ball + "[[plot]]\n",
                    {
                        {"name = \"../a\"", "also its file's"},
                        {"name = \"a\"\n[[plot]]\nname = \"A\"", "two plots"},
                        {"name = \"a\"\nshow = [\"r\", \"r'\"]", "differ in dimension"},
                        {"name = \"a\"\nkind = \"phase\"", "two scalars"},
                        {"name = \"a\"\nkind = \"error\"\nshow = \"2 * r\"", "by name"},
                        {"name = \"a\"\nsize = [9000, 9000]", "64 million"},
                        {"name = \"a\"\nframe = false", "x_range"},
                        {"name = \"a\"\ncolors = [\"red\"]", "#rrggbb"},
                        {"name = \"a\"\n[[scene.body]]\nat = \"r\"\nradius = 1", "expected m"},
                    });
}

TEST(Scenario, PlausibleMistakesGetAWarning) {
    const auto warnings = [](const std::string& text) { return load_text(text, "s.toml")->warnings; };
    EXPECT_THAT(warnings(with_output("sin(60)")),
                ElementsAre(StartsWith("s.toml:5:7: warning: sin takes radians")));
    EXPECT_THAT(warnings("parameters.a = 45\n" + with_output("cos(a)")), ElementsAre(HasSubstr("45[deg]")));
    EXPECT_THAT(warnings("parameters.a = \"45 deg\"\n" + with_output("cos(a * pi / 180)")),
                ElementsAre(HasSubstr("leave out pi/180")));
    EXPECT_THAT(warnings("state.a = { start = 30, acceleration = \"-sin(a)\" }"),
                ElementsAre(HasSubstr("30 deg")));
    EXPECT_THAT(warnings("parameters = { h = 3, top = \"2 h\" }\nstate.x = { start = 0, rate = 0 }"),
                ElementsAre(HasSubstr("h is the unit")));
    EXPECT_THAT(
        warnings("parameters = { w = '60 rpm', f = '1 Hz' }\nstate.x = { start = 0, rate = 'w - f' }"),
        ElementsAre(HasSubstr("both rpm and Hz")));
    EXPECT_THAT(warnings(with_output("if(t == 5, 1, 0) + if(t == 0, 1, 0)")),
                ElementsAre(HasSubstr("seldom lands")));
    EXPECT_THAT(warnings(ball + "[run]\nstep = 16\nduration = 10"),
                ElementsAre(HasSubstr("longer than the run")));
    EXPECT_THAT(
        warnings(with_output("sin(60[deg]) + sin(60[rad]) + sin(1) + sin(60 * pi / 180) + sin(60 * t)")),
        IsEmpty());
}

TEST(Scenario, ADecimalCommaInAListGetsAWarning) {
    for (const char* expression : {"max(-9,5, -20)", "min(x, 0,5)", "norm([0,-9,81])", "norm([0,05])",
                                   "norm([1, 2,5])", "atan2(1,000)"}) {
        EXPECT_THAT(load_text(with_output(expression))->warnings,
                    ElementsAre(HasSubstr("is read as two values")))
            << expression;
    }
    EXPECT_THAT(
        load_text("state.r = { start = [1,5, 2], rate = 0 }", "s.toml")->warnings,
        ElementsAre(StartsWith("s.toml:1:23: warning: 1,5 is read as two values: for a decimal write 1.5")));
    for (const char* expression :
         {"max(0,1)", "norm([0,0,1])", "if(x > 0, max(0,1), 2)", "clamp(x, 0,1)", "max(0,5*x,x)",
          "norm([0.5,1, 2])", "norm([1e-3,1, 2])", "norm([0, 1,2.5])"}) {
        EXPECT_THAT(load_text(with_output(expression))->warnings, IsEmpty()) << expression;
    }
    EXPECT_THAT(
        load_text("title = 'Masses 1,5, 2'\nstate.r = { start = [1,5, # up\n2], rate = 0 }")->warnings,
        IsEmpty());
    EXPECT_THAT(refusal("state.r = { start = [0, 0], acceleration = '[0,-9,81]' }"),
                HasSubstr("decimal comma"));
}

TEST(Scenario, AnglesAndTurnsThatMayBeMisreadGetAWarning) {
    const auto warnings = [](const std::string& state) {
        return load_text("parameters.w = 30\nstate.a = { " + state + " }")->warnings;
    };
    for (const char* state :
         {"start = '10 deg', velocity = 30, acceleration = 0",
          "start = '10 deg', velocity = '-w', acceleration = 0", "start = 0, unit = 'deg', rate = 30"}) {
        EXPECT_THAT(warnings(state), ElementsAre(HasSubstr("so it is in radians"))) << state;
    }
    for (const char* state :
         {"start = '10 deg', velocity = '30 deg', acceleration = '-sin(a)'",
          "start = '10 deg', velocity = 0, acceleration = 0", "start = 1, velocity = 30, acceleration = 0"}) {
        EXPECT_THAT(warnings(state), IsEmpty()) << state;
    }
    const auto turning = [](const std::string& phase) {
        return load_text("parameters.f = '60 rpm'\nstate.x = { start = 0, rate = 'sin(" + phase +
                         ") / 1[s]' }")
            ->warnings;
    };
    EXPECT_THAT(turning("2*pi*f*t"), ElementsAre(HasSubstr("already held in rad/s")));
    EXPECT_THAT(turning("f*pi/30*t"), ElementsAre(HasSubstr("already held in rad/s")));
    EXPECT_THAT(turning("f*t + t/(2*pi/f) + f*t/(2*pi)"), IsEmpty());
}

TEST(Scenario, AToleranceBelowThePrecisionIsRefusedWhereItStands) {
    const std::string head = "state.x = { start = 0, rate = 0 }\n[run]\n";
    EXPECT_THAT(refusal(head + "rtol = 1e-20"), StartsWith("s.toml:3:8: rtol 1e-20 is below what double"));
    EXPECT_THAT(refusal(head + "rtol = 0"), StartsWith("s.toml:3:8: rtol must be positive"));
    EXPECT_THAT(refusal(head + "rtol = 1e-8\nprecision = 'float'"), HasSubstr("below what float"));
    EXPECT_EQ(refusal(head + "rtol = 1e-8\nprecision = 'float'\nmethod = 'rk4'"), "accepted");
}

TEST(Examples, LoadWithoutWarningsAndDescribeThemselves) {
    ASSERT_GE(examples().size(), 19U);
    for (const Example& example : examples()) {
        const auto model = load_scenario(example.name);
        EXPECT_TRUE(model->built_in && model->run.duration && !model->about.empty()) << example.name;
        EXPECT_THAT(model->warnings, IsEmpty());
    }
    EXPECT_EQ(find_example("Double_Pendulum").name, "double-pendulum");
    EXPECT_THAT(refusal_of([] { load_scenario("sprnig"); }), HasSubstr("did you mean 'spring'"));
    EXPECT_THAT(refusal_of([] { load_scenario("absent.toml"); }),
                HasSubstr("cannot read absent.toml: No such file"));
}

TEST(Schema, TheShippedFileIsCurrent) {
    const std::string shipped = read_file(STEPWELL_SOURCE_DIR "/docs/scenario.schema.json", 1);
    EXPECT_EQ(shipped, json_schema()) << "build the target `schema` to write it again";
}

} // namespace
} // namespace stepwell::model
