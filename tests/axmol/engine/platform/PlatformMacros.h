#pragma once

#define AX_DLL
