// Included before every kernel's source.
#pragma once

// Since GCC 14, constant expressions of the C++ library name this function, which it declares for the host alone.
namespace std {
__attribute__((device)) inline void __glibcxx_assert_fail() {}  // NOLINT(bugprone-reserved-identifier)
}  // namespace std
