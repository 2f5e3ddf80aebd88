// The greatest and least values of the outputs with `peak = true`, between steps too. It alters no step.
#pragma once

#include "engine/compiled_model.hpp"

#include <stepwell/control/watch.hpp>

#include <functional>
#include <span>
#include <vector>

namespace stepwell::engine {

/// A step is covered by windows that are halved until each output is nearly a parabola in them, and no narrow
/// feature could hide. Where one turns near its record, the turn is located.
class Peaks {
public:
    /// Writes the outputs of `CompiledModel::peak_values` at a time within the step.
    using Read = std::function<void(double t, std::span<double> values)>;

    Peaks() = default;
    /// `epsilon` is that of the run's precision.
    Peaks(const CompiledModel& compiled, double epsilon);

    [[nodiscard]] bool any() const { return !now_.records.empty(); }

    /// The run moves to `t`, in the step that began at `start`. Only the last call for each step counts
    /// later, so sampling changes nothing.
    void reach(double start, double t, const Read& read);
    /// The outputs just after a `set`, which the next event of that instant may undo.
    void note_jump(const std::function<double(std::size_t peak)>& value_of);
    /// Fills in NAME.max and NAME.min of a row at the time reached.
    void write(std::span<double> row) const;

private:
    using Window = std::array<double, detail::window_samples>;

    /// NaN for good once the output has been.
    struct Record {
        double max = -detail::huge<double>;
        double min = detail::huge<double>;
        double noise = 0;

        void note(double value);
    };
    struct Progress {
        std::vector<Record> records;
        double width = detail::huge<double>; ///< of the next window
    };

    void cover(double from, double to, const Read& read);
    void sample(std::size_t n, double t, const Read& read);
    [[nodiscard]] bool may_hide_feature() const;
    [[nodiscard]] bool is_resolved(std::size_t peak) const;
    void learn_noise();
    void locate_turns(std::size_t peak, const Read& read);
    void climb(std::size_t peak, double way, const Read& read);

    const CompiledModel* compiled_ = nullptr;
    double epsilon_ = 0;
    double step_start_ = 0;
    Progress before_step_;
    Progress now_;
    Window times_{};
    std::vector<Window> samples_; ///< of the outputs, then of their narrow quantities
    std::vector<double> values_;
};

} // namespace stepwell::engine
