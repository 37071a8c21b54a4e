// Names a draw and its program.
#include "inspect/draw.h"

#include "gl/debug/debug_state.h"
#include "gl/observer.h"
#include "gl/program/program_state.h"

namespace tessera::inspect {

TracedProgram& ProgramNotes::traced(gl::Context& context, const gl::Program& program) {
    if (!traced_) traced_ = std::make_unique<TracedProgram>(context, program);
    return *traced_;
}

TracedProgram* Draw::program() const { return notes ? &notes->traced(context, *context.program->current) : nullptr; }

const gl::Executable& Draw::executable() const { return *context.program->executable(); }

std::string Draw::shaderNames() const {
    using Origin = gl::Context::Origin;
    if (&state != &context.drawState) return "glDrawPixels, glCopyPixels or glBitmap";
    if (notes) return program()->name;
    const bool isAssembly = context.vertexOrigin == Origin::Assembly || context.fragmentOrigin == Origin::Assembly;
    return isAssembly ? "an assembly program" : "fixed function";
}

std::string Draw::title() const {
    const std::string& group = context.debug->groups.back().opening.text;
    if (group.empty() || group.starts_with(gl::kObserverGroup)) return text("draw {}", number);
    return text("draw {} ({})", number, group);
}

std::string Draw::when() const { return text("frame {}, {}", frame, title()); }

}  // namespace tessera::inspect
