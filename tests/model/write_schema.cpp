// Prints the JSON Schema of scenario files.
#include "model/load/load.hpp"

#include <iostream>

int main() {
    std::cout << stepwell::model::json_schema();
}
