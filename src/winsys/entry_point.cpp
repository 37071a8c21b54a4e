#include "winsys/entry_point.h"

namespace tessera::winsys {

const NamedFunction* FunctionTable::entry(std::string_view name) const {
    const auto found = std::ranges::find(functions_, name, &NamedFunction::name);
    return found == functions_.end() ? nullptr : &*found;
}

void* FunctionTable::find(std::string_view name) const {
    // libglvnd asks for thousands of GL functions before the first frame, so they skip the table.
    if (name.starts_with("gl") && !name.starts_with("glX")) return reinterpret_cast<void*>(gl::findEntryPoint(name));
    const NamedFunction* found = entry(name);
    return found ? found->function : nullptr;
}

void* FunctionTable::findStub(std::string_view name) const {
    const NamedFunction* found = entry(name);
    return found ? found->stub : nullptr;
}

void FunctionTable::setDispatchIndex(std::string_view name, int index) const {
    if (const NamedFunction* found = entry(name); found && found->dispatchIndex) *found->dispatchIndex = index;
}

}  // namespace tessera::winsys
