// The host's vector and matrix arithmetic. It uses exactly rounded operations alone, as its results reach pixels.
#pragma once

#include <array>

#include "gl/value.h"

namespace tessera::gl {

using Vector3 = std::array<float, 3>;

struct Matrix {
    std::array<Vector4, 4> columns = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

    bool operator==(const Matrix&) const = default;
    bool isAffine() const {
        return columns[0][3] == 0 && columns[1][3] == 0 && columns[2][3] == 0 && columns[3][3] == 1;
    }
};

float dot(const Vector4& a, const Vector4& b);
Vector3 normalized(const Vector3& vector);  // zero stays zero

Vector4 operator*(const Matrix& matrix, const Vector4& column);
Vector4 operator*(const Vector4& row, const Matrix& matrix);
Matrix operator*(const Matrix& left, const Matrix& right);
Matrix transposed(const Matrix& matrix);
// A singular matrix gives the identity, here and in normalMatrix().
Matrix inverse(const Matrix& matrix);
// The columns of the inverse transpose of the upper left 3x3.
std::array<Vector3, 3> normalMatrix(const Matrix& modelview);

struct SineCosine {
    double sine, cosine;
};

// Exact at multiples of a right angle.
SineCosine sineCosine(double degrees);

struct ViewVolume {
    double left, right, bottom, top, near, far;
};

Matrix rotation(float degrees, const Vector3& axis);
Matrix perspectiveProjection(const ViewVolume& volume);
Matrix parallelProjection(const ViewVolume& volume);

}  // namespace tessera::gl
