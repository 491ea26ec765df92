#pragma once

#include <cstdio>
#include <string>

namespace cocos2d {

inline std::string &logged() {
    static std::string text;
    return text;
}

template <class... Values>
void log(const char *format, Values... values) {
    char line[256];
    std::snprintf(line, sizeof line, format, values...);
    logged() += line;
}

} // namespace cocos2d
