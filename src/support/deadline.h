// Ends work that outlasts TESSERA_TIMEOUT.
#pragma once

#include <cstdint>
#include <string>

namespace tessera {

// If this lives longer than the timeout, another thread sets the flag, which the work polls, to one.
class Deadline {
public:
    explicit Deadline(uint32_t& flag);
    ~Deadline();
    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;

    // For a message, after the word "because".
    static std::string reason();

private:
    uint32_t& flag_;
};

}  // namespace tessera
