// The commands with no face: requests in, results out, on the caller's thread alone.
#include "api/commands.hpp"
#include "model/load/load.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace stepwell::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Request decay(Choices choices) {
    return {model::load_text("parameters.k = 1\nstate.y = { start = 1, rate = '-k*y' }\nrun.duration = 1"),
            std::move(choices)};
}

Host cancelling(std::string_view what) {
    return {.go_on = [what](std::string_view task, double) { return task != what; }};
}

TEST(Choices, AnUpperNameReplacesAllItsValues) {
    const Choices lower{{{"set", "a=1"}, {"step", "1"}, {"set", "b=2"}}};
    const Choices both = lower.under({{{"set", "c=3"}}});
    EXPECT_THAT(both.values("set"), ElementsAre("c=3"));
    EXPECT_EQ(both.value("step"), "1");
}

TEST(Api, RunsAndConfirms) {
    RunResult result = run(decay({{{"set", "k=2"}}}), {});
    EXPECT_NEAR(result.run.row()[0], std::exp(-2), 1e-7);
    EXPECT_TRUE(result.confirmation);
}

TEST(Api, TheAutomaticMethodSetsTheFilesAside) {
    RunResult result = run({model::load_example("spring"), {{{"method", "automatic"}}}}, {});
    EXPECT_NEAR(result.run.row()[0], 80 * std::cos(10 * std::sqrt(40)), 1e-4);
    EXPECT_TRUE(result.confirmation);
}

TEST(Api, SweepsAndAdvisesWithoutThreads) {
    const SweepResult swept =
        sweep(decay({{{"vary", "k=1..2:300"}, {"threads", "1"}}}), {},
              {.columns = [](const model::Model&) { return std::vector<std::size_t>{0}; }});
    EXPECT_EQ(swept.tally.members, 300U);
    EXPECT_NEAR(swept.tally.field(swept.tally.width() - 1).min(), std::exp(-2), 1e-7);
    EXPECT_TRUE(
        advise(decay({{{"vary", "k=1..2:20"}, {"within", "y=1e-3"}, {"method", "rk4"}}}), {}).advice.best);
}

TEST(Api, ACancelledRunIsAResultAndACancelledAnalysisIsNot) {
    EXPECT_EQ(run(decay({}), cancelling("running")).message, "interrupted at t = 0");
    EXPECT_THROW(run(decay({}), cancelling("choosing a tolerance")), Cancelled);
}

TEST(Api, MessagesNameSettingsAndLeaveUsersTextAlone) {
    EXPECT_THAT([] { run(decay({{{"method", "rk4"}, {"step", "1e-10"}}}), {}); },
                ThrowsMessage<InputError>(HasSubstr("or raise max-steps")));
    EXPECT_THAT([] { run(decay({{{"method", "<step>"}}}), {}); },
                ThrowsMessage<InputError>(HasSubstr("no method '<step>'")));
}

TEST(Api, ARaisedLimitOfStepsLetsEveryAnalysisStart) {
    const Request request{model::load_example("spring"),
                          {{{"method", "rk4"}, {"step", "1e-9"}, {"duration", "2"}, {"max-steps", "1e11"}}}};
    EXPECT_THROW(converge(request, cancelling("halving the step")), Cancelled);
    EXPECT_THROW(compare(request, cancelling("comparing")), Cancelled);
    EXPECT_THROW(
        advise({request.model, request.choices.under({{{"within", "x=1"}}})}, cancelling("searching")),
        Cancelled);
}

} // namespace
} // namespace stepwell::api
