"""Rejoins the lines of format=flowed text (RFC 3676)."""


def unflow(text: str, delete_space: bool) -> str:
    paragraphs: list[tuple[int, list[str]]] = []
    flowing = False
    for line in text.splitlines():
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        is_signature_mark = content == "-- "
        # A quote's last line may end in a space: the writing below it must not be drawn in, nor the reverse.
        if not flowing or depth != paragraphs[-1][0] or is_signature_mark or not content:
            paragraphs.append((depth, []))
        flowing = content.endswith(" ") and not is_signature_mark
        paragraphs[-1][1].append(content[:-1] if flowing and delete_space else content)
    return "\n".join((">" * depth + " " if depth else "") + "".join(pieces) for depth, pieces in paragraphs)
