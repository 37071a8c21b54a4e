// Names a draw and its program.
#include "inspect/draw.h"

#include "support/text.h"

namespace tessera::inspect {

TracedProgram& ProgramNotes::traced(const gl::ObservedProgram& program) {
    if (!traced_) traced_ = std::make_unique<TracedProgram>(program);
    return *traced_;
}

TracedProgram* Draw::program() const { return notes ? &notes->traced(linked()) : nullptr; }

const gl::ObservedProgram& Draw::linked() const { return *context.program(); }

std::string Draw::shaderNames() const {
    if (isOfPixels) return "glDrawPixels, glCopyPixels or glBitmap";
    if (notes) return program()->name;
    return context.usesAssembly() ? "an assembly program" : "fixed function";
}

std::string Draw::title() const {
    const std::string_view group = context.debugGroup();
    if (group.empty() || group.starts_with(gl::kObserverGroup)) return text("draw {}", number);
    return text("draw {} ({})", number, group);
}

std::string Draw::when() const { return text("frame {}, {}", frame, title()); }

}  // namespace tessera::inspect
