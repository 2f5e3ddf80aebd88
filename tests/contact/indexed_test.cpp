// Contacts of indexed states, and contacts with a `for`.
#include "contact/scenario_run.hpp"
#include "engine/compiled_model.hpp"
#include "engine/run/contacts.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

namespace stepwell::test {
namespace {

TEST(IndexedContact, EachElementHasItsOwnRadiusAndMass) {
    for (const Stepping& stepping : {Stepping{"verlet", 0.125}, Stepping{"dopri5"}}) {
        const ScenarioRun run{R"toml(
            [state.r]
            for = "i in 1..2"
            start = "[4 * i, 0]"
            velocity = "[3 * (2 - i), 0]"
            acceleration = [0, 0]
            radius = "i / 3"
            mass = "i"
            [[contact]]
            among = "r"
            restitution = 1)toml",
                              stepping, 2};
        ASSERT_EQ(run.firings.size(), 1U) << stepping;
        EXPECT_NEAR(run.firings[0].t, 1, 1e-12);
        EXPECT_EQ(run.firings[0].impacts.at(0).body.element, 0U);
        EXPECT_EQ(run.firings[0].impacts.at(0).other.value().element, 1U);
        EXPECT_NEAR(run.last("r'[1].x"), -1, 1e-12);
        EXPECT_NEAR(run.last("r'[2].x"), 2, 1e-12);
    }
}

/// Balls in a narrow box with a floor that rises, as one state or as one each.
std::string tall_box(int count, bool indexed) {
    const auto keys = [](const std::string& i) {
        return fmt::format("start = '[0.5 + mod({0}, 3) / 8, {0} / 2]'\nacceleration = [0, -10]\n"
                           "radius = '0.125 + mod({0}, 4) / 32'\nmass = '1 + mod({0}, 5)'\n",
                           i);
    };
    std::string text = indexed ? fmt::format("[state.r]\nfor = 'i in 1..{}'\n{}", count, keys("i")) : "";
    std::string names = indexed ? "'r'" : "";
    for (int i = 1; i <= count && !indexed; ++i) {
        text += fmt::format("[state.r{}]\n{}", i, keys(std::to_string(i)));
        names += fmt::format("'r{}', ", i);
    }
    const auto add = [&](const std::string& obstacle) {
        text += fmt::format("[[contact]]\n{} = [{}]\n{}\nrestitution = 0.5\nfriction = 0.25\n",
                            obstacle.empty() ? "among" : "body", names, obstacle);
    };
    add("");
    add("plane = { point = [0, 't / 8'], normal = [0, 1] }");
    if (indexed) {
        add("for = 'k in 0..1'\nplane = { point = ['2 * k', 0], normal = ['1 - 2 * k', 0] }");
    } else {
        add("plane = { point = [0, 0], normal = [1, 0] }");
        add("plane = { point = [2, 0], normal = [-1, 0] }");
    }
    return text;
}

TEST(IndexedContact, HasTheBitsAndImpactsOfItsWrittenOutTwin) {
    for (const int count : {3, 30}) {
        ScenarioRun indexed{tall_box(count, true), {"verlet", 1.0 / 64}, 1.5};
        ScenarioRun twin{tall_box(count, false), {"verlet", 1.0 / 64}, 1.5};
        ASSERT_TRUE(indexed.ok()) << count;
        EXPECT_EQ(indexed.simulation.state(), twin.simulation.state()) << count;
        const auto impacts_of = [](const ScenarioRun& run) {
            std::multiset<std::tuple<double, std::size_t, std::size_t, std::size_t>> all;
            for (const engine::Firing& firing : run.firings)
                for (const auto& [body, other] : firing.impacts)
                    all.emplace(firing.t, firing.source, body.state + body.element,
                                other ? other->state + other->element : SIZE_MAX);
            return all;
        };
        EXPECT_GT(impacts_of(twin).size(), 10U) << count;
        EXPECT_EQ(impacts_of(indexed), impacts_of(twin)) << count;
    }
}

TEST(IndexedContact, AForGivesEachElementItsOwnContact) {
    // Body i falls by i^2 / 2, and lands at t = i.
    const ScenarioRun run{R"toml(
        state.y = { for = "i in 1..3", start = 0, acceleration = -1 }
        state.landed = { for = "i in 1..3", start = 0, held = true }
        state.z = { start = 0, acceleration = 0 }
        outputs.down = "if(touching(shelf), 1, 0)"
        outputs.pressed = "if(touching(far), 1, 0)"
        [[contact]]
        name = "shelf"
        for = "i in 1..3"
        body = "y[i]"
        plane = { point = "-i^2 / 2", normal = 1 }
        restitution = 0
        set = "landed[i] = t"
        [[contact]]
        name = "far"
        body = "z"
        plane = { point = -1, normal = 1 }
        restitution = 0)toml",
                          {"rk4", 0.3},
                          2.7};
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.last("landed[1]"), 1, 1e-12);
    EXPECT_NEAR(run.last("landed[2]"), 2, 1e-12);
    EXPECT_EQ(run.last("landed[3]"), 0);
    EXPECT_EQ(run.at(3, "down"), 0);
    EXPECT_THAT(run.column("down", 1.1), testing::Each(1));
    EXPECT_THAT(run.column("pressed"), testing::Each(0));
}

