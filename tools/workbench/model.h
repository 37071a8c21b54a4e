// What is drawn: a built-in shape or a model from a file, the floor below it, and the square that fills a picture.
#pragma once

#include "tools/kit/shapes.h"
#include "tools/workbench/material.h"

namespace tessera::workbench {

struct Mesh {
    struct Range {
        size_t first = 0, count = 0;
    };
    Range triangles, quads;  // of indices. Points have none
    tool::Defines macros;    // glslViewer's, which say what it has
    Material material;
};

class Model {
public:
    // A built-in shape, a file that Assimp reads, or nothing. It is centred, and scaled to a radius of 1.
    Model(const std::string& name, int pointCount, Inputs& inputs, std::string& notes);

    // To the current vertex array.
    void bindBuffers() const;
    // As triangles, or as patches with three or four corners.
    void draw(const Mesh& mesh, int patchCorners) const;

    std::vector<Mesh> meshes;
    Mesh floor, square;

private:
    Mesh append(const Shape& shape);
    void import(const std::string& path, Inputs& inputs, std::string& notes);
    float fitIntoUnitBall();

    Shape shape_;  // of all meshes, until it is uploaded
    GLsizei pointCount_;
    BufferObject vertices_{glCreateBuffers}, indices_{glCreateBuffers};
};

}  // namespace tessera::workbench
