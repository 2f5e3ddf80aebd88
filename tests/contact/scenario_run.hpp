// Runs a scenario's text through the engine and keeps every row.
#pragma once

#include "engine/run/simulation.hpp"
#include "model/load/load.hpp"
#include "model/method/own_method.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::test {

/// A step of 0 means error control.
struct Stepping {
    std::string_view method;
    double step = 0;
    engine::Precision precision = engine::Precision::float64;

    friend std::ostream& operator<<(std::ostream& out, const Stepping& stepping) {
        return out << stepping.method << " at " << stepping.step
                   << (stepping.precision == engine::Precision::float32 ? " in float" : "");
    }
};

class ScenarioRun {
public:
    ScenarioRun(std::string_view text, const Stepping& stepping, double duration)
        : model_(model::load_text(text)), simulation(engine::compile(model_), settings(stepping, duration)) {
        if (simulation.status() == engine::RunStatus::refused)
            return;
        do {
            const auto row = simulation.row();
            times.push_back(simulation.time());
            rows_.emplace_back(row.begin(), row.end());
        } while (simulation.step());
        firings = simulation.take_firings();
    }

    [[nodiscard]] testing::AssertionResult ok() const {
        return simulation.status() == engine::RunStatus::ok
                   ? testing::AssertionSuccess()
                   : testing::AssertionFailure() << simulation.message();
    }
    [[nodiscard]] double at(std::size_t row, std::string_view name) const {
        return rows_.at(row)[index(name)];
    }
    [[nodiscard]] double last(std::string_view name) const { return at(rows_.size() - 1, name); }
    [[nodiscard]] double after(std::size_t firing, std::string_view name) const {
        return firings.at(firing).row[index(name)];
    }
    /// A column's values from time `from` on.
    [[nodiscard]] std::vector<double> column(std::string_view name, double from = 0) const {
        std::vector<double> values;
        for (std::size_t row = 0; row < rows_.size(); ++row)
            if (times[row] >= from)
                values.push_back(at(row, name));
        return values;
    }

private:
    static engine::Settings settings(const Stepping& stepping, double duration) {
        return {.method = model::find_method(stepping.method, {}),
                .precision = stepping.precision,
                .duration = duration,
                .step = stepping.step,
                .fixed = stepping.step > 0,
                .rtol = stepping.precision == engine::Precision::float32 ? 1e-5 : 1e-12,
                .max_steps = 200000};
    }
    [[nodiscard]] std::size_t index(std::string_view name) const { return model_->find_column(name).value(); }

    std::shared_ptr<const model::Model> model_;
    std::vector<std::vector<double>> rows_;

public:
    engine::Simulation simulation;
    std::vector<double> times;
    std::vector<engine::Firing> firings;
};

} // namespace stepwell::test
