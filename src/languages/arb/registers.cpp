// Parses declarations and operands.
#include "languages/arb/registers.h"

#include <algorithm>

#include "languages/arb/instructions.h"
#include "support/text.h"

namespace tessera::arb {
namespace {

using pipeline::Stage;

constexpr std::string_view kSpatialChannels = "xyzw", kColorChannels = "rgba";

// Arrays may repeat what other arrays hold without counting against any limit, so their memory needs its own.
constexpr size_t kMaxArrayElements = 64 * size_t{kLimits.parameters};

constexpr std::pair<Stages, std::string_view> kKeywords[] = {
    {Stages::Both, "ALIAS"},        {Stages::Both, "ATTRIB"},      {Stages::Both, "END"},
    {Stages::Both, "OPTION"},       {Stages::Both, "OUTPUT"},      {Stages::Both, "PARAM"},
    {Stages::Both, "TEMP"},         {Stages::Both, "program"},     {Stages::Both, "result"},
    {Stages::Both, "state"},        {Stages::Vertex, "ADDRESS"},   {Stages::Vertex, "vertex"},
    {Stages::Fragment, "fragment"}, {Stages::Fragment, "texture"},
};

size_t channelOf(char letter, std::string_view names, const Token& letters) {
    const size_t channel = names.find(letter);
    if (channel == std::string_view::npos)
        reject(letters, text("'{}' must be made of the components '{}'", letters.spelling, names));
    return channel;
}

}  // namespace

// ---- Declarations

bool Registers::parseDeclaration() {
    if (tokens_.accept("TEMP")) {
        declareList(Temporary(), temporaries_);
    } else if (stage_ == Stage::Vertex && tokens_.accept("ADDRESS")) {
        declareList(AddressRegister(), addressRegisters_);
    } else if (tokens_.accept("PARAM")) {
        declareParameter();
    } else if (const std::string_view keyword = tokens_.peek().spelling;
               tokens_.accept("ATTRIB") || tokens_.accept("OUTPUT") || tokens_.accept("ALIAS")) {
        const Token& name = parseNewName();
        tokens_.expect("=");
        if (keyword == "ATTRIB") declare(name, bindAttribute());
        if (keyword == "OUTPUT") declare(name, bindResult());
        if (keyword == "ALIAS") names_.emplace(name.spelling, &parseKnownName());
    } else {
        return false;
    }
    return true;
}

bool Registers::isReserved(std::string_view word) const {
    return findMnemonic(word, stage_).opcode || std::any_of(std::begin(kKeywords), std::end(kKeywords), [&](auto row) {
               return row.second == word && includes(row.first, stage_);
           });
}

const Token& Registers::parseNewName() {
    const Token& name = tokens_.word("a name");
    if (isReserved(name.spelling) || name.spelling.find_first_of("123") == 0)
        reject(name, text("'{}' is a reserved word", name.spelling));
    if (names_.contains(name.spelling)) reject(name, text("'{}' is already declared", name.spelling));
    return name;
}

Register& Registers::parseKnownName() {
    if (isReserved(tokens_.peek().spelling)) tokens_.expected("a register");
    const Token& name = tokens_.word("a register");
    const auto found = names_.find(name.spelling);
    if (found == names_.end()) reject(name, text("'{}' is not declared", name.spelling));
    return *found->second;
}

void Registers::declare(const Token& name, Register value) {
    names_.emplace(name.spelling, &registers_.emplace_back(std::move(value)));
}

void Registers::declareList(const Register& initial, uint32_t& count) {
    do {
        declare(parseNewName(), initial);
        ++count;
    } while (tokens_.accept(","));
}

void Registers::declareParameter() {
    const Token& name = parseNewName();
    if (!tokens_.accept("[")) {
        tokens_.expect("=");
        return declare(name, bindParameters(Place::Alone).front());
    }
    const bool sized = tokens_.peek().spelling != "]";
    const uint32_t size = sized ? tokens_.integerBelow(kLimits.parameters + 1) : 0;
    for (const std::string_view punctuation : {"]", "=", "{"}) tokens_.expect(punctuation);

    std::vector<Parameter> elements;
    do {
        for (Parameter& element : bindParameters(Place::ArrayElement)) elements.push_back(std::move(element));
        if (elements.size() > kLimits.parameters || arrayElements_ + elements.size() > kMaxArrayElements)
            reject(name, text("'{}' holds too many parameters", name.spelling));
    } while (tokens_.accept(","));
    tokens_.expect("}");
    if (sized && size != elements.size())
        reject(name, text("'{}' has the size {}, but {} bindings", name.spelling, size, elements.size()));
    arrayElements_ += elements.size();
    declare(name, ParameterArray{std::move(elements)});
}

// ---- Bindings

Attribute Registers::bindAttribute() {
    const Token& start = tokens_.peek();
    const Attribute attribute = parseAttribute(tokens_, stage_);
    boundSlots_.set(attribute.component / 4);
    if (attribute.genericAlias >= 0) aliasedSlots_.set(static_cast<size_t>(attribute.genericAlias));
    if ((boundSlots_ & aliasedSlots_).any())
        reject(start, "a conventional attribute and the generic one that may alias it are both bound");
    return attribute;
}

Result Registers::bindResult() {
    const Token& start = tokens_.peek();
    const Result result = parseResult(tokens_, stage_, options_.drawBuffers);
    if (options_.positionInvariant && result.component == pipeline::varying::kPosition)
        reject(start, "a position-invariant program has no result.position");
    return result;
}

std::vector<Parameter> Registers::bindParameters(Place place) {
    std::vector<Parameter> bound = parseParameters(tokens_, stage_, place);
    for (const Parameter& parameter : bound) parameters_.declare(parameter);
    return bound;
}

// ---- Operands

Source Registers::parseRegister() {
    const Token& start = tokens_.peek();
    if (startsParameter(tokens_)) return {read(bindParameters(Place::Alone).front())};
    if (start.spelling == (stage_ == Stage::Vertex ? "vertex" : "fragment")) return {bindAttribute().read()};

    Register& named = parseKnownName();
    if (auto* temporary = std::get_if<Temporary>(&named)) return {temporary->value, temporary};
    if (const auto* attribute = std::get_if<Attribute>(&named)) return {attribute->read()};
    if (const auto* parameter = std::get_if<Parameter>(&named)) return {read(*parameter)};
    if (auto* array = std::get_if<ParameterArray>(&named)) return {parseElement(*array)};
    reject(start, text("'{}' cannot be read as an operand", start.spelling));
}

ir::Float4 Registers::parseElement(ParameterArray& array) {
    tokens_.expect("[");
    ir::Float4 value;
    if (const Token& start = tokens_.peek(); start.kind == TokenKind::Word) {
        ir::Int index = parseAddress().value;
        // The grammar allows offsets of up to 64, but programs count on reaching their whole array.
        if (tokens_.accept("+")) {
            index = index + tokens_.integerBelow(kLimits.parameters);
        } else if (tokens_.accept("-")) {
            index = index - tokens_.integerBelow(kLimits.parameters + 1);
        }
        if (!parameters_.makeAddressable(array))
            reject(start, "a parameter is bound more than once in arrays with relative addressing");
        value = parameters_.read(array, index);
    } else {
        value = read(array.elements[tokens_.integerBelow(static_cast<uint32_t>(array.elements.size()))]);
    }
    tokens_.expect("]");
    return value;
}

AddressRegister& Registers::parseAddress() {
    const Token& name = tokens_.peek();
    auto* address = std::get_if<AddressRegister>(&parseKnownName());
    if (!address) reject(name, text("'{}' is not an address register", name.spelling));
    tokens_.expect(".");
    tokens_.expect("x");
    return *address;
}

std::string_view Registers::channelNames(const Token& letters) const {
    const bool isColor = stage_ == Stage::Fragment && letters.spelling.find_first_of(kColorChannels) == 0;
    return isColor ? kColorChannels : kSpatialChannels;
}

Source Registers::parseSource(bool isScalar) {
    const bool negated = tokens_.negated();
    Source source = parseRegister();
    if (tokens_.accept(".")) {
        const Token& letters = tokens_.word("a swizzle");
        const size_t length = letters.spelling.size();
        if (length != 1 && (isScalar || length != 4))
            reject(letters, isScalar ? "a scalar operand selects one component" : "a swizzle has 1 or 4 components");
        const ir::Float4 whole = source.value;
        for (size_t i = 0; i < 4; ++i)
            source.value[i] = whole[channelOf(letters.spelling[i % length], channelNames(letters), letters)];
    } else if (isScalar) {
        tokens_.expected("a component, as the operand is a scalar");
    }
    if (negated) {
        for (ir::Float& channel : source.value) channel = -channel;
    }
    return source;
}

Source Registers::parseVector() { return parseSource(false); }
Source Registers::parseScalar() { return parseSource(true); }

Source Registers::parseExtendedSwizzle() {
    Source source = parseRegister();
    const ir::Float4 whole = source.value;
    std::string_view names;
    for (ir::Float& channel : source.value) {
        tokens_.expect(",");
        const bool negated = tokens_.negated();
        if (tokens_.peek().kind == TokenKind::Integer) {
            channel = static_cast<float>(tokens_.integerBelow(2));
        } else {
            if (tokens_.peek().spelling.size() != 1) tokens_.expected("0, 1 or one component");
            const Token& letter = tokens_.take();
            if (names.empty()) names = channelNames(letter);
            channel = whole[channelOf(letter.spelling[0], names, letter)];
        }
        if (negated) channel = -channel;
    }
    return source;
}

Destination Registers::parseDestination() {
    Destination destination;
    if (const Token& name = tokens_.peek(); name.spelling == "result") {
        destination.result = bindResult();
    } else if (Register& named = parseKnownName(); const auto* result = std::get_if<Result>(&named)) {
        destination.result = *result;
    } else {
        destination.temporary = std::get_if<Temporary>(&named);
        if (!destination.temporary) reject(name, text("'{}' cannot be written by this instruction", name.spelling));
    }
    if (!tokens_.accept(".")) return destination;

    const Token& letters = tokens_.word("a write mask");
    destination.mask.reset();
    for (const char letter : letters.spelling) {
        const size_t channel = channelOf(letter, channelNames(letters), letters);
        if ((destination.mask >> channel).any()) reject(letters, "a write mask names its components once, in order");
        destination.mask.set(channel);
    }
    return destination;
}

void Registers::write(const Destination& destination, const ir::Float4& value) {
    const Result& result = destination.result;
    for (uint32_t channel = 0; channel < 4; ++channel) {
        if (!destination.mask[channel]) continue;
        if (destination.temporary) {
            destination.temporary->value[channel] = value[channel];
        } else if (channel - result.firstChannel < result.channels) {
            outputs_[result.component + channel - result.firstChannel] = value[channel];
        }
    }
}

void Registers::count(Counts& counts) const {
    counts.temporaries = temporaries_;
    counts.addressRegisters = addressRegisters_;
    counts.parameters = parameters_.count();
    counts.attributes = static_cast<uint32_t>(boundSlots_.count());
}

}  // namespace tessera::arb
