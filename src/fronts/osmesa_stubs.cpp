// The OSMesa functions of libOSMesa.so.8.
#include "fronts/stub.h"
#include "gl/enums.h"

// Uses both of the above.
#include "fronts/osmesa.def"
