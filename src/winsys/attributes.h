#pragma once

#include <cstdint>
#include <iterator>

namespace tessera::winsys {

struct Attribute {
    int name;
    intptr_t value;
};

// A program's list of names and values, in words of either width, up to the name `last`. A null list is empty.
// It is read only as far as the loop over it gets, so a bad name is refused before whatever follows is touched.
class Attributes {
public:
    Attributes(const int32_t* list, int last) : narrow_(list), last_(last) {}
    Attributes(const intptr_t* list, int last) : wide_(list), last_(last) {}

    Attributes begin() const { return *this; }
    std::default_sentinel_t end() const { return {}; }

    Attribute operator*() const { return {static_cast<int>(word(0)), word(1)}; }
    void operator++() { position_ += 2; }
    bool operator==(std::default_sentinel_t) const { return (!narrow_ && !wide_) || word(0) == last_; }

private:
    intptr_t word(int offset) const { return narrow_ ? narrow_[position_ + offset] : wide_[position_ + offset]; }

    const int32_t* narrow_ = nullptr;
    const intptr_t* wide_ = nullptr;
    int last_, position_ = 0;
};

}  // namespace tessera::winsys
