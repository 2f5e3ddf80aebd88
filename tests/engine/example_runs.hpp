// Every example with every method, in both precisions: what the promise of the same bits is tested on.
#pragma once

#include "engine/run/simulation.hpp"
#include "model/load/load.hpp"

#include <algorithm>
#include <numeric>

namespace stepwell::engine {

struct ExampleRun {
    std::shared_ptr<const model::Model> model;
    std::shared_ptr<const CompiledModel> compiled;
    Settings settings;
    std::vector<double> values; ///< three for the first parameter, if there is one

    [[nodiscard]] std::vector<std::size_t> all_columns() const {
        std::vector<std::size_t> columns(model->columns.size());
        std::iota(columns.begin(), columns.end(), 0);
        return columns;
    }
};

/// Each lasts `steps` of the example's own, or its whole duration if that is less; an indexed one, a few.
/// Methods that an example refuses are included.
inline std::vector<ExampleRun> example_runs(int steps) {
    std::vector<ExampleRun> runs;
    for (const model::Example& example : model::examples()) {
        ExampleRun run{.model = model::load_example(example.name)};
        run.compiled = compile(run.model);
        // A crowd is slow under every method but those that it is meant for.
        const bool crowd = run.model->graph.has_loops();
        const int count = crowd ? 1 + (steps / 25) : steps;
        if (!run.model->parameter_scalars.empty() && !run.model->parameter_scalars.front().fixed) {
            const double usual = run.model->parameter_scalars.front().value;
            run.values = {usual, (1.01 * usual) + 0.01, 0.9 * usual};
        }
        const model::RunDefaults& file = run.model->run;
        const double step = file.steps.empty() ? 1e-3 : file.steps.front();
        for (const MethodInfo& method : catalogue) {
            for (const Precision precision : {Precision::float64, Precision::float32}) {
                run.settings = {.method = &method,
                                .precision = precision,
                                .start = file.start,
                                .duration = std::min(count * step, file.duration.value_or(1)),
                                .step = step,
                                .rtol = 1e-5,
                                .max_steps = static_cast<std::uint64_t>(4 * count)};
                if (!crowd || (method.order <= 2 && !method.implicit))
                    runs.push_back(run);
            }
        }
    }
    return runs;
}

} // namespace stepwell::engine
