// Threads and ranks agree to the bit, on every example with every method.
#include "command/scenarios.hpp"

#include "engine/run/simulation.hpp"
#include "model/load/load.hpp"

#include <stepwell/catalogue.hpp>

#include <algorithm>

namespace stepwell::test {
namespace {

engine::Settings brief_run(const model::Model& model, const MethodInfo& method) {
    const double duration = std::min(*model.run.duration / 10, 1.0) / (model.integrated.size() > 6 ? 100 : 1);
    return {.method = &method, .duration = duration, .step = duration / 20};
}

void expect_same_bits(const model::Model& model, const MethodInfo& method) {
    SCOPED_TRACE(fmt::format("{} with {}", model.name, method.name));
    const model::ParameterScalar& scalar = model.parameter_scalars.front();
    const model::Unit& unit = model.parameters[scalar.owner].unit;
    const double value = scalar.value / unit.factor;
    const engine::Settings settings = brief_run(model, method);
    const std::string options = fmt::format(
        "{0} --method {1} --duration {2} --step {3} --max-steps 300 --vary '{4}={5} {7}..{6} {7}:260' -o -",
        model.name, method.name, settings.duration, settings.step, scalar.name, value, (0.99 * value) + 1e-3,
        unit.text);
    const Sandbox sandbox;
    const Result one = sandbox.run("sweep " + options + " --threads 1");
    EXPECT_TRUE(sandbox.run("sweep " + options + " --threads 3").out == one.out);
#if STEPWELL_MPI
    EXPECT_TRUE(sandbox.shell(mpirun(2) + "stepwell sweep " + options).out == one.out);
#endif
    const CsvFile members = one.csv();
    const Result alone = sandbox.run("run " + options + " --member 259");
    const bool failed =
        members.cell(259, "status") == "failed"; // as an explicit method does on a stiff example
    ASSERT_EQ(alone.status, failed ? 1 : 0) << alone.err;
    const CsvFile rows = alone.csv();
    for (std::size_t i = 0; i < model.columns.size() && !failed; ++i)
        EXPECT_EQ(rows.cell(rows.rows.size() - 1, model.columns[i].name()),
                  members.cell(259, model.columns[i].name()));
}

/// The command itself, and `run --member` too. Each case takes several processes, so here examples and
/// methods are paired off, not multiplied.
TEST(SameBits, FromTheCommandLine) {
    std::vector<std::shared_ptr<const model::Model>> examples;
    for (const model::Example& example : model::examples())
        if (const auto model = model::load_example(example.name);
            !model->parameter_scalars.empty() && !model->graph.has_loops())
            examples.push_back(model);

    std::size_t unused = examples.size(); // those at the front
    for (const MethodInfo& method : catalogue) {
        const auto suited = std::ranges::find_if(examples, [&](const auto& model) {
            return !engine::refusal(*engine::compile(model), brief_run(*model, method));
        });
        ASSERT_NE(suited, examples.end()) << method.name;
        expect_same_bits(**suited, method);
        unused -= static_cast<std::size_t>(suited - examples.begin()) < unused ? 1 : 0;
        std::rotate(suited, suited + 1, examples.end());
    }
    for (std::size_t i = 0; i < unused; ++i)
        expect_same_bits(*examples[i], *find_method("rk4"));
}

std::string digest_of_all_sweeps(const std::string& launcher, int threads, int threads_in_all) {
    const Result result = Sandbox().shell(fmt::format("{}'{}' {}", launcher, STEPWELL_DIGEST_PATH, threads));
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr(fmt::format("{} threads", threads_in_all)));
    return result.out;
}

TEST(SameBits, OnAnyThreadsAndRanks) {
    const std::string one = digest_of_all_sweeps("", 1, 1);
    for (const model::Example& example : model::examples())
        EXPECT_THAT(one, HasSubstr(fmt::format("{} verlet ", example.name)));
    for (const MethodInfo& method : catalogue)
        EXPECT_THAT(one, HasSubstr(fmt::format("orbit {} ok", method.name)));
    EXPECT_EQ(digest_of_all_sweeps("", 3, 3), one);
#if STEPWELL_MPI
    EXPECT_EQ(digest_of_all_sweeps(mpirun(2), 1, 2), one);
#endif
}

} // namespace
} // namespace stepwell::test