TEST(IndexedContact, AKnockPassesAlongNeighbours) {
    const ScenarioRun run{R"toml(
        state.x = { for = "i in 1..5", start = "2 * i", velocity = "if(i == 1, 1, 0)", acceleration = 0, radius = 0.5 }
        contact = [{ for = "i in 1..4", body = "x[i]", with = "x[i + 1]", restitution = 1 }])toml",
                          {"dopri5"},
                          5};
    EXPECT_NEAR(run.last("x[4]"), 9, 1e-10);
    EXPECT_NEAR(run.last("x[5]"), 11, 1e-10);
}

TEST(IndexedContact, AnObstacleMayMoveByASum) {
    const ScenarioRun run{R"toml(
        state.y = { start = 0, velocity = 6, acceleration = -10 }
        contact = [{ body = "y", plane = { point = "sum(k * t for k in 1..3)", normal = 1 }, restitution = 0 }])toml",
                          {"rk4", 0.25},
                          1};
    EXPECT_NEAR(run.last("y"), 6, 1e-12);
}

TEST(IndexedContact, ThousandsOfImpactsAtOnceKeepOneRow) {
    const ScenarioRun run{R"toml(
        state.y = { for = "i in 1..2000", start = 1, velocity = -1, acceleration = 0 }
        state.hits = { start = 0, held = true }
        contact = [{ body = "y", plane = { point = 0, normal = 1 }, restitution = 1, set = "hits += 1" }])toml",
                          {"verlet", 0.75},
                          1.5};
    ASSERT_EQ(run.firings.size(), 1U);
    EXPECT_EQ(run.firings[0].impacts.size(), 2000U);
    EXPECT_EQ(run.after(0, "hits"), 2000);
    EXPECT_NEAR(run.last("y[2000]"), 0.5, 1e-12);
}

TEST(IndexedContact, OtherStatesAreCorrectedOnlyIfTheyReadABody) {
    const auto text_with = [](std::string_view rate) {
        return fmt::format(R"toml(
            state.r = {{ for = "i in 1..30", start = "[2 * i, 1.8005]", acceleration = [0, -10], radius = 0.5 }}
            state.other = {{ start = 0, rate = "{}" }}
            contact = [{{ among = "r", restitution = 0 }},
                       {{ body = "r", plane = {{ point = [0, 0], normal = [0, 1] }}, restitution = 0 }}])toml",
                           rate);
    };
    const ScenarioRun reading{text_with("mean(-r'[i].y for i in 1..30)"), {"rk4", 0.02}, 1};
    EXPECT_NEAR(reading.last("other"), 1.3005, 1e-9);
    const engine::CompiledModel apart(model::load_text(text_with("t - other")));
    EXPECT_FALSE(engine::Contacts<double>(apart, {}, true).has_bystanders());
}

TEST(IndexedContact, MistakesNameTheElement) {
    const auto mistake = [](std::string_view keys, int count = 30, std::string_view radius = "0.5",
                            const Stepping& stepping = {"verlet", 0.5}) -> std::string {
        try {
            const std::string text = fmt::format(
                "state.r = {{ for = 'i in 1..{}', start = '[i, 0]', acceleration = [0, 0], radius = '{}' }}\n"
                "contact = [{{ {}, restitution = 1 }}]",
                count, radius, keys);
            return ScenarioRun{text, stepping, 1}.simulation.message();
        } catch (const model::InputError& error) {
            return error.what();
        }
    };
    using testing::HasSubstr;
    EXPECT_EQ(mistake("among = 'r'"), "");
    EXPECT_THAT(mistake("among = 'r'", 30, "if(i == 30, 0.75, 0.5)"), HasSubstr("r[30] starts inside r[29]"));
    EXPECT_THAT(mistake("body = 'r', sphere = { center = [7, 0], radius = 0.25 }"),
                HasSubstr("r[7] starts inside"));
    EXPECT_THAT(mistake("among = 'r'", 30, "if(i < 29, 0.5, 0)"), HasSubstr("give r[29] a radius"));
    EXPECT_THAT(mistake("among = 'r'", 1), HasSubstr("at least two"));
    EXPECT_THAT(mistake("among = ['r', 'r[4]']"), HasSubstr("'r[4]' is in this contact twice"));
    EXPECT_THAT(mistake("body = 'r[4]', with = 'r'"), HasSubstr("twice"));
    EXPECT_THAT(mistake("for = 'i in 1..30', body = 'r[i]', with = 'r[i + 1]'"), HasSubstr("r[31]"));
    EXPECT_THAT(mistake("body = 'r[1].x', with = 'r[2]'"), HasSubstr("is not an element"));
    EXPECT_THAT(mistake("body = \"r'[1]\", with = 'r[2]'"), HasSubstr("is not an element"));
    EXPECT_THAT(mistake("body = 'r', sphere = { center = [0, 9], radius = 1 }", 1001, "0", {"dopri5"}),
                HasSubstr("take a fixed step"));
    EXPECT_THAT(mistake("among = 'r'", 201, "0.5", {"dopri5"}), HasSubstr("takes a fixed step"));
    EXPECT_THAT(mistake("for = 'k in 1..1001', body = 'r', sphere = { center = '[k, 9]', radius = 1 }", 1000),
                HasSubstr("1,000,000 pairs"));
}

} // namespace
} // namespace stepwell::test
