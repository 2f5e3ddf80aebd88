// From the rows of one or several runs to a scenario's plots, in constant memory.
#pragma once

#include "draw/figure.hpp"
#include "draw/snapshots.hpp"
#include "model/model.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::draw {

/// The file's [[plot]]s, or without any the default ones (plot_choice.hpp). The first is the one for
/// `--plot`.
std::vector<std::string> plot_names(const model::Model& model, bool has_reference);

/// Rows are the engine's: the model's columns, in SI. Once every run is added, different runs (and the
/// reference) may be fed from different threads.
class RunPlots {
public:
    /// Records only the plot named `which`, if given, which may also be a default one: throws
    /// model::InputError, listing the names, if there is none such. The model must outlive this.
    RunPlots(const model::Model& model, TimeSpan span, bool has_reference, std::string_view which = {});
    /// Records these plots, with at most `capacity` points a curve.
    RunPlots(const model::Model& model, TimeSpan span, std::vector<model::Plot> plots, std::size_t capacity);
    RunPlots(RunPlots&& other) noexcept;
    RunPlots& operator=(RunPlots&& other) noexcept;
    RunPlots(const RunPlots&) = delete;
    RunPlots& operator=(const RunPlots&) = delete;
    ~RunPlots();

    /// Returns the run's number. `method` settles its colour, `label` (default: the method) is its legend.
    /// Plots may read parameters, so give its `overrides`. The reference has those of the first run.
    std::size_t add_run(std::string_view method, std::string label = {},
                        std::span<const model::Override> overrides = {});
    /// For an automatic choice, whose method is known only as it goes.
    void rename_run(std::size_t run, std::string_view method, std::string label);
    /// `reference` is the true row at `t`: empty, or NaN in places, where that isn't known.
    void add_row(std::size_t run, std::uint64_t step, double t, std::span<const double> row,
                 std::span<const double> reference = {});
    /// Marks an event or impact, and takes the run's curve through it. Give it before the row that follows
    /// it. `source` is as in `Model::reaction`.
    void add_firing(std::size_t run, std::size_t source, double t, std::span<const double> row);
    /// The reference's own curve, in order of time; a thousand or more rows make it smooth.
    void add_reference_row(double t, std::span<const double> row);
    /// Its legend: "exact", "numerical reference". The default is "reference".
    void name_reference(std::string label);

    /// If the one plot is a profile or a field, the only times at which it needs rows, in order; else empty.
    [[nodiscard]] std::vector<double> times_needed(std::span<const model::Override> overrides) const;

    /// In the order of `plot_names`.
    [[nodiscard]] std::vector<Figure> figures() const;
    [[nodiscard]] Figure figure(std::size_t index) const;
    [[nodiscard]] std::span<const model::Plot> plots() const;

private:
    struct Recording;
    std::unique_ptr<Recording> recording_;
};

} // namespace stepwell::draw
