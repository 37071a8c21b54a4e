// Constant tables whose rows are found by name. They are sorted during compilation, so they cost nothing at start-up.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace tessera::glsl {

template <class Row, size_t Count>
constexpr std::array<Row, Count> sortedByName(const Row (&rows)[Count]) {
    std::array<Row, Count> sorted = std::to_array(rows);
    std::sort(sorted.begin(), sorted.end(), [](const Row& a, const Row& b) { return a.name < b.name; });
    return sorted;
}

template <class Row, size_t Count>
std::span<const Row> rowsNamed(const std::array<Row, Count>& sorted, std::string_view name) {
    const auto first = std::partition_point(sorted.begin(), sorted.end(), [&](const Row& r) { return r.name < name; });
    return {first, std::find_if(first, sorted.end(), [&](const Row& row) { return row.name != name; })};
}

// For rows that hold a list in one string.
constexpr std::string_view takeUntil(std::string_view& rest, char separator) {
    const std::string_view taken = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
    return taken;
}

}  // namespace tessera::glsl
