// What is found out about a [method.NAME] as it is read, and what is said of its mistakes.
#include "methods/samples.hpp"
#include "model/load/load.hpp"
#include "model/load/methods.hpp"
#include "model/method/method_text.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace stepwell::model {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

std::shared_ptr<const OwnMethod> read_one(std::string_view body) {
    return load_methods(fmt::format("[method.m]\n{}", body), "m.toml", *load_example("spring")).front();
}

std::string complaint_about(std::string_view body) {
    try {
        read_one(body);
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

TEST(OwnMethod, APrintedBuiltInIsFoundToHaveTheCataloguesClaims) {
    for (const MethodInfo& method : catalogue) {
        if (has_method_text(method)) {
            const auto own = load_methods(method_text(method), "m.toml", {}).front();
            const auto claims = [](const MethodInfo& m) {
                return std::tuple(m.order, m.evaluations, m.evaluations_alone, m.symplectic, m.reversible,
                                  m.second_order_only);
            };
            EXPECT_EQ(claims(*own), claims(method)) << method.name;
            EXPECT_EQ(own->definition().claimed_order, method.order);
        }
    }
}

TEST(OwnMethod, HasItsTextbookOrder) {
    const OwnMethods all = load_methods(test::sample_methods, "m.toml", {});
    for (const auto& [name, order] : {std::pair{"kept-verlet", 2},
                                      {"stormer", 2},
                                      {"adams2", 2},
                                      {"adams3", 3},
                                      {"damped", 0},
                                      {"ralston", 2},
                                      {"heun-euler", 2},
                                      {"own-bs3", 3}}) {
        EXPECT_EQ(find_method(name, all)->order, order) << name;
    }
    EXPECT_TRUE(find_method("kept-verlet", all)->symplectic && find_method("kept-verlet", all)->reversible);
    EXPECT_FALSE(find_method("adams2", all)->symplectic || find_method("damped", all)->symplectic);
    EXPECT_EQ(find_method("own-bs3", all)->evaluations, 3); // its last stage is the next step's first
}

TEST(OwnMethod, AFrozenTimeLosesOrderThatALinearSpringWouldShow) {
    EXPECT_EQ(read_one("update = 'y += h*f(t + h/2, y + h/2*f(t, y))'")->order, 2);
    EXPECT_EQ(read_one("update = 'y += h*f(t, y + h/2*f(t, y))'")->order, 1);
}

TEST(OwnMethod, ATableNamesItsFirstFailingCondition) {
    const std::string rk4 = "a = [[], [0.5], [0, 0.5], [0, 0, 1]]\n";
    const std::string weights = "b = ['1/6', '1/3', '1/3', '1/6']\n";
    for (const auto& [body, order, condition] : std::vector<std::tuple<std::string, int, std::string>>{
             {"a = [[]]\nb = [0.5]", 0, "sum b_i is 0.5, not 1"},
             {"a = [[], [1]]\nb = [0.75, 0.25]", 1, "sum b_i c_i is 0.25, not 1/2"},
             {rk4 + "b = [0.25, 0.25, 0.25, 0.25]", 2, "sum b_i c_i^2 is 0.375, not 1/3"},
             {"a = [[], ['2/3']]\nb = [0.25, 0.75]", 2, "sum b_i a_ij c_j is 0, not 1/6"},
             {rk4 + weights + "c = [0, 0, 0, 0]", 1, "sum b_i c_i is 0, not 1/2"},
             {rk4 + weights, 4, "sum b_i c_i^4 is 0.208333333333, not 1/5"}}) {
        const auto method = read_one(body);
        EXPECT_EQ(method->order, order) << body;
        EXPECT_EQ(method->definition().failed_condition, condition);
    }
}

TEST(OwnMethod, AMistakeIsShownAtItsPlace) {
    const auto lines = [](std::string_view line) {
        return fmt::format("update = [\"x += h*v\",\n\"{}\"]", line);
    };
    for (const auto& [body, expected] : std::vector<std::pair<std::string, std::string>>{
             {lines("v += a(t, x, v)"),
              ":3:7: this term is an acceleration, expected a velocity: multiply it by h"},
             {lines("v += h*a(t, v, x)"), ":3:14: this argument is a velocity, expected a position"},
             {lines("v += h*a(t + 1, x, v)"), ":3:15: this term has no unit, expected s"},
             {lines("v += dt*a(t, x, v)"), ":3:7: unknown name 'dt'; the step is h"},
             {lines("v += h*old; old = a(t, x, v)"), "give it a first value in `keep`"},
             {lines("v += h*a(x)"), ":3:9: a takes a time"},
             {lines("v += h*f(t, x)"), "not both"},
             {lines("v += h*k*x"), "expected a velocity"},
             {lines("v += h*x0"), "is one number"},
             {lines("v = clamp(v, -1, 1)"), ":3:12: this stands for all"},
             {lines("v += h*x*x"), "can only be added"},
             {lines("v += h*a(t, x, v)/0"), "not finite"},
             {lines("t += h"), ":3:2: t can't be assigned"},
             {lines("x' += h"), ":3:2: a line assigns to"},
             {lines("w = 0.5 h; v = v"), "hours"},
             {lines("w = v"), "never change v"},
             {lines("v = v"), "never use the model"},
             {"keep = { n = 1 }\n" + lines("v += h*a(t, x, v)"), ":2:14: a kept value is one number"},
             {"keep = { old = 'x' }\n" + lines("old = v; v = v"), "the new value of old is a velocity"},
             {"a = [[0.5]]\nb = [1]", ":2:7: this makes the method implicit"},
             {"a = [[], []]\nb = [1, 0]", ":2:10: row 2 needs"},
             {"a = [[]]\nb = [1e300]", "within a million"},
             {"a = [[]]\nb = [1, 0]", ":3:5: 'b' needs an entry for each row"},
             {"a = [[], [1]]\nb = [0.5, 0.5]\nb_embedded = [0.5, 0.5]", "every error as 0"},
             {"a = [[], [1]]\nb = [0.5, 0.5]\nb_embedded = [0.5, 0]", "must add up to 1"},
             {"a = [[]]\nb = [1]\nupdate = 'y = y'", "keep one"},
             {"a = [[]]\nb = [1]\norder = 1.5", "whole number"},
             {"a = [[]]\nb = [1]\n[method.RK45]", "already names a built-in method"},
             {"a = [[]]\nb = [1]\n[method.'../up']", "can't be a method's name"},
             {"a = [[]]\nb = [1]\n[run]", "only [method.NAME] sections"}}) {
        EXPECT_THAT(complaint_about(body), HasSubstr(expected)) << body;
    }
}

TEST(OwnMethod, TooManyLinesOrTermsAreRefused) {
    std::string lines;
    std::string terms;
    for (int i = 0; i < 5000; ++i) {
        lines += "y += h*f(t, y);";
        terms += "+y";
    }
    EXPECT_THAT(complaint_about("update = '" + lines + "'"), HasSubstr("at most 300"));
    EXPECT_THAT(complaint_about("update = 'y = y" + terms + "'"), HasSubstr("at most 300"));
}

TEST(OwnMethod, AnEachStepEventThatIsAMethodIsPointedHere) {
    const auto warnings = [](std::string_view states, std::string_view set) {
        return load_text(fmt::format("[parameters]\nd = 0.1\n{}\n[[event]]\neach_step = true\nset = {}",
                                     states, set))
            ->warnings;
    };
    const std::string_view moving =
        "[state.x]\nstart = 1\nacceleration = '-x'\n[state.n]\nstart = 0\nheld = true";
    const std::string_view held = "[state.x]\nstart = 1\nheld = true\n[state.v]\nstart = 0\nheld = true";
    const auto pointed = testing::ElementsAre(HasSubstr("[method.NAME]"));
    EXPECT_THAT(warnings(moving, R"(["x' -= d*x", "x += d*x'"])"), pointed);
    EXPECT_THAT(warnings(held, "['v -= d*x', 'x += d*v']"), pointed);
    EXPECT_THAT(warnings(moving, R"(["x' -= d*x'", "n += 1", "n += (x - n)*d"])"), IsEmpty());
    EXPECT_THAT([&] { warnings(held, "'x += dt*v'"); },
                testing::ThrowsMessage<InputError>(HasSubstr("[method.NAME]")));
}

} // namespace
} // namespace stepwell::model
