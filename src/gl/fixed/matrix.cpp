// The host's vector and matrix arithmetic.
#include "gl/fixed/matrix.h"

#include <cmath>
#include <numbers>
#include <utility>

namespace tessera::gl {
namespace {

using Precise3 = std::array<double, 3>;
using PreciseColumns = std::array<std::array<double, 4>, 4>;

Precise3 upperPart(const Vector4& column) { return {column[0], column[1], column[2]}; }

Precise3 cross(const Precise3& a, const Precise3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Vector3 scaled(const Precise3& vector, double factor) {
    return {static_cast<float>(vector[0] * factor), static_cast<float>(vector[1] * factor),
            static_cast<float>(vector[2] * factor)};
}

Matrix rounded(const PreciseColumns& columns) {
    Matrix matrix;
    for (unsigned column = 0; column < 4; ++column)
        for (unsigned row = 0; row < 4; ++row) matrix.columns[column][row] = static_cast<float>(columns[column][row]);
    return matrix;
}

}  // namespace

float dot(const Vector4& a, const Vector4& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

Vector3 normalized(const Vector3& vector) {
    const Precise3 precise = {vector[0], vector[1], vector[2]};
    const double length = std::sqrt(precise[0] * precise[0] + precise[1] * precise[1] + precise[2] * precise[2]);
    return length > 0 ? scaled(precise, 1 / length) : vector;
}

Vector4 operator*(const Matrix& matrix, const Vector4& column) {
    const auto& [x, y, z, w] = matrix.columns;
    Vector4 product;
    for (unsigned row = 0; row < 4; ++row)
        product[row] = x[row] * column[0] + y[row] * column[1] + z[row] * column[2] + w[row] * column[3];
    return product;
}

Vector4 operator*(const Vector4& row, const Matrix& matrix) {
    const auto& [x, y, z, w] = matrix.columns;
    return {dot(row, x), dot(row, y), dot(row, z), dot(row, w)};
}

Matrix operator*(const Matrix& left, const Matrix& right) {
    const auto& [x, y, z, w] = right.columns;
    return {{left * x, left * y, left * z, left * w}};
}

Matrix transposed(const Matrix& matrix) {
    Matrix result;
    for (unsigned column = 0; column < 4; ++column)
        for (unsigned row = 0; row < 4; ++row) result.columns[column][row] = matrix.columns[row][column];
    return result;
}

// Gauss-Jordan elimination with partial pivoting, by column operations.
Matrix inverse(const Matrix& matrix) {
    PreciseColumns source = {}, result = {};
    for (unsigned column = 0; column < 4; ++column) {
        for (unsigned row = 0; row < 4; ++row) source[column][row] = matrix.columns[column][row];
        result[column][column] = 1;
    }
    for (unsigned step = 0; step < 4; ++step) {
        unsigned best = step;
        for (unsigned column = step + 1; column < 4; ++column)
            if (std::abs(source[column][step]) > std::abs(source[best][step])) best = column;
        std::swap(source[step], source[best]);
        std::swap(result[step], result[best]);
        const double pivot = source[step][step];
        if (pivot == 0) return {};
        for (unsigned row = 0; row < 4; ++row) {
            source[step][row] /= pivot;
            result[step][row] /= pivot;
        }
        for (unsigned column = 0; column < 4; ++column) {
            if (column == step) continue;
            const double factor = source[column][step];
            for (unsigned row = 0; row < 4; ++row) {
                source[column][row] -= factor * source[step][row];
                result[column][row] -= factor * result[step][row];
            }
        }
    }
    return rounded(result);
}

std::array<Vector3, 3> normalMatrix(const Matrix& modelview) {
    const Precise3 x = upperPart(modelview.columns[0]), y = upperPart(modelview.columns[1]),
                   z = upperPart(modelview.columns[2]);
    const Precise3 first = cross(y, z);
    const double determinant = x[0] * first[0] + x[1] * first[1] + x[2] * first[2];
    if (determinant == 0) return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const double factor = 1 / determinant;
    return {scaled(first, factor), scaled(cross(z, x), factor), scaled(cross(x, y), factor)};
}

// Degrees reduce exactly to within 45 of a right angle, where eight terms of each series fill a double.
SineCosine sineCosine(double degrees) {
    if (!std::isfinite(degrees)) return {0, 1};
    const double withinTurn = std::fmod(degrees, 360);
    const double rightAngles = std::floor(withinTurn / 90 + 0.5);
    const double x = (withinTurn - 90 * rightAngles) * (std::numbers::pi / 180);
    double sine = 1, cosine = 1;
    for (int power = 16; power > 0; power -= 2) {
        sine = 1 - sine * x * x / (power * (power + 1));
        cosine = 1 - cosine * x * x / (power * (power - 1));
    }
    sine *= x;
    switch (static_cast<int>(rightAngles) & 3) {
    case 0: return {sine, cosine};
    case 1: return {cosine, 0 - sine};
    case 2: return {0 - sine, -cosine};
    default: return {-cosine, sine};
    }
}

Matrix rotation(float degrees, const Vector3& axis) {
    if (axis == Vector3{}) return {};
    const Vector3 unit = normalized(axis);
    const double x = unit[0], y = unit[1], z = unit[2];
    const auto [sine, cosine] = sineCosine(degrees);
    const double versine = 1 - cosine;
    // This form of the diagonal is exactly one along a coordinate axis.
    const auto diagonal = [cosine = cosine](double a) { return a * a + cosine * (1 - a * a); };
    return rounded({{{diagonal(x), x * y * versine + z * sine, x * z * versine - y * sine, 0},
                     {x * y * versine - z * sine, diagonal(y), y * z * versine + x * sine, 0},
                     {x * z * versine + y * sine, y * z * versine - x * sine, diagonal(z), 0},
                     {0, 0, 0, 1}}});
}

Matrix perspectiveProjection(const ViewVolume& volume) {
    const auto [left, right, bottom, top, near, far] = volume;
    const double width = right - left, height = top - bottom, depth = far - near;
    return rounded({{{2 * near / width, 0, 0, 0},
                     {0, 2 * near / height, 0, 0},
                     {(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1},
                     {0, 0, -2 * far * near / depth, 0}}});
}

Matrix parallelProjection(const ViewVolume& volume) {
    const auto [left, right, bottom, top, near, far] = volume;
    const double width = right - left, height = top - bottom, depth = far - near;
    return rounded({{{2 / width, 0, 0, 0},
                     {0, 2 / height, 0, 0},
                     {0, 0, -2 / depth, 0},
                     {-(right + left) / width, -(top + bottom) / height, -(far + near) / depth, 1}}});
}

}  // namespace tessera::gl
