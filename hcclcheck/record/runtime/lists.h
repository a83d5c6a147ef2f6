// Reads a list as jobs and plans write it: its length, and then its items.
#pragma once

#include <istream>
#include <vector>

namespace hcclcheck {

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
