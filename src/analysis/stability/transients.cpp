#include "analysis/stability/transients.hpp"

#include "model/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

namespace stepwell::analysis {

namespace {

/// How j feels i, where i feels j. A position does so through its velocity.
double pull_back(const SparseMatrix& jacobian, std::size_t positions, std::size_t i, std::size_t j) {
    if (j >= positions)
        return jacobian.at(j, i);
    return i < 2 * positions ? jacobian.at(j + positions, i - positions) : 0;
}

/// The scalars that may carry a flow. The others are in parts where each feels its neighbours as they feel
/// it, given masses within a factor of a million. There the modes are orthogonal, and tell all.
std::vector<bool> unreciprocated(const SparseMatrix& jacobian, std::size_t positions) {
    std::vector<bool> found(jacobian.size());
    std::vector<double> masses(jacobian.size());
    std::vector<std::size_t> part;
    for (std::size_t root = positions; root < jacobian.size(); ++root) {
        if (masses[root] != 0)
            continue;
        masses[root] = 1;
        part = {root};
        bool alike = true;
        for (std::size_t done = 0; done < part.size(); ++done) {
            const std::size_t i = part[done];
            jacobian.each_in_row(i, [&](std::size_t j, double value) {
                const std::size_t other = j < positions ? j + positions : j;
                const double back = pull_back(jacobian, positions, i, j);
                if (masses[other] == 0 && value * back > 0) {
                    masses[other] = std::clamp(masses[i] * value / back, 1e-100, 1e100);
                    part.push_back(other);
                }
                const double force = masses[i] * value;
                alike = alike && std::abs(force - (masses[other] * back)) <= 1e-7 * std::abs(force);
            });
        }
        const auto [least, most] = std::ranges::minmax(part, {}, [&](std::size_t i) { return masses[i]; });
        for (const std::size_t i : part)
            found[i] = !alike || masses[most] > 1e6 * masses[least];
    }
    return found;
}

using Speeds = std::vector<std::pair<double, std::size_t>>; ///< each with its scalar, the fastest first

void sort_by_speed(Speeds& speeds) {
    // Of equals the middle one, as the first is at an edge.
    std::ranges::sort(speeds, std::greater());
    const auto slower = std::ranges::find_if(speeds, [&](auto s) { return s.first < speeds.front().first; });
    std::rotate(speeds.begin(), speeds.begin() + ((slower - speeds.begin()) / 2), slower);
}

/// The first scalar of an indexed state stands for its field, and SIZE_MAX for all those without indices.
std::size_t field_of(const model::ScalarStrip& strip) {
    return strip.domain.indices.empty() ? SIZE_MAX : strip.first;
}

/// Those scalars, by field. Each has a rate that doesn't depend on units: within one state it is
/// Gershgorin's, which a flow reaches though its eigenvalues don't.
std::map<std::size_t, Speeds> speeds_by_field(const model::Model& model, const SparseMatrix& jacobian) {
    const std::vector<bool> wanted = unreciprocated(jacobian, model.positions);
    std::map<std::size_t, Speeds> speeds;
    for (const model::ScalarStrip& strip : model.integrated.strips()) {
        const auto is_own = [&](std::size_t j) { return j >= strip.first && j < strip.first + strip.size(); };
        for (std::size_t i = strip.first; is_own(i); ++i) {
            if (!wanted[i])
                continue;
            double speed = 0;
            double stiffness = 0;
            jacobian.each_in_row(i, [&](std::size_t j, double value) {
                if (j < model.positions && is_own(j + model.positions))
                    stiffness += std::abs(value);
                else
                    speed += is_own(j) ? std::abs(value) : std::sqrt(std::abs(value * jacobian.at(j, i)));
            });
            if (std::isfinite(speed + stiffness))
                speeds[field_of(strip)].emplace_back(speed + std::sqrt(stiffness), i);
        }
    }
    for (auto& [field, own] : speeds)
        sort_by_speed(own);
    return speeds;
}

/// The scalars around one, the nearest first, until their rows have so many entries.
struct Surround {
    std::vector<std::size_t> scalars;
    std::size_t entries = 0;
    std::size_t depth = 0;

