// The user's shaders with all that they read: a model, textures and uniforms.
#pragma once

#include "tools/kit/camera.h"
#include "tools/workbench/uniforms.h"

namespace tessera::workbench {

// All that differs between two frames of a sketch.
struct Moment {
    ivec2 size;
    Camera camera;
    double time = 0, timeStep = 0;
    int frame = 0;
    vec4 mouse = vec4(0);  // as on Shadertoy
};

// Whether the options draw a model, and not just one fragment shader over the whole picture.
bool drawsModel(const Options& options);
// Sees all of a model, in a picture of this size.
Camera framingCamera(ivec2 size);

class Sketch {
public:
    // Reads every file, and throws if anything is wrong with one. The GL context is current.
    explicit Sketch(const Options& options);

    void draw(const Moment& moment);
    // Draws too, and returns the driver's account of one pixel, which counts from the bottom left.
    std::vector<std::string> tellStory(const Moment& moment, ivec2 pixel);

    std::vector<Uniform> uniforms;
    std::string notes;  // lines for the user

private:
    // Deletes the GL objects, also when the constructor throws.
    struct Objects {
        Objects() = default;
        Objects(const Objects&) = delete;
        Objects& operator=(const Objects&) = delete;
        ~Objects();

        GLuint program = 0, vertexArray = 0;
        std::array<GLuint, 2> buffers = {};
        std::vector<GLuint> textures;  // by unit; 0 for a sampler that is not two-dimensional
    };

    void loadGeometry(const Options& options);
    void feedAttributes(const Options& options);
    void loadTextures(const Options& options);
    void chooseValues(const Options& options);
    void feedUniforms(const Moment& moment);

    Objects objects_;
    bool drawsModel_;
    GLsizei indexCount_ = 0;
    std::map<std::string, ivec2> textureSizes_;
};

}  // namespace tessera::workbench
