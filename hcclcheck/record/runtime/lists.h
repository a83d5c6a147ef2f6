// Reads what jobs and plans are made of: quoted strings, and lists after their lengths.
#pragma once

#include <iomanip>
#include <istream>
#include <string>
#include <vector>

namespace hcclcheck {

inline std::istream &operator>>(std::istream &text, std::string &word) { return text >> std::quoted(word); }

template <typename Item>
std::istream &operator>>(std::istream &text, std::vector<Item> &items) {
    size_t count = 0;
    text >> count;
    items.resize(count);
    for (Item &item : items) {
        text >> item;
    }
    return text;
}

}  // namespace hcclcheck
