// Draws one pixel into floats, and counts its fragments with and without the depth test.
#include "tools/workbench/probe.h"

#include <sstream>

namespace tessera::workbench {
namespace {

template <class Drawing>
GLuint countFragments(const Drawing& draw) {
    GLuint query = 0, count = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    draw();
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &count);
    glDeleteQueries(1, &query);
    return count;
}

}  // namespace

std::string Probe::examine(Sketch& sketch, const Moment& moment, ivec2 pixel) {
    floats_.bind(moment.size);
    glScissor(pixel.x, pixel.y, 1, 1);
    glEnable(GL_SCISSOR_TEST);
    const GLuint written = countFragments([&] { sketch.draw(moment); });
    vec4 color;
    float depth = 0;
    glReadPixels(pixel.x, pixel.y, 1, 1, GL_RGBA, GL_FLOAT, &color.r);
    glReadPixels(pixel.x, pixel.y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    const bool testsDepth = glIsEnabled(GL_DEPTH_TEST);
    glDisable(GL_DEPTH_TEST);
    const GLuint shaded = countFragments([&] { sketch.drawTriangles(); });
    glDisable(GL_SCISSOR_TEST);
    bindDefaultFramebuffer(moment.size);

    std::ostringstream story;
    story << "pixel " << pixel.x << "," << pixel.y << " at " << moment.time << " s\n";
    if (shaded == 0) return story.str() + "  no triangle covers it, or the shader discards\n";
    story << "  fragments: " << shaded << ", of which the depth test rejects " << shaded - written << "\n";
    if (written == 0) return story.str();
    story << "  colour: " << color.r << ", " << color.g << ", " << color.b << ", " << color.a << "\n";
    if (testsDepth) story << "  depth: " << depth << "\n";
    if (glm::any(glm::isnan(color)))
        story << "  NaN shows as black: look for 0/0, normalize(0), or pow, sqrt or log of a negative\n";
    return story.str();
}

}  // namespace tessera::workbench
