#include "analysis/stability/flows.hpp"

#include "analysis/stability/eigenvalues.hpp"
#include "model/model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace stepwell::analysis {

namespace {

using Indices = std::vector<model::Domain::Index>;

/// By how much the ends of the ranges on one grid may differ from those of its first field.
constexpr std::int64_t stagger = 2;

std::int64_t end_of(const model::Domain::Index& index) {
    return index.first + static_cast<std::int64_t>(index.count);
}

/// The number of the element at a place, if there is one.
std::optional<std::size_t> element_at(const Indices& indices, const std::array<std::int64_t, 3>& place) {
    std::size_t element = 0;
    for (std::size_t k = 0; k < indices.size(); ++k) {
        if (place.at(k) < indices[k].first || place.at(k) >= end_of(indices[k]))
            return std::nullopt;
        element = (element * indices[k].count) + static_cast<std::size_t>(place.at(k) - indices[k].first);
    }
    return element;
}

} // namespace

Flows::Flows(const model::Model& model)
    : fields_{{.indices = {{"", 0, model.integrated.size()}}}}, grids_{{{0}, fields_[0].indices}},
      cells_(model.integrated.size()), sites_(cells_) {
    for (const model::State& state : model.states) {
        if (state.kind != model::State::Kind::first_order || state.algebraic || state.is_orientation())
            continue;
        const std::size_t grid = state.domain.indices.empty() ? 0 : grid_for(state.domain.indices);
        for (std::size_t k = 0; k < state.width; ++k) {
            if (grid != 0) {
                grids_[grid].fields.push_back(fields_.size());
                fields_.push_back({grid, state.domain.indices, state.first + k, state.width});
            }
            const std::size_t end = state.first + (state.domain.count() * state.width);
            for (std::size_t i = state.first + k; i < end; i += state.width) {
                sites_[i] = {grid, grids_[grid].fields.back()};
                sites_[i].cell =
                    grids_[grid].first_cell + element_at(grids_[grid].indices, place_of(i)).value_or(0);
            }
        }
    }
}

std::size_t Flows::grid_for(const Indices& indices) {
    const auto is_near = [](const model::Domain::Index& a, const model::Domain::Index& b) {
        return std::abs(a.first - b.first) <= stagger && std::abs(end_of(a) - end_of(b)) <= stagger;
    };
    for (const Grid& grid : std::span(grids_).subspan(1))
        if (const Field& first = fields_[grid.fields.front()];
            std::ranges::equal(first.indices, indices, is_near))
            return first.grid;
    std::size_t cells = 1;
    for (model::Domain::Index& index : grids_.emplace_back(Grid{{}, indices, cells_}).indices) {
        index.first -= stagger;
        cells *= index.count += 2 * stagger;
    }
    cells_ += cells;
    return grids_.size() - 1;
}

std::array<std::int64_t, 3> Flows::place_of(std::size_t scalar) const {
    const Field& field = fields_[sites_[scalar].field];
    std::array<std::int64_t, 3> place{};
    std::size_t element = (scalar - field.first) / field.stride;
    for (std::size_t k = field.indices.size(); k-- > 0; element /= field.indices[k].count)
        place.at(k) = field.indices[k].first + static_cast<std::int64_t>(element % field.indices[k].count);
    return place;
}

/// Whether, along each index, a neighbour of the row reads at the same offset. Not so for `u[1]`.
bool Flows::is_in_stencil(const SparseMatrix& jacobian, std::size_t row, std::size_t column) const {
    const auto moved = [&](std::size_t scalar, std::size_t axis, std::int64_t shift) {
        const Field& field = fields_[sites_[scalar].field];
        const model::Domain::Index& index = field.indices[axis];
        const auto count = static_cast<std::int64_t>(index.count);
        std::array<std::int64_t, 3> place = place_of(scalar);
        place.at(axis) = index.first + ((place.at(axis) - index.first + count + shift) % count);
        return field.first + (field.stride * element_at(field.indices, place).value_or(0));
    };
    for (std::size_t axis = 0; sites_[row].field != 0 && axis < grids_[sites_[row].grid].indices.size();
         ++axis) {
        const auto repeats = [&](std::int64_t shift) {
            return jacobian.at(moved(row, axis, shift), moved(column, axis, shift)) != 0;
        };
        if (!repeats(1) && !repeats(-1) && !repeats(2) && !repeats(-2))
            return false;
    }
    return true;
}

/// How strongly a row reads a field. 0 for a scalar without indices whose neighbours seem to be in other
/// units.
double Flows::reach_of(const SparseMatrix& jacobian, std::size_t row, std::size_t field) const {
    double reach = 0;
    jacobian.each_in_row(
        row, [&](std::size_t j, double value) { reach += sites_[j].field == field ? std::abs(value) : 0; });
    return field != 0 || reach <= 3 * std::abs(jacobian.at(row, row)) ? reach : 0;
}

