#include "model/load/keys.hpp"

namespace stepwell::model {
namespace {

using KeyType = Key::Type;

Key required_key(std::string_view name, KeyType type, std::string_view about) {
    return {name, type, about, true};
}

Key nested_key(std::string_view name, KeyType type, const Section& section, std::string_view about,
               bool required = false) {
    return {name, type, about, required, &section};
}

/// The first choice is the default.
Key choice_key(std::string_view name, std::vector<std::string_view> choices, std::string_view about) {
    return {name, KeyType::choice, about, false, nullptr, std::move(choices)};
}

const Key for_key{"for", KeyType::text,
                  "One for each value of one to three indices: i in 1..N, or k in a set of data."};

Section with_reaction(Section section) {
    section.keys.insert(section.keys.end(),
                        {
                            {"name", KeyType::text, "Its name in results and on the command line."},
                            {"when", KeyType::text, "A condition that must hold for it to act."},
                            {"set", KeyType::texts, "Assignments to states and velocities, made in order."},
                            {"stop", KeyType::flag, "Ends the run."},
                        });
    return section;
}

const Section& parameter_section() {
    static const Section section{
        "a parameter",
        {
            required_key("value", KeyType::scalars,
                         "A number, a quantity, or an expression of other parameters."),
            {"min", KeyType::scalar, "The low end of the viewer's slider, in the value's unit."},
            {"max", KeyType::scalar, "The high end of the viewer's slider, in the value's unit."},
        }};
    return section;
}

const Section& output_section() {
    static const Section section{
        "an output",
        {
            required_key("value", KeyType::scalars, "An expression of time, states and parameters."),
            for_key,
            {"unit", KeyType::text, "The unit of its results; SI if absent."},
            {"conserved", KeyType::flag, "The true motion keeps it constant, so its drift is reported."},
            {"peak", KeyType::flag, "Also report NAME.max and NAME.min over the run, between steps too."},
        }};
    return section;
}

const Section& state_section() {
    static const Section section{
        "[state.NAME]",
        {
            required_key("start", KeyType::scalars,
                         "The value at the start: a scalar, or a vector of 2 or 3."),
            {"velocity", KeyType::scalars, "The velocity at the start; 0 if absent."},
            {"acceleration", KeyType::scalars, "The second derivative: makes the state second order."},
            {"rate", KeyType::scalars, "The first derivative: makes the state first order."},
            {"zero", KeyType::scalars, "Makes the state algebraic: whatever keeps this zero."},
            {"inertia", KeyType::scalars, "The three principal moments: makes the state an orientation."},
            {"torque", KeyType::scalars, "The torque on an orientation, in the body's frame; 0 if absent."},
            {"held", KeyType::flag, "Only events change the state."},
            {"exact", KeyType::scalars, "The solution in closed form, in t and the parameters."},
            {"unit", KeyType::text, "The unit of its results; SI if absent."},
            {"radius", KeyType::scalar, "The body's radius in contacts; 0 if absent."},
            {"mass", KeyType::scalar, "The body's mass in contacts and constraints; 1 if absent."},
            for_key,
            {"outside", KeyType::scalars, "What an index past an end reads: a value, hold or wrap."},
        }};
    return section;
}

const Section& data_section() {
    static const Section column{
        "a column of data",
        {
            {"values", KeyType::scalars, "A number for each row."},
            {"unit", KeyType::text, "The unit of the numbers."},
            {"column", KeyType::scalar, "With a file: its heading, or its number from 1."},
        }};
    static const Section section{
        "[data.NAME]",
        {
            {"file", KeyType::text, "A CSV file, relative to the scenario, whose header names the columns."},
            choice_key("decimal", {"auto", ".", ","},
                       "The file's decimal mark, where the numbers don't show it."),
        },
        &column};
    return section;
}

const Section& table_section() {
    static const Section column{"a table's x or y",
                                {
                                    {"unit", KeyType::text, "The unit of the numbers."},
                                    {"values", KeyType::scalars, "The numbers."},
                                    {"file", KeyType::text, "A CSV or .eng file, relative to the scenario."},
                                    {"column", KeyType::scalar, "The column's name, or its number from 1."},
                                    choice_key("decimal", {"auto", ".", ","},
                                               "The file's decimal mark, where the numbers don't show it."),
                                }};
    static const Section section{
        "[table.NAME]",
        {
            nested_key("x", KeyType::section, column, "The knots, increasing; a repeat is a jump.", true),
            nested_key("y", KeyType::section, column, "The value at each knot.", true),
            choice_key("outside", {"error", "hold", "zero"}, "What the table gives beyond its ends."),
        }};
    return section;
}

const Section& event_section() {
    static const Section section = with_reaction(
        {"[[event]]",
         {
             {"falls", KeyType::text, "Fires when this expression passes zero going down."},
             {"rises", KeyType::text, "Fires when this expression passes zero going up."},
             {"crosses", KeyType::text, "Fires when this expression passes zero."},
             {"becomes", KeyType::text,
              "Fires when this condition turns true: by motion, by a set, or at the start."},
             {"at", KeyType::scalars, "Fires at this time, or at each of a list."},
             {"every", KeyType::scalar, "Fires at the start and then at this interval or frequency."},
             {"each_step", KeyType::flag, "Fires after each step."},
             for_key,
             {"once", KeyType::flag, "Fires at most once."},
             {"log", KeyType::flag, "Lists each firing. If absent, true except for every and each_step."},
         }});
    return section;
}

const Section& constraint_section() {
    static const Section section{
        "[[constraint]]",
        {
            required_key("zero", KeyType::scalars, "An expression of positions and time that is kept zero."),
            {"name", KeyType::text,
             "Its name in messages, and that of its multiplier, which is then an output."},
            for_key,
        }};
    return section;
}

const Section& contact_section() {
    static const Key two_sided{"two_sided", KeyType::flag, "Makes a plane a sheet of no thickness."};
    static const Section plane{"a plane",
                               {
                                   required_key("point", KeyType::scalars, "A point on the plane."),
                                   required_key("normal", KeyType::scalars, "Points to the free side."),
                                   two_sided,
                               }};
    static const Section wall{"a wall",
                              {
                                  required_key("from", KeyType::scalars, "One end."),
                                  required_key("to", KeyType::scalars, "The other end."),
                              }};
    static const Section sphere{"a sphere",
                                {
                                    required_key("center", KeyType::scalars, "Its center."),
                                    required_key("radius", KeyType::scalar, "Its radius."),
                                }};
    static const Section section = with_reaction(
        {"[[contact]]",
         {
             {"body", KeyType::texts, "The second-order state or element, or each of a list, to keep out."},
             for_key,
             {"among", KeyType::texts,
              "In place of body and an obstacle: states or elements that all collide."},
             nested_key("plane", KeyType::section, plane, "A half-space; in 1-D, a floor."),
             nested_key("wall", KeyType::section, wall, "A two-sided 2-D segment of no thickness."),
             nested_key("sphere", KeyType::section, sphere, "A solid ball or disc."),
             {"with", KeyType::text, "Another body."},
             two_sided,
             required_key("restitution", KeyType::scalar,
                          "The share of the normal speed kept in an impact, from 0 to 1."),
             {"friction", KeyType::scalar, "The Coulomb coefficient; 0 if absent."},
             choice_key("detection", {"swept", "end-of-step"},
                        "Find the true time of impact, or only test for overlap after each step."),
         }});
    return section;
}

const Section& method_section() {
    static const Section section{
        "[method.NAME]",
        {
            {"update", KeyType::texts, "The lines of one step, in x, v and a(t, x, v), or in y and f(t, y)."},
            {"keep", KeyType::named_values, "Values that last from step to step, each with its first value."},
            {"a", KeyType::rows, "In place of update: an explicit Butcher table, a row for each stage."},
            {"b", KeyType::scalars, "The table's weights."},
            {"c", KeyType::scalars, "The table's times, as fractions of the step; the row sums if absent."},
            {"b_embedded", KeyType::scalars, "The weights of a second step, which gives error control."},
            {"order", KeyType::integer, "A claim, which check tests."},
            {"description", KeyType::text, "A sentence about it."},
        }};
    return section;
}

const Section& run_section() {
    static const Section section{
        "[run]",
        {
            {"method", KeyType::texts, "A method's name, or a list to compare."},
            {"step", KeyType::scalars, "The step or its frequency, or a list to compare."},
            {"duration", KeyType::scalar, "How long to run; negative runs backward."},
            {"start", KeyType::scalar, "The time at the start; 0 if absent."},
            {"every", KeyType::scalar, "The interval between rows; a row a step if absent."},
            {"columns", KeyType::texts, "The CSV's columns."},
            {"time_unit", KeyType::text, "The unit that results show time in, and velocities per."},
            choice_key("precision", {"double", "float"}, "The arithmetic."),
            {"playback", KeyType::scalar, "Simulated seconds for each second in the viewer."},
            {"rtol", KeyType::scalar,
             "The relative tolerance of each step; if absent, run and sweep choose it."},
            {"atol", KeyType::tolerance,
             "The absolute tolerance of each step, in SI units or by state; if absent, each variable is held "
             "to its own size."},
            {"first_step", KeyType::scalar, "An error-controlled method's first trial step."},
            {"largest_step", KeyType::scalar, "An error-controlled method's largest step."},
            {"fixed", KeyType::flag, "Runs an error-controlled method at the fixed step."},
            {"confirm", KeyType::flag,
             "Confirms an error-controlled result by a tighter run; true if absent."},
        }};
    return section;
}

const Section& plot_section() {
    static const Section section{
        "[[plot]]",
        {
            required_key("name", KeyType::text, "Picks the plot on the command line, and names its file."),
            {"title", KeyType::text, "The heading."},
            choice_key("kind", {"values", "error", "drift", "phase", "path", "section", "profile", "field"},
                       "What is drawn."),
            {"show", KeyType::texts, "An expression or a list of them; the first state if absent."},
            {"for", KeyType::text, "The indices that show reads, in a profile, field or path: i in 1..N."},
            {"times", KeyType::scalars, "The times of a profile; six over the run if absent."},
            {"event", KeyType::text, "The event or contact whose firings a section shows; all if absent."},
            {"after", KeyType::scalar, "The time before which a section leaves firings out."},
            {"size", KeyType::pair, "Width and height in pixels."},
            {"x_range", KeyType::pair, "The ends of the horizontal axis."},
            {"y_range", KeyType::pair, "The ends of the vertical axis, or of a field's scale."},
            {"log", KeyType::flag, "A logarithmic vertical axis; the default for an error plot."},
            {"colors", KeyType::colors, "The series' colors, in the order drawn."},
            {"background", KeyType::color, "The color behind the plot."},
            {"points", KeyType::flag, "A point a row instead of a line."},
            {"frame", KeyType::flag, "If false, there are no axes or text, and the ranges fill the picture."},
        }};
    return section;
}

const Section& scene_section() {
    static const Key at = required_key("at", KeyType::scalars, "Its center: a vector expression.");
    static const Key color{"color", KeyType::color, "Its color."};
    static const Key label{"label", KeyType::texts,
                           "Text beside it; with for, a list for the first elements."};
    static const Section body{
        "a scene's body",
        {
            at,
            {"radius", KeyType::scalar, "Its radius; a marker if absent."},
            color,
            label,
            {"trail", KeyType::flag, "Draws where it has been; if absent, true for up to 16 elements."},
            for_key,
        }};
    static const Section disc{
        "a scene's disc",
        {at, required_key("radius", KeyType::scalar, "Its radius."), color, label, for_key}};
    static const Section link{"a scene's rod or spring",
                              {
                                  required_key("from", KeyType::scalars, "One end: a vector expression."),
                                  required_key("to", KeyType::scalars, "The other end."),
                                  color,
                                  for_key,
                              }};
    static const Section box{
        "a scene's box",
        {
            at,
            required_key("size", KeyType::scalars, "Its three lengths, along the body's axes."),
            required_key("orientation", KeyType::text, "An orientation."),
            color,
            for_key,
        }};
    static const Section section{
        "[scene]",
        {
            choice_key("up", {"y", "-y", "z"}, "The axis that points up the screen."),
            {"x_range", KeyType::pair, "The part of the x axis to show at first."},
            {"y_range", KeyType::pair, "The part of the y axis to show at first."},
            {"z_range", KeyType::pair, "The part of the z axis to show at first."},
            nested_key("body", KeyType::sections, body, "Things that move, drawn for each method."),
            nested_key("spring", KeyType::sections, link, "Zigzag lines."),
            nested_key("rod", KeyType::sections, link, "Straight lines."),
            nested_key("box", KeyType::sections, box, "Bodies that turn, drawn by their edges."),
            nested_key("disc", KeyType::sections, disc, "Scenery, such as the Earth."),
        }};
    return section;
}

} // namespace

const Section& file_section() {
    static const Section section{
        "the top of the file",
        {
            {"format", KeyType::integer, "The file format's version: 1."},
            {"title", KeyType::text, "A name for listings, plots and the viewer."},
            {"about", KeyType::text, "A sentence or two for listings and the viewer."},
            nested_key("parameters", KeyType::named_values, parameter_section(),
                       "Values that are constant during a run."),
            {"define", KeyType::named_values, "Named expressions and functions."},
            nested_key("state", KeyType::named_sections, state_section(),
                       "The variables and their equations."),
            nested_key("outputs", KeyType::named_values, output_section(),
                       "Named expressions that are reported."),
            nested_key("data", KeyType::named_sections, data_section(),
                       "Rows of numbers, for indices to run over."),
            nested_key("table", KeyType::named_sections, table_section(),
                       "Measured data, called like functions."),
            nested_key("constraint", KeyType::sections, constraint_section(), "Rods, joints and tracks."),
            nested_key("event", KeyType::sections, event_section(), "Things that happen."),
            nested_key("contact", KeyType::sections, contact_section(), "Obstacles that bodies can't enter."),
            nested_key("method", KeyType::named_sections, method_section(), "Methods of your own."),
            nested_key("run", KeyType::section, run_section(), "Defaults for the command's options."),
            nested_key("plot", KeyType::sections, plot_section(), "Plots."),
            nested_key("scene", KeyType::section, scene_section(), "What the viewer draws."),
        }};
    return section;
}

} // namespace stepwell::model
