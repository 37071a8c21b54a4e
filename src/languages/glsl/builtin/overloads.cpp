// Reads the signatures of built-in functions.
//
// Signatures are separated by '|'. Each lists the result and then the parameters, separated by spaces:
//   f i u b d   a scalar, or with a digit a vector of that size
//   F I U B D   a scalar or vector, all of one size; G is a float vector whose size is its own
//   M S         any matrix, and a square one; T is the first argument transposed, O the outer product of two
//   X Y W       any image, one of floats, and one with samples; P addresses a texel of it, with its sample if any
//   t n Z       that image's texel, one integer of it, and its size
//   c v         an atomic counter, and void
// A leading '*' admits doubles in place of the floats, a '+' no scalars for the capitals. '&' marks an out parameter.
#include <algorithm>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/texture_shape.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

// What the letters stand for in one call.
struct Generics {
    const Type &first, &last;
    unsigned size;
    Scalar real = Scalar::Float;
};

// These give null if the arguments give the letter no meaning.
const Type* decodeImagePart(char code, const Type& image) {
    if (!image.isImage()) return nullptr;
    const TextureShape& shape = shapeOf(image.basic.texture);
    const Scalar scalar = image.basic.scalar;
    switch (code) {
    case 'Y': return scalar == Scalar::Float ? &image : nullptr;
    case 'W': return shape.multisampled ? &image : nullptr;
    case 'P': return numericType(Scalar::Int, std::min(shape.coordinates(), 3u));
    case 'Z': return numericType(Scalar::Int, shape.extents());
    case 't': return numericType(scalar, 4);
    case 'n': return scalar == Scalar::Float ? nullptr : numericType(scalar);
    default: return &image;
    }
}

const Type* decodeType(std::string_view code, const Generics& generics) {
    const auto& [first, last, size, real] = generics;
    const unsigned rows = first.basic.rows, columns = first.basic.columns;
    switch (code[0]) {
    case 'v': return voidType();
    case 'c': return first.isCounter() ? &first : nullptr;
    case 'G': return last.isVector() ? numericType(real, last.basic.rows) : nullptr;
    case 'M': return first.isMatrix() ? numericType(real, rows, columns) : nullptr;
    case 'S': return first.isMatrix() && rows == columns ? numericType(real, rows, columns) : nullptr;
    case 'T': return first.isMatrix() ? numericType(real, columns, rows) : nullptr;
    case 'O': return numericType(real, rows, last.basic.rows);
    default: break;
    }
    const size_t letter = std::string_view("fiubdFIUBD").find(code[0]);
    if (letter == std::string_view::npos) return decodeImagePart(code[0], first);
    const Scalar scalar = letter % 5 == 0 ? real : static_cast<Scalar>(letter % 5);
    return numericType(scalar, letter >= 5 ? size : code.size() > 1 ? code[1] - '0' : 1);
}

void offer(const BuiltinFunction& function, std::string_view signature, const Generics& generics,
           OverloadVisitor visit) {
    Overload overload = {.result = decodeType(takeUntil(signature, ' '), generics), .builtin = &function};
    if (!overload.result) return;
    while (!signature.empty()) {
        const std::string_view code = takeUntil(signature, ' ');
        const Type* type = decodeType(code, generics);
        if (!type) return;
        overload.add(type);
        if (code == "P" && shapeOf(generics.first.basic.texture).multisampled) overload.add(numericType(Scalar::Int));
    }
    visit(overload);
}

bool takePrefix(std::string_view& signature, char mark) {
    const bool found = signature.starts_with(mark);
    signature.remove_prefix(found ? 1 : 0);
    return found;
}

}  // namespace

void forEachOverload(const BuiltinFunction& function, ArgumentTypes arguments, const Language& language,
                     OverloadVisitor visit) {
    const Type& first = arguments.empty() ? *voidType() : *arguments.front();
    const Type& last = arguments.empty() ? *voidType() : *arguments.back();
    const bool sizedByFirst = function.form == BuiltinFunction::Form::Interpolate || function.signatures.ends_with('G');
    unsigned size = 1;
    for (const Type* argument : sizedByFirst ? arguments.first(arguments.empty() ? 0 : 1) : arguments)
        size = std::max<unsigned>(size, argument->basic.rows);

    for (std::string_view rest = function.signatures; !rest.empty();) {
        std::string_view signature = takeUntil(rest, '|');
        const bool admitsDoubles = takePrefix(signature, '*');
        if (takePrefix(signature, '+') && size == 1) continue;
        offer(function, signature, {first, last, size}, visit);
        if (admitsDoubles && language.has(kDoubles))
            offer(function, signature, {first, last, size, Scalar::Double}, visit);
    }
}

}  // namespace tessera::glsl
