// Constant tables whose rows are found by name. They are sorted during compilation, so they cost nothing at start-up.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace tessera::glsl {

template <class Row, size_t Count>
constexpr std::array<Row, Count> sortedByName(const std::array<Row, Count>& rows) {
    // Pointers, as compilers bound the steps of a constant expression, and moving a whole row takes many.
    const Row* order[Count] = {};
    for (size_t i = 0; i < Count; ++i) order[i] = &rows[i];
    std::sort(order, order + Count, [](const Row* a, const Row* b) { return a->name < b->name; });
    std::array<Row, Count> sorted = {};
    for (size_t i = 0; i < Count; ++i) sorted[i] = *order[i];
    return sorted;
}

template <class Row, size_t Count>
constexpr std::array<Row, Count> sortedByName(const Row (&rows)[Count]) {
    return sortedByName(std::to_array(rows));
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

// A group has `words`, each followed by a space, and what they have in common.
template <class Group, size_t Groups>
constexpr size_t countWords(const Group (&groups)[Groups]) {
    size_t count = 0;
    for (const Group& group : groups) count += std::count(group.words.begin(), group.words.end(), ' ');
    return count;
}

template <size_t Count, class Group, size_t Groups, class Row>
constexpr std::array<Row, Count> rowsOfWords(const Group (&groups)[Groups],
                                             Row (*describe)(std::string_view, const Group&)) {
    std::array<Row, Count> rows = {};
    size_t next = 0;
    for (const Group& group : groups) {
        for (std::string_view rest = group.words; !rest.empty();) rows[next++] = describe(takeUntil(rest, ' '), group);
    }
    return rows;
}

}  // namespace tessera::glsl