    Surround(const SparseMatrix& jacobian, const detail::SparsePattern& readers, std::size_t centre,
             std::size_t most_entries)
        : scalars{centre} {
        std::map<std::size_t, std::size_t> depths{{centre, 0}};
        std::size_t done = 0;
        for (; done < scalars.size() && entries < most_entries; ++done) {
            depth = depths[scalars[done]];
            entries += jacobian.pattern.row(scalars[done]).size();
            const auto readers_of = readers.row(scalars[done]);
            const std::size_t followed = readers_of.size() > 64 ? 0 : readers_of.size(); // not those of a hub
            for (const auto links : {jacobian.pattern.row(scalars[done]), readers_of.first(followed)})
                for (const std::uint32_t j : links)
                    if (j < jacobian.size() && depths.emplace(j, depth + 1).second)
                        scalars.push_back(j);
        }
        scalars.resize(done);
    }
};

/// The scalars around the fastest of some, where there is a path of four links or more, in order, and the
/// speed.
std::pair<std::vector<std::size_t>, double> patch_of(const SparseMatrix& jacobian,
                                                     const detail::SparsePattern& readers,
                                                     std::size_t positions, const Speeds& speeds) {
    constexpr std::size_t most_entries = 16'000;
    std::vector<bool> seen(jacobian.size());
    std::vector<std::size_t> patch;
    double fastest = 0;
    std::size_t entries = 0;
    std::size_t searched = 0;
    for (const auto& [speed, centre] : speeds) {
        if (seen[centre] || entries >= most_entries || searched >= 16 * most_entries)
            continue;
        const Surround near(jacobian, readers, centre, most_entries - entries);
        const bool is_long =
            near.depth >= 4 || Surround(jacobian, readers, near.scalars.back(), most_entries).depth >= 4;
        for (const std::size_t i : near.scalars) {
            seen[i] = true;
            if (is_long) // with its position or velocity
                patch.insert(patch.end(), {i, i < 2 * positions ? (i + positions) % (2 * positions) : i});
        }
        searched += near.entries;
        entries += is_long ? near.entries : 0;
        fastest = std::max(fastest, is_long ? speed : 0);
    }
    std::ranges::sort(patch);
    patch.erase(std::unique(patch.begin(), patch.end()), patch.end());
    return {patch, fastest};
}

/// By how much a product magnifies, at first or later on.
double radius_of(const SparseMatrix& jacobian, std::vector<double> shape) {
    constexpr int products = 16;
    std::vector<double> product(shape.size());
    std::array<double, 2> radii{1, 1};
    for (int k = 0; k <= 2 * products; ++k) {
        jacobian.multiply(shape, product);
        const double length =
            std::sqrt(std::inner_product(product.begin(), product.end(), product.begin(), 0.0));
        std::ranges::transform(product, shape.begin(), [&](double x) { return length > 0 ? x / length : 0; });
        radii.at(k > products ? 1 : 0) *= k > 0 ? std::pow(length, 1.0 / products) : 1;
    }
    return std::max(radii[0], radii[1]);
}

} // namespace

model::TrialStep polynomial_step(std::vector<double> series, const model::TrialSystem& system, double h) {
    while (series.back() == 0)
        series.pop_back();
    return [=, sum = std::vector<double>(system.size),
            product = std::vector<double>(system.size)](std::vector<double>& y) mutable {
        std::ranges::transform(y, sum.begin(), [&](double part) { return series.back() * part; });
        for (std::size_t k = series.size() - 1; k-- > 0;) {
            system.rates(0, sum, product);
            for (std::size_t i = 0; i < y.size(); ++i)
                sum[i] = (series[k] * y[i]) + (h * product[i]);
        }
        y.swap(sum);
    };
}

void add_transients(std::map<std::size_t, Transients>& fastest, const model::Model& model,
                    const SparseMatrix& jacobian, double t) {
    constexpr std::size_t most_fields = 8;
    const std::map<std::size_t, Speeds> speeds = speeds_by_field(model, jacobian);
    if (speeds.empty())
        return;
    std::vector<std::pair<double, std::size_t>> fields;
    fields.reserve(speeds.size());
    for (const auto& [field, own] : speeds)
        fields.emplace_back(own.front().first, field);
    std::ranges::sort(fields, std::greater());
    const detail::SparsePattern readers = jacobian.pattern.transposed();
    std::vector<bool> covered(jacobian.size());
    std::size_t patches = 0;
    for (const auto& [top_speed, field] : fields) {
        const Speeds& own = speeds.at(field);
        if (covered[own.front().second] || patches++ >= most_fields)
            continue;
        const auto [scalars, speed] = patch_of(jacobian, readers, model.positions, own);
        for (const std::size_t scalar : scalars)
            covered[scalar] = true;
        if (const auto known = fastest.find(field);
            speed > (known == fastest.end() ? 0 : known->second.speed()))
            fastest.insert_or_assign(field, Transients(model, jacobian, scalars, speed, t));
    }
}

Transients::Transients(const model::Model& model, const SparseMatrix& jacobian,
                       std::vector<std::size_t> scalars, double speed, double t)
    : t_(t), speed_(speed) {
    std::map<const model::Strip*, std::size_t> numbers;
    std::minstd_rand dice; // NOLINT(*-msc51-cpp): the same noise every time
    for (const std::size_t scalar : scalars) {
        const model::Strip& strip = model.integrated[scalar].strip;
        const std::size_t field =
            numbers.try_emplace(strip.domain.indices.empty() ? nullptr : &strip, numbers.size())
                .first->second;
        fields_.resize(numbers.size());
        fields_[field_of_.emplace_back(field)].push_back(scalar);
        positions_ += scalar < model.positions ? 1 : 0;
        dice.discard(1);
        noise_.push_back(dice() > 0x4000'0000 ? 1 : -1);
    }
    for (std::size_t border = jacobian.size(); border < jacobian.pattern.size(); ++border)
        scalars.push_back(border);
    jacobian_ = jacobian.among(scalars);
    steps_ = std::clamp<std::size_t>(2'000'000 / jacobian_.values.size(), 32, 32 * noise_.size());
    true_step_ = 1.5 / std::max(radius_of(jacobian_, noise_), speed / 2);
    true_error_ = noise_;
    true_sizes_ = {sizes_of(noise_)};
}

model::TrialSystem Transients::system() const {
    return {jacobian_.size(), positions_,
            [this](double /*t*/, const Values& y, Values& rates) { jacobian_.multiply(y, rates); }};
}

std::vector<double> Transients::sizes_of(const Values& error) const {
    Values sizes(fields_.size());
    for (std::size_t i = 0; i < error.size(); ++i)
        sizes[field_of_[i]] += error[i] * error[i];
    for (std::size_t field = 0; field < sizes.size(); ++field)
        sizes[field] = std::sqrt(sizes[field] / static_cast<double>(fields_[field].size()));
    return sizes;
}

std::optional<std::vector<double>> Transients::true_sizes(double t) {
    if (!(t / true_step_ < 8 * static_cast<double>(steps_)))
        return std::nullopt;
    const auto wanted = static_cast<std::size_t>(std::ceil(t / true_step_));
    while (true_sizes_.size() <= wanted) {
        Values exponential{1};
        for (int power = 1; power <= 8; ++power)
            exponential.push_back(exponential.back() / power);
        polynomial_step(exponential, system(), true_step_)(true_error_);
        Values sizes = sizes_of(true_error_);
        std::ranges::transform(sizes, true_sizes_.back(), sizes.begin(),
                               [](double now, double earlier) { return std::max(now, earlier); });
        true_sizes_.push_back(std::move(sizes));
    }
    const bool finite = std::ranges::all_of(true_sizes_[wanted], [](double size) { return size < 1e100; });
    return finite ? std::optional(true_sizes_[wanted]) : std::nullopt;
}

auto Transients::first_excess(double step, const Stepper& stepper,
                              const std::function<bool(double, double)>& too_large) -> std::optional<Limit> {
    const model::TrialStep take_step = stepper(system(), step);
    Values error = noise_;
    for (std::size_t n = 1; n <= steps_; ++n) {
        take_step(error);
        const Values sizes = sizes_of(error);
        if (std::ranges::max(sizes) < 1e-6)
            break;
        for (std::size_t field = 0; field < sizes.size(); ++field) {
            if (!too_large(sizes[field], 1)) // the true size is at least the noise's, which is 1
                continue;
            const double t = static_cast<double>(n) * step;
            const std::optional<Values> truth = true_sizes(t);
            const std::optional<Values> halfway = true_sizes(t / 2);
            if (!truth || !halfway)
                return std::nullopt;
            // Only a share of the noise is in the worst waves, so n steps miss a growth of about 5 / n a
            // step.
            const double margin = 2.5 / static_cast<double>(n);
            if (too_large(sizes[field] / (*truth)[field], (*truth)[field] / (*halfway)[field]))
                return Limit{step, margin, fields_[field].front()};
        }
    }
    return std::nullopt;
}

auto Transients::limit_below(double step, const Stepper& stepper) -> std::optional<Limit> {
    // At a share s of its limit a splitting magnifies modes up to 2 / sqrt(1 - s^2) times, which is no flow.
    // Nor is it one that a method makes a truly growing mode grow a little too fast.
    std::optional<Limit> beyond;
    for (const double share : {0.9995, 0.99, 0.95}) {
        const auto is_alarming = [&](double excess, double true_growth) {
            return excess > 3 / std::sqrt(1 - (share * share)) * true_growth * true_growth;
        };
        if (!beyond)
            beyond = first_excess(share * step, stepper, is_alarming);
    }
    if (!beyond)
        return std::nullopt;
    double stable = 0;
    while (beyond->step - stable > std::min(beyond->margin / 8, 0.004) * beyond->step) {
        const double middle = (stable + beyond->step) / 2;
        if (const auto found = first_excess(middle, stepper,
                                            [](double excess, double /*true_growth*/) { return excess > 2; }))
            beyond = found;
        else
            stable = middle;
    }
    return Limit{stable / (1 + beyond->margin), beyond->margin, beyond->scalar};
}

} // namespace stepwell::analysis
