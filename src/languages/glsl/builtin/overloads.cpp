// Reads the signatures of built-in functions.
//
// Signatures are separated by '|'. Each lists the result and then the parameters, separated by spaces:
//   f i u b     a scalar, or with a digit a vector of that size
//   F I U B     a scalar or vector, all of one size; G is a float vector whose size is its own
//   M S         any matrix, and a square one; T is the first argument transposed, O the outer product of two
//   v           void
// A leading '+' admits no scalars for the capitals, and '&' marks an out parameter.
#include <algorithm>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

// Null if the arguments give it no meaning.
const Type* decodeType(std::string_view code, std::span<const Type* const> arguments, unsigned size) {
    const Type& first = arguments.empty() ? *voidType() : *arguments.front();
    const Type& last = arguments.empty() ? *voidType() : *arguments.back();
    const unsigned rows = first.basic.rows, columns = first.basic.columns;
    switch (code[0]) {
    case 'v': return voidType();
    case 'G': return last.isVector() ? numericType(Scalar::Float, last.basic.rows) : nullptr;
    case 'M': return first.isMatrix() ? &first : nullptr;
    case 'S': return first.isMatrix() && rows == columns ? &first : nullptr;
    case 'T': return first.isMatrix() ? numericType(Scalar::Float, columns, rows) : nullptr;
    case 'O': return numericType(Scalar::Float, rows, last.basic.rows);
    default: break;
    }
    const size_t letter = std::string_view("fiubFIUB").find(code[0]);
    return numericType(static_cast<Scalar>(letter % 4), letter >= 4 ? size : code.size() > 1 ? code[1] - '0' : 1);
}

}  // namespace

void forEachOverload(const BuiltinFunction& function, std::span<const Type* const> arguments, OverloadVisitor visit) {
    unsigned size = 1;
    for (const Type* argument : arguments) size = std::max<unsigned>(size, argument->basic.rows);
    if (function.signatures.find('G') != std::string_view::npos && !arguments.empty()) size = arguments[0]->basic.rows;

    for (std::string_view rest = function.signatures; !rest.empty();) {
        std::string_view signature = takeUntil(rest, '|');
        if (signature.starts_with('+') && size == 1) continue;
        signature.remove_prefix(signature.starts_with('+') ? 1 : 0);
        Overload overload = {.result = decodeType(takeUntil(signature, ' '), arguments, size), .builtin = &function};
        bool complete = overload.result != nullptr;
        while (!signature.empty()) {
            const std::string_view code = takeUntil(signature, ' ');
            overload.lastIsOut = code.ends_with('&');
            const Type* type = decodeType(code, arguments, size);
            overload.add(type);
            complete &= type != nullptr;
        }
        if (complete) visit(overload);
    }
}

}  // namespace tessera::glsl
