// A window system's library, loaded when it is first needed: rendering without a window needs none.
#pragma once

namespace tessera::winsys {

// A base for a table of one library's symbols, each declared with TESSERA_IMPORT.
class SharedLibrary {
public:
    explicit SharedLibrary(const char* name);

    // Whether the library and all the table's symbols were found.
    explicit operator bool() const { return complete_; }

protected:
    void* find(const char* name);

private:
    void* handle_;
    bool complete_ = true;
};

#define TESSERA_IMPORT(symbol) decltype(&::symbol) symbol = reinterpret_cast<decltype(&::symbol)>(find(#symbol))

}  // namespace tessera::winsys
