// With this header in reach, the wrapper takes itself to be inside the engine.
#pragma once

#define CC_DLL
