// Work on images that needs no kernel: moving texels to and from the host, and between images.
#pragma once

#include "devices/cpu/image.h"
#include "pipeline/device.h"

namespace tessera::cpu {

void writeTexels(Image& image, const pipeline::Box& box, const pipeline::HostTexels& source);
void readTexels(Image& image, const pipeline::Box& box, const pipeline::HostTexels& destination);
void copyTexels(Image& source, const pipeline::Box& from, Image& destination, const pipeline::Box& to);

}  // namespace tessera::cpu