/// How much more scalar i feels j than j feels i, as a logarithm within 1. Diffusion has none but for the
/// cells' sizes, and those add up to little along a row. Between fields it is of shares, which have no unit.
double Flows::lean_of(const SparseMatrix& jacobian, std::size_t i, std::size_t j) const {
    const double rates = jacobian.at(i, i) / jacobian.at(j, j);
    if (sites_[i].field == 0 && !(rates > 0.5 && rates < 2))
        return 0;
    double ratio = jacobian.at(j, i) / jacobian.at(i, j);
    if (sites_[i].field != sites_[j].field)
        ratio *= reach_of(jacobian, i, sites_[j].field) / reach_of(jacobian, j, sites_[i].field);
    return ratio > 0 ? std::clamp(-std::log(ratio) / 2, -1.0, 1.0) : 1;
}

/// Those on a path whose leans add up to enough: four cells of a one-way flow.
std::vector<bool> Flows::cells_in_flows(const SparseMatrix& jacobian) const {
    constexpr double enough = 2.5;
    struct Link {
        std::size_t low = 0;
        std::size_t high = 0;
        double lean = 0; ///< towards the higher cell
    };
    std::vector<Link> links;
    for (std::size_t i = 0; i < jacobian.size(); ++i) {
        jacobian.each_in_row(i, [&](std::size_t j, double value) {
            const std::size_t to = sites_[i].cell;
            const std::size_t from = sites_[j].cell;
            if (value == 0 || sites_[i].grid == none || sites_[i].grid != sites_[j].grid || to == from)
                return;
            if (const double lean = lean_of(jacobian, i, j); lean != 0)
                links.push_back({std::min(to, from), std::max(to, from), to > from ? lean : -lean});
        });
    }
    std::ranges::sort(links, {}, &Link::high);
    std::vector<bool> in_flow(cells_);
    for (const double way : {1.0, -1.0}) {
        std::vector<double> below(cells_); // the greatest sum on a path that ends here
        std::vector<double> above(cells_);
        for (const Link& link : links)
            below[link.high] = std::max(below[link.high], below[link.low] + (way * link.lean));
        std::for_each(links.rbegin(), links.rend(), [&](const Link& link) {
            above[link.low] = std::max(above[link.low], above[link.high] + (way * link.lean));
        });
        for (std::size_t cell = 0; cell < cells_; ++cell)
            in_flow[cell] = in_flow[cell] || below[cell] + above[cell] >= enough;
    }
    return in_flow;
}

/// The sum of a(row, j) exp(i k . offset of j) over a field, on ever finer lattices of wave vectors k.
std::vector<std::complex<double>> Flows::symbol_of(const SparseMatrix& jacobian, std::size_t row,
                                                   std::size_t field) const {
    const Indices& indices = fields_[field].indices;
    const std::size_t half = std::array<std::size_t, 3>{48, 12, 6}[indices.size() - 1];
    std::vector<std::complex<double>> symbol;
    jacobian.each_in_row(row, [&](std::size_t j, double value) {
        if (sites_[j].field != field || !is_in_stencil(jacobian, row, j))
            return;
        std::vector<std::complex<double>> terms;
        for (const double scale : {1.0, 0.125, 0.015625}) {
            std::vector<std::complex<double>> lattice{value};
            for (std::size_t axis = indices.size(); axis-- > 0;) {
                const double offset =
                    std::remainder(static_cast<double>(place_of(j).at(axis) - place_of(row).at(axis)),
                                   static_cast<double>(indices[axis].count));
                const double angle = std::numbers::pi * scale * offset;
                const std::complex<double> turn = std::polar(1.0, angle / static_cast<double>(half));
                const std::size_t size = lattice.size();
                for (std::complex<double>& term : lattice)
                    term *= std::polar(1.0, -angle);
                for (std::size_t k = 0; k < 2 * half * size; ++k)
                    lattice.push_back(lattice[k] * turn);
            }
            terms.insert(terms.end(), lattice.begin(), lattice.end());
        }
        symbol.resize(terms.size());
        std::ranges::transform(symbol, terms, symbol.begin(), std::plus());
    });
    return symbol;
}

/// The eigenvalues of the symbols by which the fields of the row's cell read each other. Those of A + i B and
/// their conjugates are those of [A -B; B A].
std::vector<std::complex<double>> Flows::waves_at(const SparseMatrix& jacobian, std::size_t row) const {
    constexpr std::size_t most_fields = 8;
    const Grid& grid = grids_[sites_[row].grid];
    const std::size_t n = grid.fields.size();
    std::vector<std::complex<double>> own = symbol_of(jacobian, row, sites_[row].field);
    if (n < 2 || n > most_fields)
        return own;
    std::vector<SquareMatrix> matrices(own.size(), SquareMatrix(2 * n));
    for (std::size_t i = 0; i < n * n; ++i) {
        const auto [a, b] = std::pair(i / n, i % n);
        const Field& reader = fields_[grid.fields[a]];
        const std::optional<std::size_t> element = element_at(reader.indices, place_of(row));
        if (!element)
            return {};
        const auto symbol = symbol_of(jacobian, reader.first + (reader.stride * *element), grid.fields[b]);
        for (std::size_t k = 0; k < symbol.size(); ++k) {
            matrices[k](a, b) = matrices[k](n + a, n + b) = symbol[k].real();
            matrices[k](n + a, b) = symbol[k].imag();
            matrices[k](a, n + b) = -symbol[k].imag();
        }
    }
    std::vector<std::complex<double>> rates;
    for (SquareMatrix& matrix : matrices)
        std::ranges::transform(eigenpairs(std::move(matrix), Vectors::no), std::back_inserter(rates),
                               &Eigenpair::value);
    return rates;
}

