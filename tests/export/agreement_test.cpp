// Each exported header, compiled and run, against the command on the same scenario.
#include "export/exported.hpp"
#include "export/mechanism.hpp"
#include "model/load/load.hpp"
#include "support/command.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace stepwell::test {
namespace {

class Export : public testing::TestWithParam<Exported> {};

INSTANTIATE_TEST_SUITE_P(Scenarios, Export, testing::ValuesIn(exported_scenarios()),
                         [](const auto& entry) { return entry.param.name; });

/// Of a state's largest magnitude over the run; docs/export.md states them. The two differ in rounding, and
/// under error control that changes the steps.
double export_tolerance(const ExportedRun& run, const Json& command) {
    if (run.single)
        return 1e-3;
    return command["step"].is_null() ? 1e-5 : 1e-9;
}

void expect_same_events(const model::Model& model, const ExportedRun& run, const Json& command,
                        double slack) {
    std::map<std::string, std::vector<double>> exported;
    for (const ExportedRun::Firing& firing : run.firings)
        exported[firing.name].push_back(firing.t);
    std::map<std::string, std::vector<double>> expected;
    for (const Json& event : command["events"].items())
        expected[event["name"].text()].push_back(event["t"].number());
    for (const model::Event& event : model.events)
        if (!event.log)
            exported.erase(event.name);
    ASSERT_EQ(exported.size(), expected.size());
    for (const auto& [name, times] : expected) {
        // Rounding decides when a contact's last, vanishing bounces end.
        const bool is_event =
            std::ranges::find(model.events, name, &model::Event::name) != model.events.end();
        const std::size_t most = is_event ? SIZE_MAX : 12;
        const std::size_t count = std::min(times.size(), most);
        ASSERT_EQ(std::min(exported[name].size(), most), count) << name;
        for (std::size_t i = 0; i < count; ++i)
            EXPECT_NEAR(exported[name][i], times[i], slack) << name;
    }
}

void expect_the_commands_results(const Exported& exported, bool restless) {
    const Sandbox sandbox;
    const Result result =
        sandbox.run(fmt::format("run '{}' {} --json -o rows.csv", exported.file, exported.options));
    const Json command = result.json();
    const CsvFile rows{sandbox.read("rows.csv")};
    std::shared_ptr<const model::Model> model = model::load_file(exported.file);
    if (const std::string_view sets_size = "--set N="; exported.options.starts_with(sets_size)) {
        const auto size = std::ranges::find(model->parameters, "N", &model::Parameter::name);
        model = model->reload(
            {std::array{model::Override{size->first, std::stod(exported.options.substr(sets_size.size()))}}});
    }
    const ExportedRun run = exported.run(restless);
    const double tolerance = export_tolerance(run, command);
    const double span = std::abs(rows.last("t") - rows.number(0, "t"));

    EXPECT_EQ(run.ok, result.status == 0);
    EXPECT_NEAR(model->shown_time.shown(run.t), command["t"].number(), tolerance * span);
    std::size_t first = 0;
    for (const model::Group& group : model->groups) {
        if (group.kind == model::Group::Kind::output &&
            exporter::reads_multiplier(*model, model->definitions[group.owner]))
            continue;
        const std::size_t end = first + group.width;
        ASSERT_LE(end, run.columns.size());
        double scale = 0;
        for (std::size_t i = first; i < end; ++i) {
            scale = std::max(scale, std::abs(command["final"][run.columns[i]].number()));
            if (std::ranges::find(rows.header, run.columns[i]) != rows.header.end())
                for (const double value : rows.column(run.columns[i]))
                    scale = std::max(scale, std::abs(value));
        }
        for (; first < end; ++first) {
            EXPECT_NEAR(group.unit.shown(run.row[first]), command["final"][run.columns[first]].number(),
                        tolerance * scale)
                << run.columns[first];
        }
    }
    EXPECT_EQ(first, run.columns.size());
    expect_same_events(*model, run, command, tolerance * span);
}

TEST_P(Export, GivesTheCommandsResults) {
    expect_the_commands_results(GetParam(), false);
}

TEST(ExportedSimulation, IsNotDisturbedByBeingGivenTheSameParameters) {
    for (const Exported& exported : exported_scenarios()) {
        if (exported.name.starts_with("every_") || exported.name == "rocket") {
            SCOPED_TRACE(exported.name);
            expect_the_commands_results(exported, true);
        }
    }
}

TEST(ExportedSimulation, RunsWithoutEndAndTakesNewParameters) {
    const ExportedRun run = run_retuned(10);
    EXPECT_EQ(run.t, 100);
    EXPECT_NEAR(run.row[0], 10 + (3 * 90), 1e-9);
    EXPECT_NEAR(run.row[1], -1, 1e-9);
    std::map<std::string, std::vector<double>> times;
    for (const ExportedRun::Firing& firing : run.firings)
        times[firing.name].push_back(firing.t);
    EXPECT_EQ(times["chime"], (std::vector<double>{0, 4, 8, 40, 80}));
    EXPECT_EQ(times["first"], std::vector<double>{0});
    ASSERT_EQ(times["landing"].size(), 1U);
    EXPECT_NEAR(times["landing"][0], 11, 1e-9); // a fall of 1 at an acceleration of 2
}

TEST(ExportCommand, EveryExampleIsAmongThemOrIsRefused) {
    const std::vector<Exported> all = exported_scenarios();
    for (const model::Example& example : model::examples()) {
        if (example.name == "diode" || example.name == "spinning-top") {
            EXPECT_NE(Sandbox()
                          .run(fmt::format("export {} --method rk4 --step 0.001", example.name))
                          .err.find("in C++"),
                      std::string::npos);
            continue;
        }
        EXPECT_TRUE(std::ranges::any_of(all, [&](const Exported& entry) {
            return entry.file.ends_with(fmt::format("/{}.toml", example.name));
        })) << example.name;
    }
}

} // namespace
} // namespace stepwell::test
