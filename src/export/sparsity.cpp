#include "export/sparsity.hpp"

#include "engine/compiled_model.hpp"

#include <fmt/format.h>

namespace stepwell::exporter {

std::string sparsity_function(const model::Model& model, const engine::Settings& settings) {
    if (!settings.method->implicit)
        return "";
    const engine::CompiledModel compiled({std::shared_ptr<void>{}, &model});
    const auto& plan = compiled.solver_plan(compiled.sampled).sparse;
    if (!plan)
        return "";
    // The library takes no border.
    const double terms =
        engine::count_jacobian_terms(compiled.graph, compiled.sampled.rate_nodes, engine::Border::none);
    if (terms > engine::most_jacobian_terms) {
        throw model::InputError(fmt::format("in a header, the sums that this model's rates share would give "
                                            "{} a Jacobian of about {:.2g} terms, "
                                            "beyond the limit of 50 million; use an explicit method",
                                            settings.method->name, terms));
    }
    const engine::JacobianShape& shape = compiled.jacobian(compiled.sampled);
    const detail::SparsePattern pattern(shape.time, [&](const auto& use) {
        shape.each_term(std::vector<float>(shape.entries.size()), [&](std::size_t i, std::size_t j, float) {
            if (j != shape.time)
                use(i, j);
        });
    });
    if (4 * pattern.columns.size() > pattern.size() * pattern.size())
        return "";
    const auto has = [&](std::size_t i, std::size_t j) {
        return pattern.find(i, j) < pattern.columns.size();
    };
    std::string stretches;
    pattern.each_entry([&](std::size_t i, std::size_t j) {
        if (i > 0 && j > 0 && has(i - 1, j - 1))
            return;
        std::size_t length = 1;
        while (has(i + length, j + length))
            ++length;
        stretches += fmt::format("{}{{{}, {}, {}}}", stretches.empty() ? "" : ", ", i, j, length);
    });
    return fmt::format("/// Which scalars each rate reads.\n"
                       "inline const stepwell::Sparsity& sparsity() {{\n"
                       "    static const stepwell::Sparsity made = [] {{\n"
                       "        // Stretches of diagonals: a row, a column and a length.\n"
                       "        static constexpr std::size_t stretches[][3]{{{}}};\n"
                       "        std::vector<std::pair<std::size_t, std::size_t>> entries;\n"
                       "        for (const auto& stretch : stretches)\n"
                       "            for (std::size_t along = 0; along < stretch[2]; ++along)\n"
                       "                entries.emplace_back(stretch[0] + along, stretch[1] + along);\n"
                       "        return stepwell::Sparsity({}, entries);\n"
                       "    }}();\n    return made;\n}}\n\n",
                       stretches, pattern.size());
}

} // namespace stepwell::exporter
