// Reading PTX. It trusts the text to be well formed, which ptxas checks.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <optional>

#include "cuda/emulator/machine.h"

namespace tessera::emulator {
namespace {

using Token = std::string_view;

bool isInWord(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || Token("_$%.-").find(letter) != Token::npos;
}
bool isNumber(Token token) { return std::isdigit(static_cast<unsigned char>(token[0])) != 0 || token[0] == '-'; }
size_t aligned(size_t offset, size_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

// Floats come as their bits.
uint64_t numberOf(Token token) {
    if (token[0] == '-') return 0 - numberOf(token.substr(1));
    const bool hexadecimal =
        token.size() > 2 && token[0] == '0' && std::isalpha(static_cast<unsigned char>(token[1])) != 0;
    uint64_t value = 0;
    std::from_chars(token.data() + (hexadecimal ? 2 : 0), token.data() + token.size(), value, hexadecimal ? 16 : 10);
    return value;
}

class Parser {
public:
    Parser(std::string_view text, Module& module) : rest_(text), module_(module) { take(); }

    void run() {
        while (!token_.empty()) {
            const Token directive = take();
            if (directive == ".func" || directive == ".entry") {
                function(directive == ".entry");
            } else if (directive == ".global" || directive == ".const" || directive == ".shared") {
                variable(directive, globals_);
            }
        }
        for (const auto& [at, name] : calls_) {
            if (!functions_[name].start) fail("no definition of", name);
            module_.code[at].offset = *functions_[name].start;
        }
        module_.localBytes = aligned(module_.localBytes, 16);
    }

private:
    struct Declaration {
        Token name;
        size_t elementBytes = 1, bytes = 1, alignment = 1;
    };
    struct Symbol {
        Address address;
        size_t bytes;
    };
    struct Function {
        std::vector<Symbol> parameters;  // the result first
        uint32_t returnPlace = 0;
        std::optional<uint32_t> start;
    };
    using Symbols = std::map<Token, Symbol>;

    [[noreturn]] void fail(const std::string& problem, Token token) const {
        throw Fault(Result::InvalidPtx, "line " + std::to_string(line_) + ": " + problem + " " + std::string(token));
    }

    Token take() {
        while (!rest_.empty() && (std::isspace(static_cast<unsigned char>(rest_[0])) != 0 || rest_.starts_with("//"))) {
            if (rest_[0] == '\n') ++line_;
            rest_.remove_prefix(rest_[0] == '/' ? std::min(rest_.find('\n'), rest_.size()) : 1);
        }
        const auto length = static_cast<size_t>(std::ranges::find_if_not(rest_, isInWord) - rest_.begin());
        const Token taken = token_;
        if (taken.empty() && taken.data() != nullptr) fail("the text ends early", "");
        token_ = rest_.substr(0, std::max<size_t>(length, 1));
        rest_.remove_prefix(token_.size());
        return taken;
    }

    bool skip(Token token) { return token_ == token && !take().empty(); }

    // As in ".align 4 .b8 name[12]".
    Declaration declaration() {
        Declaration result;
        while (token_[0] == '.') {
            const Token word = take();
            if (word == ".align") result.alignment = numberOf(take());
            if (word.size() > 2 && isNumber(word.substr(2))) result.elementBytes = numberOf(word.substr(2)) / 8;
        }
        result.name = take();
        result.bytes = result.elementBytes;
        for (; skip("["); take()) result.bytes *= numberOf(take());
        result.alignment = std::max(result.alignment, result.elementBytes);
        return result;
    }

    static Symbol place(const Declaration& declared, Address window, size_t& used) {
        used = aligned(used, declared.alignment) + declared.bytes;
        return {window + used - declared.bytes, declared.bytes};
    }

    void variable(Token space, Symbols& symbols) {
        const Declaration declared = declaration();
        if (space != ".global" && space != ".const") {
            symbols[declared.name] = space == ".shared" ? place(declared, kSharedWindow, module_.sharedBytes)
                                                        : place(declared, kLocalWindow, module_.localBytes);
            return;
        }
        const Address address = allocate(declared.bytes);
        if (address == 0) throw Fault(Result::OutOfMemory, "no room for a variable");
        module_.variables.push_back(address);
        symbols[declared.name] = {address, declared.bytes};
        std::byte* next = extentAt(address).bytes.data();
        std::memset(next, 0, declared.bytes);
        while (token_ != ";") {
            const Token token = take();
            if (!isNumber(token) && !globals_.contains(token)) continue;
            const uint64_t value = isNumber(token) ? numberOf(token) : globals_[token].address;
            next = std::copy_n(reinterpret_cast<const std::byte*>(&value), declared.elementBytes, next);
        }
    }

    void parameterList(std::vector<Declaration>& list) {
        if (!skip("(")) return;
        while (!skip(")"))
            if (!skip(",")) list.push_back(declaration());
    }

    void function(bool isKernel) {
        std::vector<Declaration> parameters;
        parameterList(parameters);
        const Token name = take();
        parameterList(parameters);
        Function& self = functions_[name];
        const bool isNew = self.returnPlace == 0;
        if (isNew) self.returnPlace = module_.registerCount++;
        locals_.clear();
        size_t used = 0;
        for (size_t i = 0; i < parameters.size(); ++i) {
            if (isNew)
                self.parameters.push_back(isKernel ? place(parameters[i], kParameterWindow, used)
                                                   : place(parameters[i], kLocalWindow, module_.localBytes));
            locals_[parameters[i].name] = self.parameters.at(i);
        }
        Kernel kernel = {&module_, std::string(name), static_cast<uint32_t>(module_.code.size())};
        while (token_ != "{" && token_ != ";")
            if (take() == ".maxntid") kernel.mostThreads = numberOf(take());
        if (take() == ";") return;
        self.start = kernel.start;
        for (const Symbol& each : self.parameters)
            kernel.parameters.push_back({each.address - kParameterWindow, each.bytes});
        if (isKernel) module_.kernels.emplace(kernel.name, kernel);
        body(isKernel ? 0 : self.returnPlace);
    }

    void body(uint32_t returnPlace) {
        registers_.clear();
        for (const Token special : kSpecialRegisters) registers_.emplace(special, registers_.size());
        struct Block {
            std::map<Token, size_t> labels;
            std::vector<std::pair<size_t, Token>> jumps;
        };
        std::vector<Block> blocks(1);
        while (!blocks.empty()) {
            Instruction instruction = {.line = line_};
            if (skip("@")) {
                instruction.negated = skip("!");
                instruction.guard = operand(take());
            }
            const Token word = take();
            if (word == "{") {
                blocks.emplace_back();
            } else if (word == "}") {
                for (auto& [labels, jumps] = blocks.back(); const auto& [at, label] : jumps) {
                    if (!labels.contains(label)) fail("this block has no label", label);
                    module_.code[at].offset = static_cast<int64_t>(labels[label]);
                }
                blocks.pop_back();
            } else if (skip(":")) {
                blocks.back().labels[word] = module_.code.size();
            } else if (word == ".reg" || word == ".pragma") {
                while (take() != ";") {
                }
            } else if (word[0] == '.') {
                variable(word, locals_);
            } else if (word.starts_with("bra")) {
                blocks.back().jumps.emplace_back(module_.code.size(), take());
                add(word, instruction);
            } else if (word.starts_with("call")) {
                call(instruction);
            } else if (word == "ret") {
                instruction.operands[0] = returnPlace;
                add(returnPlace != 0 ? word : "exit", instruction);
            } else if (word != ";") {
                ordinary(word, instruction);
            }
        }
        add("trap", {.line = line_});
    }

    void add(Token opcode, Instruction instruction) {
        if (!decode(opcode, instruction)) fail("the emulator does not know", opcode);
        module_.code.push_back(instruction);
    }

    uint32_t constant(uint64_t value) {
        const auto [entry, isNew] = module_.constants.emplace(value, module_.registerCount);
        if (isNew) ++module_.registerCount;
        return entry->second;
    }

    uint32_t operand(Token token) {
        if (isNumber(token)) return constant(numberOf(token));
        if (token == "WARP_SZ") return constant(kLanes);
        for (const Symbols* symbols : {&locals_, &globals_})
            if (const auto found = symbols->find(token); found != symbols->end())
                return constant(found->second.address);
        if (!isInWord(token[0]) || token.starts_with("%lanemask") || token.starts_with("%clock"))
            fail("the emulator does not know", token);
        const auto [entry, isNew] = registers_.emplace(token, module_.registerCount);
        if (isNew) ++module_.registerCount;
        return entry->second;
    }

    void ordinary(Token opcode, Instruction instruction) {
        if (opcode == "mov.b64" && token_ == "{") opcode = "split";
        while (token_ != ";") {
            const Token token = take();
            if (token == "+") {
                instruction.offset = static_cast<int64_t>(numberOf(take()));
            } else if (Token(",|[]{}").find(token) == Token::npos) {
                instruction.operands.at(instruction.count++) = operand(token);
            }
        }
        if (opcode == "bar.sync" || opcode == "barrier.sync") instruction.operands[instruction.count++] = constant(~0u);
        add(opcode, instruction);
    }

    // Copies the arguments to the callee's parameters, and its result back.
    void call(Instruction instruction) {
        const size_t results = token_ == "(" ? 1 : 0;
        std::vector<Symbol> arguments;
        Token name;
        while (token_ != ";") {
            const Token token = take();
            if (locals_.contains(token))
                arguments.push_back(locals_[token]);
            else if (isInWord(token[0]))
                name = token;
        }
        const Function& callee = functions_[name];
        if (callee.returnPlace == 0 ||
            !std::ranges::equal(arguments, callee.parameters, {}, &Symbol::bytes, &Symbol::bytes))
            fail("the arguments do not match a declaration of", name);
        const auto copy = [&](const Symbol& to, const Symbol& from) {
            instruction.operands = {constant(to.address), constant(from.address)};
            instruction.offset = static_cast<int64_t>(to.bytes);
            add("copy", instruction);
        };
        for (size_t i = results; i < arguments.size(); ++i) copy(callee.parameters[i], arguments[i]);
        calls_.emplace_back(module_.code.size(), name);
        instruction.operands = {callee.returnPlace};
        add("call", instruction);
        if (results != 0) copy(arguments[0], callee.parameters[0]);
    }

    std::string_view rest_;
    Token token_;
    uint32_t line_ = 1;
    Module& module_;
    Symbols globals_, locals_;
    std::map<Token, uint32_t> registers_;
    std::map<Token, Function> functions_;
    std::vector<std::pair<size_t, Token>> calls_;
};

}  // namespace

Module::Module(std::string_view ptx) { Parser(ptx, *this).run(); }

Module::~Module() {
    for (const Address address : variables) release(address);
}

}  // namespace tessera::emulator
