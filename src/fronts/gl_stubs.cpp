// The GL functions of libOSMesa.so.8, libGL.so.1, libOpenGL.so.0 and libGLESv2.so.2.
#include "fronts/stub.h"
#include "gl/enums.h"

// Uses both of the above.
#include "gl/entry_points.def"
