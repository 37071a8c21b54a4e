// --pixel: everything that happens to one pixel, in framebuffers and in the images that compute shaders store to.
#pragma once

#include "inspect/draw.h"

namespace tessera::inspect {

class Story {
public:
    explicit Story(Pixel pixel) : pixel_(pixel) {}

    void beforeDraw(const Draw& draw);
    void afterDraw(const Draw& draw);
    void afterFill(Replayer& replayer, std::string_view how, std::string_view framebuffer,
                   const pipeline::Framebuffer& targets);

    // Only targets of the last one's size are in it: the same coordinates mean something else in a shadow map.
    std::string tell(std::string_view occasion) const;

private:
    struct Chapter {
        std::string target;
        uint32_t width = 0, height = 0;
        std::string text, contents;  // the second is what the pixel holds afterwards
        uint64_t misses = 0;         // draws that do not cover the pixel
    };

    void tellDispatch(const Draw& draw);
    // Null if the pixel lies outside.
    Chapter* chapterFor(const std::string& target, uint32_t width, uint32_t height);
    Chapter* chapterFor(std::string_view framebuffer, const pipeline::Framebuffer& targets);

    Pixel pixel_;
    std::vector<Chapter> chapters_;
    bool drawCovers_ = false;
    // The chapters that the dispatch in hand has added to, and their images.
    std::vector<std::pair<size_t, pipeline::Attachment>> stored_;
};

}  // namespace tessera::inspect
