// A call to an entry point as plain data, which is how display lists keep it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "gl/api.h"
#include "gl/commands.h"

namespace tessera::gl {

// One argument of any type.
class Argument {
public:
    Argument() = default;
    template <class T>
    explicit Argument(T value) {
        std::memcpy(&bits_, static_cast<const void*>(&value), sizeof(T));
    }
    template <class T>
    T as() const {
        T value;
        std::memcpy(static_cast<void*>(&value), &bits_, sizeof(T));
        return value;
    }

private:
    uint64_t bits_ = 0;
};

struct Call {
    static constexpr size_t kMaxArguments = 15;
    Command command;
    std::array<Argument, kMaxArguments> arguments;
};

// Runs a command that display lists hold, as its entry point would outside glNewList: errors are recorded, not thrown.
// The caller holds the share group's lock.
void execute(Context& context, const Call& call) noexcept;

// The client memory that a call reads. Left out where the registry does not give its size: for images, glMap*,
// glCallLists and draws. A compressed image is included, although it may lie in a pixel buffer.
struct ClientData {
    unsigned argument = 0;
    size_t bytes = 0;
};
std::vector<ClientData> clientData(const Call& call);

const char* commandName(Command command);

}  // namespace tessera::gl
