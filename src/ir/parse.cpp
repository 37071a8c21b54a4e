// The parser. It checks the syntax alone, and leaves the rest to validate().
#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>

#include "ir/op_info.h"
#include "ir/text.h"
#include "support/text.h"

namespace tessera::ir {
namespace {

// Removes and returns what comes before the next separator.
std::string_view take(std::string_view& rest, char separator) {
    const std::string_view part = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return part;
}

bool skipPrefix(std::string_view& token, std::string_view prefix) {
    if (!token.starts_with(prefix)) return false;
    token.remove_prefix(prefix.size());
    return true;
}

class Parser {
public:
    Function run(std::string_view source) {
        while (!source.empty()) {
            ++lineNumber_;
            line_ = take(source, '\n');
            if (const std::string_view first = nextToken(); first == "tables") {
                for (auto token = nextToken(); !token.empty(); token = nextToken())
                    function_.data.push_back(number(token));
            } else if (!first.empty()) {
                parseInstruction(first);
            }
        }
        return std::move(function_);
    }

private:
    [[noreturn]] void fail(std::string_view problem, std::string_view token) const {
        throw std::invalid_argument(text("line {}: {} '{}'", lineNumber_, problem, token));
    }

    std::string_view nextToken() {
        line_.remove_prefix(std::min(line_.find_first_not_of(' '), line_.size()));
        return take(line_, ' ');
    }

    uint32_t number(std::string_view token) const {
        std::string_view digits = token;
        const int base = skipPrefix(digits, "0x") ? 16 : 10;
        const char* const end = digits.data() + digits.size();
        int64_t integer = 0;
        float real = 0;
        const auto tookAll = [&](std::from_chars_result result) {
            return result.ec == std::errc() && result.ptr == end;
        };
        if (tookAll(std::from_chars(digits.data(), end, integer, base)) && integer >= INT32_MIN &&
            integer <= UINT32_MAX) {
            return static_cast<uint32_t>(integer);
        }
        if (token.find('.') == token.npos || !tookAll(std::from_chars(token.data(), end, real)))
            fail("bad number", token);
        return std::bit_cast<uint32_t>(real);
    }

    Value operand(std::string_view token) {
        if (token == "_") return kNoValue;
        if (const auto known = values_.find(token); known != values_.end()) return known->second;
        if (token.starts_with('%')) fail("unknown value", token);
        const bool isBool = token == "true" || token == "false";
        function_.code.push_back(
            {.type = isBool ? Type::Bool : Type::Word, .immediate = isBool ? token == "true" : number(token)});
        return values_[token] = static_cast<Value>(function_.code.size() - 1);
    }

    static bool isAccessField(std::string_view token) {
        return token == "stable" || token == "anytime" || token == "polled" || token.find('=') != token.npos;
    }

    void parseAccessField(std::string_view token, MemoryAccess& access) const {
        if (skipPrefix(token, "offset=")) {
            access.offset = static_cast<int32_t>(number(token));
        } else if (skipPrefix(token, "size=")) {
            access.size = number(token);
        } else if (skipPrefix(token, "quad=")) {
            access.quad = number(token);
        } else if (skipPrefix(token, "alignment=")) {
            access.alignment = number(token);
        } else if (token == "polled") {
            access.polled = true;
        } else if (token == "stable" || token == "anytime") {
            access.stable = true;
            access.anytime = token == "anytime";
        } else {
            fail("unknown field", token);
        }
    }

    void parseInstruction(std::string_view token) {
        std::string_view name;
        if (token.starts_with('%')) {
            name = token;
            if (nextToken() != "=") fail("no '=' after", name);
            token = nextToken();
        }
        const auto op = std::ranges::find(kOpInfo, token, &OpInfo::name);
        if (op == std::end(kOpInfo)) fail("unknown operation", token);

        Instruction instruction = {.op = static_cast<Op>(op - kOpInfo.begin())};
        MemoryAccess access;
        size_t count = 0;
        while (!(token = nextToken()).empty()) {
            if (token == "bool" || token == "pointer") {
                instruction.type = token == "bool" ? Type::Bool : Type::Pointer;
            } else if (skipPrefix(token, "#")) {
                instruction.immediate = number(token);
            } else if (isAccessField(token)) {
                parseAccessField(token, access);
            } else {
                if (count == instruction.operands.size()) fail("one operand too many:", token);
                instruction.operands[count++] = operand(token);
            }
        }
        if (isMemoryAccess(instruction.op)) instruction.immediate = immediateOf(access);
        instruction.type = resultType(instruction, function_.code);
        if (!name.empty()) values_[name] = static_cast<Value>(function_.code.size());
        function_.code.push_back(instruction);
    }

    Function function_;
    std::map<std::string_view, Value> values_;  // by name, and constants by their spelling
    std::string_view line_;
    unsigned lineNumber_ = 0;
};

}  // namespace

Function parse(std::string_view source) { return Parser().run(source); }

}  // namespace tessera::ir
