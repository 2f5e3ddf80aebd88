// Prints every number that kernels derive from the methods' tables, to compare between widths of long double.
#include <stepwell/catalogue.hpp>

#include <cstdio>

namespace {

using namespace stepwell::detail;

void print(long double number) {
    std::printf(" %a %a", static_cast<double>(number), double{static_cast<float>(number)});
}

void print_table(std::string_view name, const Table& table) {
    for (std::size_t role = 0; role < role_count; ++role) {
        if (static_cast<Role>(role) == Role::mean_velocity && table.family != Family::nystrom)
            continue;
        for (std::size_t i = 0; i < most_stages; ++i) {
            std::printf("%.*s, role %zu, row %zu:", static_cast<int>(name.size()), name.data(), role, i);
            print(stage_fraction(table, i));
            const auto terms = terms_of<Wide>(table, static_cast<Role>(role), i);
            for (std::size_t j = 0; j < terms.count; ++j) {
                print(terms.weight[j]);
                print(terms.weight[j] / terms.weight[0]);
            }
            std::puts("");
        }
    }
}

} // namespace

int main() {
    stepwell::for_each_method([](auto method, const stepwell::MethodInfo& info) {
        print_table(info.name, method.table);
        print_table(info.name, method.velocity_table);
    });
}