/// A cell's coefficients stand for a grid only if a neighbour's are like them.
bool Flows::is_smooth_at(const SparseMatrix& jacobian, std::size_t row) const {
    if (sites_[row].field == 0)
        return true;
    const std::size_t stride = fields_[sites_[row].field].stride;
    return std::ranges::any_of(std::array{stride, 0 - stride}, [&](std::size_t shift) {
        double difference = 0;
        jacobian.each_in_row(row, [&](std::size_t j, double value) {
            const bool within = std::max(row + shift, j + shift) < jacobian.size();
            if (sites_[j].field == sites_[row].field)
                difference += std::abs(value - (within ? jacobian.at(row + shift, j + shift) : 0));
        });
        return difference <= reach_of(jacobian, row, sites_[row].field) / 4;
    });
}

/// With their speeds, the fastest first. A row at an edge lacks some neighbours, and stands for no wave.
std::vector<std::pair<double, std::size_t>> Flows::rows_in_flows(const SparseMatrix& jacobian) const {
    const std::vector<bool> in_flow = cells_in_flows(jacobian);
    const auto length = [&](std::size_t i) { return static_cast<double>(jacobian.pattern.row(i).size()); };
    std::vector<std::pair<double, std::size_t>> rows;
    std::map<std::size_t, std::pair<double, double>> entries_and_rows; // of each field
    for (std::size_t i = 0; i < jacobian.size(); ++i) {
        const std::size_t field = sites_[i].field;
        double speed = field != none && in_flow[sites_[i].cell] ? reach_of(jacobian, i, field) : 0;
        if (speed == 0)
            continue;
        jacobian.each_in_row(i, [&](std::size_t j, double value) {
            speed += sites_[j].field != field ? std::sqrt(std::abs(value * jacobian.at(j, i))) : 0;
        });
        rows.emplace_back(speed, i);
        entries_and_rows[field].first += length(i);
        ++entries_and_rows[field].second;
    }
    std::erase_if(rows, [&](const auto& row) {
        const auto [entries, count] = entries_and_rows[sites_[row.second].field];
        return length(row.second) < std::round(entries / count) || !is_smooth_at(jacobian, row.second);
    });
    std::ranges::sort(rows, std::greater());
    return rows;
}

void Flows::add(const SparseMatrix& jacobian, double t) {
    constexpr std::size_t most_rows = 16;
    const auto rows = rows_in_flows(jacobian);
    // The fastest few, and then a sample; a smaller one where each takes eigenvalues.
    const auto stride = [&](std::size_t k) {
        const bool dear = grids_[sites_[rows[k].second].grid].fields.size() > 1;
        return 1 + (dear ? 3 * k : std::min(k / 2, rows.size() / most_rows));
    };
    for (std::size_t k = 0; k < rows.size(); k += stride(k)) {
        const std::size_t row = rows[k].second;
        const std::vector<std::complex<double>> symbol = waves_at(jacobian, row);
        if (symbol.empty())
            continue;
        const double reach = std::abs(std::ranges::max(symbol, {}, [](auto z) { return std::norm(z); }));
        // Waves truly grow where a flow converges or has a source. That is no method's doing.
        const double growth =
            std::max(0.0, std::ranges::max(symbol, {}, [](auto z) { return z.real(); }).real());
        if (growth > reach / 5) // then no error is carried far beside it
            continue;
        for (const std::complex<double> z : symbol) {
            const double damping = growth - z.real() > 1e-13 * reach ? growth - z.real() : 0;
            const std::complex<double> rate(-damping, std::abs(z.imag()));
            if (std::abs(rate) <= 1e-4 * reach)
                continue;
            const double angle = std::max(std::atan2(damping, rate.imag()), 1e-12);
            Wave& fastest = waves_[std::lround((angle < 0.01 ? 4 : 32) * std::log2(angle / 0.01))];
            if (std::abs(rate) > (1 + 1e-9) * std::abs(fastest.mode.rate))
                fastest = {{.rate = rate, .scalar = row}, t};
        }
    }
}

std::vector<CoupledBlock> Flows::blocks() const {
    std::vector<CoupledBlock> blocks;
    for (const auto& [direction, wave] : waves_) {
        CoupledBlock& block = blocks.emplace_back(block_of(wave.mode, {.t = wave.t}));
        block.margin = 0.002; // for the waves between those of the lattices
        block.wave = true;
    }
    return blocks;
}

} // namespace stepwell::analysis
