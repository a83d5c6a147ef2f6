"""Characters that word processors and input methods put in place of the ones that YAML and JSON need."""

_MEANT = {
    "\u3000": " ", "\u202f": " ", "\u200b": "", "：": ":", "，": ",", "、": ",", "“": '"', "”": '"',
    "‘": "'", "’": "'", "【": "[", "】": "]", "［": "[", "］": "]", "｛": "{", "｝": "}", "–": "-", "—": "-",
}  # fmt: skip


def lookalike_hint(text: str) -> str:
    """The end of a message that names the first such character in `text`, or nothing."""
    from unicodedata import name

    for char in text[:1000]:
        if char in _MEANT:
            mend = f"write '{_MEANT[char]}'" if _MEANT[char] else "delete it"
            return f"; there is a {name(char).lower()} (U+{ord(char):04X}) here: {mend}"
        if char == "\ufffd":
            return "; there are bytes here that are not UTF-8: save the file as UTF-8"
    return ""
